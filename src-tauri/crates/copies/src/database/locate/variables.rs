//! The variables that a command sees, and those that a project keeps in `.env` files.

use std::path::{Path, PathBuf};

use taffrail_home::files;
use taffrail_model::{DataLoss, Environment};

const MAX_FILE_BYTES: u64 = 256 << 10;

pub(super) struct Variables {
    /// The command's own, over the agent's.
    set: Environment,
    from_files: Environment,
    /// The command's folder, and those above it in the project.
    folders: Vec<PathBuf>,
    /// Such as `development`.
    pub stage: String,
}

/// A file of settings that is there, and of a sensible size.
pub(super) fn read_file(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?;
    Some(files::read_text(path).ok()?.replace("\r\n", "\n"))
}

/// Those that a loader names, or else its default.
fn loaded_files(loader: &str) -> Vec<&str> {
    let own = loader.split(" -- ").next().unwrap_or(loader).split([' ', '=']);
    let named: Vec<&str> = own.filter(|word| word.contains(".env") || word.contains("env.")).collect();
    if named.is_empty() { vec![".env"] } else { named }
}

/// Fails for a loader that takes its variables from a service or from code.
pub(super) fn check_loaders(loss: &DataLoss) -> anyhow::Result<()> {
    let is_plain = |loader: &&String| {
        pattern!(r"^(\S*/)?(source|dotenv|dotenv-cli|dotenvx|env-cmd|foreman)\b").is_match(loader)
            && !pattern!(r"^[^ ]*dotenv\S* (.* )?-[cv] ").is_match(loader.split(" -- ").next().unwrap_or(loader))
    };
    match loss.loaders.iter().find(|loader| !is_plain(loader)).and_then(|it| it.split(' ').next()) {
        Some(program) => anyhow::bail!("{program} gives the command its settings"),
        None => Ok(()),
    }
}

impl Variables {
    pub fn new(loss: &DataLoss, environment: &Environment, folder: &Path, root: &Path) -> Self {
        let mut set = environment.clone();
        for loader in &loss.loaders {
            let (overrides, mut loaded) =
                (loader.starts_with("source ") || loader.contains(" --over"), Environment::new());
            // The earlier of two files wins.
            for text in loaded_files(loader).iter().rev().filter_map(|name| read_file(&folder.join(name))) {
                loaded.extend(dotenvy::from_read_iter(text.as_bytes()).flatten());
            }
            loaded.retain(|name, _| overrides || !set.contains_key(name));
            set.extend(loaded);
        }
        set.extend(loss.variables.clone());
        let by_flag = loss.words.iter().find_map(|word| word.strip_prefix("--env=")).map(str::to_owned);
        let by_flag = by_flag.or_else(|| loss.words.iter().skip_while(|word| *word != "--env").nth(1).cloned());
        let by_variable =
            || ["RAILS_ENV", "APP_ENV", "NODE_ENV", "MIX_ENV"].iter().find_map(|name| set.get(*name).cloned());
        let stage = by_flag.or_else(by_variable).unwrap_or_else(|| "development".to_owned());
        let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(root));
        let folders: Vec<PathBuf> = [folder].into_iter().chain(above).map(Path::to_owned).collect();
        // The earlier of two files wins.
        let names = match loss.words.first().map(String::as_str) {
            Some("prisma") => vec![".env".to_owned(), "prisma/.env".to_owned()],
            Some("artisan" | "sail") if stage == "development" => vec![".env".to_owned()],
            Some("artisan" | "sail") => vec![format!(".env.{stage}"), ".env".to_owned()],
            _ => {
                vec![format!(".env.{stage}.local"), ".env.local".to_owned(), format!(".env.{stage}"), ".env".to_owned()]
            }
        };
        let texts = folders.iter().flat_map(|folder| names.iter().filter_map(|name| read_file(&folder.join(name))));
        let mut from_files = Environment::new();
        for text in texts.collect::<Vec<_>>().iter().rev() {
            from_files.extend(dotenvy::from_read_iter(text.as_bytes()).flatten());
        }
        Self { set, from_files, folders, stage }
    }

    /// As a program sees it that reads no `.env`.
    pub fn exported(&self, name: &str) -> Option<String> {
        self.set.get(name).map(|value| self.expand(value))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.exported(name).or_else(|| self.from_files.get(name).cloned())
    }

    /// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`. What is not known stays.
    pub fn expand(&self, text: &str) -> String {
        let fill = |found: &regex::Captures| {
            let name = found.get(1).or(found.get(3)).map_or("", |it| it.as_str());
            let value = self.set.get(name).filter(|it| !it.starts_with('$')).or(self.from_files.get(name));
            value.map(String::as_str).or(found.get(2).map(|it| it.as_str())).unwrap_or(&found[0]).to_owned()
        };
        pattern!(r"\$\{(\w+)(?::?-?([^}]*[^}-]))?\}|\$([A-Z_][A-Z0-9_]*)").replace_all(text, fill).into_owned()
    }

    /// The nearest folder that has one of these files.
    pub fn folder_with(&self, names: &[&str]) -> Option<&PathBuf> {
        self.folders.iter().find(|folder| names.iter().any(|name| folder.join(name).is_file()))
    }

    /// The first of these files that is there, looking from the command's folder upwards. `*` is any one folder.
    pub fn file(&self, names: &[&str]) -> Option<String> {
        let paths = |(folder, name): (&PathBuf, &&str)| match name.strip_prefix("*/") {
            None => vec![folder.join(name)],
            Some(rest) => {
                let mut paths: Vec<_> =
                    folder.read_dir().into_iter().flatten().flatten().map(|it| it.path().join(rest)).collect();
                paths.sort();
                paths
            }
        };
        let places = self.folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name)));
        places.flat_map(paths).find_map(|path| read_file(&path))
    }
}
