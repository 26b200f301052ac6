//! Says in a sentence what surveys found.

use std::path::Path;

use taffrail_model::{
    Effect, Finding, Loss, Stake,
    text::{clip, count, list},
};

use crate::{Entry, Survey};

const NAMED: usize = 3;
const LISTED: usize = 20;

pub fn describe(surveyed: &[(&Finding, &Survey)], project: &Path) -> Option<Loss> {
    let mut loss = Loss::default();
    let mut sentences = vec![];
    let mut deleted = Survey::default();
    for (finding, survey) in surveyed {
        let mut unsaved = names(survey.unsaved_files(), project);
        let history = |items: &[(String, String)]| -> Vec<String> {
            items.iter().map(|(_, it)| format!("\u{201c}{}\u{201d}", clip(it, 60))).collect()
        };
        let (commits, stashes) = (history(&survey.commits), history(&survey.stashes));
        match &finding.stake {
            None | Some(Stake::Moved { .. }) => continue,
            Some(Stake::Files { .. } | Stake::Tracked { .. } | Stake::Untracked { .. })
                if finding.effect == Effect::Delete =>
            {
                deleted.entries.extend(survey.entries.iter().cloned());
                deleted.is_cut_short |= survey.is_cut_short;
            }
            Some(Stake::Files { .. } | Stake::Tracked { .. } | Stake::Untracked { .. } | Stake::Unpacked { .. }) => {
                sentences.extend(files_sentence("Overwrites", survey, project))
            }
            Some(Stake::Edits { .. }) if !unsaved.is_empty() => {
                sentences.push(format!(
                    "Uncommitted edits in {} exist nowhere else: {}.",
                    count(unsaved.len(), "file", "files"),
                    list(&unsaved, NAMED)
                ));
            }
            Some(Stake::Pushed { .. }) if !commits.is_empty() => {
                let dropped = count(commits.len(), "commit", "commits");
                sentences
                    .push(format!("As of the last fetch, drops {dropped} from the remote: {}.", list(&commits, NAMED)));
            }
            Some(_) => {}
        }
        if !commits.is_empty() && !matches!(finding.stake, Some(Stake::Pushed { .. })) {
            sentences.push(format!(
                "{} on no other branch: {}.",
                count(commits.len(), "commit is", "commits are"),
                list(&commits, NAMED)
            ));
        }
        if !stashes.is_empty() {
            sentences.push(format!(
                "{} nowhere else: {}.",
                count(stashes.len(), "stash exists", "stashes exist"),
                list(&stashes, NAMED)
            ));
        }
        loss.files += survey.entries.iter().filter(|entry| entry.is_content).count();
        loss.bytes += survey.entries.iter().map(|entry| entry.size).sum::<u64>();
        unsaved.extend(commits.into_iter().chain(stashes));
        loss.unsaved_count += unsaved.len();
        loss.unsaved.extend(unsaved);
    }
    loss.unsaved.truncate(LISTED);
    sentences.splice(..0, files_sentence("Deletes", &deleted, project));
    if sentences.is_empty() && surveyed.iter().any(|(_, survey)| survey.is_cut_short) {
        sentences.push("What would be lost could not be established.".to_owned());
    }
    loss.sentence = sentences.join(" ");
    Some(loss).filter(|loss| !loss.sentence.is_empty())
}

fn files_sentence(verb: &str, survey: &Survey, project: &Path) -> Option<String> {
    let files = survey.entries.iter().filter(|entry| entry.is_content).count();
    let start =
        format!("{verb} {}{}", if survey.is_cut_short { "at least " } else { "" }, count(files, "file", "files"));
    let unsaved = names(survey.unsaved_files(), project);
    (files > 0).then(|| match unsaved.len() {
        0 if survey.is_cut_short => format!("{start}."),
        0 => format!("{start}; each has a copy elsewhere."),
        number => format!("{start}; {} nowhere else: {}.", count(number, "exists", "exist"), list(&unsaved, NAMED)),
    })
}

/// A person's own files come before git's.
fn names<'a>(entries: impl Iterator<Item = &'a Entry>, project: &Path) -> Vec<String> {
    let mut paths: Vec<&Path> = entries.map(|entry| entry.path.strip_prefix(project).unwrap_or(&entry.path)).collect();
    paths.sort_by_key(|path| path.iter().any(|part| part == ".git"));
    paths.iter().map(|path| path.display().to_string()).collect()
}
