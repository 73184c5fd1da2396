//! Which equipment a breaker switches and which buses it stands on, for the grouping and for drawing a station.

use super::Node;
use crate::alarm::{Bay, Equipment, Lexicon, Side};
use crate::graph::{Graph, Id, Kind, Relation};

impl Graph {
    /// The equipment that a breaker switches, by the model or else by the alarms.
    pub fn equipment_of(&self, breaker: Id) -> Option<Id> {
        let learnt = self[breaker].links.iter().find(|link| link.relation == Relation::Switches);
        self.bay_equipment(breaker).or(learnt.map(|link| link.to))
    }

    /// The breakers that bound a piece of equipment.
    pub fn breakers_of(&self, id: Id) -> Vec<Id> {
        if !self[id].kind.is_equipment() || self[id].kind.is_switch() {
            return Vec::new();
        }
        if self[id].wiring.is_none() {
            let members = self[id].station.map_or(&[][..], |station| self.members(station)).iter().copied();
            return members
                .filter(|&other| self[other].kind.switches_load() && self.equipment_of(other) == Some(id))
                .collect();
        }
        let network = self.network();
        let own = |node: Node| self[id].kind == Kind::Bus && network.nodes(id).contains(&node);
        let crosses = |other: Id| network.kind(other) == Kind::Disconnector;
        let (_, mut met) = network.spread(network.nodes(id), |node| own(node) || !network.hubs[node], crosses);
        met.retain(|&other| network.kind(other).switches_load());
        met
    }

    /// The model's bay for a breaker that the alarms name only by its number.
    pub fn bay_of(&self, station_key: &str, number: &str, lexicon: &Lexicon) -> Option<Bay> {
        let breaker = self.modelled_breaker(station_key, number)?;
        let kv = self[breaker].kv.map(|kv| kv.round() as u16);
        let Some(equipment) = self.bay_equipment(breaker) else {
            return self.is_coupler(breaker).then(|| Bay {
                kind: Equipment::Tie,
                kv,
                breaker: number.to_owned(),
                ..Bay::default()
            });
        };
        let named = self.as_bay(equipment, lexicon);
        let kind = match (named.kind, self[equipment].kind.equipment()) {
            (Equipment::StationTransformer, _) | (_, None) => named.kind,
            (_, Some(kind)) => kind,
        };
        let side = (kind == Equipment::Transformer).then(|| self.side(equipment, breaker)).flatten();
        Some(Bay { kind, kv, breaker: number.to_owned(), side, ..named })
    }

    /// Whether a breaker bounds the bus or transformer that the alarms know by this key. `None` if the model lacks either.
    pub fn is_on(&self, station_key: &str, number: &str, equipment_key: &str, lexicon: &Lexicon) -> Option<bool> {
        let breaker = self.modelled_breaker(station_key, number)?;
        let is_it = |&id: &Id| {
            let modelled = self[id].wiring.is_some() && self[id].kind.equipment().is_some();
            modelled && self.as_bay(id, lexicon).key == equipment_key
        };
        let known = || self[breaker].station.is_some_and(|station| self.members(station).iter().any(is_it));
        if self.sides(breaker).iter().flatten().any(is_it) { Some(true) } else { known().then_some(false) }
    }

    /// Each bay on a bus: its switches from the bus outwards, and the equipment or other bus that it leads to.
    pub(in crate::graph) fn bays_on(&self, bus: Id) -> Vec<(Vec<Id>, Option<Id>)> {
        let network = self.network();
        let is_switch = |id: Id| network.kind(id).is_switch();
        let bay = |first: Id| {
            let beyond =
                network.nodes(first).iter().filter(|node| is_switch(first) && !network.nodes(bus).contains(node));
            let crosses = |id: Id| id != first && is_switch(id);
            let (nodes, mut met) =
                network.spread(&beyond.copied().collect::<Vec<_>>(), |node| !network.hubs[node], crosses);
            met.retain(|&id| id != first);
            let (mut switches, ends): (Vec<Id>, Vec<Id>) =
                [first].into_iter().chain(met).partition(|&id| is_switch(id));
            let end = ends.into_iter().min_by_key(|&id| (self[id].kind == Kind::Device, self[id].kind == Kind::Load));
            // The selectors of the other buses are drawn on those.
            switches.retain(|&id| {
                id == first || end.is_none() || !network.nodes(id).iter().any(|&node| network.hubs[node])
            });
            let mut buses = nodes.iter().rev().flat_map(|&node| network.attached(node)).copied();
            (switches, end.or_else(|| buses.find(|&id| id != bus && network.kind(id) == Kind::Bus)))
        };
        self.joined_to(bus).into_iter().map(bay).collect()
    }

