//! Finding the fenced code in Markdown, as any CommonMark reader would.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub struct CodeBlock {
    /// From the opening fence to the end of the closing one, or of the text if there is none.
    pub range: Range<usize>,
    pub language: String,
    pub code: String,
}

pub fn code_blocks(markdown: &str) -> Vec<CodeBlock> {
    let (mut blocks, mut open) = (vec![], None::<CodeBlock>);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                open = Some(CodeBlock { range, language: language.trim().to_owned(), code: String::new() });
            }
            (Event::Text(text), Some(block)) => block.code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// Tells whether any of a range of the text is fenced code.
pub fn is_code_in(markdown: &str) -> impl Fn(Range<usize>) -> bool + use<> {
    let blocks: Vec<Range<usize>> = code_blocks(markdown).into_iter().map(|block| block.range).collect();
    move |part| blocks.get(blocks.partition_point(|it| it.end <= part.start)).is_some_and(|it| it.start < part.end)
}

/// Each line with its ending, where it starts, and whether it is fenced code.
pub fn lines(markdown: &str) -> impl Iterator<Item = (&str, usize, bool)> {
    let (is_code, mut end) = (is_code_in(markdown), 0);
    markdown.split_inclusive('\n').map(move |line| {
        end += line.len();
        (line, end - line.len(), is_code(end - line.len()..end))
    })
}

/// The code between fences that nothing in it can close.
pub fn fenced(language: &str, code: &str) -> String {
    let longest_run = code.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

#[test]
fn a_fence_ends_only_at_its_like() {
    let text = "a\n~~~sh\n```\n## b\n~~~\nc ```x```\n  ````\nd\n```\n";
    let prose: Vec<&str> = lines(text).filter(|(_, _, is_code)| !is_code).map(|(line, ..)| line).collect();
    assert_eq!(prose, ["a\n", "c ```x```\n"]);
    assert_eq!(code_blocks(text)[0].code, "```\n## b\n");
}
