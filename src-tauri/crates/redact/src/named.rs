//! Secrets that are known by a name beside them, together with the look of the value.

use std::ops::Range;

use crate::{
    looks::{is_contrived, is_figure, is_hex, is_mixed, is_place, is_placeholder, is_random, is_wordy},
    names::{self, Kind, is_only_a_name},
};

/// How far after its name a value may begin, and how long it may be.
const REACH: usize = 4000;
const PROSE_WORDS: usize = 8;
const NEARBY_BYTES: usize = 60;
const LONGEST_NEARBY: usize = 200;
const OPERATORS: &[&str] = &["||=", "??=", ":=", "=>", "?=", "=", ":", "："];
/// What code puts around a literal.
const WRAPPERS: &[&str] = &[
    "String::from(",
    "[]byte(",
    "PASSWORD(",
    "Some(",
    "Buffer.from(",
    "SecretStr(",
    "new String(",
    "md5(",
    "MD5(",
    "crypt(",
    "hash(",
];
/// Words after which a sentence gives the value.
const LINKS: &[&str] = &[
    "is", "was", "to", "be", "it's", "now", "es", "ist", "lautet", "auf", "est", "é", "è", "это", "на", "-", "—", "->",
    "/",
];
const LINK_ENDINGS: &[char] = &[':', '=', '：', '是', '为', '為', '成', 'は', 'を', '는', '은', '가', '를', '을', '「'];

/// How a value is set down.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    /// In quotes, or between tags.
    Quoted,
    /// Without quotes, where nothing but a literal can stand: `NAME=value`, `--option value`.
    Setting,
    /// Without quotes, where a variable or a word could stand.
    Bare,
}

fn is_secret(kind: Kind, form: Form, value: &str) -> bool {
    let is_number = value.bytes().all(|it| it.is_ascii_digit());
    if is_placeholder(value) || is_only_a_name(value) || is_place(value) || is_figure(value) && !is_number {
        return false;
    }
    let has_spaces = value.contains(' ');
    let is_label = !value.is_ascii() && !is_contrived(value)
        || has_spaces && (!value.starts_with(char::is_lowercase) || !names::find(value).is_empty())
        || has_spaces && value.split(' ').count() > 6
        || value.contains('|') && is_wordy(value);
    match kind {
        _ if is_label => false,
        Kind::Password if is_number => value.len() >= 6 || form == Form::Quoted && value.len() >= 4,
        Kind::Password if form == Form::Bare => is_contrived(value),
        Kind::Password => value.len() >= 4,
        _ if has_spaces => false,
        Kind::Token if form != Form::Bare && value.len() >= 10 && is_contrived(value) => true,
        Kind::Token => value.len() >= 12 && is_random(value),
        Kind::Vague => value.len() >= 16 && is_random(value) && (is_mixed(value) || is_dense(value)),
    }
}

/// Long, and without the signs that divide an id into parts.
fn is_dense(value: &str) -> bool {
    value.len() >= 24 && value.bytes().all(|it| it.is_ascii_alphanumeric())
}

pub(crate) fn is_secret_field(key: &str, value: &str) -> bool {
    let is_credential = key.eq_ignore_ascii_case("authorization") && !is_placeholder(value);
    is_credential || names::kind_of(key).is_some_and(|kind| is_secret(kind, Form::Quoted, value))
}

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = vec![];
    for (place, kind) in names::find(text) {
        let before = &text[text.ceil_char_boundary(place.start.saturating_sub(200))..place.start];
        let after = &text[place.end..text.floor_char_boundary(place.end + REACH)];
        let mention = Mention { kind, before, name: &text[place], after };
        // A test's result, and the middle of an address, which has a pattern of its own.
        if mention.name == "PASS" && !after.starts_with('=') || after.starts_with('@') {
            continue;
        }
        let value = match mention.assigned() {
            Some((form, value)) if is_secret(mention.kind_as(form), form, value) => Some(value),
            Some((Form::Setting, _)) => None,
            Some((Form::Quoted, _)) if !mention.before.ends_with(['"', '\'']) => None,
            _ => mention.stated().or_else(|| mention.stated_before()).or_else(|| mention.nearby()),
        };
        let start = |value: &str| value.as_ptr() as usize - text.as_ptr() as usize;
        found.extend(value.map(|value| start(value)..start(value) + value.len()));
    }
    found
}

