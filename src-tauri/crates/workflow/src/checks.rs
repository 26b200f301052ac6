//! Runs a check. Only the `taffrail` command does, so that it has the caller's environment and permissions.

use std::{
    io::{self, Read},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::{Duration, Instant},
};

use taffrail_model::{Check, CheckResult, Time};
use taffrail_redact::sanitise;

use crate::{prose::printable, strict::with_every_failure};

const DEFAULT_SECONDS: u64 = 300;
pub(crate) const LONGEST_SECONDS: u64 = 3600;
pub(crate) const OUTPUT_CHARACTERS: usize = 2000;
/// Far more than is shown, so that a secret is not cut in two before it is masked.
const KEPT_BYTES: usize = 16_384;
/// Room for the colour codes within an expected text.
const COLOUR_BYTES: usize = 256;
/// A process that has left the group can hold the pipe open for ever.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_secs(2);

/// Runs it in `folder`, and ends whatever it leaves running.
pub fn run(check: &Check, folder: &Path) -> CheckResult {
    let seconds = check.timeout_seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, LONGEST_SECONDS);
    let mut result = CheckResult { check: check.clone(), at: Time::now(), ..CheckResult::default() };
    result.gap = match observe(&mut result, folder, Duration::from_secs(seconds)) {
        Err(error) => format!("It could not be run: {error}."),
        Ok(_) if result.timed_out => format!("It timed out: it should have ended within {seconds} s."),
        Ok(_) if result.exit_code != Some(0) => format!("It should have exited with 0, but {}.", ending(&result)),
        Ok(Expected::Missing) => format!("Its output lacks {:?}.", check.expect.as_deref().unwrap_or_default()),
        Ok(Expected::Seen) => String::new(),
    };
    result.passed = result.gap.is_empty();
    result
}

/// How it ended, to follow "It".
pub(crate) fn ending(result: &CheckResult) -> String {
    match (result.timed_out, result.exit_code) {
        (true, _) => "timed out".to_owned(),
        (false, Some(code)) => format!("exited with {code}"),
        (false, None) => "ended without an exit code".to_owned(),
    }
}

/// At most the last `limit` characters, with an ellipsis for any that were cut.
pub(crate) fn tail(text: &str, limit: usize) -> String {
    match text.chars().count().saturating_sub(limit) {
        0 => text.to_owned(),
        extra => "…".chars().chain(text.chars().skip(extra + 1)).collect(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Missing,
    Seen,
}

struct Capture {
    end: Vec<u8>,
    expected: Expected,
}

impl Capture {
    /// Looks for `expect` as the output goes by, since most of it is not kept.
    fn take_in(&mut self, chunk: &[u8], expect: &str) {
        let from = self.end.len().saturating_sub(expect.len() + COLOUR_BYTES);
        self.end.extend_from_slice(chunk);
        if self.expected == Expected::Missing
            && without_colours(&String::from_utf8_lossy(&self.end[from..])).contains(expect)
        {
            self.expected = Expected::Seen;
        }
        self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
    }
}

fn observe(result: &mut CheckResult, folder: &Path, limit: Duration) -> io::Result<Expected> {
    let (mut reader, writer) = io::pipe()?;
    let mut command = shell(&result.check.command);
    command.current_dir(folder).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let started = Instant::now();
    let mut group = Group::start(command)?;

    let expect = result.check.expect.clone().unwrap_or_default();
    let expected = if expect.is_empty() { Expected::Seen } else { Expected::Missing };
    let capture = Arc::new(Mutex::new(Capture { end: vec![], expected }));
    let (filling, (finish, finished)) = (Arc::clone(&capture), mpsc::channel());
    thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            filling.lock().unwrap_or_else(PoisonError::into_inner).take_in(&chunk[..length], &expect);
        }
        finish.send(()).ok();
    });

    let status = loop {
        match group.shell.try_wait()? {
            None if started.elapsed() < limit => thread::sleep(Duration::from_millis(5)),
            status => break status,
        }
    };
    result.milliseconds = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
    result.timed_out = status.is_none();
    result.exit_code = status.and_then(|status| status.code());
    drop(group);
    finished.recv_timeout(LAST_OUTPUT_TIMEOUT).ok();
    let capture = capture.lock().unwrap_or_else(PoisonError::into_inner);
    let output = printable(&without_colours(&String::from_utf8_lossy(&capture.end)));
    result.output = tail(sanitise(&output).trim(), OUTPUT_CHARACTERS);
    Ok(capture.expected)
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(|it: char| it.is_ascii_alphabetic()).map_or(part, |(_, rest)| rest));
    [first].into_iter().chain(rest).collect()
}

/// A check's shell with all that it starts, which ends when this is dropped.
struct Group {
    shell: Child,
    /// Leads the process group, and kills it when its input closes. That happens even if this process is killed.
    #[cfg(unix)]
    leader: Child,
}

#[cfg(unix)]
impl Group {
    /// Takes the command, which holds the pipe's writing end until it is dropped.
    fn start(mut command: Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM TTIN TTOU; read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        match command.process_group(leader.id().cast_signed()).spawn() {
            Ok(shell) => Ok(Self { shell, leader }),
            Err(error) => leader.wait().and(Err(error)),
        }
    }

    fn kill(&mut self) {
        // Waiting closes its input.
        self.leader.wait().ok();
    }
}

#[cfg(windows)]
impl Group {
    fn start(mut command: Command) -> io::Result<Self> {
        Ok(Self { shell: command.spawn()? })
    }

