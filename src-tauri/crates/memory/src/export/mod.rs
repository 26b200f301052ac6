//! Writing stores to a file, row by row.

mod jsonl;
mod markdown;

use std::{
    io::{BufWriter, IntoInnerError, Write},
    path::{Path, PathBuf},
};

use rusqlite::Row;
use taffrail_model::MemoryFormat;
use tempfile::NamedTempFile;

use crate::{Error, Result, Store};

/// The repository has these, and repeats them again wherever it is.
const MIRRORED: &str = "(SELECT memory_id FROM mirrors)";

/// An export under way. Its file is private, and takes the place of `output` only once it is whole.
pub struct Export {
    format: MemoryFormat,
    output: PathBuf,
    draft: BufWriter<NamedTempFile>,
    records: usize,
    memories: usize,
}

impl Export {
    pub fn begin(output: &Path, format: MemoryFormat, project: &str) -> Result<Self> {
        if output.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::Invalid("it is not a file".to_owned()));
        }
        let draft = BufWriter::new(NamedTempFile::new_in(output.parent().unwrap_or(Path::new(".")))?);
        let mut export = Self { format, output: output.to_owned(), draft, records: 0, memories: 0 };
        match format {
            MemoryFormat::Jsonl => export.header(project),
            MemoryFormat::Markdown => export.title(project),
        }?;
        Ok(export)
    }

    pub fn add(&mut self, store: &Store) -> Result<()> {
        match self.format {
            MemoryFormat::Jsonl => self.records_of(store),
            MemoryFormat::Markdown => self.chapters_of(store),
        }
    }

    /// How many memories were written.
    pub fn finish(mut self) -> Result<usize> {
        if self.format == MemoryFormat::Jsonl {
            self.end()?;
        }
        self.draft.flush()?;
        let draft = self.draft.into_inner().map_err(IntoInnerError::into_error)?;
        draft.as_file().sync_data()?;
        draft.persist(&self.output).map_err(|failure| failure.error)?;
        Ok(self.memories)
    }
}

/// Like [`Store::rows`], without holding them all.
fn each_row<T>(store: &Store, sql: &str, mut visit: impl FnMut(T) -> Result<()>) -> Result<()>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
{
    let mut statement = store.db.prepare(sql)?;
    for row in statement.query_map::<T, _, _>([], |row| row.try_into())? {
        visit(row?)?;
    }
    Ok(())
}