/// A name, with the text around it.
struct Mention<'a> {
    kind: Kind,
    before: &'a str,
    name: &'a str,
    after: &'a str,
}

impl<'a> Mention<'a> {
    /// People make up the value of `JWT_SECRET` as they do a password.
    fn kind_as(&self, form: Form) -> Kind {
        match self.kind {
            Kind::Token if self.name.ends_with("SECRET") && form != Form::Bare => Kind::Password,
            Kind::Token if self.name == "secret" && form == Form::Quoted => Kind::Password,
            Kind::Vague if form == Form::Setting && self.name.ends_with("_AUTH") => Kind::Token,
            Kind::Password if self.is_also_a_word() && !self.after.trim_start().starts_with('=') => Kind::Token,
            kind => kind,
        }
    }

    /// Tests pass, and `pwd` is a command.
    fn is_also_a_word(&self) -> bool {
        let last =
            if self.name.starts_with('-') { self.name } else { self.name.rsplit('-').next().unwrap_or_default() };
        ["pass", "passe", "pwd", "clave"].iter().any(|word| last.eq_ignore_ascii_case(word))
    }

    /// The value that code, a setting or a command gives the name.
    fn assigned(&self) -> Option<(Form, &'a str)> {
        let is_quoted = self.before.trim_end_matches('#').ends_with(['"', '\'', '`']);
        let closed = self.after.trim_start_matches(['\\', '"', '\'', '`', ']', '*']);
        let rest = closed.trim_start_matches([' ', '\t']);
        let is_upper_case = !self.name.contains(char::is_lowercase);
        if let Some(value) = value_field(rest) {
            return quoted(value).or_else(|| Some((Form::Setting, bare(value)?)));
        }
        if let Some(content) = self.element() {
            return Some((Form::Quoted, content));
        }
        if let Some(operand) = self.default_or_argument(rest, is_quoted) {
            return quoted(operand);
        }
        let Some(value) = after_operator(rest) else {
            let is_directive = self.name.starts_with('-') || ["requirepass", "masterauth"].contains(&self.name);
            let is_sql = self.kind == Kind::Password && !is_quoted && rest.starts_with('\'');
            let word = bare(rest).filter(|word| is_directive && closed.starts_with(' ') && !word.starts_with('-'));
            let word = word.map(|word| (if word.contains(['.', '_']) { Form::Bare } else { Form::Setting }, word));
            return quoted(rest).filter(|_| is_directive || is_sql).or(word);
        };
        // A connection string puts braces around a value.
        let braced = value.strip_prefix('{').and_then(|it| it.split_once("};")).filter(|_| self.before.ends_with(';'));
        quoted(value).or(braced.map(|(content, _)| (Form::Bare, content))).or_else(|| {
            let word = bare(value)?;
            let following = value[word.len()..].trim_start_matches([' ', '\r']);
            let is_tight = self.after.starts_with('=') && self.after.len() == value.len() + 1;
            let is_argument = following.starts_with([',', ')']) && !is_upper_case;
            let is_line = rest.starts_with(':') && (following.is_empty() || following.starts_with('\n'));
            let begins_line = self.before.rsplit('\n').next().is_some_and(|it| it.trim_matches([' ', '-']).is_empty());
            let is_member = word.contains('.') && is_wordy(word) && !is_contrived(word);
            let is_literal =
                is_tight && !is_argument || is_line && begins_line && !word.starts_with(char::is_uppercase);
            Some((if is_literal && !is_member { Form::Setting } else { Form::Bare }, word))
        })
    }