    pub(in crate::graph) fn is_coupler(&self, breaker: Id) -> bool {
        let sides = self.sides(breaker);
        sides.len() == 2
            && sides.iter().all(|side| side.iter().any(|&id| self[id].kind == Kind::Bus))
            && self.bay_equipment(breaker).is_none()
    }

    /// The one bus that all these breakers stand on.
    pub(in crate::graph) fn common_bus(&self, breakers: &[Id]) -> Option<Id> {
        let buses =
            |&breaker: &Id| self.sides(breaker).concat().into_iter().filter(|&id| self[id].kind == Kind::Bus).collect();
        let mut each: Vec<Vec<Id>> = breakers.iter().map(buses).filter(|buses: &Vec<Id>| !buses.is_empty()).collect();
        let mut common = each.pop()?;
        common.retain(|bus| each.iter().all(|buses| buses.contains(bus)));
        common.first().copied().filter(|_| common.len() == 1)
    }

    /// By the model alone. A bus coupler has none, and nor has a breaker between two lines.
    pub(in crate::graph) fn bay_equipment(&self, breaker: Id) -> Option<Id> {
        let sides = self.sides(breaker);
        let plain = |id: &Id| !self[*id].kind.is_switch() && self[*id].kind != Kind::Bus;
        let rank = |&id: &Id| (!matches!(self[id].kind, Kind::Line | Kind::Transformer), self[id].kind == Kind::Device);
        let mut found = sides.iter().filter_map(|side| side.iter().copied().filter(plain).min_by_key(rank));
        match (found.next(), found.next()) {
            (Some(a), Some(b)) => [Kind::Transformer, Kind::Generator, Kind::Capacitor, Kind::Reactor, Kind::Load]
                .into_iter()
                .find_map(|kind| [a, b].into_iter().find(|&id| self[id].kind == kind)),
            (only, _) => only,
        }
    }

    /// What stands on each side of a breaker, through its disconnectors and no further than a bus.
    pub(in crate::graph) fn sides(&self, breaker: Id) -> Vec<Vec<Id>> {
        if !self[breaker].kind.switches_load() || self[breaker].wiring.is_none() {
            return Vec::new();
        }
        let network = self.network();
        let side = |&start: &Node| {
            let (nodes, mut met) =
                network.spread(&[start], |node| !network.hubs[node], |id| network.kind(id) == Kind::Disconnector);
            met.retain(|&id| id != breaker);
            met.extend(
                nodes.iter().flat_map(|&node| network.attached(node)).filter(|&&id| network.kind(id) == Kind::Bus),
            );
            met
        };
        network.nodes(breaker).iter().map(side).collect()
    }

    /// The modelled breaker on the side of a transformer that a line names, by its winding or its voltage.
    pub(in crate::graph) fn breaker_on_side(&self, transformer: Id, bay: &Bay) -> Option<Id> {
        let mut breakers = self.breakers_of(transformer);
        breakers.retain(|&id| {
            let on_side = bay.side.map(|side| self.side(transformer, id) == Some(side));
            self[id].wiring.is_some() && on_side.unwrap_or(bay.kv.is_some() && self[id].kv == bay.kv.map(f32::from))
        });
        breakers.first().copied().filter(|_| breakers.len() == 1)
    }

    fn modelled_breaker(&self, station_key: &str, number: &str) -> Option<Id> {
        self.known_breaker(self.station_keyed(station_key)?, "", number).filter(|&id| self[id].wiring.is_some())
    }

    /// Its name and key as an alarm about it would give them.
    fn as_bay(&self, id: Id, lexicon: &Lexicon) -> Bay {
        let name = self[id].aliases.first().unwrap_or(&self[id].name);
        let bay = lexicon.point("", name, "").signal.bay.clone();
        if bay.key.is_empty() { Bay { name: name.clone(), key: self[id].key.clone(), ..bay } } else { bay }
    }

    fn side(&self, transformer: Id, breaker: Id) -> Option<Side> {
        let kv = self[breaker].kv?;
        let levels: Vec<f32> =
            self.breakers_of(transformer).into_iter().chain([transformer]).filter_map(|id| self[id].kv).collect();
        match (levels.iter().any(|&other| other > kv), levels.iter().any(|&other| other < kv)) {
            (false, true) => Some(Side::High),
            (true, true) => Some(Side::Middle),
            (true, false) => Some(Side::Low),
            (false, false) => None,
        }
    }
}
