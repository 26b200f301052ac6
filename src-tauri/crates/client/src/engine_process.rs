//! Reaching the engine's process when its socket does not.
//!
//! The system names the process that holds a record lock, so no id is stored that could go stale.

pub use platform::{EngineProcess, claim};

#[cfg(unix)]
mod platform {
    use std::{fs::File, io, mem, os::fd::AsRawFd};

    use taffrail_home::{Home, files};

    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct EngineProcess(libc::pid_t);

    fn whole_file(file: &File, command: libc::c_int) -> io::Result<libc::flock> {
        // SAFETY: the struct holds only integers, and a start and length of zero mean the whole file.
        let mut lock: libc::flock = unsafe { mem::zeroed() };
        lock.l_type = libc::F_WRLCK as libc::c_short;
        // SAFETY: both lock commands take a pointer to this struct, which outlives the call.
        let result = unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) };
        if result == -1 { Err(io::Error::last_os_error()) } else { Ok(lock) }
    }

    /// Makes this process the holder until it ends. It must not call [`EngineProcess::of`] afterwards, since
    /// closing any handle of the file would give the lock up.
    pub fn claim(home: &Home) -> io::Result<()> {
        let file = files::open_lock(&home.process_lock())?;
        whole_file(&file, libc::F_SETLK).map(|_| mem::forget(file))
    }

    impl EngineProcess {
        /// `None` too for an engine in another container, whose id means nothing here.
        pub fn of(home: &Home) -> Option<Self> {
            let lock = whole_file(&File::open(home.process_lock()).ok()?, libc::F_GETLK).ok()?;
            (lock.l_type != libc::F_UNLCK as libc::c_short && lock.l_pid > 0).then_some(Self(lock.l_pid))
        }

        /// Continues a suspended engine, and makes one whose socket is gone listen again.
        pub fn wake(self) {
            self.signal(libc::SIGCONT);
        }

        pub fn end(self) {
            self.signal(libc::SIGKILL);
        }

        fn signal(self, signal: libc::c_int) {
            // SAFETY: it takes no pointer, and the id is positive, so it names one process.
            unsafe { libc::kill(self.0, signal) };
        }
    }
}

/// A named pipe cannot be deleted, and a frozen engine is left to the user.
#[cfg(windows)]
mod platform {
    use taffrail_home::Home;

    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct EngineProcess(());

    pub fn claim(_: &Home) -> std::io::Result<()> {
        Ok(())
    }

    impl EngineProcess {
        pub fn of(_: &Home) -> Option<Self> {
            None
        }

        pub fn wake(self) {}

        pub fn end(self) {}
    }
}
