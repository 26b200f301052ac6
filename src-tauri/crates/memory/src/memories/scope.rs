//! Memories that hold in one folder or on one branch only.

use std::path::{Component, Path, PathBuf};

use taffrail_model::{Classifier, Memory, Place};

use crate::{Error, Result};

/// From the project's root. `None` is the root itself.
pub(super) fn checked_folder(folder: &Path, place: &Place) -> Result<Option<PathBuf>> {
    let inside = folder.strip_prefix(&place.worktree).unwrap_or(folder);
    let inside: PathBuf = inside.components().filter(|part| *part != Component::CurDir).collect();
    if inside.components().all(|part| matches!(part, Component::Normal(_))) {
        Ok(Some(inside).filter(|it| !it.as_os_str().is_empty()))
    } else {
        Err(Error::Invalid(format!("{} is not a folder of this project", folder.display())))
    }
}

/// Whether a session in this place is told of the memory. Naming its folder or branch in `request` is like being there.
pub fn applies_at(memory: &Memory, place: &Place, request: &str) -> bool {
    let is_in = |folder: &PathBuf| place.subfolder.starts_with(folder) || names(request, last_part(folder));
    // Above its folder, a session may work anywhere. It is told what matches its request, with the folder.
    let is_above = |folder: &PathBuf| !request.is_empty() && folder.starts_with(&place.subfolder);
    memory.folder.as_ref().is_none_or(|folder| is_in(folder) || is_above(folder))
        && memory.branch.as_ref().is_none_or(|branch| place.branch.as_ref() == Some(branch) || names(request, branch))
}

/// Whether both hold in one place, so that one can replace the other.
pub(super) fn is_same(one: &Memory, other: &Memory) -> bool {
    let holds_where_said = |wide: &Memory, narrow: &Memory| {
        wide.folder.is_none() && wide.branch.is_none() && applies_at(narrow, &wide.source.place, "")
    };
    let (old, new) = if one.created_at <= other.created_at { (one, other) } else { (other, one) };
    (&old.folder, &old.branch) == (&new.folder, &new.branch) || holds_where_said(new, old)
}

/// Limits a statement that speaks of the branch or the folder in which it was made.
pub(crate) fn narrow_as_stated(memory: &mut Memory) {
    let (text, place) = (&memory.text, &memory.source.place);
    let this_branch = pattern!(r"\b(this|esta|dies\w+) (branch|rama|zweig)|(这个?|当前|本)分支|このブランチ|이 브랜치");
    let this_folder = pattern!(concat!(
        r"\b(this|est[ea]|dies\w+) (package|folder|directory|crate|module|paquete|carpeta|paket|ordner)|",
        r"(这个?|本)(包|目录|模块)|この(パッケージ|ディレクトリ|フォルダ)|이 (패키지|폴더|모듈)",
    ));
    // A branch may be called by a plain word, such as `dev` or `search`.
    let is_a_branch = |name: &str| {
        name.contains(['/', '-', '_']) || pattern!(r"\b(branch|rama|zweig)|分支|ブランチ|브랜치").is_match(text)
    };
    let is_named = |name: &str| !is_trunk(name) && names(text, name) && is_a_branch(name);
    let branch = place.branch.clone().filter(|name| this_branch.is_match(text) || is_named(name));
    let folder = own_folder(place).filter(|_| this_folder.is_match(text));
    (memory.branch, memory.folder) = (branch, folder);
}

/// Two statements that disagree both hold if each was made in a place of its own, unless the newer tells of a change.
/// Then each is limited to its place, as far as that place will last, and this says so.
pub(super) fn part(old: &mut Memory, new: &mut Memory, classifier: &dyn Classifier) -> bool {
    let (before, after) = (old.source.place.clone(), new.source.place.clone());
    let is_change = || super::announces_change(&new.text, classifier) >= 0.5;
    let are_siblings =
        !before.subfolder.starts_with(&after.subfolder) && !after.subfolder.starts_with(&before.subfolder);
    if are_siblings || before.subfolder != after.subfolder && own_folder(&after).is_some() && !is_change() {
        (old.folder, new.folder) = (own_folder(&before), own_folder(&after));
        return true;
    }
    let branches = before.branch.zip(after.branch).filter(|(one, other)| one != other && !is_change());
    let Some((one, other)) = branches else { return false };
    // What holds on the trunk holds on the branches that will start from it. Two side branches may both be merged and
    // deleted, so the newer holds everywhere else.
    (old.branch, new.branch) = match (is_trunk(&one), is_trunk(&other)) {
        (true, true) => (Some(one), Some(other)),
        (true, false) => (None, Some(other)),
        (false, _) => (Some(one), None),
    };
    true
}

/// Whether a pair that has been parted leaves a side branch's word to hold on the trunk.
pub(super) fn is_guess(old: &Memory, new: &Memory) -> bool {
    old.branch.is_some() && new.branch.is_none() && new.source.place.branch.as_deref().is_some_and(|it| !is_trunk(it))
}

fn own_folder(place: &Place) -> Option<PathBuf> {
    Some(place.subfolder.clone()).filter(|folder| !folder.as_os_str().is_empty())
}

fn is_trunk(branch: &str) -> bool {
    matches!(branch, "main" | "master" | "trunk" | "develop")
}

fn last_part(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn names(text: &str, name: &str) -> bool {
    let is_edge = |it: Option<char>| it.is_none_or(|it| !it.is_ascii_alphanumeric());
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let mut places = text.match_indices(&name).filter(|_| !name.is_empty());
    places.any(|(at, _)| is_edge(text[..at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next()))
}
