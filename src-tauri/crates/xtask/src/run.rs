use std::{env, fs::File, process::Stdio, thread, time::Duration};

use anyhow::{Result, ensure};

use crate::{
    release::{self, Purpose},
    shell::{self, command, target},
};

pub fn run(connect: bool) -> Result<()> {
    let has_display = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|it| !it.is_empty()));
    if !has_display {
        eprintln!("There is no display, so the tray app is left out.");
    }
    let binaries = release::build(Purpose::ThisMachine, has_display)?;
    let binary = |name: &str| release::binary(&binaries, name);
    let taffrail = |arguments: &[&str]| shell::run(&mut command(binary("taffrail"), arguments));
    match (connect, which::which("claude")) {
        (false, _) => eprintln!("Claude Code is left alone. `taffrail setup` connects it."),
        (true, Ok(_)) => taffrail(&["setup"])?,
        (true, Err(_)) => {
            eprintln!("Claude Code is not on the PATH, so it is not connected. Install it, then run `taffrail setup`.")
        }
    }
    // An engine of the same version but an earlier build would otherwise stay.
    if shell::output(&mut command(binary("taffrail"), &["engine", "status"])).is_some() {
        taffrail(&["engine", "stop"])?;
    }
    taffrail(&["engine", "start"])?;
    if has_display {
        let log = target().join("taffrail-app.log");
        let mut app = command(binary("taffrail-app"), &["--open"]);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut app, 0);
        let mut app = app.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?;
        thread::sleep(Duration::from_secs(1));
        ensure!(
            app.try_wait()?.is_none_or(|status| status.success()),
            "the tray app ended at once; see {}",
            log.display()
        );
        eprintln!("The tray app is running.");
    }
    eprintln!(
        "The first start downloads two models (250 MB) into the Hugging Face cache; until then, search goes by keywords."
    );
    eprintln!("The command is {}. Try `taffrail demo`.", binary("taffrail").display());
    Ok(())
}
