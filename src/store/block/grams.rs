//! Finding a word in a line, and the Bloom filter of character pairs and triples that lets a search skip a page.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Page, Words};
use crate::alarm::station_key;
use crate::text::fold_name;

/// With a byte for each gram, about 2% of absent grams seem present.
const PROBES: u32 = 4;
const RECENT: usize = 2048;

fn each_gram(text: &str, mut give: impl FnMut(u64)) {
    let mix = |chars: u64| {
        let wide = u128::from(chars) * 0x9e37_79b9_7f4a_7c15;
        (wide as u64 ^ (wide >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
    };
    let mut last = 0_u64;
    for (before, c) in text.chars().enumerate() {
        last = last << 21 | u64::from(c.to_ascii_lowercase());
        if before >= 1 {
            give(mix(last & ((1 << 42) - 1)));
        }
        if before >= 2 {
            give(mix(last | 1 << 63));
        }
    }
}

fn bits(gram: u64, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
    (0..PROBES).map(move |probe| {
        let hash = ((gram >> 32) as u32).wrapping_add(probe.wrapping_mul(gram as u32 | 1));
        let bit = ((u64::from(hash) * bytes as u64 * 8) >> 32) as usize;
        (bit / 8, 1 << (bit % 8))
    })
}

fn folded(words: &Words) -> String {
    fold_name(words.text) + &fold_name(words.status)
}

/// Makes filters, reusing its memory.
#[derive(Default)]
pub struct Filters {
    grams: FxHashSet<u64>,
    /// Some of `grams`, each in the one place where it can be. Most grams come many times, and stop here.
    recent: Vec<u64>,
}

impl Filters {
    pub fn of(&mut self, page: &Page) -> Vec<u8> {
        self.grams.clear();
        // Each place starts with a value that belongs in the next, and so matches no gram.
        self.recent.clear();
        self.recent.extend((1..=RECENT as u64).map(|next| next << 32));
        // Sorted points mostly begin as the one before does, and those grams are in already.
        let mut before: [String; 5] = Default::default();
        let mut add = |part: usize, text: &str| {
            let same =
                text.floor_char_boundary(text.bytes().zip(before[part].bytes()).take_while(|(a, b)| a == b).count());
            let overlap = text[..same].char_indices().nth_back(1).map_or(0, |(at, _)| at);
            if same < text.len() {
                each_gram(&text[overlap..], |gram| {
                    if std::mem::replace(&mut self.recent[(gram >> 32) as usize % RECENT], gram) != gram {
                        self.grams.insert(gram);
                    }
                });
                text.clone_into(&mut before[part]);
            }
        };
        let (mut station, mut text, mut folded_text) = ("", "", String::new());
        let mut statuses = FxHashMap::default();
        for words in &page.points {
            if std::mem::replace(&mut station, words.station) != words.station {
                add(0, station);
                add(1, &fold_name(station));
            }
            // As `folded` does it, but once for all a text's statuses and all a status's texts.
            if std::mem::replace(&mut text, words.text) != words.text {
                add(2, text);
                folded_text = fold_name(text);
            }
            let length = folded_text.len();
            folded_text += statuses.entry(words.status).or_insert_with(|| {
                add(3, words.status);
                fold_name(words.status)
            });
            add(4, &folded_text);
            folded_text.truncate(length);
        }
        let mut filter = vec![0; self.grams.len().max(8)];
        for &gram in &self.grams {
            bits(gram, filter.len()).for_each(|(byte, bit)| filter[byte] |= bit);
        }
        filter
    }
}

/// Words that must all be in a line, each as it was typed or in another spelling.
#[derive(Clone, Debug, Default)]
pub struct Grams(Vec<Word>);

#[derive(Clone, Debug)]
struct Word {
    /// Folding looks at a character's neighbours, so part of a text may fold otherwise than it does in the whole.
    typed: String,
    folded: String,
    as_station: String,
    /// The characters that every spelling has, which are quicker to look for than folding is.
    certain: Vec<char>,
    spellings: Vec<Vec<u64>>,
}

impl Grams {
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(Word::new).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn may_be_in(&self, station_key: &str, filter: &[u8]) -> bool {
        let has = |&gram: &u64| {
            bits(gram, filter.len()).all(|(byte, bit)| filter.get(byte).is_none_or(|byte| byte & bit != 0))
        };
        self.0.iter().all(|word| word.names(station_key) || word.spellings.iter().any(|grams| grams.iter().all(has)))
    }

    pub fn are_in(&self, station_key: &str, words: &Words) -> bool {
        self.0.iter().all(|word| word.names(station_key) || word.is_in(words))
    }
}

impl Word {
    fn new(word: &str) -> Self {
        let (typed, folded) = (word.to_ascii_lowercase(), fold_name(word));
        let is_certain =
            |c: &char| ('\u{4e00}'..='\u{9fff}').contains(c) && folded.contains(*c) && !"开关".contains(*c);
        let grams = |text: &&String| {
            let mut grams = Vec::new();
            each_gram(text, |gram| grams.push(gram));
            grams
        };
        Self {
            as_station: station_key(word),
            certain: typed.chars().filter(is_certain).collect(),
            spellings: [&typed, &folded].iter().filter(|text| !text.is_empty()).map(grams).collect(),
            typed,
            folded,
        }
    }

    fn names(&self, station_key: &str) -> bool {
        !station_key.is_empty() && station_key == self.as_station
    }

    fn is_in(&self, words: &Words) -> bool {
        let parts = [words.text, words.status, words.station];
        if !self.certain.iter().all(|&c| parts.iter().any(|part| part.contains(c))) {
            return false;
        }
        let spelled_otherwise =
            || folded(words).contains(&self.folded) || fold_name(words.station).contains(&self.folded);
        parts.iter().any(|part| part.to_ascii_lowercase().contains(&self.typed))
            || (!self.folded.is_empty() && spelled_otherwise())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_line_is_found_and_its_page_is_never_skipped() {
        let texts = [
            "10kVⅠ段母线电压变化",
            "10kVⅠ段母线",
            "10kVⅡ段母线TV断线",
            "#1主变",
            "#1主变 101断路器",
            "滨河一线 Station A",
        ];
        let points = texts.map(|text| Words { text, status: "动作", station: "城东变" });
        let filter = Filters::default().of(&Page { station_key: "城东", points: points.to_vec(), rows: Vec::new() });
        for words in &points {
            for spelling in [words.text.to_owned(), folded(words)] {
                let chars: Vec<char> = spelling.chars().collect();
                for part in (1..=chars.len()).flat_map(|length| chars.windows(length)).map(String::from_iter) {
                    let grams = Grams::new(&part);
                    assert!(grams.are_in("城东", words) && grams.may_be_in("城东", &filter), "{part}");
                }
            }
        }
        assert!(!Grams::new("重瓦斯").may_be_in("城东", &filter));
    }
}
