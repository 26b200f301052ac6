//! The terminal, and the engine behind it.

use std::{
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use taffrail_client::Client;
use taffrail_home::files;
use taffrail_ipc::Call;
use taffrail_model::text::visible_lines;

/// Quicker work shows no progress.
const QUIET_WAIT: Duration = Duration::from_millis(500);
const SPINNER_TICK: Duration = Duration::from_millis(120);

pub struct Console {
    pub client: Client,
    pub folder: PathBuf,
    pub json: bool,
}

impl Console {
    /// Makes the call and shows its reply.
    pub fn report<C: Call>(&self, call: &C, as_text: impl FnOnce(&C::Reply) -> String) -> Result<()> {
        self.show(&with_spinner("Working", || self.client.call(call))?, as_text)
    }

    pub fn show<T: Serialize>(&self, value: &T, as_text: impl FnOnce(&T) -> String) -> Result<()> {
        if self.json {
            Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
        } else {
            self.say(&as_text(value))
        }
    }

    /// Text for a person, in which nothing remembered can steer the terminal. Silent under `--json`.
    pub fn say(&self, text: &str) -> Result<()> {
        if !self.json && !text.is_empty() {
            writeln!(io::stdout(), "{}", visible_lines(text))?;
        }
        Ok(())
    }

    pub fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal()
    }

    pub fn ask(&self, question: &str) -> Result<bool> {
        eprint!("{} [y/N] ", visible_lines(question));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    /// Fails unless `--yes` was given or the user agrees now.
    pub fn confirm(&self, yes: bool, question: &str) -> Result<()> {
        match (yes, self.can_ask()) {
            (true, _) => Ok(()),
            (_, true) if self.ask(question)? => Ok(()),
            (_, true) => bail!("nothing was changed"),
            (_, false) => bail!("{question} Pass --yes to go ahead"),
        }
    }
}

/// In a terminal, shows that long work is going on. The work must print nothing.
pub fn with_spinner<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |span| ended.recv_timeout(span) == Err(RecvTimeoutError::Timeout);
            if goes_on(QUIET_WAIT) {
                let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("a valid template");
                let spinner = ProgressBar::new_spinner().with_style(style).with_message(message);
                while goes_on(SPINNER_TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}

/// A file's text, or standard input's for `-`.
pub fn read_input(file: &Path) -> Result<String> {
    if file != Path::new("-") {
        return files::read_text(file).with_context(|| format!("cannot read {}", file.display()));
    }
    let mut text = String::new();
    io::stdin().read_to_string(&mut text).context("cannot read standard input")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads an argument as the word by which a wire enum is written in JSON, in any letter case.
pub fn word<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    let read = |text: String| serde_json::from_value(text.replace('-', "_").into());
    read(text.to_uppercase()).or_else(|_| read(text.to_lowercase())).map_err(|error| error.to_string())
}

/// One line or paragraph for each item, or `empty`.
pub fn lines<T>(items: &[T], empty: &str, line: impl Fn(&T) -> String) -> String {
    if items.is_empty() { empty.to_owned() } else { items.iter().map(line).collect::<Vec<_>>().join("\n") }
}
