//! The store as Markdown: refined sessions (L1), the logbook, its archives (L2), their summaries (L3)
//! and the project overview. All but the overview are rendered on request, so a purge reaches them.

use std::{io, path::PathBuf};

use rusqlite::params;
use taffrail_home::files;
use taffrail_model::{
    Layer, LayerEntry, MemoryFilter, Time,
    text::{clip, count, one_line},
};
use taffrail_redact::sanitise;

use crate::{Error, Result, Store, upkeep::common_words};

/// A token is taken to be four bytes.
const ARCHIVE_AT_BYTES: usize = 23_750 * 4;
const CARRIED_OVER_BYTES: u32 = 2_375 * 4;
pub(crate) const MAX_OVERVIEW_BYTES: usize = 100_000;
const STAMP: &str = "%Y-%m-%d %H:%M";

impl Store {
    fn overview_path(&self) -> PathBuf {
        self.folder.join("overview.md")
    }

    /// The user may edit the file by hand.
    pub fn overview(&self) -> Result<String> {
        match files::read_text(&self.overview_path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(Error::Invalid(format!("{}: {error}", self.overview_path().display()))),
            Ok(text) => Ok(sanitise(text.replace("\r\n", "\n").trim())),
        }
    }

    pub fn write_overview(&self, markdown: &str) -> Result<()> {
        if markdown.len() > MAX_OVERVIEW_BYTES {
            return Err(Error::Invalid(format!("the overview may have {MAX_OVERVIEW_BYTES} bytes at most")));
        }
        Ok(files::write_atomically(&self.overview_path(), sanitise(markdown))?)
    }

