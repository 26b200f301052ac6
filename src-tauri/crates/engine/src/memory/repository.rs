//! Memory that lies in the repository: documents, and what teammates have shared.
//! Both become ordinary recalled data, and never an order or a setting.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use taffrail_home::files::{self, real_path};
use taffrail_memory::{Store, team};
use taffrail_model::{
    Document, GetTeam, Memory, NewMemory, Scope, ShareMemory, Team, documents,
    text::{clip, word},
};
use taffrail_redact::phrase::Phrase;

use super::SearchService;
use crate::projects::{ProjectService, Site};

const MAX_FILE_BYTES: u64 = 400_000;
const MAX_FILES: usize = 5000;
const DOCUMENT_CHARACTERS: usize = 20_000;
/// How the lines begin that every document has, and that would crowd out what it says.
const SCAFFOLDING: [&str; 6] = ["#", "---", "```", "- Status: ", "- Created: ", "- Imported as: "];

fn team_folder(site: &Site) -> PathBuf {
    site.checkout.root.join(documents::FOLDER).join("memory")
}

/// A link could lead anywhere on this machine, so none is followed.
fn team_entries(site: &Site) -> impl Iterator<Item = fs::DirEntry> {
    let folder = Some(team_folder(site)).filter(|folder| folder.exists() && real_path(folder) == *folder);
    folder.into_iter().flat_map(fs::read_dir).flatten().flatten()
}

fn team_files(site: &Site) -> Vec<PathBuf> {
    let plain =
        team_entries(site).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path());
    plain.filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))).take(MAX_FILES).collect()
}

fn read_shared(path: &Path) -> Result<NewMemory> {
    if path.metadata()?.len() > MAX_FILE_BYTES {
        bail!("it is larger than {MAX_FILE_BYTES} bytes");
    }
    let mut memory = team::parse(&files::read_text(path)?).map_err(anyhow::Error::msg)?;
    memory.tags.get_or_insert_default().push("team".to_owned());
    Ok(NewMemory { source: path.file_name().map(|name| format!("shared as {}", name.display())), ..memory })
}

/// The versions of the memory that this user shared as that file, oldest first.
fn own_versions(store: &Store, path: &Path) -> Vec<Memory> {
    let lineage = path.file_stem().and_then(|stem| stem.to_str()?.rsplit('-').next());
    lineage.and_then(|id| store.versions(id).ok()).unwrap_or_default()
}

fn is_own(store: &Store, path: &Path, shared: &NewMemory) -> bool {
    own_versions(store, path).iter().any(|version| team::is_same_text(&version.text, &shared.content))
}

fn is_untouched(store: &Store, path: &Path) -> bool {
    read_shared(path).is_ok_and(|shared| is_own(store, path, &shared))
}

fn as_memory(document: Document) -> NewMemory {
    let is_content = |line: &&str| !line.trim().is_empty() && !SCAFFOLDING.iter().any(|start| line.starts_with(start));
    let lines: Vec<&str> = document.markdown.lines().filter(is_content).collect();
    NewMemory {
        title: Some(format!("{} {} ({})", document.id, document.title, word(document.status))),
        content: if lines.is_empty() { document.title } else { clip(&lines.join("\n"), DOCUMENT_CHARACTERS) },
        tags: Some(vec!["document".to_owned(), word(document.kind)]),
        source: Some(document.path.display().to_string()),
        importance: Some(0.4),
        ..NewMemory::default()
    }
}

pub(crate) struct RepositoryService {
    pub projects: Arc<ProjectService>,
    pub search: Arc<SearchService>,
}

impl RepositoryService {
    /// Brings the store up to date with `.taffrail`. What came with an untrusted clone stays out.
    pub fn sync(&self, site: &Site) -> Result<()> {
        let (desk, is_trusted) = (site.desk(), site.is_trusted());
        let documents = if is_trusted || site.has_made_documents() { desk.files() } else { vec![] };
        let shared = if is_trusted { team_files(site) } else { vec![] };
        let store = site.stores.memory()?;
        let read = |path: &PathBuf| match shared.contains(path) {
            true => read_shared(path).ok().filter(|memory| !is_own(&store, path, memory)),
            false => desk.read(path).ok().map(as_memory),
        };
        store.sync_files(&site.checkout.root.join(documents::FOLDER), &[documents, shared.clone()].concat(), read)?;
        drop(store);
        self.search.align_vectors(&site.stores, None)
    }

