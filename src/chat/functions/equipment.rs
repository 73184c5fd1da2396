//! A station's equipment, and what an item is connected to.

use anyhow::{Result, bail};

use super::Turn;
use crate::chat::Answer;
use crate::chat::reading::{Name, Problem};
use crate::graph::{Id, Kind, Relation, same_level};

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
        self.parts_up_to(1)
    }

    /// It asks which is meant if more than `most` fit.
    pub(super) fn parts_up_to(&mut self, most: usize) -> Result<Vec<Id>> {
        let (named, part) = (self.subjects()?, std::mem::take(&mut self.reading.part));
        let [whole] = named[..] else { return Ok(named) };
        self.reading.meaning.kinds.retain(|kind| !part.contains(kind));
        if part.is_empty() || part.contains(&self.graph[whole].kind) {
            return Ok(named);
        }
        let mut ids = self.within(whole);
        ids.retain(|&id| part.contains(&self.graph[id].kind) && self.is_at_level(id));
        if let Some(&chosen) = ids.iter().find(|id| self.chosen.contains(id)) {
            ids = vec![chosen];
        }
        let level = self.reading.kv.take().map(|kv| format!("{kv}kV")).unwrap_or_default();
        let written = format!("{} {level}{}", self.graph.label(whole), part[0].name(self.phrases));
        match ids.len() {
            0 => bail!(Problem::UnknownName { written, near: named }),
            count if count > most => bail!(Problem::Ambiguous { written, ids }),
            _ => self.reading.names = ids.iter().map(|&id| Name::new(id, self.graph)).collect(),
        }
        Ok(ids)
    }

    /// A station's equipment, or the switches and neighbours of an item.
    pub(super) fn within(&self, id: Id) -> Vec<Id> {
        let graph = self.graph;
        let mut ids = graph.members(id).to_vec();
        if graph[id].kind == Kind::Station {
            // A line belongs to one of its two stations.
            let joined = graph.members(id).iter().flat_map(|&member| graph.joined_to(member));
            ids.extend(joined.filter(|&line| graph[line].kind == Kind::Line && graph.stations_of(line).contains(&id)));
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

    /// `12 breakers, 2 transformers`.
    pub(super) fn census(&self, ids: &[Id]) -> String {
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
    if turn.reading.has("TIES") {
        ids.retain(|&id| graph[id].wiring.as_ref().is_some_and(|wiring| wiring.normally_open));
        scope.push(turn.say("ties-listed", &[]));
    }
    ids.sort_by_key(|&id| (graph[id].kind, id));
    ids.dedup();
    if !graph.has_model() {
        turn.note("from-alarms", &[]);
    }
    let names = match kinds[..] {
        [] => turn.census(&ids),
        [kind, ..] if kind != Kind::Load && named.len() != 1 => turn.labels(&ids),
        _ => turn.loads_text(&ids),
    };
    let key = if ids.is_empty() { "no-equipment" } else { "equipment" };
    let text = turn.say(key, &[("scope", &scope.join(" · ")), ("count", &ids.len()), ("names", &names)]);
    let shown = if named.is_empty() { ids.len().min(super::rows::MOST_ROWS) } else { ids.len() };
    Ok(Answer { total: ids.len(), ..turn.entity_table(text, &ids[..shown]) })
}

pub fn connections(turn: &mut Turn) -> Result<Answer> {
    let (graph, id) = (turn.graph, turn.parts()?[0]);
    let kinds = turn.reading.meaning.kinds.clone();
    // 124开关是哪个站的 and "which feeder is it on" ask where it belongs.
    if !turn.reading.has("CONNECT") && graph[id].kind == Kind::Load {
        return super::supply::fed_by(turn);
    } else if !turn.reading.has_any("CONNECT FAREND") && kinds == [Kind::Station] {
        return super::item::details(turn);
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
