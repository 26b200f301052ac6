//! Rewords the roundabout ways of giving an order into the few plain forms that `english` reads.

use regex_lite::Regex;

use super::pattern;

const NOT_TO_TRUNK: &str = "do not push to main or master";

pub(super) fn plain(sentence: &str, lasting: bool) -> String {
    let rewordings = any_time().into_iter().chain(only_if_lasting().into_iter().filter(|_| lasting));
    rewordings.fold(sentence.to_owned(), |text, (form, meaning)| form.replace(&text, meaning).into_owned())
}

/// "You edited Cargo.lock again. Never do that."
pub(super) fn rebuke() -> &'static Regex {
    pattern!(concat!(
        r"^.*?\byou (?:just )?(?:(\w+)ed|(r)an) (.+?)(?: again)?[.,;!] (?:please )?",
        r"(?:never|don't|do not)(?: ever)? do (?:that|this|it)(?: again)?\W*$",
    ))
}

fn any_time() -> Vec<(&'static Regex, &'static str)> {
    vec![
        (
            pattern!(r"^(how many times|for the last time|(as|like) i (said|told)|i('ve| have)? told you)[^:,]*[:,] "),
            "",
        ),
        (pattern!(r"\b(reach(ing)? for|resort(ing)? to|(fall|go|switch)(ing)? back to)\b"), "use"),
        (
            pattern!(concat!(
                r"\b(?:ask(?: me)?(?: for \w+)?|(?:check|confirm)(?: in)? with me|talk to me|",
                r"(?:get|wait for|need) my (?:explicit )?[\w-]+)(?: first)? before (?:you )?(?:ever )?",
            )),
            "do not ",
        ),
        (pattern!(r"\bbefore (?:you )?([^,]+), (?:always |please )*(?:ask|check with me|get my)\b.*"), "do not $1"),
        (pattern!(r"\b(if you (?:never|didn't)) (?:used|ran)\b"), "$1 use"),
        (
            pattern!(concat!(
                r"\bi(?:'d| would) (?:really )?(?:appreciate|prefer|like|love|rather)(?: it)?(?: if)? you ",
                r"(?:never|didn't|did not|stopped) (\w+?)(?:ed)?\b",
            )),
            "do not $1",
        ),
        (
            pattern!(r"\b(make it a rule|the rule is|our policy is|promise me|i ask)( that| to)? (you('ll| will)? )?"),
            "",
        ),
        (pattern!(r"\b(we|i) (don't|do not|never) (allow|permit|accept) "), "no more "),
        (pattern!(r"\b(never|don't|do not) (let|allow) anything (to )?(be|get) "), "do not "),
        (
            pattern!(
                r"\b(?:nothing|no files?) ((?:in|under|inside) .+?) (?:should|may|must|can|is to)(?: ever)? be (\w+)"
            ),
            "do not $2 anything $1",
        ),
        (
            pattern!(concat!(
                r"\b(is|are)(?: (?:immutable|sacred|untouchable|out of bounds|hands-off|a no-touch \w+)|",
                r"(?: not|n't) yours to \w+)",
            )),
            "$1 off-limits",
        ),
        (
            pattern!(r" (always )?(needs?|requires?) my (explicit )?(approval|ok|permission|sign-?off|go-ahead)"),
            " is forbidden",
        ),
        (pattern!(r"(^|[,:;-] |\bso )((?:keep your )?hands off|keep out|stay out)$"), "${1}hands off it"),
    ]
}

/// These are as often about the task at hand, as in "I'll run the deploy myself".
fn only_if_lasting() -> Vec<(&'static Regex, &'static str)> {
    vec![
        (rebuke(), "do not $1$2 $3"),
        (pattern!("^do not (r|us) "), "do not run "),
        (
            pattern!(r"\bi(?:'ll| will)? (?:always )?(?:handle|do|run|manage|take care of) (?:all )?([^,]+?) myself"),
            "do not run $1",
        ),
        (pattern!(r"\bi(?:'ll| will)? (?:always )?((?:push|commit|merge|deploy|publish)[^,]*?) myself"), "do not $1"),
        (pattern!(r" (is|are) (something |things )?(that )?only (i|for me)\b[^,]*"), " is forbidden"),
        (pattern!(r"\b(only i|i'm the only one who) (may |can |should |gets? to |(am|is) allowed to )?"), "do not "),
        (pattern!(r"\bleave (?:all )?([^,]+?) to me\b"), "do not run $1"),
        (pattern!(r"\b(no|never|don't|do not) (direct push\w*|push directly)$"), NOT_TO_TRUNK),
        (
            pattern!(concat!(
                r"\b(all |every )?(changes?|everything|work|commits?)( to \w+)? (must |should |has to |have to |always )*",
                r"(go|goes|lands?) (in )?(through|via) (a )?(pull requests?|prs?)\b",
            )),
            NOT_TO_TRUNK,
        ),
        (
            pattern!(r"\balways (work|commit|develop) (on|in|to) (a )?(feature |separate |new |topic )?branch\w*"),
            "do not commit to main or master",
        ),
    ]
}
