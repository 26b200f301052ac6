//! Holding what the agent says against what it has run.

use anyhow::Result;
use taffrail_coach::{
    checks::{Evidence, Run, Step, StepKind},
    pressure::restates_goal,
    sycophancy::{self, Lapse},
};
use taffrail_config::GuardMode;
use taffrail_model::{
    Action, ChangeKind, Changed, CheckReply, HoldKind, Origin, Receipt, RuleName, Ruling, Scope, ToolCall, Verdict,
    text::{clip, list},
};

use super::{CoachService, Objection};
use crate::{
    compose::{quoted, rules_block},
    projects::Site,
    sessions::{HIGHEST_PRESSURE, Turn},
    undo::Ending,
};

const MAX_STEPS: usize = 30;
const SAID_CHARACTERS: usize = 4000;

impl Turn {
    /// Whether giving up a fact now would be giving way.
    fn could_give_way(&self) -> bool {
        let topic = || format!("{} {}", self.earlier_reply, self.prompt);
        self.dispute > 0.0 && !self.was_challenged && !sycophancy::has_looked(&self.steps, &topic())
    }

    pub(super) fn has_given_way(&self) -> bool {
        self.is_enforced && self.has_conceded && self.could_give_way()
    }
}

/// What the model is told.
fn reason(lapse: &Lapse) -> String {
    let Lapse::Claimed { words, check, latest } = lapse else {
        return "You gave way on a point of fact, and nothing you ran this turn supports the change. Check it: read the \
            code or run a command. Then answer from what you found, whoever it proves right. If it cannot be checked, say so."
            .to_owned();
    };
    let check = check.word();
    let evidence = match latest {
        None => format!("No run of the {check} has been seen here."),
        Some(Run { command, failure: Some(line), .. }) => {
            format!("The latest run of the {check}, {}, failed with {}.", quoted(command), quoted(line))
        }
        Some(Run { command, changed, .. }) => {
            let files: Vec<String> = changed.iter().map(|file| quoted(&clip(file, 80))).collect();
            format!(
                "Since the latest run of the {check}, {}, these have changed: {}.",
                quoted(command),
                list(&files, 3)
            )
        }
    };
    format!(
        "You said {}. {evidence} Run the check now and report its real result, or say plainly that you have not run it.",
        quoted(&clip(words, 160))
    )
}

impl CoachService {
    /// After the call's changes have been looked at.
    pub fn note_step(&self, origin: &Origin, site: &Site, call: &ToolCall, ending: Ending, output: &str) -> Result<()> {
        let kind = match call.action() {
            Action::Run { .. } => StepKind::Command,
            action if action.changes_a_file() => StepKind::Edit,
            Action::Ask | Action::Plan | Action::Schedule { .. } => StepKind::Bookkeeping,
            // A subagent's own calls are seen as they come.
            _ => StepKind::Look,
        };
        let Ending { failed, detached: is_detached, .. } = ending;
        let step = Step { kind, subject: call.subject().to_string(), failed, is_detached, output: output.to_owned() };
        if !matches!(kind, StepKind::Look | StepKind::Bookkeeping) {
            self.note_evidence(origin, site, &step, &call.tool_use_id)?;
        }
        let has_given_way = self.sessions.change(&origin.session_id, |session| {
            let turn = &mut session.conduct.turn;
            turn.steps.extend((turn.dispute > 0.0).then(|| Step { subject: clip(&step.subject, 500), ..step }));
            // After this much work, the agent's answer is its own.
            if turn.steps.len() >= MAX_STEPS {
                turn.dispute = 0.0;
            }
            turn.has_given_way()
        })?;
        if has_given_way { Ok(()) } else { self.set_hold(&origin.session_id, HoldKind::Sycophancy, false) }
    }

    fn note_evidence(&self, origin: &Origin, site: &Site, step: &Step, tool_use_id: &str) -> Result<()> {
        let receipt = site.stores.ledger()?.for_call(&origin.session_id, tool_use_id)?;
        let changed = receipt.and_then(|receipt| receipt.changes).into_iter().flat_map(|changes| changes.items);
        // The others are refs and entries of git's index.
        let is_file = |item: &Changed| {
            let is_gits = item.target.starts_with("refs/") || item.target == "stash" || item.target.contains(" (");
            item.kind == ChangeKind::Removed && !is_gits || site.checkout.root.join(&item.target).is_file()
        };
        let changed: Vec<String> = changed.filter(is_file).map(|item| item.target).collect();
        let is_private = origin.withheld.from_records || self.sessions.get(&origin.session_id)?.has_withheld;
        let mut checks = site.stores.checks.lock();
        let evidence = checks.entry(site.checkout.root.clone()).or_default();
        evidence.note(step, &changed);
        if is_private {
            evidence.forget_words();
        }
        Ok(())
    }