    /// The content of `<name …>`, or of the `<value>` after `<key>name</key>`.
    fn element(&self) -> Option<&'a str> {
        let (attributes, rest) = self.after.split_once('>')?;
        let opening = self.before.rsplit_once('<')?.1;
        let content = if attributes.starts_with("</") {
            ["<value>", "<string>"].iter().find_map(|tag| rest.trim_start().strip_prefix(tag))?
        } else {
            let is_tag = opening.chars().all(|it| it.is_alphanumeric() || it == ':') && !attributes.contains('\n');
            is_tag.then_some(rest)?
        };
        Some(content.split_once("</")?.0.trim().trim_start_matches("<![CDATA[").trim_end_matches("]]>"))
    }

    /// What follows in `getenv("NAME", …)`, `env.NAME || …` and `setName(…)`.
    fn default_or_argument(&self, rest: &'a str, is_quoted: bool) -> Option<&'a str> {
        let is_first_argument = is_quoted && self.before.trim_end_matches(['"', '\'', '`', '#']).ends_with('(');
        let fallback = ["|| ", "?? ", ") || ", ") ?? ", ") or ", ":-"].iter().find_map(|it| rest.strip_prefix(it));
        let last_part = self.name.rsplit('.').next().unwrap_or(self.name).to_ascii_lowercase();
        let is_getter = ["get", "read", "has", "find", "load", "require"].iter().any(|it| last_part.starts_with(it));
        let operand = fallback
            .or(rest.strip_prefix(',').filter(|_| is_first_argument))
            .or(self.after.strip_prefix('(').filter(|_| !is_getter));
        operand.map(str::trim_start)
    }

    /// The value that a sentence gives.
    fn stated(&self) -> Option<&'a str> {
        let is_code = self.name.contains('.') || self.after.starts_with(['(', '[', '.', '/']);
        let fits = |word: &str, is_linked: bool, is_quoted: bool, gap: &str| {
            let is_near = gap.len() <= 12 && !gap.contains(" in") && !gap.contains("commit");
            let is_identifier = word.contains(['_', '.']) && is_wordy(word) && !word.contains(char::is_numeric);
            let form =
                if is_quoted && self.kind == Kind::Password && word.contains(' ') { Form::Quoted } else { Form::Bare };
            match self.kind {
                _ if is_code || is_identifier || word.contains(['(', '=', '[']) && !word.ends_with('=') => false,
                Kind::Password if is_linked && !self.is_also_a_word() => {
                    let is_phrase = word.matches('-').count() >= 3 && is_wordy(word);
                    is_secret(self.kind, if is_phrase { Form::Quoted } else { form }, word)
                }
                Kind::Token if gap.ends_with('\n') && word.len() >= 20 => is_secret(self.kind, Form::Bare, word),
                Kind::Password if is_linked && word.len() < 20 => {
                    !is_hex(word) && !word.contains(' ') && is_secret(self.kind, Form::Bare, word)
                }
                Kind::Token if is_linked && self.name.to_lowercase().starts_with("cred") => {
                    is_secret(Kind::Password, Form::Bare, word)
                }
                Kind::Token if is_linked => word.len() >= 16 && is_secret(Kind::Token, Form::Bare, word),
                // A commit's hash is as long as this, and may be mentioned anywhere.
                _ => {
                    word.len() >= 20
                        && is_secret(Kind::Vague, Form::Bare, word)
                        && (is_linked || is_mixed(word) || word.len() != 40 || is_near && self.kind == Kind::Token)
                }
            }
        };
        let (mut rest, mut is_linked) = (self.after, true);
        for _ in 0..PROSE_WORDS {
            let (gap, word, is_quoted, more) = next_word(rest)?;
            is_linked = is_linked && gap.chars().count() <= 3
                || gap.trim_end_matches([' ', '"', '\'', '`', '*']).ends_with(LINK_ENDINGS)
                || LINKS.contains(&gap.trim());
            // A new line or an assignment is about something else, unless it follows at once.
            let is_first = rest.len() == self.after.len();
            is_linked &= is_first || !gap.contains('\n') || gap.starts_with(LINK_ENDINGS);
            if gap.contains('。') || !is_first && gap.contains(" = ") || gap.matches('\n').count() > 2 {
                break;
            }
            if fits(word, is_linked, is_quoted, &self.after[..self.after.len() - rest.len() + gap.len()]) {
                return Some(word);
            }
            if more.starts_with([';', '.', '?', '!']) && !more[1..].starts_with(char::is_alphanumeric) {
                break;
            }
            (rest, is_linked) = (more, LINKS.contains(&word));
        }
        None
    }

    /// Whatever the syntax, a value that is unmistakably a credential and stands close by.
    fn nearby(&self) -> Option<&'a str> {
        let after = &self.after[..self.after.floor_char_boundary(NEARBY_BYTES + LONGEST_NEARBY)];
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        let is_boundary = |it: char| !is_in_value(it) || "\"'`<>,;()\\".contains(it);
        let offset = |word: &str, text: &str| word.as_ptr() as usize - text.as_ptr() as usize;
        let fits = |word: &str, following: &str| {
            let is_literal = following.starts_with(['"', '\'', '`', '\\', '<']);
            let has_sign = word.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '&', '*']);
            let is_code = following.starts_with('(')
                || word.contains(['[', '{', ':'])
                || word.trim_end_matches('=').contains('=');
            let is_generated = word.len() >= 14 && is_mixed(word) && is_random(word) && !word.contains('.');
            let is_chosen = word.len() >= 8
                && word.starts_with(char::is_uppercase)
                && word.contains(char::is_lowercase)
                && (has_sign
                    || word.ends_with('!') && word.contains(char::is_numeric)
                    || word.trim_end_matches('!').ends_with(char::is_numeric)
                        && word.matches(char::is_numeric).count() > 1)
                && !word.contains('.');
            let is_hash = is_literal && word.len() >= 32 && word.len() != 40 && is_hex(word);
            match self.kind {
                _ if is_code || self.is_also_a_word() => false,
                Kind::Password => (is_generated || is_chosen) && is_secret(self.kind, Form::Bare, word),
                Kind::Token => (is_generated && is_literal || is_hash) && is_secret(self.kind, Form::Bare, word),
                Kind::Vague => false,
            }
        };
        let words = |text: &'a str| text.split(is_boundary).map(|word| word.trim_matches(['.', '?', '*']));
        let later = words(after).take_while(|word| offset(word, after) <= NEARBY_BYTES);
        let mut later = later.filter(|word| fits(word, &self.after[offset(word, after) + word.len()..]));
        let is_argument = |word: &&str| {
            line[offset(word, line) + word.len()..].starts_with("\", ") && is_mixed(word) && fits(word, "\"")
        };
        later.next().or_else(|| words(line).rfind(is_argument))
    }

    /// As in "… is my API key" and "use … as the password".
    fn stated_before(&self) -> Option<&'a str> {
        let (value, between) = self.before.rsplit_once(" is ").or_else(|| self.before.rsplit_once(" as "))?;
        let value = value.rsplit(char::is_whitespace).next()?.trim_matches(['"', '\'', '`']);
        let is_near = between.split(' ').count() <= 4 && self.kind != Kind::Vague;
        let is_for_it =
            matches!(between.trim(), "the" | "my" | "") && self.kind == Kind::Password && !self.is_also_a_word();
        let is_generated = is_mixed(value) && is_secret(Kind::Vague, Form::Bare, value);
        (is_near && is_generated || is_for_it && !value.contains(['(', '_']) && is_secret(self.kind, Form::Bare, value))
            .then_some(value)
    }
}

