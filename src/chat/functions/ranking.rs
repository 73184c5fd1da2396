//! Faults counted by equipment, station, type, cause or time.

use std::cmp::Reverse;

use anyhow::Result;
use chrono::{Datelike, Timelike};
use rustc_hash::FxHashMap;

use super::Turn;
use super::rows::MOST_ROWS;
use crate::chat::reading::Problem;
use crate::chat::{Answer, Row, Shape, Target};
use crate::event::EventType::{self, *};
use crate::graph::{Case, Id, Kind};

/// How many a ranking shows unless asked for a number.
const TOP: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Equipment,
    Breaker,
    Station,
    /// The names in the question.
    Named,
    Type,
    Cause,
    Protection,
    Level,
    Year,
    Month,
    Day,
    Hour,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key<'a> {
    Entity(Id),
    Type(&'a EventType),
    Volts(u32),
    /// A year, month and day, with 0 for a part that is left out.
    Date(i32, u32, u32),
    Hour(u32),
    Unrecorded,
}

pub struct Tally<'a> {
    pub key: Key<'a>,
    pub count: usize,
    /// The recloses and transfers that worked.
    pub worked: usize,
}

pub fn percent(part: usize, whole: usize) -> f64 {
    (1000.0 * part as f64 / whole.max(1) as f64).round() / 10.0
}

pub(super) fn worked(case: &Case) -> bool {
    matches!(case.kind, LineReclosed | AutoTransfer)
}

impl Turn<'_> {
    /// What the question groups by, if it says.
    pub(super) fn group(&self) -> Option<Group> {
        let (reading, kinds) = (&self.reading, &self.reading.meaning.kinds);
        let by_word = [
            ("CAUSE", Group::Cause),
            ("CATEGORY", Group::Type),
            ("MONTH", Group::Month),
            ("DAY", Group::Day),
            ("YEAR", Group::Year),
            ("HOUR", Group::Hour),
            ("WHEN", Group::Hour),
            ("LEVEL", Group::Level),
        ];
        let is_asked = |word| reading.said.windows(2).any(|pair| pair[0].0 == "WHICH" && pair[1].0 == word);
        let by_kind = [
            (
                reading.has("PROTECTION") && kinds.is_empty() && (is_asked("PROTECTION") || reading.has("EACH")),
                Group::Protection,
            ),
            (reading.names.len() > 1 && (kinds.is_empty() || kinds == &[Kind::Station]), Group::Named),
            (kinds.contains(&Kind::Station) && (kinds.len() == 1 || !self.is_station_level()), Group::Station),
            (kinds.contains(&Kind::Breaker), Group::Breaker),
            (!kinds.is_empty() || reading.has("EQUIPMENT"), Group::Equipment),
            (is_asked("FAULT") && reading.written("FAULT").contains(['故', 'f']), Group::Type),
        ];
        let by_word = by_word.into_iter().map(|(word, group)| (reading.has(word), group));
        by_word.chain(by_kind).find_map(|(applies, group)| applies.then_some(group))
    }

    /// The commonest first.
    pub(super) fn tally<'c>(&self, cases: &[&'c Case], group: Group) -> Vec<Tally<'c>> {
        let (named, mut counts) = (self.named(), FxHashMap::<Key, (usize, usize)>::default());
        if group == Group::Named {
            counts.extend(named.iter().map(|&id| (Key::Entity(id), (0, 0))));
        }
        for &case in cases {
            let mut add = |key| {
                let (count, good) = counts.entry(key).or_default();
                (*count, *good) = (*count + 1, *good + usize::from(worked(case)));
            };
            let involves = |id: &&Id| [case.station, case.equipment].contains(id) || case.breakers.contains(id);
            match group {
                Group::Equipment => add(Key::Entity(case.equipment)),
                Group::Station => add(Key::Entity(case.station)),
                Group::Breaker => case.breakers.iter().for_each(|&id| add(Key::Entity(id))),
                Group::Named => named.iter().filter(involves).for_each(|&id| add(Key::Entity(id))),
                Group::Protection => self.protections(case).into_iter().for_each(|id| add(Key::Entity(id))),
                Group::Type => add(Key::Type(&case.kind)),
                Group::Cause => add(case.cause.map_or(Key::Unrecorded, Key::Entity)),
                Group::Level => {
                    add(self.graph[case.equipment].kv.map_or(Key::Unrecorded, |kv| Key::Volts((kv * 1000.0) as u32)))
                }
                Group::Hour => add(Key::Hour(case.time.local().hour())),
                Group::Year | Group::Month | Group::Day => {
                    let date = case.time.local().date_naive();
                    let month = if group == Group::Year { 0 } else { date.month() };
                    add(Key::Date(date.year(), month, if group == Group::Day { date.day() } else { 0 }));
                }
            }
        }
        let mut tallies: Vec<Tally> =
            counts.into_iter().map(|(key, (count, worked))| Tally { key, count, worked }).collect();
        let order = |tally: &Tally| (tally.key == Key::Unrecorded, Reverse(tally.count));
        tallies.sort_unstable_by(|a, b| order(a).cmp(&order(b)).then_with(|| a.key.cmp(&b.key)));
        tallies
    }

    pub(super) fn group_label(&self, key: &Key) -> String {
        match *key {
            Key::Entity(id) => self.graph.label(id),
            Key::Type(kind) => kind.name(self.phrases).to_owned(),
            Key::Volts(volts) => format!("{}kV", f64::from(volts) / 1000.0),
            Key::Date(year, 0, _) => year.to_string(),
            Key::Date(year, month, 0) => format!("{year}-{month:02}"),
            Key::Date(year, month, day) => format!("{year}-{month:02}-{day:02}"),
            Key::Hour(hour) => format!("{hour:02}:00-{:02}:00", hour + 1),
            Key::Unrecorded => self.say("unrecorded", &[]),
        }
    }

    pub(super) fn tally_row(&self, tally: &Tally) -> Row {
        let label = self.group_label(&tally.key);
        let row = match tally.key {
            Key::Entity(id) => Row::new(&self.graph[id].name, Some(Target::Entity(id)))
                .field("station", self.graph[id].station.map(|station| self.graph[station].name.as_str())),
            Key::Type(kind) => Row::new(&label, None).field("type", kind.id()),
            _ => Row::new(&label, None),
        };
        row.shown("name", label).field("count", tally.count).shown("count", tally.count.to_string())
    }

    /// Applies 前5, 超过3次 and their like to tallies that are in the order asked for.
    pub(super) fn cut(&self, tallies: &mut Vec<Tally>) -> Option<usize> {
        let (reading, number) = (&self.reading, self.reading.number.map(|number| number as usize));
        let least = match number {
            Some(number) if reading.has("OVER") => Some(number + 1),
            Some(number) if reading.has("ATLEAST") => Some(number),
            _ => reading.has("REPEATED").then_some(2),
        };
        tallies.retain(|tally| least.is_none_or(|least| tally.count >= least));
        let top = number.or(reading.has_any("MOST LEAST").then_some(TOP)).filter(|_| least.is_none());
        tallies.truncate(top.unwrap_or(MOST_ROWS));
        least
    }
}

