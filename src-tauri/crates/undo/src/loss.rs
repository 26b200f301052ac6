//! Which of a call's changes a person would want to hear of at once.
//!
//! Everything is saved either way, so here, and only here, a name such as `dist` counts for something.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use sha2::Digest;
use taffrail_guard::zones::{is_generated_name, is_litter, is_usually_generated_name};
use taffrail_model::{LossKind, Lost, Time};
use taffrail_probe::{Checkout, Git};

use crate::{
    History,
    attribution::BACKGROUND_TRUST,
    call::Running,
    database, git,
    look::CLOCK_TICK,
    state::{File, Key, State, shown},
    step::{Chain, Net, Step},
    store::ObjectId,
    tree::Entry,
};

const JUDGING_TIME: Duration = Duration::from_secs(3);
/// Larger files are judged by their beginning and their path.
const READ_BYTES: u64 = 64_000_000;
const COMPARED_BYTES: u64 = 1 << 20;
/// How many new files beside a removed one are tried as its successor.
const SUCCESSORS: usize = 20;
/// ELF, Mach-O, Java classes, PE, WebAssembly and static libraries.
const COMPILED: &[&[u8]] = &[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90", b"\0asm", b"!<arch>"];

struct Suspect<'a> {
    path: &'a Path,
    before: &'a File,
    how: LossKind,
    /// The tables that a database has lost, where the rest of it is still there.
    tables: Vec<String>,
}

impl History {
    /// What the call has destroyed since it was last judged: only copies, which it did not name and which its
    /// session did not make.
    pub(crate) fn losses(&self, step: &Step, running: &Running) -> Vec<Lost> {
        if running.call.is_exact || step.author.session_id().is_none() {
            return vec![];
        }
        let deadline = Instant::now() + JUDGING_TIME;
        let net = Net::of(&step.changes);
        let is_open_to_judgement = |chain: &&Chain| {
            let (marks, path) = (chain.first().marks, chain.first().key.path());
            // A job that has only just outlived its turn is still the likeliest cause.
            let is_young_job = running.is_in_background() && chain.last().at.since(running.at) < BACKGROUND_TRUST;
            chain.kind().is_some()
                && (chain.last().sequence > running.judged || running.is_in_background())
                && !(marks.is_named || marks.is_own || chain.last().marks.is_doubtful && !is_young_job)
                && !running.call.mentioned.contains(path)
        };
        let (in_git, files): (Vec<&Chain>, Vec<&Chain>) =
            net.chains.values().filter(is_open_to_judgement).partition(|chain| chain.first().git_folder().is_some());
        let mut suspects: Vec<Suspect> =
            files.iter().filter_map(|chain| self.suspect(chain, &net, step, deadline)).collect();
        self.drop_those_with_a_copy(&mut suspects, deadline);

        let describe = |Suspect { path, before, how, tables }| {
            let tables = if tables.is_empty() { String::new() } else { format!(" (table {})", tables.join(", ")) };
            Lost { target: shown(path, &step.worktree) + &tables, how, is_saved: before.object.is_some() }
        };
        let unlisted = files.iter().map(|chain| chain.first()).filter(|change| change.marks.is_unlisted);
        let unlisted = unlisted.map(|change| Lost { target: change.key.show(&step.worktree), ..Lost::default() });
        let history = in_git.into_iter().filter(|chain| self.loses_history(chain, &net, running, deadline));
        let history =
            history.map(|it| Lost { target: it.first().key.show(&step.worktree), is_saved: true, ..Lost::default() });
        suspects.into_iter().map(describe).chain(unlisted).chain(history).collect()
    }

