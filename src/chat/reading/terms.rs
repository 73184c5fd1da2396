//! The ambiguity dictionary: the many wordings of each standard word and filter.

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::assets::Assets;
use crate::chat::aiml;
use crate::event::EventType;
use crate::graph::Kind;
use crate::text::{half_width, is_han};

/// What one wording means. A filler means nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meaning {
    pub words: Vec<String>,
    pub kinds: Vec<Kind>,
    pub types: Vec<EventType>,
    /// Each is one protection, as pieces of the names that it goes by.
    pub signs: Vec<Vec<String>>,
    /// The same, for recorded causes.
    pub causes: Vec<Vec<String>>,
    pub reviewed: Option<bool>,
    #[serde(skip)]
    pub tone: Tone,
    /// Filler beside a clear question, which on its own could be the point of one: `manager`, 值班.
    #[serde(skip)]
    pub loose: bool,
}

/// How a wording bears on the rest of the question.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    /// It is often said with no such meaning, as `would` is. A question that fails with it is tried without.
    Weak,
    /// What is asked for follows it: `tell me`, 请问.
    Asks,
    /// It speaks of the people who ask, or of their reasons: `I`, `my report`, 领导.
    Personal,
}

impl Meaning {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }

    /// `words` are separated by spaces.
    pub fn has_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.has(word))
    }

    pub fn is_filler(&self) -> bool {
        *self == Self { tone: self.tone, loose: self.loose, ..Self::default() }
    }

    pub fn add_word(&mut self, word: &str) {
        if !self.has(word) {
            self.words.push(word.to_owned());
        }
    }

    pub fn add(&mut self, other: &Self) {
        fn extend<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
            let more: Vec<T> = more.iter().filter(|item| !list.contains(item)).cloned().collect();
            list.extend(more);
        }
        extend(&mut self.words, &other.words);
        extend(&mut self.kinds, &other.kinds);
        extend(&mut self.types, &other.types);
        extend(&mut self.signs, &other.signs);
        extend(&mut self.causes, &other.causes);
        self.reviewed = other.reviewed.or(self.reviewed);
    }

    fn parse(text: &str) -> Result<Self> {
        let mut meaning = Self::default();
        for part in text.split_whitespace().filter(|&part| part != "-") {
            let (key, values) = part.split_once('=').unwrap_or(("", part));
            let values = values.split(',');
            match key {
                "" if part.bytes().all(|byte| byte.is_ascii_uppercase()) => meaning.add_word(part),
                "" if part == "weak" => meaning.tone = Tone::Weak,
                "" if part == "loose" => meaning.loose = true,
                "" if part == "asks" => meaning.tone = Tone::Asks,
                "" if part == "personal" => meaning.tone = Tone::Personal,
                "kind" => {
                    for id in values {
                        let kind = serde_json::from_value(id.into()).ok();
                        meaning.kinds.push(kind.with_context(|| format!("there is no kind of equipment named {id}"))?);
                    }
                }
                "type" => meaning.types.extend(values.map(EventType::from)),
                "sign" => meaning.signs.push(values.map(str::to_lowercase).collect()),
                "cause" => meaning.causes.push(values.map(str::to_lowercase).collect()),
                "reviewed" => meaning.reviewed = Some(part.ends_with("=yes")),
                _ => bail!(
                    "{part} is not a word in capitals, weak, loose, asks, personal, kind=, type=, sign=, cause= or reviewed="
                ),
            }
        }
        Ok(meaning)
    }
}

pub struct Terms {
    meanings: Vec<Meaning>,
    wordings: FxHashMap<String, usize>,
    /// The standard words, most telling first.
    ranked: Vec<String>,
}

/// In characters. No wording is longer.
const LONGEST: usize = 32;

