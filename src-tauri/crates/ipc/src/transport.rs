//! The engine's address, and the client's end of a connection to it.

use taffrail_home::Home;
use taffrail_model::digest;

pub use platform::{Stream, address, connect};

fn short_name(home: &Home) -> String {
    digest(home.root().as_os_str().as_encoded_bytes())[..24].to_owned()
}

#[cfg(unix)]
pub use platform::{check_private, user_id};

#[cfg(windows)]
pub use crate::windows::user_id;

#[cfg(unix)]
mod platform {
    use std::{
        fs, io,
        os::unix::{fs::MetadataExt, net::UnixStream},
        path::{Path, PathBuf},
    };

    use super::{Home, short_name};

    pub type Stream = UnixStream;

    /// `sun_path` holds 104 bytes on macOS and 108 on Linux.
    const LONGEST_ADDRESS: usize = 100;

    pub fn user_id() -> u32 {
        // SAFETY: `geteuid` takes no arguments and cannot fail.
        unsafe { libc::geteuid() }
    }

    pub fn address(home: &Home) -> PathBuf {
        let beside_data = home.run().join("engine.sock");
        if beside_data.as_os_str().len() <= LONGEST_ADDRESS {
            return beside_data;
        }
        // Not TMPDIR, which differs between a terminal and Claude Code.
        PathBuf::from(format!("/tmp/taffrail-{}/{}.sock", user_id(), short_name(home)))
    }

    /// Refuses a socket folder in which another user could have planted a listener.
    pub fn check_private(folder: &Path) -> io::Result<()> {
        let metadata = fs::symlink_metadata(folder)?;
        if metadata.is_dir() && metadata.uid() == user_id() && metadata.mode() & 0o077 == 0 {
            return Ok(());
        }
        let message = format!("{} must be a folder of this user with mode 700", folder.display());
        Err(io::Error::new(io::ErrorKind::PermissionDenied, message))
    }

    pub fn connect(home: &Home) -> io::Result<Stream> {
        let address = address(home);
        address.parent().map_or(Ok(()), check_private)?;
        UnixStream::connect(address)
    }
}

#[cfg(windows)]
mod platform {
    use std::{
        fs::{File, OpenOptions},
        io,
        os::windows::fs::OpenOptionsExt,
        path::PathBuf,
        thread,
        time::Duration,
    };

    use super::{Home, short_name, user_id};

    pub type Stream = File;

    const ERROR_PIPE_BUSY: i32 = 231;
    /// The server may learn who the client is, but not act as it.
    const SECURITY_IDENTIFICATION: u32 = 0x0001_0000;

    pub fn address(home: &Home) -> PathBuf {
        PathBuf::from(format!(r"\\.\pipe\taffrail-{}", short_name(home)))
    }

    /// Pipes' names are open to all, so this refuses one that another user made first.
    pub fn connect(home: &Home) -> io::Result<Stream> {
        let pipe = open_when_free(home)?;
        if crate::windows::owner(&pipe)? == user_id()? {
            return Ok(pipe);
        }
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "the engine's pipe belongs to another user"))
    }

    fn open_when_free(home: &Home) -> io::Result<Stream> {
        let open = || {
            OpenOptions::new().read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION).open(address(home))
        };
        // The engine opens the next instance of the pipe just after it accepts a client.
        for _ in 0..200 {
            match open() {
                Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => thread::sleep(Duration::from_millis(5)),
                other => return other,
            }
        }
        open()
    }
}
