//! How one site writes its log: the line format, its names, its status words and its wording of each signal.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::format::{Item, Numeric, StrftimeItems};
use toml::{Table, Value};

use super::file::File;
use super::template::{Choice, Layer, Template};
use crate::assets::{Asset, Assets};
use crate::sim::chance::stable;
use crate::sim::grid::Kind;
use crate::sim::signal::Signal;
use crate::text::{Lang, read_text};

const DEEPEST_LIKE: usize = 8;

#[derive(Clone, Debug)]
pub struct Dialect {
    pub name: String,
    pub about: String,
    pub lang: Lang,
    /// Kept out of training while accuracy on unseen wording is measured.
    pub held_out: bool,
    /// Kept out of every shipped model.
    pub never_train: bool,
    pub(in crate::sim) soe_share: f64,
    pub(super) line: Template,
    pub(super) header: Template,
    pub(super) footer: Template,
    pub(super) date: Vec<Item<'static>>,
    pub(super) levels: [String; 5],
    pub(super) kv: [String; 4],
    pub(super) numbers: Vec<Choice>,
    pub(super) sections: [String; 2],
    pub(super) sides: [String; 3],
    pub(super) phases: [String; 3],
    pub(super) sets: [String; 2],
    pub(super) breaker: Choice,
    /// These two are in the order of `Kind`.
    pub(super) names: Vec<Choice>,
    pub(super) texts: Vec<Choice>,
    /// Off then on, for signals, positions, poles and limits.
    pub(super) statuses: Vec<Choice>,
    /// In the order of `Mark`.
    pub(super) marks: Vec<Choice>,
    pub(super) words: Vec<Choice>,
    pub(super) signals: Vec<Choice>,
}

impl Dialect {
    pub const DEFAULT: &str = "state-grid";

    /// A built-in dialect by its name, or a file whose name ends in `.toml`.
    pub fn load(assets: &Assets, name: &str) -> Result<Self> {
        let asset = source(assets, name)?;
        let file = if asset.toml::<Table>()?.contains_key("like") {
            resolve(assets, &asset, DEEPEST_LIKE)?
                .try_into()
                .with_context(|| format!("cannot read {}", asset.origin))?
        } else {
            // Straight from the text, so that an error has its line.
            asset.toml()?
        };
        Self::compile(stem(name), file).with_context(|| format!("cannot use {}", asset.origin))
    }

    pub fn all(assets: &Assets) -> Result<Vec<Self>> {
        names(assets)?.iter().map(|name| Self::load(assets, name)).collect()
    }

    /// As a reader sees it who lacks some of its words: those become 某 ("a certain"), which the segmenter drops.
    /// The seed settles how many, from a few to all but the positions.
    pub fn garbled(&self, seed: u64) -> Result<Self> {
        let share = [15, 30, 60, 100][(stable(seed, 0) % 4) as usize];
        let is_lost = |key: usize| stable(seed, key as u64 + 1) % 100 < share;
        let mut dialect = self.clone();
        for (place, wordings) in dialect.signals.iter_mut().enumerate().skip(Signal::Trip as usize) {
            if is_lost(place) && !wordings.is_empty() {
                // A length of its own keeps two signals of a bay apart.
                *wordings = Choice::parse(&"某".repeat(place + 1 - Signal::Trip as usize), Layer::Wording, &[])?;
            }
        }
        for kind in [Kind::Capacitor, Kind::Reactor, Kind::StationTransformer, Kind::EarthingTransformer] {
            if is_lost(Signal::COUNT + kind as usize) && self.lang == Lang::Zh {
                dialect.names[kind as usize] =
                    Choice::parse(&format!("{{n}}号{}", "某".repeat(kind as usize)), Layer::Name, &[])?;
            }
        }
        Ok(dialect)
    }

    /// For a reader of its dates, where they start with the day or the month.
    pub fn day_first(&self) -> Option<bool> {
        match self.date.first()? {
            Item::Numeric(Numeric::Day, _) => Some(true),
            Item::Numeric(Numeric::Month, _) => Some(false),
            _ => None,
        }
    }

    pub(in crate::sim) fn has(&self, signal: Signal) -> bool {
        !self.signals[signal as usize].is_empty()
    }

