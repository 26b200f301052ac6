//! Model-written texts. `{}` stands for a generated value, so that this file holds nothing like a real key.

use serde_json::json;
use taffrail_redact::{MASK, redact, redact_json};

const WITH_A_SECRET: &[&str] = &[
    "RAILS_MASTER_KEY={}",
    "os.environ[\"API_KEY\"] = \"{}\"",
    "ALTER ROLE billing WITH PASSWORD '{}';",
    "ALTER USER hr IDENTIFIED WITH mysql_native_password BY '{}';",
    "const TOKEN: &str = \"{}\";",
    "let password = String::from(\"{}\");",
    "source.setPassword(\"{}\");",
    "getenv(\"DB_PASSWORD\", \"{}\")",
    "const key = process.env.API_KEY || '{}';",
    "'client_secret' => '{}',",
    "<add key=\"ApiSecret\" value=\"{}\" />",
    "<wsse:Password Type=\"Text\">{}</wsse:Password>",
    "- name: DB_PASSWORD\r\n  value: {}",
    "auth_token: >-\n  {}",
    "ENV API_TOKEN {}",
    "curl -H \"X-Api-Key: {}\" localhost",
    "https://example.com/items?api_key={}&page=2",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "{\\\"apiKey\\\":\\\"{}\\\"}",
    "The password for the staging database is {}.",
    "{} is my API key",
    "数据库密码是{}，帮我连一下",
    "la contraseña es {}",
    "пароль от базы: {}",
    "비밀번호는 {}입니다",
];
const HARMLESS: &[&str] = &[
    "USE_API_KEY=false",
    "MAX_TOKEN=8192",
    "The token is 128-bit",
    "after login run docker run -p 3000:3000 web",
    "commit 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
    "revert the token change in 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
    "id 73bd0c25-f8a5-4bd3-a033-818fac18047e",
    "let token = lexer.next_token();",
    "password = os.environ[\"DB_PASSWORD\"]",
    "apiKey: process.env.API_KEY,",
    "export GITHUB_TOKEN=$(gh auth token)",
    "DB_PASSWORD=${DB_PASSWORD}",
    "PASSWORD_FILE=/run/secrets/db_password",
    "STRIPE_KEY=sk_test_xxxxxxxxxxxxxxxxxxxx",
    "password: string;",
    "connect(user=db_user, password=db_pass2)",
    "{\"password\": \"Password must be at least 8 characters\"}",
    "The password is hashed with Argon2id.",
    "All tests pass: `npm run test:ci`",
    "postgres://user:password@localhost:5432/shop",
    "https://example.com:8080/path?a=b@c",
    "mkdir -p src/task-runner-for-the-queue-worker",
    "s.getConnectionPoolManager()",
    "密码是必填项，长度至少8位",
];

#[test]
fn a_named_value_is_masked_and_nothing_else() {
    let mut random = fastrand::Rng::with_seed(7);
    for template in WITH_A_SECRET.iter().cycle().take(20 * WITH_A_SECRET.len()) {
        let value: String = "q7Z".chars().chain((0..random.usize(24..40)).map(|_| random.alphanumeric())).collect();
        let masked = template.replace("{}", MASK);
        assert_eq!(redact(&template.replace("{}", &value)), masked);
        assert_eq!(redact(&masked), masked);
    }
}

#[test]
fn look_alikes_stay_whole() {
    HARMLESS.iter().for_each(|text| assert_eq!(redact(text), *text));
}

#[test]
fn passwords_that_people_chose_are_masked() {
    assert_eq!(redact("PGPASSWORD=letmein psql"), "PGPASSWORD=[REDACTED] psql");
    assert_eq!(redact("the password is hunter2!"), "the password is [REDACTED]");
    assert_eq!(redact(r#"{"password": "open sesame"}"#), r#"{"password": "[REDACTED]"}"#);
}

#[test]
fn json_is_masked_by_key_and_by_content() {
    let mut value = json!({"db": {"password": "sesame"}, "args": ["postgres://app:s3@db/shop"], "token": "next"});
    redact_json(&mut value);
    assert_eq!(
        value,
        json!({"db": {"password": MASK}, "args": ["postgres://app:[REDACTED]@db/shop"], "token": "next"})
    );
}

#[test]
fn any_text_can_be_read() {
    let texts = [WITH_A_SECRET, HARMLESS].concat().concat() + "« é » “İ” 「키」 <private> eyJ.ey. 'it''s' ghp_";
    let characters: Vec<char> = texts.chars().collect();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..3000 {
        let piece = |random: &mut fastrand::Rng| {
            let start = random.usize(..characters.len());
            characters[start..].iter().take(random.usize(..14)).collect::<String>()
        };
        let text: String = (0..6).map(|_| piece(&mut random)).collect();
        assert!(taffrail_redact::secrets(&text).iter().all(|secret| text.contains(secret)));
    }
}
