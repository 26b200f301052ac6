//! When a checkout has moved, or two projects turn out to be one.

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{History, Result, store::Record};

/// A link's target is content, and stays as it is.
fn move_paths(value: &mut Value, from: &Path, to: &Path) {
    match value {
        Value::String(text) => {
            if let Ok(inside) = Path::new(text).strip_prefix(from) {
                *text = to.iter().chain(inside).collect::<std::path::PathBuf>().to_string_lossy().into_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| move_paths(item, from, to)),
        Value::Object(fields) => {
            fields.iter_mut().filter(|(key, _)| *key != "link").for_each(|(_, field)| move_paths(field, from, to));
        }
        _ => {}
    }
}

fn moved<T: Serialize + DeserializeOwned>(record: &T, from: &Path, to: &Path) -> std::io::Result<T> {
    let mut value = serde_json::to_value(record)?;
    move_paths(&mut value, from, to);
    Ok(serde_json::from_value(value)?)
}

impl History {
    /// It has to be opened again afterwards.
    pub fn relocate(mut self, from: &Path, to: &Path) -> Result<()> {
        self.flush()?;
        self.steps.readable().try_for_each(|step| self.steps.save(&moved(&step, from, to)?))?;
        // A root's own entry is kept under the folder around it.
        let root = self.tree.get(from).cloned().zip(to.parent().zip(to.file_name()));
        self.tree.set(from, None);
        let mut records = moved(&self.all_records(), from, to)?;
        records.extend(root.map(|(entry, (folder, name))| {
            Record::Entries(folder.into(), vec![(Path::new(name).into(), Some(entry))])
        }));
        Ok(self.index.rewrite(&records)?)
    }

    /// Takes over the other's steps, with the content that they need.
    pub fn absorb(&mut self, other: &Self) -> Result<()> {
        for step in other.steps.readable() {
            for object in step.changes.iter().flat_map(|change| change.objects()) {
                if let Some(content) = (!self.objects.has(object)).then(|| other.objects.read(object).ok()).flatten() {
                    self.objects.put(&content[..])?;
                }
            }
            self.objects.sync()?;
            self.sequence = self.sequence.max(step.sequence);
            self.steps.save(&step)?;
        }
        Ok(())
    }
}
