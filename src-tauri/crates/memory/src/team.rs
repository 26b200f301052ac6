//! A shared memory as a Markdown file. Each has a file of its own, so that two people's changes merge cleanly.

use taffrail_model::{
    Memory, NewMemory,
    text::{one_line, word},
};

use crate::{
    import::page::{Page, with_line_feeds},
    terms,
};

const RULE: &str = "---";

/// Ends with `lineage`, the id of its first version, so that the file stays as the memory changes.
pub fn file_name(memory: &Memory, lineage: &str) -> String {
    let words = terms::query_terms(memory.title.as_ref().unwrap_or(&memory.text));
    format!("{}-{lineage}.md", words[..words.len().min(5)].join("-").chars().take(40).collect::<String>())
}

pub fn render(memory: &Memory) -> String {
    let tags = Some(memory.tags.join(", ")).filter(|tags| !tags.is_empty());
    let fields = [("type", Some(word(memory.memory_type))), ("title", memory.title.clone()), ("tags", tags)];
    let header: String =
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", one_line(&value?)))).collect();
    format!("{RULE}\n{header}{RULE}\n\n{}\n", memory.text)
}

/// Git and editors change how lines end.
pub fn is_same_text(stored: &str, read: &str) -> bool {
    with_line_feeds(stored) == read
}

/// The header may be left out.
pub fn parse(markdown: &str) -> Result<NewMemory, String> {
    let markdown = with_line_feeds(markdown);
    let has_line = |start: &str| markdown.lines().any(|line| line.starts_with(start));
    if has_line("<<<<<<< ") && has_line(">>>>>>> ") {
        return Err("it holds a merge conflict".to_owned());
    }
    let page = Page::parse(&markdown);
    let tags = Some(page.tags()).filter(|tags| !tags.is_empty());
    let mut memory = NewMemory { title: page.field("title"), tags, ..NewMemory::default() };
    if let Some(name) = page.field("type") {
        memory.memory_type = serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| format!("\"{name}\" is not a type of memory"))?;
    }
    memory.content = page.body;
    if memory.content.is_empty() { Err("it has no text after its header".to_owned()) } else { Ok(memory) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_however_the_lines_end() {
        let (pieces, mut random) = (["---", "\n", "type: x", "é키", " ", "tags:"], fastrand::Rng::with_seed(11));
        for _ in 0..500 {
            let middle: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let memory = Memory {
                text: format!("{middle}.").trim().to_owned(),
                title: Some("a: b".into()),
                ..Memory::default()
            };
            let read = parse(&format!("\r\n{}", render(&memory).replace('\n', "\r\n"))).unwrap();
            assert_eq!((read.content, read.title, read.tags), (memory.text, memory.title, None));
        }
    }
}
