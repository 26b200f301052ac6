//! Whether Claude Code is connected, and will run the hooks.

use std::{sync::mpsc, thread, time::Duration};

use taffrail_home::{Home, Installation};
use taffrail_model::Diagnosis;

use crate::claude_code::{program, switches::Switches};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

fn version_in_time() -> Option<[u32; 3]> {
    let (sender, version) = mpsc::channel();
    thread::spawn(move || sender.send(program::version(&program::find(None)?)?).ok());
    version.recv_timeout(VERSION_TIMEOUT).ok()
}

pub(super) fn program_version() -> Diagnosis {
    const NAME: &str = "claude";
    let Some(version) = version_in_time() else {
        let remedy = format!("Make sure that it is {} or later.", program::written(program::OLDEST_SAFE));
        return Diagnosis::note(
            NAME,
            "Claude Code's version is unknown, since `claude` cannot be run from here.",
            remedy,
        );
    };
    program::why_unsafe(version).map_or_else(
        || Diagnosis::ok(NAME, format!("Claude Code {} is new enough.", program::written(version))),
        |why| Diagnosis::trouble(NAME, format!("{why}."), "Run `claude update`."),
    )
}

pub(super) fn plugin(home: &Home, switches: &Switches) -> Diagnosis {
    let trouble = |detail: String| Diagnosis::trouble("plugin", detail, "Run `taffrail setup`.");
    if !switches.lists_plugin() {
        return trouble("Claude Code is not connected.".to_owned());
    }
    let copies = Installation::at(&home.plugin().join("bin"));
    let texts = [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json"].map(|name| home.plugin().join(name));
    if let Some(missing) = texts.into_iter().find(|path| !path.is_file()) {
        return trouble(format!("{} is missing.", missing.display()));
    }
    match crate::setup::binaries::check(&copies) {
        Ok(hook) => Diagnosis::ok("plugin", format!("Claude Code is connected, and {hook} runs.")),
        Err(problem) => trouble(format!("{problem}.")),
    }
}

pub(super) fn hooks(home: &Home, switches: &Switches) -> Diagnosis {
    if home.off_marker().exists() {
        return Diagnosis::trouble(
            "hooks",
            "Taffrail is off, so nothing is guarded or remembered.",
            "Run `taffrail on`.",
        );
    }
    switches.problem().unwrap_or_else(|| Diagnosis::ok("hooks", "No setting switches them off here."))
}
