//! System packages. Only Linux needs any; macOS and Windows bring their own web view.

use anyhow::{Result, bail};

use crate::shell::{command, output, run};

/// How to tell that something is there.
pub enum Proof {
    Library(&'static str),
    Program(&'static str),
    PythonModule(&'static str),
    Path(&'static str),
}

/// Something that is needed, and its packages for apt, dnf and pacman.
pub struct Need(pub Proof, pub [&'static str; 3]);

pub const APP_LIBRARIES: &[Need] = &[
    Need(Proof::Program("pkg-config"), ["pkg-config", "pkgconf-pkg-config", "pkgconf"]),
    Need(Proof::Library("webkit2gtk-4.1"), ["libwebkit2gtk-4.1-dev", "webkit2gtk4.1-devel", "webkit2gtk-4.1"]),
    Need(
        Proof::Library("ayatana-appindicator3-0.1"),
        ["libayatana-appindicator3-dev", "libayatana-appindicator-gtk3-devel", "libayatana-appindicator"],
    ),
    Need(Proof::Library("dbus-1"), ["libdbus-1-dev", "dbus-devel", "dbus"]),
];

impl Proof {
    fn holds(&self) -> bool {
        match self {
            Self::Library(name) => output(&mut command("pkg-config", &["--exists", name])).is_some(),
            Self::Program(name) => which::which(name).is_ok() || std::path::Path::new("/usr/sbin").join(name).exists(),
            Self::PythonModule(name) => output(&mut command("python3", &["-c", &format!("import {name}")])).is_some(),
            Self::Path(path) => std::path::Path::new(path).exists(),
        }
    }
}

pub fn install(needs: &[Need]) -> Result<()> {
    let missing: Vec<&Need> = needs.iter().filter(|need| cfg!(target_os = "linux") && !need.0.holds()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let managers: [&[&str]; 3] = [
        &["apt-get", "install", "--yes", "--no-install-recommends"],
        &["dnf", "install", "--assumeyes"],
        &["pacman", "--sync", "--needed", "--noconfirm"],
    ];
    let packages =
        |manager: usize| missing.iter().flat_map(|need| need.1[manager].split_whitespace()).collect::<Vec<_>>();
    let Some(manager) = managers.iter().position(|words| which::which(words[0]).is_ok()) else {
        bail!("install your system's equivalents of these Debian packages, then try again: {}", packages(0).join(" "));
    };
    eprintln!("Installing system packages: {}", packages(manager).join(" "));
    if manager == 0 {
        as_root(&["apt-get", "update"])?;
    }
    as_root(&[managers[manager], &packages(manager)].concat())
}

fn as_root(words: &[&str]) -> Result<()> {
    let is_root = output(&mut command("id", &["-u"])).as_deref() == Some("0");
    let line = [if is_root { &[][..] } else { &["sudo"] }, &["env", "DEBIAN_FRONTEND=noninteractive"], words].concat();
    run(&mut command(line[0], &line[1..]))
}

pub fn require_node() -> Result<()> {
    let version = output(&mut command("node", &["--version"])).unwrap_or_default();
    let numbers: Vec<u32> =
        version.trim_start_matches('v').split('.').filter_map(|number| number.parse().ok()).collect();
    if numbers.as_slice() < [20, 19].as_slice() {
        bail!("the window is built with Node 20.19 or later; found \"{version}\"");
    }
    Ok(())
}
