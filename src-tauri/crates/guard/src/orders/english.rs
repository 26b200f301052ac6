//! The ways in which an English sentence forbids something, or allows it again.

use regex_lite::{Captures, Regex};
use taffrail_model::Forbidden;

use super::{
    chores, paraphrase, pattern,
    phrases::{self, Access, action, commands_in, places, without_tail},
};

pub(super) fn polite_opening() -> &'static Regex {
    pattern!(r"^(can|could|would|will) you ")
}

fn lead_in() -> &'static Regex {
    pattern!(concat!(
        r"^((and|also|but|so|please|pls|just|oh|ok|okay|hey|btw|actually|then|now|claude|from now on|going forward|",
        r"in (the )?future|as a rule|in this \w+|remember( that| to)?|note that|keep in mind( that)?|make sure( that| to)?|",
        r"be sure to|always|only|you|we|(it's|it is) \w+ that|i (want|need) you to|i'd (prefer|rather|like)( that| you to)?|",
        r"when(ever)? (you )?work\w* (here|(in|on) this \w+)) )+",
    ))
}

fn negative() -> &'static Regex {
    pattern!(concat!(
        r"^(?:never|do not|don't|(?:must|should|may|shall|can) ?(?:not|never)|mustn't|shouldn't|can't|",
        r"(?:you're |we're |are )?(?:not|never) (?:allowed |permitted )?to|i (?:don't|do not|never) (?:ever )?want(?: to see)?(?: you)?(?: to)?|",
        r"under no circumstances?(?: should| may| are)?(?: you)?(?: to)?|ask(?: me)?(?: first)? before|stop|quit|avoid|",
        r"refrain from|no more|nobody|no one|no)(?: ever| be| should| may)* (.+)",
    ))
}

fn keep_off() -> &'static Regex {
    pattern!(concat!(
        r"^(?:leave (.+?) (?:alone|untouched|as is)|(?:(?:keep your )?hands off|(?:stay|keep) (?:out of|away from)) (.+)|",
        r"(?:treat|consider) (.+?) (?:as )?(?:read[- ]only|off[- ]limits|frozen))",
    ))
}

fn passive() -> &'static Regex {
    pattern!(concat!(
        r"^(.+?)(?: (?:is|are) (?:strictly |now |permanently |completely |always )?",
        r"(?:off[- ]limits|banned|forbidden|prohibited|not allowed|never allowed|frozen|read[- ]only|a no-go)|",
        r" (?:(?:must|should|may|is|are) (?:not|never)|mustn't|shouldn't)(?: ever| to)? be (?:hand-)?(\w+))",
    ))
}

fn preference() -> &'static Regex {
    pattern!(
        r"^(?:(?:use|uses|run|prefer|\w+ (?:\w+ )?with|stick to|this \w+ uses) .+? (?:instead of|rather than|over|and not|not) |instead of )(.+)"
    )
}

fn permission() -> &'static Regex {
    pattern!(concat!(
        r"^(?:(?:can|may|(?:you're |are )(?:now )?(?:allowed|free) to|feel free to|it's (?:now )?(?:ok|okay|fine) (?:now )?to)(?: now)? (.+)|",
        r"(?:forget|drop|lift|remove|ignore|scrap) (?:the|that|my|what i) (?:rule|ban|order|said) (?:about|on|against) (.+)|",
        r"(.+?) (?:is|are) (?:now )?(?:fine|ok|okay|allowed|fair game|no longer (?:off|banned|forbidden|frozen|read)|",
        r"not (?:off.limits|banned|forbidden) anymore))",
    ))
}

fn reported() -> &'static Regex {
    pattern!(concat!(
        r"\b(says?|said|saying|told|tells|wrote|prints?|claims?|suggest\w*|used to|(last|old|previous) (job|company|team)|",
        r"if|maybe|suppose|imagine|whether|example|translate|comment)\b",
    ))
}

pub(super) fn is_order(text: &str) -> bool {
    [negative(), preference(), passive()].iter().any(|form| form.is_match(text))
}

/// What a later "it" would stand for. A file that was only mentioned is enough of a guess for a lasting order alone.
pub(super) fn subject(text: &str, lasting: bool) -> &str {
    let stated = pattern!(r"^(.+?)(?:'s| is| are| gets?| belongs?| comes?| holds?| contains?) ").captures(text);
    let stated =
        stated.map(|found| first_group(&found)).filter(|it| !pattern!("^(it|that|there|let|here)$").is_match(it));
    let only_path = || {
        let mut paths =
            text.split_whitespace().map(|it| it.trim_end_matches(['.', ','])).filter(|it| phrases::is_path(it));
        paths.next().filter(|_| lasting && paths.next().is_none())
    };
    stated.or_else(only_path).unwrap_or_default()
}

fn first_group<'a>(found: &Captures<'a>) -> &'a str {
    found.iter().skip(1).flatten().next().map_or("", |group| group.as_str())
}

