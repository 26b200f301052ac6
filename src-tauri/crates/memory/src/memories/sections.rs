//! Splits a long note at its headings.

const SHORTEST_NOTE: usize = 500;
const SHORTEST_SECTION: usize = 50;
const MAX_SECTIONS: usize = 50;

/// Together the parts are the whole note: a short section stays with the next one.
pub(super) fn split(note: &str) -> Vec<&str> {
    let headings =
        [pattern!(r"^## \S"), pattern!(r"^### \S"), pattern!(r"^\*\*[^*]+\*\*"), pattern!(r"^\d+[.)] \*\*[^*]+\*\*")];
    let starts = headings.into_iter().map(|heading| starts_of(note, heading)).find(|starts| starts.len() >= 2);
    let Some(starts) = starts.filter(|_| note.chars().count() >= SHORTEST_NOTE) else { return vec![note] };
    let is_long = |text: &str| text.trim().chars().count() >= SHORTEST_SECTION;
    let (mut parts, mut from) = (vec![], 0);
    for start in starts {
        if is_long(&note[from..start]) && is_long(&note[start..]) && parts.len() + 1 < MAX_SECTIONS {
            parts.push(note[from..start].trim_end());
            from = start;
        }
    }
    parts.push(&note[from..]);
    parts
}

fn starts_of(note: &str, heading: &regex::Regex) -> Vec<usize> {
    taffrail_model::markdown::lines(note)
        .filter(|(line, _, is_code)| !is_code && heading.is_match(line))
        .map(|(_, start, _)| start)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_is_lost() {
        let lines =
            ["## Heading", "### Small", "**Label**: x", "```", "", "tiny", &"long 키 ".repeat(20)].map(str::to_owned);
        let mut random = fastrand::Rng::with_seed(8);
        let mut split_notes = 0;
        for _ in 0..300 {
            let note = (0..random.usize(1..40))
                .map(|_| lines[random.usize(..lines.len())].as_str())
                .collect::<Vec<_>>()
                .join("\n");
            let parts = split(&note);
            split_notes += usize::from(parts.len() > 1);
            assert_eq!(
                parts.join("\n").split_whitespace().collect::<Vec<_>>(),
                note.split_whitespace().collect::<Vec<_>>()
            );
        }
        assert!(split_notes > 50);
    }
}
