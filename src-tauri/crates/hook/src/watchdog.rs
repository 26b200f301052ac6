//! The hook's own deadline. The agent throws away whatever a hook that times out has printed, and by
//! default lets the call run.

use std::{
    io::{self, Write},
    process,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use taffrail_agents::{Agent, Output};

type Fallback = Box<dyn FnOnce() -> Output + Send>;

pub struct Watchdog(Arc<Shared>);

struct Shared {
    agent: &'static dyn Agent,
    event: String,
    alarm: Mutex<Option<(Instant, Fallback)>>,
    changed: Condvar,
    thread: std::sync::Once,
}

impl Watchdog {
    pub fn start(agent: &'static dyn Agent, event: &str) -> Self {
        Self(Arc::new(Shared {
            agent,
            event: event.to_owned(),
            alarm: Mutex::new(None),
            changed: Condvar::new(),
            thread: std::sync::Once::new(),
        }))
    }

    /// Unless the hook finishes or arms it again within `timeout`, the hook answers with `fallback`.
    pub fn arm(&self, timeout: Duration, fallback: impl FnOnce() -> Output + Send + 'static) {
        let deadline = Instant::now() + timeout;
        let earlier = self.0.lock().replace((deadline, Box::new(fallback)));
        // For a later deadline the thread wakes soon enough by itself.
        if earlier.is_some_and(|(known, _)| deadline < known) {
            self.0.changed.notify_one();
        }

        let shared = self.0.clone();
        self.0.thread.call_once(|| drop(thread::spawn(move || shared.watch())));
    }

    /// Gives up now, with the answer that a time-out would have given.
    pub fn give_up(&self) -> ! {
        let mut alarm = self.0.lock();
        self.0.print_and_exit(alarm.take().map(|(_, fallback)| fallback()).unwrap_or_default())
    }

    pub fn finish(&self, output: Output) -> ! {
        // Whoever holds the lock prints, and holds it until the process ends.
        let _alarm = self.0.lock();
        self.0.print_and_exit(output)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<(Instant, Fallback)>> {
        self.alarm.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        let mut alarm = self.lock();
        loop {
            if let Some((_, fallback)) = alarm.take_if(|(deadline, _)| *deadline <= Instant::now()) {
                self.print_and_exit(fallback());
            }
            let left = alarm
                .as_ref()
                .map_or(Duration::from_secs(1), |(deadline, _)| deadline.saturating_duration_since(Instant::now()));
            alarm = self.changed.wait_timeout(alarm, left).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn print_and_exit(&self, output: Output) -> ! {
        let printed =
            self.agent.write_answer(&self.event, output).map_or(Ok(()), |json| writeln!(io::stdout(), "{json}"));
        process::exit(i32::from(printed.is_err()))
    }
}
