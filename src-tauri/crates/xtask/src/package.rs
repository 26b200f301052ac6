//! Wraps the release binaries in this system's packages, and in an archive without the app.

use std::{
    env::consts::{ARCH, EXE_SUFFIX, OS},
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::{Map, Value, json};

use crate::{
    licences,
    release::{self, Purpose, binary},
    shell::{self, command, root, target},
    system::{self, Need, Proof},
};

const PACKAGING: &str = "src-tauri/packaging";
const PROGRAMS: [&str; 2] = ["taffrail", "taffrail-hook"];
const NOTICES: [&str; 2] = ["LICENSE", "THIRD-PARTY-LICENSES"];
/// Each shell, the name that it looks for, and the folder in which it looks on Debian and on Fedora.
const COMPLETIONS: [(&str, &str, [&str; 2]); 3] = [
    ("bash", "taffrail", ["bash-completion/completions"; 2]),
    ("fish", "taffrail.fish", ["fish/vendor_completions.d"; 2]),
    ("zsh", "_taffrail", ["zsh/vendor-completions", "zsh/site-functions"]),
];
const COMPRESSOR: &[Need] = &[Need(Proof::Program("gzip"), ["gzip"; 3])];

#[derive(Args)]
pub struct Package {
    /// Make only the archive, which needs neither Node nor the desktop's libraries
    #[arg(long)]
    no_app: bool,
    /// Package the binaries in this folder, instead of building them
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
}

impl Package {
    pub fn run(self) -> Result<()> {
        system::install(COMPRESSOR)?;
        let binaries = self
            .from
            .map_or_else(|| release::build(Purpose::Package, !self.no_app), |it| Ok(std::path::absolute(it)?))?;
        let (stage, packages) = (emptied(target().join("staging"))?, emptied(target().join("packages"))?);
        let name = format!("taffrail-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
        let contents = stage.join(&name);
        gather(&binaries, &contents, !self.no_app)?;
        archive(&stage, &name, &packages)?;
        if !self.no_app {
            bundle(&binaries, &contents, &stage, &packages)?;
        }
        fs::remove_dir_all(stage)?;
        for package in fs::read_dir(packages)? {
            let package = package?;
            eprintln!("Wrote {} ({:.1} MB)", package.path().display(), package.metadata()?.len() as f64 / 1e6);
        }
        Ok(())
    }
}

fn emptied(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}

/// Lays out the archive. The other packages take their files from it.
fn gather(binaries: &Path, contents: &Path, with_app: bool) -> Result<()> {
    for program in PROGRAMS {
        copy(&binary(binaries, program), &binary(contents, program))?;
    }
    copy(&root().join(NOTICES[0]), &contents.join(NOTICES[0]))?;
    fs::write(contents.join(NOTICES[1]), licences::notices(with_app)?)?;
    let print = |arguments: &[&str], file: PathBuf| {
        shell::run(command(binary(contents, "taffrail"), arguments).stdout(File::create(file)?))
    };
    let completions = emptied(contents.join("completions"))?;
    for (shell, name, _) in COMPLETIONS {
        print(&["completions", shell], completions.join(name))?;
    }
    print(&["completions", "powershell"], completions.join("taffrail.ps1"))?;
    print(&["man"], contents.join("taffrail.1"))
}

fn archive(stage: &Path, name: &str, packages: &Path) -> Result<()> {
    let file = format!("{name}.tar.gz");
    let mut tar = command("tar", &["-czf", &file]);
    if cfg!(target_os = "linux") {
        // Unpacked by root, the files would otherwise belong to whoever has the builder's user id.
        tar.args(["--owner=0", "--group=0"]);
    }
    shell::run(tar.arg(name).current_dir(stage))?;
    Ok(fs::rename(stage.join(&file), packages.join(file))?)
}

/// Tauri's bundler takes `stage` for Cargo's target folder, and compiles nothing.
fn bundle(binaries: &Path, contents: &Path, stage: &Path, packages: &Path) -> Result<()> {
    let formats: &[(&str, &str)] = match OS {
        "linux" => &[("deb", "deb"), ("rpm", "rpm")],
        "macos" => &[("dmg", "dmg")],
        "windows" => &[("nsis", "exe")],
        _ => bail!("there is no package format for {OS}; pass --no-app"),
    };
    system::require_node()?;
    shell::npm_install(PACKAGING)?;
    copy(&binary(binaries, "taffrail-app"), &binary(&stage.join("release"), "taffrail-app"))?;
    let host = shell::host()?;
    for program in PROGRAMS {
        copy(&binary(contents, program), &stage.join(format!("{program}-{host}{EXE_SUFFIX}")))?;
    }
    let mut files = if cfg!(target_os = "linux") { linux_files(contents)? } else { resources(contents) };
    files["externalBin"] = json!(PROGRAMS.map(|program| stage.join(program)));
    let config = stage.join("files.json");
    fs::write(&config, json!({"bundle": files}).to_string())?;

    let (app, packaging) = (root().join("src-tauri"), root().join(PACKAGING));
    let mut tauri = command("node", &[]);
    tauri.arg(packaging.join("node_modules/@tauri-apps/cli/tauri.js")).args(["bundle", "--ci", "--no-binary-patching"]);
    tauri.arg("--config").arg(packaging.join("bundle.json")).arg("--config").arg(config);
    tauri.arg("--bundles").args(formats.iter().map(|(format, _)| format));
    shell::run(tauri.env("CARGO_TARGET_DIR", stage).current_dir(app))?;

    for (format, extension) in formats {
        let mut made = fs::read_dir(stage.join("release/bundle").join(format))?.flatten();
        let package = made.find(|it| it.path().extension().is_some_and(|it| it == *extension));
        let package = package.with_context(|| format!("the bundler made no {format} package"))?;
        fs::rename(package.path(), packages.join(package.file_name().to_ascii_lowercase()))?;
    }
    Ok(())
}

/// Where each file is installed, and where it is now.
fn linux_files(contents: &Path) -> Result<Value> {
    shell::run(command("gzip", &["-9nk"]).arg(contents.join("taffrail.1")))?;
    let files = |family: usize| -> Map<String, Value> {
        let mut places = vec![("man/man1/taffrail.1.gz".to_owned(), contents.join("taffrail.1.gz"))];
        places.extend(NOTICES.map(|name| (format!("doc/taffrail/{name}"), contents.join(name))));
        let completions = contents.join("completions");
        places.extend(
            COMPLETIONS.map(|(_, name, folders)| (format!("{}/{name}", folders[family]), completions.join(name))),
        );
        places.into_iter().map(|(place, file)| (format!("/usr/share/{place}"), json!(file))).collect()
    };
    // The binaries run with the C library that they were built with, or a later one.
    let library = shell::output(&mut command("getconf", &["GNU_LIBC_VERSION"])).context("cannot run getconf")?;
    let version = library.trim_start_matches("glibc ");
    // The tray's library is loaded at run time, so the bundler does not see it.
    let debian = [&format!("libc6 (>= {version})"), "libayatana-appindicator3-1", "ca-certificates", "git"];
    let fedora = ["libayatana-appindicator3.so.1()(64bit)", "ca-certificates", "git-core"];
    Ok(json!({"linux": {"deb": {"files": files(0), "depends": debian}, "rpm": {"files": files(1), "depends": fedora}}}))
}

fn resources(contents: &Path) -> Value {
    let names = NOTICES.into_iter().chain(["taffrail.1", "completions"]);
    json!({"resources": names.map(|name| (contents.join(name).display().to_string(), json!(name))).collect::<Map<_, _>>()})
}
