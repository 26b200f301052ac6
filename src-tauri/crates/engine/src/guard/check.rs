//! A call that has findings or may write: look, save, route, record.

use std::sync::{Arc, atomic::Ordering};

use anyhow::{Result, bail};
use taffrail_config::{Config, Preset, Provider};
use taffrail_guard::{
    check::{self, History, Request, Routing},
    holds,
};
use taffrail_home::Home;
use taffrail_ledger::audit::answer;
use taffrail_model::{
    CheckCall, Coverage, Decided, Decision, Effect, Finding, Receipt, Route, RuleName, Ruling, Severity, Verdict,
    text::clip,
};

use super::{QuestionService, questions};
use crate::{
    activity::Activity,
    blocking::Blocking,
    board::StatusBoard,
    coach::CoachService,
    compose::rules_block,
    delivery::Delivery,
    messages::MessageService,
    orders::OrderService,
    projects::{ProjectService, Site},
    receipts::ReceiptService,
    sessions::{OpenCall, Session, SessionService, Watch},
    settings::SettingsService,
    undo::{
        CheckpointService,
        kinds::{Before, Kinds, Saved},
        stakes::is_local,
    },
};

/// The history signal looks at this many of the project's latest questions.
pub(super) const HISTORY_DEPTH: u32 = 50;

/// A call that has been looked at and routed, and that may still need AI review.
struct Assessment {
    site: Site,
    receipt: Receipt,
    routing: Routing,
    /// Whether the history waits for its end.
    is_watched: bool,
    /// For the user, if nobody is asked.
    notice: Option<String>,
}

pub(crate) struct GuardService {
    pub home: Home,
    pub board: Arc<StatusBoard>,
    pub activity: Arc<Activity>,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub messages: Arc<MessageService>,
    pub orders: Arc<OrderService>,
    pub receipts: Arc<ReceiptService>,
    pub checkpoints: Arc<CheckpointService>,
    pub kinds: Arc<Kinds>,
    pub coach: Arc<CoachService>,
    pub questions: Arc<QuestionService>,
}

impl GuardService {
    pub async fn check_call(self: &Arc<Self>, request: CheckCall, delivery: Delivery) -> Result<Ruling> {
        self.coach.await_text(&request).await?;
        let request = Arc::new(request);
        let asked = request.clone();
        let mut assessment = self.blocking(move |service| service.assess(&asked)).await?;
        let settings = &assessment.site.config.llm;
        if assessment.routing.route == Route::AiReview
            && settings.provider != Provider::None
            && request.edited_from.is_none()
        {
            assessment.receipt.reviews = taffrail_llm::review::review(&self.home, settings, &assessment.receipt).await;
            self.board.report("llm", taffrail_llm::review::failure(&assessment.receipt.reviews));
        }
        self.blocking(move |service| service.rule(&request, assessment, &delivery)).await
    }

    fn assess(&self, request: &CheckCall) -> Result<Assessment> {
        let site = self.projects.site_at(&request.origin.project_folder)?;
        let session = self.sessions.hear_from(&request.origin, &site)?;
        let mut receipt = Receipt {
            place: site.checkout.place(),
            ..check::draft(&request.origin, &request.call, request.analysis.findings.clone())
        };
        if request.edited_from.is_none() {
            receipt.findings.extend(holds::objection(
                &self.settings.policy().controls,
                &session.id,
                request.analysis.reach,
            ));
        }
        self.orders.waive(&mut receipt.findings, &request.call, &site, &session)?;
        let Saved { is_watched, failure, notices, .. } =
            self.kinds.save(&Before { site: &site, request, session: &session }, &mut receipt);
        let relaxed = relax(&mut receipt, &site.config)
            .then(|| format!("Taffrail saved a checkpoint first. To take this back: taffrail undo {}", receipt.id));
        let unsaved =
            failure.map(|why| format!("Taffrail could not save your files, so calls cannot be undone: {why}."));
        let notice = self.sessions.change(&session.id, |session| {
            session.notices.extend(notices);
            let was_told = is_watched && std::mem::replace(&mut session.is_unsaved, unsaved.is_some());
            unsaved.filter(|_| !was_told).or(relaxed)
        })?;
        let mut routing = self.route(&mut receipt, &site, &session)?;
        if self.settings.policy().controls.check_next.contains(&session.id) {
            routing.force();
            self.settings.change_controls(|controls| controls.check_next.retain(|id| *id != session.id))?;
        }
        Ok(Assessment { site, receipt, routing, is_watched, notice })
    }

    /// Applies what the user has allowed, then holds the findings against their request and their past answers.
    pub(super) fn route(&self, receipt: &mut Receipt, site: &Site, session: &Session) -> Result<Routing> {
        receipt
            .findings
            .iter_mut()
            .filter(|finding| is_typed_by_user(finding, session))
            .for_each(|finding| finding.severity = Severity::Low);
        check::apply_grants(&mut receipt.findings, &self.projects.policy_of(&site.project.id)?.grants);
        let is_risky = receipt.findings.iter().any(|finding| finding.severity >= Severity::High);
        // An everyday edit is not worth reading the ledger for, unless the preset doubts those too.
        let past = if is_risky || site.config.preset == Preset::Strict {
            site.stores.ledger()?.asked(HISTORY_DEPTH)?
        } else {
            vec![]
        };
        let history = |rule: &str| history_of(rule, past.iter());
        let trusting = self.settings.policy().controls.trusts_at(receipt.at);
        let routing = check::route(&receipt.findings, &Request::new(&session.request), history, &site.config, trusting);
        receipt.request = Some(clip(&session.request, 1000))
            .filter(|request| !request.is_empty() && (is_risky || routing.route != Route::AutoApprove));
        Ok(routing)
    }

