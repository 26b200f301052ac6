//! Deciding, as an event happens, whose words it has and where they may go.

use std::io;

use taffrail_agents::{Agent, Event, HookInput};
use taffrail_home::withholding::{Pauses, Switch, Withholding};
use taffrail_model::{Action, Withheld};

use taffrail_redact::private_spans;

use crate::tool_check::Snapshot;

/// Sets the input's `withheld` and `typed`, and notes what a later reading of the transcript has to know.
pub fn decide(agent: &dyn Agent, input: &mut HookInput, snapshot: &Snapshot, is_off: bool) -> io::Result<()> {
    let Snapshot { home, checkout, config, controls } = snapshot;
    let (origin, is_paused) = (&mut input.origin, controls.capture_paused);
    let now = if is_off || is_paused || config.excludes(&checkout.setting_folders()) {
        Withheld::WHOLLY
    } else {
        Withheld { from_memory: !config.memory.capture, from_records: false }
    };
    let notes = Withholding::load(home, origin.transcript.as_deref().unwrap_or(origin.session_id.as_ref()));
    origin.withheld = now.and(notes.present());
    match &mut input.event {
        Event::Prompt { text, typed, typed_part, report } => {
            // One agent may have started another, or itself.
            let is_relayed =
                taffrail_agents::callers().any(|caller| caller.id() != agent.id() || agent.marks_only_its_shell());
            let is_replayed = is_relayed || agent.is_replayed(text, origin);
            *typed &= !is_replayed && !notes.is_scheduled(text);
            // A task's report goes on with the turn that began it.
            if report.is_none() {
                origin.withheld =
                    now.and(Withheld { from_memory: false, from_records: !private_spans(text).is_empty() });
            }
            notes.note_turn(Some(typed_part), origin.withheld)?;
            if is_replayed {
                notes.note_schedule(text)?;
            }
            let mut pauses = Pauses::load(home);
            pauses.note(home, Switch::Off, is_off).and_then(|()| pauses.note(home, Switch::Pause, is_paused))
        }
        Event::Stop { .. } | Event::Interrupt { .. } if now.from_memory => notes.note_turn(None, origin.withheld),
        Event::BeforeTool(call) | Event::AfterTool { call, .. } => {
            if origin.withheld != notes.present() {
                notes.note_turn(None, origin.withheld)?;
            }
            if let Action::Schedule { prompt } = call.action() { notes.note_schedule(prompt) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}
