//! What a phrase such as "push to main", "yarn" or "edit the generated client" names.

use regex_lite::Regex;
use taffrail_model::Forbidden;

use super::{chores, pattern};
use crate::tools::identifier_words;

const PROGRAMS: &str = "git gh npm npx pnpm yarn bun bunx node deno tsc jest vitest mocha eslint prettier biome webpack vite \
    playwright cypress prisma python python3 pip pip3 pipenv poetry uv conda pytest tox black ruff flake8 pylint isort mypy \
    alembic cargo rustfmt rustup go gofmt make cmake bazel mvn gradle gradlew dotnet composer php rails rake bundle gem rubocop \
    docker docker-compose podman kubectl helm terraform tofu pulumi ansible aws gcloud az vercel netlify heroku fly firebase \
    supabase wrangler psql mysql sqlite3 redis-cli brew apt apt-get sudo rm mv cp chmod chown kill pkill killall curl wget ssh \
    scp rsync grep rg bash sh find fd sed awk cat perl vim nano systemctl flutter pod xcodebuild";
const FILLER: &str = "the a an any anything all my our your this that these those of in inside under within into to on file \
    files folder folders directory directories dir code contents existing old new plain bare raw ever directly manually command \
    commands module whole entire just also even using use run running really please is are";
const VAGUE: &str = "it them they things thing stuff everything else other others what something one ones logic behavior behaviour you we i";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Change,
    Read,
}

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn command(text: &str) -> Forbidden {
    Forbidden::Command { words: text.split_whitespace().map(str::to_owned).collect() }
}

pub(super) fn is_path(word: &str) -> bool {
    pattern!(r"^[^\s,;:]*([/*_]|\.\w)[^\s,;:]*$|^(\w+[a-z]file|readme|license|changelog)$").is_match(word)
}

pub(super) fn is_known_branch(word: &str) -> bool {
    pattern!(r"^(main|master|develop|dev|trunk|prod|production|staging|release\S*)$").is_match(word)
}

pub(super) fn conjunction() -> &'static Regex {
    pattern!(" (?:or|and|nor) ")
}

pub(super) fn exception() -> &'static Regex {
    pattern!(r"\b(except|other than|outside|apart from)\b|제외|빼고")
}

pub(super) fn destination() -> &'static Regex {
    pattern!(r"\b(?:to|on|onto|into) (?:the |origin[ /])?(.+)")
}

/// The phrase without "in this repo", "ever again" and the like.
pub(super) fn without_tail(phrase: &str) -> String {
    let tail = pattern!(concat!(
        r"\s(?:(?:in|on|for|from) (?:this|our|any|every) |by hand|from now|for good|at all|under any|going forward|in (?:the )?future|",
        r"(?:without|unless|except|other than|when|whenever|here|again|anymore|ever|yourself|manually|please|now|as|which|that|instead)\b).*",
    ));
    tail.replace(phrase, "").into_owned()
}