pub fn ranking(turn: &mut Turn) -> Result<Answer> {
    // "Which station has the most breakers" is not about faults.
    let (reading, kinds) = (&turn.reading, &turn.reading.meaning.kinds);
    let is_of_events =
        reading.has_any("FAULT EVENT HAPPEN RECLOSE TRANSFER ACTED OPENED OUT") || reading.period.is_some();
    if !is_of_events && kinds.len() + usize::from(reading.has_any("EQUIPMENT LEVEL")) > 1 {
        anyhow::bail!(Problem::Unclear(String::new()));
    }
    if let Some(word) = ["OVER", "ATLEAST"].into_iter().find(|word| reading.has(word) && reading.number.is_none()) {
        anyhow::bail!(Problem::Unclear(reading.written(word).into()));
    }
    let is_ranked = reading.has_any("MOST LEAST OVER ATLEAST REPEATED");
    // 逐条列出 groups by nothing.
    if !is_ranked && reading.has("LIST") && !reading.has_any("COUNT SHARE") && turn.group().is_none() {
        return super::faults::list(turn);
    }
    let selection = turn.select_faults()?;
    let reading = &turn.reading;
    let group = turn.group().unwrap_or(if is_ranked { Group::Equipment } else { Group::Type });
    let mut tallies = turn.tally(&selection.cases, group);
    if reading.has("LEAST") {
        if group == Group::Station && reading.names.is_empty() && reading.kv.is_none() {
            let counted: Vec<Key> = tallies.iter().map(|tally| tally.key.clone()).collect();
            let spared = turn.graph.all(Kind::Station).map(Key::Entity).filter(|key| !counted.contains(key));
            tallies.extend(spared.map(|key| Tally { key, count: 0, worked: 0 }));
        }
        tallies.sort_by_key(|tally| tally.count);
    } else if !is_ranked && matches!(group, Group::Year | Group::Month | Group::Day | Group::Hour) {
        tallies.sort_by(|a, b| a.key.cmp(&b.key));
    }
    let total = selection.cases.len();
    let mut lines =
        vec![turn.say(if total == 0 { "none" } else { "total" }, &[("scope", &selection.scope), ("count", &total)])];
    let least = turn.cut(&mut tallies);
    let part = |tally: &Tally| format!("{} {}", turn.group_label(&tally.key), tally.count);
    let leaders = tallies.iter().take_while(|tally| tally.count == tallies[0].count);
    lines.extend(match least {
        Some(least) => {
            let parts = turn.list(tallies.iter().map(part), tallies.len());
            Some(turn.say("at-least", &[("least", &least), ("count", &tallies.len()), ("parts", &parts)]))
        }
        None if total == 0 || tallies.is_empty() => None,
        None if is_ranked => {
            let names = turn.list(leaders.clone().map(|tally| turn.group_label(&tally.key)), leaders.count());
            Some(turn.say(
                if reading.has("LEAST") { "fewest" } else { "most" },
                &[("names", &names), ("count", &tallies[0].count)],
            ))
        }
        None => Some(turn.say("of-which", &[("parts", &turn.list(tallies.iter().map(part), tallies.len()))])),
    });
    let row = |tally: &Tally| {
        let share = percent(tally.count, total);
        turn.tally_row(tally).field("percent", share).shown("share", format!("{share}%"))
    };
    let rows = tallies.iter().map(row).collect();
    turn.shown = None;
    Ok(Answer::new(lines.join("\n"), Shape::Bars, rows))
}
