//! The input of a status line command.

use std::{io::Read, path::PathBuf};

use serde_json::Value;

pub fn session_and_folder(input: impl Read) -> (Option<String>, Option<PathBuf>) {
    let input: Value = serde_json::from_reader(input).unwrap_or_default();
    let folder = input["workspace"]["project_dir"].as_str().or(input["cwd"].as_str());
    (input["session_id"].as_str().map(str::to_owned), folder.map(PathBuf::from))
}
