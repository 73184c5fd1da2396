//! A sentence and the spans of its entities.

use anyhow::{Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

/// Characters `start..end` are one entity.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub kind: String,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn moved(self, by: usize) -> Self {
        Self { start: self.start + by, end: self.end + by, ..self }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence {
    pub text: Vec<char>,
    pub spans: Vec<Span>,
}

impl Sentence {
    /// Reads `[operation:拉开][device:2051刀闸]`.
    pub fn from_marked(marked: &str) -> Result<Self> {
        let mut pieces = marked.split('[');
        let mut text: Vec<char> = pieces.next().unwrap_or_default().chars().collect();
        let mut spans = Vec::new();
        for piece in pieces {
            let parts = piece.split_once(']').and_then(|(inside, after)| Some((inside.split_once(':')?, after)));
            let Some(((kind, words), after)) = parts else { bail!("expected [kind:words] at [{piece}") };
            ensure!(!kind.is_empty() && !words.is_empty(), "expected [kind:words] at [{piece}");
            let start = text.len();
            text.extend(words.chars());
            spans.push(Span { kind: kind.to_owned(), start, end: text.len() });
            text.extend(after.chars());
        }
        Ok(Self { text, spans })
    }
}

/// Half width and lower case, with every Roman numeral as `i`. Unlike `text::fold` it gives one character for
/// each, so spans in the result are spans in the original.
pub fn plain(text: &[char]) -> Vec<char> {
    let one = |c: char| match c {
        '\u{4e00}'..='\u{9fff}' | '℃' => c,
        'Ⅰ'..='ⅻ' | 'Ι' | 'І' => 'i',
        _ if c.is_whitespace() || c.is_control() => ' ',
        _ => c.nfkc().next().unwrap_or(c).to_ascii_lowercase(),
    };
    text.iter().copied().map(one).collect()
}
