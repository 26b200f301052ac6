use std::{
    io::{self, ErrorKind, Read, Write},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use taffrail_home::{Home, Installation, storage};
use taffrail_ipc::{
    Call, FailureKind,
    frame::{self, PROTOCOL, ReplyFrame, RequestFrame},
    transport,
};
use taffrail_model::{GetStatus, Ping, Scope, Update, VERSION, Watch, is_newer_than, is_older_than};

use crate::{
    Error,
    keepalive::{KeptAlive, limit_silence},
    launch,
};

/// After this, another engine is started to look into the silence, which does a busy one no harm.
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// After this, a client that starts no engine gives up.
const PASSIVE_PING_TIMEOUT: Duration = Duration::from_secs(10);

/// A blocking client of the engine. Each call is one connection.
#[derive(Debug, Clone)]
pub struct Client {
    pub home: Home,
    pub installation: Installation,
    scope: Scope,
    starts_engine: bool,
}

impl Client {
    pub fn new(home: Home, installation: Installation) -> Self {
        Self { home, installation, scope: Scope::None, starts_engine: true }
    }

    /// The client for this binary's installation and the user's home.
    pub fn from_env() -> io::Result<Self> {
        let installation = Installation::current()?;
        Ok(Self::new(Home::locate(&installation)?, installation))
    }

    pub fn scoped(&self, scope: Scope) -> Self {
        Self { scope, ..self.clone() }
    }

    /// A client that fails with [`Error::NotRunning`] instead of starting an engine.
    pub fn passive(&self) -> Self {
        Self { starts_engine: false, ..self.clone() }
    }

    pub fn call<C: Call>(&self, call: &C) -> Result<C::Reply, Error> {
        self.call_method(C::METHOD, call)
    }

    pub fn call_method<R: DeserializeOwned>(&self, method: &str, params: &impl Serialize) -> Result<R, Error> {
        let mut reply = self.exchange(method, params)?;
        if self.starts_engine && is_newer_than(&reply.version) && self.replace_engine().is_ok() {
            let was_unknown = reply.error.as_ref().is_some_and(|failure| failure.kind == FailureKind::Unsupported);
            if was_unknown {
                reply = self.exchange(method, params)?;
            }
        }
        unpack(reply)
    }

    /// Subscribes to the engine's state. The first update is the present one.
    pub fn watch(&self, watch: &Watch) -> Result<Updates, Error> {
        // Any call replaces an older engine.
        self.call(&Ping {})?;
        let (request, mut stream) = (self.request(Watch::METHOD, watch)?, self.connect()?);
        stream.write_all(&request)?;
        Ok(Updates(stream))
    }

    /// Whether Taffrail has been upgraded since this process began.
    pub fn is_outdated(&self) -> bool {
        self.ping(PING_TIMEOUT).is_some_and(|version| is_older_than(&version))
    }

    /// Tells the engine that the spool has grown, without waiting for it.
    pub fn nudge(&self) -> Result<(), Error> {
        self.connect().map(drop)
    }

    /// The version of the engine, if one answers in time. A refusal, as from an older one, is an answer too.
    pub fn ping(&self, timeout: Duration) -> Option<String> {
        let (home, request) = (self.home.clone(), self.request(Ping::METHOD, &Ping {}).ok()?);
        let (sender, answer) = mpsc::channel();
        // From a thread, since even connecting blocks once a frozen engine's queue is full.
        thread::spawn(move || {
            let mut stream = transport::connect(&home).ok()?;
            limit_silence(&stream, timeout);
            stream.write_all(&request).ok()?;
            sender.send(receive(&mut stream).ok()?.version).ok()
        });
        answer.recv_timeout(timeout).ok()
    }

    fn connect(&self) -> Result<transport::Stream, Error> {
        transport::connect(&self.home).or_else(|_| {
            if !self.starts_engine {
                return Err(Error::NotRunning);
            }
            // An engine that cannot write could not even say why it failed.
            match storage::problem(&self.home) {
                Some(problem) => Err(Error::Start(problem.in_full())),
                None => launch::connect_or_start(&self.home, &self.installation),
            }
        })
    }

    fn request(&self, method: &str, params: &impl Serialize) -> io::Result<Vec<u8>> {
        frame::encode(&RequestFrame {
            protocol: PROTOCOL,
            version: VERSION.to_owned(),
            scope: self.scope.clone(),
            method: method.to_owned(),
            params,
        })
    }

    fn exchange(&self, method: &str, params: &impl Serialize) -> Result<ReplyFrame, Error> {
        let request = self.request(method, params)?;
        let mut stream = KeptAlive::new(self.connect()?, || self.look_into_silence());
        stream.write_all(&request).map_err(explain_end)?;
        let reply = receive(&mut stream)?;
        // Until this byte comes, the engine does not count what the reply says as told.
        stream.write_all(&[1]).ok();
        Ok(reply)
    }

    /// A starting engine wakes or replaces one that is frozen.
    fn look_into_silence(&self) -> io::Result<()> {
        if !self.starts_engine {
            let message = "it does not answer; `taffrail engine start` wakes or replaces it";
            return self.ping(PASSIVE_PING_TIMEOUT).map(drop).ok_or_else(|| io::Error::other(message));
        }
        // Whatever comes of it, the call goes on: only the end of its connection says that it has failed.
        if self.ping(PING_TIMEOUT).is_none() && !self.home.stopped_marker().exists() {
            let client = self.clone();
            thread::spawn(move || launch::start(&client.home, &client.installation, || client.ping(PING_TIMEOUT)));
        }
        Ok(())
    }

    /// A starting engine evicts an older one, so replacing is starting and waiting for the version.
    fn replace_engine(&self) -> Result<(), Error> {
        let is_current = || self.passive().call(&GetStatus {}).ok().filter(|status| !is_newer_than(&status.version));
        launch::start(&self.home, &self.installation, is_current).map(drop)
    }
}

/// The engine's state after each change. Ends when the engine goes away.
pub struct Updates(transport::Stream);

impl Iterator for Updates {
    type Item = Update;

    fn next(&mut self) -> Option<Update> {
        receive(&mut self.0).and_then(unpack).ok()
    }
}

fn receive(stream: &mut impl Read) -> Result<ReplyFrame, Error> {
    Ok(serde_json::from_slice(&frame::read(stream).map_err(explain_end)?)?)
}

fn explain_end(error: io::Error) -> io::Error {
    match error.kind() {
        kind @ (ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe) => {
            io::Error::new(kind, "it ended before it answered")
        }
        _ => error,
    }
}

fn unpack<R: DeserializeOwned>(reply: ReplyFrame) -> Result<R, Error> {
    let result: Value = reply.error.map_or(Ok(reply.result), |failure| Err(Error::Refused(failure)))?;
    Ok(serde_json::from_value(result)?)
}
