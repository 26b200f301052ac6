use std::{
    env, io,
    path::{Path, PathBuf},
};

use taffrail_model::{SessionId, digest};

use crate::Installation;

/// Taffrail's data folder, and the place of everything in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    pub const VARIABLE: &str = "TAFFRAIL_HOME";

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self(root.into().components().collect())
    }

    /// `TAFFRAIL_HOME`, else the home whose plugin holds this binary, else the user's data folder.
    pub fn locate(installation: &Installation) -> io::Result<Self> {
        if let Some(root) = env::var_os(Self::VARIABLE).filter(|root| !root.is_empty()) {
            return std::path::absolute(root).map(Self::at);
        }
        installation
            .home
            .clone()
            .or_else(|| dirs::data_local_dir().map(|data| data.join("taffrail")))
            .map(Self::at)
            .ok_or_else(|| io::Error::other("this user has no data folder; set TAFFRAIL_HOME"))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.json")
    }

    /// The snapshot by which the hook judges.
    pub fn policy(&self) -> PathBuf {
        self.0.join("policy/user.json")
    }

    /// The part of the snapshot that holds for one repository.
    pub fn project_policy(&self, main_checkout: &Path) -> PathBuf {
        let name = digest(main_checkout.as_os_str().as_encoded_bytes());
        self.0.join(format!("policy/{}.json", &name[..24]))
    }

    /// Present if this folder, which has no git, is a project, so that its subfolders belong to it.
    pub fn project_marker(&self, folder: &Path) -> PathBuf {
        self.project_policy(folder).with_extension("root")
    }

    /// Notes of which turns the user has withheld.
    pub fn withheld(&self) -> PathBuf {
        self.0.join("withheld")
    }

    /// Names the version whose masking all that is stored has been through.
    pub fn masking_marker(&self) -> PathBuf {
        self.0.join("masked")
    }

    /// A backup that is being put back.
    pub fn restoring(&self) -> PathBuf {
        self.0.join("restoring")
    }

    pub fn state(&self) -> PathBuf {
        self.0.join("state.db")
    }

    pub fn project(&self, id: &str) -> PathBuf {
        self.0.join("projects").join(id)
    }

    /// The store for what holds in every project.
    pub fn user_store(&self) -> PathBuf {
        self.0.join("user")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn keys(&self) -> PathBuf {
        self.0.join("keys")
    }

    pub fn spool(&self) -> PathBuf {
        self.0.join("spool")
    }

    /// The local marketplace that Claude Code is pointed at.
    pub fn marketplace(&self) -> PathBuf {
        self.0.join("plugin")
    }

    pub fn plugin(&self) -> PathBuf {
        self.marketplace().join("taffrail")
    }

    /// Present once `taffrail setup` has connected Claude Code.
    pub fn setup_record(&self) -> PathBuf {
        self.0.join("setup.json")
    }

    /// For the agents other than Claude Code: their copy of the binaries, and a record for each.
    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    /// It is there while an agent other than Claude Code is connected.
    pub fn agent_record(&self, id: &str) -> PathBuf {
        self.agents().join(format!("{id}.json"))
    }

    /// Present while this machine syncs: its replica, and its clone of a git target.
    pub fn sync(&self) -> PathBuf {
        self.0.join("sync")
    }

    /// Present while `taffrail off` holds.
    pub fn off_marker(&self) -> PathBuf {
        self.0.join("off")
    }

    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    /// Whoever holds a lock on this file is the engine.
    pub fn engine_lock(&self) -> PathBuf {
        self.run().join("engine.lock")
    }

    /// Locked by the engine in a way that names its process. Outside `run`, so that it outlasts that folder's removal.
    pub fn process_lock(&self) -> PathBuf {
        self.0.join("holder.lock")
    }

    /// Present from `taffrail engine stop` until an engine starts again.
    pub fn stopped_marker(&self) -> PathBuf {
        self.run().join("stopped")
    }

    /// Present from the ending of a frozen engine until the next one has said so.
    pub fn frozen_marker(&self) -> PathBuf {
        self.run().join("frozen")
    }

    /// Markers for notices that are shown only once.
    pub fn notices(&self) -> PathBuf {
        self.run().join("notices")
    }

    /// Present while the engine has something to say to this session, so that its next hook asks.
    pub fn messages_marker(&self, session_id: &SessionId) -> PathBuf {
        self.run().join("messages").join(&digest(session_id.as_str())[..24])
    }

    /// Present while the engine wants this session's replies as they are shown.
    pub fn listening_marker(&self, session_id: &SessionId) -> PathBuf {
        self.messages_marker(session_id).with_extension("listening")
    }

    /// Present while the engine watches a call of this session, so that the hook reports its end at once.
    pub fn watching_marker(&self, session_id: &SessionId) -> PathBuf {
        self.messages_marker(session_id).with_extension("watching")
    }

    pub fn named_files(&self, session_id: &SessionId) -> PathBuf {
        self.messages_marker(session_id).with_extension("files")
    }

    /// Copies of other tools' databases, while they are imported.
    pub fn import_copies(&self) -> PathBuf {
        self.run().join("import")
    }

    /// What a restore replaced.
    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// Corrupt stores that were set aside.
    pub fn damaged(&self) -> PathBuf {
        self.0.join("damaged")
    }

    /// Which folders belong to which project, in case the state is lost.
    pub fn project_index(&self) -> PathBuf {
        self.0.join("projects.json")
    }

    /// The time when the engine last looked.
    pub fn clock(&self) -> PathBuf {
        self.run().join("clock.json")
    }

    /// Where `taffrail demo` makes its throwaway projects.
    pub fn demo(&self) -> PathBuf {
        self.0.join("demo")
    }
}
