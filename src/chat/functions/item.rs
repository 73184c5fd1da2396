//! One item's details and its present state.

use anyhow::Result;

use super::Turn;
use super::rows::second;
use crate::chat::{Answer, Row, Shape};
use crate::graph::push::rounded;
use crate::graph::{Filter, Id, Kind, Relation};

/// 城东变主变的容量 is answered for each transformer, up to this many.
const DESCRIBED: usize = 6;

impl Turn<'_> {
    pub(super) fn state_text(&self, id: Id, live: Option<bool>) -> String {
        let position = self.graph.state(id).into_iter().flat_map(|state| {
            let key = if state.unsure { "unsure" } else { ["closed", "open"][usize::from(state.open)] };
            let since = match state.since {
                Some(since) => self.say("since", &[("state", &self.say(key, &[])), ("time", &second(since))]),
                None => self.say("as-modelled", &[("state", &self.say(key, &[]))]),
            };
            [Some(since), state.tagged.then(|| self.say("tagged", &[]))].into_iter().flatten()
        });
        let live = live.map(|live| self.say(if live { "live" } else { "dead" }, &[]));
        let breakers = self.graph.breakers_of(id).into_iter().filter(|_| self.graph[id].kind != Kind::Bus);
        let breakers =
            breakers.map(|breaker| format!("{} {}", self.graph[breaker].name, self.state_text(breaker, None)));
        let parts: Vec<String> = position.chain(live).chain(breakers).collect();
        if parts.is_empty() { self.say("state-unknown", &[]) } else { parts.join(self.phrases.lang.pick("；", "; ")) }
    }
}

pub fn details(turn: &mut Turn) -> Result<Answer> {
    let (texts, rows): (Vec<String>, _) = turn.parts_up_to(DESCRIBED)?.into_iter().map(|id| describe(turn, id)).unzip();
    Ok(Answer { intent: Some("details".into()), ..Answer::new(texts.join("\n"), Shape::Table, rows) })
}

fn describe(turn: &Turn, id: Id) -> (String, Row) {
    let graph = turn.graph;
    let (entity, wiring) = (&graph[id], graph[id].wiring.as_ref());
    let measure = |value: Option<f32>, unit| value.map(|value| format!("{} {unit}", rounded(value)));
    let (stations, breakers) = (graph.stations_of(id), graph.breakers_of(id));
    let links =
        |relation| graph.relations(id).into_iter().filter(move |link| link.relation == relation).map(|link| link.to);
    let loads: Vec<Id> = graph.feeds(id).into_iter().flatten().filter(|&fed| graph[fed].kind == Kind::Load).collect();
    let faults = graph.cases(&Filter { about: vec![id], faults_only: true, ..Filter::default() });
    let some = |ids: &[Id]| (!ids.is_empty()).then(|| turn.titles(ids));
    let is_station = entity.kind == Kind::Station;
    let facts = [
        ("kind", Some(entity.kind.name(turn.phrases))),
        ("station", some(&stations).filter(|_| !is_station)),
        ("level", measure(turn.level(id), "kV")),
        ("length", measure(wiring.and_then(|wiring| wiring.length_km), "km")),
        ("load", measure(wiring.and_then(|wiring| wiring.load_mw), "MW")),
        ("rating", measure(wiring.and_then(|wiring| wiring.rating_mw), "MW")),
        ("fed-load", measure((!loads.is_empty()).then(|| graph.megawatts(&loads)), "MW")),
        ("equipment", is_station.then(|| turn.census(&turn.within(id)))),
        ("switches", graph.equipment_of(id).filter(|_| entity.kind.is_switch()).map(|bay| graph[bay].title())),
        ("breakers", some(&breakers)),
        ("protection", some(&links(Relation::ProtectedBy).collect::<Vec<_>>())),
        ("state", Some(turn.state_text(id, graph.is_live(id)))),
        ("aliases", (!entity.aliases.is_empty()).then(|| turn.list(entity.aliases.clone(), 0))),
        ("faults", Some(faults.len().to_string())),
        ("latest", faults.first().map(|case| turn.case_text(case))),
    ];
    let asked = [("LENGTH", "length"), ("RATING", "rating"), ("LEVEL", "level"), ("PROTECTION", "protection")];
    let lines = facts.into_iter().filter_map(|(key, text)| {
        let is_asked = asked.iter().any(|&(word, fact)| fact == key && turn.reading.has(word));
        let text = text.or_else(|| is_asked.then(|| turn.say("unrecorded", &[])))?;
        Some(turn.say("fact", &[("key", &turn.say(&format!("column.{key}"), &[])), ("text", &text)]))
    });
    let others = entity.facts.iter().map(|(key, text)| turn.say("fact", &[("key", key), ("text", text)]));
    let lines: Vec<String> = [graph.label(id)].into_iter().chain(lines).chain(others).collect();
    let mut row = turn.entity_row(id).field("faults", faults.len());
    for (key, value) in
        [("length_km", wiring.and_then(|it| it.length_km)), ("rating_mw", wiring.and_then(|it| it.rating_mw))]
    {
        row.fields.extend(value.map(|value| (key.to_owned(), rounded(value).into())));
    }
    (lines.join("\n"), row)
}

pub fn state(turn: &mut Turn) -> Result<Answer> {
    let (graph, ids) = (turn.graph, turn.parts_up_to(DESCRIBED)?);
    let mut lines = Vec::new();
    for &id in &ids {
        lines.push(turn.say("fact", &[("key", &graph.label(id)), ("text", &turn.state_text(id, graph.is_live(id)))]));
        let is_open =
            |&member: &Id| graph[member].kind == Kind::Breaker && graph.state(member).is_some_and(|state| state.open);
        let open: Vec<Id> = graph.members(id).iter().copied().filter(is_open).collect();
        lines.extend((!open.is_empty()).then(|| turn.say("open-breakers", &[("names", &turn.titles(&open))])));
    }
    let rows = ids.iter().map(|&id| turn.entity_row(id).field("live", graph.is_live(id)));
    Ok(Answer::new(lines.join("\n"), Shape::Table, rows.collect()))
}
