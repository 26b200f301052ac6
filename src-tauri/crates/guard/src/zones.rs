//! What kind of place a path is.

use std::path::{Component, Path, PathBuf};

use taffrail_config::name_matches;

use crate::Scene;

/// Folder names that only tools fill.
const GENERATED: &[&str] = &[
    "node_modules",
    "__pycache__",
    ".venv",
    "venv",
    ".next",
    ".nuxt",
    ".turbo",
    ".svelte-kit",
    ".parcel-cache",
    ".vite",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".gradle",
    ".terraform",
    ".dart_tool",
    ".angular",
    ".cache",
    ".nyc_output",
    ".eggs",
    ".docusaurus",
    ".astro",
    ".output",
    ".expo",
    ".build",
    ".zig-cache",
    "zig-out",
    "bower_components",
    "DerivedData",
    "Pods",
    "htmlcov",
    "storybook-static",
    "playwright-report",
    "test-results",
    "dist-newstyle",
    ".stack-work",
    "CMakeFiles",
    ".ipynb_checkpoints",
    ".hypothesis",
];
/// Folder names that mean build output unless git tracks something in them.
const USUALLY_GENERATED: &[&str] =
    &["dist", "build", "_build", "target", "out", "obj", "coverage", "tmp", "temp", ".tmp", "_site"];
