//! Telling what a person typed from what an agent or a hook has put around it.

/// The names of such blocks. One that ends in `-` or `_` is how a family of names begins.
const INJECTED_TAGS: &[&str] = &[
    "system-reminder",
    "system_reminder",
    "ide_",
    "taffrail-",
    "task-notification",
    "command-name",
    "command-message",
    "command-args",
    "command-contents",
    "local-command-",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "bash-exit-code",
    "hook_context",
    "hook_prompt",
    "session_context",
    "environment_context",
];

/// What is left without the injected blocks at either end. A tag in mid-text is only being talked about.
pub(crate) fn typed_part(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(name) = text.strip_prefix('<').and_then(injected_name) {
        let closer = format!("</{name}>");
        text = text.split_once(&closer).map_or("", |(_, rest)| rest.trim());
    }
    while let Some(name) =
        text.rsplit_once("</").and_then(|(_, tail)| injected_name(tail).filter(|name| tail.len() == name.len() + 1))
    {
        let Some((before, _)) = text.rsplit_once(&format!("<{name}")) else { break };
        text = before.trim();
    }
    if text.starts_with("[Request interrupted") { "" } else { text }
}

fn injected_name(tag: &str) -> Option<&str> {
    let name = tag.split(['>', ' ']).next()?;
    INJECTED_TAGS
        .iter()
        .any(|known| name == *known || known.ends_with(['-', '_']) && name.starts_with(known))
        .then_some(name)
}

#[test]
fn a_tag_that_only_resembles_an_injected_one_was_typed() {
    for typed in ["<command-menu> must close on Escape", "<bash-foo>x</bash-foo>", "Use <command-bar>x</command-bar>"] {
        assert_eq!(typed_part(typed), typed);
    }
    assert_eq!(typed_part("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"), "");
    assert_eq!(typed_part("<ide_selection>a</ide_selection> Explain"), "Explain");
}

#[test]
fn typed_text_is_always_a_piece_of_the_input() {
    let pieces = ["<system-reminder>", "</system-reminder>", "<ide_x", "</ide_x>", "<", ">", "é", " ", "</"];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(text.contains(typed_part(&text)));
    }
}
