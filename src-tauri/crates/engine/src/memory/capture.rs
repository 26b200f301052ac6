//! Capture, embedding and upkeep: the work behind the hooks' backs.

use std::{path::Path, sync::atomic::Ordering, thread, time::Duration};

use anyhow::{Context, Result, bail};
use parking_lot::MappedMutexGuard;
use taffrail_ipc::{
    Time,
    wire::{Ingest, Ingested, Maintain, Origin, Scope, Upkeep},
};
use taffrail_memory::capture::{Cursor, Round, Rounds, Setting, read_messages};

use crate::{
    Engine,
    jobs::{Capture, Job},
    projects::{Site, USER},
};

const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);
const PASSAGES_AT_ONCE: u32 = 16;
/// Background work stands aside for requests, but for no longer than this at a time.
const MAX_YIELD: Duration = Duration::from_millis(500);

pub(super) struct Reading<'a> {
    /// Whether the last round has ended.
    pub is_over: bool,
    /// Is told how many bytes have been read, and says whether to go on.
    pub backfill: Option<&'a mut dyn FnMut(u64) -> bool>,
}

impl Engine {
    pub(crate) fn queue_capture(&self, origin: &Origin, is_over: bool) -> Result<()> {
        let Some(transcript) = origin.transcript.clone() else { return Ok(()) };
        let capture = Capture { folder: origin.project_folder.clone(), transcript, is_over, is_follow_up: false };
        self.enqueue(&Job::Capture(capture.clone()), Duration::ZERO)?;
        if is_over {
            self.enqueue(&Job::Capture(Capture { is_follow_up: true, ..capture }), TRANSCRIPT_LAG)?;
        }
        Ok(())
    }

    pub(crate) fn capture(&self, job: &Capture) -> Result<()> {
        if !job.transcript.is_file() || !job.folder.exists() {
            return Ok(());
        }
        let site = self.site_at(&job.folder)?;
        let from = site.stores.memory()?.cursor(&job.transcript)?;
        self.read_transcript(&site, &job.transcript, &from, Reading { is_over: job.is_over, backfill: None }).map(drop)
    }

    pub(super) fn read_transcript(
        &self,
        site: &Site,
        path: &Path,
        from: &Cursor,
        reading: Reading,
    ) -> Result<Ingested> {
        let Reading { is_over, mut backfill } = reading;
        let setting = Setting { place: site.checkout.place(), settings: &site.config.memory };
        let mut rounds = Rounds::open(path, from, &self.home, site.config.memory.keep_raw)?;
        let (mut tally, mut previous, mut resume_at) = (Ingested::default(), None::<Round>, from.clone());
        // A backfill would spend weeks of the daily cap.
        let (improves, mut has_chores) = (site.config.llm.improves_memory() && backfill.is_none(), false);
        while let Some(mut round) = rounds.next_round()? {
            let store = site.stores.memory()?;
            if !round.is_withheld {
                let (is_over, taken) = (is_over || !rounds.is_at_end(), tally.rounds);
                store.take_round(&mut round, previous.as_ref(), is_over, &setting, &mut tally)?;
                if improves && is_over && tally.rounds > taken {
                    store.queue_chores(&round)?;
                    has_chores = true;
                }
            } else {
                store.skip_round(&round, &setting)?;
            }
            // The last two rounds are read again next time: one may still grow, and it refers to the other.
            resume_at = previous.replace(round).map_or(resume_at, |earlier| earlier.start);
            MappedMutexGuard::unlock_fair(store);
            if backfill.as_mut().is_some_and(|goes_on| !goes_on(rounds.offset())) {
                break;
            }
        }
        if rounds.readable_lines == 0 && rounds.unreadable_lines > 0 {
            bail!("it is neither a Claude Code transcript nor a JSON list of messages, in UTF-8");
        }
        site.stores.memory()?.set_cursor(path, &resume_at)?;
        if has_chores {
            self.queue_improvement(site)?;
        }
        self.align(&site.stores, None)?;
        Ok(Ingested { unreadable_lines: rounds.unreadable_lines, ..tally })
    }

    pub(crate) fn ingest(&self, scope: &Scope, Ingest { file, session_id }: Ingest) -> Result<Ingested> {
        let site = self.site(scope)?;
        self.settle_in(&site);
        let ingest = || {
            if !file.metadata()?.is_file() {
                bail!("it is not a file");
            }
            let Some(mut rounds) = read_messages(&file, session_id.as_deref())? else {
                return self.read_transcript(
                    &site,
                    &file,
                    &Cursor::default(),
                    Reading { is_over: true, backfill: None },
                );
            };
            let (setting, mut tally) =
                (Setting { place: site.checkout.place(), settings: &site.config.memory }, Ingested::default());
            for index in 0..rounds.len() {
                let (earlier, rest) = rounds.split_at_mut(index);
                let taken = tally.rounds;
                site.stores.memory()?.take_round(&mut rest[0], earlier.last(), true, &setting, &mut tally)?;
                if site.config.llm.improves_memory() && tally.rounds > taken {
                    site.stores.memory()?.queue_chores(&rest[0])?;
                    self.queue_improvement(&site)?;
                }
            }
            self.align(&site.stores, None).map(|()| tally)
        };
        ingest().with_context(|| format!("cannot ingest {}", file.display()))
    }

    pub(super) fn stand_aside(&self) {
        let pauses = std::iter::repeat_n(MAX_YIELD / 100, 100);
        pauses.take_while(|_| self.in_foreground.load(Ordering::SeqCst) > 0).for_each(thread::sleep);
    }

    /// Embeds a few passages and queues itself again, so that stores take turns.
    pub(crate) fn embed_some(&self, store: &str) -> Result<()> {
        let exists = store == USER || self.home.project(store).exists();
        let Some(embedder) = self.models.embedder().filter(|_| exists) else { return Ok(()) };
        let stores = self.stores(store);
        stores.memory()?.use_embedder(embedder.name())?;
        stores.memory()?.warm()?;
        let waiting = stores.memory()?.waiting(PASSAGES_AT_ONCE)?;
        for passage in waiting {
            self.stand_aside();
            let vector = embedder.embed(&passage.text)?;
            stores.memory()?.put_vector(&passage, embedder.name(), &vector)?;
        }
        self.align(&stores, None)
    }

    /// Runs after a session, at most four times a day.
    pub(crate) fn upkeep(&self, project: &str) -> Result<()> {
        let Ok(site) = self.site(&Scope::Project(project.to_owned())) else { return Ok(()) };
        let is_due = self.watch_clock() && site.stores.memory()?.is_upkeep_due()?;
        if is_due { self.tidy(&site).map(drop) } else { Ok(()) }
    }

    pub(crate) fn maintain(&self, scope: &Scope, _: Maintain) -> Result<Upkeep> {
        self.tidy(&self.site(scope)?)
    }

    fn tidy(&self, site: &Site) -> Result<Upkeep> {
        let retention = site.config.receipts.retention_days;
        if retention > 0 {
            site.stores.ledger()?.prune(Time::now() - Time::DAY * retention)?;
        }
        self.trim_checkpoints()?;
        self.stores(USER).memory()?.upkeep(Time::now())?;
        let done = site.stores.memory()?.upkeep(Time::now())?;
        self.align(&site.stores, None).map(|()| done)
    }
}
