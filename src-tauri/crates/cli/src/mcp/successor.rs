//! An agent keeps its MCP server for a whole session. After an upgrade, this one hands each call to the new binary.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use rmcp::model::{CallToolRequestParams, CallToolResult};
use serde_json::{Value, json};
use taffrail_home::Home;

use super::Server;

/// Set for the new binary, so that it hands nothing on if it is outdated too.
const IS_SUCCESSOR: &str = "TAFFRAIL_MCP_SUCCESSOR";

/// `None` while this binary is as new as the engine.
pub(super) fn hand_over(server: &Server, call: &CallToolRequestParams) -> Option<Result<CallToolResult>> {
    (env::var_os(IS_SUCCESSOR).is_none() && server.client.is_outdated()).then(|| ask(server, call))
}

fn ask(Server { client, project, agent }: &Server, call: &CallToolRequestParams) -> Result<CallToolResult> {
    let mut command = Command::new(client.installation.cli());
    command.args(["mcp", "--project"]).arg(project).env(IS_SUCCESSOR, "1").env(Home::VARIABLE, client.home.root());
    command.args(agent.iter().flat_map(|id| ["--agent", id.as_str()]));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("it has no streams")?;
    let about = json!({"name": "taffrail", "version": taffrail_model::VERSION});
    let greeting = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
    let call = json!({"name": call.name, "arguments": call.arguments});
    for message in [
        json!({"jsonrpc": "2.0", "id": "greeting", "method": "initialize", "params": greeting}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": "call", "method": "tools/call", "params": call}),
    ] {
        writeln!(input, "{message}")?;
    }
    let lines = BufReader::new(output).lines().map_while(Result::ok);
    let reply = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).find(|reply| reply["id"] == "call");
    drop(input);
    server.wait()?;
    let reply = reply.context("the upgraded Taffrail gave no answer")?;
    serde_json::from_value(reply["result"].clone()).with_context(|| reply["error"]["message"].to_string())
}
