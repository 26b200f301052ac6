//! Telling what a person typed from what an agent or a hook has put around it.

/// How the names of such blocks begin.
const INJECTED_TAGS: &[&str] = &[
    "system-reminder",
    "system_reminder",
    "ide_",
    "taffrail-",
    "task-notification",
    "command-",
    "local-command-",
    "bash-",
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
    tag.split(['>', ' ']).next().filter(|name| INJECTED_TAGS.iter().any(|start| name.starts_with(start)))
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
