//! Events that need a decision.

use std::{
    panic::{self, AssertUnwindSafe},
    thread,
    time::Duration,
};

use serde_json::{Map, Value};
use taffrail_agents::{Decision, Output};
use taffrail_client::Error;
use taffrail_config::{Config, Policy, ProjectPolicy, Provider};
use taffrail_guard::{check, holds};
use taffrail_home::{Home, spool};
use taffrail_ipc::Call;
use taffrail_model::{
    Action, Analysis, AwaitAnswer, CheckCall, Controls, Happening, HookEvent, Origin, PermissionDialog, Reach, Ruling,
    ToolCall, Verdict, digest, new_id,
};
use taffrail_probe::{Case, Checkout};

use crate::{Hook, events::notice_once, masking};

/// The engine gives up on a checkpoint before this.
const CHECK_TIMEOUT: Duration = Duration::from_secs(90);
/// Just under the time-out that the plugin registers for the agent's dialog.
const DIALOG_TIMEOUT: Duration = Duration::from_secs(86_000);
/// Those that lose nothing: a change keeps the earlier version, and one to the user's words is only proposed.
const MEMORY_TOOLS: &[&str] = &[
    "memory_search",
    "memory_list",
    "memory_get",
    "memory_graph",
    "memory_health",
    "memory_profile",
    "memory_history",
    "memory_store",
    "memory_store_batch",
    "memory_update",
];
const RECONNECTIONS: u32 = 20;
const UNSAVED: &str = "Taffrail's engine is not answering, so your files were not saved and these calls cannot be undone. \
    Run `taffrail doctor` to see why.";

/// All that the hook needs to judge a call alone.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub home: Home,
    pub checkout: Checkout,
    pub config: Config,
    pub controls: Controls,
}

impl Snapshot {
    pub fn load(home: &Home, checkout: Checkout) -> Self {
        let policy = Policy::load(home);
        Self { home: home.clone(), config: policy.config_in(&checkout.root).0, checkout, controls: policy.controls }
    }

    fn judge(&self, request: &CheckCall) -> (Verdict, Happening) {
        let mut receipt = check::draft(&request.origin, &request.call, request.analysis.findings.clone());
        receipt.findings.extend(holds::objection(&self.controls, &receipt.session_id, request.analysis.reach));
        let grants = if receipt.findings.is_empty() {
            vec![]
        } else {
            ProjectPolicy::load(&self.home, &self.checkout.main_root()).grants
        };
        check::judge_alone(&mut receipt, &self.config, &self.controls, &grants);
        let fingerprint = request.call.fingerprint.clone();
        (check::verdict(&receipt), Happening::Judged { receipt: Box::new(receipt), fingerprint })
    }

    /// Whether the project's files have to be saved before the call may run.
    fn needs_checkpoint(&self, request: &CheckCall) -> bool {
        !request.analysis.is_read_only && self.config.saves_checkpoints(&self.checkout.setting_folders())
    }

    /// The answer for when the engine gives none.
    fn fallback(&self, request: CheckCall) -> impl FnOnce() -> Output + Send + 'static {
        let snapshot = self.clone();
        move || {
            let (verdict, what) = snapshot.judge(&request);
            let is_unsaved = verdict == Verdict::NoObjection && snapshot.needs_checkpoint(&request);
            let key = format!("unsaved {}", request.origin.session_id);
            spool::put(&snapshot.home, &HookEvent { origin: request.origin, what }).ok();
            if is_unsaved { notice_once(&snapshot.home, &key, UNSAVED) } else { output(verdict.into()) }
        }
    }
}

impl Hook {
    pub(crate) fn check_tool(&self, call: &ToolCall, inline: bool) -> Output {
        let snapshot = &self.snapshot;
        let request =
            CheckCall { origin: self.input.origin.clone(), inline, ..self.analyse(call, snapshot, &self.input.origin) };
        // The engine may be about to hear words that hold this edit back.
        let may_be_held = request.analysis.reach == Reach::Edits
            && self.client.home.listening_marker(&request.origin.session_id).exists();
        let is_plain = request.analysis.findings.is_empty() && !may_be_held && !snapshot.needs_checkpoint(&request);
        let lone = is_plain.then(|| snapshot.judge(&request));
        let mut answer = match lone {
            Some((Verdict::NoObjection, judged)) if !self.agent.hears_before_tool() => self.spool(judged),
            Some((Verdict::NoObjection, judged)) => self.spool_unless_awaited(judged),
            _ => self.resolve(self.ask_engine(&request, snapshot), call, &request),
        };
        // These agents say nothing more of a call that was refused.
        if !self.agent.can_ask() && matches!(answer.decision, Some(Decision::Deny { .. })) {
            let what = Happening::ToolRefused { tool_use_id: call.tool_use_id.clone() };
            spool::put(&self.client.home, &HookEvent { origin: Origin { id: new_id(), ..request.origin }, what }).ok();
        }
        let reason = match call.action() {
            Action::CallOwnTool { name } if MEMORY_TOOLS.contains(&name.as_str()) => "It only reads or adds to memory.",
            Action::CallOwnTool { .. } if snapshot.config.guard.allow_own_tools => "`guard.allowOwnTools` is on.",
            _ => return answer,
        };
        answer.decision.get_or_insert(Decision::Allow { reason: reason.to_owned(), rewritten_input: None });
        answer
    }

