use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use candle_core::safetensors::MmapedSafetensors;
use hf_hub::{
    HFClient,
    progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler},
};

const STALL_SECONDS: u64 = 120;

/// A model on the Hugging Face Hub, at a pinned commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spec {
    pub repository: &'static str,
    revision: &'static str,
    pub(crate) family: Family,
}

/// How a model's text is cut into tokens, and where their positions are counted from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Bert,
    BertWithUnigrams,
    XlmRoberta,
}

pub struct Files {
    pub(crate) family: Family,
    pub(crate) config: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) weights: PathBuf,
}

impl Spec {
    pub const GRANITE: Self = Self {
        repository: "ibm-granite/granite-embedding-107m-multilingual",
        revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        family: Family::XlmRoberta,
    };
    pub const MINILM: Self = Self {
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        family: Family::Bert,
    };
    pub const MULTILINGUAL: Self = Self {
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        family: Family::BertWithUnigrams,
    };
    pub const TINYBERT_RERANKER: Self = Self {
        repository: "cross-encoder/ms-marco-TinyBERT-L2-v2",
        revision: "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
        family: Family::Bert,
    };
    pub const MINILM_RERANKER: Self = Self {
        repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
        revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        family: Family::Bert,
    };

    /// Finds the model in the standard cache, or downloads it there. `on_progress` gets bytes done and in all.
    pub async fn fetch(self, on_progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Result<Files> {
        self.fetch_unless(|_| true, on_progress).await
    }

    /// The same, but reads each cached file and downloads it again if it is cut off or garbled.
    pub async fn repair(self, on_progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Result<Files> {
        self.fetch_unless(is_whole, on_progress).await
    }

    async fn fetch_unless(
        self,
        is_usable: fn(&Path) -> bool,
        on_progress: impl Fn(u64, u64) + Send + Sync + 'static,
    ) -> Result<Files> {
        let reporter = Reporter { on_progress: Arc::new(on_progress), has_moved: Arc::default() };
        Ok(Files {
            family: self.family,
            config: self.file("config.json", is_usable, &reporter).await?,
            tokenizer: self.file("tokenizer.json", is_usable, &reporter).await?,
            weights: self.file("model.safetensors", is_usable, &reporter).await?,
        })
    }

    async fn file(self, name: &str, is_usable: fn(&Path) -> bool, reporter: &Reporter) -> Result<PathBuf> {
        let (owner, model) = hf_hub::split_id(self.repository);
        let repository = HFClient::builder().retry_max_attempts(2).build()?.model(owner, model);
        let request = || repository.download_file().filename(name).revision(self.revision);
        let damaged = match request().local_files_only(true).send().await {
            Ok(cached) if is_usable(&cached) => return Ok(cached),
            other => other.ok(),
        };
        let download = request().force_download(damaged.is_some()).progress(Progress::new(reporter.clone())).send();
        let mut download = std::pin::pin!(download);
        // The client has no time-out of its own.
        let result = loop {
            match tokio::time::timeout(stall(), &mut download).await {
                Ok(result) => break result.with_context(|| format!("cannot download {}", self.repository)),
                Err(_) if reporter.has_moved.swap(false, Ordering::Relaxed) => {}
                Err(_) => break Err(anyhow!("the download of {} stalled", self.repository)),
            }
        };
        match damaged {
            Some(path) => result.with_context(|| format!("{} is damaged", path.display())),
            None => result,
        }
    }
}

/// How long a download may stand still, by the variable that the Hub's own clients read.
fn stall() -> Duration {
    let chosen = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok());
    Duration::from_secs(chosen.filter(|seconds| *seconds > 0).unwrap_or(STALL_SECONDS))
}

fn is_whole(path: &Path) -> bool {
    if path.extension().is_some_and(|ending| ending == "json") {
        return fs::read(path).is_ok_and(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).is_ok());
    }
    // SAFETY: the cache's files are named by their content and never written in place.
    unsafe { MmapedSafetensors::new(path) }.is_ok()
}

#[derive(Clone)]
struct Reporter {
    on_progress: Arc<dyn Fn(u64, u64) + Send + Sync>,
    has_moved: Arc<AtomicBool>,
}

impl ProgressHandler for Reporter {
    fn on_progress(&self, event: &ProgressEvent) {
        self.has_moved.store(true, Ordering::Relaxed);
        match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => {
                files.iter().for_each(|file| (self.on_progress)(file.bytes_completed, file.total_bytes));
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress { bytes_completed, total_bytes, .. }) => {
                (self.on_progress)(*bytes_completed, *total_bytes);
            }
            _ => {}
        }
    }
}
