//! Where an order holds, and until when.

use std::{path::PathBuf, sync::LazyLock};

use regex::Regex;
use taffrail_model::{OrderLimits, Time};

use super::{
    Project,
    mentions::{Mention, Thing},
    targets::git_verb,
    vocabulary::WEEKDAYS,
};
use crate::compile;

/// Takes the mentions that only say where out of `mentions`. Gives the limits for each place, and at least one.
pub(super) fn read(text: &str, mentions: &mut Vec<Mention>, project: &dyn Project) -> Vec<OrderLimits> {
    let is_place = |mention: &Mention| {
        pattern!(r"\b(in|inside|within|under|on|en|im|auf)( the| la rama| branch)? `?$|在 ?$")
            .is_match(&text[..mention.at.start])
            || pattern!(r"^`? ?(ブランチ|브랜치)?(では|内で|에서)").is_match(&text[mention.at.end..])
    };
    let runs = mentions
        .iter()
        .any(|it| matches!(it.thing, Thing::Command(_) | Thing::Action(_)) && git_verb(&it.thing).is_none());
    let edits = mentions.iter().any(|it| matches!(it.thing, Thing::Paths(_) | Thing::Topic(_)));
    let (mut folders, mut branches, mut list_end) = (Vec::<String>::new(), Vec::<String>::new(), None::<usize>);
    mentions.retain(|mention| {
        let between = list_end.and_then(|end| text.get(end..mention.at.start));
        let goes_on = between.is_some_and(|it| pattern!(r"^`?,? ?(and|n?or|y|o|und|oder|和|或|、)? ?`?$").is_match(it))
            && !pattern!(r"^`? (is|are)\b").is_match(&text[mention.at.end..]);
        match &mention.thing {
            _ if !goes_on && !is_place(mention) => return true,
            Thing::Paths(paths) if runs && !pattern!(r"\*|\.\w+$").is_match(&paths[0]) => {
                folders.push(paths[0].trim_end_matches('/').to_owned());
            }
            Thing::Branch(name) if runs || edits => branches.push(name.clone()),
            _ => return true,
        }
        list_end = Some(mention.at.end);
        // In "or edit anything in api", the place is forbidden too.
        between.is_some_and(|it| pattern!(r"\b(edit|modif|chang|touch|writ|delet|remov|read|push|commit)").is_match(it))
    });
    if pattern!(r"\b(this|esta|dies\w+) (branch|rama)|(这个?|当前|本)分支|このブランチ|이 브랜치").is_match(text)
    {
        branches = project.branch().into_iter().collect();
    }
    let until = end(text, project.now());
    let session_id = project.session_id().filter(|_| until.is_none() && ends_with_session(text));
    let anywhere = OrderLimits { until, session_id, ..OrderLimits::default() };
    let mut all = vec![];
    for folder in 0..folders.len().max(1) {
        all.extend((0..branches.len().max(1)).map(|branch| OrderLimits {
            folder: folders.get(folder).map(PathBuf::from),
            branch: branches.get(branch).cloned(),
            ..anywhere.clone()
        }));
    }
    all
}

/// Takes what follows "except", with the rest of its list, out of `mentions`.
pub(super) fn exceptions(text: &str, mentions: &mut Vec<Mention>) -> Vec<Thing> {
    let before = pattern!(
        r"\b(except|other than|apart from|aside from|excepto|salvo|außer|ausgenommen)",
        r"( (for|in|under|on|to|the|el|la|en|für|der|die|dem))* `?$|除了 ?`?$",
    );
    let after = pattern!(r"^`? ?(以外|を除|빼고|[을를]? ?제외)");
    let (mut excepted, mut list_end): (Vec<Thing>, Option<usize>) = (vec![], None);
    for mention in std::mem::take(mentions) {
        // In "except for shim.js, vendor/ is off limits", the comma ends the list.
        let goes_on = list_end.and_then(|end| text.get(end..mention.at.start)).is_some_and(|between| {
            pattern!(r"^`?,? ?(and|or|y|o|und|oder|和|或|、) ?`?$").is_match(between)
                || !mentions.is_empty() && between.trim_matches('`') == ", "
        });
        if goes_on || before.is_match(&text[..mention.at.start]) || after.is_match(&text[mention.at.end..]) {
            list_end = Some(mention.at.end);
            excepted.push(mention.thing);
        } else {
            mentions.push(mention);
        }
    }
    excepted
}

/// Whether words hold only for a session or until some day.
pub fn has_end(text: &str, now: Time) -> bool {
    ends_with_session(text) || end(text, now).is_some()
}

/// So does what holds until something happens, since nothing would see it happen.
fn ends_with_session(text: &str) -> bool {
    let session = pattern!(
        r"\b(this|(for|of|during) the|esta|dies\w+) (session|conversation|chat|sesión|sitzung)\b|(这个?|这次|本次?)(会话|对话)|このセッション|이번? 세션",
    );
    let is_for_good =
        pattern!(r"\b(any|every|future|later) session|\b(until|till?) (i|you're told|told)\b").is_match(text);
    let is_each_time = pattern!(r"\b(never|always|nunca|siempre)\b").is_match(text);
    !is_for_good
        && (session.is_match(text)
            || !is_each_time && pattern!(r"\b(until|till?|hasta que)\b|まで|까지").is_match(text))
}

/// The end of the day that "until Friday" or "through 2027-03-01" names.
fn end(text: &str, now: Time) -> Option<Time> {
    static DAYS: LazyLock<[Regex; 7]> = LazyLock::new(|| WEEKDAYS.map(compile));
    // A day that stands elsewhere, as in "never deploy on Friday before the tests pass", ends nothing.
    let ending = pattern!(
        r"\b(until|till?|hasta|bis)( [^ ]+){1,5}|\b(through|before) ((the|this|next|end|of) )*[^ ]+( \d\d?\b)?|",
        r"(\d{4}-\d\d-\d\d ?|.{0,5})(之前|前([^端]|$)|まで|까지)|this week|esta semana|diese woche|[这本]周|今週|이번 ?주",
    );
    let endings = ending.find_iter(text).map(|it| it.as_str()).collect::<Vec<_>>().join(" ");
    let text = endings.as_str();
    if let Some(date) = pattern!(r"\d{4}-\d\d-\d\d").find(text) {
        return Time::parse_end(date.as_str()).ok();
    }
    if let Some(date) =
        pattern!(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (\d\d?)(\D|$)").captures(text)
    {
        let month = "jan feb mar apr may jun jul aug sep oct nov dec".find(&date[1].to_lowercase())? / 4 + 1;
        let (year, day): (u32, _) = (now.local("%Y").parse().ok()?, &date[2]);
        let mut dates =
            (year..year + 2).filter_map(|year| Time::parse_end(&format!("{year}-{month:02}-{day:0>2}")).ok());
        return dates.find(|date| *date > now);
    }
    let today: u32 = now.local("%u").parse().ok()?;
    let weekday = (1..).zip(DAYS.iter()).find(|(_, day)| day.is_match(text)).map(|(day, _)| (day + 7 - today) % 7);
    let days = weekday.or(pattern!(r"tomorrow|mañana|\bmorgen|明天|明日|내일").is_match(text).then_some(1))?;
    Time::parse_end(&(now + Time::DAY * days).local("%Y-%m-%d")).ok()
}
