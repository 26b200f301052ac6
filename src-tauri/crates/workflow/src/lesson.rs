//! A lesson is a procedural memory in a fixed form.

use taffrail_model::{AddLesson, MemoryType, NewMemory};

use crate::{Result, prose};

pub const TAG: &str = "lesson";
const IMPORTANCE: f64 = 0.8;
const STATEMENT_CHARACTERS: usize = 300;
const EXAMPLE_CHARACTERS: usize = 600;

pub fn as_memory(lesson: &AddLesson) -> Result<NewMemory> {
    let problem = prose::line("a lesson's problem", &lesson.problem, STATEMENT_CHARACTERS)?;
    let rule = prose::line("a lesson's rule", &lesson.rule, STATEMENT_CHARACTERS)?;
    let example = prose::line("a lesson's example", &lesson.example, EXAMPLE_CHARACTERS)?;
    Ok(NewMemory {
        memory_type: MemoryType::Procedural,
        // Recall may cut the end off, so the rule leads.
        content: format!("Rule: {rule}\nProblem: {problem}\nExample: {example}"),
        tags: Some(vec![TAG.to_owned()]),
        importance: Some(IMPORTANCE),
        ..NewMemory::default()
    })
}
