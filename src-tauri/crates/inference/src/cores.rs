//! Sharing a text's rows among cores while a person waits. Background work stays on its own thread.

use std::{cell::Cell, sync::LazyLock, thread};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// Each reads all the weights, so more would only wait for memory.
const MAX_THREADS: usize = 4;
/// A product takes this many rows at once.
const LEAST_ROWS: usize = 4;

thread_local!(static IS_URGENT: Cell<bool> = const { Cell::new(false) });

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    ThreadPoolBuilder::new().num_threads(threads).build().ok()
});

/// While it lives, the models that this thread runs use several cores. Their results are the same.
pub struct Urgency {
    was_urgent: bool,
}

impl Urgency {
    pub fn begin() -> Self {
        Self { was_urgent: IS_URGENT.replace(true) }
    }
}

impl Drop for Urgency {
    fn drop(&mut self) {
        IS_URGENT.set(self.was_urgent);
    }
}

/// A whole pass goes to the pool, so that its threads stay awake from one step to the next.
pub(crate) fn run<T: Send>(pass: impl FnOnce() -> T + Send) -> T {
    match IS_URGENT.get().then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(pass),
        None => pass(),
    }
}

/// Fills a matrix. `fill` is given some of its rows, and the number of the first.
pub(crate) fn by_rows(rows: usize, columns: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let mut output = vec![0.0; rows * columns];
    let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    let share = rows.div_ceil(threads).max(LEAST_ROWS);
    if share >= rows {
        fill(0, &mut output);
    } else {
        output.par_chunks_mut(share * columns).enumerate().for_each(|(index, part)| fill(index * share, part));
    }
    output
}
