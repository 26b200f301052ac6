//! `claude -p`, which uses the login that the user already has.

use std::process::Stdio;

use serde_json::Value;
use taffrail_config::LlmSettings;
use taffrail_ipc::{Home, text};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Error, Question, Reply};

pub(crate) async fn ask(home: &Home, settings: &LlmSettings, question: &Question<'_>) -> Result<Reply, Error> {
    let path = settings.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    let program = which::which_in_global("claude", path).ok().and_then(|mut found| found.next());
    let mut command =
        Command::new(program.ok_or_else(|| Error::Settings("`claude` is not on the engine's PATH".to_owned()))?);
    // `--safe-mode` keeps out hooks, Taffrail's among them. `--bare` would too, but it breaks a subscription's login.
    command
        .args([
            "-p",
            "--safe-mode",
            "--strict-mcp-config",
            "--tools",
            "",
            "--no-session-persistence",
            "--output-format",
            "json",
        ])
        .args(["--model", settings.model.as_deref().unwrap_or("haiku")])
        .args(["--system-prompt", question.instructions, "--json-schema", &question.schema.to_string()])
        .envs(&settings.env)
        .current_dir(home.run())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let failed = |error: std::io::Error| Error::Provider(format!("claude: {error}"));
    let mut child = command.spawn().map_err(failed)?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(question.input.as_bytes()).await.map_err(failed)?;
    }
    let output = child.wait_with_output().await.map_err(failed)?;
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if !output.status.success() {
        let complaint = reply["result"].as_str().map_or_else(|| String::from_utf8_lossy(&output.stderr), Into::into);
        return Err(Error::Provider(format!("claude: {}", text::clip(&text::one_line(&complaint), 200))));
    }
    let kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
    Ok(Reply {
        answer: reply.get("structured_output").cloned(),
        tokens: kinds.iter().filter_map(|kind| reply["usage"][kind].as_u64()).sum(),
    })
}
