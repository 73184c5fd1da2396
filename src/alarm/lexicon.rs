//! The words that gridtail knows, from `assets/lexicon/`, and those that operators have taught it.

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use std::sync::Arc;

use super::meaning::Text;
use super::memo::Memo;
use super::scan::{Scan, Scanner, flatten};
use super::tag::{Tag, Tags};
use super::{Glossary, Point, Role, meaning, station, status};
use crate::assets::{Asset, Assets};
use crate::text::fold_name;

/// What a column, a JSON key or a lone cell can be. `assets/lexicon/layout.tsv` gives each its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Time,
    Date,
    Millis,
    Station,
    Voltage,
    Bay,
    Device,
    Text,
    Status,
    Mark,
    Level,
    Handling,
    Total,
}

#[derive(Clone)]
pub struct Lexicon {
    scanner: Arc<Scanner>,
    names: Vec<(Part, Vec<String>)>,
    taught: FxHashMap<String, Role>,
    glossary: Glossary,
    pub(super) memos: Arc<Memos>,
}

/// None of these depends on what is taught or guessed.
#[derive(Default)]
pub(super) struct Memos {
    /// A bit for each [`Part`] that the cell names.
    parts: Memo<u16>,
    station_keys: Memo<String>,
    statuses: Memo<Arc<Scan<'static>>>,
    /// More would push the rest out of the processor's cache.
    texts: Memo<Arc<Text>, 64, 128>,
    pub cells: Memo<status::Cell>,
    pub is_plant: Memo<bool>,
}

impl Lexicon {
    pub fn load(assets: &Assets) -> Result<Self> {
        let mut terms = FxHashMap::default();
        // The built-in file first, so that a site's rows replace its terms.
        let mut files = assets.list("lexicon")?;
        files.retain(|name| name.starts_with("lexicon/terms"));
        files.sort_by_key(|name| name != "lexicon/terms.tsv");
        for name in files {
            each_row(&assets.read(&name)?, |kinds, words| {
                let tags = kinds.split('+').map(|tag| Ok(Tags::of(&[named::<Tag>(tag)?]))).collect::<Result<Tags>>()?;
                for word in words.split('|') {
                    let digits = if word.contains("{n}") { 1..=9 } else { 1..=1 };
                    let spellings = digits.map(|digit| flatten(&word.replace("{n}", &digit.to_string())).0);
                    terms.extend(spellings.filter(|term| !term.is_empty()).map(|term| (term.trim().to_owned(), tags)));
                }
                Ok(())
            })?;
        }
        let mut names = Vec::new();
        each_row(&assets.read("lexicon/layout.tsv")?, |part, words| {
            names.push((named(part)?, words.split('|').map(fold_name).collect()));
            Ok(())
        })?;
        let (taught, glossary, memos) = Default::default();
        Ok(Self { scanner: Scanner::new(terms.into_iter().collect())?.into(), names, taught, glossary, memos })
    }

    /// From now on, lines with this [`Signal::wording`](super::Signal::wording) have that role, and so do unknown
    /// wordings that end in it.
    pub fn teach(&mut self, wording: &str, role: Role) {
        self.taught.insert(wording.to_owned(), role);
    }

    /// The same with another model's guesses. What operators have taught outranks them.
    pub fn with_glossary(&self, glossary: Glossary) -> Self {
        Self { glossary, ..self.clone() }
    }

    pub fn point(&self, station: &str, text: &str, status: &str) -> Point {
        let station = station::plain_name(station);
        let station_key = self.station_key(station);
        let words = self.memos.texts.get(text, || Text::new(self.scan(text).into_owned()).into());
        let said = self.memos.statuses.get(status, || self.scan(status).into_owned().into());
        let taught = |wording: &str| self.taught.get(wording).copied();
        let signal = meaning::understand(&words, &said, taught, &self.glossary);
        Point { station: station.to_owned(), station_key, text: text.to_owned(), status: status.to_owned(), signal }
    }

    pub(super) fn station_key(&self, station: &str) -> String {
        self.memos.station_keys.get(station, || station::station_key(station))
    }

    pub(super) fn scan<'a>(&self, text: &'a str) -> Scan<'a> {
        self.scanner.scan(text)
    }

    /// Whether the whole of a cell is one of a part's names.
    pub(super) fn is_named(&self, part: Part, cell: &str) -> bool {
        let parts = || {
            let cell = fold_name(cell);
            let named = self.names.iter().filter(|(_, names)| names.contains(&cell));
            named.fold(0, |bits, (part, _)| bits | 1 << *part as u16)
        };
        (1..=18).contains(&cell.len()) && self.memos.parts.get(cell, parts) >> part as u16 & 1 == 1
    }

    /// The folded names of a part, the best first.
    pub(super) fn names(&self, part: Part) -> impl Iterator<Item = &str> {
        self.names.iter().filter(move |(known, _)| *known == part).flat_map(|(_, names)| names).map(String::as_str)
    }
}

/// What may follow a name at the front of a wording, the longest first: whole words, of two characters or more.
pub fn endings(wording: &str) -> impl Iterator<Item = &str> {
    let is_inside_word = |before: char, first: char| before.is_ascii_alphanumeric() && first.is_ascii() || first == ' ';
    let starts = wording.chars().zip(wording.char_indices().skip(1));
    let starts = starts.filter(move |&(before, (_, first))| !is_inside_word(before, first));
    starts.map(|(_, (at, _))| &wording[at..]).filter(|ending| ending.chars().nth(1).is_some())
}

fn each_row(asset: &Asset, mut take: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    for (line, cells) in asset.rows() {
        let [kind, words] = cells[..] else { bail!("{}:{line}: expected a kind, a tab and its words", asset.origin) };
        take(kind, words).with_context(|| format!("{}:{line}", asset.origin))?;
    }
    Ok(())
}

fn named<'a, T: Deserialize<'a>>(name: &'a str) -> Result<T> {
    Ok(T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name))?)
}
