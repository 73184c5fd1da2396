//! Switching orders, outage plans and fault records, read from text and linked to the grid's own entities.

mod denial;
mod file;
mod meaning;
mod names;
mod passage;
mod read;
mod unfile;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::read::{Reading, read};
use super::{Id, Kind, spelling};
use crate::alarm::{Time, station_key};
use crate::event::EventType;

/// How long before and after an order's time the opening may come.
const EARLY_MS: i64 = 30 * 60_000;
const LATE_MS: i64 = 2 * 60 * 60_000;

/// One thing that a sentence, a form or a table's row says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The same whenever the same text is read, from any file.
    pub id: u64,
    pub source: String,
    pub line: u64,
    pub text: String,
    /// What it is about.
    pub equipment: Vec<Named>,
    /// The other equipment that it names.
    pub mentioned: Vec<Named>,
    /// Its protection, phenomena, causes, organisations and people.
    pub terms: Vec<(Kind, String)>,
    /// The period that its time stands for: a whole day where it gives only a date. `to` is exclusive.
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub fact: Fact,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Order {
        operation: String,
        from_state: String,
        to_state: String,
    },
    Outage {
        number: String,
        unit: String,
        work: String,
        opinion: String,
    },
    /// `kind` is `None` for a defect, which opened nothing.
    Fault {
        kind: Option<EventType>,
        phenomena: Vec<String>,
        cause: String,
        handling: String,
    },
    Note,
}

/// A station or a piece of equipment, as the text spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Named {
    pub station: String,
    /// The ring main unit or the like that it stands in.
    pub cabinet: String,
    /// The line or transformer that a switch belongs to.
    pub bay: String,
    /// Empty where the station or cabinet itself is meant.
    pub name: String,
    pub link: Link,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Link {
    /// Like nothing that the graph has, so it becomes an entity of its own.
    #[default]
    New,
    /// With the graph's names for it and its station.
    Sure { id: Id, station: String, name: String },
    /// It may be any of these, and is linked to none until someone says which.
    Doubtful(Vec<String>),
}

impl Named {
    /// The whole name, as written.
    pub fn written(&self) -> String {
        format!("{}{}{}{}", self.station, self.bay, self.cabinet, self.name)
    }

    /// The keys of the station and of the equipment or switch, unless they are in doubt.
    fn keys(&self) -> Option<(String, String)> {
        match &self.link {
            Link::Sure { station, name, .. } => Some(keys(station, name)),
            Link::New if self.cabinet.is_empty() => Some(keys(&self.station, &self.name)),
            Link::New => Some(keys(&self.cabinet, &self.name)),
            Link::Doubtful(_) => None,
        }
    }
}

/// A breaker is known by its number, as alarms may give no more.
fn keys(station: &str, name: &str) -> (String, String) {
    let key = spelling::key(name);
    let number = spelling::numbered(&key).filter(|_| Kind::of_name(name).is_none_or(Kind::switches_load));
    (station_key(station), number.map_or(key.as_str(), |(_, number)| number).to_owned())
}

impl Record {
    /// Its file and line.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source, self.line)
    }

    /// The same words on another day, or another order in the same line, are another document.
    fn document_name(&self) -> String {
        format!("{:016x}", self.id)
    }

    pub fn names(&self) -> impl Iterator<Item = &Named> {
        self.equipment.iter().chain(&self.mentioned)
    }

    pub fn has_doubts(&self) -> bool {
        self.names().any(|named| matches!(named.link, Link::Doubtful(_)))
    }

    /// Whether it takes its equipment out of service at that time. One with no date explains nothing.
    fn opens_at(&self, time: Time) -> bool {
        let late = match &self.fact {
            Fact::Order { operation, from_state, to_state } if meaning::opens(operation, from_state, to_state) => {
                LATE_MS
            }
            Fact::Outage { .. } => 0,
            _ => return false,
        };
        let covers = |(from, to): (Time, Time)| {
            (from.millis - EARLY_MS..to.millis.max(from.millis + late)).contains(&time.millis)
        };
        self.from.zip(self.to).is_some_and(covers)
    }
}

/// Every record, found by its time or by what it takes out of service.
#[derive(Default)]
pub struct Dispatch {
    records: Vec<Record>,
    by_keys: FxHashMap<(String, String), Vec<usize>>,
}

impl Dispatch {
    pub fn new(mut records: Vec<Record>) -> Self {
        records.sort_by_key(|record| record.from);
        let mut by_keys = FxHashMap::<_, Vec<usize>>::default();
        for (place, record) in records.iter().enumerate() {
            record
                .equipment
                .iter()
                .filter_map(Named::keys)
                .for_each(|keys| by_keys.entry(keys).or_default().push(place));
        }
        Self { records, by_keys }
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The outage plans whose period overlaps `from_ms..to_ms`, earliest first.
    pub fn outages(&self, from_ms: i64, to_ms: i64) -> Vec<&Record> {
        let overlaps = |record: &&Record| {
            record.from.zip(record.to).is_some_and(|(from, to)| from.millis < to_ms && from_ms < to.millis)
        };
        self.records.iter().filter(|record| matches!(record.fact, Fact::Outage { .. })).filter(overlaps).collect()
    }

    /// The order, or else the outage plan, behind an opening: one for its breaker, its equipment or its whole station.
    pub fn explains(&self, station: &str, equipment: &str, breakers: &[String], time: Time) -> Option<&Record> {
        if self.by_keys.is_empty() {
            return None;
        }
        let names = breakers.iter().map(String::as_str).chain([equipment, ""]);
        let places = names.filter_map(|name| self.by_keys.get(&keys(station, name))).flatten();
        let fitting = places.map(|&place| &self.records[place]).filter(|record| record.opens_at(time));
        let distance = |record: &Record| record.from.map(|from| from.millis.abs_diff(time.millis));
        fitting.min_by_key(|record| (matches!(record.fact, Fact::Outage { .. }), distance(record)))
    }
}

#[cfg(test)]
mod tests;
