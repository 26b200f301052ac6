//! A rewind leaves the abandoned turns in the transcript. It shows as a prompt that follows the same row as an earlier one,
//! or as a row of its own.

use rusqlite::params;
use taffrail_model::{AsideReason, Author, Memory, Time};

use super::Round;
use crate::{Result, Store, memories::is_current};

impl Store {
    /// Gives the prompts that have been abandoned.
    pub(super) fn follow_rewinds(&self, round: &Round) -> Result<Vec<String>> {
        let turn_of = |uuid: &str| self.value::<i64>("SELECT min(id) FROM turns WHERE uuid = ?", [uuid]);
        let mut spans = vec![];
        for (uuid, point) in round.branch_points.iter().filter(|_| round.is_linked) {
            let Some(turn) = turn_of(uuid)? else { continue };
            spans.extend(
                self.value::<i64>("SELECT turn_id FROM branch_points WHERE point = ?", [point])?.zip(Some(turn)),
            );
            self.execute(
                "INSERT INTO branch_points VALUES (?1, ?2) ON CONFLICT DO UPDATE SET turn_id = max(turn_id, ?2)",
                params![point, turn],
            )?;
        }
        for (uuid, first) in &round.rewinds {
            spans.extend(turn_of(first)?.zip(turn_of(uuid)?));
        }
        let mut abandoned = vec![];
        for (first, next) in spans {
            let between = "SELECT id, uuid, iif(kind = 'user', text, NULL) FROM turns WHERE session_id = ? AND id >= ? AND id < ? ORDER BY id DESC";
            let rows: Vec<(i64, String, Option<String>)> =
                self.rows(between, params![round.session_id, first, next])?;
            for (id, uuid, prompt) in rows {
                self.execute("DELETE FROM unread WHERE turn_id = ?", [id])?;
                self.abandon(&uuid)?;
                abandoned.extend(prompt);
            }
        }
        Ok(abandoned)
    }

    /// What only this row said is set aside, and what it had replaced or taken back holds again.
    fn abandon(&self, uuid: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO silenced VALUES (?, 'rewound')", [uuid])?;
        self.execute("UPDATE logbook SET text = '' WHERE uuid = ?", [uuid])?;
        self.withdraw_from_summary(uuid)?;
        let retracted = "WHERE aside = 'retracted' AND ends_at IN (SELECT at FROM turns WHERE uuid = ?)";
        self.select(retracted, [uuid])?
            .into_iter()
            .try_for_each(|memory| self.save(&Memory { set_aside: None, ..memory }))?;
        for memory in self.select("JOIN citations ON memory_id = id WHERE uuid = ? AND NOT pinned", [uuid])? {
            let is_first_said_here = memory.source.uuids.first().is_some_and(|first| first == uuid);
            if !is_current(&memory) || memory.source.author != Author::Extracted || !is_first_said_here {
                continue;
            }
            let memory = self.set_aside(memory, AsideReason::Rewound, Time::now())?;
            for earlier in self.versions(&memory.id)? {
                if earlier.superseded_by.as_ref() == Some(&memory.id) {
                    self.save(&Memory { superseded_by: None, superseded_at: None, ..earlier })?;
                }
            }
        }
        Ok(())
    }
}
