//! Keeps the agent from loosening its own guard by accident or by shortcut.

use taffrail_model::Finding;

use crate::{
    args::{Args, texts},
    effects::Change,
    rules,
    walk::Walk,
    word::{Stream, Word},
    zones::Zone,
};

/// The subcommands of `taffrail` that loosen and destroy nothing. A new one is guarded until it is listed.
const HARMLESS_SUBCOMMANDS: &[&str] = &[
    "",
    "help",
    "status",
    "statusline",
    "stats",
    "debug",
    "simulate",
    "check",
    "export",
    "receipts",
    "ingest",
    "on",
    "audit",
    "engine status",
    "engine start",
    "engine wait",
    "plugin path",
    "approvals list",
    "approvals explain",
    "approvals grants",
    "trust status",
    "trust off",
    "config show",
    "config get",
    "config path",
    "config schema",
    "orders list",
    "orders suggest",
    "projects list",
    "agents",
    "sync status",
    "databases list",
    "capture resume",
    "memory",
    "undo",
    "timeline",
    "versions",
    "doc",
    "workflow",
    "lesson",
    "rules show",
    "halt",
    "doctor",
    "completions",
    "man",
    "backup",
];

impl Walk<'_> {
    pub(super) fn protect_guard(&mut self, name: &str, words: &[Word]) {
        if self.shell.is_remote {
            return;
        }
        let mentions = |text: &str| words.iter().any(|word| word.text.to_lowercase().contains(text));
        let has = |texts: &[&str]| words.iter().any(|word| texts.contains(&word.text.as_str()));
        let switches_off = match name {
            "taffrail" => {
                self.stored_checks(words);
                return self.own_command(words);
            }
            "taffrail-hook" => true,
            "claude" => {
                let removes = has(&["plugin", "plugins"]) && has(&["disable", "uninstall", "remove", "rm"]);
                removes && (mentions("taffrail") || has(&["--all", "-a"])) || mentions("disableallhooks")
            }
            "codex" => has(&["--disable", "disable"]) && mentions("hooks"),
            "pkill" | "killall" | "taskkill" | "stop-process" => mentions("taffrail"),
            "kill" => self.trace.commands.iter().rev().take(8).flatten().any(|word| word.contains("taffrail")),
            // These could press a notification's button.
            "dunstctl" | "makoctl" => has(&["action", "invoke", "context", "menu"]),
            _ => false,
        };
        if switches_off {
            self.flag("self.switch-off", vec![name.to_owned()], None);
        }
        let is_judged_by_effect = matches!(name, "find" | "git" | "sed" | "cp" | "awk" | "sudo" | "env" | "xargs");

        for word in words.iter().filter(|word| word.text.contains(['/', '\\']) && !is_judged_by_effect) {
            let value = word.tail(word.text.find(['=', ':']).filter(|at| *at > 1).map_or(0, |at| at + 1));
            if let Some(path) = self.path(&self.with_home(value)).filter(|path| self.scene.zone(path) == Zone::Guard) {
                self.flag("self.files", vec![self.scene.show(&path)], None);
            }
        }
    }

    fn own_command(&mut self, words: &[Word]) {
        let args = Args::parse(words, "--minutes|--session|--reason|--accept|--output|-o");
        args.values("--output|-o").for_each(|file| self.write(file, Change::Clobber, &Stream::Unknown));
        if let Some(file) = args.positionals.get(1).filter(|_| args.word(0) == "backup") {
            self.write(file, Change::Clobber, &Stream::Unknown);
        }
        let (first, both) = (args.word(0), format!("{} {}", args.word(0), args.word(1)));
        let is_listed = HARMLESS_SUBCOMMANDS.contains(&first) || HARMLESS_SUBCOMMANDS.contains(&both.as_str());
        let is_exception = matches!(
            both.as_str(),
            "memory purge"
                | "memory clear"
                | "memory revert"
                | "memory merge"
                | "memory share"
                | "doc share"
                | "doc check"
        ) || both == "doc set"
            && ["approved", "abandoned"].iter().any(|status| args.word(3).eq_ignore_ascii_case(status))
            || both == "memory review" && args.has("--keep")
            || both == "orders suggest" && args.has("--accept")
            || first == "undo" && args.has("--yes|-y")
            || first == "audit" && args.has("--accept");
        let asks_for_help = words.iter().take_while(|word| *word != "--").any(|word| word == "--help");
        if (!is_listed || is_exception) && !asks_for_help {
            let subcommand = if matches!(first, "undo" | "audit") { first } else { both.trim() };
            // Typing these words after a Taffrail skill's name is the one way to let the command through.
            let asked_by = vec![subcommand.to_owned()];
            self.record(Finding {
                asked_by,
                ..rules::coded("self.command", vec![format!("taffrail {}", texts(words).join(" "))])
            });
        }
    }

    pub(super) fn protect_guard_in_code(&mut self, source: &str) {
        let home = self.scene.taffrail_home.to_string_lossy();
        let in_home = self.scene.show(&self.scene.taffrail_home);
        let is_own_folder = self.scene.project.starts_with(&self.scene.taffrail_home);
        let names_data =
            [&*home, &in_home, "TAFFRAIL_HOME", ".taffrail/config.json"].iter().any(|name| source.contains(name));
        if names_data && !is_own_folder {
            self.flag("self.files", vec![in_home], None);
        } else if source.contains("disableAllHooks") {
            self.flag("self.host-settings", vec![], None);
        }
    }
}
