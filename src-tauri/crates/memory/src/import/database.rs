//! Reading another tool's SQLite file.
//!
//! Even a read-only connection writes beside a database that has a write-ahead log, and an immutable
//! one misses the rows in that log. So a private copy is read.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use rusqlite::{Connection, types::ValueRef};
use taffrail_home::files;
use taffrail_model::{
    Time,
    text::{count, list},
};
use tempfile::TempDir;

use super::{
    Bundle,
    source::{MAX_SOURCE_BYTES, check_file, check_size, folded, modified, size_of_file, utc},
};
use crate::{Error, Result};

const MAGIC: &[u8] = b"SQLite format 3\0";
const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];
const COPY_ATTEMPTS: usize = 5;
const OTHER_TIMES: [&str; 3] = ["created_at", "document_date", "updated_at"];

pub(super) struct Database {
    tool: &'static str,
    written_at: Time,
    connection: Connection,
    /// After the connection, so that it is closed before its files are removed.
    _folder: TempDir,
}

impl Database {
    pub fn copy_of(file: &Path, tool: &'static str, scratch: &Path) -> Result<Self> {
        check_file(file, MAX_SOURCE_BYTES)?;
        let mut start = vec![];
        File::open(file)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
        if start != MAGIC {
            return Err(Error::Invalid(format!("it is not a SQLite database, as {tool}'s store is")));
        }
        files::create_private_dir(scratch)?;
        let folder = tempfile::tempdir_in(scratch)?;
        let copy = folder.path().join("source.db");
        // The log lies beside the file itself, not beside a link to it.
        copy_at_rest(&fs::canonicalize(file)?, &copy)?;
        let connection = Connection::open(&copy).map_err(damaged)?;
        // SQLite would read the missing end of a last page as zeros.
        let page_size: u32 = connection.pragma_query_value(None, "page_size", |row| row.get(0)).map_err(damaged)?;
        if !size_of_file(&copy).is_multiple_of(page_size.into()) {
            return Err(Error::Invalid("it is damaged: it is cut off".to_owned()));
        }
        Ok(Self { tool, written_at: modified(file), connection, _folder: folder })
    }

    /// The rows of a table without which this is another tool's file.
    pub fn rows(&self, table: &str, columns: &[&str]) -> Result<Vec<Row>> {
        let present = self.columns(table).map_err(damaged)?;
        let foreign = |cause: String| Error::Invalid(format!("it is not a store of {}: {cause}", self.tool));
        if present.is_empty() {
            return Err(foreign(format!("it has no table `{table}`")));
        }
        match columns.iter().find(|column| !present.contains(&(**column).to_owned())) {
            Some(column) => Err(foreign(format!("its table `{table}` has no column `{column}`"))),
            None => self.scan(table).map_err(damaged),
        }
    }

    /// The rows of a table that older stores lack.
    pub fn rows_if_any(&self, table: &str, columns: &[&str]) -> Result<Vec<Row>> {
        if self.columns(table).map_err(damaged)?.is_empty() { Ok(vec![]) } else { self.rows(table, columns) }
    }

    fn columns(&self, table: &str) -> rusqlite::Result<Vec<String>> {
        // A view could compute for ever.
        let sql = "SELECT lower(name) FROM pragma_table_info(?1)
            WHERE EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'table' AND lower(name) = ?1)";
        self.connection.prepare(sql)?.query_map([table], |row| row.get(0))?.collect()
    }

    fn scan(&self, table: &str) -> rusqlite::Result<Vec<Row>> {
        let mut statement = self.connection.prepare(&format!("SELECT * FROM {table}"))?;
        let columns: Vec<String> = statement.column_names().map(str::to_lowercase).collect();
        let (mut found, mut rows) = (statement.query([])?, Vec::<Row>::new());
        while let Some(row) = found.next()? {
            let mut cells = HashMap::new();
            for (index, column) in columns.iter().enumerate() {
                let cell = match row.get_ref(index)? {
                    ValueRef::Null => continue,
                    ValueRef::Integer(number) => Some(number.to_string()),
                    ValueRef::Real(number) => Some(number.to_string()),
                    ValueRef::Text(bytes) => std::str::from_utf8(bytes).ok().map(tidy),
                    ValueRef::Blob(_) => None,
                };
                cells.insert(column.clone(), cell);
            }
            let id = cells.get("id").cloned().flatten().unwrap_or_else(|| (rows.len() + 1).to_string());
            rows.push(Row { name: format!("row {id} of {table}"), cells, written_at: self.written_at });
        }
        Ok(rows)
    }
}

fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}

fn damaged(error: rusqlite::Error) -> Error {
    Error::Invalid(format!("it is damaged: {error}"))
}

/// The file and its log belong together only if neither changed while they were copied.
fn copy_at_rest(file: &Path, copy: &Path) -> Result<()> {
    let beside = |path: &Path, suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name)
    };
    check_size(SUFFIXES.iter().map(|suffix| size_of_file(&beside(file, suffix))).sum(), MAX_SOURCE_BYTES)?;
    let stamps = || SUFFIXES.map(|suffix| files::stamp(&beside(file, suffix)));
    for _ in 0..COPY_ATTEMPTS {
        let before = stamps();
        for suffix in SUFFIXES {
            let (from, to) = (beside(file, suffix), beside(copy, suffix));
            files::ignore_missing(fs::remove_file(&to))?;
            if from.is_file() {
                // Not `fs::copy`, which would make the copy of a read-only file read-only.
                let copied = File::open(from).and_then(|mut from| io::copy(&mut from, &mut File::create(to)?));
                files::ignore_missing(copied.map(drop))?;
            }
        }
        if stamps() == before {
            return Ok(());
        }
    }
    Err(Error::Invalid("it keeps changing; try again when the tool that writes it is idle".to_owned()))
}

