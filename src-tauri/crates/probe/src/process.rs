use std::{
    io::{Read, Write},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Instant,
};

/// What the command prints, if it succeeds by the deadline. Otherwise it is killed.
pub(crate) fn output_by(deadline: Instant, command: &mut Command, input: &[u8]) -> Option<Vec<u8>> {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdin, mut stdout, input) = (child.stdin.take()?, child.stdout.take()?, input.to_owned());
    let (finished, output) = mpsc::channel();
    if input.is_empty() {
        drop(stdin);
    } else {
        thread::spawn(move || stdin.write_all(&input));
    }
    thread::spawn(move || {
        let mut bytes = vec![];
        finished.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
    });
    let output = output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    if output.is_err() {
        child.kill().ok();
    }
    child.wait().ok().filter(|status| status.success())?;
    output.ok()?.ok()
}