fn look_up<const N: usize>(table: [(&Regex, &'static str); N], text: &str) -> Option<&'static str> {
    table.into_iter().find(|(pattern, _)| pattern.is_match(text)).map(|(_, meaning)| meaning)
}

pub(super) fn known_commands(text: &str) -> Vec<Forbidden> {
    let table = [
        (pattern!(r"force[- ]?push|push\w* (with )?(--)?force|(강제|포스) ?푸[시쉬]"), "git push --force"),
        (pattern!(r"^(skip|bypass)\w* .*hooks?"), "git --no-verify"),
        (
            pattern!(r"^(add|install)\w* (any |a )?(new )?(dependenc|package|librar)"),
            "npm install *;pnpm add;yarn add;bun add;pip install *;uv add;poetry add;cargo add;go get",
        ),
        (pattern!("^amend"), "git commit --amend"),
        (pattern!("^hard[- ]reset"), "git reset --hard"),
        (pattern!(r"^merg\w* (a |any |the |my )?(prs?|pull requests?)\b"), "gh pr merge"),
    ];
    look_up(table, text).into_iter().flat_map(|commands| commands.split(';')).map(command).collect()
}

pub(super) fn git_verb(text: &str) -> Option<&'static str> {
    let table = [
        (pattern!("^(git )?push|푸[시쉬]"), "push"),
        (pattern!("^(git )?commit|커밋"), "commit"),
        (pattern!("^(git )?merg|머지|병합"), "merge"),
        (pattern!("^(git )?rebas|리베이스"), "rebase"),
        (pattern!("^(git )?stash|스태시"), "stash"),
    ];
    look_up(table, text)
}

pub(super) fn known_files(text: &str) -> Vec<&'static str> {
    let table = [
        (pattern!("^lock ?files?$|^락 ?파일"), "*.lock;*-lock.*"),
        (
            pattern!(r"^(ci|github)( workflows?| config\w*| actions| pipelines?)*$|워크플로"),
            ".github/workflows;.gitlab-ci.yml;.circleci",
        ),
        (pattern!("^(markdown|마크다운)( files?| docs)?$"), "*.md"),
        (pattern!("^env(ironment)? files?$"), ".env;.env.*"),
        (pattern!("마이그레이션"), "migrations;migrate"),
    ];
    look_up(table, text).into_iter().flat_map(|patterns| patterns.split(';')).collect()
}

/// With `surely_run` the sentence is plainly about running something, so an unknown lone word is a program.
pub(super) fn commands_in(text: &str, surely_run: bool) -> Vec<Forbidden> {
    let mut commands: Vec<String> = vec![];
    for part in conjunction().split(text) {
        let mut words = part
            .split_whitespace()
            .filter(|word| !among("the a any with flag option plain bare command commands", word));
        let Some(first) = words.next() else { continue };
        let rest = words.take_while(|word| !among(FILLER, word) && !among("for from against", word));
        let mut rest: Vec<String> =
            rest.map(|word| if word.starts_with('-') { word.to_owned() } else { word.to_lowercase() }).collect();
        let head = if among("bash sh", first) && !rest.is_empty() {
            rest.drain(..).next().unwrap_or_default()
        } else {
            first.to_lowercase()
        };
        let is_lone_name = rest.is_empty()
            && !part.contains("the ")
            && !head.ends_with('s')
            && !among(VAGUE, &head)
            && !among(FILLER, &head);
        let rest = rest.join(" ");
        if let Some(previous) = commands.last().filter(|_| head.starts_with('-')) {
            let program: Vec<&str> = previous.split_whitespace().filter(|word| !word.starts_with('-')).collect();
            commands.push(format!("{} {first}", program.join(" ")));
        } else if head.starts_with("--") {
            commands.push(format!("* {head}"));
        } else if among("rebase stash push commit merge reset", &head) {
            commands.push(format!("git {head} {rest}"));
        } else if among(PROGRAMS, &head) || rest.starts_with('-') || surely_run && (is_path(&head) || is_lone_name) {
            commands.push(format!("{} {rest}", head.rsplit('/').find(|name| !name.is_empty()).unwrap_or("/")));
        }
    }
    commands.iter().map(|text| command(text)).collect()
}

pub(super) fn places(text: &str, access: Access, lasting: bool) -> Vec<Forbidden> {
    conjunction().split(text).flat_map(|part| place(part, access, lasting)).collect()
}

fn place(part: &str, access: Access, lasting: bool) -> Vec<Forbidden> {
    let forbid = |pattern: String| {
        if access == Access::Read { Forbidden::Read { pattern } } else { Forbidden::Path { pattern } }
    };
    let words: Vec<&str> = part.split_whitespace().filter(|word| !among(FILLER, word)).collect();
    let known = known_files(&pattern!("^((the|any|our|a|new) )+").replace(part, ""));
    if lasting && !known.is_empty() {
        return known.into_iter().map(|pattern| forbid(pattern.to_owned())).collect();
    }
    let mut named: Vec<String> = words
        .iter()
        .filter(|word| is_path(word))
        .map(|word| word.trim_end_matches("'s").trim_start_matches("./").to_owned())
        .collect();
    if let Some(first) = named.first_mut() {
        // "the header in app.ts" is about a part of the file, which no call can be held against.
        let is_whole = is_path(words[0])
            || words.len() == 2 && !pattern!(" (in|of) ").is_match(part)
            || words[0].ends_with('s')
            || first.contains('/') && !pattern!(r" (in|of) [^\s*]+\.\w+$").is_match(part);
        if pattern!(r"\b(files|an?|any)\b").is_match(part) && pattern!(r"^\.\w+$").is_match(first) && first != ".env" {
            first.insert(0, '*');
        }
        let outer_first: Vec<&str> = named.iter().take(2).rev().map(|name| name.trim_end_matches('/')).collect();
        return is_whole.then(|| forbid(outer_first.join("/**/"))).into_iter().collect();
    }
    match words.as_slice() {
        _ if words.len() > 3 || words.iter().any(|word| among(VAGUE, word)) => vec![],
        [only] if pattern!(r"\b(folder|director|dir\b|in |under |inside )").is_match(part) => {
            vec![forbid((*only).to_owned())]
        }
        [.., last] if lasting && access == Access::Read => vec![forbid(format!("*{}*", last.trim_end_matches('s')))],
        [_, ..] if lasting || words.contains(&"migrations") => Some(identifier_words(&words.join(" ")))
            .filter(|words| !words.is_empty())
            .map(|words| Forbidden::Topic { words })
            .into_iter()
            .collect(),
        _ => vec![],
    }
}

fn running() -> &'static Regex {
    pattern!(r"^(?:use[sd]?|using|run|runs|running|call\w*|execut\w*|invok\w*|do|doing|pass\w*)\b")
}