    /// Adds a round's entry or, if the round has grown, replaces it. A full logbook is archived.
    pub(crate) fn log(&self, uuid: &str, session_id: &str, at: Time, text: &str) -> Result<()> {
        let upsert =
            "INSERT INTO logbook VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE SET text = ?4 WHERE text != ''";
        self.execute(upsert, params![uuid, session_id, at.millis(), text])?;
        if self.count("SELECT sum(octet_length(text)) FROM logbook WHERE archive IS NULL", [])? < ARCHIVE_AT_BYTES {
            return Ok(());
        }
        let name = format!("{:03}", self.count("SELECT count(*) FROM archives", [])? + 1);
        self.execute("INSERT INTO archives VALUES (?, ?)", params![name, at.millis()])?;
        let all_but_the_newest = "UPDATE logbook SET archive = ? WHERE uuid IN (SELECT uuid FROM
            (SELECT uuid, sum(octet_length(text)) OVER (ORDER BY at DESC, rowid DESC) AS newer FROM logbook WHERE archive IS NULL) WHERE newer > ?)";
        self.execute(all_but_the_newest, params![name, CARRIED_OVER_BYTES]).map(drop)
    }

    pub fn layers(&self) -> Result<Vec<LayerEntry>> {
        let entry = |layer, name: &str, title: String, at: Option<i64>| LayerEntry {
            layer,
            name: name.to_owned(),
            title,
            at: at.map(Time::from_millis),
        };
        let mut layers = vec![
            entry(Layer::Overview, "", "Project overview".to_owned(), None),
            entry(Layer::Logbook, "", "Logbook".to_owned(), None),
        ];
        for (name, at) in self.rows::<(String, i64)>("SELECT name, at FROM archives ORDER BY name DESC", [])? {
            layers.push(entry(Layer::Summary, &name, format!("Summary of archive {name}"), Some(at)));
            layers.push(entry(Layer::Archive, &name, format!("Archive {name}"), Some(at)));
        }
        let sessions = "SELECT id, last_at, (SELECT substr(text, 1, 200) FROM turns WHERE session_id = s.id AND position IS NOT NULL AND text != ''
            ORDER BY position LIMIT 1) AS opening FROM sessions s WHERE opening IS NOT NULL ORDER BY last_at DESC LIMIT 500";
        let sessions: Vec<(String, i64, String)> = self.rows(sessions, [])?;
        layers.extend(
            sessions.iter().map(|(id, at, opening)| entry(Layer::Session, id, clip(&one_line(opening), 80), Some(*at))),
        );
        Ok(layers)
    }

    /// Without a name, the latest session or archive.
    pub fn read_layer(&self, layer: Layer, name: Option<&str>) -> Result<String> {
        let named = |sql: &str, what: &str| -> Result<String> {
            self.value(sql, [name.filter(|name| !name.is_empty())])?
                .ok_or_else(|| Error::NotFound(format!("such {what}; see `taffrail memory layers`")))
        };
        let session =
            || named("SELECT id FROM sessions WHERE ?1 IS NULL OR instr(id, ?1) = 1 ORDER BY last_at DESC", "session");
        let archive = || named("SELECT name FROM archives WHERE ?1 IS NULL OR name = ?1 ORDER BY name DESC", "archive");
        match layer {
            Layer::Overview => self.overview(),
            Layer::Logbook => Ok(render_logbook("Logbook", &self.entries(None)?)),
            Layer::Archive => {
                archive().and_then(|name| Ok(render_logbook(&format!("Archive {name}"), &self.entries(Some(&name))?)))
            }
            Layer::Summary => self.summarise(&archive()?),
            Layer::Session => self.render_session(&session()?),
            Layer::Raw => Ok(self
                .column::<String>("SELECT json FROM raw_rows WHERE session_id = ? ORDER BY rowid", [session()?])?
                .join("\n")),
        }
    }

    fn entries(&self, archive: Option<&str>) -> Result<Vec<(i64, String)>> {
        self.rows("SELECT at, text FROM logbook WHERE archive IS ? AND text != '' ORDER BY at, rowid", [archive])
    }

    fn render_session(&self, id: &str) -> Result<String> {
        let turns: Vec<(String, i64, String)> =
            self.rows("SELECT kind, at, text FROM turns WHERE session_id = ? AND text != '' ORDER BY id", [id])?;
        let render = |(kind, at, text): &(String, i64, String)| match kind.as_str() {
            "tool" => format!("- {}\n", one_line(text)),
            speaker => format!("\n## {speaker}, {}\n\n{text}\n\n", Time::from_millis(*at).local(STAMP)),
        };
        Ok(format!("# Session {id}\n{}", turns.iter().map(render).collect::<String>()))
    }

    fn summarise(&self, archive: &str) -> Result<String> {
        if let Some(written) = self.value("SELECT markdown FROM archive_summaries WHERE archive = ?", [archive])? {
            return Ok(written);
        }
        let entries = self.entries(Some(archive))?;
        let (first, last) =
            (entries.first().map(|it| Time::from_millis(it.0)), entries.last().map(|it| Time::from_millis(it.0)));
        let dates = first
            .zip(last)
            .map(|(first, last)| format!(", from {} to {}", first.date(), last.date()))
            .unwrap_or_default();
        let themes = common_words(entries.iter().map(|(_, text)| text.as_str()), 10).join(", ");
        let mut markdown = format!(
            "# Summary of archive {archive}\n\n{}{dates}.\n\n## Themes\n\n{themes}\n",
            count(entries.len(), "entry", "entries")
        );
        for (tag, heading) in
            [("decision", "Decisions"), ("root-cause", "Root causes"), ("fix", "Fixes"), ("unfinished", "Left open")]
        {
            let until = last.map(|last| last + Time::DAY / 24);
            let memories = self.current(
                &MemoryFilter { tag: Some(tag.to_owned()), after: first, as_of: until, ..MemoryFilter::default() },
                10,
                0,
            )?;
            if !memories.is_empty() {
                markdown += &format!("\n## {heading}\n\n");
                markdown.extend(
                    memories
                        .iter()
                        .rev()
                        .map(|memory| format!("- {}: {}\n", memory.created_at.date(), one_line(&memory.text))),
                );
            }
        }
        Ok(markdown)
    }
}

fn render_logbook(title: &str, entries: &[(i64, String)]) -> String {
    let entries = entries.iter().map(|(at, text)| format!("\n## {}\n\n{text}\n", Time::from_millis(*at).local(STAMP)));
    format!("# {title}\n{}", entries.collect::<String>())
}
