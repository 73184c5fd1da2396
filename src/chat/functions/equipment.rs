//! A station's equipment, and one item's details, state and connections.

use anyhow::{Result, bail};

use super::Turn;
use super::rows::second;
use crate::chat::reading::Problem;
use crate::chat::{Answer, Shape};
use crate::graph::push::rounded;
use crate::graph::{Filter, Id, Kind, Relation, same_level};

impl Turn<'_> {
    /// What the question names, or else what the last answer was about.
    pub(super) fn subjects(&mut self) -> Result<Vec<Id>> {
        if self.reading.names.is_empty()
            && !self.reading.has("UNKNOWN")
            && self.reading.meaning.kinds.iter().all(|kind| self.reading.has("WHICH") || *kind == Kind::Load)
        {
            self.reading.names = self.conversation.focus(self.graph);
        }
        match self.named() {
            named if named.is_empty() => bail!(Problem::Needs("chat.needs.subject")),
            named => Ok(named),
        }
    }

    /// As `subjects`, with 城东变的主变 taken as that transformer. The kind and voltage that chose it are used up.
    pub(super) fn parts(&mut self) -> Result<Vec<Id>> {
        let (named, part) = (self.subjects()?, std::mem::take(&mut self.reading.part));
        let [whole] = named[..] else { return Ok(named) };
        if part.is_empty() || part.contains(&self.graph[whole].kind) {
            self.reading.meaning.kinds.retain(|kind| !part.contains(kind));
            return Ok(named);
        }
        let mut ids = self.within(whole);
        ids.retain(|&id| part.contains(&self.graph[id].kind) && self.is_at_level(id));
        if let Some(&chosen) = ids.iter().find(|id| self.chosen.contains(id)) {
            ids = vec![chosen];
        }
        let level = self.reading.kv.take().map(|kv| format!("{kv}kV")).unwrap_or_default();
        let written = format!("{} {level}{}", self.graph.label(whole), part[0].name(self.phrases));
        self.reading.meaning.kinds.retain(|kind| !part.contains(kind));
        match ids[..] {
            [] => bail!(Problem::UnknownName { written, near: named }),
            [id] => self.reading.names = vec![crate::chat::reading::Name::new(id, self.graph)],
            _ => bail!(Problem::Ambiguous { written, ids }),
        }
        Ok(ids)
    }

    /// A station's equipment, or the switches and neighbours of an item.
    fn within(&self, id: Id) -> Vec<Id> {
        let graph = self.graph;
        let mut ids = graph.members(id).to_vec();
        if graph[id].kind == Kind::Station {
            // A line belongs to one of its two stations.
            ids.extend(
                graph
                    .all(Kind::Line)
                    .filter(|&line| graph[line].station != Some(id) && graph.stations_of(line).contains(&id)),
            );
        } else {
            let breakers = graph.breakers_of(id);
            let joined = graph
                .relations(id)
                .into_iter()
                .filter(|link| matches!(link.relation, Relation::ConnectsTo | Relation::Switches));
            let joined: Vec<Id> = joined.map(|link| link.to).collect();
            let bays = breakers.iter().filter_map(|&breaker| graph.equipment_of(breaker));
            let bays = bays.filter(|&bay| bay != id && graph[id].kind == Kind::Bus);
            ids.extend(breakers.iter().copied().chain(joined).chain(bays));
        }
        ids.retain(|&id| graph[id].kind.is_equipment());
        ids.sort_by_key(|&id| (graph[id].kind, id));
        ids.dedup();
        ids
    }

    fn is_at_level(&self, id: Id) -> bool {
        self.reading.kv.is_none() || self.level(id).is_some_and(|kv| same_level(self.reading.kv, Some(kv)))
    }

    /// Keeps what has the question's kinds and voltage, and names those filters.
    pub(super) fn sift(&self, ids: &mut Vec<Id>, kinds: &[Kind]) -> Vec<String> {
        ids.retain(|&id| (kinds.is_empty() || kinds.contains(&self.graph[id].kind)) && self.is_at_level(id));
        let kinds = (!kinds.is_empty()).then(|| self.list(kinds.iter().map(|kind| kind.name(self.phrases)), 0));
        self.reading.kv.map(|kv| format!("{kv}kV")).into_iter().chain(kinds).collect()
    }

    pub(super) fn state_text(&self, id: Id, live: Option<bool>) -> String {
        let position = self.graph.state(id).into_iter().flat_map(|state| {
            let key = if state.unsure {
                "unsure"
            } else if state.open {
                "open"
            } else {
                "closed"
            };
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

    /// `12 breakers, 2 transformers`.
    fn census(&self, ids: &[Id]) -> String {
        let kinds = ids.chunk_by(|&a, &b| self.graph[a].kind == self.graph[b].kind);
        self.list(kinds.map(|same| format!("{} {}", self.graph[same[0]].kind.name(self.phrases), same.len())), 0)
    }
}

pub fn list(turn: &mut Turn) -> Result<Answer> {
    let (graph, named) = (turn.graph, turn.named());
    let mut kinds = turn.reading.meaning.kinds.clone();
    // In 各站有几台主变 the station is only where they are.
    if kinds.len() > 1 && turn.is_station_level() {
        bail!(Problem::Unclear(Kind::Station.name(turn.phrases)));
    } else if kinds.len() > 1 || !named.is_empty() {
        kinds.retain(|&kind| kind != Kind::Station);
    }
    let mut ids: Vec<Id> = named.iter().flat_map(|&id| turn.within(id)).collect();
    if named.is_empty() {
        ids.extend(graph.ids().filter(|&id| graph[id].kind.is_equipment() || kinds == [Kind::Station]));
    }
    let place = if named.is_empty() { turn.say("everywhere", &[]) } else { turn.labels(&named) };
    let mut scope: Vec<String> = [place].into_iter().chain(turn.sift(&mut ids, &kinds)).collect();
    if turn.reading.has("OPEN") != turn.reading.has("CLOSED") {
        let open = turn.reading.has("OPEN");
        ids.retain(|&id| graph.state(id).is_some_and(|state| state.open == open));
        scope.push(turn.say(if open { "open" } else { "closed" }, &[]));
    }
    ids.sort_by_key(|&id| (graph[id].kind, id));
    ids.dedup();
    if !graph.has_model() {
        turn.note("from-alarms", &[]);
    }
    let names = if kinds.is_empty() { turn.census(&ids) } else { turn.titles(&ids) };
    let key = if ids.is_empty() { "no-equipment" } else { "equipment" };
    let text = turn.say(key, &[("scope", &scope.join(" · ")), ("count", &ids.len()), ("names", &names)]);
    let shown = if named.is_empty() { ids.len().min(super::rows::MOST_ROWS) } else { ids.len() };
    Ok(Answer { total: ids.len(), ..turn.entity_table(text, &ids[..shown]) })
}

pub fn details(turn: &mut Turn) -> Result<Answer> {
    let (graph, id) = (turn.graph, turn.parts()?[0]);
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
    Ok(Answer::new(lines.join("\n"), Shape::Table, vec![row]))
}

pub fn state(turn: &mut Turn) -> Result<Answer> {
    let (graph, ids) = (turn.graph, turn.parts()?);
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

pub fn connections(turn: &mut Turn) -> Result<Answer> {
    let (graph, id) = (turn.graph, turn.parts()?[0]);
    let kinds = turn.reading.meaning.kinds.clone();
    // 124开关是哪个站的 and "which feeder is it on" ask where it belongs.
    if !turn.reading.has("CONNECT") && graph[id].kind == Kind::Load {
        return super::supply::fed_by(turn);
    } else if !turn.reading.has_any("CONNECT FAREND") && kinds == [Kind::Station] {
        return Ok(Answer { intent: Some("details".into()), ..details(turn)? });
    }
    let mut ids = turn.within(id);
    if graph[id].kind == Kind::Station {
        ids.retain(|&line| graph[line].kind == Kind::Line || kinds.contains(&graph[line].kind));
    } else {
        // What lies beyond its own switches is what people mean: the bus that a line is on.
        let conducts = |switch: Id| {
            graph[switch].wiring.as_ref().is_some_and(|it| !it.normally_open) && graph[switch].kind.is_switch()
        };
        let mut at = 0;
        while let Some(&next) = ids.get(at).filter(|_| at < super::rows::MOST_ROWS) {
            let joined = graph
                .relations(next)
                .into_iter()
                .filter(|link| link.relation == Relation::ConnectsTo && conducts(next));
            let beyond: Vec<Id> =
                joined.map(|link| link.to).filter(|other| *other != id && !ids.contains(other)).collect();
            let buses: Vec<Id> = beyond.iter().copied().filter(|&other| graph[other].kind == Kind::Bus).collect();
            let is_on_bus = graph[id].kind == Kind::Bus || !buses.is_empty();
            ids.extend(if is_on_bus { buses } else { beyond });
            at += 1;
        }
    }
    let mut stations: Vec<Id> =
        ids.iter().chain([&id]).flat_map(|&item| graph.stations_of(item)).filter(|&station| station != id).collect();
    stations.sort_unstable();
    stations.dedup();
    ids.extend(
        stations
            .into_iter()
            .filter(|_| kinds.contains(&Kind::Station) || matches!(graph[id].kind, Kind::Station | Kind::Line)),
    );
    let scope: Vec<String> = [graph.label(id)].into_iter().chain(turn.sift(&mut ids, &kinds)).collect();
    // "Which transformer is it on" looks further than its neighbours.
    if ids.is_empty()
        && kinds.iter().any(|kind| matches!(kind, Kind::Transformer | Kind::Bus | Kind::Line))
        && graph[id].kind != Kind::Station
    {
        return super::supply::fed_by(turn);
    }
    let key = if ids.is_empty() { "no-equipment" } else { "connections" };
    let text = turn.say(key, &[("scope", &scope.join(" · ")), ("count", &ids.len()), ("names", &turn.titles(&ids))]);
    Ok(turn.entity_table(text, &ids))
}
