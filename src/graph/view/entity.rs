//! One entity's page: its details, its supply, its relations and its faults.

use std::collections::BTreeMap;

use super::{ROWS, Row, Writer};
use crate::graph::push::{minute, rounded};
use crate::graph::{Case, Cause, Id, Kind, Relation};

impl Writer<'_> {
    pub(super) fn entity(&mut self, id: Id) {
        let (graph, phrases) = (self.graph, self.phrases);
        self.page.title = graph.label(id);
        self.page.facts = self.facts(id);
        let barred = graph.standing_faults(id).into_iter().filter(|case| graph.bars_retry(case));
        let bar = |case: &Case| Row { text: graph.bar_text(case, phrases), ..graph.case_line(case, phrases).into() };
        self.section("", barred.map(bar).collect());
        let is_station = graph[id].kind == Kind::Station;
        if is_station {
            self.diagram(id);
        }
        let label = |other: Id| {
            if graph[other].station == graph[id].station.or(Some(id)) {
                graph[other].title()
            } else {
                graph.label(other)
            }
        };
        let mut relations: BTreeMap<(Relation, bool), Vec<Id>> = BTreeMap::new();
        for neighbour in graph.neighbours(id) {
            let contained = is_station && neighbour.relation == Relation::Contains;
            if !contained || graph[neighbour.id].kind == Kind::VoltageLevel || !self.shows(neighbour.id) {
                relations.entry((neighbour.relation, neighbour.outward)).or_default().push(neighbour.id);
            }
        }
        let (wiring, others): (Vec<_>, Vec<_>) =
            relations.into_iter().partition(|((relation, _), _)| *relation <= Relation::Switches);
        let list = |writer: &mut Self, relations: Vec<((Relation, bool), Vec<Id>)>| {
            for ((relation, outward), ids) in relations {
                let rows = ids.into_iter().take(ROWS + 1).map(|other| writer.row(other, label(other))).collect();
                writer.section(&if outward { relation.name(phrases) } else { relation.inverse_name(phrases) }, rows);
            }
        };
        list(self, wiring);
        let path = graph.supply_path(id).map(|path| path.steps).unwrap_or_default();
        let places = path.into_iter().filter(|&step| step != id && !graph[step].kind.is_switch());
        self.section("grid.supply-path", places.map(|step| self.row(step, label(step))).collect());
        self.restoration(id);
        self.cases(id);
        list(self, others);
    }

    fn facts(&self, id: Id) -> Vec<String> {
        let (entity, phrases) = (&self.graph[id], self.phrases);
        let wiring = entity.wiring.clone().unwrap_or_default();
        let numbers = [
            ("grid.kv", entity.kv),
            ("grid.km", wiring.length_km),
            ("grid.load", wiring.load_mw),
            ("grid.rating", wiring.rating_mw),
        ];
        let numbers =
            numbers.into_iter().filter_map(|(key, number)| Some(phrases.fill(key, &[("number", &rounded(number?))])));
        let state = entity.state().map(|state| {
            let position = phrases.get(state.phrase());
            match state.since {
                Some(since) => phrases.fill("grid.since", &[("state", &position), ("time", &minute(since))]),
                None => phrases.fill("grid.as-modelled", &[("state", &position)]),
            }
        });
        let supply = match self.graph.is_live(id) {
            Some(live) => Some(if live { "grid.live" } else { "grid.dead" }),
            None => (entity.kind.is_equipment() || entity.kind == Kind::Station).then_some("grid.unmodelled"),
        };
        let tagged = self.graph.is_tagged(id).then_some("grid.tagged");
        let words = supply.into_iter().chain(tagged).map(|key| phrases.get(key).to_owned());
        let aliases = (!entity.aliases.is_empty())
            .then(|| phrases.fill("grid.aliases", &[("names", &entity.aliases.join(", "))]));
        let facts = entity.facts.iter().map(|(key, value)| format!("{key}: {value}"));
        [entity.kind.name(phrases)]
            .into_iter()
            .chain(numbers)
            .chain(state)
            .chain(words)
            .chain(aliases)
            .chain(facts)
            .collect()
    }

    /// What is off or would be, and the ties for it.
    fn restoration(&mut self, id: Id) {
        let (graph, phrases) = (self.graph, self.phrases);
        let (heading, outage) = match self.graph.is_live(id) {
            Some(false) => ("grid.restoring", graph.restore(id)),
            _ if graph[id].kind.is_switch() => ("grid.if-opens", graph.outage(id, Cause::Opens)),
            _ => ("grid.if-fails", graph.outage(id, Cause::Fails)),
        };
        let Some(outage) = outage else { return };
        let lists = [("push.off", &outage.lost), ("push.islanded", &outage.islanded)]
            .into_iter()
            .filter(|(_, ids)| !ids.is_empty());
        let lost = lists.map(|(key, ids)| phrases.fill(key, &[("names", &graph.loads_text(ids, phrases))]));
        let texts = lost.chain(graph.advice(&outage, phrases));
        self.section(heading, texts.map(|text| Row { text, ..Row::default() }).collect());
    }
}
