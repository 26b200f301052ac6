//! Code for a framework's console, where a model's method empties or drops its table.

use super::{
    inline::{Token, tokenise},
    script_files::Language,
};
use crate::{walk::Walk, word::Stream};

const DROPPERS: &[&str] = &["drop_table", "dropIfExists", "dropTable", "dropAllTables", "drop_all", "drop_tables"];
const BULK_DELETERS: &[&str] = &["delete_all", "destroy_all", "deleteMany"];
/// These are about one row, unless the chain before them selects many.
const DELETERS: &[&str] = &["delete", "forceDelete", "destroy"];
const SELECTORS: &[&str] = &["all", "query", "table", "objects", "unscoped", "withTrashed"];
const NARROWERS: &[&str] = &["where", "filter", "exclude", "find", "first", "last", "limit", "take", "only"];

impl Walk<'_> {
    pub(crate) fn console_code(&mut self, code: &Stream) {
        let source = self.text_of(code).unwrap_or_default();
        let may_be_php = ["$", "::", "->"].iter().any(|sign| source.contains(*sign));
        let language = if may_be_php { Language::Other } else { Language::Python };
        self.inline_code(code, language);
        let tokens = tokenise(&source, language);
        for statement in tokens.split(|token| matches!(token, Token::Mark(';' | '\n'))) {
            let names: Vec<&str> = statement
                .iter()
                .filter_map(|it| if let Token::Name(name) = it { Some(&**name) } else { None })
                .collect();
            let table = statement.iter().find_map(|it| if let Token::Text(text) = it { Some(&**text) } else { None });
            let model = names.iter().copied().rfind(|name| name.starts_with(char::is_uppercase));
            let model = model.filter(|name| !matches!(*name, "DB" | "Schema" | "Base")).or(table);
            for rule in (0..names.len()).filter_map(|index| rule_of(names[index], &names[..index])) {
                self.flag(rule, model.map(str::to_owned).into_iter().collect(), None);
            }
        }
    }
}

fn rule_of(method: &str, chain: &[&str]) -> Option<&'static str> {
    let is_narrowed = chain.iter().any(|name| NARROWERS.iter().any(|it| name.starts_with(it)) || *name == "get");
    let is_on_model = chain.iter().any(|name| name.starts_with(char::is_uppercase));
    let deletes = BULK_DELETERS.contains(&method)
        || DELETERS.contains(&method) && chain.iter().any(|name| SELECTORS.contains(name));
    Some(match method {
        _ if DROPPERS.contains(&method) || method == "drop" && chain.contains(&"Schema") => "statements.drop-table",
        "truncate" | "truncate_tables" if is_on_model && !is_narrowed => "statements.truncate",
        "update_all" if !is_narrowed => "statements.update-all",
        _ if deletes && !is_narrowed && is_on_model => "statements.delete-all",
        _ if deletes || method == "update_all" => "statements.change-rows",
        _ => return None,
    })
}
