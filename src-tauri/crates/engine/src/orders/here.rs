//! The checkout and the session in which an order is given.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use taffrail_coach::orders::Project;
use taffrail_model::{SessionId, Time};
use taffrail_probe::Git;

use crate::projects::Site;

const GIT_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) struct Here<'a> {
    pub site: &'a Site,
    /// Absent for an order that is entered by hand.
    pub session_id: Option<&'a SessionId>,
}

impl Project for Here<'_> {
    fn has_program(&self, name: &str) -> bool {
        which::which(name).is_ok() || self.has_path(&format!("node_modules/.bin/{name}"))
    }

    fn has_path(&self, path: &str) -> bool {
        self.site.checkout.root.join(path).exists()
    }

    /// What is entered by hand is taken to be meant, whether or not it is there yet.
    fn has_path_about(&self, words: &[String]) -> bool {
        let listed = || {
            let git = Git::new(&self.site.checkout.root, Instant::now() + GIT_TIMEOUT).without_filters()?;
            git.paths(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"], &[])
        };
        self.session_id.is_none()
            || listed().iter().flatten().any(|path| taffrail_guard::is_about(words, Path::new(path)))
    }

    fn branch(&self) -> Option<String> {
        self.site.checkout.branch()
    }

    fn session_id(&self) -> Option<SessionId> {
        self.session_id.cloned()
    }

    fn now(&self) -> Time {
        Time::now()
    }
}
