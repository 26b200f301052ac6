//! Builds `taffrail-fuzz` with coverage counters, which stable Rust can do, and runs it under libFuzzer.

use std::fs;

use anyhow::{Context, Result};

use crate::shell::{self, cargo, command, target};

pub const TARGETS: [&str; 5] = ["shell", "transcript", "condition", "frame", "document"];
const COVERAGE: &str = "--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Copt-level=1";

pub fn run(only: Option<&str>, seconds: u32) -> Result<()> {
    let host = shell::output(&mut command("rustc", &["--print", "host-tuple"])).context("cannot run rustc")?;
    let folder = target().join("fuzz");
    // Naming the target keeps the counters out of build scripts.
    let mut build =
        cargo(&["build", "--locked", "--package", "taffrail-fuzz", "--features", "libfuzzer", "--target", &host]);
    shell::run(build.env("RUSTFLAGS", COVERAGE).arg("--target-dir").arg(&folder))?;
    for name in TARGETS.into_iter().filter(|name| only.is_none_or(|only| only == *name)) {
        let corpus = folder.join(name);
        fs::create_dir_all(&corpus)?;
        let mut fuzzer = command(folder.join(&host).join("debug/taffrail-fuzz"), &["-max_len=4096", "-timeout=10"]);
        fuzzer.arg(format!("-max_total_time={seconds}")).arg(&corpus);
        shell::run(fuzzer.env("TAFFRAIL_FUZZ_TARGET", name).env("TAFFRAIL_FUZZ_CORPUS", corpus).current_dir(&folder))?;
    }
    Ok(())
}
