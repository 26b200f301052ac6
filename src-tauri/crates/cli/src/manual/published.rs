//! The generated parts of `docs`. Their tests fail on drift, and under `cargo xtask generate` they rewrite them.

use std::{env, fs, path::Path};

use super::{Entry, entries};

const MARKER: &str = "<!-- `cargo xtask generate` writes the rest of this page. -->\n";

/// Checks what follows the marker on a page of `docs`.
pub fn check_rest_of(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(page);
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, published) = text.split_once(MARKER).expect("the page has the marker");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(path, [written, MARKER, generated].concat()).unwrap();
    } else {
        assert!(published == generated, "docs/{page} is out of date: run `cargo xtask generate`");
    }
}

fn section(Entry { name, usage, about, options, examples }: &Entry) -> String {
    let options: String = options.iter().map(|(option, meaning)| format!("- `{option}`: {meaning}\n")).collect();
    let (name, gap) = (name.trim_start_matches("taffrail "), if options.is_empty() { "" } else { "\n" });
    let usage = if usage.ends_with(&format!("{name} [OPTIONS]")) { String::new() } else { format!("`{usage}`\n\n") };
    format!("\n## {name}\n\n{usage}{about}\n\n{options}{gap}```sh\n{}\n```\n", examples.join("\n"))
}

#[test]
fn the_published_commands_match_the_help() {
    check_rest_of("commands.md", &entries().iter().map(section).collect::<String>());
}
