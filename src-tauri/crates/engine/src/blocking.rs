//! Keeping disk, git and model work off the async workers.

use std::sync::Arc;

use anyhow::{Context, Result};

pub(crate) trait Blocking: Clone + Send + 'static {
    /// Runs `work` on a thread that may block. A panic in it fails that request alone.
    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let service = self.clone();
        tokio::task::spawn_blocking(move || work(&service))
            .await
            .context("the engine hit a bug; its log has the details")?
    }
}

impl<S: Send + Sync + 'static> Blocking for Arc<S> {}
