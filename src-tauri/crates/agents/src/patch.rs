//! The patches that OpenAI's models write, which begin with `*** Begin Patch`.

use taffrail_model::{Action, Replacement};

const MAX_HEADER: usize = 500;
const MAX_NAMES_BYTES: usize = 200_000;

pub(crate) fn is_one(text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
}

/// A text of at most about so many characters. A patch loses the end of each file's lines, and keeps every file's name.
pub fn clip(text: &str, characters: usize) -> String {
    if !is_one(text) || text.len() <= characters {
        return taffrail_model::text::clip(text, characters);
    }
    let is_header = |line: &str| line.trim_start().starts_with("*** ");
    let headers = text.lines().filter(|line| is_header(line));
    let (count, bytes) = headers.fold((0, 0), |(count, bytes), line| (count + 1, bytes + line.len() + 3));
    let (share, mut kept, mut room) = (characters.saturating_sub(bytes) / count, String::new(), None);
    for line in text.lines() {
        if is_header(line) {
            kept.extend([&taffrail_model::text::clip(line, MAX_HEADER), "\n"]);
            room = Some(share);
        } else if let Some(left) = room {
            room = left.checked_sub(line.len() + 1);
            kept.extend([if room.is_some() { line } else { "+…" }, "\n"]);
        }
    }
    kept.truncate(kept.floor_char_boundary(characters.max(MAX_NAMES_BYTES)));
    kept
}

/// The agents take a header with blanks around it, so this does too. A patch that names no file is not known to be harmless.
pub(crate) fn parse(patch: &str) -> Action {
    let mut changes: Vec<Action> = vec![];
    // A move comes before the lines of its file, and takes place after them.
    let mut moves: Vec<Action> = vec![];
    for line in patch.lines() {
        let named = |header: &str| line.trim().strip_prefix(header).map(|path| path.trim().to_owned());
        if let Some(path) = named("*** Add File:") {
            changes.append(&mut moves);
            changes.push(Action::Write { path, content: String::new() });
        } else if let Some(path) = named("*** Update File:") {
            changes.append(&mut moves);
            changes.push(Action::Edit { path, replacements: vec![] });
        } else if let Some(path) = named("*** Delete File:") {
            changes.append(&mut moves);
            changes.push(Action::Delete { path });
        } else if let Some(to) = named("*** Move to:") {
            moves.extend(changes.last().and_then(Action::path).map(|from| Action::Move { from: from.to_owned(), to }));
        } else if let Some(change) = changes.last_mut().filter(|_| !line.starts_with("***")) {
            add_line(change, line);
        }
    }
    changes.append(&mut moves);
    match changes.len() {
        0 => Action::Unknown,
        1 => changes.remove(0),
        _ => Action::Patch { changes },
    }
}

fn add_line(change: &mut Action, line: &str) {
    let (mark, rest) = line.split_at_checked(1).unwrap_or((" ", ""));
    match change {
        Action::Write { content, .. } if mark == "+" => content.extend([rest, "\n"]),
        Action::Edit { replacements, .. } => {
            if replacements.is_empty() || mark == "@" {
                replacements.push(Replacement::default());
            }
            if let Some(hunk) = replacements.last_mut().filter(|_| mark != "@") {
                hunk.before.extend([rest, "\n"].into_iter().filter(|_| mark != "+"));
                hunk.after.extend([rest, "\n"].into_iter().filter(|_| mark != "-"));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "*** Begin Patch\n*** Add File: new file.txt\n+one\n*** Update File: a.rs\n*** Move to: b.rs\n\
        @@ fn main\n keep\n-old\n+new\n*** Delete File: notes/é.md\n*** End Patch\n";

    #[test]
    fn each_file_of_a_patch_is_an_action() {
        let hunk = Replacement { before: "keep\nold\n".into(), after: "keep\nnew\n".into() };
        let changes = vec![
            Action::Write { path: "new file.txt".into(), content: "one\n".into() },
            Action::Edit { path: "a.rs".into(), replacements: vec![hunk] },
            Action::Move { from: "a.rs".into(), to: "b.rs".into() },
            Action::Delete { path: "notes/é.md".into() },
        ];
        assert_eq!(parse(PATCH), Action::Patch { changes });
        assert_eq!(parse(&PATCH.replace('\n', "\r\n")), parse(PATCH));
        assert_eq!(parse("*** Begin Patch\n*** End Patch"), Action::Unknown);
    }

    #[test]
    fn a_long_patch_keeps_its_last_file_when_it_is_cut() {
        let long = PATCH.replace("+one\n", &"+one\n".repeat(10_000));
        assert!(clip(&long, 2000).len() <= 2000);
        assert_eq!(parse(&clip(&long, 2000)).paths(), parse(PATCH).paths());
    }

    #[test]
    fn no_header_is_lost_among_other_lines() {
        let others = ["", "é", "+x", "-", "@@", " ", "***", "*** End of File", "+*** Delete File: quoted"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut lines: Vec<&str> = (0..random.usize(..8)).map(|_| others[random.usize(..others.len())]).collect();
            for header in ["*** Add File: a", "  *** Delete File: b ", "*** Update File: c"] {
                lines.insert(random.usize(..=lines.len()), header);
            }
            let action = parse(&lines.join("\n"));
            let mut paths = action.paths();
            paths.sort();
            assert_eq!(paths, ["a", "b", "c"]);
        }
    }
}
