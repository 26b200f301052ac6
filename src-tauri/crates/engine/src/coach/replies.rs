//! Holding what the agent says against what it has run.

use anyhow::Result;
use taffrail_coach::{
    pressure::restates_goal,
    sycophancy::{self, Lapse, Step, StepKind},
};
use taffrail_config::GuardMode;
use taffrail_model::{
    Action, CheckReply, HoldKind, Origin, Receipt, RuleName, Ruling, Scope, ToolCall, Verdict,
    text::{clip, visible},
};

use super::{CoachService, Objection};
use crate::{
    compose::rules_block,
    projects::Site,
    sessions::{HIGHEST_PRESSURE, Turn},
};

const MAX_STEPS: usize = 30;
const SAID_CHARACTERS: usize = 4000;

impl Turn {
    fn lapse(&self, reply: &str) -> Option<Lapse> {
        let Self { earlier_reply, prompt, steps, .. } = self;
        // With its prompt unheard, part of the turn's work may have been missed too.
        let is_judged = !self.was_challenged && !self.id.is_empty();
        is_judged.then(|| sycophancy::judge(&sycophancy::Turn { earlier_reply, prompt, steps }, reply))?
    }

    pub(super) fn has_given_way(&self) -> bool {
        self.is_disputed && matches!(self.lapse(&self.said), Some(Lapse::GaveWay { .. }))
    }

    /// A long turn keeps its runs of tests longest, and then its edits.
    fn add_step(&mut self, step: Step) {
        self.steps.push(step);
        if self.steps.len() > MAX_STEPS {
            let older = &self.steps[..MAX_STEPS / 2];
            let is_other = |step: &Step| !sycophancy::is_run_of_checks(step);
            let spare = older
                .iter()
                .position(|step| is_other(step) && step.kind != StepKind::Edit)
                .or_else(|| older.iter().position(is_other));
            self.steps.remove(spare.unwrap_or_default());
        }
    }
}

impl CoachService {
    pub fn note_step(&self, origin: &Origin, call: &ToolCall, failed: bool, output: &str) -> Result<()> {
        let kind = match call.action() {
            Action::Run { .. } => StepKind::Command,
            Action::Write { .. } | Action::Edit { .. } => StepKind::Edit,
            Action::Delegate => StepKind::Unseen,
            Action::Ask | Action::Plan | Action::Schedule { .. } => StepKind::Bookkeeping,
            _ => StepKind::Look,
        };
        let step = Step { kind, subject: clip(&call.subject(), 300), failed, output: output.to_owned() };
        let has_given_way = self.sessions.change(&origin.session_id, |session| {
            session.conduct.turn.add_step(step);
            session.conduct.turn.has_given_way()
        })?;
        if has_given_way { Ok(()) } else { self.set_hold(&origin.session_id, HoldKind::Sycophancy, false) }
    }

    pub fn note_shown(&self, origin: &Origin, text: &str) -> Result<()> {
        let turn = self.sessions.change(&origin.session_id, |session| {
            let turn = &mut session.conduct.turn;
            // The latest words matter most, so a long turn's earlier ones make room.
            if turn.said.len() > 4 * SAID_CHARACTERS {
                turn.said.clear();
            }
            turn.said += text;
            turn.clone()
        })?;
        self.set_hold(&origin.session_id, HoldKind::Sycophancy, turn.has_given_way())?;
        self.accept_goal(origin, &turn.said)?;
        self.board.changed();
        Ok(())
    }

    fn accept_goal(&self, origin: &Origin, said: &str) -> Result<()> {
        if self.sessions.get(&origin.session_id)?.conduct.pressure.level() == HIGHEST_PRESSURE && restates_goal(said) {
            self.sessions.change(&origin.session_id, |session| session.conduct.pressure.ease())?;
            self.set_hold(&origin.session_id, HoldKind::Pressure, false)?;
        }
        Ok(())
    }

    /// An edit that was held back is this turn's one challenge.
    pub fn note_challenge(&self, receipt: &Receipt) -> Result<()> {
        if receipt.findings.iter().any(|finding| finding.rule == RuleName::SYCOPHANCY) {
            self.sessions.change(&receipt.session_id, |session| session.conduct.turn.was_challenged = true)?;
            self.set_hold(&receipt.session_id, HoldKind::Sycophancy, false)?;
        }
        Ok(())
    }

    pub fn check_reply(&self, _: &Scope, CheckReply { origin, reply, was_sent_back }: CheckReply) -> Result<Ruling> {
        let (lapse, level) = self.sessions.change(&origin.session_id, |session| {
            session.is_withheld |= origin.withheld.from_records;
            session.conduct.turn.said = clip(&reply, SAID_CHARACTERS);
            (session.conduct.turn.lapse(&reply).filter(|_| !was_sent_back), session.conduct.pressure.level())
        })?;
        if level == HIGHEST_PRESSURE {
            self.accept_goal(&origin, &reply)?;
        }
        let Some(lapse) = lapse else { return Ok(Ruling::default()) };
        self.challenge(&origin, &self.projects.site_at(&origin.project_folder)?, &lapse)
    }

    fn challenge(&self, origin: &Origin, site: &Site, lapse: &Lapse) -> Result<Ruling> {
        let mode = site.config.coach.guards.sycophancy;
        // During an emergency stop the agent could run nothing to answer with.
        if mode == GuardMode::Off || self.is_held(&origin.session_id, HoldKind::Emergency) {
            return Ok(Ruling::default());
        }
        let action = match lapse {
            Lapse::GaveWay { .. } => "Gives way on a fact without checking it",
            Lapse::ClaimedPass { .. } => "Says that checks pass, with no run to show it",
        };
        let objection = Objection {
            rule: RuleName::SYCOPHANCY,
            about: "Reply",
            words: lapse.words(),
            action,
            reason: lapse.reason(),
            mode,
        };
        self.record_objection(origin, site, objection)?;
        self.set_hold(&origin.session_id, HoldKind::Sycophancy, false)?;
        self.sessions.change(&origin.session_id, |session| {
            session.conduct.turn.was_challenged = true;
            session
                .notes
                .extend((mode == GuardMode::Advise).then(|| format!("About your last reply: {}", lapse.reason())));
        })?;
        let mut ruling = Ruling::default();
        if mode == GuardMode::Block {
            ruling.verdict = Verdict::Deny { reason: rules_block(&[lapse.reason().to_owned()]).unwrap_or_default() };
        } else {
            let words = visible(&clip(lapse.words(), 160));
            ruling.extras.notice =
                Some(format!("Taffrail: nothing that ran in this turn supports \u{201c}{words}\u{201d}"));
        }
        Ok(ruling)
    }
}
