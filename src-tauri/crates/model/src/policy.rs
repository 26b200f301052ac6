//! What a person can set: modes, settings, grants and standing orders.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Hold, Receipt, Route, RuleName, SessionId, Time};

/// Modes that hold in every project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Controls {
    pub trust_until: Option<Time>,
    /// Calls that need a person are denied with a safer alternative.
    pub away: bool,
    pub capture_paused: bool,
    /// Sessions whose next call goes to a person whatever it is.
    pub check_next: Vec<SessionId>,
    pub holds: Vec<Hold>,
}

impl Controls {
    /// Trust lasts a day at most, so an end that is further off means that the clock was set back.
    pub fn trusts_at(&self, now: Time) -> bool {
        self.trust_until.is_some_and(|until| now < until && until.since(now) <= Time::DAY)
    }
}

/// Changes the modes that are given, and reports them all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct SetControls {
    /// Zero ends trust mode.
    pub trust_minutes: Option<u32>,
    pub away: Option<bool>,
    pub capture_paused: Option<bool>,
    pub check_next: Option<SessionId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetConfig {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SetConfig {
    /// New values by dotted key. `null` restores the default.
    pub changes: Map<String, Value>,
    /// What the user's file had for these keys when they were shown, or `null`. If one has changed since, nothing is saved.
    #[ts(optional)]
    pub expected: Option<Map<String, Value>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ConfigView {
    /// What the agent calls its shell tool, for a new rule to begin with.
    pub shell_tool: String,
    pub path: PathBuf,
    /// The settings in force, after every layer.
    pub effective: Value,
    /// What the user's file says.
    pub user: Value,
    pub problems: Vec<String>,
    /// After a change: how it has weakened the guard.
    pub weakened: Option<String>,
}

/// Stores a provider's key. It is never read back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SetKey {
    pub key: String,
    /// For the embedder's server, instead of `llm.provider`.
    pub embedder: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct KeyStored {
    /// The keychain, or a file.
    pub stored_in: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GetKeys {}

/// Whether a key is stored for the present `llm.provider`, and one for the embedder's server.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Keys {
    pub provider: bool,
    pub embedder: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RemoveKey {
    /// The embedder's, instead of that of `llm.provider`.
    pub embedder: bool,
}

/// Routes past receipts again under changed settings, saving nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Replay {
    pub changes: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ReplayReport {
    pub replayed: usize,
    pub asked_more: Vec<Rerouted>,
    pub asked_less: Vec<Rerouted>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Rerouted {
    pub receipt: Receipt,
    pub route: Route,
}

/// "Always allow": in one project, this rule no longer asks about these targets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Grant {
    pub id: String,
    pub rule: RuleName,
    pub targets: Vec<String>,
    /// As in a finding.
    pub scope: Vec<String>,
    pub description: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListGrants {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RemoveGrant {
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Grants {
    pub grants: Vec<Grant>,
}

/// Something that the user told the agent never to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Order {
    pub id: String,
    /// The user's own words.
    pub words: String,
    pub said_at: Time,
    pub forbids: Vec<Forbidden>,
    /// A confirmed order denies; others ask.
    #[serde(default)]
    pub confirmed: bool,
    #[serde(default)]
    pub limits: OrderLimits,
}

/// When an order holds. With none of these, it always does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct OrderLimits {
    /// A request that asks for the action allows it.
    pub unless_asked: bool,
    /// From the project's root.
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    pub session_id: Option<SessionId>,
    pub until: Option<Time>,
    /// The paths and commands that the order's own words leave out.
    pub except: Vec<Forbidden>,
}

impl Order {
    pub fn has_ended(&self, now: Time) -> bool {
        self.limits.until.is_some_and(|until| until < now)
    }

    /// "running `npm`; changing src/gen, in web, until 2027-01-08"
    pub fn describe(&self) -> String {
        let OrderLimits { unless_asked, folder, branch, session_id, until, except } = &self.limits;
        let forbidden: Vec<String> = self.forbids.iter().map(Forbidden::describe).collect();
        let excepted: Vec<String> = except.iter().map(Forbidden::describe_as_exception).collect();
        let parts = [
            Some(forbidden.join("; ")),
            (!excepted.is_empty()).then(|| format!("except {}", excepted.join(" or "))),
            folder.as_ref().map(|folder| format!("in {}", folder.display())),
            branch.as_ref().map(|branch| format!("on the branch {branch}")),
            session_id.as_ref().map(|_| "in that session alone".to_owned()),
            until.map(|until| format!("through {}", until.local("%Y-%m-%d"))),
            unless_asked.then(|| "unless you ask for it".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Forbidden {
    fn describe_as_exception(&self) -> String {
        if let Self::Path { pattern } = self { pattern.clone() } else { self.describe() }
    }

    /// A folder is the same with or without its last slash.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let same = |one: &str, other: &str| one.trim_end_matches('/') == other.trim_end_matches('/');
        match (self, other) {
            (Self::Path { pattern: one }, Self::Path { pattern: other })
            | (Self::Read { pattern: one }, Self::Read { pattern: other }) => same(one, other),
            (Self::Command { words: one }, Self::Command { words: other }) => {
                one.len() == other.len() && one.iter().zip(other).all(|(one, other)| same(one, other))
            }
            _ => self == other,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Command { words } => format!("running `{}`", words.join(" ")),
            Self::Path { pattern } => format!("changing {pattern}"),
            Self::Topic { words } => format!("changing a path with {}", words.join(" and ")),
            Self::Read { pattern } => format!("reading {pattern}"),
            Self::Branch { verb, branch } => format!("`git {verb}` on {branch}"),
            Self::Finding { rule, targets } => format!("{rule} {}", targets.join(", ")),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Forbidden {
    /// Running a command that has all these words, the first being the program.
    Command { words: Vec<String> },
    /// Changing a file, anything in a folder, or what a glob matches.
    Path { pattern: String },
    /// Changing a file whose path has all these words: "the generated client".
    Topic { words: Vec<String> },
    /// Reading what the pattern matches.
    Read { pattern: String },
    /// Pushing or committing to a branch.
    Branch { verb: String, branch: String },
    /// What one of the guard's rules finds, on these targets.
    Finding { rule: RuleName, targets: Vec<String> },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ListOrders {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AddOrder {
    pub words: String,
    pub confirmed: bool,
    /// In addition to those that the words set.
    #[ts(optional)]
    pub limits: Option<OrderLimits>,
}

/// Lists the rules of the project's instruction files that could be orders and are not yet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct SuggestOrders {}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ConfirmOrder {
    pub id: String,
    pub confirmed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RemoveOrder {
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Orders {
    pub orders: Vec<Order>,
}
