//! Counting the rows of a dump as it is written, which is exact and costs the server nothing.

use std::collections::BTreeMap;

use super::Family;

/// The number of rows in each. PostgreSQL's have their schema before a dot.
pub type Tables = BTreeMap<String, u64>;

pub(super) struct Counter {
    family: Family,
    pub tables: Tables,
    /// The table whose rows are passing, and how many have.
    inside: Option<(String, u64)>,
}

impl Counter {
    pub fn new(family: Family) -> Self {
        Self { family, tables: Tables::new(), inside: None }
    }

    pub fn is_among_rows(&self) -> bool {
        self.inside.is_some()
    }

    pub fn take_line(&mut self, line: &[u8]) {
        let name_in =
            |pattern: &regex::Regex| Some(pattern.captures(&String::from_utf8_lossy(line))?[1].replace(['"', '`'], ""));
        let has_ended = match (self.family, &mut self.inside) {
            (Family::Postgres, Some((_, rows))) => {
                let is_end = line.trim_ascii_end() == br"\.";
                *rows += u64::from(!is_end);
                is_end
            }
            (Family::Postgres, None) => {
                self.inside = name_in(pattern!(r#"^COPY ((?:"[^"]*"|[^" ])+) .*FROM stdin;"#)).map(|name| (name, 0));
                false
            }
            (Family::Mysql, None) if line.starts_with(b"CREATE TABLE ") => {
                self.tables.extend(name_in(pattern!("^CREATE TABLE (`[^`]*`)")).map(|name| (name, 0)));
                false
            }
            (Family::Mysql, inside) => {
                let values = line.strip_prefix(b"INSERT INTO `").and_then(|rest| {
                    let name = String::from_utf8_lossy(&rest[..memchr::memchr(b'`', rest)?]);
                    *inside = Some((name.into_owned(), 0));
                    Some(&rest[memchr::memmem::find(rest, b" VALUES")?..])
                });
                inside.iter_mut().for_each(|(_, rows)| *rows += tuples(values.unwrap_or(line)));
                line.trim_ascii_end().ends_with(b";")
            }
        };
        if let Some((name, rows)) = self.inside.take_if(|_| has_ended) {
            *self.tables.entry(name).or_default() += rows;
        }
    }
}

/// The opening brackets outside strings.
fn tuples(mut values: &[u8]) -> u64 {
    let (mut count, mut is_quoted) = (0, false);
    while let Some(at) = memchr::memchr3(b'(', b'\'', b'\\', values) {
        is_quoted ^= values[at] == b'\'';
        count += u64::from(values[at] == b'(' && !is_quoted);
        values = values.get(at + 1 + usize::from(values[at] == b'\\')..).unwrap_or_default();
    }
    count
}

#[test]
fn text_in_a_row_is_never_taken_for_a_row_or_a_table() {
    let count = |family, dump: &str| {
        let mut counter = Counter::new(family);
        dump.split_inclusive('\n').for_each(|line| counter.take_line(line.as_bytes()));
        counter.tables.into_iter().collect::<Vec<_>>()
    };
    let postgres =
        "COPY public.\"a b\" (id) FROM stdin;\nCOPY x FROM stdin;\n2\n\\.\nCOPY public.c (id) FROM stdin;\n\\.\n";
    assert_eq!(count(Family::Postgres, postgres), [("public.a b".into(), 2), ("public.c".into(), 0)]);
    let mysql = "CREATE TABLE `a` (\n`id` int(11)\n);\nINSERT INTO `a` (`id`) VALUES ('(\\'),('),(2);\nINSERT INTO `a` VALUES\n(3),\n('\\\\');\n";
    assert_eq!(count(Family::Mysql, mysql), [("a".into(), 4)]);
}
