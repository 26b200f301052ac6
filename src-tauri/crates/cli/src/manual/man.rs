//! One man page for every command.

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::{
    Man,
    roff::{Roff, bold, roman},
};

use super::entries;
use crate::Arguments;

const ENVIRONMENT: [(&str, &str); 4] = [
    ("TAFFRAIL_HOME", "The data folder, instead of taffrail in your local data folder"),
    ("CLAUDE_CONFIG_DIR", "Claude Code's configuration folder, instead of ~/.claude"),
    ("HF_HOME", "Where the search models are kept"),
    ("NO_COLOR", "If set, the help has no styling"),
];

pub fn page() -> Result<String> {
    let (man, mut head) = (Man::new(Arguments::command()), vec![]);
    man.render_title(&mut head)?;
    man.render_name_section(&mut head)?;
    man.render_synopsis_section(&mut head)?;
    man.render_options_section(&mut head)?;
    let mut body = Roff::new();
    body.control("SH", ["COMMANDS"]);
    for entry in entries() {
        body.control("SS", [entry.name.as_str()]).text([bold(entry.usage)]);
        body.control("PP", []).text([roman(entry.about)]);
        entry.options.iter().for_each(|(option, meaning)| define(&mut body, option, meaning));
        body.control("PP", []).control("EX", []);
        for example in entry.examples {
            body.text([roman(format!("$ {example}"))]);
        }
        body.control("EE", []);
    }
    body.control("SH", ["ENVIRONMENT"]);
    ENVIRONMENT.iter().for_each(|(name, meaning)| define(&mut body, name, meaning));
    body.control("SH", ["EXIT STATUS"]).text([roman("0 on success, 1 on failure, and 2 for wrong arguments.")]);
    Ok(String::from_utf8(head)? + &body.render())
}

fn define(page: &mut Roff, term: &str, meaning: &str) {
    page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}
