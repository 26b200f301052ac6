//! Values, as far as they can be known without running anything.

use std::path::PathBuf;

/// One argument after expansion.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Word {
    /// Parts that cannot be known are kept as `$NAME` or `$(…)`.
    pub text: String,
    /// Where the first of those begins.
    pub unknown_from: Option<usize>,
    pub is_glob: bool,
    /// Whether it holds, or names a pipe that holds, something downloaded.
    pub is_download: bool,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn unknown(text: impl Into<String>) -> Self {
        Self { unknown_from: Some(0), ..Self::literal(text) }
    }

    /// A word in which wildcards, if any, are live.
    pub fn pattern(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { is_glob: text.contains(['*', '?', '[']), ..Self::literal(text) }
    }

    pub fn is_known(&self) -> bool {
        self.unknown_from.is_none()
    }

    pub fn append(&mut self, other: &Self) {
        self.unknown_from = self.unknown_from.or(other.unknown_from.map(|offset| self.text.len() + offset));
        self.text += &other.text;
        self.is_glob |= other.is_glob;
        self.is_download |= other.is_download;
    }

    /// The word from byte `start` on, as in the value of `--flag=value`.
    pub fn tail(&self, start: usize) -> Self {
        let unknown_from = self.unknown_from.map(|offset| offset.saturating_sub(start));
        Self { text: self.text[start..].to_owned(), unknown_from, ..*self }
    }

    pub fn joined<'a>(words: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut whole = Self::default();
        for word in words {
            if !whole.text.is_empty() {
                whole.text.push(' ');
            }
            whole.append(word);
        }
        whole
    }

    /// The word with each `placeholder` replaced, as `xargs -I` and `find -exec` do.
    pub fn replacing(&self, placeholder: &str, value: &Self) -> Self {
        let mut parts = self.text.split(placeholder);
        let mut result = Self { text: parts.next().unwrap_or_default().to_owned(), ..*self };
        for part in parts {
            result.append(value);
            result.text += part;
        }
        result
    }
}

impl PartialEq<str> for Word {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

/// What flows through a pipe.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Stream {
    #[default]
    Unknown,
    Text(Word),
    File(PathBuf),
    /// Some or all of the paths that these words match.
    Paths(Vec<Word>),
    /// Fetched or decoded, so that nobody has read it.
    Download,
    /// The content of this credentials file.
    Secret(String),
}

impl Stream {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Word::literal(text))
    }

    /// The stream as arguments, as `xargs`, `read` and `$(…)` would make them.
    pub fn words(&self) -> Vec<Word> {
        match self {
            Self::Paths(paths) => paths.clone(),
            Self::Text(word) if word.is_known() => {
                word.text.split_whitespace().map(|text| Word { text: text.to_owned(), ..*word }).collect()
            }
            Self::Text(word) => vec![word.clone()],
            other => vec![Word { is_download: *other == Self::Download, ..Word::unknown("$(…)") }],
        }
    }
}
