use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result, bail};
use hf_hub::{
    HFClient,
    progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler},
};

const STALL: Duration = Duration::from_secs(120);

/// A model on the Hugging Face Hub, at a pinned commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spec {
    pub repository: &'static str,
    revision: &'static str,
}

pub struct Files {
    pub(crate) config: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) weights: PathBuf,
}

impl Spec {
    pub const MINILM: Self = Self {
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    };
    pub const MULTILINGUAL: Self = Self {
        repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    };
    pub const TINYBERT_RERANKER: Self = Self {
        repository: "cross-encoder/ms-marco-TinyBERT-L2-v2",
        revision: "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
    };
    pub const MINILM_RERANKER: Self = Self {
        repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
        revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    };

    /// Finds the model in the standard cache, or downloads it there. `on_progress` gets bytes done and in all.
    pub async fn fetch(self, on_progress: impl Fn(u64, u64) + Send + Sync + 'static) -> Result<Files> {
        let reporter = Reporter { on_progress: Arc::new(on_progress), has_moved: Arc::default() };
        Ok(Files {
            config: self.file("config.json", &reporter).await?,
            tokenizer: self.file("tokenizer.json", &reporter).await?,
            weights: self.file("model.safetensors", &reporter).await?,
        })
    }

    async fn file(self, name: &str, reporter: &Reporter) -> Result<PathBuf> {
        let (owner, model) = hf_hub::split_id(self.repository);
        let repository = HFClient::builder().retry_max_attempts(2).build()?.model(owner, model);
        let request = || repository.download_file().filename(name).revision(self.revision);
        if let Ok(cached) = request().local_files_only(true).send().await {
            return Ok(cached);
        }
        let mut download = std::pin::pin!(request().progress(Progress::new(reporter.clone())).send());
        // The client has no time-out of its own.
        loop {
            match tokio::time::timeout(STALL, &mut download).await {
                Ok(result) => return result.with_context(|| format!("cannot download {}", self.repository)),
                Err(_) if reporter.has_moved.swap(false, Ordering::Relaxed) => {}
                Err(_) => bail!("the download of {} stalled", self.repository),
            }
        }
    }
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
