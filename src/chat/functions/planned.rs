//! The outages in the imported plans.

use std::ops::Range;

use anyhow::{Result, bail};

use super::Turn;
use super::rows::second;
use crate::chat::reading::Problem;
use crate::chat::{Answer, Row, Shape, Target};
use crate::graph::dispatch::{Fact, Link, Record};
use crate::graph::{Id, Kind, Likeness, same_level};
use crate::text::Period;

/// One piece of equipment in a plan.
pub struct Planned<'a> {
    pub record: &'a Record,
    pub written: String,
    station: &'a str,
    name: &'a str,
    place: Option<Id>,
    id: Option<Id>,
}

impl<'a> Turn<'a> {
    /// With no `about`, those of the whole grid.
    pub(super) fn planned(&self, about: &[Id], within: Range<i64>) -> Vec<Planned<'a>> {
        let (graph, mut planned) = (self.graph, Vec::new());
        for record in self.sources.dispatch.outages(within.start, within.end) {
            for item in &record.equipment {
                let (station, name) = match &item.link {
                    Link::Sure { station, name, .. } => (station, name),
                    _ => (&item.station, &item.name),
                };
                let place = graph.get(Kind::Station, station, None);
                let found = Some(graph.find(name, place)).filter(|found| found.likeness == Likeness::Exact);
                let id = if name.is_empty() { place } else { found.and_then(|found| found.ids.first().copied()) };
                planned.push(Planned { record, written: item.written(), station, name, place, id });
            }
        }
        let is_about = |&Planned { id, place, .. }: &Planned| {
            [id, place, id.and_then(|id| graph.equipment_of(id))].iter().flatten().any(|id| about.contains(id))
        };
        planned.retain(|planned| about.is_empty() || is_about(planned));
        planned
    }
}

pub fn planned_outages(turn: &mut Turn) -> Result<Answer> {
    let (graph, reading, now) = (turn.graph, &turn.reading, turn.sources.wall_clock());
    let period = reading
        .period
        .as_deref()
        .or(reading.has("NOW").then_some("今天"))
        .and_then(|text| Period::parse_ahead(text, now));
    let within = period.map_or(turn.sources.now.millis..i64::MAX, |period| turn.instants(period));
    if reading.meaning.kinds.contains(&Kind::Load) {
        bail!(Problem::Unclear(Kind::Load.name(turn.phrases)));
    }
    let kinds: Vec<Kind> = reading.meaning.kinds.iter().copied().filter(|&kind| kind != Kind::Station).collect();
    let named = turn.named();
    let mut planned = turn.planned(&named, within);
    planned.retain(|&Planned { id, name, .. }| {
        let kind = id.map(|id| graph[id].kind).or_else(|| Kind::of_name(name));
        (kinds.is_empty() || kind.is_some_and(|kind| kinds.contains(&kind)))
            && same_level(reading.kv, id.and_then(|id| graph[id].kv))
    });
    let (rows, names): (Vec<Row>, Vec<String>) = planned.into_iter().map(|it| (outage_row(&it), it.written)).unzip();
    let scope = [
        Some(if named.is_empty() { turn.say("everywhere", &[]) } else { turn.labels(&named) }),
        Some(period.map_or_else(|| turn.say("from-now", &[]), |period| period.to_string())),
        reading.kv.map(|kv| format!("{kv}kV")),
        (!kinds.is_empty()).then(|| turn.list(kinds.iter().map(|kind| kind.name(turn.phrases)), 0)),
    ];
    let scope = scope.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let key = if rows.is_empty() { "no-outages" } else { "outages" };
    let text = turn.say(key, &[("scope", &scope), ("count", &rows.len()), ("names", &turn.list(names, rows.len()))]);
    turn.note("plans-only", &[]);
    Ok(Answer::new(text, Shape::Table, rows))
}

fn outage_row(&Planned { record, station, name, id, .. }: &Planned) -> Row {
    let item = if name.is_empty() { station } else { name };
    let (number, work) = match &record.fact {
        Fact::Outage { number, work, .. } => (number.as_str(), work.as_str()),
        _ => ("", ""),
    };
    let row = Row::new(item, id.map(Target::Entity)).cell("station", station).shown("equipment", item);
    let row = [("from", record.from), ("to", record.to)].into_iter().fold(row, |row, (key, time)| {
        row.field(key, time.and_then(|time| time.rfc3339())).shown(key, time.map(second).unwrap_or_default())
    });
    row.cell("number", number).cell("work", work)
}
