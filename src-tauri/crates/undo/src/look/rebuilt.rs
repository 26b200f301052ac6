//! Evidence that a tool made a folder and can make it again. A folder's name alone is none.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    path::Path,
};

/// From the Cache Directory Tagging Specification.
const CACHE_TAG: &str = "CACHEDIR.TAG";
const CACHE_SIGNATURE: &[u8; 43] = b"Signature: 8a477f597d28d172789f06886806bc55";

/// The name that a tool gives its folder, and a path that it writes in there. Folders that are often committed and
/// patched by hand, such as Go's `vendor`, are not among them.
const MARKERS: &[(&str, &str)] = &[
    ("node_modules", ".package-lock.json"),
    ("node_modules", ".modules.yaml"),
    ("node_modules", ".yarn-integrity"),
    ("node_modules", ".yarn-state.yml"),
    ("vendor", "composer/installed.json"),
    ("target", ".rustc_info.json"),
    ("target", "maven-status"),
    ("obj", "project.assets.json"),
    (".build", "workspace-state.json"),
    (".dart_tool", "package_config.json"),
    (".gradle", "buildOutputCleanup"),
    (".next", "build-manifest.json"),
    (".nuxt", "nuxt.d.ts"),
    (".svelte-kit", "generated"),
];

/// The name of a folder, and a path from beside it that says which tool fills it. People keep their own files in
/// a build folder or an environment too, so only the part that is the tool's alone counts.
const NEIGHBOURS: &[(&str, &str)] = &[
    ("site-packages", "../../pyvenv.cfg"),
    ("site-packages", "../pyvenv.cfg"),
    ("lib", "conda-meta"),
    ("CMakeFiles", "CMakeCache.txt"),
    ("CMakeFiles", "cmake_install.cmake"),
    ("meson-private", "meson-info"),
];

/// Whether a new file of this name may make its folder, or one beside it, count as rebuilt.
pub(super) fn is_marker(name: &OsStr) -> bool {
    name == CACHE_TAG || MARKERS.iter().chain(NEIGHBOURS).any(|(_, marker)| name == *marker)
}

/// `names` are the entries of the folder.
pub(crate) fn is_rebuilt<'a>(folder: &Path, mut names: impl Iterator<Item = &'a OsStr> + Clone) -> bool {
    let own_name = folder.file_name().unwrap_or_default();
    let has = |wanted: &str| names.clone().any(|name| name == wanted);
    let is_named = |(name, _): &&(&str, &str)| own_name == *name;
    has(CACHE_TAG) && is_cache_tag(&folder.join(CACHE_TAG))
        || folder.ends_with(".terraform/providers")
        || MARKERS.iter().filter(is_named).any(|(_, marker)| folder.join(marker).exists())
        || NEIGHBOURS.iter().filter(is_named).any(|(_, neighbour)| folder.with_file_name(neighbour).exists())
        || own_name == "__pycache__" && names.clone().all(|name| name.as_encoded_bytes().ends_with(b".pyc"))
        // A workspace's packages, and installs that are under way, have no marker of their own.
        || own_name == "node_modules"
            && folder.with_file_name("package.json").exists()
            && names.any(|name| is_package(&folder.join(name)))
}

fn is_cache_tag(path: &Path) -> bool {
    let mut start = [0; CACHE_SIGNATURE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *CACHE_SIGNATURE
}

fn is_package(folder: &Path) -> bool {
    let is_scope = folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@"));
    let scoped = || fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    folder.join("package.json").exists() || is_scope && scoped().any(|path| path.join("package.json").exists())
}
