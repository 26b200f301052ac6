//! Deciding, as an event happens, whose words it has and where they may go.

use std::io;

use taffrail_config::Policy;
use taffrail_host::{
    authors,
    event::{Event, HookInput, is_task_notification},
    transcript::typed_part,
};
use taffrail_ipc::{
    Home,
    withholding::{Pauses, Switch, Withheld, Withholding},
};
use taffrail_probe::Checkout;
use taffrail_redact::private_spans;

/// Sets the input's `withheld` and `typed`, and notes what a later reading of the transcript has to know.
pub fn decide(input: &mut HookInput, home: &Home, is_off: bool) -> io::Result<()> {
    let origin = &mut input.origin;
    let (policy, checkout) = (Policy::load(home), Checkout::of_project(home, &origin.project_folder));
    let (config, is_paused) = (policy.config_in(&checkout.root).0, policy.controls.capture_paused);
    let now = if is_off || is_paused || config.excludes(&checkout.setting_folders()) {
        Withheld::WHOLLY
    } else {
        Withheld { from_memory: !config.memory.capture, from_records: false }
    };
    let notes = Withholding::load(home, origin.transcript.as_deref().unwrap_or(origin.session_id.as_ref()));
    origin.withheld = now.and(notes.present());
    match &mut input.event {
        Event::Prompt { text, typed } => {
            let is_durable_task = authors::is_durable_task(text, &origin.project_folder);
            *typed &= !is_durable_task && !notes.is_scheduled(text);
            // A task's report goes on with the turn that began it.
            if !is_task_notification(text) {
                origin.withheld =
                    now.and(Withheld { from_memory: false, from_records: !private_spans(text).is_empty() });
            }
            notes.note_turn(Some(typed_part(text)), origin.withheld)?;
            if is_durable_task {
                notes.note_schedule(text)?;
            }
            let mut pauses = Pauses::load(home);
            pauses.note(home, Switch::Off, is_off).and_then(|()| pauses.note(home, Switch::Pause, is_paused))
        }
        Event::Stop { .. } | Event::Interrupt { .. } if now.from_memory => notes.note_turn(None, origin.withheld),
        Event::BeforeTool(call) | Event::AfterTool { call, .. } => {
            authors::scheduled_by(call).map_or(Ok(()), |prompt| notes.note_schedule(prompt))
        }
        _ => Ok(()),
    }
}
