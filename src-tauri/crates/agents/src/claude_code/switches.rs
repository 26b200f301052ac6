//! Claude Code's settings that keep the plugin's hooks from running.

use std::path::{Path, PathBuf};

use serde_json::Value;
use taffrail_home::files;
use taffrail_model::Diagnosis;

pub const PLUGIN_ID: &str = "taffrail@taffrail";

const MANAGED: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// The settings files that apply in a project, strongest first.
pub struct Switches(Vec<(PathBuf, Value)>);

impl Switches {
    /// A file that is missing or is not JSON sets nothing.
    pub fn read(config_folder: &Path, project: Option<&Path>) -> Self {
        let in_project = project
            .into_iter()
            .flat_map(|it| [".claude/settings.local.json", ".claude/settings.json"].map(|name| it.join(name)));
        let paths = [PathBuf::from(MANAGED)].into_iter().chain(in_project).chain([config_folder.join("settings.json")]);
        let read = |path: PathBuf| {
            let settings = serde_json::from_str(&files::read_text(&path).ok()?).ok()?;
            Some((path, settings))
        };
        Self(paths.filter(|path| path.is_file()).filter_map(read).collect())
    }

    /// The file that decides a switch, and how.
    fn decided(&self, pointer: &str) -> Option<(&Path, bool)> {
        self.0.iter().find_map(|(path, settings)| Some((path.as_path(), settings.pointer(pointer)?.as_bool()?)))
    }

    fn plugin(&self) -> Option<(&Path, bool)> {
        self.decided(&format!("/enabledPlugins/{PLUGIN_ID}"))
    }

    pub fn lists_plugin(&self) -> bool {
        self.plugin().is_some()
    }

    /// What silences the hooks, if anything does.
    pub fn problem(&self) -> Option<Diagnosis> {
        let (path, setting) =
            match (self.decided("/disableAllHooks"), self.decided("/allowManagedHooksOnly"), self.plugin()) {
                (Some((path, true)), ..) => (path, "\"disableAllHooks\": true".to_owned()),
                (_, Some((path, true)), _) if path == Path::new(MANAGED) => {
                    (path, "\"allowManagedHooksOnly\": true".to_owned())
                }
                (.., Some((path, false))) => {
                    let detail = format!(
                        "The plugin is switched off by {}, so nothing is guarded or remembered.",
                        path.display()
                    );
                    return Some(Diagnosis::trouble(
                        "hooks",
                        detail,
                        format!("Set \"{PLUGIN_ID}\" to true there, under enabledPlugins."),
                    ));
                }
                _ => return None,
            };
        let detail = format!("Hooks are switched off by {}, so nothing is guarded or remembered.", path.display());
        Some(Diagnosis::trouble("hooks", detail, format!("Remove {setting} from that file.")))
    }
}
