//! Waiting for an answer for as long as the engine is alive. A call may rightly take hours.

use std::{
    io::{self, ErrorKind, Read, Write},
    time::Duration,
};

use taffrail_ipc::transport::Stream;

const FIRST_LOOK: Duration = Duration::from_secs(2);
const LONGEST_BETWEEN_LOOKS: Duration = Duration::from_secs(60);

/// A connection that calls `look` after each silence, and gives up when that fails.
pub(crate) struct KeptAlive<F> {
    stream: Stream,
    silence: Duration,
    look: F,
}

impl<F: Fn() -> io::Result<()>> KeptAlive<F> {
    pub fn new(stream: Stream, look: F) -> Self {
        limit_silence(&stream, FIRST_LOOK);
        Self { stream, silence: FIRST_LOOK, look }
    }

    fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Stream) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.stream) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => (self.look)()?,
                other => return other,
            }
            self.silence = LONGEST_BETWEEN_LOOKS.min(self.silence * 2);
            limit_silence(&self.stream, self.silence);
        }
    }
}

impl<F: Fn() -> io::Result<()>> Read for KeptAlive<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|stream| stream.read(buffer))
    }
}

impl<F: Fn() -> io::Result<()>> Write for KeptAlive<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// This fails only on a connection that has ended, which the next read or write reports.
#[cfg(unix)]
pub(crate) fn limit_silence(stream: &Stream, silence: Duration) {
    stream.set_read_timeout(Some(silence)).and_then(|()| stream.set_write_timeout(Some(silence))).ok();
}

/// A pipe has no time-outs.
#[cfg(windows)]
pub(crate) fn limit_silence(_: &Stream, _: Duration) {}