/// What a verb phrase or a bare noun names. `it` is what a pronoun stands for.
pub(super) fn action(phrase: &str, lasting: bool, it: &str) -> Vec<Forbidden> {
    let two_verbs = pattern!(
        r"^(\w+)(?: or | and |/)((?:move|renam|edit|modif|chang|touch|writ|creat|read|open|print|delet|remov|push|commit|merg|rebas|amend|force.push)\w*)\b(.*)"
    );
    if let Some(found) = two_verbs.captures(phrase) {
        let first = format!("{}{}", &found[1], pattern!(r"^( or \w+)+").replace(&found[3], ""));
        return [action(&first, lasting, it), action(&format!("{}{}", &found[2], &found[3]), lasting, it)].concat();
    }
    let text = without_tail(phrase);
    let text = pattern!(r"^(?:(?:direct|manual)(?:ly)? |(?:mak|creat)\w* (?:any |a )?(?:git )?(commits?)\b)")
        .replace(&text, "$1");
    let text = match pattern!(
        r"^((?:push|commit|merg|run|us)\w*(?: directly| straight)?(?: to| on| into)?) (?:it|there)(?: directly)?$"
    )
    .captures(&text)
    {
        Some(found) if !it.is_empty() => format!("{} {it}", &found[1]),
        _ => text.into_owned(),
    };
    let lower = text.to_lowercase();
    let inner = running().replace(&lower, "");
    let inner = inner.trim().trim_start_matches("a ");
    let means = pattern!(r" (?:with|via|using|through) (([\w-]+)( .*|$))").captures(&text);
    if let Some(means) =
        means.filter(|it| among(PROGRAMS, &it[2]) && !pattern!("^(mess|replac|confus)").is_match(&text))
    {
        return commands_in(&means[1], false);
    }
    let known = known_commands(inner);
    if !known.is_empty() {
        return if lasting || lower.contains("force") { known } else { vec![] };
    }
    let chore = chores::commands_for(&lower);
    if lasting && !chore.is_empty() {
        return chore;
    }
    let git = git_verb(inner).filter(|_| !lower.contains(" -")).and_then(|verb| git_action(verb, inner, lasting));
    git.or_else(|| file_action(&text, lasting, it, exception().is_match(phrase)))
        .unwrap_or_else(|| if is_plain_english(&text) { vec![] } else { commands_in(&text, false) })
}

