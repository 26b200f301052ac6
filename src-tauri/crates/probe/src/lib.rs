//! Facts read from the disk and from git. Nothing here writes, and nothing runs a repository's hooks,
//! filters or helpers.

mod analyst;
mod checkout;
mod disk;
mod git;
mod job;
mod loss;
mod process;
mod spelling;
mod survey;

pub use analyst::Case;
pub use checkout::Checkout;
pub use disk::{claude_config_folder, real_path};
pub use git::{Git, path_in};
pub use job::Job;
pub use loss::describe;
pub use survey::{Entry, Survey, committed_files, survey};
