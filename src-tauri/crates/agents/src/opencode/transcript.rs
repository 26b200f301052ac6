//! OpenCode's database. Each session in it is read as a transcript with one part of a message on each line.

use std::{
    io::{self, Cursor},
    path::Path,
    time::Duration,
};

use rusqlite::{Connection, OpenFlags};
use taffrail_model::Time;

use super::{DATABASE, OpenCode};
use crate::{
    Agent,
    tools::text,
    transcript::{History, Kept, Lines, Part, Row, ToolStatus, parse_line, some_text},
};

const HEADER: &str =
    "SELECT json_object('type', 'session', 'id', id, 'cwd', directory, 'parent', parent_id) FROM session WHERE id = ?";
/// What has been taken back with `/undo` stays in the database until the next prompt.
const PARTS: &str = "SELECT json_object('type', m.data ->> 'role', 'is_summary', m.data ->> 'summary' IS 1, 'id', p.id,
        'at', p.time_created, 'part', json(p.data))
    FROM part p JOIN message m ON m.id = p.message_id JOIN session s ON s.id = p.session_id
    WHERE p.session_id = ? AND p.data ->> 'type' IN ('text', 'tool') AND m.id < coalesce(s.revert ->> 'messageID', '~')
    ORDER BY m.time_created, m.id, p.id";
const SESSIONS: &str = "SELECT id, time_updated, (SELECT total(octet_length(data)) FROM part WHERE session_id = s.id)
    FROM session s WHERE parent_id IS NULL";

fn connect(database: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    db.busy_timeout(Duration::from_secs(5)).map(|()| db)
}

impl History for OpenCode {
    fn owns(&self, path: &Path, _: &str) -> bool {
        path.parent().is_some_and(|database| database.ends_with(DATABASE))
    }

    fn read_row(&self, line: &[u8]) -> serde_json::Result<Option<Row>> {
        let row = parse_line(line)?;
        let (part, state) = (&row["part"], &row["part"]["state"]);
        let parts = match (row["type"].as_str(), part["type"].as_str()) {
            (Some("session"), _) => {
                let (session_id, cwd) = (some_text(&row["id"]), some_text(&row["cwd"]));
                return Ok(Some(Row { session_id, cwd, in_subagent: row["parent"].is_string(), ..Row::default() }));
            }
            _ if part["synthetic"] == true || part["ignored"] == true => vec![],
            (Some("user"), Some("text")) => Part::prompt(&text(&part["text"])),
            (_, Some("text")) if row["is_summary"] == 1 => vec![Part::Summary(text(&part["text"]))],
            (_, Some("text")) => Part::reply(&text(&part["text"])),
            _ => {
                let status = match (state["status"].as_str(), state["metadata"]["exit"].as_i64()) {
                    (Some("completed"), None | Some(0)) => ToolStatus::Succeeded,
                    (Some("completed"), _) => ToolStatus::Failed,
                    (Some("error"), _) => ToolStatus::NotRun,
                    _ => return Ok(None),
                };
                let call = OpenCode.call(&text(&part["tool"]), state["input"].clone());
                // The plugin adds its context to the end of the output.
                let output = text(&state["output"]).split("\n\n<taffrail-").next().unwrap_or_default().to_owned();
                Part::finished(call, text(&part["callID"]), status, output)
            }
        };
        Ok(Row::spoken(some_text(&row["id"]), &row["at"], parts))
    }

    fn transcripts(&self, folder: &Path) -> Vec<Kept> {
        let database = folder.join(DATABASE);
        let kept = |row: &rusqlite::Row| {
            let (id, modified, bytes): (String, i64, f64) = row.try_into()?;
            Ok(Kept { path: database.join(id), bytes: bytes as u64, modified: Time::from_millis(modified) })
        };
        connect(&database).and_then(|db| db.prepare(SESSIONS)?.query_map([], kept)?.collect()).unwrap_or_default()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Lines>> {
        let (database, id) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        database.metadata()?;
        let read = || {
            let (db, mut lines) = (connect(database)?, String::new());
            for sql in [HEADER, PARTS] {
                for line in db.prepare(sql)?.query_map([&id], |row| row.get::<_, String>(0))? {
                    lines.extend([&line?, "\n"]);
                }
            }
            Ok::<_, rusqlite::Error>(lines)
        };
        Ok(Box::new(Cursor::new(read().map_err(io::Error::other)?)))
    }
}