/// "Make assumptions" and "go overboard" begin with a program's name.
fn is_plain_english(phrase: &str) -> bool {
    let is_command =
        pattern!(r"^\w+ (\S*[-:/]|(deploy|clean|install|release|publish|build|test|get|mod|run|generate|fmt)\b)");
    pattern!("^(make|go|find) ").is_match(phrase) && !is_command.is_match(phrase)
}

fn git_action(verb: &str, phrase: &str, lasting: bool) -> Option<Vec<Forbidden>> {
    let destination = destination().captures(phrase).map(|found| found[1].replace("the ", "")).unwrap_or_default();
    let branches: Vec<Forbidden> = conjunction()
        .split(&destination)
        .filter_map(|part| {
            part.split_whitespace().next().filter(|name| is_known_branch(name) || part.contains("branch"))
        })
        .filter(|name| !among(FILLER, name))
        .map(|name| Forbidden::Branch { verb: verb.to_owned(), branch: name.to_owned() })
        .collect();
    let things: Vec<&str> =
        phrase.trim_start_matches("git ").split_whitespace().skip(1).filter(|word| !among(FILLER, word)).collect();
    match things.first() {
        _ if !branches.is_empty() => Some(branches),
        Some(file) if is_path(file) => Some(vec![command(&format!("git add {file}"))]),
        _ if phrase.starts_with("git ") && !(lasting && things.is_empty()) => None,
        _ => {
            let is_plain =
                things.iter().all(|word| among("changes commits remote origin for me own automatically", word));
            Some((lasting && is_plain).then(|| command(&format!("git {verb}"))).into_iter().collect())
        }
    }
}

fn file_action(text: &str, lasting: bool, it: &str, has_exception: bool) -> Option<Vec<Forbidden>> {
    let changing = pattern!(concat!(
        r"^(?:hand-|manually |directly )?(?:edit|modif|chang|touch|alter|updat|(?:over|re)?writ|creat|(?:re)?format|refactor|regenerat|",
        r"(?:mess|tamper|fiddl)\w* with|go\w* near|mak\w* (?:any )?(?:changes|edits)|",
        r"(?:add|put|plac|sav)\w* (?:(?:\w+ ){0,2}files|anything))\w*\b",
    ));
    let object = |verb: &Regex| {
        let rest = text[verb.find(text)?.end()..].trim_end_matches("directly").trim();
        Some(if rest.is_empty() || among("it them there those", rest) { it } else { rest })
    };
    let reading = pattern!(r"^(?:read|open|look\w* (?:at|in)|view|access|print)\w*\b");
    if let Some((object, access)) =
        object(changing).zip(Some(Access::Change)).or(object(reading).zip(Some(Access::Read)))
    {
        return Some(if has_exception { vec![] } else { places(object, access, lasting) });
    }
    if let Some(object) = object(pattern!(r"^(?:delet|remov)\w*\b")) {
        let removal = |place| match place {
            Forbidden::Path { pattern } => Some(command(&format!("rm {pattern}"))),
            Forbidden::Topic { words } => Some(command(&format!("rm *{}*", words.first()?.trim_end_matches('s')))),
            _ => None,
        };
        return Some(
            places(object, Access::Change, lasting).into_iter().filter(|_| lasting).filter_map(removal).collect(),
        );
    }
    object(running()).map(|object| commands_in(object, lasting && !pattern!("^(do|pass)").is_match(text)))
}
