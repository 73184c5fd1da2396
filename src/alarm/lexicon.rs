//! The words that gridtail knows, from `assets/lexicon/`, and those that operators have taught it.

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use std::sync::Arc;

use super::scan::{Scan, Scanner, flatten};
use super::tag::{Tag, Tags};
use super::{Point, Role, meaning, station};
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
        Ok(Self { scanner: Scanner::new(terms.into_iter().collect())?.into(), names, taught: FxHashMap::default() })
    }

    /// From now on, lines with this [`Signal::wording`](super::Signal::wording) have that role, and so do unknown
    /// wordings that end in it.
    pub fn teach(&mut self, wording: &str, role: Role) {
        self.taught.insert(wording.to_owned(), role);
    }

    pub fn point(&self, station: &str, text: &str, status: &str) -> Point {
        let station = station::plain_name(station);
        let station_key = station::station_key(station);
        let signal =
            meaning::understand(&self.scan(text), &self.scan(status), |wording| self.taught.get(wording).copied());
        Point { station: station.to_owned(), station_key, text: text.to_owned(), status: status.to_owned(), signal }
    }

    pub(super) fn scan<'a>(&self, text: &'a str) -> Scan<'a> {
        self.scanner.scan(text)
    }

    /// Whether the whole of a cell is one of a part's names.
    pub(super) fn is_named(&self, part: Part, cell: &str) -> bool {
        (1..=18).contains(&cell.len()) && {
            let cell = fold_name(cell);
            self.names(part).any(|name| name == cell)
        }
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
