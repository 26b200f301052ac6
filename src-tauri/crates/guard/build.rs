//! Turns `rules/*.toml` into one `match` from a key to its JSON. The hook then parses only the
//! entries for the programs that a command names, and pays nothing at start-up.

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files: Vec<_> = fs::read_dir("rules")?.map(|entry| entry.map(|it| it.path())).collect::<Result<_, _>>()?;
    files.sort();
    let mut entries: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "toml")) {
        let tables: BTreeMap<String, Vec<Value>> =
            toml::from_str(&fs::read_to_string(file)?).map_err(|error| format!("{}: {error}", file.display()))?;
        for (kind, items) in tables {
            for mut item in items {
                drop_examples(&mut item);
                for name in names(&kind, &item).ok_or_else(|| format!("{}: bad [[{kind}]]", file.display()))? {
                    entries.entry(format!("{kind}:{name}")).or_default().push(item.clone());
                }
            }
        }
    }
    let mut arms = String::new();
    // Reversed, so that `mkfs.ext4` would come before `mkfs.*`.
    for (key, items) in entries.into_iter().rev() {
        let (kind, name) = key.split_once(':').expect("written above");
        let pattern = match name.strip_suffix('*') {
            Some(prefix) => format!("({kind:?}, name) if name.starts_with({prefix:?})"),
            None => format!("({kind:?}, {name:?})"),
        };
        arms += &format!("{pattern} => {:?},\n", Value::Array(items).to_string());
    }
    let code =
        format!("fn entry(kind: &str, name: &str) -> &'static str {{ match (kind, name) {{ {arms} _ => \"[]\" }} }}");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), code)?)
}

fn names(kind: &str, item: &Value) -> Option<Vec<String>> {
    match kind {
        "program" | "wrapper" => serde_json::from_value(item["names"].clone()).ok(),
        "statement" => Some(vec![item["language"].as_str()?.to_owned()]),
        "coded" => Some(vec![item["id"].as_str()?.to_owned()]),
        _ => None,
    }
}

fn drop_examples(item: &mut Value) {
    if let Some(fields) = item.as_object_mut() {
        fields.retain(|key, _| !matches!(key.as_str(), "matches" | "passes" | "examples"));
    }
    item.get_mut("rule").and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_examples);
}
