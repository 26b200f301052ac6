//! How a request is put in a small space. Nothing in a command can change how the rest is shown.

use taffrail_model::{
    Approval, Asker,
    text::{clip, visible},
};

pub const NOTIFICATION_CHARACTERS: usize = 240;
pub const MENU_CHARACTERS: usize = 70;

pub fn title(approval: &Approval) -> String {
    let kind = if approval.asked_by == Asker::Host {
        "Claude Code is waiting".to_owned()
    } else {
        format!("{} call waiting", approval.receipt.severity)
    };
    format!("{}: {kind}", clip(&visible(&approval.project.name), 40))
}

/// The command, and whether that is all of it. Nobody should approve what they cannot see.
pub fn subject(approval: &Approval, limit: usize) -> (String, bool) {
    let whole = visible(&approval.subject);
    let shown = clip(&whole, limit);
    let is_whole = shown == whole;
    (shown, is_whole)
}

/// For notification servers that read the body as markup.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_shown_as_it_would_run_or_said_to_be_cut() {
        let approval = Approval { subject: "rm <b>x</b>\u{202e} && y".to_owned(), ..Approval::default() };
        let (shown, is_whole) = subject(&approval, 100);
        assert_eq!((escape_markup(&shown).as_str(), is_whole), ("rm &lt;b&gt;x&lt;/b&gt;[U+202E] &amp;&amp; y", true));
        assert_eq!(subject(&approval, 4), ("rm …".to_owned(), false));
    }
}
