//! Where a project is, and what other tools call it.

use std::path::PathBuf;

use taffrail_model::digest;

use super::source::{folded, name_of};

#[derive(Debug, Clone, Default)]
pub struct Whereabouts {
    pub name: String,
    /// The working folder, its checkout and the main checkout.
    pub folders: Vec<PathBuf>,
    pub origin: Option<String>,
    /// The user's home folder.
    pub home: PathBuf,
    pub claude_config: PathBuf,
}

impl Whereabouts {
    /// claude-mem goes by the folder's name, and greymemory by the origin's name or a hash of the path.
    pub(super) fn names(&self) -> Vec<String> {
        let repository = self.origin.as_deref().and_then(|origin| origin.rsplit(['/', '\\']).next());
        let mut names = vec![folded(&self.name)];
        names.extend(repository.map(|name| folded(name.trim_end_matches(".git"))));
        names.extend(self.folders.iter().map(|folder| name_of(folder)));
        let containers: Vec<String> = names.iter().map(|name| format!("repo_{name}")).collect();
        names.extend(containers);
        let hashed = |folder: &PathBuf| format!("proj_{}", &digest(folder.to_string_lossy().as_bytes())[..16]);
        names.extend(self.folders.iter().map(hashed));
        names
    }
}
