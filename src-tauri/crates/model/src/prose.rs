//! The sentences of a prompt or a reply, in any script, without its code and quotations.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::one_line;

/// A paragraph, a heading, an item of a list or a row of a table.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Block {
    /// Its lines, with no emphasis. Code keeps its backticks.
    pub text: String,
    pub kind: BlockKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Paragraph,
    Heading,
    /// With its number, if its list is numbered.
    Item(Option<u64>),
    /// A task that is still open is no statement.
    OpenTask,
    Row,
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut open, mut lists, mut skipped) = (vec![], Block::default(), vec![], 0);
    let mut begin = |open: &mut Block, kind| {
        let Block { text, kind } = std::mem::replace(open, Block { text: String::new(), kind });
        blocks.extend(Some(text.trim()).filter(|it| !it.is_empty()).map(|it| Block { text: it.to_owned(), kind }));
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        // Underscores and lone stars are more often part of a name or a glob than emphasis.
        let source = &markdown[range];
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::HtmlBlock) => skipped += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::BlockQuote(_) | TagEnd::HtmlBlock) => skipped -= 1,
            _ if skipped > 0 => {}
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                let number = lists.last_mut().and_then(|next| next.replace(next.as_ref()? + 1));
                begin(&mut open, BlockKind::Item(number));
            }
            Event::TaskListMarker(false) => open.kind = BlockKind::OpenTask,
            Event::Start(Tag::Heading { .. }) => begin(&mut open, BlockKind::Heading),
            Event::Start(Tag::TableRow | Tag::TableHead) => begin(&mut open, BlockKind::Row),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::Table) => {
                begin(&mut open, BlockKind::Paragraph);
            }
            Event::End(TagEnd::TableCell) => open.text.push(' '),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => open.text.push_str(&source[..1]),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if source.starts_with('_') => open.text += "__",
            Event::Text(_) | Event::Code(_) | Event::InlineHtml(_) => open.text.push_str(source),
            Event::SoftBreak | Event::HardBreak => open.text.push('\n'),
            _ => {}
        }
    }
    blocks
}

/// Each on one line. A full stop in code, in brackets or after an abbreviation ends none.
pub fn sentences(text: &str) -> Vec<String> {
    let mut found = vec![];
    for line in text.lines() {
        let (mut start, mut in_code, mut brackets) = (0, false, 0_u32);
        for (at, character) in line.char_indices() {
            let end = at + character.len_utf8();
            let is_end = match character {
                '。' | '！' | '？' => true,
                '.' | '!' | '?' => line[end..].starts_with(' ') && !is_abbreviated(&line[start..at]),
                _ => false,
            };
            in_code ^= character == '`';
            brackets = (brackets + u32::from(character == '(')).saturating_sub(u32::from(character == ')'));
            if is_end && !in_code && brackets == 0 {
                found.push(one_line(&line[start..end]));
                start = end;
            }
        }
        found.push(one_line(&line[start..]));
    }
    found.retain(|sentence| sentence.chars().any(char::is_alphanumeric));
    found
}

/// A lone dot is a path, as in `git add . is banned`.
fn is_abbreviated(before: &str) -> bool {
    [" ", "e.g", "i.e", " vs", "z.B", "bzw"].iter().any(|ending| before.ends_with(ending))
}

/// The sentences of all blocks but the open tasks.
pub fn all_sentences(markdown: &str) -> Vec<String> {
    let stated = blocks(markdown).into_iter().filter(|block| block.kind != BlockKind::OpenTask);
    stated.flat_map(|block| sentences(&block.text)).collect()
}

/// About how many words it has, whether or not its script puts spaces between them.
pub fn length_in_words(text: &str) -> usize {
    let unspaced = text.chars().filter(|it| is_unspaced(*it)).count();
    text.split_whitespace().count().max(unspaced / 2)
}

/// Scripts that do not put spaces between words, or that attach particles to them.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{0e00}'..='\u{0e7f}')
}

/// The blocks of a prompt that its author wrote. A document with headings, such as a plan, is not theirs from its first
/// heading on, and neither is what only a program would lay out so.
pub fn typed_blocks(prompt: &str) -> Vec<Block> {
    let is_document = prompt.lines().any(|line| line.starts_with("# ") || line.starts_with("## "));
    let is_output = |line: &str| {
        let letters = line.chars().filter(|it| it.is_alphabetic() || *it == ' ').count();
        line.starts_with(['$', '❯', '⎿', '│', '{', '@', '+'])
            && line[line.ceil_char_boundary(1)..].starts_with([' ', '"', '@'])
            || line.trim().contains("     ")
            || letters * 2 < line.chars().count()
    };
    let own = blocks(prompt).into_iter().take_while(|block| !is_document || block.kind != BlockKind::Heading);
    let own = own.filter(|block| block.kind != BlockKind::Row).map(|block| Block {
        text: block.text.lines().take_while(|line| !is_output(line)).collect::<Vec<_>>().join("\n"),
        ..block
    });
    own.filter(|block| !block.text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_in_any_script_but_not_in_code() {
        let text = "Run `a. b` (see x. y), e.g. now. No git add . here! 好的。다음\r\n\r\n```\ncode.\n```\n> quoted\n\n- [ ] open";
        assert_eq!(all_sentences(text), ["Run `a. b` (see x. y), e.g. now.", "No git add . here!", "好的。", "다음"]);
    }

    #[test]
    fn names_keep_their_marks_and_items_their_numbers() {
        let found = blocks("**Leave** __init__.py and *.js or *.ts\n\n3. one\n   - inner\n4. two");
        let kinds = [BlockKind::Paragraph, BlockKind::Item(Some(3)), BlockKind::Item(None), BlockKind::Item(Some(4))];
        assert_eq!(found.iter().map(|block| block.kind).collect::<Vec<_>>(), kinds);
        assert_eq!(found[0].text, "Leave __init__.py and *.js or *.ts");
    }

    #[test]
    fn a_plan_and_a_log_are_not_typed() {
        let texts = |prompt| typed_blocks(prompt).into_iter().map(|block| block.text).collect::<Vec<_>>();
        assert_eq!(texts("Do this:\n\n# Plan\n\nNever edit a.rs."), ["Do this:"]);
        assert_eq!(texts("It fails\n$ make\nnever built\n\nWhy?"), ["It fails", "Why?"]);
    }

    #[test]
    fn no_input_panics() {
        let pieces: Vec<&str> = "```|`|*|_|__|\n|\r\n| |.|。|(|)|é|> |1. |- [ ] |# |<a>|$|❯|\0".split('|').collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(all_sentences(&text).iter().all(|it| !it.contains('\n')) && typed_blocks(&text).len() < 15);
        }
    }
}
