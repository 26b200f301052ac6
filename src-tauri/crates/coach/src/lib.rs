//! Judges what the user and the agent say to each other: orders, complaints, claims and the emergency stop.
//!
//! The classifiers come through a trait. It uses no I/O and knows no agent's formats. No input makes it panic.

/// A compiled, case-insensitive pattern that lives as long as the process. `\b` and `\w` go by ASCII, so that a name
/// ends where Chinese, Japanese or Korean text begins.
macro_rules! pattern {
    ($($source:expr),+ $(,)?) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| crate::compile(concat!($($source),+)));
        &*COMPILED
    }};
}

pub mod checks;
pub mod emergency;
pub mod orders;
pub mod pressure;
pub mod rules;
pub mod sycophancy;

fn compile(source: &str) -> regex::Regex {
    let ascii = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]").replace(r"\d", "[0-9]");
    regex::Regex::new(&format!("(?i){ascii}")).expect("the patterns are constants")
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// What the user typed themselves, in composed characters.
fn typed_text(prompt: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let blocks = taffrail_model::prose::typed_blocks(prompt).into_iter().map(|block| block.text);
    blocks.collect::<Vec<_>>().join("\n").nfc().collect()
}
