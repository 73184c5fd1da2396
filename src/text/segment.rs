//! Cuts text into words with jieba and the power dictionary.

use jieba_rs::Jieba;
use rustc_hash::FxHashSet;

use super::fold;

/// A word with no frequency would never be chosen; equal ones make the cut with the fewest words win.
const FREQUENCY: usize = 100;

#[derive(Clone)]
pub struct Segmenter {
    jieba: Jieba,
    stop_words: FxHashSet<String>,
}

impl Segmenter {
    /// With an empty dictionary.
    pub fn new<'a>(stop_words: impl Iterator<Item = &'a str>) -> Self {
        Self { jieba: Jieba::empty(), stop_words: stop_words.map(fold).collect() }
    }

    pub fn add_word(&mut self, word: &str) {
        self.jieba.add_word(&fold(word), Some(FREQUENCY), None);
    }

    pub fn knows(&self, word: &str) -> bool {
        self.jieba.has_word(word)
    }

    /// The words of text that is already folded, without stop words or punctuation.
    pub fn words<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let words = self.jieba.cut(text, false).into_iter().map(|token| token.word);
        words.filter(|word| word.contains(char::is_alphanumeric) && !self.stop_words.contains(*word)).collect()
    }
}
