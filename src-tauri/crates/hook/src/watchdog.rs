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
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    alarm: Option<(Instant, Fallback)>,
    /// When the thread looks at the alarm by itself, once there is a thread.
    next_look: Option<Instant>,
}

impl Watchdog {
    pub fn start(agent: &'static dyn Agent, event: &str) -> Self {
        Self(Arc::new(Shared { agent, event: event.to_owned(), state: Mutex::default(), changed: Condvar::new() }))
    }

    /// Unless the hook finishes or arms it again within `timeout`, the hook answers with `fallback`.
    pub fn arm(&self, timeout: Duration, fallback: impl FnOnce() -> Output + Send + 'static) {
        let (deadline, mut state) = (Instant::now() + timeout, self.0.lock());
        state.alarm = Some((deadline, Box::new(fallback)));
        match state.next_look {
            Some(look) if look <= deadline => {}
            Some(_) => self.0.changed.notify_one(),
            None => {
                let shared = self.0.clone();
                state.next_look = Some(deadline);
                thread::spawn(move || shared.watch());
            }
        }
    }

    /// Gives up now, with the answer that a time-out would have given.
    pub fn give_up(&self) -> ! {
        let mut state = self.0.lock();
        self.0.print_and_exit(state.alarm.take().map(|(_, fallback)| fallback()).unwrap_or_default())
    }

    pub fn finish(&self, output: Output) -> ! {
        // Whoever holds the lock prints, and holds it until the process ends.
        let _state = self.0.lock();
        self.0.print_and_exit(output)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        let mut state = self.lock();
        loop {
            let now = Instant::now();
            if let Some((_, fallback)) = state.alarm.take_if(|(deadline, _)| *deadline <= now) {
                self.print_and_exit(fallback());
            }
            let Some((deadline, _)) = state.alarm else { return };
            state.next_look = Some(deadline);
            state = self.changed.wait_timeout(state, deadline - now).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn print_and_exit(&self, output: Output) -> ! {
        let printed =
            self.agent.write_answer(&self.event, output).map_or(Ok(()), |json| writeln!(io::stdout(), "{json}"));
        process::exit(i32::from(printed.is_err()))
    }
}