impl Terms {
    /// A later file's meaning for a wording replaces an earlier one's.
    pub fn load(assets: &Assets) -> Result<Self> {
        let mut terms = Self { meanings: Vec::new(), wordings: FxHashMap::default(), ranked: Vec::new() };
        for file in aiml::files(assets, "aiml/terms", ".tsv")? {
            let (_, asset) = file?;
            for (line, cells) in asset.rows() {
                let [meaning, wordings, ..] = cells[..] else {
                    bail!("{}:{line}: expected a meaning, a tab, and wordings separated by |", asset.origin);
                };
                let meaning = Meaning::parse(meaning).with_context(|| format!("{}:{line}", asset.origin))?;
                terms.ranked.extend(meaning.words.first().filter(|word| !terms.ranked.contains(word)).cloned());
                let wordings =
                    wordings.split('|').map(|wording| unhyphenated(&half_width(wording.trim()).to_ascii_lowercase()));
                terms.wordings.extend(wordings.map(|wording| (wording, terms.meanings.len())));
                terms.meanings.push(meaning);
            }
        }
        // A type's id is a wording of it.
        for kind in EventType::BUILT_IN {
            terms.wordings.entry(unhyphenated(kind.id())).or_insert(terms.meanings.len());
            terms.meanings.push(Meaning { words: vec!["FAULT".into()], types: vec![kind], ..Meaning::default() });
        }
        Ok(terms)
    }

    pub fn rank(&self, word: &str) -> usize {
        self.ranked.iter().position(|known| known == word).unwrap_or(usize::MAX)
    }

    /// Every wording that `text` starts with, and its length in bytes. English words are taken whole.
    pub fn at_start<'a>(&'a self, text: &str) -> impl Iterator<Item = (usize, &'a Meaning)> {
        let ends = text.char_indices().take(LONGEST).map(|(at, c)| at + c.len_utf8());
        ends.filter(|&end| !splits_word(text, end)).filter_map(|end| Some((end, self.get(&text[..end])?)))
    }

    pub fn get(&self, wording: &str) -> Option<&Meaning> {
        const ENDINGS: [(&str, &str); 9] = [
            ("s", ""),
            ("es", ""),
            ("ies", "y"),
            ("ied", "y"),
            ("ed", ""),
            ("ed", "e"),
            ("ing", ""),
            ("ing", "e"),
            ("ly", ""),
        ];
        if wording.contains('-') && unhyphenated(wording) != wording {
            return self.get(&unhyphenated(wording));
        }
        let stems = ENDINGS.into_iter().flat_map(|(ending, stem_end)| {
            let stem = wording.strip_suffix(ending).filter(|stem| stem.len() > 2 && stem.is_ascii());
            // `tripping`, `transferred`.
            let undoubled =
                stem.filter(|stem| ending.len() > 1 && stem[..stem.len() - 1].ends_with(&stem[stem.len() - 1..]));
            let undoubled = undoubled.map(|stem| stem[..stem.len() - 1].to_owned());
            stem.map(|stem| format!("{stem}{stem_end}")).into_iter().chain(undoubled)
        });
        let index = self.wordings.get(wording).or_else(|| stems.into_iter().find_map(|stem| self.wordings.get(&stem)));
        Some(&self.meanings[*index?])
    }

    /// The one meaning that a long English word is a slip away from.
    pub fn mistyped(&self, word: &str) -> Option<&Meaning> {
        let word = Some(word.strip_suffix('s').unwrap_or(word)).filter(|word| word.len() >= 5 && word.is_ascii())?;
        let near = self.wordings.iter().filter(|(wording, _)| {
            wording.len().abs_diff(word.len()) <= 1
                && wording.as_bytes().first() == word.as_bytes().first()
                && wording.len() >= 6
                && strsim::osa_distance(wording, word) == 1
        });
        let mut meanings = near.map(|(_, &index)| &self.meanings[index]);
        meanings.next().filter(|first| meanings.all(|other| other == *first))
    }
}

/// `auto-transfer` as `auto transfer`. An arrow keeps its dash.
fn unhyphenated(wording: &str) -> String {
    let is_inner = !wording.starts_with('-') && !wording.ends_with('-');
    if is_inner { wording.replace('-', " ") } else { wording.to_owned() }
}

/// Whether `at` falls inside an English word or a number.
pub fn splits_word(text: &str, at: usize) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() && !is_han(c);
    text[..at].ends_with(is_plain) && text[at..].starts_with(is_plain)
}
