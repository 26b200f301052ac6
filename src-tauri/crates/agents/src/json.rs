//! JSON as JavaScript writes it, where a text that was cut inside an emoji keeps half of the pair.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// The JSON without a byte order mark, and with U+FFFD for each lone surrogate, which no Rust string can hold.
pub fn well_formed(json: &[u8]) -> Cow<'_, [u8]> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let unit = |at: usize| {
        let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut at) = (Cow::Borrowed(json), 0);
    while let Some(gap) = json.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\')) {
        at += gap;
        at += match (unit(at), unit(at + ESCAPE_BYTES)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE_BYTES,
            (Some(0xd800..0xe000), _) => {
                mended.to_mut()[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            _ => 2,
        };
    }
    mended
}

/// Settings, which may have comments and trailing commas.
pub(crate) fn parse_commented(text: &str) -> anyhow::Result<serde_json::Value> {
    let document = jsonc_parser::cst::CstRootNode::parse(text, &Default::default())?;
    Ok(document.to_serde_value().unwrap_or_default())
}

#[test]
fn only_lone_surrogates_are_replaced() {
    let json = br#""a\ud83d b\ud83d\ude00 \\ud83d \ude00\ud83d""#;
    assert_eq!(serde_json::from_slice::<String>(&well_formed(json)).unwrap(), "a\u{fffd} b😀 \\ud83d \u{fffd}\u{fffd}");
}
