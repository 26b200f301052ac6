//! The ways in which a Korean sentence forbids something, or allows it again.

use regex_lite::Regex;
use taffrail_model::Forbidden;

use super::{
    chores, pattern,
    phrases::{self, Access, action, places},
};

pub(super) fn forbidding() -> &'static Regex {
    pattern!(
        r"지 ?(마|말[아것고 ])|지 않는다|면 안 ?(돼|된다|됩니다)|금지($|[야다입예이 ])|안 (써|쓴다|씁니다)|전에.*(물어|허락|승인|확인 ?받)"
    )
}

/// What the sentence forbids, and whether it lifts instead.
pub(super) fn parse(sentence: &str, lasting: bool) -> Option<(bool, Vec<Forbidden>)> {
    let is_no_order = pattern!("잊지|걱정|빼먹지|망설|라고|라던|라는|였|었|^왜 ").is_match(sentence);
    if is_no_order || phrases::exception().is_match(sentence) || sentence.contains("지 않는다") && !lasting {
        return None;
    }
    let lift = pattern!("도 (돼|된다|됩니다|괜찮|좋아)|금지 ?(해제|취소)|허용(해|할)").find(sentence);
    let preferred_to = pattern!("^(.*[a-z].*?)(?:말고|대신).*[a-z].*(?:써|쓰|사용|실행|돌려)")
        .captures(sentence)
        .and_then(|it| it.get(1));
    let Some(end) = lift.or(forbidding().find(sentence)).or(preferred_to).map(|it| it.end()) else {
        let chosen =
            pattern!("([a-z]+) ?(?:만|[을를]|으?로)? (?:써|쓰|사용|쓴다)").captures(sentence).filter(|_| lasting)?;
        return Some((false, chores::rivals_of(&chosen[1], sentence))).filter(|(_, rivals)| !rivals.is_empty());
    };
    let parts: Vec<&str> = pattern!(", |니까 |라서 |[써쓰]고 ").split(&sentence[..end]).collect();
    let last = *parts.last()?;
    let text = if pattern!("[a-z]|커밋|푸[시쉬]").is_match(last) {
        last.to_owned()
    } else {
        parts[parts.len().saturating_sub(2)..].join(" ")
    };
    let found = forbidden_in(&text, verb_of(last), lasting || lift.is_some(), preferred_to.is_some());
    (!found.is_empty()).then_some((lift.is_some(), found))
}

fn verb_of(clause: &str) -> &'static str {
    let verbs = [
        (pattern!("읽|열지|열어|보지"), "read"),
        (pattern!("삭제|지우|지워"), "delete"),
        (pattern!("수정|건드|고치|고쳐|변경|바꾸|바꿔|편집|손대|만들|생성"), "edit"),
        (pattern!("쓰지|써|쓰면|사용|실행|돌리"), "use"),
    ];
    verbs.into_iter().find(|(stems, _)| stems.is_match(clause)).map_or("", |(_, verb)| verb)
}

/// Files and commands are written in Latin letters, so those are handed to the English phrases.
fn forbidden_in(text: &str, verb: &str, lasting: bool, is_preference: bool) -> Vec<Forbidden> {
    let mut names: Vec<&str> =
        pattern!("[a-z0-9.*/_-][a-z0-9.*/_:= -]*").find_iter(text).map(|name| name.as_str().trim()).collect();
    let git =
        phrases::git_verb(text).or(names.iter().copied().find(|name| matches!(*name, "push" | "commit" | "merge")));
    let mut branches: Vec<&str> = names.iter().copied().filter(|name| phrases::is_known_branch(name)).collect();
    branches.extend((branches.is_empty() && text.contains("메인")).then_some("main"));
    match (phrases::known_commands(text), git) {
        (commands, _) if !commands.is_empty() => return commands,
        (_, Some(git)) if !branches.is_empty() => {
            return branches
                .into_iter()
                .map(|branch| Forbidden::Branch { verb: git.to_owned(), branch: branch.to_owned() })
                .collect();
        }
        (_, Some(git)) if verb.is_empty() && !names.iter().any(|name| name.contains(' ') || name.starts_with('-')) => {
            return action(format!("{git} {}", names.join(" ")).trim(), lasting, "");
        }
        _ => {}
    }
    names.extend((names.is_empty() && !phrases::known_files(text).is_empty()).then_some(text));
    let suffix = if pattern!("폴더|디렉[터토]리").is_match(text) { " folder" } else { "" };
    let forbidden = |name: &str| match action(format!("{verb} {name}{suffix}").trim(), lasting, "") {
        none if none.is_empty() && verb.is_empty() && !is_preference => {
            places(&format!("{name}{suffix}"), Access::Change, lasting)
        }
        found => found,
    };
    names.into_iter().flat_map(forbidden).collect()
}
