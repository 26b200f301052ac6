//! Running a program under a deadline.

use std::{
    io::{self, Read, Write},
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

/// What the command prints, if it succeeds by the deadline.
pub(crate) fn output_by(deadline: Instant, command: &mut Command, input: &[u8]) -> Option<Vec<u8>> {
    let output = finish_by(deadline, command.stderr(Stdio::null()), input).ok()?;
    output.status.success().then_some(output.stdout)
}

/// The same with its errors and its status.
pub fn run_by(deadline: Instant, command: &mut Command, input: &[u8]) -> io::Result<Output> {
    finish_by(deadline, command.stderr(Stdio::piped()), input)
}

/// Windows would open a console for each program that the engine starts.
pub fn without_window(command: &mut Command) -> &mut Command {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    command
}

/// At the deadline it is killed.
fn finish_by(deadline: Instant, command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = without_window(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if let Some((mut stdin, input)) = child.stdin.take().zip((!input.is_empty()).then(|| input.to_owned())) {
        thread::spawn(move || stdin.write_all(&input));
    }
    let (stdout, stderr) = (child.stdout.take().map(read_aside), child.stderr.take().map(read_aside));
    let stdout = stdout.and_then(|it| it.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok());
    let status = if stdout.is_some() { exit_by(deadline, &mut child)? } else { None };
    let Some((stdout, status)) = stdout.zip(status) else {
        child.kill().ok();
        child.wait()?;
        return Err(io::Error::new(io::ErrorKind::TimedOut, "it took too long"));
    };
    let stdout = stdout?;
    // A program that it has left running, such as a shared ssh connection, may keep this open.
    let stderr = stderr.filter(|_| !status.success()).and_then(|it| it.recv_timeout(Duration::from_secs(1)).ok()?.ok());
    Ok(Output { status, stdout, stderr: stderr.unwrap_or_default() })
}

/// A program that has closed its output is nearly always about to exit, so at first this does not sleep.
fn exit_by(deadline: Instant, child: &mut Child) -> io::Result<Option<ExitStatus>> {
    let eager_until = Instant::now() + Duration::from_millis(5);
    loop {
        let status = child.try_wait()?;
        match Instant::now() {
            _ if status.is_some() => return Ok(status),
            now if now < eager_until => thread::yield_now(),
            now if now < deadline => thread::sleep(Duration::from_millis(1)),
            _ => return Ok(None),
        }
    }
}

fn read_aside(mut stream: impl Read + Send + 'static) -> mpsc::Receiver<io::Result<Vec<u8>>> {
    let (finished, output) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = vec![];
        finished.send(stream.read_to_end(&mut bytes).map(|_| bytes))
    });
    output
}

#[cfg(unix)]
#[test]
fn the_deadline_holds_after_the_output_is_closed() {
    let run = |script: &str, millis: u64| {
        run_by(Instant::now() + Duration::from_millis(millis), Command::new("sh").args(["-c", script]), &[])
    };
    assert_eq!(run("exec sleep 30 >&-", 200).unwrap_err().kind(), io::ErrorKind::TimedOut);
    assert_eq!(run("echo a; exec sleep 0.1 >/dev/null", 20_000).unwrap().stdout, b"a\n");
}
