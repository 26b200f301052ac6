use std::{fs, process::Command};

use anyhow::Result;

use crate::{
    shell::{self, command, root, tools},
    system::{self, Need, Proof},
};

const PYTHON: &[Need] = &[Need(Proof::PythonModule("ensurepip"), ["python3 python3-venv", "python3", "python"])];

/// The interpreter of a virtual environment, which is made or brought up to date first. It runs in `tests`.
pub fn environment(name: &str, requirements: &str) -> Result<Command> {
    let (environment, requirements) = (tools().join(name), root().join(requirements));
    let interpreter = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let installed = environment.join("requirements.txt");
    if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
        system::install(PYTHON)?;
        shell::run(command(if cfg!(windows) { "python" } else { "python3" }, &["-m", "venv"]).arg(&environment))?;
        shell::run(command(&interpreter, &["-m", "pip", "install", "--quiet", "--requirement"]).arg(&requirements))?;
        fs::copy(&requirements, &installed)?;
    }
    let mut python = command(interpreter, &[]);
    python.current_dir(root().join("tests"));
    Ok(python)
}
