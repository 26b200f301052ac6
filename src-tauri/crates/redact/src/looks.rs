//! What a value looks like.

const PLACEHOLDER_STARTS: &[&str] = &["$(", "<", "{", "*", "[", "%(", "#{", "…"];
const PLACEHOLDER_PARTS: &[&str] = &[
    "${",
    "{{",
    "...",
    "…",
    "xxxx",
    "****",
    "example",
    "placeholder",
    "redacted",
    "your_",
    "your-",
    "_here",
    "-here",
    "env.",
    "env[",
];
const CONSTANTS: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "yes",
    "no",
    "on",
    "off",
    "string",
    "str",
    "text",
    "boolean",
    "number",
    "required",
    "optional",
    "enabled",
    "disabled",
    "default",
    "empty",
    "hidden",
    "unknown",
    "invalid",
    "missing",
    "inherit",
    "value",
    "todo",
    "tbd",
];
/// Names of algorithms and products, which have digits as a password does.
const TERMS: &[&str] = &[
    "argon", "sha", "md", "base", "utf", "pbkdf", "aes", "rsa", "ed", "hs", "rs", "es", "oauth", "scram", "hmac", "x",
    "v", "http", "tls", "ipv", "uuid", "auth", "int", "uint", "fido", "ascii", "iso", "rfc", "python", "pkcs", "ntlm",
];
const FILE_ENDINGS: &[&str] = &[
    "json", "yaml", "yml", "toml", "txt", "pem", "key", "env", "md", "js", "ts", "tsx", "py", "rs", "go", "rb", "java",
    "php", "sh", "html", "xml", "crt", "p12", "jks", "conf", "ini", "local", "com", "org", "net", "io",
];

/// Whether it stands for a value, or is too plain to be one.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_name = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_:.".contains(&it));
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| is_name(name.trim_end_matches('%')));
    is_variable
        || !value.contains(char::is_alphanumeric)
        || PLACEHOLDER_STARTS.iter().any(|start| value.starts_with(start)) && !is_mixed(value)
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
        || CONSTANTS.contains(&lower.as_str())
}

/// Whether it has both letter cases and digits, and does not read as words.
pub(crate) fn is_mixed(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_digit) && !is_wordy(value)
}

/// A path, an address or a file's name.
pub(crate) fn is_place(value: &str) -> bool {
    let has_ending = value
        .rsplit_once('.')
        .is_some_and(|(_, ending)| FILE_ENDINGS.contains(&ending.split(':').next().unwrap_or(ending)));
    let is_path = value.contains(['/', '\\']) && (value.starts_with(['.', '~']) || is_wordy(value));
    has_ending || is_path || value.contains("://") || value.starts_with("arn:")
}

/// A number with or without a unit, a version, a date, or a term such as `128-bit` or `SHA-256`.
pub(crate) fn is_figure(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let unit = lower.trim_start_matches(|it: char| it.is_ascii_digit() || ".,:-_+/".contains(it));
    let is_quantity = lower.starts_with(|it: char| it.is_ascii_digit())
        && unit.bytes().all(|it| it.is_ascii_lowercase() || b"-%/".contains(&it));
    let (stem, rest) = lower.split_at(lower.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(lower.len()));
    let is_term = TERMS.contains(&stem)
        && (rest.len() <= 5
            || rest.starts_with(|it: char| it == '-' || it.is_ascii_digit()) && rest.contains('-') && rest.len() <= 22
            || stem == "sha" && rest.contains(':'));
    is_quantity || is_term
}

/// Whether most of it is made of pieces that could be pronounced.
pub(crate) fn is_wordy(value: &str) -> bool {
    let bytes = value.as_bytes();
    let joins = |one: &u8, next: &u8| one.is_ascii_alphabetic() && next.is_ascii_lowercase();
    let has_lower_case = bytes.iter().any(u8::is_ascii_lowercase);
    let pieces = bytes.chunk_by(|one, next| {
        joins(one, next) || !has_lower_case && one.is_ascii_uppercase() && next.is_ascii_uppercase()
    });
    let is_word = |piece: &&[u8]| {
        let consonants = piece.split(|letter| b"aeiouyAEIOUY".contains(letter));
        piece.len() >= 3 && consonants.clone().count() > 1 && consonants.map(<[u8]>::len).all(|run| run <= 4)
    };
    let in_words: usize = pieces.filter(is_word).map(<[u8]>::len).sum();
    4 * in_words >= 3 * bytes.iter().filter(|it| it.is_ascii_alphanumeric()).count()
}

/// Whether it could have come from a random generator.
pub(crate) fn is_random(value: &str) -> bool {
    let (mut letters, is_letter) = (value.as_bytes().to_vec(), |it: char| it.is_ascii_alphabetic());
    letters.sort_unstable();
    letters.dedup();
    // Names are made of short parts that each have one kind of character.
    let is_name = value.split(['_', '-', '.', ':', '/', ' ']).all(|part| {
        let stem = part.trim_end_matches(|it: char| it.is_ascii_digit());
        part.len() <= 4 || stem.chars().all(is_letter) && (stem.len() <= 4 || is_wordy(stem))
    });
    letters.len() >= 7 && !is_name && !is_wordy(value)
}

/// Whether it is more than a word, as a password that a person chose is.
pub(crate) fn is_contrived(value: &str) -> bool {
    let has_sign = value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let has_digit = value.contains(|it: char| it.is_ascii_digit());
    value.len() >= 6 && (value.contains(char::is_alphabetic) && (has_digit || has_sign) || is_random(value))
}

pub(crate) fn is_hex(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_hexdigit())
}
