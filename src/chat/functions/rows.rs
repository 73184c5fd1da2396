//! Events, entities and lines as rows of an answer.

use super::Turn;
use crate::alarm::{Alarm, Time};
use crate::chat::{Answer, Row, Shape, Target};
use crate::graph::push::rounded;
use crate::graph::{Case, Id};

/// Lists of events and lines stop here. `events` and `search` print them all.
pub const MOST_ROWS: usize = 500;

pub fn second(time: Time) -> String {
    if time.is_known() { time.local().format("%F %T").to_string() } else { "-".to_owned() }
}

impl Turn<'_> {
    pub(super) fn case_row(&self, case: &Case) -> Row {
        let (graph, equipment) = (self.graph, &self.graph[case.equipment]);
        Row::new(&equipment.name, case.logged.then_some(Target::Event(case.id)))
            .field("id", case.id.to_string())
            .field("time", case.time.rfc3339())
            .field("type", case.kind.id())
            .field("reviewed", case.reviewed)
            .shown("time", second(case.time))
            .cell("station", &graph[case.station].name)
            .cell("equipment", equipment.title())
            .shown("type", case.kind.name(self.phrases))
    }

    /// With a column for the protection or the cause, if the question speaks of it.
    pub(super) fn case_table(&self, text: String, cases: &[&Case]) -> Answer {
        let has_cause = self.reading.has_any("CAUSE HANDLED") || !self.reading.meaning.causes.is_empty();
        let row = |case: &&Case| {
            let mut row = self.case_row(case);
            if self.reading.has("PROTECTION") {
                row = row.cell("protection", self.titles(&self.protections(case)));
            }
            if has_cause {
                let closing = case.closing.as_ref();
                row = row.cell("cause", closing.map_or("", |closing| &closing.cause));
                row = row.cell("handling", closing.map_or("", |closing| &closing.handling));
            }
            row
        };
        Answer {
            total: cases.len(),
            ..Answer::new(text, Shape::Table, cases.iter().take(MOST_ROWS).map(row).collect())
        }
    }

    pub(super) fn protections(&self, case: &Case) -> Vec<Id> {
        case.phenomena.iter().copied().filter(|&id| self.graph[id].kind == crate::graph::Kind::Protection).collect()
    }

    /// When, where and what.
    pub(super) fn case_text(&self, case: &Case) -> String {
        let place = [case.station, case.equipment].map(|id| self.graph[id].title());
        let place = if case.station == case.equipment { place[0].clone() } else { place.join(" ") };
        self.say("case", &[("time", &second(case.time)), ("place", &place), ("type", &case.kind.name(self.phrases))])
    }

    pub(super) fn entity_row(&self, id: Id) -> Row {
        let entity = &self.graph[id];
        let load = entity.wiring.as_ref().and_then(|wiring| wiring.load_mw).map(rounded);
        let state = self.graph.state(id).map(|state| if state.open { "open" } else { "closed" });
        let note = load.map(|mw| format!("{mw} MW")).or(state.map(|state| self.say(state, &[])));
        let mut row = Row::new(&entity.name, Some(Target::Entity(id)))
            .shown("name", entity.title())
            .cell("station", entity.station.map_or("", |station| &self.graph[station].name))
            .shown("kind", entity.kind.name(self.phrases))
            .shown("note", note.unwrap_or_default())
            .field("kind", entity.kind.id())
            .field("kv", entity.kv.map(rounded));
        row.fields.extend(load.map(|mw| ("load_mw".to_owned(), mw.into())));
        row.fields.extend(state.map(|state| ("state".to_owned(), state.into())));
        row
    }

    pub(super) fn entity_table(&self, text: String, ids: &[Id]) -> Answer {
        Answer::new(text, Shape::Table, ids.iter().map(|&id| self.entity_row(id)).collect())
    }
}

pub fn alarm_row(alarm: &Alarm, target: Option<Target>) -> Row {
    Row::new(&alarm.point.text, target)
        .field("time", alarm.time.rfc3339())
        .shown("time", alarm.time.local().format("%F %T%.3f").to_string())
        .cell("station", &alarm.point.station)
        .cell("text", &alarm.point.text)
        .cell("status", &alarm.point.status)
}

pub fn step_row(step: &str) -> Row {
    Row::new(step, None).shown("step", step)
}
