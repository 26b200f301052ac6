//! Runs `tests/measure.py` on release binaries.

use anyhow::Result;

use crate::{
    python,
    shell::{self, cargo, target},
    system,
};

/// What the table in `docs/figures.md` is made of.
const STANDARD: &[&[&str]] =
    &[&["hooks"], &["hooks", "--size", "100000"], &["exactness"], &["embedding"], &["history", "fixtures/transcripts"]];

pub fn run(arguments: &[String]) -> Result<()> {
    system::require_node()?;
    system::install(system::APP_LIBRARIES)?;
    shell::npm_install("tests/measures")?;
    shell::run(&mut cargo(&["build", "--release", "--locked", "--workspace", "--bins", "--examples"]))?;
    let measure = |arguments: &[&str]| {
        let mut python = python::environment("bench", "tests/measures/requirements.txt")?;
        shell::run(python.arg("measure.py").args(arguments).arg("--bin").arg(target().join("release")))
    };
    match arguments {
        [] => STANDARD.iter().try_for_each(|arguments| measure(arguments)),
        _ => measure(&arguments.iter().map(String::as_str).collect::<Vec<_>>()),
    }
}
