//! The socket or named pipe, open to this user alone.

pub(crate) use platform::{Listener, Stream};

#[cfg(unix)]
mod platform {
    use std::{
        fs::{self, Permissions},
        io,
        os::unix::fs::PermissionsExt,
        path::PathBuf,
    };

    use taffrail_home::{Home, files};
    use taffrail_ipc::transport;
    use tokio::net::{UnixListener, UnixStream};

    pub type Stream = UnixStream;

    pub struct Listener(UnixListener, PathBuf);

    impl Listener {
        /// The caller holds the engine's lock, so a socket that is there already is a dead one.
        pub fn bind(home: &Home) -> io::Result<Self> {
            fs::set_permissions(home.root(), Permissions::from_mode(0o700))?;
            let address = transport::address(home);
            address.parent().into_iter().try_for_each(|folder| {
                files::create_private_dir(folder).and_then(|()| transport::check_private(folder))
            })?;
            files::ignore_missing(fs::remove_file(&address))?;
            Ok(Self(UnixListener::bind(&address)?, address))
        }

        pub async fn accept(&self) -> io::Result<Stream> {
            let (stream, _) = self.0.accept().await?;
            if stream.peer_cred()?.uid() != transport::user_id() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "refused a client of another user"));
            }
            Ok(stream)
        }
    }

    impl Drop for Listener {
        fn drop(&mut self) {
            fs::remove_file(&self.1).ok();
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use interprocess::os::windows::{
        named_pipe::{
            PipeListenerOptions, pipe_mode,
            tokio::{DuplexPipeStream, PipeListener},
        },
        security_descriptor::SecurityDescriptor,
    };
    use taffrail_home::Home;
    use taffrail_ipc::transport;

    pub type Stream = DuplexPipeStream<pipe_mode::Bytes>;

    pub struct Listener(PipeListener<pipe_mode::Bytes, pipe_mode::Bytes>);

    impl Listener {
        pub fn bind(home: &Home) -> io::Result<Self> {
            // The user is named as the owner, which for an elevated process would be all administrators.
            let access = format!("O:{user}D:P(A;;GA;;;{user})", user = transport::user_id()?);
            let only_owner = SecurityDescriptor::deserialize(&widestring::U16CString::from_str_truncate(access))?;
            let options = PipeListenerOptions::new()
                .path(transport::address(home).into_os_string())
                .security_descriptor(Some(only_owner));
            options.create_tokio_duplex().map(Self)
        }

        pub async fn accept(&self) -> io::Result<Stream> {
            self.0.accept().await
        }
    }
}
