//! The binary that an agent runs for every hook event.
//!
//! It judges shell on its own side and leaves harmless events in the spool, so that most calls never
//! wait for the engine. It prints at most one answer, and exits 0 unless its input is unreadable.
//! It starts for every call, so it links no async runtime, store or model.

mod events;
mod masking;
mod tool_check;
mod watchdog;
mod withholding;

use std::{
    env,
    error::Error,
    io::{self, Read, Write},
    path::Path,
    process::ExitCode,
    sync::mpsc,
    thread,
    time::Duration,
};

use taffrail_agents::{Agent, Event, HookInput, Output};
use taffrail_client::Client;
use taffrail_config::Policy;
use taffrail_model::{Introduce, Scope, VERSION};
use taffrail_probe::{Case, Checkout};
use tool_check::Snapshot;
use watchdog::Watchdog;

const USAGE: &str = "it takes no arguments but an agent's id. That agent runs it with a hook event on standard input";
const INTRODUCTION_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_INPUT_BYTES: u64 = 128 << 20;

/// One event, and the means to answer it.
struct Hook {
    agent: &'static dyn Agent,
    client: Client,
    input: HookInput,
    snapshot: Snapshot,

    watchdog: Watchdog,
}

fn main() -> ExitCode {
    let result = match env::args().nth(1).as_deref() {
        None => answer_event(None),
        Some(Case::SUBCOMMAND) => analyse_for_parent(),
        Some("--version") => writeln!(io::stdout(), "taffrail-hook {VERSION}").map_err(Into::into),
        Some(id) => taffrail_agents::find(id).map_or(Err(USAGE.into()), |agent| answer_event(Some(agent))),
    };
    // Not 2, which would drop a prompt. With `onFailure: block`, 1 stops a tool call and nothing else.
    result.map_or_else(
        |error| {
            eprintln!("taffrail-hook: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn read_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        return Err(io::Error::other(format!("the input is over the limit of {} MiB", MAX_INPUT_BYTES >> 20)));
    }
    Ok(bytes)
}

fn answer_event(named: Option<&'static dyn Agent>) -> Result<(), Box<dyn Error>> {
    let (client, json) = (Client::from_env()?, read_input()?);
    let variable = |name: &str| env::var(name).ok();
    let agent = match named.ok_or_else(|| taffrail_agents::ALL.iter().find(|agent| agent.has_sent(&json, &variable))) {
        Ok(agent) => agent,
        // Its own hook judges this event.
        Err(Some(sender)) if client.home.agent_record(sender.id()).exists() => return Ok(()),
        Err(sender) => sender.copied().unwrap_or(taffrail_agents::DEFAULT),
    };
    let is_off = client.home.off_marker().exists();
    let mut input = match agent.read_event(&json, &variable) {
        Err(_) if is_off => return Ok(()),
        input => input?,
    };
    if input.event == Event::Other {
        return Ok(());
    }
    // The agent's project folder stays the same when the session enters a worktree.
    if input.cwd != input.origin.project_folder
        && let Some(worktree) = Checkout::around(&input.origin.project_folder).sibling_around(&input.cwd)
    {
        input.origin.project_folder = worktree.root;
    }
    let mut checkout = Checkout::of_project(&client.home, &input.origin.project_folder);
    let is_guarded = matches!(input.event, Event::Prompt { .. } | Event::BeforeTool(_) | Event::BeforeSkillShell(_));
    if !is_off && is_guarded && is_new(&client, &checkout) {
        introduce(&client, &input.origin.project_folder);
        checkout = Checkout::of_project(&client.home, &input.origin.project_folder);
    }
    let snapshot = Snapshot::load(&client.home, checkout);
    if let Err(error) = withholding::decide(agent, &mut input, &snapshot, is_off) {
        eprintln!("taffrail-hook: cannot write to {}: {error}", client.home.withheld().display());
    }
    if is_off {
        return Ok(());
    }
    if matches!(input.event, Event::SessionStart { .. } | Event::Prompt { .. }) {
        taffrail_client::upgrade::follow(&client);
    }
    let client = client.scoped(Scope::Folder(input.origin.project_folder.clone()));
    let hook = Hook { watchdog: Watchdog::start(agent, &input.name), agent, client, input, snapshot };
    let output = match &hook.input.event {
        _ if hook.client.installation.is_removed() => hook.removal_notice(),
        Event::BeforeTool(call) => hook.check_tool(call, false),
        Event::BeforeSkillShell(call) => hook.check_tool(call, true),
        Event::PermissionDialog(call) => hook.answer_dialog(call),
        _ => hook.report(),
    };
    hook.watchdog.finish(output)
}

fn is_new(client: &Client, checkout: &Checkout) -> bool {
    !client.home.project_policy(&checkout.main_root()).exists()
        && client.home.project_index().exists()
        && !client.installation.is_removed()
}

/// A folder that is new to the engine may be a moved project or another clone, whose orders and settings hold here.
fn introduce(client: &Client, folder: &Path) {
    let (client, folder, (sender, answer)) =
        (client.scoped(Scope::Folder(folder.to_owned())), folder.to_owned(), mpsc::channel());
    thread::spawn(move || sender.send(client.call(&Introduce { folder }).is_ok()));
    answer.recv_timeout(INTRODUCTION_TIMEOUT).ok();
}

impl Hook {
    fn removal_notice(&self) -> Output {
        if !matches!(self.input.event, Event::SessionStart { .. } | Event::Prompt { .. } | Event::BeforeTool(_)) {
            return Output::default();
        }
        let (id, home) = (self.agent.id(), &self.client.home);
        let remedy = if id == taffrail_agents::DEFAULT.id() {
            " `claude plugin uninstall taffrail` removes them.".to_owned()
        } else if home.agent_record(id).exists() {
            let copy = env::current_exe().unwrap_or_default().with_file_name("taffrail");
            format!(" `{} uninstall --agent {id}` removes them.", copy.display())
        } else {
            String::new()
        };
        let text = format!("Taffrail is no longer installed, so its hooks do nothing.{remedy}");
        let mut output = events::notice_once(home, &format!("removed {id}"), &text);
        if !self.agent.shows_notices() {
            output.reply.context = output.reply.notice.take().map(|text| format!("Tell the user: {text}"));
        }
        output
    }
}

/// If the parser overflows this stack or runs too long, only this process ends.
fn analyse_for_parent() -> Result<(), Box<dyn Error>> {
    let case: Case = serde_json::from_slice(&read_input()?)?;
    let home = Client::from_env()?.home;
    let watchdog = Watchdog::start(taffrail_agents::DEFAULT, "");
    // In case the parent is gone, and cannot kill it.
    watchdog.arm(case.timeout() + Duration::from_secs(1), Output::default);
    let analyse = move || {
        let checkout = Checkout::of_project(&home, &case.project_folder);
        case.analyse(&home, &checkout, Policy::load(&home).config_in(&checkout.root).0)
    };
    let analysis =
        thread::Builder::new().stack_size(64 << 20).spawn(analyse)?.join().map_err(|_| "the analysis failed")?;
    Ok(serde_json::to_writer(io::BufWriter::new(io::stdout()), &analysis)?)
}
