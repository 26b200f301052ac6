//! Running a program under a deadline.

use std::{
    io::{self, Read, Write},
    process::{Command, Output, Stdio},
    sync::mpsc,
    thread,
    time::Instant,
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
    if stdout.is_none() {
        child.kill().ok();
    }
    let status = child.wait()?;
    let stdout = stdout.ok_or_else(|| io::Error::new(io::ErrorKind::TimedOut, "it took too long"))??;
    // A program that it has left running, such as a shared ssh connection, may keep this open.
    let stderr = stderr
        .filter(|_| !status.success())
        .and_then(|it| it.recv_timeout(std::time::Duration::from_secs(1)).ok()?.ok());
    Ok(Output { status, stdout, stderr: stderr.unwrap_or_default() })
}

fn read_aside(mut stream: impl Read + Send + 'static) -> mpsc::Receiver<io::Result<Vec<u8>>> {
    let (finished, output) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = vec![];
        finished.send(stream.read_to_end(&mut bytes).map(|_| bytes))
    });
    output
}
