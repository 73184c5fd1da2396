//! Cuts text into words with jieba and the power dictionary.

use anyhow::Result;
use jieba_rs::Jieba;
use rustc_hash::FxHashSet;

use super::fold;
use crate::assets::Assets;

/// A word with no frequency would never be chosen; equal ones make the cut with the fewest words win.
const FREQUENCY: usize = 100;

#[derive(Clone)]
pub struct Segmenter {
    jieba: Jieba,
    stop_words: FxHashSet<String>,
}

impl Segmenter {
    pub fn load(assets: &Assets) -> Result<Self> {
        let words = |name: &str| -> Result<Vec<String>> {
            Ok(assets
                .read(name)?
                .rows()
                .flat_map(|(_, cells)| cells)
                .flat_map(str::split_whitespace)
                .map(fold)
                .collect())
        };
        let mut segmenter =
            Self { jieba: Jieba::empty(), stop_words: words("dictionary/stop-words.txt")?.into_iter().collect() };
        words("dictionary/power.txt")?.iter().for_each(|word| segmenter.add_word(word));
        Ok(segmenter)
    }

    /// The dictionary with a site's own words.
    pub fn with_words(assets: &Assets, words: &[String]) -> Result<Self> {
        let mut segmenter = Self::load(assets)?;
        words.iter().for_each(|word| segmenter.add_word(word));
        Ok(segmenter)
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
