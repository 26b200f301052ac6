//! Reads a transcript's rounds from a cursor on.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use taffrail_agents::{
    json::well_formed,
    transcript::{self, History, Lines, Part, Row},
};
use taffrail_home::{
    Home,
    withholding::{Pauses, Withholding},
};
use taffrail_model::digest;
use taffrail_redact::{drop_private, redact_json, rewrite_json};

use super::{Round, echoes::PrivateWords};

const MAX_LINE_BYTES: u64 = 64 << 20;

/// A place in a transcript. The hash of the line there shows whether the file was rewritten.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cursor {
    pub(super) offset: u64,
    pub(super) line_hash: String,
}

pub struct Rounds {
    agent: &'static dyn History,
    reader: BufReader<Box<dyn Lines>>,
    opening: Row,
    /// Looked up once a row has named a folder.
    first_folder: Option<String>,
    /// The latest row that says something of the next prompt.
    forewarning: Row,
    offset: u64,
    file_name: String,
    keeps_raw: bool,
    home: Home,
    path: PathBuf,
    notes: (Withholding, Pauses),
    /// How long the file was before the notes were read. Whatever is later may have a newer note.
    noted_bytes: u64,
    open: Option<Round>,
    private_words: PrivateWords,
    pub readable_lines: usize,
    pub unreadable_lines: usize,
}

impl Rounds {
    /// Starts over if the file is no longer what the cursor was taken from.
    pub fn open(path: &Path, from: &Cursor, home: &Home, keeps_raw: bool) -> io::Result<Self> {
        let file_name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let agent = transcript::history_of(path);
        let mut reader = BufReader::with_capacity(1 << 16, agent.open(path)?);
        let (noted_bytes, notes) =
            (reader.seek(SeekFrom::End(0))?, (Withholding::load(home, path), Pauses::load(home)));
        let (home, path) = (home.clone(), path.to_owned());
        let mut rounds = Self {
            agent,
            opening: transcript::opening(&path)?,
            first_folder: None,
            forewarning: Row::default(),
            reader,
            offset: 0,
            file_name,
            keeps_raw,
            home,
            path,
            notes,
            noted_bytes,
            open: None,
            private_words: PrivateWords::default(),
            readable_lines: 0,
            unreadable_lines: 0,
        };
        rounds.reader.seek(SeekFrom::Start(from.offset))?;
        let is_in_place = digest(rounds.read_line()?.trim_ascii()) == from.line_hash;
        rounds.offset = rounds.reader.seek(SeekFrom::Start(if is_in_place { from.offset } else { 0 }))?;
        if rounds.notes.0.has_any() {
            rounds.recall_private_words()?;
        }
        Ok(rounds)
    }

    /// The model may say them back in any later turn.
    fn recall_private_words(&mut self) -> io::Result<()> {
        for line in BufReader::new(self.agent.open(&self.path)?.take(self.offset)).split(b'\n') {
            let line = line?;
            if line.windows(8).any(|bytes| bytes.eq_ignore_ascii_case(b"<private")) {
                self.agent.read_row(&line).ok().flatten().iter().for_each(|row| self.private_words.add_row(row));
            }
        }
        Ok(())
    }

    /// Whether the round that was returned last is the file's last.
    pub fn is_at_end(&self) -> bool {
        self.open.is_none()
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    fn read_line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = vec![];
        self.offset += self.reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        Ok(line)
    }

