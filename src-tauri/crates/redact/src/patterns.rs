//! Places where a secret goes that have a syntax of their own. To add one, add a line here.

use std::{ops::Range, sync::OnceLock};

use regex_lite::Regex;

use crate::{looks, names};

struct Pattern {
    /// Lower-case text of which every match holds at least one. Until one is seen, the pattern is not compiled.
    keywords: &'static [&'static str],
    /// The first group that matches is the secret; with no group, the whole match is.
    regex: &'static str,
    is_secret: fn(&str) -> bool,
    /// `{}` stands for 40 random characters.
    #[cfg_attr(not(test), expect(dead_code))]
    sample: &'static str,
}

/// A format that nothing but a secret has.
const fn token(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    Pattern { keywords, regex, is_secret: |_| true, sample }
}

/// A place that may hold a placeholder instead.
const fn slot(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    Pattern { keywords, regex, is_secret: is_literal, sample }
}

/// A place that in code or prose more often holds a name or a number.
const fn guess(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    let is_secret = |value: &str| is_literal(value) && looks::is_contrived(value) && !looks::is_figure(value);
    Pattern { keywords, regex, is_secret, sample }
}

fn is_literal(value: &str) -> bool {
    !looks::is_placeholder(value) && !names::is_only_a_name(value)
}

#[rustfmt::skip]
const PATTERNS: &[Pattern] = &[
    token(&["private key"], r"(?is)-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY[A-Z ]*-----(?:.*?(?:-----END[ A-Z0-9_-]*|KEY(?: BLOCK)?)-----|[\w+/=\s\\]*)", "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"),
    token(&["hooks.slack.com", "/api/webhooks/", "/webhookb2/"], r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/webhookb2)/([\w/@+-]{20,})", "https://hooks.slack.com/services/T0/B0/{}"),
    slot(&["://"], r"://[^\s:/@]*:([^\s/]+)@", "postgres://app:{}@db.example.com/shop"),
    slot(&["@tcp(", "@unix("], r"\w:([^\s:]+)@(?:tcp|unix)\(", "app:{}@tcp(db:3306)/shop"),
    slot(&["thin:", "sqlplus"], r"(?:thin:|sqlplus (?:-\w+ )*)\w+/([^\s@]+)@", "sqlplus hr/{}@db"),
    slot(&["authorization"], r#"(?i)authorization["']?\s*[:=,]\s*["']?(?:basic|token)\s+([\w+/=.~-]{12,})"#, "Authorization: Basic {}"),
    guess(&["bearer "], r"(?i)\bbearer ([\w.~+/=-]{12,})", "Bearer {}"),
    slot(&["sig=", "signature="], r#"(?i)\b(?:sig|signature)=([\w%+/=-]{16,})"#, "?sig={}&"),
    guess(&["cookie:"], r#"(?i)\bcookie: *([\w.-]+=[^\n"']{8,})"#, "-H 'Cookie: session={}'"),
    slot(&["identified "], r#"(?i)\bidentified\s+(?:with\s+\S+\s+)?by\s+(?:password\s+)?(?:'([^'\n]+)'|"([^"\n]+)"|(\w*\d[\w#$]*))"#, "CREATE USER app IDENTIFIED BY '{}';"),
    slot(&["mysql", "mariadb", "7z"], r#"\b(?:mysql|mariadb|7z)\w*\s(?:[^\n|;&]*\s)?-p(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"`]{4,}))"#, "mysql -u root -p{}"),
    slot(&["curl", "sshpass"], r#"\bcurl\s(?:[^\n|;]*\s)?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)|\bsshpass -p ?["']?([^\s"']+)"#, "curl -u app:{} https://example.com"),
    slot(&["redis-cli", "sqlcmd"], r#"(?:\bredis-cli\s(?:[^\n|;&]*\s)?-a|\bsqlcmd\s(?:[^\n|;&]*\s)?-P) ["']?([^\s"']{4,})"#, "redis-cli -a {}"),
    guess(&[" login", "mongo", "ldap"], r#"(?:\b(?:login|mongo\w*)\s(?:-\S+ (?:\S+ )?|\S*[.:]\S* )*-p|\bldap\w+\s(?:[^\n|;&]*\s)?-w) ["']?([^\s"']{4,})"#, "docker login -u app -p {}"),
    guess(&[" -p ", "unzip"], r#"(?:\s(?:-[uU]|--user(?:name)?) [A-Za-z]\S* -[pP]|zip -P) ["']?([^\s"':]{4,})(?:["'\s]|$)"#, "client -u app -P {}"),
    guess(&["smbclient", "add_user", "addlogin"], r#"(?:smbclient\s[^\n]*-U ?["']?[\w\\]+%|add_user \S+ ["']?|sp_addlogin '[^']+', ?')([^\s"']+)"#, "rabbitmqctl add_user app {}"),
    guess(&["jwt."], r#"\bjwt\.(?:sign|verify|encode|decode)\([^\n]*?, ?["']([^"'\s]{12,})["']"#, "jwt.sign(claims, '{}')"),
    guess(&[":5432:"], r"(?m)^[\w.*-]+:5432:[^\s:]+:[^\s:]+:(\S+)", "\ndb:5432:shop:app:{}"),
    slot(&["secret set"], r#"secret set\s[^\n|;&]*(?:--body|-b)[ =]["']?([^\s"']{4,})"#, "gh secret set KEY --body {}"),
    slot(&["sudo -s", "-stdin", "chpasswd"], r#"\becho (?:-n )?["']?(?:\w+:)?([^\s"']{4,})["']? *\|[^\n|;&]*(?:sudo -S|--password-stdin|chpasswd)"#, "echo {} | sudo -S ls"),
    slot(&["securestring"], r#"(?i)ConvertTo-SecureString\s+(?:-String\s+)?["']([^"'\n]+)"#, "ConvertTo-SecureString '{}'"),
    guess(&["htpasswd"], r"\bhtpasswd -\w*b\w* (?:\S+ ){1,2}(\S+)(?:\s|$)", "htpasswd -b users app {}"),
    guess(&["login(", "auth(", "auth=(", "auth = (", "authenticate(", "credential(", "credentials(", "connect(", "connection("], r#"(?i)(?:login|auth\w*|credentials?|connect\w*) ?=? ?[(](?:[^()\n,]*,\s*)?["'][^"'\n]+["'],\s*["']([^"'\s]+)["']\s*[)\],]"#, "smtp.login('app', '{}')"),
];

static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let (lower, mut found) = (text.to_ascii_lowercase(), vec![]);
    for (pattern, compiled) in PATTERNS.iter().zip(&COMPILED) {
        if pattern.keywords.iter().any(|keyword| lower.contains(keyword)) {
            let regex = compiled.get_or_init(|| Regex::new(pattern.regex).expect("each pattern is tested"));
            let secrets = regex.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next().or(it.get(0)));
            found.extend(secrets.filter(|secret| (pattern.is_secret)(secret.as_str())).map(|secret| secret.range()));
        }
    }
    found
}

#[test]
fn each_pattern_finds_its_sample() {
    let mut random = fastrand::Rng::with_seed(7);
    for pattern in PATTERNS {
        let body: String = "a1".chars().chain((0..38).map(|_| random.alphanumeric())).collect();
        let text = format!("키 {}\r\nafter", pattern.sample.replace("{}", &body));
        assert!(find(&text).into_iter().any(|span| text[span].contains(&body)), "{}", pattern.regex);
        assert!(crate::redact(&text).ends_with("after"), "{}", pattern.regex);
    }
}