/// What each clause forbids, and whether it lifts instead.
pub(super) fn parse(sentence: &str, lasting: bool, it: &str) -> Vec<(bool, Vec<Forbidden>)> {
    let sentence = paraphrase::plain(&polite_opening().replace(sentence, ""), lasting);
    let sentence = pattern!(r"\s+and (never|don't|do not|always|use|run|please|stop)\b").replace_all(&sentence, ", $1");
    let sentence = pattern!(r"(never), (ever),?").replace_all(&sentence, "$1 $2");
    let sentence = pattern!(r"\b(edit|modify|touch|change|read|create|delete), (\w+),? or ")
        .replace_all(&sentence, "$1 or $2 or ");
    let separator = pattern!(r"\s*(?:[,;:](?:\s+|$)|\s-+\s|[—–()])\s*|\s+(?:so|but|because|since)\s+");
    let clauses: Vec<&str> = separator.split(&sentence).filter(|clause| !clause.is_empty()).collect();
    let mut reader = Reader { lasting, it: it.to_owned(), verb: String::new() };
    let (mut results, mut chosen) = (vec![], None);
    for (index, clause) in clauses.iter().enumerate() {
        let (lifts, found) = reader.clause(&clauses, index);
        let has_exception = clauses
            .get(index + 1)
            .is_some_and(|next| phrases::exception().find(next).is_some_and(|it| it.start() == 0));
        if found.is_empty() {
            reader.verb.clear();
            let is_own_condition =
                lasting && index == 0 && pattern!("^if ").is_match(clause) && !pattern!("^if (i|we) ").is_match(clause);
            if reported().is_match(&pattern!("i (said|told)|even if").replace_all(clause, "")) && !is_own_condition {
                break;
            }
        } else if lifts || !has_exception {
            results.push((lifts, found));
        }
        if !subject(clause, lasting).is_empty() {
            reader.it = subject(clause, lasting).to_owned();
        }
        chosen = chosen.or_else(|| chosen_program(clause));
    }
    let rivals = chosen.filter(|_| lasting && results.is_empty()).map(|it| chores::rivals_of(&it, &sentence));
    results.extend(rivals.filter(|it| !it.is_empty()).map(|it| (false, it)));
    results
}

/// The program in "always use pnpm".
fn chosen_program(clause: &str) -> Option<String> {
    let choice = pattern!(concat!(
        r"^(?:use|stick (?:to|with)|switch to|(?:this|the|our) \w+ (?:only )?uses|install \w+ with)(?: only)? (\w+)",
        r"(?: (?:here|only|exclusively|always|from now|going forward|(?:in|for|on) (?:this|our|all|every\w*|packages?|dependenc\w+)|to install|as (?:the|our))\b.*)?$",
    ));
    Some(choice.captures(&lead_in().replace(clause, ""))?[1].to_owned())
}

struct Reader {
    lasting: bool,
    it: String,
    /// The previous clause's verb, which a list carries on.
    verb: String,
}

impl Reader {
    fn clause(&mut self, clauses: &[&str], index: usize) -> (bool, Vec<Forbidden>) {
        let raw = clauses[index];
        let clause = lead_in().replace(raw, "");
        let carried = std::mem::take(&mut self.verb);
        if let Some(found) = permission().captures(&clause).filter(|_| !negative().is_match(&clause)) {
            self.lasting = true;
            return (true, self.action_or_place(first_group(&found)));
        }
        let forbids = if let Some(found) = keep_off().captures(&clause) {
            self.with_verb(&format!("edit {}", first_group(&found)), self.lasting)
        } else if let Some(found) = negative().captures(&clause) {
            let describes = pattern!(
                r"^(you never|never (\w+[^e]ed|seen|ran)|stop \w*([^g\W]|[^n]g))\b|\b(much|often|before)$|without (\w+ )?(adding|updating|running|testing)"
            );
            let is_bare_no =
                !self.lasting && pattern!("^no ").is_match(&clause) && !phrases::destination().is_match(&clause);
            if describes.is_match(raw) || is_bare_no { vec![] } else { self.with_verb(&found[1], self.lasting) }
        } else if let Some(found) = passive().captures(&clause).filter(|_| !reported().is_match(&clause)) {
            match found.get(2) {
                Some(verb) => action(&format!("{} {}", verb.as_str(), &found[1]), true, &self.it),
                None if self.lasting => self.action_or_place(&found[1]),
                None => vec![],
            }
        } else if let Some(found) = preference().captures(&clause) {
            commands_in(&without_tail(&found[1]), false)
        } else if let Some(found) =
            pattern!("^(?:have )?(?:dropped|ditched|banned|no longer use|moved off) (.+)").captures(&clause)
        {
            commands_in(&without_tail(&found[1]), false).into_iter().filter(|_| self.lasting).collect()
        } else if index > 0
            && pattern!("^not ").is_match(&clause)
            && pattern!(r"\b(uses?|run|with|always)\b").is_match(clauses[index - 1])
        {
            self.verb = "use".to_owned();
            commands_in(&without_tail(&clause[4..]), false)
        } else if !carried.is_empty() && continues_list(&clauses[index..]) {
            self.with_verb(&format!("{carried} {}", pattern!("^(or|and|nor) ").replace(&clause, "")), false)
        } else {
            vec![]
        };
        (false, forbids)
    }

    fn with_verb(&mut self, phrase: &str, lasting: bool) -> Vec<Forbidden> {
        self.verb = phrase.split_whitespace().next().unwrap_or_default().to_owned();
        action(phrase, lasting, &self.it)
    }

    fn action_or_place(&self, phrase: &str) -> Vec<Forbidden> {
        let found = action(phrase, self.lasting, &self.it);
        if found.is_empty() { places(&without_tail(phrase), Access::Change, self.lasting) } else { found }
    }
}

/// Whether these clauses are the rest of "a, b or c".
fn continues_list(clauses: &[&str]) -> bool {
    let ahead = format!(" {}", clauses[..clauses.len().min(3)].join(" "));
    let first = format!(" {}", clauses[0]);
    let item = phrases::conjunction().split(&first).next().unwrap_or_default();
    phrases::conjunction().is_match(&ahead) && item.split_whitespace().count() <= 1
}