    /// The agent shows its dialog meanwhile, so saying nothing leaves the answer to the user there.
    pub(crate) fn answer_dialog(&self, call: &ToolCall) -> Output {
        if !self.input.origin.attended {
            return Output::default();
        }
        self.watchdog.arm(DIALOG_TIMEOUT, Output::default);
        let prompt = PermissionDialog {
            origin: self.input.origin.clone(),
            call: masking::call(self.agent, call, masking::FOR_READING),
        };
        let ruling = self.call_through_restarts(&prompt);
        self.resolve(ruling, call, &CheckCall { origin: prompt.origin, ..CheckCall::default() })
    }

    fn analyse(&self, raw: &ToolCall, snapshot: &Snapshot, origin: &Origin) -> CheckCall {
        let case =
            Case { call: raw.clone(), project_folder: origin.project_folder.clone(), cwd: self.input.cwd.clone() };
        let request = |analysis: Analysis| {
            let kept = if analysis.findings.is_empty() { masking::FOR_THE_RECORD } else { masking::FOR_READING };
            let analysis = masking::analysis(analysis, raw);
            let mut call = masking::with_excerpts(masking::call(self.agent, raw, kept), raw, &analysis);
            // An approval is for one folder, which the input need not name.
            if !self.agent.can_ask() {
                call.fingerprint = digest(format!("{}{}", call.fingerprint, case.cwd.display()));
            }
            let environment =
                if analysis.is_read_only { Default::default() } else { taffrail_model::own_environment() };
            CheckCall { origin: origin.clone(), call, analysis, environment, ..CheckCall::default() }
        };
        if taffrail_guard::could_overflow(raw.action()) {
            return request(case.analyse_in_child(&snapshot.home, &std::env::current_exe().unwrap_or_default()));
        }
        if raw.action().command().is_some() {
            let (agent, snapshot, origin, raw) = (self.agent, snapshot.clone(), origin.clone(), raw.clone());
            self.watchdog.arm(case.timeout(), move || {
                let call = masking::call(agent, &raw, masking::FOR_READING);
                snapshot.fallback(CheckCall { origin, call, analysis: Case::too_complex(), ..CheckCall::default() })()
            });
        }
        let analysis = panic::catch_unwind(AssertUnwindSafe(|| {
            case.analyse(&snapshot.home, &snapshot.checkout, snapshot.config.clone())
        }));
        request(analysis.unwrap_or_else(|_| taffrail_guard::unreadable("could not be analysed")))
    }

    fn ask_engine(&self, request: &CheckCall, snapshot: &Snapshot) -> Ruling {
        let review =
            if snapshot.config.llm.provider == Provider::None { 0 } else { snapshot.config.llm.timeout_seconds };
        self.watchdog.arm(CHECK_TIMEOUT + Duration::from_secs(review), snapshot.fallback(request.clone()));
        self.call_through_restarts(request)
    }

    /// The engine knows a request by its id, so sending it again after a restart is safe.
    fn call_through_restarts<C: Call>(&self, call: &C) -> C::Reply {
        for _ in 0..RECONNECTIONS {
            // An engine that was stopped on purpose is not started again for a call that it had.
            match self.client.call(call) {
                Ok(reply) => return reply,
                Err(Error::Connection(_)) if !self.client.home.stopped_marker().exists() => {
                    thread::sleep(Duration::from_millis(50))
                }
                Err(_) => break,
            }
        }
        self.watchdog.give_up()
    }

    /// Waits out a hold, and checks a rewritten call, until the ruling is one that the agent understands.
    fn resolve(&self, ruling: Ruling, call: &ToolCall, request: &CheckCall) -> Output {
        match ruling.verdict {
            Verdict::Hold { seconds, reason } => {
                self.watchdog
                    .arm(Duration::from_secs(seconds) + CHECK_TIMEOUT, move || output(Verdict::Ask { reason }.into()));
                let mut answered = self.call_through_restarts(&AwaitAnswer { id: request.origin.id.clone() });
                answered.extras.context = ruling.extras.context;
                self.resolve(answered, call, request)
            }
            Verdict::Rewrite { id, fields } => self.run_rewritten(call, id, fields),
            _ => output(ruling),
        }
    }

    /// The person's own call needs no approval, but it does get a receipt and a checkpoint.
    fn run_rewritten(&self, original: &ToolCall, edited_from: String, fields: Map<String, Value>) -> Output {
        let mut call = original.clone();
        call.input.as_object_mut().into_iter().for_each(|input| input.extend(fields.clone()));
        call.parsed = self.agent.parse_input(&call.tool, &call.input);
        // The settings may have changed while the question was open.
        let snapshot = Snapshot::load(&self.client.home, self.snapshot.checkout.clone());
        let origin = Origin { id: new_id(), ..self.input.origin.clone() };
        let request = CheckCall { edited_from: Some(edited_from), ..self.analyse(&call, &snapshot, &origin) };
        let refusal = format!(
            "The user edited this call, but the edit could not be applied. They want this instead: {}",
            request.call.input
        );
        self.watchdog.arm(CHECK_TIMEOUT, move || output(Verdict::Deny { reason: refusal }.into()));
        let mut answer = output(self.call_through_restarts(&request));
        if let Some(Decision::Allow { rewritten_input, .. }) = &mut answer.decision {
            *rewritten_input = Some(call.input);
        }
        answer
    }
}

pub(crate) fn output(ruling: Ruling) -> Output {
    let decision = match ruling.verdict {
        Verdict::NoObjection => None,
        Verdict::Allow { reason } => Some(Decision::Allow { reason, rewritten_input: None }),
        Verdict::Ask { reason } | Verdict::Hold { reason, .. } => Some(Decision::Ask { reason }),
        Verdict::Deny { reason } => Some(Decision::Deny { reason }),
        Verdict::Rewrite { .. } => Some(Decision::Ask { reason: "Taffrail: the call was edited twice.".to_owned() }),
    };
    Output { decision, reply: ruling.extras }
}
