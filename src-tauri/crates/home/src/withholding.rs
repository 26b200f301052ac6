//! What the user has withheld, noted at the moment that it was said. A transcript is read only later, when a pause
//! may be over and an exclusion lifted.
//!
//! The hook writes these notes itself, so they hold with no engine and under `taffrail off`. They have no words.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use taffrail_model::{Time, Withheld, digest, text::one_line};

use crate::{Home, files};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Pause,
    Off,
}

#[derive(Serialize, Deserialize)]
struct Switching {
    switch: Switch,
    holds: bool,
    at: Time,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Mark {
    at: Time,
    /// How long the transcript was.
    offset: u64,
    /// See [`Withholding::fingerprint`]. Absent at the end of a turn.
    prompt: Option<String>,
    withheld: Withheld,
    /// The agent has set this prompt to come later.
    is_scheduled: bool,
    /// A withheld turn was found in the transcript that no hook had noted, as in a fork.
    has_copy: bool,
    /// The user has removed all that was known of the transcript up to here.
    is_removal: bool,
}

/// What is known of a round without its words.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub bytes: Range<u64>,
    pub prompts: Vec<String>,
    pub times: Vec<Time>,
}

/// The notes that bear on one transcript.
pub struct Withholding {
    transcript: PathBuf,
    file: PathBuf,
    marks: Vec<Mark>,
}

