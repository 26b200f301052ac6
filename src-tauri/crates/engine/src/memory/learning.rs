//! Making memories of the turns that wait, and telling the user what was kept.

use std::sync::Arc;

use anyhow::Result;
use taffrail_home::Home;
use taffrail_memory::{Models, learning::Learned};
use taffrail_model::{
    Memory, ProjectId, Time,
    text::{clip, visible},
};

use super::SearchService;
use crate::{
    activity::Activity,
    models::ModelService,
    projects::{ProjectService, Stores},
    sessions::SessionService,
};

const TURNS_AT_ONCE: usize = 16;

pub(crate) struct LearningService {
    pub home: Home,
    pub activity: Arc<Activity>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub models: Arc<ModelService>,
    pub search: Arc<SearchService>,
}

impl LearningService {
    /// Does a little and queues itself again, so that stores take turns.
    pub fn learn_some(&self, project: &ProjectId) -> Result<()> {
        if !self.home.project(project).exists() {
            return Ok(());
        }
        let stores = self.projects.stores(project);
        if !stores.memory()?.judge_earlier_memories(&*self.models.classifier())? {
            for _ in 0..TURNS_AT_ONCE {
                self.activity.stand_aside();
                self.learn_next(&stores, None)?;
            }
        }
        self.search.queue_learning(&stores)?;
        self.search.align_vectors(&stores, None)
    }

    /// A session's turns, ahead of all others, so that the next session knows. Gives the number of memories made.
    pub fn learn_now(&self, stores: &Stores, session_id: &str) -> Result<usize> {
        self.models.await_loading();
        let mut made = 0;
        while self.models.is_settled()
            && let Some(count) = self.learn_next(stores, Some(session_id))?
        {
            made += count;
        }
        Ok(made)
    }

    fn learn_next(&self, stores: &Stores, session_id: Option<&str>) -> Result<Option<usize>> {
        // One turn at a time, so that a correction never comes before what it corrects.
        let _in_order = stores.learning.lock();
        let Some(turn) = stores.memory()?.next_unread(session_id)? else { return Ok(None) };
        let (embedder, classifier) = (self.models.embedder(), self.models.classifier());
        let mut reading = turn.read(&*classifier);
        // That is an order, which ends by itself.
        reading.drop_preferences(|text| taffrail_coach::orders::has_end(text, Time::now()));
        let store = stores.memory()?;
        embedder.iter().try_for_each(|embedder| store.use_embedder(embedder.name()))?;
        let learned =
            store.take_reading(&turn, reading, Models { embedder: embedder.as_deref(), classifier: &*classifier })?;
        drop(store);
        self.announce(&learned).map(|()| Some(learned.count))
    }

    fn announce(&self, Learned { session_id, kept, retracted, .. }: &Learned) -> Result<()> {
        let line = |did: &str, memory: &Memory, command: &str, id: &str| {
            let words = visible(&clip(&memory.text, 80));
            format!("Taffrail {did} \u{201c}{words}\u{201d} (to take it back: taffrail memory {command} {id})")
        };
        // What is extracted again from an old turn is no news.
        let kept = kept.iter().filter(|(memory, _)| Time::now().since(memory.created_at) < Time::DAY);
        let kept = kept.map(|(memory, replaced)| match replaced {
            Some(old) if *old != memory.id => line("replaced a memory with", memory, "revert", old),
            _ => line("kept", memory, "forget", &memory.id),
        });
        let lines = kept.chain(retracted.iter().map(|it| line("dropped", it, "restore", &it.id)));
        let (lines, id): (Vec<String>, _) = (lines.collect(), session_id.as_str().into());
        if lines.is_empty() || !self.sessions.get(&id)?.is_live {
            return Ok(());
        }
        self.sessions.change(&id, |session| session.notices.extend(lines))
    }
}