    /// The next round, which is the last if [`Self::is_at_end`] then holds.
    pub fn next_round(&mut self) -> io::Result<Option<Round>> {
        loop {
            let offset = self.offset;
            let line = self.read_line()?;
            if line.is_empty() {
                return Ok(self.open.take().map(|round| self.finish(round)));
            }
            if self.offset > self.noted_bytes {
                self.noted_bytes = self.path.metadata()?.len();
                self.notes = (Withholding::load(&self.home, &self.path), Pauses::load(&self.home));
            }
            let Some(mut row) = self.parse(&line) else { continue };
            if row.rewinds_to.is_some() || row.sends_back.is_some() {
                self.forewarning = row;
                continue;
            }
            let is_prompt = matches!(row.parts[..], [Part::Prompt(_)]);
            let forewarning = if is_prompt { std::mem::take(&mut self.forewarning) } else { Row::default() };
            // The round before a summary is still open, and may be the first that is withheld.
            let is_summary = matches!(row.parts[..], [Part::Summary(_)]);
            if is_summary && self.open.as_ref().is_some_and(|round| self.notes.0.covers(&round.outline, &self.notes.1))
            {
                self.notes.0.note_copy().ok();
            }
            let withholding = &self.notes.0;
            row.parts.retain(|part| !matches!(part, Part::Prompt(text) if withholding.is_scheduled(text) || forewarning.sends_back.as_deref().map(str::trim) == Some(text)));
            // A summary retells the earlier turns, withheld ones among them.
            if row.parts.is_empty() || is_summary && withholding.has_any() {
                continue;
            }
            if self.first_folder.is_none() && row.cwd.is_some() {
                let first = transcript::first_folder(&self.path)?.map(|it| it.to_string_lossy().into_owned());
                self.first_folder = first.or_else(|| row.cwd.clone());
            }
            let line = line.trim_ascii();
            let finished = self.open.take_if(|round| round.is_ended_by(&row));
            let uuid = row.uuid.clone().unwrap_or_else(|| digest(line)[..32].to_owned());
            let round = self.open.get_or_insert_with(|| {
                Round::new(
                    row.session_id.clone().unwrap_or_else(|| self.file_name.clone()),
                    Cursor { offset, line_hash: digest(line) },
                )
            });
            round.raw.extend(self.keeps_raw.then(|| masked(line)).flatten().map(|json| (uuid.clone(), json)));
            let prompts = row.parts.iter().filter_map(|it| if let Part::Prompt(text) = it { Some(text) } else { None });
            round.outline.prompts.extend(prompts.map(|prompt| withholding.fingerprint(prompt)));
            round.outline.times.extend(row.at);
            round.is_linked |= row.follows.as_ref().is_some_and(|uuid| !uuid.is_empty());
            if let (Some(follows), [Part::Prompt(_)]) = (&row.follows, &row.parts[..]) {
                round
                    .branch_points
                    .push((uuid.clone(), digest(format!("{} {follows}", self.file_name))[..24].to_owned()));
            }
            round.rewinds.extend(forewarning.rewinds_to.map(|first| (uuid.clone(), first)));
            round.agent = Some(self.agent.id().to_owned());
            round.push(row, uuid);
            if let Some(finished) = finished {
                return Ok(Some(self.finish(finished)));
            }
        }
    }

    fn finish(&mut self, mut round: Round) -> Round {
        // Rows that hold no conversation may follow its last one.
        round.outline.bytes = round.start.offset..self.open.as_ref().map_or(self.offset, |next| next.start.offset);
        round.is_withheld = self.notes.0.covers(&round.outline, &self.notes.1);
        if round.is_withheld {
            self.notes.0.note_copy().ok();
        }
        round.first_folder.clone_from(&self.first_folder);
        round.cut_echoes(&mut self.private_words);
        round
    }

    fn parse(&mut self, line: &[u8]) -> Option<Row> {
        match self.agent.read_row(line) {
            Ok(row) => {
                self.readable_lines += usize::from(row.is_some() || has_type(line));
                self.unreadable_lines += usize::from(row.is_none() && !has_type(line));
                row.map(|row| row.or(&self.opening)).filter(|row| !row.in_subagent)
            }
            Err(_) => {
                self.unreadable_lines += usize::from(!line.trim_ascii().is_empty());
                None
            }
        }
    }
}

/// Every row of a transcript has one, so JSON without it is some other format.
fn has_type(line: &[u8]) -> bool {
    line.windows(6).any(|bytes| bytes == b"\"type\"")
}

fn masked(line: &[u8]) -> Option<String> {
    let mut row = serde_json::from_slice(&well_formed(line)).ok()?;
    rewrite_json(&mut row, &|text| drop_private(text));
    redact_json(&mut row);
    Some(row.to_string())
}
