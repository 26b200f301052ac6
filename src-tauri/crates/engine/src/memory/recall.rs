//! What the model is told unasked. Nothing when nothing is relevant, and nothing twice in one context.

use std::{
    collections::HashSet,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use taffrail_classify::ByWords;
use taffrail_config::EmbedderChoice;
use taffrail_home::{Home, named_files};
use taffrail_memory::{
    applies_at, error_line,
    search::{Bar, Query, has_topic},
};
use taffrail_model::{
    Classifier, Hit, Label, Memory, MemoryType, Origin, Place, Recall, RecallTrigger, Speaker, Time, Withheld,
    text::clip,
};

use super::{
    SearchService,
    topics::{self, Topic},
};
use crate::{
    compose::{Item, memory_block},
    delivery::Delivery,
    jobs::JobQueue,
    models::ModelService,
    projects::Site,
    sessions::{Session, SessionService},
};

/// A session that starts right after another waits this long for that one's capture.
const CAPTURE_TIMEOUT: Duration = Duration::from_millis(500);

const OVERVIEW_CHARACTERS: usize = 1500;
const LAST_SESSIONS: usize = 2;
const QUERY_CHARACTERS: usize = 2000;
const HITS_FOR_PROMPT: usize = 4;
const HITS_FOR_FILE: usize = 2;
/// From this probability on, a prompt is routine.
const ROUTINE: f32 = 0.3;
/// From this one on, it asks for something that may have been said before.
const ASKS: f32 = 0.3;
/// From this one on, a reply only narrates or agrees.
const ONLY_TALKS: f32 = 0.8;
/// A hit is recalled only if it scores at least this share of the best one.
const NEAR_BEST: f64 = 0.75;
/// Below this score the best hit earns only half the budget.
const STRONG_SCORE: f64 = 1.4;

pub(crate) struct RecallService {
    pub home: Home,
    pub jobs: Arc<JobQueue>,
    pub sessions: Arc<SessionService>,
    pub models: Arc<ModelService>,
    pub search: Arc<SearchService>,
}

impl RecallService {
    pub fn at_start(
        &self,
        origin: &Origin,
        site: &Site,
        trigger: RecallTrigger,
        delivery: &Delivery,
    ) -> Result<Option<String>> {
        if site.is_excluded() {
            return Ok(None);
        }
        let topics = (trigger != RecallTrigger::Subagent).then(|| topics::of_checkout(&site.checkout));
        let deadline = Instant::now() + CAPTURE_TIMEOUT;
        while trigger == RecallTrigger::Start && self.jobs.has_due_capture()? && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let session = self.sessions.get(&origin.session_id)?;
        let (profile, place) = (self.search.profile_at(site, 8)?, site.checkout.place());
        self.publish_named_files(origin, site)?;
        let describe = |memories: &[Memory], why: &str| -> Vec<Item> {
            // Unfinished work and sessions belong to their worktree.
            let is_here = |memory: &&Memory| {
                let is_of_worktree = memory.memory_type == MemoryType::Working || memory.tags == ["session"];
                applies_at(memory, &place, "") && (!is_of_worktree || memory.source.place.worktree == place.worktree)
            };
            memories.iter().filter(is_here).map(|memory| Item::memory(memory, why)).collect()
        };
        let overview = Some(&profile.overview).filter(|text| !text.is_empty());
        let mut items: Vec<Item> = overview
            .map(|text| Item::plain("overview", "project overview", text, OVERVIEW_CHARACTERS))
            .into_iter()
            .collect();
        if trigger == RecallTrigger::Start {
            let mut sessions = site.stores.memory()?.last_summaries(&place, &session.id, LAST_SESSIONS)?;
            self.search.mark_stale(site, &mut sessions)?;
            items.extend(describe(&sessions, "where work stopped"));
            let last = site.stores.memory()?.last_exchange(&place, &session.id)?;
            let is_prompt = |hit: &&Hit| hit.source.speaker == Some(Speaker::User);
            let is_known =
                |hit: &Hit| profile.lasting.iter().chain(&profile.recent).any(|it| it.source.uuids.contains(&hit.id));
            // A start has no time for the encoder.
            if last.iter().find(is_prompt).is_some_and(|it| !is_known(it) && has_subject(&it.text, &ByWords)) {
                items.extend(last.iter().map(|hit| Item::found(hit, "where work stopped")));
            }
        } else {
            let query = Query {
                text: &session.request,
                deep: trigger == RecallTrigger::Compaction,
                bar: Bar::Unasked,
                limit: 4,
                place: Some(&place),
                ..Query::default()
            };
            let hits = if has_topic(&session.request) {
                self.search.search(site, &query, self.models.embedder().as_deref())?
            } else {
                vec![]
            };
            items.extend(hits.iter().map(|hit| Item::hit(hit, "the task at hand")));
        }
        items.extend(describe(&profile.lasting, "part of the profile"));
        items.extend(self.matches_for(site, topics.into_iter().flatten())?);
        items.extend(describe(&profile.recent, "recent"));
        let settings = &site.config.memory;
        let budget = if trigger == RecallTrigger::Subagent { settings.prompt_budget } else { settings.start_budget };
        let budget = earned(budget, items.iter().any(|item| item.is_match) || !profile.lasting.is_empty());
        self.deliver(origin, site, trigger, items, budget, delivery)
    }

    /// By keywords alone: a start has no time for several embeddings.
    fn matches_for(&self, site: &Site, topics: impl Iterator<Item = Topic>) -> Result<Vec<Item>> {
        let (mut items, place) = (vec![], site.checkout.place());
        for Topic { text, channel, source } in topics.filter(|topic| has_topic(&topic.text)) {
            let query =
                Query { text: &text, channel, bar: Bar::Unasked, limit: 2, place: Some(&place), ..Query::default() };
            items.extend(self.search.search(site, &query, None)?.iter().map(|hit| Item::hit(hit, source)));
        }
        Ok(items)
    }

    pub fn for_prompt(
        &self,
        origin: &Origin,
        site: &Site,
        prompt: &str,
        delivery: &Delivery,
    ) -> Result<Option<String>> {
        let classifier = self.models.classifier();
        if site.is_excluded() || prompt.starts_with("/taffrail:") || !has_subject(prompt, &*classifier) {
            return Ok(None);
        }
        let session = self.sessions.get(&origin.session_id)?;
        let text = clip(prompt, QUERY_CHARACTERS);
        let is_served = matches!(site.config.memory.embedder, EmbedderChoice::Ollama | EmbedderChoice::Openai);
        let embedder = self.models.embedder().filter(|_| !(is_served && origin.withheld == Withheld::WHOLLY));
        let place = site.checkout.place();
        // What a task needs has been kept as a memory. The conversations would only give it earlier tasks like itself.
        let deep = classifier.prompt(&text).of(Label::Question) >= ASKS;
        let query = Query { deep, place: Some(&place), ..unasked(&session, &text, Bar::Unasked, HITS_FOR_PROMPT) };
        let mut hits = self.search.search(site, &query, embedder.as_deref())?;
        hits.retain(|hit| hit.memory.is_some() || tells_something(hit, &text));
        let best = hits.first().map_or(0.0, |hit| hit.score);
        let budget = site.config.memory.prompt_budget;
        let items =
            hits.iter().filter(|hit| hit.score >= NEAR_BEST * best).map(|hit| Item::hit(hit, "the prompt")).collect();
        self.deliver(origin, site, RecallTrigger::Prompt, items, earned(budget, best >= STRONG_SCORE), delivery)
    }

    pub fn for_failure(
        &self,
        origin: &Origin,
        site: &Site,
        command: &str,
        error: &str,
        delivery: &Delivery,
    ) -> Result<Option<String>> {
        let Some(line) = error_line(error).filter(|_| !site.is_excluded()) else { return Ok(None) };
        let session = self.sessions.get(&origin.session_id)?;
        let text = format!("{} {}", clip(line, 200), clip(command, 60));
        let place = site.checkout.place();
        let query = Query { deep: false, place: Some(&place), ..unasked(&session, &text, Bar::SameError, 2) };
        let hits: Vec<Hit> = self.search.search(site, &query, self.models.embedder().as_deref())?;
        self.deliver(
            origin,
            site,
            RecallTrigger::Failure,
            hits.iter().map(|hit| Item::hit(hit, "the error")).collect(),
            site.config.memory.prompt_budget,
            delivery,
        )
    }

    /// What is known of a file, the first time that the agent reads or changes it.
    pub fn for_file(&self, origin: &Origin, site: &Site, path: &str, delivery: &Delivery) -> Result<Option<String>> {
        let Ok(path) = Path::new(path).strip_prefix(&site.checkout.root) else { return Ok(None) };
        let place = Place { subfolder: path.to_owned(), ..site.checkout.place() };
        let store = site.stores.memory()?;
        let mut known = if site.is_excluded() { vec![] } else { store.about_file(path)? };
        known.retain(|it| {
            applies_at(it, &place, "")
                && !store.gives_way_at(it, &place).unwrap_or_default()
                && it.source.session_id.as_deref() != Some(&origin.session_id)
                && !store.repeats_withdrawn(it).unwrap_or_default()
        });
        drop(store);
        known.truncate(HITS_FOR_FILE);
        self.search.mark_stale(site, &mut known)?;
        let items = known.iter().map(Item::about_file).collect();
        self.deliver(origin, site, RecallTrigger::File, items, site.config.memory.prompt_budget, delivery)
    }

    /// So that the hook waits for the engine only after a call on a file of such a name.
    fn publish_named_files(&self, origin: &Origin, site: &Site) -> Result<()> {
        let names = site.stores.memory()?.named_files()?;
        named_files::publish(&self.home, &origin.session_id, &names).ok();
        Ok(())
    }

    /// Of two that may disagree, the newer is told first, and never left out.
    fn with_newer_rivals(&self, site: &Site, items: Vec<Item>) -> Result<Vec<Item>> {
        let (all_stores, mut ordered) = (self.search.memory_stores(site, None), vec![]);
        for item in items {
            for stores in &all_stores {
                let rivals = stores.memory()?.newer_rivals(&item.recalled.id)?;
                ordered.extend(rivals.iter().map(|it| Item::memory(it, "may have replaced the next")));
            }
            ordered.push(item);
        }
        Ok(ordered)
    }

    /// Composes the block, and records what went into it. A subagent has a context of its own.
    fn deliver(
        &self,
        origin: &Origin,
        site: &Site,
        trigger: RecallTrigger,
        items: Vec<Item>,
        budget: usize,
        delivery: &Delivery,
    ) -> Result<Option<String>> {
        let is_main_context = origin.agent_id.is_none();
        let known = self.sessions.get(&origin.session_id)?.recalled;
        let mut items = self.with_newer_rivals(site, items)?;
        items.retain(|item| !is_main_context || !known.contains(&item.recalled.id));
        let Some((block, items)) = memory_block(items, budget) else { return Ok(None) };
        let ids = items.iter().flat_map(|item| item.rows.iter().chain([&item.recalled.id]));
        let ids: Vec<String> = ids.filter(|id| is_main_context && !known.contains(*id)).cloned().collect();
        self.sessions.change(&origin.session_id, |session| session.recalled.extend(ids.clone()))?;
        // What merely comes first at every start has not been of use.
        let used: Vec<String> =
            items.iter().filter(|item| item.is_match).map(|item| item.recalled.id.clone()).collect();
        let items = items.into_iter().map(|item| item.recalled).collect();
        let recall = Recall {
            at: Time::now(),
            session_id: origin.session_id.clone(),
            trigger,
            characters: block.chars().count(),
            items,
        };
        let (sessions, all_stores) = (self.sessions.clone(), self.search.memory_stores(site, None));
        all_stores.iter().try_for_each(|it| anyhow::Ok(it.memory()?.note_uses(used.iter().map(String::as_str))?))?;
        site.stores.memory()?.record_recall(&recall)?;
        delivery.unless_confirmed(move || {
            sessions.change(&recall.session_id, |session| session.recalled.retain(|id| !ids.contains(id))).ok();
            for store in all_stores.iter().filter_map(|stores| stores.memory().ok()) {
                store.forget_recall(&recall).and_then(|()| store.forget_uses(used.iter().map(String::as_str))).ok();
            }
        });
        Ok(Some(block))
    }
}

/// Whether a prompt is about anything, rather than only steering or asking for a commit.
fn has_subject(prompt: &str, classifier: &dyn Classifier) -> bool {
    let is_bare_command = prompt.starts_with('/') && !prompt.trim().contains(' ');
    !is_bare_command
        && has_topic(prompt)
        && classifier.prompt(&clip(prompt, QUERY_CHARACTERS)).of(Label::Routine) < ROUTINE
}

/// A turn that only steered, or asked the same, answers nothing.
fn tells_something(turn: &Hit, prompt: &str) -> bool {
    match turn.source.speaker {
        Some(Speaker::User) => turn.text.trim() != prompt.trim() && has_subject(&turn.text, &ByWords),
        _ => ByWords.reply(&turn.text).sum(&[Label::Narration, Label::Talk]) < ONLY_TALKS,
    }
}

/// Weak material gets half the budget, though never less than one whole item needs.
fn earned(budget: usize, is_strong: bool) -> usize {
    if is_strong { budget } else { (budget / 2).max(budget.min(1000)) }
}

fn unasked<'a>(session: &'a Session, text: &'a str, bar: Bar, limit: usize) -> Query<'a> {
    let skip: HashSet<String> = session.recalled.iter().cloned().collect();
    Query {
        text,
        deep: true,
        bar,
        skip,
        skip_session: (!session.is_compacted).then_some(&session.id),
        limit,
        ..Query::default()
    }
}