    fn compile(name: String, file: File) -> Result<Self> {
        let File { format, names, text, status, .. } = file;
        let words: Vec<&str> = file.words.keys().map(String::as_str).collect();
        let each = |patterns: &[&String], layer| -> Result<Vec<Choice>> {
            patterns.iter().map(|pattern| Choice::parse(pattern, layer, &words)).collect()
        };
        let mut signals = vec![Choice::default(); Signal::COUNT];
        for (&signal, wordings) in &file.signals {
            signals[signal as usize] = Choice::parse(wordings, Layer::Wording, &words)?;
        }
        let (bay, winding) = (&text.bay, text.winding.as_ref().unwrap_or(&text.bay));
        let dialect = Self {
            name,
            about: file.about,
            lang: file.lang,
            held_out: file.held_out,
            never_train: file.never_train,
            soe_share: format.soe_share,
            line: Template::parse(&format.line, Layer::Line, &words)?,
            header: Template::parse(&format.header, Layer::Word, &words)?,
            footer: Template::parse(&format.footer, Layer::Word, &words)?,
            date: date_items(&format.date)?,
            levels: format.levels,
            numbers: each(&names.numbers.each_ref(), Layer::Word)?,
            breaker: Choice::parse(&names.breaker, Layer::Name, &words)?,
            names: each(
                &[
                    &names.line,
                    &names.winding,
                    &names.tie,
                    &names.capacitor,
                    &names.reactor,
                    &names.station_transformer,
                    &names.earthing_transformer,
                    &names.transformer,
                    &names.bus,
                    &names.station,
                ],
                Layer::Name,
            )?,
            texts: each(
                &[bay, winding, bay, bay, bay, bay, bay, &text.transformer, &text.bus, &text.station],
                Layer::Text,
            )?,
            statuses: each(
                &[
                    &status.off,
                    &status.on,
                    &status.open,
                    &status.closed,
                    status.pole_open.as_ref().unwrap_or(&status.open),
                    status.pole_closed.as_ref().unwrap_or(&status.closed),
                    status.normal.as_ref().unwrap_or(&status.off),
                    status.high.as_ref().unwrap_or(&status.on),
                ],
                Layer::Word,
            )?,
            marks: each(&[&String::new(), &status.test, &status.dead, &status.remark, &status.soe], Layer::Word)?,
            words: each(&file.words.values().collect::<Vec<_>>(), Layer::Word)?,
            kv: names.kv,
            sections: names.sections,
            sides: names.sides,
            phases: names.phases,
            sets: names.sets,
            signals,
        };
        if let Some(signal) = Signal::NECESSARY.into_iter().find(|&signal| !dialect.has(signal)) {
            bail!("[signals] has no wording for {signal:?}");
        }
        let positions = [Signal::Breaker, Signal::ClosedContact];
        ensure!(positions.iter().any(|&signal| dialect.has(signal)), "[signals] needs `breaker` or `closed-contact`");
        Ok(dialect)
    }
}

fn date_items(pattern: &str) -> Result<Vec<Item<'static>>> {
    let items = StrftimeItems::new(pattern).parse_to_owned().ok();
    let fits = |items: &Vec<Item>| {
        chrono::NaiveDate::default().format_with_items(items.iter()).write_to(&mut String::new()).is_ok()
    };
    items.filter(fits).with_context(|| format!("\"{pattern}\" is not a date pattern, such as %Y-%m-%d"))
}

fn names(assets: &Assets) -> Result<Vec<String>> {
    Ok(assets.list("dialects")?.iter().filter(|name| is_toml(name)).map(|name| stem(name)).collect())
}

fn is_toml(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn stem(name: &str) -> String {
    Path::new(name).file_stem().unwrap_or_default().display().to_string()
}

fn source(assets: &Assets, name: &str) -> Result<Asset> {
    if is_toml(name) {
        return Ok(Asset { origin: name.to_owned(), text: read_text(Path::new(name))?.into() });
    }
    let known = names(assets)?;
    ensure!(
        known.iter().any(|known| known == name),
        "no dialect is named {name}; give a .toml file or one of {}",
        known.join(", ")
    );
    assets.read(&format!("dialects/{name}.toml"))
}

/// The file's keys over those of the dialect that it is `like`.
fn resolve(assets: &Assets, asset: &Asset, depth: usize) -> Result<Table> {
    let mut table: Table = asset.toml()?;
    let Some(base) = table.remove("like") else { return Ok(table) };
    let base = base.as_str().with_context(|| format!("{}: `like` must name a dialect", asset.origin))?;
    ensure!(depth > 0, "{}: `like` goes more than {DEEPEST_LIKE} deep, or in a circle", asset.origin);
    Ok(overlay(resolve(assets, &source(assets, base)?, depth - 1)?, table))
}

fn overlay(mut base: Table, top: Table) -> Table {
    for (key, value) in top {
        let merged = match (base.remove(&key), value) {
            (Some(Value::Table(below)), Value::Table(above)) => Value::Table(overlay(below, above)),
            (_, value) => value,
        };
        base.insert(key, merged);
    }
    base
}
