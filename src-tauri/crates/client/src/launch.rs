//! Starting the engine, detached and exactly once.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File},
    io,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use taffrail_home::{Home, Installation, files};
use taffrail_ipc::transport;

use crate::Error;

const TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(3);

const INHERITED_NAMES: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "PATH",
    "LANG",
    "LANGUAGE",
    "TZ",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    "USERPROFILE",
    "USERNAME",
    "APPDATA",
    "LOCALAPPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "WINDIR",
    "PATHEXT",
    "COMSPEC",
    "TEMP",
    "TMP",
];
const INHERITED_PREFIXES: &[&str] = &["LC_", "XDG_", "HF_", "TAFFRAIL_"];

/// Whether the engine may see this variable. Hooks inherit the agent's keys and tokens; the engine must not.
pub fn is_inherited(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    let allowed = INHERITED_NAMES.contains(&name.as_str()) || INHERITED_PREFIXES.iter().any(|it| name.starts_with(it));
    allowed && !name.ends_with("_TOKEN")
}

/// Returns once an engine serves, starting one if need be.
pub(crate) fn connect_or_start(home: &Home, installation: &Installation) -> Result<transport::Stream, Error> {
    if let Ok(stream) = transport::connect(home) {
        return Ok(stream);
    }
    start(home, installation, || transport::connect(home).ok())
}

/// Spawns an engine unless `serving` holds already, then waits for it to. Racing callers queue on a
/// lock, so only the first spawns.
pub(crate) fn start<T>(home: &Home, installation: &Installation, serving: impl Fn() -> Option<T>) -> Result<T, Error> {
    let attempt = || -> io::Result<T> {
        files::create_private_dir(&home.run())?;
        let turn = files::open_lock(&home.run().join("start.lock"))?;
        turn.lock()?;
        if let Some(found) = serving() {
            return Ok(found);
        }
        let complaints = home.run().join("start.log");
        spawn(home, installation, File::create(&complaints)?)?;
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            thread::sleep(POLL);
            if let Some(found) = serving() {
                return Ok(found);
            }
            let complaint = fs::read_to_string(&complaints)?;
            if complaint.ends_with('\n') {
                return Err(io::Error::other(complaint.trim().trim_start_matches("error: ").to_owned()));
            }
        }
        Err(io::Error::other(format!("it did not answer in time; see {}", home.logs().display())))
    };
    attempt().map_err(|error| Error::Start(error.to_string()))
}

/// Whether some process holds the engine's lock.
pub fn is_engine_alive(home: &Home) -> bool {
    File::open(home.engine_lock()).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

fn spawn(home: &Home, installation: &Installation, complaints: File) -> io::Result<()> {
    let mut command = Command::new(installation.cli());
    command
        .args(["engine", "run"])
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| is_inherited(name)))
        .env(Home::VARIABLE, home.root())
        .current_dir(home.root())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(complaints);
    spawn_detached(&mut command)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", installation.cli().display())))
}

/// The agent kills a timed-out hook's descendants, even in a new session. A double fork escapes that.
#[cfg(unix)]
fn spawn_detached(command: &mut Command) -> io::Result<()> {
    use std::os::unix::process::CommandExt;

    // SAFETY: between fork and exec this calls only `setsid`, `fork` and `_exit`, which are async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
    command.spawn()?.wait().map(drop)
}

#[cfg(windows)]
fn spawn_detached(command: &mut Command) -> io::Result<()> {
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    taffrail_ipc::windows::keep_standard_streams_from_children();
    let flags = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
    // A job object may forbid breaking away.
    let broken_away = command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn();
    broken_away.or_else(|_| command.creation_flags(flags).spawn()).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tokens_stay_behind() {
        for name in ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "GITHUB_TOKEN", "HF_TOKEN", "LD_PRELOAD"] {
            assert!(!is_inherited(name.as_ref()), "{name}");
        }
        for name in ["PATH", "https_proxy", "HF_HOME", "XDG_CACHE_HOME", "LC_ALL"] {
            assert!(is_inherited(name.as_ref()), "{name}");
        }
    }
}
