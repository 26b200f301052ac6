//! Discussions, plans, tickets and investigations as Markdown files, and the workflows that run on them.
//!
//! The files are the only state, and a person may edit them. Nothing but [`checks`] starts a process, and the
//! engine never calls that.

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Refused(format!($($message)*)))
    };
}

mod adopt;
pub mod checks;
mod creating;
mod desk;
mod entry;
pub mod folder;
mod ids;
mod index;
mod kinds;
pub mod lesson;
mod lines;
pub mod marked;
mod moving;
mod page;
mod prose;
mod recording;
mod run;
mod shelf;
mod strict;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use adopt::{Adopted, Foreign};
pub use desk::Desk;
pub use folder::prepare;
pub use ids::merge_ids;
pub use recording::check_verifiable;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error("{}: {cause}", .path.display())]
    File { path: PathBuf, cause: String },
}

impl Error {
    fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Names the file in the error.
fn at<T>(path: &Path, result: io::Result<T>) -> Result<T> {
    result.map_err(|cause| Error::file(path, cause))
}
