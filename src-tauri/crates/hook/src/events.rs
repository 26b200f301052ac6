//! Events that need no decision: they go to the engine, or to its spool.

use std::{fs::File, time::Duration};

use taffrail_agents::{Event, Output};
use taffrail_home::{Home, files, named_files, spool, storage};
use taffrail_model::{CheckReply, Happening, HookEvent, digest};

use crate::{Hook, masking, tool_check::output};

const PROMPT_CHARACTERS: usize = 50_000;
const ERROR_CHARACTERS: usize = 6_000;
const OUTPUT_CHARACTERS: usize = 1_000;
const REPLY_CHARACTERS: usize = 20_000;
/// For an answer with recalled text. A person is waiting.
const RECALL_TIMEOUT: Duration = Duration::from_secs(5);
/// For seeing what a call has changed, before the next one can change more.
const LOOK_TIMEOUT: Duration = Duration::from_secs(20);
/// Giving up loses the event, and on a loaded machine even this small write can take seconds.
const SPOOL_TIMEOUT: Duration = Duration::from_secs(20);
/// For waking the engine, or starting it. The agent gives `SessionEnd` a second and a half.
const NUDGE_TIMEOUT: Duration = Duration::from_secs(1);

impl Hook {
    pub(crate) fn report(&self) -> Output {
        let what = match self.input.event.clone() {
            Event::SessionStart { fresh_context, compacted } => {
                return self.send(Happening::SessionStarted { fresh_context, compacted });
            }
            Event::Prompt { text, typed, report, .. } => {
                return self.send(Happening::Prompted { text: masking::text(&text, PROMPT_CHARACTERS), typed, report });
            }
            Event::SubagentStart => return self.send(Happening::SubagentStarted),
            Event::SubagentStop { transcript } => return self.send(Happening::SubagentStopped { transcript }),
            Event::AfterTool { call, error, output, duration, detached } => {
                let is_failed_command = error.is_some() && call.action().command().is_some();
                let is_known =
                    |path: &str| named_files::has(&self.client.home, &self.input.origin.session_id, path.as_ref());
                let may_recall = is_failed_command || call.action().path().is_some_and(is_known);
                let finished = Happening::ToolFinished {
                    error: error.map(|error| masking::text(&error, ERROR_CHARACTERS)),
                    started_at: duration.map(|duration| self.input.origin.at - duration),
                    detached,
                    output: if call.action().command().is_some() {
                        masking::ending(&output, OUTPUT_CHARACTERS)
                    } else {
                        String::new()
                    },
                    call: Box::new(masking::call(self.agent, &call, 500)),
                };
                if self.client.home.watching_marker(&self.input.origin.session_id).exists() {
                    return self.send_within(LOOK_TIMEOUT, finished);
                }
                // The guards need a withheld call's words, which the spool does not keep.
                return if may_recall || self.input.origin.withheld.from_records {
                    self.send(finished)
                } else {
                    self.spool_unless_awaited(finished)
                };
            }
            Event::ToolRefused { tool_use_id } => Happening::ToolRefused { tool_use_id },
            Event::DialogWaiting => Happening::DialogWaiting,
            Event::Interrupt { refused } => Happening::Interrupted { refused },
            Event::BeforeCompaction => Happening::Compacting,
            Event::Shown { text } => return self.pass_on(&text),
            Event::Stop { reply, was_sent_back } => return self.check_reply(&reply, was_sent_back),
            Event::SessionEnd => Happening::SessionEnded,
            Event::BeforeTool(_) | Event::BeforeSkillShell(_) | Event::PermissionDialog(_) | Event::Other => {
                return Output::default();
            }
        };
        self.spool(what)
    }

    /// The engine listens only while a reply could hold an edit back, or release one.
    fn pass_on(&self, text: &str) -> Output {
        let origin = &self.input.origin;
        if origin.agent_id.is_none() && self.client.home.listening_marker(&origin.session_id).exists() {
            self.send(Happening::Shown { text: masking::text(text, REPLY_CHARACTERS) });
        }
        Output::default()
    }

    /// Without an engine, the turn simply ends.
    fn check_reply(&self, reply: &str, was_sent_back: bool) -> Output {
        let (home, origin) = (self.client.home.clone(), self.input.origin.clone());
        let request =
            CheckReply { origin: origin.clone(), reply: masking::text(reply, REPLY_CHARACTERS), was_sent_back };
        self.watchdog.arm(RECALL_TIMEOUT, move || {
            spool::put(&home, &HookEvent { origin, what: Happening::Stopped }).ok();
            Output::default()
        });
        let answer = self.client.call(&request).map_or_else(|_| self.watchdog.give_up(), output);
        if answer.decision.is_none() {
            self.spool(Happening::Stopped);
        }
        answer
    }

    /// For events whose answer can reach the model: waits only if the engine has something to say.
    pub(crate) fn spool_unless_awaited(&self, what: Happening) -> Output {
        let origin = &self.input.origin;
        let has_messages = origin.agent_id.is_none() && self.client.home.messages_marker(&origin.session_id).exists();
        if has_messages { self.send(what) } else { self.spool(what) }
    }

    /// Spools the event, and wakes the engine without waiting for it.
    pub(crate) fn spool(&self, what: Happening) -> Output {
        self.watchdog.arm(SPOOL_TIMEOUT, Output::default);
        if let Err(error) = spool::put(&self.client.home, &HookEvent { origin: self.input.origin.clone(), what }) {
            eprintln!("taffrail-hook: cannot write to {}: {error}", self.client.home.spool().display());
        }
        self.watchdog.arm(NUDGE_TIMEOUT, Output::default);
        // If no engine can be started, the next one takes the event in.
        self.client.nudge().ok();
        Output::default()
    }

    fn send(&self, what: Happening) -> Output {
        self.send_within(RECALL_TIMEOUT, what)
    }

    /// Waits for the engine's answer. Without one, the event is spooled and recall is skipped.
    fn send_within(&self, timeout: Duration, what: Happening) -> Output {
        let event = HookEvent { origin: self.input.origin.clone(), what };
        let (home, unsent) = (self.client.home.clone(), event.clone());
        self.watchdog.arm(timeout, move || {
            spool::put(&home, &unsent).ok();
            let why = storage::problem(&home)
                .map_or_else(|| "Run `taffrail doctor` to see why.".to_owned(), |problem| problem.in_full());
            let text = format!(
                "Taffrail's engine is not answering, so nothing is recalled. Risky calls are still checked. {why}"
            );
            notice_once(&home, &unsent.origin.session_id, &text)
        });
        self.client.call(&event).map_or_else(|_| self.watchdog.give_up(), |reply| Output { decision: None, reply })
    }
}

/// The notice, unless it was already shown for this key.
pub(crate) fn notice_once(home: &Home, key: &str, text: &str) -> Output {
    let marked = files::create_private_dir(&home.notices())
        .and_then(|()| File::create_new(home.notices().join(&digest(key)[..24])));
    let was_shown = marked.is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists);
    if was_shown { Output::default() } else { Output::notice(text.to_owned()) }
}
