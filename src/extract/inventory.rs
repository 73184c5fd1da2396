//! What a model knows besides its network. It travels in the ONNX file's metadata.

use serde::{Deserialize, Serialize};

use super::{KINDS, Span, Tags};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    pub kinds: Vec<String>,
    /// In order. Each has a row of its embedding table, after row 0, which stands for any other.
    pub characters: Vec<char>,
    pub pairs: Vec<[char; 2]>,
    /// The name or folder of the BERT encoder whose output the network also reads.
    pub encoder: Option<String>,
}

impl Inventory {
    pub const METADATA_KEY: &str = "entities";
    /// The table of the CRF's score for each step from one tag to the next.
    pub const TRANSITIONS: &str = "transitions";
    pub const HINTS: Tags<'static, &'static str> = Tags(&KINDS);

    pub fn tags(&self) -> Tags<'_, String> {
        Tags(&self.kinds)
    }

    /// Each character with the one after it.
    pub fn pairs_of(text: &[char]) -> impl Iterator<Item = [char; 2]> {
        (0..text.len()).map(|at| [text[at], text.get(at + 1).copied().unwrap_or('\n')])
    }

    /// The network's inputs: for each character, its row in the tables of characters, pairs and dictionary tags.
    pub fn rows(&self, text: &[char], hints: &[Span]) -> [Vec<usize>; 3] {
        let row = |found: Result<usize, usize>| found.map_or(0, |place| place + 1);
        [
            text.iter().map(|c| row(self.characters.binary_search(c))).collect(),
            Self::pairs_of(text).map(|pair| row(self.pairs.binary_search(&pair))).collect(),
            Self::HINTS.encode(hints, text.len()),
        ]
    }
}