    fn kill(&mut self) {
        if matches!(self.shell.try_wait(), Ok(None)) {
            Command::new("taskkill").args(["/T", "/F", "/PID", &self.shell.id().to_string()]).output().ok();
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        self.shell.kill().ok();
        self.shell.wait().ok();
    }
}

/// Neither a later line nor `| tail` may hide a failure. Other pipes are left alone, since `| grep -q` and `| head`
/// stop reading early, which fails the program before them.
fn strict_options(script: &str, is_bash: bool) -> Vec<&'static str> {
    let only_shows = |stage: &str| matches!(stage.split_whitespace().next(), Some("tail" | "tee" | "cat"));
    let pipes = script.replace("||", ";").replace("|&", "|");
    let mut options = if script.contains('\n') { vec!["-e"] } else { vec![] };
    if is_bash && pipes.contains('|') && pipes.split('|').skip(1).all(only_shows) {
        options.extend(["-o", "pipefail"]);
    }
    options
}

#[cfg(unix)]
fn shell(script: &str) -> Command {
    let bash = which::which("bash").ok();
    let mut command = Command::new(bash.as_deref().unwrap_or(Path::new("/bin/sh")));
    command.args(strict_options(script, bash.is_some())).arg("-c").arg(with_every_failure(script));
    command
}

/// Git Bash is found through git, because the `bash` on the path may be WSL's.
#[cfg(windows)]
fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let git = which::which("git").unwrap_or_default();
    let bash = git.ancestors().skip(1).take(3).map(|folder| folder.join("bin/bash.exe")).find(|bash| bash.is_file());
    let mut command = Command::new(bash.as_deref().unwrap_or(Path::new("cmd")));
    match bash {
        Some(_) => command.args(strict_options(script, true)).arg("-c").arg(with_every_failure(script)),
        None => command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{}\"", chained(script))),
    };
    command
}

/// cmd runs only the first line of its argument.
#[cfg(any(windows, test))]
fn chained(script: &str) -> String {
    script.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("&& ")
}

#[test]
fn cmd_is_given_every_line() {
    assert_eq!(chained("npm run build\r\n\r\n  npm test"), "npm run build&& npm test");
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn ran(command: &str, expect: Option<&str>, seconds: u64) -> CheckResult {
        let folder = tempfile::tempdir().unwrap();
        let (command, expect) = (command.to_owned(), expect.map(str::to_owned));
        run(&Check { command, expect, prediction: None, timeout_seconds: Some(seconds) }, folder.path())
    }

    #[test]
    fn a_pass_needs_the_exit_code_and_the_expected_text() {
        assert!(ran("echo ready >&2", Some("ready"), 60).passed);
        assert!(ran("printf '\\033[32m3\\033[0m passed'", Some("3 passed"), 60).passed);
        assert!(!ran("echo other", Some("ready"), 60).passed);
        let failed = ran("printf '\\033[31mready\\033[0m'; exit 3", Some("ready"), 60);
        assert_eq!((failed.passed, failed.exit_code, failed.output.as_str()), (false, Some(3), "ready"));
    }

    #[test]
    fn what_comes_after_a_failure_does_not_hide_it() {
        for command in ["false\ntrue", "false 2>&1 | tail -n 5", "false | tee log | cat"] {
            assert!(!ran(command, None, 60).passed, "{command}");
        }
        for command in ["yes | head -n 1", "yes | grep -q y", "false || true\ntrue", "false; test $? = 1"] {
            assert!(ran(command, None, 60).passed, "{command}");
        }
    }

    #[test]
    fn a_failure_after_not_or_before_and_counts_on_any_line() {
        for (command, exit_code) in [
            ("! true\ntrue", 1),
            ("sh -c 'exit 3' && true # é\ntrue", 3),
            ("false &&\n  true\ntrue", 1),
            ("! cat <<EOF\ntext\nEOF\ntrue", 1),
            ("if true; then\n  ! true\n  true\nfi", 1),
            ("for word in a b; do\n  ! test $word = a\ndone", 1),
            ("true\n! true; true", 1),
            ("check() {\n  ! true\n  true\n}\ncheck", 1),
            ("check() { false && true; true; }\ncheck", 1),
            ("case a in\n  a) true && true;;\nesac\ntest '! a; b' = \"! a; b\"", 0),
            ("true\n! true; test $? = 1", 0),
            ("mkdir a && cd a\n! false\ntest -d ../a", 0),
            ("cat > a <<EOF\n! true\nEOF\ntest \"$(cat a)\" = '! true'", 0),
            ("if false && true\nthen\n  false\nfi\ntrue", 0),
            ("false && exit 1\nfalse && { echo found; exit 1; }\ntrue", 0),
            ("! true\ntest $? = 1", 0),
        ] {
            assert_eq!(ran(command, None, 60).exit_code, Some(exit_code), "{command}");
        }
    }

    #[test]
    fn long_output_is_searched_but_not_kept() {
        let result = ran("echo ready; seq 100000", Some("ready"), 60);
        assert!(result.passed && result.output.ends_with("100000"));
        assert_eq!(result.output.chars().count(), OUTPUT_CHARACTERS);
    }

    #[test]
    fn nothing_keeps_it_waiting() {
        assert!(ran("cat; sleep 600 &", None, 60).passed);
        let late = ran("sleep 600 | cat", None, 1);
        assert_eq!((late.passed, late.timed_out, late.exit_code), (false, true, None));
    }
}