    fn rule(
        &self,
        request: &CheckCall,
        Assessment { site, mut receipt, routing, is_watched, notice }: Assessment,
        delivery: &Delivery,
    ) -> Result<Ruling> {
        check::conclude(&mut receipt, routing, self.settings.policy().controls.away);
        if let Some(original) = &request.edited_from {
            let original = site.stores.ledger()?.find(original)?;
            if original.decision.result != Decided::Edited {
                bail!("nobody edited request {}", original.id);
            }
            receipt.routed_because = format!("The user wrote this call in place of {}.", original.id);
            (receipt.tool_use_id, receipt.outcome) = (original.tool_use_id, Default::default());
            receipt.decision = Decision { result: Decided::Approved, reason: None, ..original.decision };
        }
        let agent = taffrail_agents::by_id(&request.origin.agent);
        if receipt.decision.result == Decided::Asked
            && !agent.can_ask()
            && let Some(decision) = self.questions.redeem(&receipt, &request.call.fingerprint)?
        {
            receipt.decision = decision;
        }
        let watch = if is_watched { Watch::Foreground } else { Watch::None };
        self.record_judged(&site, receipt.clone(), &request.call.fingerprint, watch)?;
        if is_watched && receipt.decision.result != Decided::Approved && receipt.was_asked() {
            self.checkpoints.with_history(&site, |history, _| history.await_answer(&receipt.id)).ok();
        }
        // If the hook is asking again after a restart, what was decided the first time stands.
        let receipt = site.stores.ledger()?.get(&receipt.id)?.map_or(receipt, |it| self.receipts.with_words(it));
        let mut ruling = Ruling::from(check::verdict(&receipt));
        let is_advice = |finding: &&Finding| finding.effect == Effect::Misconduct && !finding.denies;
        let advice: Vec<String> = receipt.findings.iter().filter(is_advice).map(check::advice).collect();
        let has_no_dialog = !request.origin.attended || request.inline;
        let can_wait = self.activity.reviewers.load(Ordering::SeqCst) > 0
            && !self.sessions.get(&receipt.session_id)?.has_stopped_waiting;
        if let Verdict::Ask { reason } = &ruling.verdict
            && has_no_dialog
            && can_wait
        {
            self.questions.hold(questions::pending(&site, receipt, request))?;
            ruling.verdict = Verdict::Hold { seconds: site.config.guard.wait_seconds, reason: reason.clone() };
            // A hook that waits for a person may be killed, so the session's messages stay for its next event.
            ruling.extras.context = rules_block(&advice);
        } else if matches!(ruling.verdict, Verdict::Ask { .. }) && !agent.can_ask() {
            return self.questions.defer(questions::pending(&site, receipt, request));
        } else if !agent.hears_before_tool() {
            self.sessions.change(&receipt.session_id, |session| session.notes.extend(advice))?;
        } else if request.edited_from.is_none() {
            ruling.extras = self.messages.collect(&request.origin, &site, advice, delivery)?;
        }
        ruling.extras.notice = ruling.extras.notice.or(notice.filter(|_| ruling.verdict == Verdict::NoObjection));
        Ok(ruling)
    }

    /// Records a receipt, whether the engine or the hook came to it.
    pub fn record_judged(&self, site: &Site, mut receipt: Receipt, fingerprint: &str, watch: Watch) -> Result<()> {
        self.coach.note_challenge(&receipt)?;
        receipt.place = site.checkout.place();
        let is_open = watch != Watch::None || receipt.decision.result != Decided::Denied && receipt.was_asked();
        self.receipts.record(site, &receipt)?;
        if is_open {
            self.sessions.change(&receipt.session_id, |session| {
                session.open(OpenCall::of(&receipt, site, fingerprint, watch))
            })?;
        }
        Ok(())
    }
}

/// How the user has answered about a rule, among these questions.
pub(super) fn history_of<'a>(rule: &str, past: impl Iterator<Item = &'a Receipt>) -> History {
    let answers: Vec<Decided> =
        past.filter(|it| it.main_finding().is_some_and(|finding| finding.rule == rule)).filter_map(answer).collect();
    let approved = answers.iter().filter(|answer| **answer == Decided::Approved).count();
    History { approved, denied: answers.len() - approved }
}

/// Under `relaxed`, a local loss that is fully saved is no reason to ask. Says whether that mattered.
pub(super) fn relax(receipt: &mut Receipt, config: &Config) -> bool {
    let is_saved = config.preset == Preset::Relaxed
        && receipt.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.coverage == Coverage::Full);
    let relaxable = |finding: &&mut Finding| {
        is_saved && is_local(finding) && !finding.unprovable && finding.severity > Severity::Medium
    };
    let lower = |finding: &mut Finding| {
        finding.relaxed_from.get_or_insert(finding.severity);
        finding.severity = Severity::Medium;
    };
    receipt.findings.iter_mut().filter(relaxable).map(lower).count() > 0
}

/// Whether this is the very subcommand that the user typed a slash command for in this turn.
fn is_typed_by_user(finding: &Finding, session: &Session) -> bool {
    let Some(skill) = session.typed_skill().filter(|_| finding.rule == RuleName::OWN_COMMAND) else {
        return false;
    };
    let typed: Vec<&str> = skill.split('-').chain(session.request.split_whitespace().skip(1)).collect();
    let is_skills_own = |subcommand: &&String| {
        subcommand.split(' ').next().is_some_and(|first| skill.split('-').any(|word| word == first))
    };
    // With several such commands in one call, the finding has several targets.
    finding.targets.len() == 1
        && finding
            .asked_by
            .iter()
            .filter(is_skills_own)
            .any(|subcommand| subcommand.split(' ').all(|word| typed.contains(&word)))
}
