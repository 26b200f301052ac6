//! PowerShell's and cmd's own commands for files.

use super::find::select;
use crate::{
    args::Args,
    effects::Change,
    walk::Walk,
    word::{Stream, Word},
};

const PATH_FLAGS: &str = "-Path|-LiteralPath|-FilePath";
const VALUE_FLAGS: &str =
    "-Path|-LiteralPath|-FilePath|-Destination|-Filter|-Include|-Exclude|-ErrorAction|-EA|-Value|-Encoding";

/// The cmdlet that an alias stands for.
pub(super) fn canonical(name: String) -> String {
    match name.as_str() {
        "rm" | "ri" | "del" | "erase" | "rd" | "rmdir" => "remove-item",
        "ls" | "dir" | "gci" => "get-childitem",
        "cat" | "gc" | "type" => "get-content",
        "mv" | "move" | "mi" => "move-item",
        "cp" | "copy" | "cpi" => "copy-item",
        "sl" | "chdir" | "push-location" => "set-location",
        "iwr" => "invoke-webrequest",
        "irm" => "invoke-restmethod",
        "iex" => "invoke-expression",
        "?" | "where" | "select" | "sort" => "where-object",
        _ => return name,
    }
    .to_owned()
}

impl Walk<'_> {
    pub(super) fn cmdlet(&mut self, name: &str, words: &[Word], stdin: &Stream) -> Option<Stream> {
        let is_switch = |word: &Word| {
            word.text.starts_with('/')
                && (word.text.len() == 2 || word.text.get(2..3).is_some_and(|it| it == "/" && word.text.len() == 4))
        };
        let (switches, words): (Vec<Word>, Vec<Word>) = words.iter().cloned().partition(is_switch);
        let args = Args::parse_styled(&words, VALUE_FLAGS, true);
        let recursive = args.has_abbreviated("-Recurse", 2)
            || args.has("-rf|-fr")
            || switches.iter().any(|it| it.text.to_lowercase().contains('s'));
        let mut paths: Vec<Word> = args.values(PATH_FLAGS).chain(&args.positionals).cloned().collect();
        let names: Vec<String> = args.values("-Filter|-Include").map(|word| word.text.clone()).collect();
        match name {
            _ if args.has("-WhatIf") => return None,
            "remove-item" => {
                if paths.is_empty() {
                    paths = stdin.words();
                } else if !names.is_empty() {
                    paths = select(&paths, &names, !recursive);
                }
                paths.iter().for_each(|path| self.delete(path, recursive));
            }
            "get-childitem" if names.is_empty() && paths.iter().any(|path| path.is_glob) => {
                return Some(Stream::Paths(paths));
            }
            "get-childitem" => return Some(Stream::Paths(select(&paths, &names, !recursive))),
            "get-item" => return Some(Stream::Paths(paths)),
            "join-path" => {
                let mut whole = paths.first()?.clone();
                whole.text.push('/');
                whole.append(paths.get(1)?);
                return Some(Stream::Paths(vec![whole]));
            }
            "where-object" | "select-object" | "sort-object" => return Some(stdin.clone()),
            "get-content" => return Some(self.read(paths.first()?)),
            "set-content" | "out-file" | "clear-content" | "add-content" => {
                let change = if name == "add-content" || args.has("-Append") { Change::Edit } else { Change::Clobber };
                self.write(paths.first()?, change, &Stream::Unknown);
            }
            "move-item" | "copy-item" => {
                let destination = args.value("-Destination").cloned().or_else(|| paths.pop())?;
                self.transfer(&paths, &destination, false, name == "move-item");
            }
            _ => return None,
        }
        Some(Stream::Unknown)
    }
}
