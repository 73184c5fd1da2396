//! The interface phrases and the dictionary, from their files.

use anyhow::{Result, bail};

use super::Assets;
use crate::text::{Lang, Phrases, Segmenter};

impl Phrases {
    /// Each file under `phrases/` has rows of key, Chinese and English.
    pub fn load(assets: &Assets, lang: Lang) -> Result<Self> {
        let mut phrases = Vec::new();
        for name in assets.list("phrases")? {
            let asset = assets.read(&name)?;
            for (line, cells) in asset.rows() {
                let [key, zh, en] = cells[..] else {
                    bail!("{}:{line}: expected a key, Chinese and English, separated by tabs", asset.origin);
                };
                phrases.push((key.to_owned(), lang.pick(zh, en).replace("\\n", "\n")));
            }
        }
        Ok(Self::new(lang, phrases))
    }
}

impl Segmenter {
    pub fn load(assets: &Assets) -> Result<Self> {
        Self::with_words(assets, &[])
    }

    /// The dictionary with a site's own words.
    pub fn with_words(assets: &Assets, own: &[String]) -> Result<Self> {
        let [known, stop] = [assets.read("dictionary/power.txt")?, assets.read("dictionary/stop-words.txt")?];
        let [known, stop] =
            [&known, &stop].map(|asset| asset.rows().flat_map(|(_, cells)| cells).flat_map(str::split_whitespace));
        let mut segmenter = Self::new(stop);
        known.chain(own.iter().map(String::as_str)).for_each(|word| segmenter.add_word(word));
        Ok(segmenter)
    }
}