/// What follows `=` or its like, past a type and the start of a YAML block.
fn after_operator(text: &str) -> Option<&str> {
    const LONGEST_TYPE: usize = 24;
    let typed = text.split_once(" = ").filter(|(between, _)| {
        let is_type = between.starts_with([':', '{'])
            || between.starts_with("As ")
            || between.bytes().all(|it| it.is_ascii_lowercase());
        is_type && between.len() <= LONGEST_TYPE && !between.contains(['\n', ',', '"', ')'])
    });
    let value = typed.map(|(_, value)| value).or_else(|| OPERATORS.iter().find_map(|it| text.strip_prefix(it)))?;
    let value = value.trim_start_matches([' ', '\t']);
    let block = [">-", "|-", ">", "|"].iter().find_map(|sign| value.strip_prefix(sign)?.strip_prefix(['\r', '\n']));
    let next_line = Some(value.trim_start()).filter(|it| it.starts_with(['"', '\'']) && text.starts_with('='));
    (!value.starts_with(['=', ':'])).then(|| block.map(str::trim_start).or(next_line).unwrap_or(value))
}

/// What follows in `name="password" value=…` and in `name: PASSWORD`, `value: …`.
fn value_field(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([',', ' ', '\r', '\n', '"']);
    let rest = text.strip_prefix("value").or_else(|| text.strip_prefix("Value"))?.trim_start_matches(['"', ' ']);
    Some(rest.strip_prefix([':', '='])?.trim_start_matches(' '))
}

