//! The names of the files that a project's memories speak of, so that the hook knows when the engine has something to tell.
//! They are written as digests, since a purge does not reach them.

use std::{fs, io, path::Path};

use taffrail_model::{SessionId, digest};

use crate::{Home, files};

fn line(name: &str) -> String {
    format!("{}\n", &digest(name.to_lowercase())[..8])
}

pub fn publish(home: &Home, session_id: &SessionId, names: &[String]) -> io::Result<()> {
    let path = home.named_files(session_id);
    if names.is_empty() {
        return files::ignore_missing(fs::remove_file(path));
    }
    path.parent().map_or(Ok(()), files::create_private_dir)?;
    fs::write(path, names.iter().map(|name| line(name)).collect::<String>())
}

pub fn has(home: &Home, session_id: &SessionId, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    fs::read_to_string(home.named_files(session_id)).is_ok_and(|names| names.contains(&line(&name)))
}
