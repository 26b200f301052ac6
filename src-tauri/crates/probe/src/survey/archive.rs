//! What unpacking an archive would replace.

use std::{
    path::{Component, Path, PathBuf},
    process::Command,
    time::Instant,
};

use taffrail_home::files::real_path;

use super::Surveyor;
use crate::process::output_by;

impl Surveyor<'_> {
    /// The system's own `tar` or `unzip` lists it, as the call will need that program anyway.
    pub(super) fn unpacked(&mut self, archive: &Path, folder: &Path, strip: usize) -> Option<()> {
        let list = |program: &str, flags: &str| {
            output_by(self.deadline, Command::new(program).arg(flags).arg(archive).env("LC_ALL", "C.UTF-8"), &[])
        };
        let Some(listed) = list("tar", "-tf").or_else(|| list("unzip", "-Z1")) else {
            self.found.is_missing = true;
            return (Instant::now() < self.deadline).then_some(());
        };
        let place = |name: &str| {
            let name = taffrail_guard::unescape(name);
            let parts: Vec<Component> = Path::new(&name).components().filter(|it| *it != Component::RootDir).collect();
            let kept: PathBuf = parts.iter().skip(strip.min(parts.len().checked_sub(1)?)).collect();
            let path = folder.join(kept);
            Some(real_path(path.parent()?).join(path.file_name()?)).filter(|_| !parts.contains(&Component::ParentDir))
        };
        let is_replaced = |path: &PathBuf| path.symlink_metadata().is_ok_and(|found| !found.is_dir());
        let replaced: Vec<PathBuf> =
            String::from_utf8_lossy(&listed).lines().filter_map(place).filter(is_replaced).collect();
        self.files(&replaced)
    }
}
