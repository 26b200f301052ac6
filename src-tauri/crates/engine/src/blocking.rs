//! Keeping disk, git and model work off the async workers.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

/// A project's work mostly waits for the same locks, so more threads would only take memory.
const THREADS_FOR_A_FOLDER: usize = 24;

tokio::task_local!(static THREADS: Arc<Semaphore>);

pub(crate) trait Blocking: Clone + Send + 'static {
    /// Runs `work` on a thread that may block. A panic in it fails that request alone.
    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let service = self.clone();
        let permit = match THREADS.try_get() {
            Ok(threads) => Some(threads.acquire_owned().await?),
            Err(_) => None,
        };
        tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work(&service)
        })
        .await
        .context("the engine hit a bug; its log has the details")?
    }
}

impl<S: Send + Sync + 'static> Blocking for Arc<S> {}

/// The folder's requests share a few threads, and queue for them without one. Waiting for a person takes none.
pub(crate) async fn on_threads_of<T>(folder: &Path, request: impl Future<Output = T>) -> T {
    static IN_USE: Mutex<BTreeMap<PathBuf, Weak<Semaphore>>> = Mutex::new(BTreeMap::new());
    let threads = {
        let mut in_use = IN_USE.lock();
        in_use.retain(|_, threads| threads.strong_count() > 0);
        let threads = in_use.get(folder).and_then(Weak::upgrade);
        let threads = threads.unwrap_or_else(|| Arc::new(Semaphore::new(THREADS_FOR_A_FOLDER)));
        in_use.insert(folder.to_owned(), Arc::downgrade(&threads));
        threads
    };
    THREADS.scope(threads, request).await
}

#[cfg(test)]
mod tests {
    use std::sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    };

    use super::*;

    #[tokio::test]
    async fn a_stuck_folder_takes_only_its_own_threads() {
        let (started, gate) = (Arc::new(AtomicUsize::new(0)), Arc::new(OnceLock::<()>::new()));
        let mut stuck = tokio::task::JoinSet::new();
        for _ in 0..3 * THREADS_FOR_A_FOLDER {
            let (started, gate) = (started.clone(), gate.clone());
            stuck.spawn(async move {
                let wait = started.blocking(move |started| {
                    started.fetch_add(1, Ordering::SeqCst);
                    gate.wait();
                    Ok(())
                });
                on_threads_of(Path::new("busy"), wait).await.unwrap()
            });
        }
        let count = || on_threads_of(Path::new("other"), started.blocking(|it| Ok(it.load(Ordering::SeqCst))));
        while count().await.unwrap() < THREADS_FOR_A_FOLDER {}
        let while_stuck = count().await.unwrap();
        gate.set(()).unwrap();
        stuck.join_all().await;
        assert_eq!([while_stuck, count().await.unwrap()], [THREADS_FOR_A_FOLDER, 3 * THREADS_FOR_A_FOLDER]);
    }
}
