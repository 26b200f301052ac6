use std::io::{self, Write};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Error, Home, Installation, VERSION,
    frame::{self, PROTOCOL, ReplyFrame, RequestFrame},
    is_newer_than, launch, transport,
    wire::{Call, FailureKind, GetStatus, Scope, Update, Watch},
};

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
        let mut reply = receive(&mut self.send(method, params)?)?;
        if self.starts_engine && is_newer_than(&reply.version) && self.replace_engine().is_ok() {
            let was_unknown = reply.error.as_ref().is_some_and(|failure| failure.kind == FailureKind::Unsupported);
            if was_unknown {
                reply = receive(&mut self.send(method, params)?)?;
            }
        }
        unpack(reply)
    }

    /// Subscribes to the engine's state. The first update is the present one.
    pub fn watch(&self, watch: &Watch) -> Result<Updates, Error> {
        self.send(Watch::METHOD, watch).map(Updates)
    }

    /// Tells the engine that the spool has grown, without waiting for it.
    pub fn nudge(&self) -> Result<(), Error> {
        self.connect().map(drop)
    }

    fn connect(&self) -> Result<transport::Stream, Error> {
        if self.starts_engine {
            launch::connect_or_start(&self.home, &self.installation)
        } else {
            transport::connect(&self.home).map_err(|_| Error::NotRunning)
        }
    }

    fn send(&self, method: &str, params: &impl Serialize) -> Result<transport::Stream, Error> {
        let request = frame::encode(&RequestFrame {
            protocol: PROTOCOL,
            version: VERSION.to_owned(),
            scope: self.scope.clone(),
            method: method.to_owned(),
            params,
        })?;
        let mut stream = self.connect()?;
        stream.write_all(&request)?;
        Ok(stream)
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

fn receive(stream: &mut transport::Stream) -> Result<ReplyFrame, Error> {
    Ok(serde_json::from_slice(&frame::read(stream)?)?)
}

fn unpack<R: DeserializeOwned>(reply: ReplyFrame) -> Result<R, Error> {
    let result: Value = reply.error.map_or(Ok(reply.result), |failure| Err(Error::Refused(failure)))?;
    Ok(serde_json::from_value(result)?)
}
