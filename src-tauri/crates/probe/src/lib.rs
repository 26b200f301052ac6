//! Facts read from the disk and from git. Nothing here writes, and nothing runs a repository's hooks,
//! filters or helpers.

mod analysis;
mod checkout;
mod disk;
mod git;
mod job;
mod loss;
mod process;
mod spelling;
mod survey;

pub use analysis::Case;
pub use checkout::Checkout;

pub use disk::agent_files;
pub use git::{Git, path_in};
pub use job::Job;
pub use loss::describe;
pub use process::{run_by, without_window};
pub use survey::{Entry, Survey, committed_files, survey};
