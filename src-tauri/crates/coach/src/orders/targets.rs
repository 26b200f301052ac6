//! From the things that an order forbids to the calls that would break it.

use taffrail_model::Forbidden;

use super::{
    mentions::Thing,
    vocabulary::{ACTIONS, RIVALS, RUNNERS},
};
use crate::is_listed;

fn command(text: &str) -> Forbidden {
    Forbidden::Command { words: text.split_whitespace().map(str::to_owned).collect() }
}

/// The verb, if it is all that the thing says: "push", or `git commit`.
pub(super) fn git_verb(thing: &Thing) -> Option<&str> {
    let verb = match thing {
        Thing::Action(index) => ACTIONS[*index].2.strip_prefix("git ")?,
        Thing::Command(words) if words.len() == 2 && words[0] == "git" => &words[1],
        _ => return None,
    };
    is_listed("push commit merge rebase", verb).then_some(verb)
}

pub(super) fn forbidden(things: &[Thing], text: &str) -> Vec<Forbidden> {
    let has = |is_it: fn(&Thing) -> bool| things.iter().any(is_it);
    let (has_branch, has_path) = (has(|it| matches!(it, Thing::Branch(_))), has(|it| matches!(it, Thing::Paths(_))));
    let has_flag = has(|it| matches!(it, Thing::Command(words) if words[0] == "*")) || text.contains("amend");
    let verbs: Vec<&str> = things.iter().filter_map(git_verb).collect();
    let each = |thing: &Thing| match thing {
        // The verb only says what is not to be done to the branch or the file, or with the flag.
        _ if git_verb(thing).is_some() && (has_branch || has_path || has_flag) => vec![],
        Thing::Command(words) => vec![Forbidden::Command { words: words.clone() }],
        Thing::Action(index) => {
            let (_, script, direct) = ACTIONS[*index];
            let scripts = RUNNERS.iter().filter(|_| !script.is_empty()).map(|runner| format!("{runner} {script}"));
            scripts.chain(direct.split(';').map(str::to_owned)).map(|it| command(&it)).collect()
        }
        Thing::Branch(_) if verbs.is_empty() && has(|it| !matches!(it, Thing::Branch(_))) => vec![],
        Thing::Branch(branch) => {
            let verbs = if verbs.is_empty() { &["push", "commit"] } else { &verbs[..] };
            let branch =
                if branch == "release" || branch.ends_with('/') { format!("{branch}*") } else { branch.clone() };
            verbs.iter().map(|verb| Forbidden::Branch { verb: (*verb).to_owned(), branch: branch.clone() }).collect()
        }
        Thing::Paths(patterns) if !verbs.is_empty() => {
            patterns.iter().map(|it| command(&format!("git add {it}"))).collect()
        }
        Thing::Paths(patterns) => patterns.iter().flat_map(|pattern| of_path(pattern, text)).collect(),
        Thing::Topic(words) => match &of_path(&format!("*{}*", words[0].trim_end_matches('s')), text)[..] {
            [Forbidden::Path { .. }] => vec![Forbidden::Topic { words: words.clone() }],
            others => others.to_vec(),
        },
    };
    let mut all: Vec<Forbidden> = vec![];
    things.iter().flat_map(each).for_each(|it| all.extend((!all.contains(&it)).then_some(it)));
    all
}

/// A path is not to be changed, unless the order speaks only of reading, deleting or running it.
fn of_path(pattern: &str, text: &str) -> Vec<Forbidden> {
    let changes =
        pattern!(r"\b(edit|modif|chang|touch|writ|creat|toc|toqu)|änder|anfass|改|动|碰|編集|変更|触|수정|건드")
            .is_match(text);
    let reads = pattern!(
        r"\b(read(ing)?|open|look|view|print|leer|leas|abras|lesen|lies)\b|öffne|[读看]|読|[見開]|읽|열[지어]|보지"
    )
    .is_match(text)
        && !pattern!("read[- ]only|只读|読み取り専用|읽기 전용").is_match(text);
    let deletes = pattern!(r"\b(delet|remov|borr|elimin)|lösch|删|削除|消[さす]|삭제|지우").is_match(text);
    let runs = pattern!(r"\.(sh|py|ps1|js|rb)$").is_match(pattern)
        && pattern!(r"\b(run|execut|ejecut)|ausführ|运行|执行|跑|実行|실행|돌리").is_match(text);
    let is_narrow = reads || deletes || runs && !changes;
    [
        (changes || !is_narrow).then(|| Forbidden::Path { pattern: pattern.to_owned() }),
        reads.then(|| Forbidden::Read { pattern: pattern.to_owned() }),
        (deletes && !changes).then(|| command(&format!("rm {pattern}"))),
        (runs && !changes).then(|| command(pattern.rsplit('/').next().unwrap_or(pattern))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The exceptions that a call can be held against: a path among forbidden paths, or a longer form of a forbidden command.
pub(super) fn exceptions(things: &[Thing], forbids: &[Forbidden]) -> Vec<Forbidden> {
    let narrows = |exception: &Forbidden, wider: &Forbidden| match (exception, wider) {
        (Forbidden::Path { .. }, Forbidden::Path { .. } | Forbidden::Read { .. } | Forbidden::Topic { .. }) => true,
        (Forbidden::Command { words }, Forbidden::Command { words: start }) => {
            words.len() > start.len() && words.starts_with(start)
        }
        _ => false,
    };
    let named = things.chunks(1).flat_map(|one| forbidden(one, ""));
    named.filter(|it| forbids.iter().any(|wider| narrows(it, wider))).collect()
}

/// What choosing these programs rules out.
pub(super) fn rivals(chosen: &[Thing]) -> Vec<Forbidden> {
    let is_chosen =
        |program: &str| chosen.iter().any(|it| matches!(it, Thing::Command(words) if words[..] == [program]));
    let families = RIVALS.iter().filter(|family| family.split(' ').any(is_chosen));
    families.flat_map(|family| family.split(' ')).filter(|program| !is_chosen(program)).map(command).collect()
}
