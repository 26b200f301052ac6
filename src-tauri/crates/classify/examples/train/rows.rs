//! The examples, as `training/README.md` describes them.

use std::{fs, ops::Range, path::Path};

use anyhow::{Context, Result};
use taffrail_classify::tasks::Task;
use taffrail_model::{Label, digest};

#[derive(Clone)]
pub struct Row {
    pub labels: Vec<Label>,
    pub texts: Vec<String>,
    /// What an order forbids or mentions.
    pub marks: Vec<(Label, Range<usize>)>,
}

impl Row {
    /// One in sixteen is not trained on. Rows that share their first text stay together.
    pub fn is_held_out(&self) -> bool {
        digest(&self.texts[0]).starts_with('0')
    }

    pub fn target(&self, task: &Task) -> Vec<f32> {
        task.labels().map(|label| f32::from(self.labels.contains(&label))).collect()
    }
}

pub fn read(folder: &Path) -> Result<Vec<Row>> {
    let mut files: Vec<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.sort();
    let mut rows = vec![];
    for file in files {
        for (number, line) in (1..).zip(fs::read_to_string(&file)?.lines()).filter(|(_, line)| !line.is_empty()) {
            rows.push(parse(line, folder.ends_with("orders")).with_context(|| format!("{}:{number}", file.display()))?);
        }
    }
    Ok(rows)
}

fn parse(line: &str, has_marks: bool) -> Result<Row> {
    let (labels, texts) = line.split_once('\t').context("there is no tab")?;
    let labels = labels.split(',').map(|label| serde_json::from_value(label.into())).collect::<Result<_, _>>()?;
    let (mut texts, mut marks): (Vec<String>, _) =
        (texts.split('\t').map(|it| it.replace("\\n", "\n")).collect(), vec![]);
    while let Some(start) = ["{-", "{+"].iter().filter_map(|mark| texts[0].find(mark)).min().filter(|_| has_marks) {
        let label = if texts[0][start..].starts_with("{-") { Label::Forbidden } else { Label::Mentioned };
        texts[0].replace_range(start..start + 2, "");
        let end = start + texts[0][start..].find('}').context("a mark is not closed")?;
        texts[0].remove(end);
        marks.push((label, start..end));
    }
    Ok(Row { labels, texts, marks })
}
