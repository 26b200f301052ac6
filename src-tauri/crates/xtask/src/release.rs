//! The release build, which `run` and `package` share.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    shell::{self, cargo, target},
    system,
};

#[derive(PartialEq)]
pub enum Purpose {
    ThisMachine,
    Package,
}

/// Gives the folder with the binaries.
pub fn build(purpose: Purpose, with_app: bool) -> Result<PathBuf> {
    let mut build = cargo(&["build", "--release", "--locked", "--package", "taffrail", "--package", "taffrail-hook"]);
    if purpose == Purpose::Package {
        build.env("TAFFRAIL_SHARED_LIBC", "1");
    }
    if with_app {
        system::require_node()?;
        system::install(system::APP_LIBRARIES)?;
        shell::npm_install("frontend")?;
        build.args(["--package", "taffrail-app"]);
    }
    shell::run(&mut build).map(|()| target().join("release"))
}

pub fn binary(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{EXE_SUFFIX}"))
}
