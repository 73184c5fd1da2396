//! Reads a file of dispatch text into records, dating each and carrying a heading's day and station down to it.

use anyhow::{Result, bail, ensure};
use chrono::{NaiveDateTime, TimeDelta};
use xxhash_rust::xxh3::xxh3_64;

use super::denial::affirmed;
use super::meaning::Tagged;
use super::names::names;
use super::passage::{Field, Passage, passages};
use super::{Fact, Named, Record};
use crate::alarm::Zone;
use crate::extract::{Entity, Extractor, on_all_cores};
use crate::graph::Kind;
use crate::text::table::DayOrder;
use crate::text::{Period, fold_name};

/// In characters. A record keeps its whole passage, and a passage may give many records.
const LONGEST_PASSAGE: usize = 5_000;

const TERMS: [(&str, Kind); 5] = [
    ("protection", Kind::Protection),
    ("phenomenon", Kind::Phenomenon),
    ("cause", Kind::Cause),
    ("organisation", Kind::Organisation),
    ("person", Kind::Person),
];

#[derive(Debug, Default)]
pub struct Reading {
    pub records: Vec<Record>,
    /// How many passages named no station or equipment.
    pub passed_over: usize,
    /// The line and the words of each time that could not be read. Its record is kept with no date.
    pub unread_times: Vec<(u64, String)>,
}

/// What earlier passages say about those below them.
#[derive(Default)]
struct Above {
    /// The last date met, which completes a later time of day.
    day: Option<NaiveDateTime>,
    /// A heading's or a form's own time, for the lines under it that have none.
    period: Option<Period>,
    /// A switching sheet's station, for its steps.
    station: String,
}

/// `source` names the file. A date with no year is placed by the dates above it, or else by `now`.
pub fn read(source: &str, bytes: &[u8], extractor: &Extractor, zone: Zone, now: NaiveDateTime) -> Result<Reading> {
    let passages = passages(source, bytes)?;
    ensure!(!passages.is_empty(), "{source} has no text to import");
    if let Some(long) = passages.iter().find(|passage| passage.text.len() > LONGEST_PASSAGE) {
        bail!("{source}:{}: a paragraph or row may have {LONGEST_PASSAGE} characters at most; split it", long.line);
    }
    let entities = on_all_cores(&passages, |passage| extractor.entities(&String::from_iter(&passage.text)))?;
    let (mut reading, mut above) = (Reading::default(), Above::default());
    let order = DayOrder::of(passages.iter().map(|passage| String::from_iter(&passage.text)));
    for (passage, entities) in passages.iter().zip(&entities) {
        let (said, entities) = &affirmed(&passage.text, entities);
        let tagged = tag(passage, entities, &above.station);
        let facts = tagged.facts(said);
        let is_outage = matches!(facts[0].0, Fact::Outage { .. });
        let written = time_words(passage, entities, is_outage, order);
        let own = above.period_of(&written, is_outage, now);
        if own.is_none() && !written.is_empty() && !tagged.names.is_empty() {
            reading.unread_times.push((passage.line, written.clone()));
        }
        let period = own.or(above.period.filter(|_| written.is_empty() && passage.fields.is_empty()));
        above.note(&tagged, &facts[0].0, own);
        reading.passed_over += usize::from(tagged.names.is_empty());

        let text = String::from_iter(&passage.text);
        for (place, (fact, subject)) in facts.into_iter().enumerate().filter(|_| !tagged.names.is_empty()) {
            let (equipment, mentioned): (Vec<_>, Vec<_>) =
                tagged.names.iter().cloned().partition(|(at, _)| subject.contains(at));
            let [equipment, mentioned] =
                [equipment, mentioned].map(|names| names.into_iter().map(|(_, named)| named).collect::<Vec<_>>());
            let whose = equipment.first().map(Named::written).unwrap_or_default();
            // With no year, which may have been inferred from the day of the import.
            let day = period.map(|period| period.from.format("%m-%d").to_string()).unwrap_or_default();
            let term =
                |entity: &Entity| Some((TERMS.iter().find(|(kind, _)| *kind == entity.kind)?.1, entity.text.clone()));
            reading.records.push(Record {
                id: xxh3_64(format!("{place} {day} {}", fold_name(&format!("{whose}{text}"))).as_bytes()),
                source: source.to_owned(),
                line: passage.line,
                text: text.clone(),
                equipment,
                mentioned: if matches!(fact, Fact::Order { .. }) { Vec::new() } else { mentioned },
                terms: entities.iter().filter_map(term).collect(),
                from: period.map(|period| zone.resolve(period.from)),
                to: period.map(|period| zone.resolve(period.to)),
                fact,
            });
        }
    }
    Ok(reading)
}

