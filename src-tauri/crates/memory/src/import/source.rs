//! Finding and reading a source's files. Names are compared without regard to letter case.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use taffrail_home::files;
use taffrail_model::{Time, text::bytes};
use unicode_normalization::UnicodeNormalization;

use super::page::with_line_feeds;
use crate::{Error, Result};

/// For a database, an export, or all of a folder's files together.
pub(super) const MAX_SOURCE_BYTES: u64 = 2_000_000_000;
const MAX_TEXT_BYTES: u64 = 64_000_000;

pub(super) fn folded(name: &str) -> String {
    name.trim().nfc().collect::<String>().to_lowercase()
}

/// As it is written, for people.
pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// For comparing.
pub(super) fn name_of(path: &Path) -> String {
    folded(&file_name(path))
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut children = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    children.sort_by_cached_key(|path| name_of(path));
    Ok(children)
}

/// The files in a folder that need not exist, by name. Hidden ones belong to editors and file managers.
pub(super) fn files_in(folder: Option<&Path>) -> Result<Vec<PathBuf>> {
    let Some(folder) = folder.filter(|folder| folder.is_dir()) else { return Ok(vec![]) };
    let mut files = children(folder).map_err(|error| about(folder, &error))?;
    files.retain(|path| path.is_file() && !name_of(path).starts_with('.'));
    let size: u64 = files.iter().map(|file| size_of_file(file)).sum();
    check_size(size, MAX_SOURCE_BYTES).map_err(|error| about(folder, &error))?;
    Ok(files)
}

/// Like [`files_in`], with those of its subfolders. A link to a folder could lead in a circle, and is not followed.
pub(super) fn files_under(folder: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut files = files_in(folder)?;
    for child in folder.filter(|folder| folder.is_dir()).map(children).transpose()?.unwrap_or_default() {
        if !child.is_symlink() && !name_of(&child).starts_with('.') {
            files.extend(files_under(Some(&child))?);
        }
    }
    Ok(files)
}

/// `relative` is in lower case, with `/` between its names.
pub(super) fn inside(folder: &Path, relative: &str) -> Option<PathBuf> {
    relative
        .split('/')
        .try_fold(folder.to_owned(), |folder, name| children(&folder).ok()?.into_iter().find(|it| name_of(it) == name))
}

/// `path` itself if it is a file. A folder may lie anywhere on the way to one of the `usual` places.
pub(super) fn locate(path: &Path, usual: &[&str]) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let endings = |whole: &&str| -> Vec<String> {
        let names: Vec<&str> = whole.split('/').collect();
        (0..names.len()).map(|skipped| names[skipped..].join("/")).collect()
    };
    let found = usual.iter().flat_map(endings).find_map(|relative| inside(path, &relative));
    found.ok_or_else(|| Error::Invalid(format!("there is no {} in that folder", file_name(Path::new(usual[0])))))
}

pub(super) fn size_of_file(file: &Path) -> u64 {
    file.metadata().as_ref().map_or(0, Metadata::len)
}

pub(super) fn check_size(size: u64, limit: u64) -> Result<()> {
    if size > limit {
        return Err(Error::Invalid(format!("it has {}, and the limit is {}", bytes(size), bytes(limit))));
    }
    Ok(())
}

/// Opening a pipe or a device could wait for ever.
pub(super) fn check_file(file: &Path, limit: u64) -> Result<()> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Error::Invalid("it is not a file".to_owned()));
    }
    check_size(metadata.len(), limit)
}

pub(super) fn read_text(file: &Path) -> Result<String> {
    check_file(file, MAX_TEXT_BYTES)?;
    Ok(with_line_feeds(&files::read_text(file)?))
}

/// The error, with the file that it is about.
pub(super) fn about(path: &Path, error: &Error) -> Error {
    Error::Invalid(format!("{}: {error}", file_name(path)))
}

/// The date of what carries none.
pub(super) fn modified(file: &Path) -> Time {
    let age = file.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    age.map_or_else(Time::now, |age| Time::from_millis(age.as_millis() as i64))
}

/// A time without an offset is in UTC, as SQLite writes it. A bare date is a day of the user's.
pub(super) fn utc(text: &str) -> Option<Time> {
    format!("{}Z", text.trim()).parse::<Time>().or_else(|_| text.parse::<Time>()).ok()
}
