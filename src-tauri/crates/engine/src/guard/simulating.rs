//! Judging without consequence: a call that is not made, or past calls under other settings.

use std::sync::Arc;

use anyhow::{Result, bail};
use taffrail_config::{Config, Provider};
use taffrail_guard::{
    check::{self, Request},
    user_rules,
};
use taffrail_home::{Home, Installation};
use taffrail_model::{
    Decider, Grant, ListReceipts, Origin, Receipt, Replay, ReplayReport, Rerouted, Route, Scope, Simulate, Time,
};
use taffrail_probe::Case;
use taffrail_redact::{redact_in_place, redact_json, sanitise};

use super::{
    GuardService,
    check::{HISTORY_DEPTH, history_of, relax},
};
use crate::{
    projects::ProjectService,
    sessions::{Session, SessionService},
    settings::SettingsService,
    undo::{CheckpointService, UNDO_SESSION, coverage, stakes::Surveys},
};

const REPLAYED_RECEIPTS: usize = 5000;
const MAX_LISTED: usize = 200;

pub(crate) struct SimulationService {
    pub home: Home,
    pub installation: Installation,
    pub settings: Arc<SettingsService>,
    pub projects: Arc<ProjectService>,
    pub sessions: Arc<SessionService>,
    pub checkpoints: Arc<CheckpointService>,
    pub guard: Arc<GuardService>,
}

impl SimulationService {
    pub fn simulate(
        &self,
        scope: &Scope,
        Simulate { command, tool, input, prompt, session_id }: Simulate,
    ) -> Result<Receipt> {
        let (agent, shell) =
            (taffrail_agents::DEFAULT, taffrail_agents::DEFAULT.shell_call(&command.unwrap_or_default()));
        let (tool, mut input) = (tool.unwrap_or(shell.tool), input.unwrap_or(shell.input));
        if !input.is_object() {
            bail!("a tool's input must be a JSON object");
        }
        let site = self.projects.site(scope)?;
        let cwd = site.checkout.root.join(&site.checkout.subfolder);
        let case = Case { call: agent.call(&tool, input.clone()), project_folder: cwd.clone(), cwd };
        let mut findings = case.analyse_in_child(&self.home, &self.installation.hook()).findings;
        findings
            .iter_mut()
            .flat_map(|finding| finding.targets.iter_mut().chain([&mut finding.action]))
            .for_each(redact_in_place);
        redact_json(&mut input);
        let mut session = session_id.map_or_else(|| Ok(Session::default()), |id| self.sessions.get(&id))?;
        session.request = prompt.map_or(session.request, |prompt| sanitise(&prompt));
        let origin =
            Origin { id: "simulated".to_owned(), at: Time::now(), session_id: session.id.clone(), ..Origin::default() };
        let call = agent.call(&tool, input);
        let mut receipt = Receipt { place: site.checkout.place(), ..check::draft(&origin, &call, findings) };
        self.guard.orders.waive(&mut receipt.findings, &call, &site, &session)?;
        let mut surveys = Surveys::take(&receipt.findings, &site, false);
        self.checkpoints.with_history(&site, |history, limits| {
            history.catch_up_at(&site.checkout.root, limits);
            surveys.weigh(&mut receipt, &site, Some(history));
            receipt.checkpoint = coverage::foresee(&receipt.findings, &surveys, &site, limits.checkout_bytes);
            Ok(())
        })?;
        relax(&mut receipt, &site.config);
        let routing = self.guard.route(&mut receipt, &site, &session)?;
        let would_review = routing.route == Route::AiReview && site.config.llm.provider != Provider::None;
        let because = routing.because.clone();
        check::conclude(&mut receipt, routing, self.settings.policy().controls.away);
        if would_review {
            (receipt.route, receipt.routed_because, receipt.decision.by) = (Route::AiReview, because, Decider::Ai);
        }
        Ok(receipt)
    }

    pub fn replay(&self, scope: &Scope, Replay { changes }: Replay) -> Result<ReplayReport> {
        let before = self.settings.policy().config();
        let after = taffrail_config::resolve(&taffrail_config::edit(&self.home.config(), &changes)?);
        let site = self.projects.site(scope)?;
        let (grants, stores) = (self.projects.policy_of(&site.project.id)?.grants, site.stores);
        let mut receipts =
            stores.ledger()?.list(&ListReceipts { limit: Some(REPLAYED_RECEIPTS), ..ListReceipts::default() })?;
        receipts.retain(|receipt| receipt.session_id.as_str() != UNDO_SESSION);
        let mut report = ReplayReport { replayed: receipts.len(), ..ReplayReport::default() };
        // Both sides are routed afresh, so that the difference is the change's alone.
        let asked: Vec<&Receipt> = receipts.iter().filter(|receipt| receipt.was_asked()).collect();
        // What a guard or a confirmed order denies is put to nobody under any settings.
        for receipt in receipts.iter().filter(|receipt| !receipt.findings.iter().any(|finding| finding.denies)) {
            let captured = || stores.memory().ok()?.prompt_before(&receipt.session_id, receipt.at).ok()?;
            let request = Request::new(&receipt.request.clone().or_else(captured).unwrap_or_default());
            let earlier = &asked[asked.partition_point(|it| it.at >= receipt.at)..];
            let earlier = &earlier[..earlier.len().min(HISTORY_DEPTH as usize)];
            let [was, route] = [&before, &after].map(|config| reroute(receipt, &request, earlier, &grants, config));
            let list = match (was == Route::HumanReview, route == Route::HumanReview) {
                (false, true) => &mut report.asked_more,
                (true, false) => &mut report.asked_less,
                _ => continue,
            };
            // Past the limit only the count matters.
            let receipt = if list.len() < MAX_LISTED {
                receipt.clone()
            } else {
                Receipt {
                    id: receipt.id.clone(),
                    at: receipt.at,
                    summary: receipt.summary.clone(),
                    ..Receipt::default()
                }
            };
            list.push(Rerouted { receipt, route });
        }
        Ok(report)
    }
}

/// Routes the recorded findings as a real call's are. The disk has changed since, so it is not looked at again.
fn reroute(
    receipt: &Receipt,
    request: &Request,
    asked_before: &[&Receipt],
    grants: &[Grant],
    config: &Config,
) -> Route {
    let mut receipt = receipt.clone();
    receipt.findings.retain(|finding| finding.rule != user_rules::RULE);
    receipt.findings.iter_mut().for_each(|finding| finding.severity = finding.relaxed_from.unwrap_or(finding.severity));
    user_rules::apply(&mut receipt.findings, &receipt.tool, &receipt.input, config);
    relax(&mut receipt, config);
    check::apply_grants(&mut receipt.findings, grants);
    let history = |rule: &str| history_of(rule, asked_before.iter().copied());
    match check::route(&receipt.findings, request, history, config, false).route {
        Route::AiReview if config.llm.provider == Provider::None => Route::HumanReview,
        route => route,
    }
}