/// The content of the string literal that the text begins with.
fn quoted(text: &str) -> Option<(Form, &str)> {
    let text = WRAPPERS.iter().find_map(|wrapper| text.strip_prefix(wrapper)).unwrap_or(text);
    let is_in_string = text.starts_with('\\');
    let text = text.strip_prefix(['b', 'r', 'u', 'N', '@', '\\']).unwrap_or(text);
    let (opening, closing) = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('「', '」'), ('«', '»')]
        .into_iter()
        .find(|(opening, _)| text.starts_with(*opening))?;
    let inner = &text[opening.len_utf8()..];
    // A quote is escaped by a backslash, or in SQL and YAML by doubling it.
    let is_escaped = |at: usize| {
        let is_doubled =
            closing == '\'' && at > 0 && (inner[..at].ends_with('\'') || inner[at + 1..].starts_with('\''));
        is_doubled || inner[..at].ends_with('\\') && !is_in_string
    };
    let (end, _) = inner.match_indices(closing).find(|(at, _)| !is_escaped(*at))?;
    let content = if opening == '«' { inner[..end].trim() } else { &inner[..end] };
    // Quotes around code are those of two literals.
    let is_between = content.starts_with([' ', ',', ')', ';']) || content.contains('\n');
    (!is_between).then(|| (Form::Quoted, content.trim_end_matches('\\')))
}

/// Other scripts go on with the sentence without a space.
fn is_in_value(character: char) -> bool {
    character.is_ascii_graphic() || ('\u{c0}'..'\u{250}').contains(&character)
}

/// The word that the text begins with, unless it is the start of a call, an index or a generic type.
fn bare(text: &str) -> Option<&str> {
    let end = text.find(|it: char| !is_in_value(it) || "\"'`,;\\)}<>".contains(it)).unwrap_or(text.len());
    let word = &text[..end];
    // In an address, another parameter follows.
    let word = word.split_once('&').filter(|(_, rest)| rest.contains('=')).map_or(word, |(first, _)| first);
    let is_code = word.contains(['(', '['])
        || word.contains("::")
        || text[end..].starts_with('<') && !text[end..].starts_with("</");
    let is_variable = word.starts_with(['&', '@', '!', '$', '%', '{', ':']) && !is_mixed(word);
    Some(word.trim_end_matches('.')).filter(|word| !word.is_empty() && !is_code && !is_variable)
}

/// What comes before the next run of ASCII, that run or the quotation that it opens, whether it is one, and the rest.
fn next_word(text: &str) -> Option<(&str, &str, bool, &str)> {
    let start = text.find(|it: char| it.is_ascii_alphanumeric() || "\"“「«".contains(it))?;
    let (gap, rest) = text.split_at(start);
    let offset = |part: &str| part.as_ptr() as usize - rest.as_ptr() as usize + part.len();
    if let Some((_, content)) = quoted(rest).filter(|_| !rest.starts_with(char::is_alphanumeric)) {
        let mut more = rest[offset(content)..].chars();
        more.next();
        return Some((gap, content, true, more.as_str()));
    }
    let inner = rest.trim_start_matches(['"', '“', '「', '«']);
    let end = inner.find(|it: char| !is_in_value(it) || "\"`,;\\<>".contains(it)).unwrap_or(inner.len());
    let word = inner[..end].trim_end_matches(['.', ':', '?', ')', '\'', '*', ']']);
    Some((gap, word, false, &rest[offset(word)..]))
}