    fn suspect<'a>(&self, chain: &Chain<'a>, net: &Net, step: &Step, deadline: Instant) -> Option<Suspect<'a>> {
        let (path, before) = (chain.first().key.path(), chain.first().before.file().filter(|file| file.size > 0)?);
        let after = chain.last().after.file();
        if self.is_by_product(path, step, after.is_some()) {
            return None;
        }
        let has_time = Instant::now() < deadline;
        let old = before.object.filter(|_| has_time).and_then(|object| self.objects.beginning(object).ok());
        if old.as_ref().is_some_and(|old| COMPILED.iter().any(|start| old.starts_with(start))) {
            return None;
        }
        let mut tables = vec![];
        let how = match (after, old) {
            (None, Some(old))
                if successors(path, net).any(|it| beginning(it).is_ok_and(|new| survives(&old, &new))) =>
            {
                return None;
            }
            (None, _) => LossKind::Removed,
            (Some(after), _) if after.size == 0 => LossKind::Emptied,
            (Some(after), None) => (after.size < before.size / 2).then_some(LossKind::Replaced)?,
            (Some(after), Some(old)) if old.starts_with(database::SIGNATURE) && database::is_database(path) => {
                tables = self.emptied_tables(before, after).filter(|tables| !tables.is_empty())?;
                LossKind::Emptied
            }
            (Some(_), Some(old)) => {
                beginning(path).ok().filter(|new| !survives(&old, new)).map(|_| LossKind::Replaced)?
            }
        };
        Some(Suspect { path, before, how, tables })
    }

    /// A build or a test run clears its output and writes it anew. If it wrote none, it was no such run.
    fn is_by_product(&self, path: &Path, step: &Step, is_replaced: bool) -> bool {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folders = path.ancestors().skip(1).take_while(|folder| !step.worktree.starts_with(folder));
        let is_new = |file: &File| Time::from_millis(file.stamp.changed / 1_000_000) + CLOCK_TICK >= step.at;
        let is_refilled = |folder: &Path| self.tree.entries(folder).any(|(_, it)| it.state.file().is_some_and(is_new));
        let is_output = |folder: &Path| {
            is_generated_name(&name(folder), &[]) || is_usually_generated_name(&name(folder)) && is_refilled(folder)
        };
        let is_sidecar =
            path.file_name().and_then(database::owner_of).is_some_and(|it| Path::new(it).extension().is_some());
        is_sidecar
            || is_litter(&name(path)) && (is_replaced || !name(path).ends_with(".log"))
            || folders.into_iter().any(is_output)
    }

    fn emptied_tables(&self, before: &File, after: &File) -> Option<Vec<String>> {
        let scratch = self.scratch().ok()?;
        let filled = |file: &File, name: &str| {
            let copy = scratch.path().join(name);
            let object = file.object.filter(|_| file.size <= READ_BYTES)?;
            self.objects.copy_to(object, &mut fs::File::create(&copy).ok()?).ok()?;
            database::filled_tables(&copy).ok()
        };
        let (before, after) = (filled(before, "before")?, filled(after, "after")?);
        Some(before.into_iter().filter(|table| !after.contains(table)).collect())
    }

    /// A copy is another file of the project with the same content, or a blob that git keeps.
    fn drop_those_with_a_copy(&self, suspects: &mut Vec<Suspect>, deadline: Instant) {
        if suspects.is_empty() {
            return;
        }
        let objects: HashSet<ObjectId> = suspects.iter().filter_map(|suspect| suspect.before.object).collect();
        let identities: HashSet<_> = suspects.iter().map(|suspect| suspect.before.identity()).collect();
        let is_same =
            |file: &File| file.object.map_or(identities.contains(&file.identity()), |it| objects.contains(&it));
        let twins = self.tree.find(|entry: &Entry| entry.state.file().is_some_and(is_same));
        let twins: Vec<&File> = twins.filter_map(|(_, entry)| entry.state.file()).collect();
        let twin_objects: HashSet<ObjectId> = twins.iter().filter_map(|file| file.object).collect();
        let moved: HashSet<_> = twins.iter().filter(|file| file.object.is_none()).map(|file| file.identity()).collect();
        suspects.retain(|it| {
            !it.before.object.is_some_and(|it| twin_objects.contains(&it)) && !moved.contains(&it.before.identity())
        });

        let mut questions: BTreeMap<PathBuf, Vec<(&Path, String)>> = BTreeMap::new();
        let mut checkouts: HashMap<&Path, Checkout> = HashMap::new();
        for suspect in suspects.iter() {
            let folder = suspect.path.parent().unwrap_or(suspect.path);
            let checkout = checkouts.entry(folder).or_insert_with(|| Checkout::around(folder));
            if checkout.git_folder.is_some() {
                let names = self.names_in_git(suspect, &checkout.root, deadline).into_iter();
                questions.entry(checkout.root.clone()).or_default().extend(names.map(|name| (suspect.path, name)));
            }
        }
        let in_git: HashSet<&Path> = questions.iter().flat_map(|(root, names)| kept_by_git(root, names)).collect();
        suspects.retain(|suspect| !in_git.contains(suspect.path));
    }

    /// The ids that git would have the content under, with either hash and either line ending. What cannot be
    /// read goes by whether it was committed at all.
    fn names_in_git(&self, suspect: &Suspect, root: &Path, deadline: Instant) -> Vec<String> {
        let object = suspect.before.object.filter(|_| suspect.before.size <= READ_BYTES && Instant::now() < deadline);
        let Some(content) = object.and_then(|object| self.objects.read(object).ok()) else {
            let inside = shown(suspect.path, root).replace('\n', " ").replace(std::path::MAIN_SEPARATOR, "/");
            return ["HEAD", "ORIG_HEAD"].map(|commit| format!("{commit}:{inside}")).to_vec();
        };
        let text = std::str::from_utf8(&content).ok().filter(|text| text.contains("\r\n"));
        let forms = [Some(content.clone()), text.map(|text| text.replace("\r\n", "\n").into_bytes())];
        let blobs = forms.into_iter().flatten().map(|form| {
            let mut blob = vec![];
            write!(blob, "blob {}\0", form.len()).and_then(|()| blob.write_all(&form)).ok();
            blob
        });
        blobs
            .flat_map(|blob| [hex::encode(sha1::Sha1::digest(&blob)), hex::encode(sha2::Sha256::digest(&blob))])
            .collect()
    }

    /// Whether a whole repository, an unmerged branch or an unapplied stash is gone.
    fn loses_history(&self, chain: &Chain, net: &Net, running: &Running, deadline: Instant) -> bool {
        let (change, after) = (chain.first(), &chain.last().after);
        match &change.key {
            // A call that names git's folder, by way of a git command, has been judged for what it does there.
            _ if change.git_folder().is_some_and(|folder| running.call.mentioned.contains(folder)) => false,
            Key::File(path) => change.before.is_folder() && after.is_absent() && path.ends_with(".git"),
            Key::Ref { git_folder, name } if name.starts_with("refs/heads/") && after.is_absent() => {
                let orphans = ["rev-list", "--max-count=1", change.before.git_value(), "--not", "--all"];
                git::run(git_folder, deadline, &orphans, &[]).is_none_or(|listed| !listed.is_empty())
            }
            Key::Stashes { .. } => {
                let is_dropped = |line: &str| !after.git_value().lines().any(|kept| kept == line);
                let writes_files =
                    net.chains.values().any(|it| it.first().git_folder().is_none() && it.last().after != State::Absent);
                change.before.git_value().lines().any(is_dropped) && !writes_files
            }
            _ => false,
        }
    }
}

