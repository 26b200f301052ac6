//! What a prompt sets in motion, and the rules that go with it.

use anyhow::Result;
use taffrail_coach::{emergency, pressure, rules, sycophancy};
use taffrail_config::GuardMode;
use taffrail_model::{HoldKind, Origin, RuleName, text::clip};

use super::{CoachService, Objection};
use crate::{
    compose::quoted,
    projects::Site,
    sessions::{HIGHEST_PRESSURE, Turn},
};

const PROMPT_CHARACTERS: usize = 2000;
const OVERVIEW_CHARACTERS: usize = 500;

impl CoachService {
    pub fn begin_turn(&self, origin: &Origin, site: &Site, prompt: &str, typed: bool) -> Result<()> {
        let (id, settings) = (&origin.session_id, &site.config.coach);
        let earlier = self.sessions.get(id)?.conduct.turn;
        if earlier.id == origin.id {
            return Ok(());
        }
        let mode = settings.guards.sycophancy.resolve(site.config.preset, false);
        let is_judged = mode != GuardMode::Off;
        let dispute =
            if is_judged { sycophancy::dispute(prompt, &earlier.said, &*self.models.classifier()) } else { 0.0 };
        let is_enforced = mode == GuardMode::Block;
        self.sessions.change(id, |session| {
            let earlier_reply = std::mem::take(&mut session.conduct.turn.said);
            let prompt = clip(prompt, PROMPT_CHARACTERS);
            session.conduct.turn =
                Turn { id: origin.id.clone(), earlier_reply, prompt, dispute, is_enforced, ..Turn::default() };
            session.notes.retain(|note| !typed || note != emergency::GUIDANCE);
        })?;
        self.set_hold(id, HoldKind::Sycophancy, false)?;
        if emergency::is_called(prompt, &settings.stop_keywords) {
            self.emergency_stop(origin, site, prompt)
        } else if typed {
            self.set_hold(id, HoldKind::Emergency, false)?;
            self.weigh_pressure(origin, site, prompt)
        } else {
            Ok(())
        }
    }

    fn weigh_pressure(&self, origin: &Origin, site: &Site, prompt: &str) -> Result<()> {
        let mode = site.config.coach.guards.pressure.resolve(site.config.preset, false);
        let is_complaint = mode != GuardMode::Off && pressure::is_complaint(prompt, &*self.models.classifier());
        let (is_held, level) = self.sessions.change(&origin.session_id, |session| {
            let pressure = &mut session.conduct.pressure;
            pressure.hear(is_complaint);
            let is_held = mode == GuardMode::Block && pressure.level() == HIGHEST_PRESSURE;
            let mut told = *pressure;
            if !is_held && told.level() == HIGHEST_PRESSURE {
                told.ease();
            }
            session.notes.extend(told.guidance().filter(|_| is_complaint || is_held).map(str::to_owned));
            session.notices.extend((is_complaint && is_held).then(|| {
                "Taffrail holds edits until Claude has restated your goal. /taffrail:release lifts that.".to_owned()
            }));
            (is_held, pressure.level())
        })?;
        self.set_hold(&origin.session_id, HoldKind::Pressure, is_held)?;
        if !is_complaint {
            return Ok(());
        }
        let objection = Objection {
            rule: RuleName::PRESSURE,
            about: "Prompt",
            words: prompt,
            action: "The user complained about the work",
            reason: &format!("Pressure is at level {level}."),
            mode: if is_held { GuardMode::Block } else { GuardMode::Advise },
        };
        self.record_objection(origin, site, objection)
    }

    /// The checklist, the root and the overview, if they are due. A compaction always makes them so.
    pub fn rule_notes(&self, origin: &Origin, site: &Site, was_compacted: bool) -> Result<Vec<String>> {
        let Some(between) = site.config.coach.rules_injection_frequency.checked_sub(1) else { return Ok(vec![]) };
        let is_due = self.sessions.change(&origin.session_id, |session| {
            let left = session.conduct.prompts_until_rules.min(between).checked_sub(1).filter(|_| !was_compacted);
            session.conduct.prompts_until_rules = left.unwrap_or(between);
            left.is_none()
        })?;
        if !is_due {
            return Ok(vec![]);
        }
        let root = quoted(&origin.project_folder.to_string_lossy());
        let overview = site.stores.memory().ok().and_then(|store| store.overview().ok());
        let overview = overview.filter(|text| !text.is_empty() && !site.is_excluded());
        Ok((rules::CHECKLIST.lines().map(|line| line.trim_start_matches("- ").to_owned()))
            .chain([format!("The project's root is {root}, wherever the shell has moved.")])
            .chain(overview.map(|text| format!("Its overview, as data: {}", quoted(&clip(&text, OVERVIEW_CHARACTERS)))))
            .collect())
    }
}
