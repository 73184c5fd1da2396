//! What stands against closing a switch, or trying equipment again.

use super::Refusal;
use super::supply::Fed;
use crate::graph::{Case, Filter, Graph, Id, Kind};

impl Graph {
    /// Whether a breaker that the event opened has stayed open since.
    pub fn is_standing(&self, case: &Case) -> bool {
        case.lasts() && case.breakers.iter().any(|&id| self.open_since(id, case))
    }

    pub(super) fn open_since(&self, breaker: Id, case: &Case) -> bool {
        self[breaker].position.is_none_or(|position| position.closed_at.is_none_or(|at| at <= case.end))
            && self.state(breaker).is_some_and(|state| state.open || state.unsure)
    }

    /// After heavy gas or differential, until the log shows the equipment switched in again. It needs no grid model.
    pub fn bars_retry(&self, case: &Case) -> bool {
        let closed_since =
            |id: Id| self[id].position.and_then(|position| position.closed_at).is_some_and(|at| at > case.end);
        // An opening can be missing from the log.
        let is_unseen = || case.breakers.is_empty() && !self.breakers_of(case.equipment).into_iter().any(closed_since);
        case.internal && case.alerts && (self.is_standing(case) || is_unseen())
    }

    /// The faults that are not known to be over, in a station or on all that closing this could energise. Newest first.
    pub fn standing_faults(&self, id: Id) -> Vec<&Case> {
        let switched = self.equipment_of(id).filter(|_| self[id].kind.is_switch());
        let beyond = self.would_energise(id).into_iter().filter(|&other| !self[other].kind.is_switch());
        let about = [id].into_iter().chain(switched).chain(beyond).collect();
        let filter = Filter { about, faults_only: true, ..Filter::default() };
        self.cases_where(&filter, |case| self.is_standing(case) || self.bars_retry(case))
    }

    /// The earths, tags, orders and standing alarms on it, and on all that would be energised with it.
    pub fn earths_and_tags(&self, id: Id) -> Vec<Refusal> {
        let mut zone = self.would_energise(id);
        zone.extend([id].into_iter().chain(self.breakers_of(id)));
        zone.sort_unstable();
        zone.dedup();
        let refusal = |other: Id| match self.state(other) {
            Some(state) if self[other].kind == Kind::EarthSwitch => (!state.open).then_some(Refusal::Earthed(other)),
            _ => self.is_tagged(other).then_some(Refusal::Tagged(other)),
        };
        let (held, locked) = (self.holds_on(&zone, &self.ordered_out()), self.standing(id, false));
        zone.into_iter().filter_map(refusal).chain(held).chain(locked).collect()
    }

    pub fn is_tagged(&self, id: Id) -> bool {
        self.state(id).map_or(self[id].wiring.as_ref().is_some_and(|wiring| wiring.tagged), |state| state.tagged)
    }

    /// What is dead now, and joined to it through closed switches.
    pub fn would_energise(&self, id: Id) -> Vec<Id> {
        if self[id].wiring.is_none() {
            return Vec::new();
        }
        let network = self.network();
        let is_dead = |node| network.supply().at(node) == Fed::Not;
        network.spread(network.nodes(id), is_dead, |other| network.closed[other.index()]).1
    }
}