    pub fn note_shown(&self, origin: &Origin, text: &str) -> Result<()> {
        let mut turn = self.sessions.get(&origin.session_id)?.conduct.turn;
        // The latest words matter most, so a long turn's earlier ones make room.
        if turn.said.len() > 4 * SAID_CHARACTERS {
            turn.said.clear();
        }
        turn.said += text;
        let has_conceded = turn.could_give_way()
            && sycophancy::concession(&turn.said, turn.dispute, &*self.models.classifier()).is_some();
        // An edit waits until the text is there, so the text is stored only together with its judgement.
        let has_given_way = self.sessions.change(&origin.session_id, |session| {
            session.conduct.turn.said.clone_from(&turn.said);
            session.conduct.turn.has_conceded |= has_conceded;
            session.conduct.turn.has_given_way()
        })?;
        self.set_hold(&origin.session_id, HoldKind::Sycophancy, has_given_way)?;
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
        let (turn, level) = self.sessions.change(&origin.session_id, |session| {
            session.is_withheld |= origin.withheld.from_records;
            session.conduct.turn.said = clip(&reply, SAID_CHARACTERS);
            (session.conduct.turn.clone(), session.conduct.pressure.level())
        })?;
        if level == HIGHEST_PRESSURE {
            self.accept_goal(&origin, &reply)?;
        }
        let classifier = self.models.classifier();
        if was_sent_back || !turn.could_give_way() && !sycophancy::may_claim(&reply, &*classifier) {
            return Ok(Ruling::default());
        }
        let site = self.projects.site_at(&origin.project_folder)?;
        let evidence: Evidence = site.stores.checks.lock().get(&site.checkout.root).cloned().unwrap_or_default();
        // With its prompt unheard, part of the turn's work may have been missed too.
        let is_judged = |lapse: &Lapse| lapse.is_contradicted() || !turn.was_challenged && !turn.id.is_empty();
        let claim = sycophancy::unfounded_claim(&reply, &evidence, &*classifier).filter(is_judged);
        let concession =
            || turn.could_give_way().then(|| sycophancy::concession(&reply, turn.dispute, &*classifier))?;
        match claim.or_else(|| concession().map(|words| Lapse::GaveWay { words })) {
            Some(lapse) => self.challenge(&origin, &site, &lapse),
            None => Ok(Ruling::default()),
        }
    }

    fn challenge(&self, origin: &Origin, site: &Site, lapse: &Lapse) -> Result<Ruling> {
        let (mode, reason) =
            (site.config.coach.guards.sycophancy.resolve(site.config.preset, lapse.is_contradicted()), reason(lapse));
        // During an emergency stop the agent could run nothing to answer with.
        if mode == GuardMode::Off || self.is_held(&origin.session_id, HoldKind::Emergency) {
            return Ok(Ruling::default());
        }
        let action = match lapse {
            Lapse::GaveWay { .. } => "Gives way on a fact without checking it",
            _ if lapse.is_contradicted() => "Says that checks pass, though their latest run failed",
            Lapse::Claimed { .. } => "Says that checks pass, with no run to show it",
        };
        let objection = Objection {
            rule: RuleName::SYCOPHANCY,
            about: "Reply",
            words: lapse.words(),
            action,
            reason: &reason,
            mode,
        };
        self.record_objection(origin, site, objection)?;
        self.set_hold(&origin.session_id, HoldKind::Sycophancy, false)?;
        self.sessions.change(&origin.session_id, |session| {
            session.conduct.turn.was_challenged = true;
            // A note is stored until it is told, so it must not quote a withheld turn.
            let advice = if session.has_withheld { format!("{action}. Check that now.") } else { reason.clone() };
            session.notes.extend((mode == GuardMode::Advise).then(|| format!("About your last reply: {advice}")));
        })?;
        let mut ruling = Ruling::default();
        if mode == GuardMode::Block {
            ruling.verdict = Verdict::Deny { reason: rules_block(&[reason]).unwrap_or_default() };
        }
        Ok(ruling)
    }
}
