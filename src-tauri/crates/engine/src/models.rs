//! Loading and unloading the models. Until they are there, keywords serve.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use taffrail_classify::{ByWords, Classifiers};
use taffrail_config::{EmbedderChoice, MemorySettings, RerankerChoice};
use taffrail_home::Home;
use taffrail_inference::{Files, Spec};
use taffrail_llm::embedding::RemoteEmbedder;
use taffrail_memory::{Embedder, Error, Reranker};
use taffrail_model::{Classifier, ModelState};
use tokio::runtime::Handle;

use crate::{
    blocking::Blocking,
    board::StatusBoard,
    jobs::{Job, JobQueue},
    projects::{ProjectService, USER},
    settings::SettingsService,
};

/// Other projects catch up when they are next used.
const RECENT_PROJECTS: usize = 5;
const RETRY_AFTER: Duration = Duration::from_secs(120);

/// Loading from the cache takes a fraction of this.
const LOADING_TIMEOUT: Duration = Duration::from_secs(5);

/// A server may have to load its model first. After that a prompt may be waiting for it.
const FIRST_EMBEDDING_SECONDS: u64 = 60;
const EMBEDDING_SECONDS: u64 = 3;

/// The settings that name models, with the rest at their defaults.
type Choice = MemorySettings;

#[derive(Default)]
pub(crate) struct Slots {
    state: ModelState,
    /// What was last asked for, and when loading it began or, once it has failed, ended.
    attempt: Option<(Choice, Instant)>,
    embedder: Option<Arc<dyn Embedder>>,
    reranker: Option<Arc<dyn Reranker>>,
    classifiers: Option<Arc<Classifiers>>,
}

impl Slots {
    fn wants(&self, choice: &Choice, now: Instant) -> bool {
        match (&self.state, &self.attempt) {
            (ModelState::Loading | ModelState::Downloading { .. }, _) => false,
            (ModelState::Failed { .. }, Some((tried, when))) => {
                tried != choice || now.duration_since(*when) > RETRY_AFTER
            }
            (_, attempt) => attempt.as_ref().is_none_or(|(loaded, _)| loaded != choice),
        }
    }

    /// A stalled download takes longer to fail than the wait that follows it.
    fn note_failure(&mut self, now: Instant) {
        if let Some((_, when)) = &mut self.attempt {
            *when = now;
        }
    }
}

pub(crate) struct ModelService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub settings: Arc<SettingsService>,
    pub jobs: Arc<JobQueue>,
    pub projects: Arc<ProjectService>,
    pub slots: Mutex<Slots>,
}

impl ModelService {
    pub fn state(&self) -> ModelState {
        self.slots.lock().state.clone()
    }

    pub fn is_settled(&self) -> bool {
        matches!(self.state(), ModelState::Ready | ModelState::Failed { .. })
    }

    pub fn is_downloading(&self) -> bool {
        matches!(self.state(), ModelState::Downloading { .. })
    }

    pub fn embedder(&self) -> Option<Arc<dyn Embedder>> {
        self.slots.lock().embedder.clone()
    }

    /// By words alone while there is no encoder.
    pub fn classifier(&self) -> Arc<dyn Classifier> {
        self.slots.lock().classifiers.clone().map_or(Arc::new(ByWords), |it| it as Arc<dyn Classifier>)
    }

    /// For what a person or the model asked for, or what is decided once and for good. Nothing waits for a download.
    pub fn await_loading(self: &Arc<Self>) {
        self.await_loading_for(LOADING_TIMEOUT);
    }

