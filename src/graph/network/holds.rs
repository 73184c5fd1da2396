//! What the model does not show and still forbids closing: earths that it lacks, and orders into maintenance.

use rustc_hash::FxHashMap;

use super::Refusal;
use crate::graph::{Graph, Id, Kind, Relation, spelling};

impl Graph {
    /// Why this equipment must not be energised, by the alarms and the orders.
    pub(super) fn holds_on(&self, zone: &[Id], ordered_out: &[Id]) -> Vec<Refusal> {
        let mut stations: Vec<Id> = zone.iter().filter_map(|&id| self[id].station).collect();
        stations.sort_unstable();
        stations.dedup();
        let is_earth = |&&id: &&Id| {
            self[id].kind == Kind::EarthSwitch
                && self[id].wiring.is_none()
                && self.state(id).is_some_and(|state| !state.open)
        };
        let earths = stations.into_iter().flat_map(|station| self.members(station)).filter(is_earth);
        let earths = earths.filter_map(|&earth| match self.places_of(earth) {
            places if places.is_empty() => Some(Refusal::EarthUnplaced(earth)),
            places => places.iter().any(|place| zone.contains(place)).then_some(Refusal::Earthed(earth)),
        });
        let ordered = zone.iter().filter(|id| ordered_out.contains(id)).map(|&id| Refusal::Tagged(id));
        earths.chain(ordered).chain(zone.iter().filter_map(|&id| self.standing(id, true))).collect()
    }

    /// An earth fault on it or, if not `earth_fault`, a lockout of it, that has not been reset.
    pub(super) fn standing(&self, id: Id, earth_fault: bool) -> Option<Refusal> {
        let stands = self[id].conditions.iter().any(|it| it.stands && it.is_earth_fault == earth_fault);
        stands.then_some(if earth_fault { Refusal::EarthFault(id) } else { Refusal::LockedOut(id) })
    }

    /// An earth switch is numbered after its breaker, as 7027 is after 702, or named after what it earths.
    fn places_of(&self, earth: Id) -> Vec<Id> {
        let (key, members) = (&self[earth].key, self[earth].station.map_or(&[][..], |station| self.members(station)));
        let number = spelling::numbered(key).map_or("", |(_, number)| number);
        let is_place = |&&id: &&Id| match spelling::numbered(&self[id].key).filter(|_| self[id].kind.switches_load()) {
            Some((_, own)) => own.len() > 2 && number.starts_with(own),
            None => !self[id].kind.is_switch() && self[id].kind.is_equipment() && key.contains(&self[id].key),
        };
        let places = members.iter().filter(|id| **id != earth).filter(is_place);
        places.flat_map(|&id| [Some(id), self.equipment_of(id)]).flatten().collect()
    }

    /// What the latest order put into maintenance, and no alarm has shown closed since.
    pub(super) fn ordered_out(&self) -> Vec<Id> {
        let mut latest: FxHashMap<Id, (i64, bool)> = FxHashMap::default();
        for order in self.all(Kind::Document).map(|id| &self[id]) {
            let Some(state) = order.fact("to-state") else { continue };
            let time = order.fact("time").and_then(|time| chrono::DateTime::parse_from_rfc3339(time).ok());
            let said = (time.map_or(i64::MIN, |time| time.timestamp_millis()), state.contains("检修"));
            for link in order.links.iter().filter(|link| link.relation == Relation::Operates) {
                latest.entry(link.to).and_modify(|known| *known = said.max(*known)).or_insert(said);
            }
        }
        let closed_since = |id: Id, time: i64| {
            let mut switches = self.breakers_of(id).into_iter().chain([id]);
            switches.any(|id| self[id].position.and_then(|position| position.closed_at).is_some_and(|at| at > time))
        };
        latest.into_iter().filter(|&(id, (time, is_out))| is_out && !closed_since(id, time)).map(|(id, _)| id).collect()
    }
}
