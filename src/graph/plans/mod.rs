//! Handling plans for events and guidance on signals: the generic ones, and a site's own, which win.

mod guide;
mod read;
mod signal;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub use self::read::read;
use self::signal::{Asked, Name};
use super::spelling;
use crate::alarm::station_key;
use crate::assets::Assets;
use crate::event::EventType;
use crate::text::{Lang, Phrases, capitalised};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub title: String,
    pub steps: Vec<String>,
    pub generic: bool,
    /// The site's file; empty for a generic plan.
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guidance {
    pub signal: String,
    pub meaning: String,
    pub causes: Vec<String>,
    pub risks: Vec<String>,
    pub steps: Vec<String>,
    pub generic: bool,
    pub source: String,
}

/// What a site's plan is for. A part that is left empty stands for any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub kind: Option<EventType>,
    pub station: String,
    pub equipment: String,
}

/// The plans and guidance in one of a site's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Book {
    pub source: String,
    pub plans: Vec<(Scope, Plan)>,
    pub signals: Vec<Guidance>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    zh: Vec<String>,
    en: Vec<String>,
}

pub struct Plans {
    /// By the event type's id.
    generic: BTreeMap<String, Steps>,
    /// Each in Chinese and English, after its names in both.
    generic_signals: Vec<(Vec<Name>, [Guidance; 2])>,
    /// Oldest first, with each scope's names as keys.
    site: Vec<(Scope, Plan)>,
    site_signals: Vec<(Name, Guidance)>,
}

impl Plans {
    pub fn load(assets: &Assets) -> Result<Self> {
        let generic = assets.read("plans/types.toml")?.toml()?;
        let asset = assets.read("plans/signals.tsv")?;
        let mut entries = Vec::new();
        for (line, cells) in asset.rows() {
            let [names, meaning, causes, steps] = cells[..] else {
                bail!("{}:{line}: expected names, a meaning, causes and steps, separated by tabs", asset.origin);
            };
            let list = |cell: &str| cell.split([';', '；']).map(|item| capitalised(item.trim())).collect();
            let signal = names.split('|').next().unwrap_or_default().to_owned();
            let (meaning, causes, steps) = (meaning.to_owned(), list(causes), list(steps));
            entries.push((names, Guidance { signal, meaning, causes, steps, generic: true, ..Guidance::default() }));
        }
        let both = |pair: &[(&str, Guidance)]| {
            let [zh, en] = pair else { return None };
            Some((zh.0.split('|').chain(en.0.split('|')).map(Name::new).collect(), [zh.1.clone(), en.1.clone()]))
        };
        let generic_signals = entries.chunks(2).map(both).collect::<Option<_>>();
        let generic_signals =
            generic_signals.with_context(|| format!("{}: a signal lacks its English row", asset.origin))?;
        Ok(Self { generic, generic_signals, site: Vec::new(), site_signals: Vec::new() })
    }

    pub fn add(&mut self, book: Book) {
        self.site.extend(book.plans.into_iter().map(|(scope, plan)| {
            (Scope { station: station_key(&scope.station), equipment: spelling::key(&scope.equipment), ..scope }, plan)
        }));
        // The last of equals wins, and within one file that should be its first.
        self.site_signals
            .extend(book.signals.into_iter().rev().map(|guidance| (Name::new(&guidance.signal), guidance)));
    }

    /// The most specific plan: equipment counts for more than station and type together, and station for more than
    /// type. Of equals, the latest import wins. Names may be in any spelling, or empty.
    pub fn plan(&self, kind: &EventType, station: &str, equipment: &str, phrases: &Phrases) -> Plan {
        let (station, equipment) = (station_key(station), spelling::key(equipment));
        let is_routine = matches!(kind, EventType::Switching | EventType::MaintenanceTest);
        let applies = |scope: &Scope| {
            scope.kind.as_ref().map_or(!is_routine, |wanted| wanted == kind)
                && (scope.station.is_empty() || scope.station == station)
                && (scope.equipment.is_empty() || scope.equipment == equipment)
        };
        let fitting = self.site.iter().filter(|(scope, _)| applies(scope));
        let best = fitting
            .max_by_key(|(scope, _)| (!scope.equipment.is_empty(), !scope.station.is_empty(), scope.kind.is_some()));
        best.map(|(_, plan)| plan.clone()).unwrap_or_else(|| {
            let steps = self.generic.get(kind.id()).or_else(|| self.generic.get(EventType::Unknown.id()));
            let steps = steps.map(|steps| phrases.lang.pick(&steps.zh, &steps.en).clone()).unwrap_or_default();
            Plan { title: kind.name(phrases).to_owned(), steps, generic: true, source: String::new() }
        })
    }

    /// The entry for the signal that `text` names: a name alone, an alarm line or a question.
    pub fn guidance(&self, text: &str, lang: Lang) -> Option<Guidance> {
        let asked = Asked::new(text);
        let generic = self
            .generic_signals
            .iter()
            .rev()
            .flat_map(|(names, [zh, en])| names.iter().map(move |name| (name, lang.pick(zh, en))));
        let all = generic.chain(self.site_signals.iter().map(|(name, guidance)| (name, guidance)));
        let fits = all.filter_map(|(name, guidance)| {
            Some(((name.fit(&asked)?, !guidance.generic, name.is_quoted(&asked)), guidance))
        });
        fits.max_by_key(|&(rank, _)| rank).map(|(_, guidance)| guidance.clone())
    }

    /// The name of every signal that has an entry.
    pub fn signals(&self, lang: Lang) -> impl Iterator<Item = &str> {
        let generic = self.generic_signals.iter().map(move |(_, [zh, en])| lang.pick(zh, en));
        generic.chain(self.site_signals.iter().map(|(_, guidance)| guidance)).map(|guidance| guidance.signal.as_str())
    }
}

#[cfg(test)]
mod tests;