fn read<T: DeserializeOwned>(file: &Path) -> Vec<T> {
    fs::read_to_string(file).unwrap_or_default().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// The line break comes first, so that a line that a full disk cut off spoils no other.
fn append(file: &Path, line: &impl Serialize) -> io::Result<()> {
    file.parent().map_or(Ok(()), files::create_private_dir)?;
    let mut file = OpenOptions::new().create(true).append(true).open(file)?;
    file.write_all(format!("\n{}", serde_json::to_string(line)?).as_bytes())
}

/// Adds the notes that only a backup has, so that a backfill on another machine leaves the same turns out.
pub fn merge(backup: &Home, home: &Home) -> io::Result<()> {
    for saved in fs::read_dir(backup.withheld()).into_iter().flatten().flatten() {
        let file = home.withheld().join(saved.file_name());
        let (theirs, ours) = (fs::read_to_string(saved.path())?, fs::read_to_string(&file).unwrap_or_default());
        let only_theirs = theirs.lines().filter(|line| !ours.lines().any(|it| it == *line));
        files::write_atomically(&file, only_theirs.chain(ours.lines()).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(())
}

/// When capture was paused or Taffrail was off, in any project.
pub struct Pauses(Vec<Switching>);

impl Pauses {
    fn file(home: &Home) -> PathBuf {
        home.withheld().join("pauses.jsonl")
    }

    pub fn load(home: &Home) -> Self {
        Self(read(&Self::file(home)))
    }

    /// Does nothing if that is known already.
    pub fn note(&mut self, home: &Home, switch: Switch, holds: bool) -> io::Result<()> {
        if self.0.iter().rfind(|it| it.switch == switch).is_some_and(|it| it.holds) != holds {
            self.0.push(Switching { switch, holds, at: Time::now() });
            append(&Self::file(home), &self.0.last())?;
        }
        Ok(())
    }

    fn covers(&self, at: Time) -> bool {
        [Switch::Pause, Switch::Off].into_iter().any(|switch| {
            let all = self.0.iter().filter(move |it| it.switch == switch);
            let ends = all.clone().skip(1).map(|it| Some(it.at)).chain([None]);
            all.zip(ends).any(|(it, end)| it.holds && is_within(at, it.at, end))
        })
    }
}

/// A time in whole seconds may stand for any moment of that second, and counts only if all of them would.
fn is_within(at: Time, start: Time, end: Option<Time>) -> bool {
    let latest = if at.millis() % 1000 == 0 { at + Duration::from_millis(999) } else { at };
    start < at && end.is_none_or(|end| latest < end)
}

impl Withholding {
    pub fn load(home: &Home, transcript: &Path) -> Self {
        // It may have been packed since, and some agents give all transcripts one name, in a folder for each.
        let unpacked = if transcript.extension().is_some_and(|it| it == "zst") {
            &transcript.with_extension("")
        } else {
            transcript
        };
        let named = unpacked.parent().filter(|_| unpacked.ends_with("events.jsonl")).unwrap_or(unpacked);
        let name = digest(named.file_stem().unwrap_or_default().as_encoded_bytes());
        let file = home.withheld().join(format!("{}.jsonl", &name[..24]));
        Self { transcript: transcript.to_owned(), marks: read(&file), file }
    }

    /// Enough to tell a session's prompts apart, and too little to say what one was.
    pub fn fingerprint(&self, prompt: &str) -> String {
        digest(format!("{:?}{}", self.file.file_name(), one_line(prompt)))[..8].to_owned()
    }

    fn turns(&self) -> impl DoubleEndedIterator<Item = &Mark> + Clone {
        self.marks.iter().filter(|mark| !(mark.is_scheduled || mark.has_copy || mark.is_removal))
    }

    /// Of the turn that is under way.
    pub fn present(&self) -> Withheld {
        self.turns().next_back().map(|mark| mark.withheld).unwrap_or_default()
    }

    /// Whether any turn held something back.
    pub fn has_any(&self) -> bool {
        self.marks.iter().any(|mark| mark.withheld != Withheld::default())
    }

    pub fn is_scheduled(&self, prompt: &str) -> bool {
        let is_it = |mark: &Mark| mark.is_scheduled && mark.prompt == Some(self.fingerprint(prompt));
        self.marks.iter().any(is_it)
    }

    pub fn note_schedule(&self, prompt: &str) -> io::Result<()> {
        if self.is_scheduled(prompt) {
            return Ok(());
        }
        append(&self.file, &Mark { prompt: Some(self.fingerprint(prompt)), is_scheduled: true, ..Mark::default() })
    }

    pub fn note_copy(&mut self) -> io::Result<()> {
        if self.has_any() {
            return Ok(());
        }
        self.marks.push(Mark { withheld: Withheld::WHOLLY, has_copy: true, ..Mark::default() });
        append(&self.file, &self.marks.last())
    }

    pub fn note_removal(&self) -> io::Result<()> {
        let offset = self.transcript.metadata().map_or(0, |it| it.len());
        append(
            &self.file,
            &Mark { at: Time::now(), offset, withheld: Withheld::WHOLLY, is_removal: true, ..Mark::default() },
        )
    }

    /// With no prompt, notes the end of a turn. A session that has never withheld anything gets no file.
    pub fn note_turn(&self, prompt: Option<&str>, withheld: Withheld) -> io::Result<()> {
        if withheld == Withheld::default() && (prompt.is_none() || !self.has_any()) {
            return Ok(());
        }
        let (offset, prompt) =
            (self.transcript.metadata().map_or(0, |it| it.len()), prompt.map(|it| self.fingerprint(it)));
        append(&self.file, &Mark { at: Time::now(), offset, prompt, withheld, ..Mark::default() })
    }

    /// Whether the round must stay out of memory. The agent may write a row before or after its hook has run, and
    /// does not always write a prompt as the hook saw it, so its words, its place and its times all count.
    pub fn covers(&self, round: &Outline, pauses: &Pauses) -> bool {
        let distance =
            |mark: &&Mark| round.bytes.start.saturating_sub(mark.offset) + mark.offset.saturating_sub(round.bytes.end);
        let mark_of = |prompt: &String| {
            let alike = self.turns().filter(|mark| mark.prompt.as_ref() == Some(prompt));
            let apart = |mark: &Mark| round.times.first().map(|at| at.millis().abs_diff(mark.at.millis()));
            alike.min_by_key(|mark| (distance(mark), mark.offset.abs_diff(round.bytes.start), apart(mark)))
        };
        let own: Vec<&Mark> = round.prompts.iter().filter_map(mark_of).collect();
        let is_covering = |(index, mark): (usize, &Mark)| {
            let next = self.turns().skip(index + 1).find(|it| it.prompt.is_some()).map(|it| it.at);
            let ends_here = mark.prompt.is_none() && round.bytes.start < mark.offset && mark.offset <= round.bytes.end;
            mark.withheld.from_memory
                && own.iter().all(|own| own.at <= mark.at)
                && (ends_here || round.times.iter().any(|at| is_within(*at, mark.at, next)))
        };
        // A session in a database has no length.
        let is_before = |mark: &Mark| {
            round.bytes.start < mark.offset || mark.offset == 0 && round.times.first().is_some_and(|at| *at < mark.at)
        };
        own.iter().any(|mark| mark.withheld.from_memory)
            || self.marks.iter().any(|mark| mark.is_removal && is_before(mark))
            || self.turns().enumerate().any(is_covering)
            || round.times.iter().any(|at| pauses.covers(*at))
    }
}

#[test]
fn a_pause_lasts_until_its_own_switch_is_next_moved() {
    let moves =
        [(Switch::Pause, true, 10), (Switch::Off, false, 20), (Switch::Pause, false, 30), (Switch::Off, true, 40)];
    let pauses = Pauses(moves.map(|(switch, holds, at)| Switching { switch, holds, at: Time::from_millis(at) }).into());
    assert_eq!([5, 15, 25, 35, 45].map(|at| pauses.covers(Time::from_millis(at))), [false, true, true, false, true]);
}