/// A cell that is labelled as the station or the equipment is one, whatever the extractor made of it.
fn tag<'a>(passage: &'a Passage, entities: &'a [Entity], sheet_station: &str) -> Tagged<'a> {
    let place = passage.range(Field::Station).unwrap_or_default();
    let station = match entities.iter().find(|entity| entity.kind == "station" && place.contains(&entity.start)) {
        Some(entity) => entity.text.clone(),
        None if passage.fields.is_empty() => sheet_station.to_owned(),
        None => passage.value(Field::Station),
    };
    let mut names = names(&passage.text, entities, &station);
    if let Some(cell) = passage.range(Field::Equipment).filter(|cell| !names.iter().any(|(at, _)| cell.contains(at))) {
        let name = Some(passage.words(cell.clone())).filter(|name| !name.contains("全站")).unwrap_or_default();
        names.retain(|(_, named)| !named.is_station());
        names.insert(0, (cell.start, Named { station, name, ..Named::default() }));
    }
    Tagged { passage, entities, names }
}

/// The passage's time, or an outage's two joined as a range.
fn time_words(passage: &Passage, entities: &[Entity], is_outage: bool, order: DayOrder) -> String {
    // One merged heading may stand over a start and an end.
    let start = format!("{} {}", passage.value(Field::Time), passage.value(Field::Period).replace('；', "至"));
    let labelled = [start.trim().trim_start_matches('自').trim_end_matches('止').to_owned(), passage.value(Field::End)];
    let found = entities
        .iter()
        .filter(|entity| entity.kind == "time" && is_time(&entity.text))
        .map(|entity| entity.text.clone());
    let mut times: Vec<String> = if labelled[0].is_empty() { found.collect() } else { labelled.into() };
    // In prose, a label's value runs on to the end of the sentence.
    times.iter_mut().for_each(|time| time.truncate(time.find(['，', '。']).unwrap_or(time.len())));
    times.retain(|time| !time.is_empty());
    times.truncate(if is_outage { 2 } else { 1 });
    times.iter().map(|time| order.year_first(time.trim())).collect::<Vec<_>>().join("至")
}

fn is_time(words: &str) -> bool {
    words.contains(['日', '号', '天', '时', '点', ':', '：']) || has_year(words)
}

fn has_year(words: &str) -> bool {
    words.split(|c: char| !c.is_numeric()).any(|digits| digits.chars().count() >= 4)
}

impl Above {
    fn period_of(&self, words: &str, is_outage: bool, now: NaiveDateTime) -> Option<Period> {
        if let Some((start, end)) = words.split_once("至次日") {
            let from = self.period_of(start, is_outage, now)?.from;
            return Some(Period { from, to: Period::parse_ahead(end, from + TimeDelta::days(1))?.from });
        }
        // 明天 counts from a heading's day or else from now, and never from a record above it.
        let is_relative = words.contains(['今', '明', '昨']);
        if let Some(day) = if is_relative { self.period.map(|heading| heading.from) } else { self.day } {
            return Period::parse_ahead(words, day);
        }
        let parse = if is_outage { Period::parse_ahead } else { Period::parse };
        // A time of day alone could be any day's.
        let has_day = is_relative
            || words.contains(['日', '号', '天'])
            || parse(words, now) == parse(words, now - TimeDelta::days(1));
        parse(words, now).filter(|_| has_day)
    }

    fn note(&mut self, tagged: &Tagged, fact: &Fact, period: Option<Period>) {
        let passage = tagged.passage;
        let is_sheet = passage.has(Field::Order) || String::from_iter(&passage.text).contains("操作票");
        let is_heading = matches!(fact, Fact::Note) && tagged.names.iter().all(|(_, named)| named.is_station());
        self.day = period.map(|period| period.from).or(self.day);
        if is_sheet || is_heading && period.is_some() {
            // A heading that names a month or a year dates nothing.
            self.period = period.or(self.period).filter(|period| period.to - period.from <= TimeDelta::days(1));
        }
        if is_sheet {
            self.station = tagged.names.first().map_or(self.station.clone(), |(_, named)| named.station.clone());
        } else if matches!(fact, Fact::Outage { .. } | Fact::Fault { .. }) {
            self.station.clear();
        }
    }
}
