//! Words and sentences. Each Chinese character is a word, so patterns match with or without spaces.

use std::ops::Range;

use crate::text::is_han;

/// Where each word of `text` lies. Punctuation only separates.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        while !is_han(first) && chars.next_if(|&(_, c)| c.is_alphanumeric() && !is_han(c)).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |&(end, _)| end))
    })
}

/// Appends the word in the one case and width that matching uses.
pub fn fold_onto(word: &str, folded: &mut String) {
    if word.is_ascii() {
        folded.extend(word.chars().map(|c| c.to_ascii_lowercase()));
    } else {
        folded.extend(unicode_normalization::UnicodeNormalization::nfkc(word).flat_map(char::to_lowercase));
    }
}

/// The same for all texts with the same words.
pub fn key(text: &str) -> String {
    let mut key = String::new();
    for span in spans(text) {
        if !key.is_empty() {
            key.push(' ');
        }
        fold_onto(&text[span], &mut key);
    }
    key
}

/// The sentences that have a word. A full stop inside `3.5` or `a.org` ends nothing.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_inclusive(['!', '?', '！', '？', '。', '\n']).flat_map(|piece| piece.split_inclusive(". "));
    pieces.map(str::trim).filter(|sentence| spans(sentence).next().is_some())
}

/// Whether `text` fits a condition's value, in which `*` and `_` stand for one or more words.
pub fn fits(text: &str, value: &str) -> bool {
    let text = key(text);
    let words: Vec<&str> = text.split_whitespace().collect();
    // `reached[n]`: the value so far can account for the first n words.
    let mut reached = vec![false; words.len() + 1];
    reached[0] = true;
    for piece in value.split_whitespace() {
        let wanted = if matches!(piece, "*" | "_") { "*".to_owned() } else { key(piece) };
        for wanted in wanted.split_whitespace() {
            let before = std::mem::replace(&mut reached, vec![false; words.len() + 1]);
            for (n, word) in words.iter().enumerate() {
                reached[n + 1] = if wanted == "*" { before[n] || reached[n] } else { before[n] && *word == wanted };
            }
        }
    }
    reached[words.len()]
}
