//! `cargo xtask fuzz` builds and runs this.

#![no_main]

use std::{env, fs, path::Path, sync::LazyLock};

use taffrail_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("TAFFRAIL_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("TAFFRAIL_FUZZ_TARGET names a target")
});

fn write_samples() {
    let corpus = env::var_os("TAFFRAIL_FUZZ_CORPUS").expect("TAFFRAIL_FUZZ_CORPUS names a folder");
    for (number, sample) in TARGET.samples.iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("sample-{number}")), sample).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_samples(), |bytes: &[u8]| (TARGET.read)(bytes));
