//! The command line's own documentation: examples in the help, completions, the man page and `docs/commands.md`.

mod man;
#[cfg(test)]
pub mod published;

use std::io::{self, Write};

use anyhow::Result;
use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::{Arguments, console::Console};

const EXAMPLES: &str = include_str!("examples.sh");

/// What is parsed: the arguments, with examples at the end of each command's help.
pub fn command() -> Command {
    Arguments::command().mut_subcommands(|command| with_examples(command, "taffrail"))
}

fn with_examples(command: Command, parent: &str) -> Command {
    const OF_A_GROUP: usize = 6;
    let name = format!("{parent} {}", command.get_name());
    let examples: String = examples_of(&name).take(OF_A_GROUP).map(|line| format!("\n  {line}")).collect();
    let note = command.get_after_help().map(|note| format!("{note}\n\n")).unwrap_or_default();
    let heading = *command.get_styles().get_header();
    command
        .after_help(format!("{note}{heading}Examples:{heading:#}{examples}"))
        .mut_subcommands(|command| with_examples(command, &name))
}

fn examples_of(name: &str) -> impl Iterator<Item = &'static str> {
    let names =
        move |line: &str| line.split_once(name).is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with(' '));
    EXAMPLES.lines().filter(move |line| !line.starts_with('#') && names(line))
}

/// A command that can be run, as the reference describes it.
struct Entry {
    /// Such as `taffrail memory add`.
    name: String,
    usage: String,
    about: String,
    /// Each argument or option that has an explanation, and that explanation.
    options: Vec<(String, String)>,
    examples: Vec<&'static str>,
}

fn entries() -> Vec<Entry> {
    let mut root = Arguments::command();
    root.build();
    entries_under(&mut root)
}

fn entries_under(command: &mut Command) -> Vec<Entry> {
    if command.has_subcommands() {
        return command.get_subcommands_mut().filter(|it| it.get_name() != "help").flat_map(entries_under).collect();
    }
    let name = command.get_bin_name().unwrap_or_default().to_owned();
    let usage = command.render_usage().to_string().trim_start_matches("Usage: ").to_owned();
    let sentences = command.get_about().into_iter().chain(command.get_after_help());
    let about: Vec<String> = sentences.map(|text| format!("{}.", text.to_string().trim_end_matches('.'))).collect();
    let own = command.get_arguments().filter(|it| !it.is_global_set() && it.get_id() != "help");
    let options = own.map(|it| (it.to_string(), explain(it))).filter(|(_, text)| !text.is_empty()).collect();
    vec![Entry { examples: examples_of(&name).collect(), name, usage, about: about.join(" "), options }]
}

fn explain(argument: &Arg) -> String {
    let mut parts: Vec<String> = argument.get_help().iter().map(ToString::to_string).collect();
    if argument.get_action().takes_values() {
        let choices: Vec<String> = argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        parts.extend((!choices.is_empty()).then(|| format!("One of {}", choices.join(", "))));
        parts.extend(
            argument
                .get_default_values()
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| format!("The default is {}", it.display())),
        );
    }
    parts.extend(argument.get_short().map(|letter| format!("Also -{letter}")));
    parts.join(". ")
}

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut Arguments::command(), "taffrail", &mut script);
        print_file(console, &String::from_utf8(script)?)
    }
}

pub fn print_man_page(console: &Console) -> Result<()> {
    print_file(console, &man::page()?)
}

/// Byte for byte, since a program will read it.
fn print_file(console: &Console, text: &str) -> Result<()> {
    if console.json {
        return console.show(&json!({"text": text}), |_| String::new());
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}

#[test]
fn every_command_has_an_example() {
    let bare: Vec<String> = entries().into_iter().filter(|it| it.examples.is_empty()).map(|it| it.name).collect();
    assert!(bare.is_empty(), "add a line to cli/src/manual/examples.sh for each of {bare:?}");
}
