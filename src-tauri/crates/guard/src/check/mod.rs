//! From findings to a route: what would be lost, how sure the request is, and who decides.

mod confidence;
mod decision;
mod glossary;
mod intent;
mod request;
mod route;

pub use confidence::{History, confidence};
pub use decision::{advice, conclude, draft, judge_alone, verdict};
pub use intent::question;
pub use request::Request;
pub use route::{Evidence, Routing, apply_grants, grant_for, route, route_at, weigh};
