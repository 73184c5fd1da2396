//! The knowledge graph: the grid's equipment and how it is joined, its signals, and its past cases.
//!
//! It lives in memory and does no I/O. It fills from alarms and events, and a grid model adds the wiring.

mod cases;
pub mod dispatch;
mod entity;
pub mod export;
mod link;
mod lookup;
pub mod model;
mod network;
mod observe;
mod ontology;
mod pages;
pub mod plans;
pub mod push;
mod sound;
mod spelling;
mod switches;
pub mod view;

use std::ops::Index;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use cases::{Case, Closing, Clusters, Filter, Handling, Judged, Ranked, Record, Slot, Subject, Tick, WeakPoint};
pub use entity::{Condition, Entity, Id, Link, Neighbour, Position, SwitchState, Wiring};
pub use lookup::{Found, Likeness, Mention};
pub use network::{By, Cause, Outage, Path, Refusal, Refused, Tie};
pub use ontology::{Kind, Ontology, Relation};
pub use pages::Changes;
pub use spelling::same_level;

use pages::Paged;

#[derive(Default)]
pub struct Graph {
    entities: Paged<Entity>,
    cases: cases::Cases,
    /// By `link::scope`: the entities that one name may mean in one station.
    scoped: FxHashMap<u64, Vec<Id>>,
    members: FxHashMap<Id, Vec<Id>>,
    /// The switch, if any, whose position each point that was met reports.
    points: FxHashMap<u64, Option<Id>>,
    modelled: bool,
    names: OnceLock<lookup::Names>,
    network: OnceLock<network::Network>,
}

impl Index<Id> for Graph {
    type Output = Entity;

    fn index(&self, id: Id) -> &Entity {
        &self.entities[id.index()]
    }
}

impl Graph {
    /// The graph whose pages these are, in order.
    pub fn from_pages(entities: Vec<Vec<Entity>>, cases: Vec<Vec<Slot>>) -> Self {
        let mut graph = Self { entities: Paged::new(entities), cases: cases::Cases::new(cases), ..Self::default() };
        graph.reindex();
        graph
    }

    /// The pages that have changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        Changes { entities: self.entities.take_changed(), cases: self.cases.take_changed() }
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..).zip(self.entities.iter()).filter(|(_, entity)| !entity.retired).map(|(number, _)| Id(number))
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Id> {
        self.ids().filter(move |&id| self[id].kind == kind)
    }

    /// Whether an id from outside, such as a client's, still names an entity.
    pub fn contains(&self, id: Id) -> bool {
        self.entities.get(id.index()).is_some_and(|entity| !entity.retired)
    }

    pub fn members(&self, station: Id) -> &[Id] {
        self.members.get(&station).map_or(&[], Vec::as_slice)
    }

    pub fn has_model(&self) -> bool {
        self.modelled
    }

    /// With its station and, where the name alone leaves it out, its voltage: `城东变 10kV滨河线`.
    pub fn label(&self, id: Id) -> String {
        match self[id].station.filter(|&station| !self[id].name.starts_with(&self[station].name)) {
            Some(station) => format!("{} {}", self[station].name, self[id].title()),
            None => self[id].title(),
        }
    }

    pub fn relate(&mut self, from: Id, relation: Relation, to: Id, source: Option<Id>) {
        let link = Link { relation, to, source };
        if from != to && !self[from].links.contains(&link) {
            self.edit(from).links.push(link);
        }
    }

    pub fn set_fact(&mut self, id: Id, key: &str, value: &str) {
        let facts = &mut self.edit(id).facts;
        facts.retain(|(known, _)| known != key);
        facts.push((key.to_owned(), value.to_owned()));
    }

    /// The relations from an entity: those stored, and those that follow from its station and its wiring.
    pub fn relations(&self, id: Id) -> Vec<Link> {
        let implied = |relation| move |to| Link { relation, to, source: None };
        let mut links: Vec<Link> = self.members(id).iter().copied().map(implied(Relation::Contains)).collect();
        links.extend(self.level_members(id).map(implied(Relation::Contains)));
        links.extend(self.joined_to(id).into_iter().map(implied(Relation::ConnectsTo)));
        links.extend(self.bay_equipment(id).map(implied(Relation::Switches)));
        let stored: Vec<Link> = self[id].links.iter().filter(|link| !links.contains(link)).copied().collect();
        links.extend(stored);
        links
    }

    /// Everything one relation away, in either direction.
    pub fn neighbours(&self, id: Id) -> Vec<Neighbour> {
        let neighbour =
            |link: &Link, outward, id| Neighbour { relation: link.relation, outward, id, source: link.source };
        let mut found: Vec<Neighbour> = self.relations(id).iter().map(|link| neighbour(link, true, link.to)).collect();
        let inward = |relation| move |id| Neighbour { relation, outward: false, id, source: None };
        found.extend(self.stations_of(id).into_iter().filter(|&station| station != id).map(inward(Relation::Contains)));
        found.extend(self.breakers_of(id).into_iter().map(inward(Relation::Switches)));
        for from in self.ids() {
            let links = self[from].links.iter().filter(|link| link.to == id && link.relation != Relation::Switches);
            found.extend(links.map(|link| neighbour(link, false, from)));
        }
        found
    }

    fn level_members(&self, level: Id) -> impl Iterator<Item = Id> {
        let station = self[level].station.filter(|_| self[level].kind == Kind::VoltageLevel);
        let members = station.map_or(&[][..], |station| self.members(station)).iter().copied();
        members.filter(move |&id| self[id].kind.is_equipment() && self[id].kv == self[level].kv)
    }

    fn edit(&mut self, id: Id) -> &mut Entity {
        self.entities.edit(id.index())
    }
}

#[cfg(test)]
mod tests;
