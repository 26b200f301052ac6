//! The settings of the rules and the behavioural guards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Preset;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CoachSettings {
    /// The checklist goes with a session's first prompt, and again after this many. 0 leaves it out.
    pub rules_injection_frequency: u32,
    /// Words that set off the emergency stop. Letter case counts.
    pub stop_keywords: Vec<String>,
    pub guards: Guards,
}

impl Default for CoachSettings {
    fn default() -> Self {
        let stop_keywords = vec!["BRAINMELT".to_owned(), "아시발멈춰".to_owned()];
        Self { rules_injection_frequency: 5, stop_keywords, guards: Guards::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guards {
    /// Giving way on a fact, or saying that the tests pass, with nothing run to show it.
    pub sycophancy: GuardMode,
    /// Guidance after complaints. At level 3, edits wait until the goal is restated.
    pub pressure: GuardMode,
    /// Using a `.taffrail` folder that is not this project's.
    pub path: GuardMode,
    /// Changing a document's file, instead of using the tools.
    pub docs: GuardMode,
    /// Writing a ticket's verdict or check by hand.
    pub verify: GuardMode,
    /// Writing a run's plan, tickets or state by hand.
    pub regressing: GuardMode,
}

impl Default for Guards {
    fn default() -> Self {
        let (sycophancy, pressure, block) = (GuardMode::Auto, GuardMode::Auto, GuardMode::Block);
        Self { sycophancy, pressure, path: block, docs: block, verify: block, regressing: block }
    }
}

impl Guards {
    pub(crate) fn strictest(self, other: Self) -> Self {
        Self {
            sycophancy: self.sycophancy.max(other.sycophancy),
            pressure: self.pressure.max(other.pressure),
            path: self.path.max(other.path),
            docs: self.docs.max(other.docs),
            verify: self.verify.max(other.verify),
            regressing: self.regressing.max(other.regressing),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GuardMode {
    Off,
    /// Tells the model, and stops nothing.
    Advise,
    /// Blocks what the evidence proves wrong, and advises on the rest. Under the preset `strict` it blocks all.
    Auto,
    Block,
}

impl GuardMode {
    /// What it comes to for one objection.
    pub fn resolve(self, preset: Preset, is_proved: bool) -> Self {
        match self {
            Self::Auto if is_proved || preset == Preset::Strict => Self::Block,
            Self::Auto => Self::Advise,
            set => set,
        }
    }
}
