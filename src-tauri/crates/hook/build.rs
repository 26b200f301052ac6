//! On Linux, loading and relocating take a third of the hook's whole run, so it is linked to need neither.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// A package sets this: to hand glibc out, one must hand out its source too.
const SHARED_LIBC: &str = "TAFFRAIL_SHARED_LIBC";
/// Each library that the standard library asks for, and the archives that stand in for it.
const ARCHIVES: &[(&str, &[&str])] = &[
    ("c", &["libc.a", "libgcc.a", "libgcc_eh.a"]),
    ("gcc_s", &["libgcc_eh.a"]),
    ("dl", &["libdl.a"]),
    ("m", &["libm.a"]),
    ("pthread", &["libpthread.a"]),
    ("rt", &["librt.a"]),
    ("util", &["libutil.a"]),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={SHARED_LIBC}");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let has_glibc = variable("CARGO_CFG_TARGET_OS") == "linux" && variable("CARGO_CFG_TARGET_ENV") == "gnu";
    if !has_glibc || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return Ok(());
    }
    let link = |argument: &str| println!("cargo::rustc-link-arg-bins={argument}");
    link("-no-pie");
    let is_for_here = variable("HOST") == variable("TARGET") && variable(SHARED_LIBC).is_empty();
    let folder = variable("OUT_DIR");
    if is_for_here && shadow_shared_libraries(Path::new(&folder))? {
        link("-static");
        link(&format!("-L{folder}"));
    } else {
        link("-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    }
    Ok(())
}

/// Cargo cannot give `crt-static` to one package, so the linker finds scripts here that name the archives.
/// Says whether the system has them all.
fn shadow_shared_libraries(folder: &Path) -> io::Result<bool> {
    for (library, names) in ARCHIVES {
        let Some(archives) = names.iter().map(|name| archive(name)).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        let quoted: Vec<String> = archives.iter().map(|path| format!("\"{}\"", path.display())).collect();
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({})", quoted.join(" ")))?;
    }
    Ok(true)
}

/// The compiler gives the bare name back if it has no such file.
fn archive(name: &str) -> Option<PathBuf> {
    let printed = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?.stdout;
    Some(PathBuf::from(String::from_utf8_lossy(&printed).trim())).filter(|path| path.is_absolute())
}
