//! A dialect's patterns: text with `{slots}`, and alternatives separated by `|`.

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Place,
    Stem,
    Kv,
    Top,
    Unit,
    Index,
    Section,
    Side,
    Phase,
    Set,
    Value,
    Word(usize),
    Number,
    Station,
    Name,
    Signal,
    Status,
    Text,
    Date,
    Time,
    Hour,
    Minute,
    Second,
    Milli,
    Sequence,
    Level,
    LevelName,
}

/// A pattern may use only the slots of the layers below its own, so that none can contain itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Plain,
    Word,
    Name,
    Wording,
    Text,
    Line,
}

const SLOTS: [(&str, Slot, Layer); 26] = [
    ("place", Slot::Place, Layer::Plain),
    ("stem", Slot::Stem, Layer::Plain),
    ("kv", Slot::Kv, Layer::Plain),
    ("top", Slot::Top, Layer::Plain),
    ("n", Slot::Unit, Layer::Plain),
    ("i", Slot::Index, Layer::Plain),
    ("section", Slot::Section, Layer::Plain),
    ("side", Slot::Side, Layer::Plain),
    ("phase", Slot::Phase, Layer::Plain),
    ("set", Slot::Set, Layer::Plain),
    ("value", Slot::Value, Layer::Plain),
    ("date", Slot::Date, Layer::Plain),
    ("time", Slot::Time, Layer::Plain),
    ("hh", Slot::Hour, Layer::Plain),
    ("mm", Slot::Minute, Layer::Plain),
    ("ss", Slot::Second, Layer::Plain),
    ("ms", Slot::Milli, Layer::Plain),
    ("seq", Slot::Sequence, Layer::Plain),
    ("level", Slot::Level, Layer::Plain),
    ("level-name", Slot::LevelName, Layer::Plain),
    ("no", Slot::Number, Layer::Word),
    ("station", Slot::Station, Layer::Name),
    ("name", Slot::Name, Layer::Name),
    ("signal", Slot::Signal, Layer::Wording),
    ("status", Slot::Status, Layer::Text),
    ("text", Slot::Text, Layer::Text),
];

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Slot(Slot),
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub pieces: Vec<Piece>,
    /// A wording that began with `=` is a line's whole text.
    pub whole: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Choice(Vec<Template>);

impl Template {
    /// `words` are the dialect's own slots. A brace that opens no slot name, as in JSON, is text.
    pub fn parse(pattern: &str, layer: Layer, words: &[&str]) -> Result<Self> {
        let whole = layer == Layer::Wording && pattern.starts_with('=');
        let mut rest = &pattern[usize::from(whole)..];
        let mut pieces = Vec::new();
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('{') {
            text += before;
            let is_name = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
            let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
                text.push('{');
                rest = after;
                continue;
            };
            let own = words.iter().position(|word| *word == name).map(|index| (Slot::Word(index), Layer::Word));
            match SLOTS.iter().find(|(known, ..)| *known == name).map(|&(_, slot, layer)| (slot, layer)).or(own) {
                Some((slot, from)) if from < layer => {
                    pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Slot(slot)]);
                }
                Some(_) => bail!("{{{name}}} cannot be used in \"{pattern}\""),
                None => bail!("\"{pattern}\" has {{{name}}}, which is neither a slot nor in [words]"),
            }
            rest = after;
        }
        pieces.push(Piece::Text(text + rest));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self { pieces, whole })
    }
}

impl Choice {
    pub fn parse(patterns: &str, layer: Layer, words: &[&str]) -> Result<Self> {
        let patterns = patterns.split('|').map(|pattern| pattern.trim_matches(['\r', '\n'])).filter(|p| !p.is_empty());
        patterns.map(|pattern| Template::parse(pattern, layer, words)).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn pick(&self, key: u64) -> Option<&Template> {
        self.0.get(key as u32 as usize % self.0.len().max(1))
    }
}
