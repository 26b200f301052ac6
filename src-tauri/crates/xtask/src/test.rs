use std::{env, process::Command};

use anyhow::Result;
use clap::ValueEnum;

use crate::{
    licences, python,
    shell::{self, cargo, command, root, target, tools},
    system::{self, Need, Proof},
};

const TAURI_DRIVER_VERSION: &str = "2.1.0";
/// Windows cannot replace a program while it runs.
const WORKSPACE: &[&str] = if cfg!(windows) { &["--workspace", "--exclude", "xtask"] } else { &["--workspace"] };

const FAULTS: &[Need] = &[
    Need(Proof::Program("faketime"), ["faketime", "libfaketime", "libfaketime"]),
    Need(Proof::Program("nsenter"), ["util-linux"; 3]),
];
pub const DATABASES: &[Need] = &[
    Need(Proof::Program("pg_ctlcluster"), ["postgresql", "postgresql-server", "postgresql"]),
    Need(Proof::Program("mariadbd"), ["mariadb-server-core", "mariadb-server", "mariadb"]),
    Need(Proof::Program("mariadb-dump"), ["mariadb-client", "mariadb", "mariadb-clients"]),
];
const TERMINAL: &[Need] = &[
    Need(Proof::Program("tmux"), ["tmux"; 3]),
    Need(Proof::Program("ip"), ["iproute2", "iproute", "iproute2"]),
    Need(Proof::Program("ps"), ["procps", "procps-ng", "procps-ng"]),
];
const DESKTOP: &[Need] = &[
    Need(Proof::Program("Xvfb"), ["xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"]),
    Need(Proof::Program("dbus-daemon"), ["dbus", "dbus-daemon", "dbus"]),
    Need(Proof::Program("dbus-send"), ["dbus", "dbus-tools", "dbus"]),
    Need(Proof::Program("dunst"), ["dunst"; 3]),
    Need(Proof::Program("xfce4-panel"), ["xfce4-panel"; 3]),
    Need(Proof::Path("/usr/share/fonts/truetype/dejavu"), ["fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu"]),
];
const WEB_DRIVER: &[Need] =
    &[Need(Proof::Program("WebKitWebDriver"), ["webkit2gtk-driver", "webkitgtk6.0", "webkitgtk-6.0"])];

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// rustfmt, clippy, ESLint, tsc, ruff, mypy and the dependencies' licences
    Lint,
    /// The crates' own tests
    Rust,
    /// The window's own tests
    Frontend,
    /// The real binaries and models
    Engine,
    /// Real Claude Code, against a scripted model
    Claude,
    /// The other real agents, against a scripted model
    Agents,
    /// The tray and notifications, under Xvfb
    Desktop,
    /// The real window, through tauri-driver
    Window,
}

pub fn run(only: Option<Suite>) -> Result<()> {
    system::require_node()?;
    system::install(system::APP_LIBRARIES)?;
    shell::npm_install("frontend")?;
    only.as_ref().map_or(Suite::value_variants(), std::slice::from_ref).iter().try_for_each(|suite| suite.run())
}

impl Suite {
    fn run(self) -> Result<()> {
        match self {
            Self::Lint => {
                shell::run(&mut cargo(&["fmt", "--all", "--check"]))?;
                licences::check()?;
                ["lint", "typecheck"].into_iter().try_for_each(frontend_script)?;
                [&["ruff", "check"][..], &["ruff", "format", "--check"], &["mypy"]]
                    .into_iter()
                    .try_for_each(|tool| shell::run(&mut python(tool)?))?;
                shell::run(&mut cargo(&[
                    "clippy",
                    "--locked",
                    "--workspace",
                    "--all-targets",
                    "--",
                    "--deny",
                    "warnings",
                ]))
            }
            Self::Rust => shell::run(cargo(&["test", "--locked"]).args(WORKSPACE)),
            Self::Frontend => frontend_script("test"),
            Self::Engine => {
                [FAULTS, DATABASES].into_iter().try_for_each(system::install).and_then(|()| end_to_end("engine"))
            }
            Self::Claude => {
                [TERMINAL, DATABASES].into_iter().try_for_each(system::install)?;
                shell::npm_install("tests")?;
                end_to_end("claude")
            }
            Self::Agents => shell::npm_install("tests").and_then(|()| end_to_end("agents")),
            Self::Desktop => system::install(DESKTOP).and_then(|()| end_to_end("desktop")),
            Self::Window => {
                system::install(DESKTOP)?;
                [WEB_DRIVER, DATABASES].into_iter().try_for_each(system::install)?;
                let tools = tools().display().to_string();
                shell::run(&mut cargo(&[
                    "install",
                    "tauri-driver",
                    "--locked",
                    "--debug",
                    "--version",
                    TAURI_DRIVER_VERSION,
                    "--root",
                    &tools,
                ]))?;
                end_to_end("window")
            }
        }
    }
}

fn frontend_script(name: &str) -> Result<()> {
    shell::run(command("npm", &["run", name]).current_dir(root().join("frontend")))
}

/// A module of the tests' own Python environment.
fn python(module: &[&str]) -> Result<Command> {
    let mut python = python::environment("python", "tests/requirements.txt")?;
    // Otherwise Windows reads and writes text in its own code page.
    python.env("PYTHONUTF8", "1").arg("-m").args(module);
    Ok(python)
}

fn end_to_end(mark: &str) -> Result<()> {
    // `--all-targets` builds with the same features as `cargo test`, so that nothing is compiled twice.
    shell::run(cargo(&["build", "--locked", "--all-targets"]).args(WORKSPACE))?;
    // Most tests wait more than they work. Those with a display share it.
    let workers = if ["desktop", "window"].contains(&mark) { "0" } else { "3" };
    let path = env::join_paths(
        [tools().join("bin")].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )?;
    shell::run(
        python(&["pytest", "--numprocesses", workers, "-m", mark])?
            .env("TAFFRAIL_BIN", target().join("debug"))
            .env("PATH", path),
    )
}
