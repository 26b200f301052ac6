//! The kinds of secret. To add one, add a line here.

pub(crate) struct Pattern {
    /// Lower-case text of which every match holds at least one.
    pub keywords: &'static [&'static str],
    /// The first group that matches is the secret; with no group, the whole match is.
    pub regex: &'static str,
    pub is_secret: fn(&str) -> bool,
    /// `{}` stands for 40 random characters and `{16}` for 16.
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
}

/// A format that nothing but a secret has.
const fn token(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    Pattern { keywords, regex, is_secret: |_| true, sample }
}

/// A place where a secret goes, and which may hold a placeholder instead.
const fn slot(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    Pattern { keywords, regex, is_secret: is_literal, sample }
}

/// A place that in code or prose more often holds a name.
const fn guess(keywords: &'static [&'static str], regex: &'static str, sample: &'static str) -> Pattern {
    Pattern { keywords, regex, is_secret: looks_random, sample }
}

fn is_literal(value: &str) -> bool {
    !value.starts_with(['$', '<', '{', '%', '*', '`']) && !value.contains("env.") && !value.contains("...")
}

fn looks_random(value: &str) -> bool {
    let is_code = value.contains(['(', '[', '<']) || value.contains("::");
    is_literal(value)
        && !is_code
        && value.contains(|it: char| it.is_ascii_digit())
        && value.contains(char::is_alphabetic)
}

const NAMES: &[&str] = &["pass", "pwd", "secret", "token", "key", "credential"];

#[rustfmt::skip]
pub(crate) const PATTERNS: &[Pattern] = &[
    token(&["private key"], r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z ]*-----|[\w+/=\s\\]*)", "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----"),
    token(&["akia", "asia"], r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b", "AKIA{16}"),
    token(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"\b(?:gh[pousr]|github_pat)_\w{20,}", "ghp_{}"),
    token(&["glpat-", "glrt-", "gldt-"], r"\bgl(?:pat|rt|dt)-[\w.-]{18,}", "glpat-{}"),
    token(&["sk-ant-", "sk-proj-", "sk-or-", "sk-svcacct-"], r"\bsk-(?:ant|proj|or|svcacct)-[\w-]{16,}", "sk-ant-api03-{}"),
    token(&["sk-"], r"\bsk-[A-Za-z0-9]{20,}", "sk-{}"),
    token(&["k_live_", "k_test_", "whsec_"], r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}", "sk_live_{}"),
    token(&["xox", "xapp-"], r"\b(?:xox[abeprs]|xapp)-[\w-]{10,}", "xoxb-1234-{}"),
    token(&["hooks.slack.com", "/api/webhooks/"], r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})", "https://hooks.slack.com/services/T0/B0/{}"),
    token(&["aiza", "ya29.", "gocspx-"], r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}", "AIza{}"),
    token(&["npm_", "hf_", "gsk_", "r8_", "sbp_", "lin_api_", "ntn_"], r"\b(?:npm|hf|gsk|r8|sbp|lin_api|ntn)_[A-Za-z0-9]{30,}", "hf_{}"),
    token(&["pypi-", "dckr_pat_", "hvs.", "xai-", "pplx-", "tskey-"], r"\b(?:pypi-Ag|dckr_pat_|hvs\.|xai-|pplx-|tskey-)[\w-]{24,}", "dckr_pat_{}"),
    token(&["_v1_", "shpat_", "shpss_", "dapi"], r"\b(?:do[opr]_v1_|shpat_|shpss_|dapi)[A-Fa-f0-9]{32,}", "dop_v1_{}"),
    token(&["sg."], r"\bSG\.[\w-]{16,}\.[\w-]{16,}", "SG.{16}.{}"),
    token(&["age-secret-key-"], r"AGE-SECRET-KEY-1[A-Z0-9]{30,}", "AGE-SECRET-KEY-1{}"),
    token(&[":aa"], r"\d{8,10}:AA[\w-]{30,}", "123456789:AA{}"),
    token(&["eyj"], r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", "eyJhbGciOiJIUzI1NiJ9.eyJ{16}.{}"),
    slot(&["://"], r"://[^\s:/@]*:([^\s/]+)@", "postgres://app:{}@db.example.com/shop"),
    slot(&["authorization"], r#"(?i)authorization["']?\s*[:=]\s*["']?(?:bearer|basic|token)\s+([^\s"']{6,})"#, "Authorization: Basic {}"),
    guess(&["bearer "], r"(?i)\bbearer ([\w.~+/=-]{16,})", "Bearer {}"),
    slot(&["sig=", "signature=", "accountkey="], r#"(?i)\b(?:sig|signature|accountkey)=([^\s&;"']{16,})"#, "AccountKey={};"),
    slot(&["mysql", "mariadb"], r"\b(?:mysql|mariadb)\w*\s(?:[^\n|;&]*\s)?-p'?([^\s']{4,})", "mysql -u root -p{}"),
    slot(&["curl", "sshpass"], r#"\bcurl\s(?:[^\n|;]*\s)?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)|\bsshpass -p ?["']?([^\s"']+)"#, "curl -u app:{} https://example.com"),
    slot(&["--pass", "--token", "--api-key", "--secret", "--client-secret"], r#"--(?:password|passphrase|token|api-key|(?:client-)?secret)[ =]["']?([^\s"'-][^\s"']{5,})"#, "login --password {}"),
    slot(&[" login", "redis-cli"], r#"(?:\blogin\s(?:[^\n|;&]*\s)?-p|\bredis-cli\s(?:[^\n|;&]*\s)?-a) ["']?([^\s"']{4,})"#, "docker login -u app -p {}"),
    slot(&["configure set", "secret set"], r#"(?:configure set \S*(?:secret|token)\S*|secret set\s[^\n|;&]*(?:--body|-b))[ =]["']?([^\s"']{4,})"#, "gh secret set KEY --body {}"),
    slot(&["sudo -s", "-stdin"], r#"\becho ["']?([^\s"']{4,})["']? *\|[^\n|;&]*(?:sudo -S|--password-stdin)"#, "echo {} | sudo -S ls"),
    guess(&["cookie:"], r#"(?i)\bcookie: *([^\n"']{8,})"#, "-H 'Cookie: session={}'"),
    slot(NAMES, r#"(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET|TOKEN|API_?KEY|(?:ACCESS|PRIVATE|SECRET|ENCRYPTION|SIGNING)_KEY(?:_BASE)?)=(?:"([^"\n]{4,})"|'([^'\n]{4,})'|([^\s"';&]{4,}))"#, "DB_PASSWORD={}"),
    slot(NAMES, r#"(?i)(?:password|passwd|passphrase|secret|api[_-]?key|(?:access|auth|refresh|api)[_-]?token)["']?\s*[:=]\s*(?:"([^"\n]{4,})"|'([^'\n]{4,})')"#, r#""client_secret": "{}""#),
    guess(NAMES, r#"(?i)(?:password|passwd|pwd|secret|token|credentials?|(?:api|access|private|secret)[_ -]?key)["']?\s*[:=]\s*["']?([^\s"',;&]{7,})"#, "aws_secret_access_key = {}"),
    guess(NAMES, r#"(?i)\b(?:password|passphrase|secret|token|api key) is:? ["'`]?([^\s"'`,]{6,})"#, "the API key is {}"),
];
