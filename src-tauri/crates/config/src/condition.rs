//! The conditions of user rules: a small, side-effect-free subset of JavaScript.

use std::str::FromStr;

use serde_json::Value;

const MAX_LENGTH: usize = 2000;
const MAX_PARENTHESES: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Condition(Test);

#[derive(Debug, Clone, PartialEq)]
enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Field(Vec<String>, Check),
}

#[derive(Debug, Clone, PartialEq)]
enum Check {
    Equals(Value),
    Includes(String),
    StartsWith(String),
    EndsWith(String),
    Truthy,
}

peg::parser! {
    grammar javascript() for str {
        pub rule condition() -> Test = _ test:any() _ { test } / _ { Test::All(vec![]) }

        rule any() -> Test = tests:all() ++ (_ "||" _) { Test::Any(tests) }
        rule all() -> Test = tests:negation() ++ (_ "&&" _) { Test::All(tests) }
        rule negation() -> Test = marks:("!" _)* test:atom() { negated(marks.len() % 2 == 1, test) }

        rule atom() -> Test
            = "(" _ test:any() _ ")" { test }
            / field:field() "." check:method() { Test::Field(field, check) }
            / field:field() _ sign:['=' | '!'] "=" "="? _ value:literal() {
                negated(sign == '!', Test::Field(field, Check::Equals(value)))
            }
            / field:field() { Test::Field(field, Check::Truthy) }

        rule method() -> Check
            = "includes" text:argument() { Check::Includes(text) }
            / "startsWith" text:argument() { Check::StartsWith(text) }
            / "endsWith" text:argument() { Check::EndsWith(text) }

        rule field() -> Vec<String> = "args" names:("." name:name() !"(" { name })+ { names }
        rule name() -> String = quiet!{ name:$([it if it.is_alphanumeric() || it == '_']+) { name.to_owned() } } / expected!("a field")
        rule argument() -> String = "(" _ text:text() _ ")" { text }

        rule literal() -> Value
            = text:text() { Value::String(text) }
            / word:$("true" / "false" / "null" / "-"? ['0'..='9' | '.']+) {? word.parse().or(Err("a number")) }

        rule text() -> String = quoted('\'') / quoted('"')
        rule quoted(quote: char) -> String
            = quiet!{ [it if it == quote] content:("\\" escaped:[_] { escaped } / [it if it != quote])* [it if it == quote] {
                content.into_iter().collect()
            } } / expected!("a quoted text")

        rule _ = quiet!{ [it if it.is_whitespace()]* }
    }
}

fn negated(negate: bool, test: Test) -> Test {
    if negate { Test::Not(Box::new(test)) } else { test }
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        if source.len() > MAX_LENGTH || source.matches('(').count() > MAX_PARENTHESES {
            return Err(format!("a condition may have {MAX_LENGTH} bytes and {MAX_PARENTHESES} parentheses at most"));
        }
        javascript::condition(source)
            .map(Self)
            .map_err(|error| format!("at character {}, expected {}", error.location.column, error.expected))
    }
}

impl Condition {
    pub fn holds(&self, arguments: &Value) -> bool {
        self.0.holds(arguments)
    }
}

impl Test {
    fn holds(&self, arguments: &Value) -> bool {
        match self {
            Self::Any(tests) => tests.iter().any(|test| test.holds(arguments)),
            Self::All(tests) => tests.iter().all(|test| test.holds(arguments)),
            Self::Not(test) => !test.holds(arguments),
            Self::Field(path, check) => check.holds(path.iter().fold(arguments, |value, name| &value[name])),
        }
    }
}

impl Check {
    fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Equals(expected), _) => value == expected,
            (Self::Includes(part), Value::String(text)) => text.contains(part),
            (Self::Includes(part), Value::Array(items)) => items.iter().any(|item| item == part),
            (Self::StartsWith(part), Value::String(text)) => text.starts_with(part),
            (Self::EndsWith(part), Value::String(text)) => text.ends_with(part),
            (Self::Truthy, _) => !(value.is_null() || value == false || value == 0 || value == ""),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn conditions_follow_javascript() {
        let arguments = json!({"command": "make deploy 'é'", "force": true, "options": {"depth": 2}});
        for (source, expected) in [
            ("", true),
            ("args.command.includes('deploy')", true),
            ("args.command === \"make deploy 'é'\"", true),
            (r"args.command.endsWith('\'é\'')", true),
            ("args.missing.includes('x')", false),
            ("args.force && args.options.depth !== 2", false),
            ("args.missing && args.force || !(args.command.startsWith('npm'))", true),
        ] {
            assert_eq!(source.parse::<Condition>().unwrap().holds(&arguments), expected, "{source}");
        }
    }

    #[test]
    fn an_unknown_method_is_an_error_with_a_position() {
        let error = "args.command.match('x')".parse::<Condition>().unwrap_err();
        assert!(error.contains("character") && error.contains("includes"), "{error}");
    }

    #[test]
    fn negating_any_readable_condition_flips_it() {
        let parts = ["args.a", "args.b === 1", "!", "(", ")", "&&", "||", " ", "'é'", ".includes('x')"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let source: String = (0..random.usize(1..8)).map(|_| parts[random.usize(..parts.len())]).collect();
            if let (Ok(condition), false) = (source.parse::<Condition>(), source.trim().is_empty()) {
                let opposite: Condition = format!("!({source})").parse().unwrap();
                assert_ne!(condition.holds(&json!({"a": "x"})), opposite.holds(&json!({"a": "x"})), "{source}");
            }
        }
    }
}