/// The files whose content git has under one of these names, unless nothing leads to it any more.
fn kept_by_git<'a>(root: &Path, names: &[(&'a Path, String)]) -> Vec<&'a Path> {
    let git = Git::new(root, Instant::now() + JUDGING_TIME);
    let run = |arguments: &[&str], input: &str| {
        git.run(arguments, input.as_bytes()).map(|output| String::from_utf8_lossy(&output).into_owned())
    };
    let input: String = names.iter().map(|(_, name)| format!("{name}\n")).collect();
    let answers =
        run(&["cat-file", "--buffer", "--batch-check=%(objecttype) %(objectname)"], &input).unwrap_or_default();
    let blobs =
        names.iter().zip(answers.lines()).filter_map(|((path, _), it)| Some((*path, it.strip_prefix("blob ")?)));
    // What was staged or stashed and then dropped stays loose until git prunes it.
    let objects = Checkout::around(root).common_folder().unwrap_or_default().join("objects");
    let (mut loose, packed): (Vec<_>, Vec<_>) =
        blobs.partition(|(_, id)| objects.join(&id[..2]).join(&id[2..]).exists());
    let listing = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--ignore-missing"];
    // A stash keeps its untracked files in a parent.
    let listing = [&listing[..], &["--all", "--reflog", "--indexed-objects", "refs/stash^@"]].concat();
    if let Some(reachable) = (!loose.is_empty()).then(|| run(&listing, "")).flatten() {
        let reachable: HashSet<&str> = reachable.lines().collect();
        loose.retain(|(_, id)| reachable.contains(id));
    }
    loose.into_iter().chain(packed).map(|(path, _)| path).collect()
}

/// The new files that a removed one may have become, as when a bundler puts a hash into the name.
fn successors<'a>(removed: &'a Path, net: &'a Net) -> impl Iterator<Item = &'a Path> {
    let first = Key::File(removed.parent().unwrap_or(removed).into());
    let beside = net.chains.iter().skip_while(move |(key, _)| ***key < first).map(|(key, chain)| (key.path(), chain));
    beside
        .take_while(move |(path, _)| removed.parent().is_some_and(|folder| path.starts_with(folder)))
        .filter(move |(path, chain)| chain.first().before.is_absent() && path.extension() == removed.extension())
        .map(|(path, _)| path)
        .take(SUCCESSORS)
}

fn beginning(path: &Path) -> io::Result<Vec<u8>> {
    let mut content = vec![];
    if path.symlink_metadata()?.is_file() {
        fs::File::open(path)?.take(COMPARED_BYTES).read_to_end(&mut content)?;
    }
    Ok(content)
}

/// Whether at least half of the old words are still there, by their length. Formatting changes none of them.
fn survives(old: &[u8], new: &[u8]) -> bool {
    fn words(content: &[u8]) -> impl Iterator<Item = &[u8]> {
        content.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    }
    let mut supply: HashMap<&[u8], usize> = HashMap::new();
    words(new).for_each(|word| *supply.entry(word).or_default() += 1);
    let mut takes = |word: &[u8]| supply.get_mut(word).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let (kept, all) =
        words(old).fold((0, 0), |(kept, all), word| (kept + usize::from(takes(word)) * word.len(), all + word.len()));
    2 * kept >= all
}

#[test]
fn an_edit_survives_and_other_content_does_not() {
    let source = b"const total=items.map(it=>it.price).reduce((a,b)=>a+b,0)";
    assert!(survives(source, b"const total = items\r\n  .map((it) => it.price)\r\n  .reduce((a, b) => a + b, 0);\r\n"));
    assert!(survives("메모: 금요일 배포".as_bytes(), "# 메모\n\n금요일 배포\n".as_bytes()));
    assert!(!survives(source, b"// Generated. Do not edit.\nexport const items = [];\n"));
    assert!(!survives(b"API_KEY=q8Zr41mXw0pLk2\n", b"API_KEY=changeme\n"));
}