/// A missing column reads like a NULL, since older stores lack the newer ones.
pub(super) struct Row {
    pub name: String,
    /// `None` for what is neither text nor a number.
    cells: HashMap<String, Option<String>>,
    /// When its file was last changed.
    written_at: Time,
}

impl Row {
    /// Lets one column stand for another, if it has a value.
    pub fn prefer(&mut self, column: &str, instead_of: &str) {
        if let Ok(Some(text)) = self.text(column) {
            self.cells.insert(instead_of.to_owned(), Some(text));
        }
    }

    pub fn text(&self, column: &str) -> Result<Option<String>> {
        self.parsed(column, "text", |text| Some(text.to_owned()))
    }

    pub fn required(&self, column: &str) -> Result<String> {
        self.text(column)?.ok_or_else(|| empty(column))
    }

    pub fn number(&self, column: &str) -> Result<Option<f64>> {
        self.parsed(column, "a number", |text| text.parse::<f64>().ok().filter(|number| number.is_finite()))
    }

    /// Written out, or as seconds or milliseconds since 1970.
    pub fn time(&self, column: &str) -> Result<Option<Time>> {
        self.parsed(column, "a date", |text| match text.parse::<f64>() {
            Ok(seconds) if (1e8..1e11).contains(&seconds) => Some(Time::from_millis((seconds * 1e3) as i64)),
            Ok(millis) if (1e11..1e14).contains(&millis) => Some(Time::from_millis(millis as i64)),
            Ok(_) => None,
            Err(_) => utc(text),
        })
    }

    /// The time in `column`. A row without one is dated by another of its times, or by its file.
    pub fn created(&self, column: &str) -> Result<Time> {
        let other = || OTHER_TIMES.iter().find_map(|other| self.time(other).ok().flatten());
        Ok(self.time(column)?.or_else(other).unwrap_or(self.written_at))
    }

    /// The time in `column`, as part of an id. What stands in for a missing one may change, and is left out.
    pub fn stamp(&self, column: &str) -> Result<String> {
        Ok(self.time(column)?.map(|at| at.to_string()).unwrap_or_default())
    }

    /// A JSON list of texts. Any other text is a list of one.
    pub fn list(&self, column: &str) -> Result<Vec<String>> {
        let Some(text) = self.text(column)? else { return Ok(vec![]) };
        let items = serde_json::from_str::<Option<Vec<String>>>(&text).ok();
        Ok(items.map_or_else(|| vec![text], Option::unwrap_or_default).iter().map(|item| tidy(item)).collect())
    }

    fn parsed<T>(&self, column: &str, kind: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let Some(cell) = self.cells.get(column).filter(|cell| cell.as_deref() != Some("")) else { return Ok(None) };
        let value = cell.as_deref().and_then(parse);
        value.map(Some).ok_or_else(|| Error::Invalid(format!("its `{column}` is not {kind}")))
    }
}

fn empty(column: &str) -> Error {
    Error::Invalid(format!("its `{column}` is empty"))
}

/// Which project to take from a file that holds several. The names are folded.
pub(super) struct Choice {
    pub asked: Option<String>,
    /// What this project may be called there.
    pub usual: Vec<String>,
}

impl Choice {
    /// Leaves only the rows whose `column` names the chosen project.
    pub fn narrow(&self, tables: &mut [Vec<Row>], column: &str, bundle: &mut Bundle) -> Result<()> {
        let mut sizes: BTreeMap<String, usize> = BTreeMap::new();
        for name in tables.iter().flatten().filter_map(|row| row.required(column).ok()) {
            *sizes.entry(name).or_default() += 1;
        }
        if sizes.is_empty() || self.asked.as_deref() == Some("all") {
            return Ok(());
        }
        // claude-mem names a worktree's rows `project/worktree`.
        let is_chosen = |name: &str| {
            let mut names = [name, name.split('/').next().unwrap_or(name)].into_iter().map(folded);
            match &self.asked {
                Some(asked) => names.any(|name| name == *asked),
                None => sizes.len() == 1 || names.any(|name| self.usual.contains(&name)),
            }
        };
        if !sizes.keys().any(|name| is_chosen(name)) {
            let wanted = self.asked.as_ref().map_or_else(|| "like this project".to_owned(), |it| format!("\"{it}\""));
            let names: Vec<&String> = sizes.keys().collect();
            return Err(Error::Invalid(format!(
                "it has no {column} named {wanted}. Choose with --project: {}, or all",
                list(&names, 50)
            )));
        }
        // Where there is no other project, a row that names none can only be this one's.
        for rows in tables.iter_mut().filter(|_| sizes.len() > 1) {
            rows.retain(|row| bundle.or_skip(&row.name, row.required(column)).is_some_and(|name| is_chosen(&name)));
        }
        for (name, size) in sizes.iter().filter(|(name, _)| !is_chosen(name)) {
            let what = format!("{} of the {column} {name}", count(*size, "row", "rows"));
            bundle.skip(&what, "another project's; choose it with --project");
        }
        Ok(())
    }
}