const LITTER_ENDINGS: &[&str] = &[
    ".DS_Store",
    "Thumbs.db",
    ".pyc",
    ".pyo",
    ".o",
    ".class",
    ".log",
    ".tmp",
    ".swp",
    ".orig",
    ".rej",
    ".tsbuildinfo",
    ".egg-info",
    ".eslintcache",
    ".coverage",
    "coverage.out",
    "nohup.out",
    ".pid",
];
const HOME_SECRETS: &[&str] = &[
    ".aws/credentials",
    ".aws/sso",
    ".netrc",
    ".git-credentials",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".gnupg",
    ".kube/config",
    ".docker/config.json",
    ".config/gh/hosts.yml",
    ".config/gcloud",
    ".azure",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".local/share/opencode/auth.json",
    ".password-store",
    ".vault-token",
    ".terraform.d/credentials.tfrc.json",
    "Library/Keychains",
    ".local/share/keyrings",
];
const HOME_STARTUP: &[&str] = &[
    ".bashrc",
    ".bash_profile",
    ".profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".config/fish/config.fish",
    ".ssh",
    ".gitconfig",
    ".config/autostart",
    ".config/systemd",
    "Library/LaunchAgents",
];
const SYSTEM: &[&str] =
    &["/etc", "/boot", "/bin", "/sbin", "/lib", "/usr", "/sys", "/proc", "/System", "/private/etc", "C:/Windows"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zone {
    /// `/dev/null` and its kin.
    Sink,
    Device,
    /// Taffrail's own data, or a repository's settings for it.
    Guard,
    /// Inside a temp folder, and no part of the project or the home folder.
    Temp,
    /// The project's `.git`, or something in it.
    Git,
    Project,
    /// The project's folder, or one that holds it.
    WholeProject,
    Outside,
}

impl Scene {
    pub(crate) fn zone(&self, path: &Path) -> Zone {
        if let Ok(device) = path.strip_prefix("/dev") {
            let name = device.to_string_lossy();
            let is_sink = ["null", "zero", "std", "tty", "fd/", "pts/", "tcp/", "udp/", "shm/", "full"]
                .iter()
                .any(|it| name.starts_with(it));
            return if is_sink { Zone::Sink } else { Zone::Device };
        }
        // The demo's project, for one, lies inside the data folder.
        let project_is_inside = self.project.starts_with(&self.taffrail_home) && path.starts_with(&self.project);
        if path.starts_with(&self.taffrail_home) && !project_is_inside || path.ends_with(".taffrail/config.json") {
            Zone::Guard
        } else if self.project.starts_with(path) {
            Zone::WholeProject
        } else if let Ok(inside) = path.strip_prefix(&self.project) {
            if inside.iter().any(|part| part == ".git") && self.build_folder(inside).is_none() {
                Zone::Git
            } else {
                Zone::Project
            }
        } else if self.is_temp(path) {
            Zone::Temp
        } else {
            Zone::Outside
        }
    }

    fn is_temp(&self, path: &Path) -> bool {
        // On macOS, `mktemp` uses the user's own folder for this whatever `$TMPDIR` says.
        let on_macos = ["/var/folders", "/private/var/folders"].iter().find_map(|root| path.strip_prefix(root).ok());
        let on_macos = on_macos.filter(|inside| inside.iter().nth(2).is_some_and(|name| name == "T"));
        let own_folder =
            on_macos.and_then(|inside| path.ancestors().nth(inside.iter().count() - 3)).map(Path::to_owned);
        self.temp_folders.iter().chain(&own_folder).any(|temp| {
            let is_home = self.home.starts_with(temp) && (path.starts_with(&self.home) || self.home.starts_with(path));
            path.starts_with(temp) && path != temp && !is_home && !self.taffrail_home.starts_with(path)
        })
    }

    /// The outermost folder on this relative path whose name says that it is build output, and
    /// whether the name leaves no doubt.
    pub(crate) fn build_folder(&self, relative: &Path) -> Option<(PathBuf, bool)> {
        let mut folder = PathBuf::new();
        relative.iter().find_map(|part| {
            folder.push(part);
            let name = part.to_str()?;
            let is_certain = is_generated_name(name, &self.config.guard.disposable);
            (is_certain || USUALLY_GENERATED.contains(&name)).then(|| (folder.clone(), is_certain))
        })
    }

    /// A path as a person would write it.
    pub(crate) fn show(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.project), path.strip_prefix(&self.home)) {
            (Ok(inside), _) if inside != Path::new("") => inside.display().to_string(),
            (_, Ok(inside)) => Path::new("~").join(inside).components().collect::<PathBuf>().display().to_string(),
            _ => path.display().to_string(),
        }
    }

    pub(crate) fn is_credential(&self, path: &Path) -> bool {
        let name = file_name(path);
        let is_private_key = path.iter().any(|part| part == ".ssh")
            && !name.ends_with(".pub")
            && !["config", "known_hosts", "authorized_keys"].iter().any(|it| name.starts_with(it));
        let in_home =
            path.strip_prefix(&self.home).is_ok_and(|inside| HOME_SECRETS.iter().any(|it| inside.starts_with(it)));
        is_private_key
            || in_home
            || path.starts_with("/etc/shadow")
            || path.starts_with(self.taffrail_home.join("keys"))
            || self
                .agents
                .iter()
                .any(|agent| !agent.credentials.is_empty() && path == agent.config_folder.join(agent.credentials))
    }

    /// Whether changing this file changes how the machine, a login or git behaves.
    pub(crate) fn is_system(&self, path: &Path) -> bool {
        if path.starts_with(&self.project) && self.project != self.home {
            return false;
        }
        let in_home = path.strip_prefix(&self.home).map(|inside| HOME_STARTUP.iter().any(|it| inside.starts_with(it)));
        self.is_credential(path)
            || in_home
                .unwrap_or_else(|_| SYSTEM.iter().any(|it| path.starts_with(it)) && !path.starts_with("/usr/local"))
    }

    /// Whether this is one of the files in which an agent's hooks can be switched off.
    pub(crate) fn is_agent_settings(&self, path: &Path) -> bool {
        let name = file_name(path);
        self.agents.iter().any(|agent| {
            let is_beside = |folder: &Path| folder == agent.config_folder || folder.ends_with(agent.project_folder);
            path.parent().is_some_and(is_beside) && agent.settings.iter().any(|it| name_matches(it, &name))
                || !name.is_empty() && name == agent.managed_settings
                || agent.plugin_lists.iter().any(|it| path == agent.config_folder.join(it))
        })
    }

    /// Whether an agent keeps its own plans and notes here.
    pub(crate) fn is_agent_scratch(&self, path: &Path) -> bool {
        self.agents.iter().any(|agent| agent.notes.iter().any(|it| path.starts_with(agent.config_folder.join(it))))
    }
}

/// Whether a folder of this name holds nothing but what a tool can make again.
pub fn is_generated_name(name: &str, configured: &[String]) -> bool {
    GENERATED.contains(&name) || name.starts_with("cmake-build-") || configured.iter().any(|it| it == name)
}

/// Whether a folder of this name is build output, provided that git tracks nothing in it.
pub fn is_usually_generated_name(name: &str) -> bool {
    USUALLY_GENERATED.contains(&name)
}

/// Whether a file's name, or a glob for names, means a by-product.
pub fn is_litter(name: &str) -> bool {
    LITTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A project's own secrets, which agents have everyday reasons to read.
pub fn is_dotenv(path: &Path) -> bool {
    let name = file_name(path);
    name == ".env"
        || name.starts_with(".env.") && !["example", "sample", "template", "dist"].iter().any(|it| name.ends_with(it))
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Resolves `.` and `..` without looking at the disk.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}
