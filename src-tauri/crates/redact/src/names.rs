//! Names that say that a value is secret, in code and in prose.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// A name such as `key`, which most things that have it are not secret under.
    Vague,
    /// Its value is generated.
    Token,
    /// Its value may be anything that a person thought of.
    Password,
}

const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "pwd"];
const PASSWORD_WORDS: &[&str] = &[
    "pass",
    "pw",
    "psk",
    "requirepass",
    "masterauth",
    "storepass",
    "keypass",
    "dbpass",
    "senha",
    "contraseña",
    "contrasena",
    "wachtwoord",
    "parola",
    "passe",
    "mdp",
    "clave",
    "heslo",
    "adgangskode",
];
const INFLECTED_PASSWORDS: &[&str] = &["şifre", "lösenord", "hasł", "passord", "salasan", "jelsz", "sandi"];
const TOKEN_ENDINGS: &[&str] =
    &["secret", "token", "credential", "credentials", "creds", "apikey", "secretkey", "accesskey", "privatekey"];
/// A key that is one of these is secret.
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "secret",
    "private",
    "master",
    "signing",
    "encryption",
    "license",
    "licence",
    "app",
    "client",
    "account",
    "auth",
    "service",
    "role",
    "admin",
    "subscription",
    "jwt",
    "hmac",
    "pragma",
    "shared",
    "consumer",
];
const VAGUE_WORDS: &[&str] =
    &["key", "auth", "authorization", "salt", "pepper", "pat", "chave", "clé", "chiave", "schlüssel", "jeton"];
/// These may follow a name without making it the name of something else.
const QUALIFIERS: &[&str] = &[
    "prod",
    "production",
    "dev",
    "test",
    "staging",
    "live",
    "local",
    "old",
    "new",
    "value",
    "base",
    "str",
    "string",
    "plain",
    "raw",
    "hex",
    "b",
    "v",
];
/// In scripts whose words change their endings, or have no spaces between them.
const STEMS: &[(Kind, &[&str])] = &[
    (
        Kind::Password,
        &[
            "парол",
            "Парол",
            "пасс",
            "mật khẩu",
            "Mật khẩu",
            "पासवर्ड",
            "كلمة المرور",
            "סיסמ",
            "密码",
            "密碼",
            "口令",
            "パスワード",
            "비밀번호",
            "비번",
            "암호",
            "패스워드",
        ],
    ),
    (
        Kind::Token,
        &[
            "токен",
            "Токен",
            "ключ",
            "Ключ",
            "секрет",
            "密钥",
            "秘钥",
            "金鑰",
            "令牌",
            "キー",
            "トークン",
            "シークレット",
            "토큰",
            "시크릿",
            "키",
        ],
    ),
];

/// The lower-case words of `apiKey2` or `API_KEY`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub(crate) fn kind_of(name: &str) -> Option<Kind> {
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|word| QUALIFIERS.contains(&word.as_str())) {
        words.pop();
    }
    let (last, earlier) = words.split_last()?;
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let is_secret_key = last == "key" && earlier.last().is_some_and(|word| KEY_KINDS.contains(&word.as_str()));
    Some(match last.as_str() {
        _ if earlier.iter().any(|word| word == "public") && earlier.len() <= 2 => return None,
        word if PASSWORD_WORDS.contains(&word) || ends(PASSWORD_ENDINGS) => Kind::Password,
        word if INFLECTED_PASSWORDS.iter().any(|stem| word.starts_with(stem)) => Kind::Password,
        _ if is_secret_key || ends(TOKEN_ENDINGS) => Kind::Token,
        word if VAGUE_WORDS.contains(&word) => Kind::Vague,
        _ => return None,
    })
}

/// Whether a value is itself such a name, as in `password=password` or `TOKEN_KEY = "access_token"`.
pub(crate) fn is_only_a_name(value: &str) -> bool {
    let value = if value.contains('_') { value.strip_suffix(char::is_numeric).unwrap_or(value) } else { value };
    let is_plain = value.chars().all(|it| it.is_alphabetic() || "_-.:/ ".contains(it));
    is_plain && words(value).iter().any(|word| kind_of(word).is_some() && word.len() <= "credentials".len())
}

/// A quick test that every name passes, and few other words do.
fn may_be_name(word: &str) -> bool {
    let has = |part: &[u8]| word.as_bytes().windows(part.len()).any(|it| it.eq_ignore_ascii_case(part));
    let mut triples = word.as_bytes().windows(3).map(|it| [it[0] | 32, it[1] | 32, it[2] | 32]);
    let is_telling = |triple: [u8; 3]| {
        matches!(&triple, b"pas" | b"pat" | b"psk" | b"key" | b"sec" | b"tok" | b"red" | b"uth" | b"woo" | b"wor")
            || matches!(
                &triple,
                b"alt"
                    | b"pep"
                    | b"enh"
                    | b"sen"
                    | b"ave"
                    | b"rol"
                    | b"jet"
                    | b"mdp"
                    | b"san"
                    | b"els"
                    | b"slo"
                    | b"asa"
                    | b"kod"
            )
    };
    triples.any(is_telling) || has(b"pw") || !word.is_ascii()
}

/// Each name in the text.
pub(crate) fn find(text: &str) -> Vec<(Range<usize>, Kind)> {
    const LONGEST: usize = 80;
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it) || ('\u{c0}'..'\u{250}').contains(&it);
    let mut found = vec![];
    for name in text.split(|it| !is_in_name(it)).map(|name| name.trim_end_matches(['.', '-'])) {
        let start = name.as_ptr() as usize - text.as_ptr() as usize;
        let kind = (name.len() <= LONGEST && may_be_name(name)).then(|| kind_of(name)).flatten();
        // In prose, "API key" is two words.
        let earlier = text[..start].strip_suffix(' ').and_then(|it| it.rsplit(|it| !is_in_name(it)).next());
        let joined = kind.and(earlier).and_then(|earlier| kind_of(&format!("{earlier}_{name}")));
        found.extend(kind.max(joined).map(|kind| (start..start + name.len(), kind)));
    }
    for (kind, stems) in STEMS.iter().filter(|_| !text.is_ascii()) {
        for (start, stem) in stems.iter().flat_map(|stem| text.match_indices(stem)) {
            let rest = &text[start + stem.len()..];
            let ending = rest.len() - rest.trim_start_matches(|it| ('а'..='я').contains(&it)).len();
            found.push((start..start + stem.len() + ending, *kind));
        }
    }
    found
}

#[test]
fn the_quick_test_passes_every_name() {
    let names = [PASSWORD_ENDINGS, PASSWORD_WORDS, INFLECTED_PASSWORDS, TOKEN_ENDINGS, VAGUE_WORDS].concat();
    assert_eq!(names.iter().find(|name| !may_be_name(&name.to_uppercase())), None);
}
