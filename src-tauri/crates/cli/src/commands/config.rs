use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::{Subcommand, ValueEnum};
use schemars::schema_for;
use serde_json::{Map, Value, json};
use taffrail_config::Config;
use taffrail_model::{ConfigView, GetConfig, Intent, Receipt, SetConfig, SetKey};
use taffrail_probe::Checkout;

use crate::console::{Console, read_input};

#[derive(Subcommand)]
pub enum Command {
    /// Show the settings in force here
    Show,
    /// Show one setting, such as thresholds.HIGH.autoApprove
    Get { key: String },
    /// Change one setting. The value is JSON, or else a text
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Restore one setting's default
    Unset { key: String },
    /// Print the path of your settings file
    Path,
    /// Print a JSON Schema
    Schema { of: Schema },
    /// Take in this repository's shared memories, and let its .taffrail/config.json change any setting
    TrustRepo {
        /// Take that back
        #[arg(long)]
        revoke: bool,
    },
    /// Store the key of llm.provider, read from standard input
    SetKey {
        /// The key of memory.embedder instead
        #[arg(long)]
        embedder: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    Config,
    Receipt,
    Intent,
}

impl Schema {
    fn generate(self) -> Value {
        match self {
            Self::Config => schema_for!(Config),
            Self::Receipt => schema_for!(Receipt),
            Self::Intent => schema_for!(Intent),
        }
        .into()
    }
}

impl Command {
    pub fn run(self, console: &Console) -> Result<()> {
        let set = |key: String, value: Value, done: String| {
            console.report(&SetConfig { expected: None, changes: Map::from_iter([(key, value)]) }, |view| {
                [done].into_iter().chain(view.weakened.clone()).collect::<Vec<_>>().join(" ")
            })
        };
        match self {
            Self::Show => {
                let view = console.client.call(&GetConfig {})?;
                console.show(&view, |view| format!("{:#}", view.effective))?;
                view.problems.first().map_or(Ok(()), |problem| bail!("{problem}"))
            }
            Self::Get { key } => {
                let view = console.client.call(&GetConfig {})?;
                view.problems.iter().for_each(|problem| eprintln!("warning: {problem}"));
                console.show(look_up(&view, &key)?, |value| {
                    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
                })
            }
            Self::Set { key, value } => {
                let value = serde_json::from_str(&value).unwrap_or(Value::String(value));
                set(key.clone(), value, format!("{key} is set."))
            }
            Self::Unset { key } => set(key.clone(), Value::Null, format!("{key} has its default.")),
            Self::Path => console.show(&json!({"path": console.client.home.config()}), |_| {
                console.client.home.config().display().to_string()
            }),
            Self::Schema { of } => console.show(&of.generate(), |schema| format!("{schema:#}")),
            Self::TrustRepo { revoke } => {
                let root = Checkout::of_project(&console.client.home, &console.folder).root.display().to_string();
                let done = format!("{root} is {}trusted.", if revoke { "not " } else { "" });
                set("projects".to_owned(), json!({root: {"trusted": !revoke}}), done)
            }
            Self::SetKey { embedder } => set_key(console, embedder),
        }
    }
}

fn look_up<'a>(view: &'a ConfigView, key: &str) -> Result<&'a Value> {
    let found = taffrail_config::key_parts(key).into_iter().try_fold(&view.effective, |value, name| value.get(name));
    found.with_context(|| format!("there is no setting {key}; see `taffrail config show`"))
}

fn set_key(console: &Console, embedder: bool) -> Result<()> {
    if console.can_ask() {
        eprintln!("Paste the key, then press Enter and Ctrl-D.");
    }
    let key = read_input(Path::new("-"))?;
    if key.trim().is_empty() {
        bail!("standard input held no key; pipe it in, as in `taffrail config set-key < key.txt`");
    }
    console.report(&SetKey { key, embedder }, |done| format!("The key is stored in {}.", done.stored_in))
}

/// `UPDATE_GENERATED=1 cargo test` rewrites them.
#[test]
fn the_published_schemas_match_the_types() {
    for schema in Schema::value_variants() {
        let name = schema.to_possible_value().unwrap().get_name().to_owned();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../../docs/schemas/{name}.schema.json"));
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&path, format!("{:#}\n", schema.generate())).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(published == schema.generate(), "{name}.schema.json is out of date: run `cargo xtask generate`");
    }
}
