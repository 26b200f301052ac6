//! Plays Claude Code's part towards the real hook and engine, on a project that it makes and removes.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};
use taffrail_agents::claude_code::demo::{self as events, HookOutput};
use taffrail_client::Client;
use taffrail_home::{Home, files};
use taffrail_model::{
    Answer, AnswerApproval, Channel, Decided, Decider, DiscardDemo, GetStatus, Ingest, Scope, Simulate, Undo, Watch,
    new_id,
};

use crate::console::Console;

const DECISION: &str = "We decided to store prices as integer cents, because floats round badly.";
const QUESTION: &str = "How do we store prices?";
const RISKY_COMMAND: &str = "rm -rf notes";

#[derive(Args)]
pub struct Demo {
    /// Show the question without waiting for an answer
    #[arg(long)]
    no_wait: bool,
}

struct Stage {
    client: Client,
    project: PathBuf,
    session: String,
}

impl Demo {
    pub fn run(self, console: &Console) -> Result<()> {
        let project = console.client.home.demo().join(new_id()).join("demo-shop");
        files::create_private_dir(&project.join("notes"))?;
        fs::write(project.join("notes/ideas.md"), "The only copy of a good idea.\n")?;
        let stage = Stage { client: console.client.scoped(Scope::Folder(project.clone())), project, session: new_id() };
        let played = stage
            .recall(console)
            .and_then(|recalled| Ok(json!({"recalled": recalled, "decision": stage.approval(console, self.no_wait)?})));
        stage.client.call(&DiscardDemo {})?;
        fs::remove_dir_all(stage.project.parent().unwrap_or(&stage.project))?;
        console.show(&played?, |_| {
            "\nThe throwaway project is gone. To connect Claude Code, run `taffrail setup`.".to_owned()
        })
    }
}

impl Stage {
    fn hook(&self, event: Value) -> Result<HookOutput> {
        let mut hook = Command::new(self.client.installation.hook())
            .env(Home::VARIABLE, self.client.home.root())
            .envs(events::unattended_environment(&self.project))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", self.client.installation.hook().display()))?;
        hook.stdin.take().context("the hook has no input")?.write_all(event.to_string().as_bytes())?;
        Ok(events::read_output(&hook.wait_with_output()?.stdout))
    }

    fn recall(&self, console: &Console) -> Result<String> {
        let conversation = self.project.with_file_name("conversation.json");
        fs::write(
            &conversation,
            json!([{"role": "user", "content": DECISION}, {"role": "assistant", "content": "Understood."}]).to_string(),
        )?;
        self.client.call(&Ingest { file: conversation, session_id: Some(new_id()) })?;
        console.say(&format!("1. Recall\nIn one conversation you say: {DECISION}\nIn the next you ask: {QUESTION}\nBefore it answers, Claude is told:\n"))?;
        let recalled = self.hook(events::prompt(&self.session, &self.project, QUESTION))?.context;
        let recalled = recalled.context("nothing was recalled. Is Taffrail off? See `taffrail status`")?;
        console.say(&recalled).map(|()| recalled)
    }

    fn approval(&self, console: &Console, no_wait: bool) -> Result<String> {
        console.say(&format!("\n2. Approval\nClaude wants to run: {RISKY_COMMAND}"))?;
        if console.can_ask() && !no_wait {
            self.review_in_terminal()?;
        }
        let is_reviewed = self.client.call(&GetStatus {})?.reviewers > 0 && !no_wait;
        let foreseen =
            self.client.call(&Simulate { command: Some(RISKY_COMMAND.to_owned()), ..Simulate::default() })?;
        if foreseen.decision.result == Decided::NoObjection {
            console.say("With your settings you are not asked, since the notes can be saved first.")?;
        } else if foreseen.decision.by == Decider::AwayMode {
            console.say("You are away, so you are not asked.")?;
        } else if is_reviewed {
            console.say("It waits for your answer: here, on the notification, in the tray or in the window.")?;
        } else {
            self.refuse_at_once()?;
        }
        let heard = self.hook(events::bash(&self.session, &self.project, RISKY_COMMAND))?;
        let reason = heard.reason.unwrap_or_default();
        match heard.decision.as_deref() {
            Some("ask") => console.say(&format!(
                "Nobody approved, so it does not run. In a terminal, Claude Code would ask you:\n  {reason}"
            ))?,
            Some("deny") => {
                console.say(&format!("Denied. The notes are untouched, and Claude is told:\n  {reason}"))?
            }
            _ => {
                fs::remove_dir_all(self.project.join("notes"))?;
                self.client.call(&Undo { apply: true, ..Undo::default() })?;
                let restored = fs::read_to_string(self.project.join("notes/ideas.md"))?;
                console.say(&format!(
                    "It runs, and the notes are gone. `taffrail undo` then brings them back:\n  {restored}"
                ))?;
            }
        }
        self.hook(events::session_end(&self.session, &self.project))?;
        Ok(heard.decision.unwrap_or_else(|| "none".to_owned()))
    }

    fn review_in_terminal(&self) -> Result<()> {
        let console = Console { client: self.client.clone(), folder: self.project.clone(), json: false };
        self.review(true, move |question| {
            if console.ask(&format!("{question} Approve?")).unwrap_or(false) { Answer::Approve } else { deny() }
        })
    }

    /// If the app is running the call would wait for it, so it is answered for the user.
    fn refuse_at_once(&self) -> Result<()> {
        self.review(false, |_| deny())
    }

    /// Answers this session's request from a thread, and returns once that is listening.
    fn review(&self, reviewer: bool, answer: impl FnOnce(&str) -> Answer + Send + 'static) -> Result<()> {
        let (client, session, updates) =
            (self.client.clone(), self.session.clone(), self.client.watch(&Watch { reviewer })?);
        let (listening, ready) = mpsc::channel();
        thread::spawn(move || {
            let mut requests =
                updates.inspect(|_| listening.send(()).unwrap_or_default()).flat_map(|update| update.approvals);
            let request = requests.find(|request| request.receipt.session_id.as_str() == session)?;
            client.call(&AnswerApproval { answer: answer(&request.question), id: request.id, via: Channel::Cli }).ok()
        });
        ready.recv().context("the engine went away")
    }
}

fn deny() -> Answer {
    Answer::Deny { reason: "Keep the notes.".to_owned() }
}
