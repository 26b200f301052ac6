//! A shared memory as a Markdown file. Each has a file of its own, so that two people's changes merge cleanly.

use taffrail_ipc::{
    text::{one_line, word},
    wire::{Memory, NewMemory},
};

use crate::terms;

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

/// The header may be left out.
pub fn parse(markdown: &str) -> Result<NewMemory, String> {
    let has_line = |start: &str| markdown.lines().any(|line| line.starts_with(start));
    if has_line("<<<<<<< ") && has_line(">>>>>>> ") {
        return Err("it holds a merge conflict".to_owned());
    }
    let (mut memory, mut lines) = (NewMemory::default(), markdown.trim().lines().peekable());
    let has_header = lines.next_if(|line| line.trim() == RULE).is_some();
    for line in lines.by_ref().take(if has_header { usize::MAX } else { 0 }).take_while(|line| line.trim() != RULE) {
        let (name, value) = line.split_once(':').map_or(("", ""), |(name, value)| (name.trim(), value.trim()));
        match name.to_lowercase().as_str() {
            "type" => {
                memory.memory_type = serde_json::from_value(value.to_lowercase().into())
                    .map_err(|_| format!("\"{value}\" is not a type of memory"))?;
            }
            "title" => memory.title = Some(value.to_owned()),
            "tags" => memory.tags = Some(value.split(',').map(|tag| tag.trim().to_owned()).collect()),
            _ => {}
        }
    }
    memory.content = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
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
