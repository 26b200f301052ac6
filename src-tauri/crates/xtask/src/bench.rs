//! Runs `tests/measure.py` on release binaries.

use anyhow::Result;

use crate::{
    python,
    shell::{self, cargo, target},
    system,
};

/// Those that need no transcripts of real sessions and no display.
const STANDARD: &[&[&str]] = &[
    &["hooks", "fixtures/transcripts"],
    &["agents"],
    &["embedding"],
    &["history", "fixtures/transcripts"],
    &["sync"],
    &["databases"],
];

pub fn run(arguments: &[String]) -> Result<()> {
    system::require_node()?;
    system::install(system::APP_LIBRARIES)?;

    system::install(crate::test::DATABASES)?;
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
