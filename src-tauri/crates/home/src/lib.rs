//! The data folder: where everything lies, and the small files that the hook reads and writes without the engine.
//!
//! It opens no store and no socket.

pub mod files;
mod installation;
pub mod named_files;
mod paths;
pub mod spool;
pub mod storage;
pub mod withholding;

pub use installation::Installation;
pub use paths::Home;
