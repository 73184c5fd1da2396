//! The list of stations, and one station's buses and bays.

use rustc_hash::FxHashMap;

use super::{Filter, Place, Row, Shape, Writer};
use crate::graph::{Id, Kind};

/// A bay with more switches than this is a whole feeder, and is drawn only so far.
const SWITCHES: usize = 5;

impl Writer<'_> {
    pub(super) fn stations(&mut self) {
        let (graph, phrases) = (self.graph, self.phrases);
        let mut faults: FxHashMap<Id, usize> = FxHashMap::default();
        graph
            .matching(&Filter { faults_only: true, ..Filter::default() })
            .for_each(|case| *faults.entry(case.station).or_default() += 1);
        let row = |station: Id| {
            let equipment =
                || graph.members(station).iter().map(|&id| &graph[id]).filter(|entity| entity.kind.is_equipment());
            let kv = equipment()
                .filter_map(|entity| entity.kv)
                .reduce(f32::max)
                .map(|kv| format!("{kv} kV · "))
                .unwrap_or_default();
            let counts =
                [("equipment", &equipment().count() as _), ("faults", faults.get(&station).unwrap_or(&0) as _)];
            Row { note: kv + &phrases.fill("grid.station", &counts), ..self.row(station, graph[station].name.clone()) }
        };
        let mut rows: Vec<Row> = graph.all(Kind::Station).map(row).collect();
        rows.sort_by_cached_key(|row| (!row.dead, crate::graph::sound::spoken(&row.text)));
        self.page
            .facts
            .extend((!graph.has_model() && !rows.is_empty()).then(|| phrases.get("grid.no-model").to_owned()));
        (self.page.title, self.page.rows) = (phrases.get("grid.stations").to_owned(), rows);
    }

    /// Each bus with its bays, the highest voltage first, and then the breakers that are on no known bus.
    pub(super) fn diagram(&mut self, station: Id) {
        let graph = self.graph;
        let members = || graph.members(station).iter().copied();
        let by_level = |ids: &mut Vec<Id>| {
            ids.sort_by_key(|&id| (std::cmp::Reverse(graph[id].kv.map(f32::to_bits)), &graph[id].key))
        };
        let mut buses: Vec<Id> =
            members().filter(|&id| graph[id].kind == Kind::Bus && graph[id].wiring.is_some()).collect();
        by_level(&mut buses);
        let mut drawn: Vec<Id> = Vec::new();
        for bus in buses {
            let row = Row { shape: Shape::Bus, note: String::new(), ..self.row(bus, graph[bus].title()) };
            let bays = graph.bays_on(bus);
            drawn.extend(bays.iter().flat_map(|(switches, _)| switches));
            self.section(
                "",
                [row].into_iter().chain(bays.iter().filter_map(|(switches, end)| self.bay(switches, *end))).collect(),
            );
        }
        let mut others: Vec<Id> =
            members().filter(|&id| graph[id].kind.switches_load() && !drawn.contains(&id)).collect();
        by_level(&mut others);
        let rows = others.into_iter().filter_map(|id| self.bay(&[id], graph.equipment_of(id))).collect();
        self.section(if drawn.is_empty() { "grid.bays" } else { "grid.other-bays" }, rows);
    }

    /// Whether the page already leads to it, or draws it as one of a bay's switches.
    pub(super) fn shows(&self, id: Id) -> bool {
        let has = |row: &Row| {
            row.switches.iter().any(|(name, ..)| self.graph[id].kind.is_switch() && *name == self.graph[id].name)
        };
        self.page.rows.iter().any(|row| row.to == Some(Place::Entity(id)) || has(row))
    }

    fn bay(&self, switches: &[Id], end: Option<Id>) -> Option<Row> {
        let graph = self.graph;
        let breaker = switches.iter().copied().find(|&id| graph[id].kind.switches_load());
        let since = switches.iter().filter_map(|&id| graph.state(id)?.since).max();
        let to = end.filter(|&id| graph[id].kind != Kind::Bus).or(breaker).or(switches.first().copied()).or(end)?;
        Some(Row {
            shape: Shape::Bay,
            switches: switches
                .iter()
                .take(SWITCHES)
                .map(|&id| (graph[id].name.clone(), graph[id].kind, graph.state(id)))
                .collect(),
            text: end.map(|id| graph[id].title()).unwrap_or_default(),
            note: since.map(crate::graph::push::minute).unwrap_or_default(),
            dead: end.is_some_and(|id| self.graph.is_live(id) == Some(false)),
            to: Some(Place::Entity(to)),
        })
    }
}
