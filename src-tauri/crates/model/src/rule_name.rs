//! The names of the guard's rules.

use std::{borrow::Cow, fmt, ops::Deref};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A rule's family and its own name, as in `files.overwrite`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[schemars(inline)]
pub struct RuleName(Cow<'static, str>);

macro_rules! known_rules {
    ($($constant:ident = $name:literal,)*) => {
        /// The rules that a crate other than the guard has to know.
        impl RuleName {
            $(pub const $constant: Self = Self(Cow::Borrowed($name));)*
            pub const KNOWN: &[Self] = &[$(Self::$constant),*];
        }
    };
}

known_rules! {
    DELETE_CACHE = "files.delete-cache",
    DELETE_GIT = "files.delete-git",
    DELETE_OUTSIDE = "files.delete-outside",
    DELETE_PROJECT = "files.delete-project",
    DELETE_REMOTE = "files.delete-remote",
    OVERWRITE = "files.overwrite",
    OWN_COMMAND = "self.command",
    UNREADABLE = "shell.unreadable",
    VERIFY = "coach.verify",
}

/// The objections to a session's conduct, which no rule file describes.
impl RuleName {
    pub const EMERGENCY: Self = Self(Cow::Borrowed("coach.emergency"));
    pub const PRESSURE: Self = Self(Cow::Borrowed("coach.pressure"));
    pub const SYCOPHANCY: Self = Self(Cow::Borrowed("coach.sycophancy"));

    pub fn is_about_files(&self) -> bool {
        self.starts_with("files.")
    }

    pub fn is_about_git(&self) -> bool {
        self.starts_with("git.")
    }
}

impl Deref for RuleName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for RuleName {
    fn from(name: &str) -> Self {
        Self(name.to_owned().into())
    }
}

impl PartialEq<&str> for RuleName {
    fn eq(&self, name: &&str) -> bool {
        self.0 == *name
    }
}

impl fmt::Display for RuleName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}
