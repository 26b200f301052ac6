//! `claude -p`, which uses the login that the user already has.

use std::process::Stdio;

use serde_json::Value;
use taffrail_config::LlmSettings;
use taffrail_home::Home;
use taffrail_model::text;
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Error, Question, Reply};

pub(crate) async fn ask(home: &Home, settings: &LlmSettings, question: &Question<'_>) -> Result<Reply, Error> {
    let program = taffrail_agents::claude_code::program::find(settings.env.get("PATH").map(Into::into));
    let missing = || Error::Settings("cannot find `claude`; add its folder to PATH in `llm.env`".to_owned());
    let mut command = Command::new(program.ok_or_else(missing)?);
    let failed = |error: std::io::Error| Error::Provider(format!("claude: {error}"));
    // An argument cannot hold a line break on its way through `claude.cmd`.
    let instructions = tempfile::NamedTempFile::new_in(home.run()).map_err(failed)?.into_temp_path();
    std::fs::write(&instructions, question.instructions).map_err(failed)?;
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
        .args(["--json-schema", &question.schema.to_string(), "--system-prompt-file"])
        .arg(&instructions)
        .envs(&settings.env)
        .current_dir(home.run())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(failed)?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(question.input.as_bytes()).await.map_err(failed)?;
    }
    let output = child.wait_with_output().await.map_err(failed)?;
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if !output.status.success() || reply["is_error"] == true {
        let complaint = reply["result"]
            .as_str()
            .or(reply["errors"][0].as_str())
            .map_or_else(|| String::from_utf8_lossy(&output.stderr), Into::into);
        return Err(Error::Provider(format!("claude: {}", text::clip(&text::one_line(&complaint), 200))));
    }
    let kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
    Ok(Reply {
        answer: reply.get("structured_output").cloned(),
        tokens: kinds.iter().filter_map(|kind| reply["usage"][kind].as_u64()).sum(),
    })
}