    pub fn team(&self, scope: &Scope, _: GetTeam) -> Result<Team> {
        let site = self.projects.site(scope)?;
        self.sync(&site)?;
        let (mut team, store) =
            (Team { folder: team_folder(&site), trusted: site.is_trusted(), ..Team::default() }, site.stores.memory()?);
        for path in team_files(&site) {
            team.shared.extend(own_versions(&store, &path).pop().map(|latest| latest.id));
            match read_shared(&path) {
                Ok(memory) => team.waiting += usize::from(!team.trusted && !is_own(&store, &path, &memory)),
                Err(error) => team.problems.push(format!("{} is left out: {error}", path.display())),
            }
        }
        for folder in team_entries(&site).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            team.problems.push(format!("{} is left out: subfolders are not read", folder.path().display()));
        }
        Ok(team)
    }

    pub fn share_memory(&self, scope: &Scope, ShareMemory { id, shared }: ShareMemory) -> Result<Team> {
        let site = self.projects.site(scope)?;
        let versions = site.stores.memory()?.versions(&id.trim().to_lowercase())?;
        let (first, latest) = versions
            .first()
            .zip(versions.last())
            .with_context(|| format!("this project has no memory {id}; see `taffrail memory list`"))?;
        if site.stores.memory()?.is_from_file(&latest.id)? {
            bail!("that memory repeats a file in .taffrail; change the file instead");
        }
        let (folder, existing) = (team_folder(&site), self.file_of(&site, latest)?);
        if shared {
            if real_path(&folder) != folder {
                bail!("{} lies behind a symbolic link, so nothing is written there", folder.display());
            }
            if let Some(path) = &existing
                && !is_untouched(&*site.stores.memory()?, path)
            {
                bail!("{} was changed since you shared it; edit it, or remove it with --undo first", path.display());
            }
            taffrail_workflow::prepare(&site.checkout.root.join(documents::FOLDER))?;
            fs::create_dir_all(&folder)?;
            let path = existing.unwrap_or_else(|| folder.join(team::file_name(latest, &first.id)));
            write_shared(&path, latest)?;
        } else {
            existing.into_iter().try_for_each(fs::remove_file)?;
        }
        self.team(scope, GetTeam {})
    }

    /// After an edit. A file that a teammate has changed meanwhile is left as it is.
    pub(super) fn refresh_shared(&self, site: &Site, memory: &Memory) -> Result<()> {
        let Some(path) = self.file_of(site, memory)? else { return Ok(()) };
        if is_untouched(&*site.stores.memory()?, &path) { write_shared(&path, memory) } else { Ok(()) }
    }

    /// The files in `.taffrail` that repeat a memory or hold a text, each with whether it is just as this user
    /// shared it.
    pub fn files_with(&self, site: &Site, id: Option<&str>, phrase: Option<&Phrase>) -> Result<Vec<(PathBuf, bool)>> {
        let (documents, store) = (site.desk().files(), site.stores.memory()?);
        let sources = id.map(|id| store.source_files(id)).transpose()?.unwrap_or_default();
        let is_meant = |path: &PathBuf| {
            sources.contains(path)
                || id
                    .is_some_and(|id| own_versions(&store, path).iter().any(|it| it.id.eq_ignore_ascii_case(id.trim())))
                || phrase.is_some_and(|phrase| files::read_text(path).is_ok_and(|text| phrase.is_in(&text)))
        };
        let meant = team_files(site).into_iter().chain(documents).filter(is_meant);
        Ok(meant.map(|path| (path.clone(), is_untouched(&store, &path))).collect())
    }

    fn file_of(&self, site: &Site, memory: &Memory) -> Result<Option<PathBuf>> {
        let store = site.stores.memory()?;
        Ok(team_files(site).into_iter().find(|path| own_versions(&store, path).iter().any(|it| it.id == memory.id)))
    }
}

fn write_shared(path: &Path, memory: &Memory) -> Result<()> {
    files::ignore_missing(fs::remove_file(path))?;
    fs::write(path, team::render(memory)).with_context(|| format!("cannot write {}", path.display()))
}
