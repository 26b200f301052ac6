use std::path::Path;

use super::Target;
use crate::{
    walk::Walk,
    word::{Stream, Word},
    zones::is_dotenv,
};

impl Walk<'_> {
    /// Notes that a file is read, and gives its content as a stream.
    pub(crate) fn read(&mut self, word: &Word) -> Stream {
        let path = match self.target(word) {
            Target::Exact(path) => path,
            Target::Glob { folder, pattern } => folder.join(pattern),
            _ if word.is_download => return Stream::Download,
            _ => return Stream::Unknown,
        };
        let linked =
            Some(self.through_links(&path, true)).filter(|real| self.scene.is_credential(real) || is_dotenv(real));
        let path = linked.unwrap_or(path);
        let is_credential = self.scene.is_credential(&path);
        if is_credential || is_dotenv(&path) {
            let shown = self.scene.show(&path);
            self.flag(if is_credential { "secrets.read" } else { "secrets.read-env" }, vec![shown.clone()], None);
            self.trace.read.push(path);
            return Stream::Secret(shown);
        }
        self.trace.read.push(path.clone());
        self.written.get(&path).cloned().unwrap_or(Stream::File(path))
    }

    /// Notes that a stream leaves this machine.
    pub(crate) fn send(&mut self, stream: &Stream) {
        if let Stream::Secret(file) = stream {
            self.flag("secrets.send", vec![file.clone()], None);
        }
    }

    /// The text of a stream, if it can be known.
    pub(crate) fn text_of(&self, stream: &Stream) -> Option<String> {
        match stream {
            Stream::Text(word) => Some(word.text.clone()),
            Stream::File(path) => self.file_text(path),
            _ => None,
        }
    }

    pub(crate) fn file_text(&self, path: &Path) -> Option<String> {
        if self.shell.is_remote && !path.starts_with(&self.scene.project) {
            return None;
        }
        self.facts.read(path)
    }
}