    pub fn await_loading_for(self: &Arc<Self>, timeout: Duration) {
        self.wake();
        // A server that does not answer would otherwise hold up every caller anew.
        let began = self.slots.lock().attempt.as_ref().map_or_else(Instant::now, |(_, when)| *when);
        let deadline = began + timeout;
        while self.state() == ModelState::Loading && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn reranker(&self) -> Option<Arc<dyn Reranker>> {
        self.slots.lock().reranker.clone()
    }

    /// So that the next wake loads them again, as with a new key.
    pub fn forget_attempt(&self) {
        self.slots.lock().attempt = None;
    }

    /// So that the next wake tries at once what has failed.
    pub fn forget_failure(&self) {
        let mut slots = self.slots.lock();
        if matches!(slots.state, ModelState::Failed { .. }) {
            slots.attempt = None;
        }
    }

    pub fn unload(&self) {
        let mut slots = self.slots.lock();
        if slots.state == ModelState::Ready {
            *slots = Slots::default();
        }
    }

    /// Begins loading the configured models, unless they are loaded, loading or have only just failed.
    pub fn wake(self: &Arc<Self>) {
        let MemorySettings { embedder, reranker, embedder_model, embedder_url, .. } =
            self.settings.policy().config().memory;
        let choice = Choice { embedder, reranker, embedder_model, embedder_url, ..Choice::default() };
        let mut slots = self.slots.lock();
        if slots.wants(&choice, Instant::now()) {
            *slots = Slots {
                state: ModelState::Loading,
                attempt: Some((choice.clone(), Instant::now())),
                ..Slots::default()
            };
            let (models, runtime) = (self.clone(), Handle::current());
            // On a thread of its own, since it reads files and stores between its downloads.
            std::thread::spawn(move || runtime.block_on(models.load_models(choice)));
        }
    }

    async fn load_models(self: Arc<Self>, choice: Choice) {
        let load = async {
            // Another embedder works even if the classifiers' encoder cannot be had.
            let classifiers = match choice.embedder {
                EmbedderChoice::None => Ok(None),
                _ => self.load(Spec::GRANITE, Classifiers::load).await.map(|it| Some(Arc::new(it))),
            };
            self.slots.lock().classifiers = classifiers.as_ref().ok().cloned().flatten();
            if let Some(embedder) = self.load_embedder(&choice).await? {
                self.slots.lock().embedder = Some(embedder);
                // After a change of model, every store has to be embedded again.
                let stores = self.projects.all()?.into_iter().take(RECENT_PROJECTS).map(|project| project.id);
                stores
                    .chain([USER.into()])
                    .try_for_each(|store| self.jobs.enqueue(&Job::Embed { store }, Duration::ZERO))?;
            }
            if let Some(spec) = reranker_spec(choice.reranker).filter(|_| classifiers.is_ok()) {
                let model = self.load(spec, taffrail_inference::Reranker::load).await?;
                self.slots.lock().reranker = Some(Arc::new(Named(spec.repository, model)));
            }
            classifiers.map(drop)
        };
        let state =
            load.await.map_or_else(|error| ModelState::Failed { error: format!("{error:#}") }, |()| ModelState::Ready);
        tracing::info!("models: {state:?}");
        crate::allocator::return_memory();
        if matches!(state, ModelState::Failed { .. }) {
            self.slots.lock().note_failure(Instant::now());
        }
        self.set_state(state);
        self.jobs.wake();
        // The settings may have changed meanwhile.
        self.wake();
    }

    async fn load_embedder(self: &Arc<Self>, choice: &Choice) -> Result<Option<Arc<dyn Embedder>>> {
        if let Some(remote) = RemoteEmbedder::configured(&self.home, choice).await {
            remote
                .embed("ready", FIRST_EMBEDDING_SECONDS)
                .await
                .with_context(|| format!("{} does not work", remote.name))?;
            return Ok(Some(Arc::new(Remote(remote, Handle::current()))));
        }
        let spec = match choice.embedder {
            EmbedderChoice::Minilm => Spec::MINILM,
            EmbedderChoice::Multilingual => Spec::MULTILINGUAL,
            EmbedderChoice::Granite => {
                let classifiers = self.slots.lock().classifiers.clone();
                return Ok(classifiers.map(|it| Arc::new(Named(Spec::GRANITE.repository, it)) as Arc<dyn Embedder>));
            }
            EmbedderChoice::Ollama | EmbedderChoice::Openai | EmbedderChoice::None => return Ok(None),
        };
        Ok(Some(Arc::new(Named(spec.repository, self.load(spec, taffrail_inference::Embedder::load).await?))))
    }

    async fn load<M: Send + 'static>(self: &Arc<Self>, spec: Spec, read: fn(&Files) -> Result<M>) -> Result<M> {
        let service = self.clone();
        let on_progress = move |done_bytes: u64, total_bytes: u64| {
            // In whole megabytes, so that watchers are not told of every packet.
            service.set_state(ModelState::Downloading {
                model: spec.repository.to_owned(),
                done_bytes: done_bytes >> 20 << 20,
                total_bytes,
            });
        };
        let read = |files: Files| {
            self.set_state(ModelState::Loading);
            self.blocking(move |_| read(&files))
        };
        let files = spec.fetch(on_progress.clone()).await?;
        match read(files).await {
            Ok(model) => return Ok(model),
            Err(error) => tracing::warn!("{} cannot be loaded, so it is repaired: {error:#}", spec.repository),
        }
        let files = spec.repair(on_progress).await?;
        read(files).await
    }

    fn set_state(&self, state: ModelState) {
        if std::mem::replace(&mut self.slots.lock().state, state.clone()) != state {
            self.board.changed();
        }
    }
}

fn reranker_spec(choice: RerankerChoice) -> Option<Spec> {
    match choice {
        RerankerChoice::Tinybert => Some(Spec::TINYBERT_RERANKER),
        RerankerChoice::Minilm => Some(Spec::MINILM_RERANKER),
        RerankerChoice::None => None,
    }
}

struct Named<M>(&'static str, M);

impl Embedder for Named<taffrail_inference::Embedder> {
    fn name(&self) -> &str {
        self.0
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.1.embed(text).map_err(|error| Error::Model(error.to_string()))
    }
}

impl Embedder for Named<Arc<Classifiers>> {
    fn name(&self) -> &str {
        self.0
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.1.embed(text).map_err(|error| Error::Model(error.to_string()))
    }
}

impl Reranker for Named<taffrail_inference::Reranker> {
    fn score(&self, query: &str, passage: &str) -> Result<f32, Error> {
        self.1.score(query, passage).map_err(|error| Error::Model(error.to_string()))
    }
}

struct Remote(RemoteEmbedder, Handle);

impl Embedder for Remote {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.1.block_on(self.0.embed(text, EMBEDDING_SECONDS)).map_err(|error| Error::Model(error.to_string()))
    }
}

#[test]
fn the_wait_for_another_attempt_counts_from_the_failure() {
    let (choice, began) = (Choice::default(), Instant::now());
    let state = ModelState::Failed { error: "stalled".to_owned() };
    let mut slots = Slots { state, attempt: Some((choice.clone(), began)), ..Slots::default() };
    let ended = began + RETRY_AFTER * 2;
    slots.note_failure(ended);
    assert_eq!([ended, ended + RETRY_AFTER * 2].map(|now| slots.wants(&choice, now)), [false, true]);
}
