//! What loses supply when something opens or fails.

use rustc_hash::{FxHashMap, FxHashSet};

use super::loading::Loading;
use super::supply::{Fed, Supply};
use super::ties::{Hazards, Refused, Tie};
use crate::event::EventType;
use crate::graph::{Case, Graph, Id, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is opened or switched out, and nothing else moves.
    Opens,
    /// It is faulted, and the nearest breakers clear it.
    Fails,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outage {
    /// Loads with no supply.
    pub lost: Vec<Id>,
    /// Loads cut off from the main grid and left on local generation.
    pub islanded: Vec<Id>,
    /// The buses, lines and transformers with no supply.
    pub dead: Vec<Id>,
    pub lost_mw: f32,
    /// The safe ways to restore supply, the most load first.
    pub ties: Vec<Tie>,
    pub refused: Vec<Refused>,
}

impl Graph {
    /// What would follow from the present switch states.
    pub fn outage(&self, id: Id, cause: Cause) -> Option<Outage> {
        self.outage_of_all(&[id], cause)
    }

    /// The same, for several at once.
    pub fn outage_of_all(&self, ids: &[Id], cause: Cause) -> Option<Outage> {
        let network = self.network();
        let parts = ids.iter().map(|&id| self.parts(id)).collect::<Option<Vec<_>>>()?.concat();
        let before = network.supply();
        let mut out = self.taken_out(&parts);
        let mut hazards = Hazards::default();
        hazards.barred.extend(ids.iter().filter(|&&id| cause == Cause::Opens && self[id].kind.is_switch()));
        hazards.faulted.extend(parts.iter().filter(|part| !hazards.barred.contains(part)));
        if cause == Cause::Fails {
            out.extend(self.clearing(&parts, before));
        }
        let after = before.without(network, &out);
        Some(self.with_ties(self.losses(|id| before.of(network, id), &after), &after, hazards))
    }

    /// What would newly carry more than its rating if these were out, and by how many megawatts.
    pub fn overloads_without(&self, ids: &[Id]) -> Vec<(Id, f32)> {
        let network = self.network();
        let parts: Vec<Id> = ids.iter().filter_map(|&id| self.parts(id)).flatten().collect();
        let mut closed = network.closed.clone();
        self.taken_out(&parts).into_iter().for_each(|id| closed[id.index()] = false);
        let mut over = Loading::new(self, &closed).overloads(self);
        // One that the model already overloads is news only if it gets worse.
        let before = if over.is_empty() { Vec::new() } else { Loading::new(self, &network.closed).overloads(self) };
        over.retain(|&(id, by)| before.iter().all(|&(known, was)| known != id || by > was + 0.001));
        over
    }

    /// How to supply what is off now, keeping standing faults isolated. For what is live, how to cover its loss.
    pub fn restore(&self, id: Id) -> Option<Outage> {
        // What has tripped is dead alone, and the loads that it fed are beyond its breakers.
        let tripped = self.standing_faults(id).into_iter().find(|case| case.equipment == id && self.is_standing(case));
        if let Some(outage) =
            tripped.filter(|_| self[id].kind == Kind::Transformer).and_then(|case| self.fault_outage(case))
        {
            return Some(outage);
        }
        let (network, parts) = (self.network(), self.parts(id)?);
        let now = network.supply();
        let loads = self.members(id).iter().filter(|&&member| self[member].kind == Kind::Load);
        let nodes =
            parts.iter().chain(loads).flat_map(|&part| network.nodes(part)).filter(|&&node| now.at(node) == Fed::Not);
        let nodes: Vec<_> = nodes.copied().collect();
        let (_, off) = network.spread(&nodes, |_| true, |other| now.closed[other.index()]);
        // A station always has a spare bay that is dead.
        if !off
            .iter()
            .any(|&other| self[id].kind != Kind::Station || matches!(self[other].kind, Kind::Bus | Kind::Load))
        {
            return self.outage(id, if self[id].kind.is_switch() { Cause::Opens } else { Cause::Fails });
        }
        let off: FxHashSet<Id> = off.into_iter().collect();
        let losses = self.losses(|other| if off.contains(&other) { Fed::Grid } else { Fed::Not }, now);
        Some(self.with_ties(losses, now, Hazards::default()))
    }

    /// What an event's openings cut off and, while it stands, the ties for what is still off.
    /// A switch that has moved since is taken to have been in its normal state.
    pub fn fault_outage(&self, case: &Case) -> Option<Outage> {
        let network = self.network();
        let far = self.far_end(case).filter(|far| far.lasts());
        let mut opened: Vec<Id> = [case].into_iter().chain(far).flat_map(|case| &case.breakers).copied().collect();
        opened.retain(|&id| !network.nodes(id).is_empty());
        if opened.is_empty() {
            return None;
        }
        if matches!(case.kind, EventType::LineReclosed | EventType::EarthFault) {
            return Some(Outage::default());
        }
        let mut closed = network.closed.clone();
        for id in network.wired().filter(|&id| network.kind(id).is_switch()) {
            if self[id].position.is_some_and(|position| position.since.millis > case.end) {
                closed[id.index()] = self[id].wiring.as_ref().is_some_and(|wiring| !wiring.normally_open);
            }
        }
        opened.iter().for_each(|id| closed[id.index()] = true);
        let before = Supply::new(network, closed);
        let losses = self.losses(|id| before.of(network, id), &before.without(network, &opened));
        if !self.is_standing(case) {
            return Some(losses);
        }
        opened.retain(|&id| self.open_since(id, case));
        Some(self.with_ties(losses, &network.supply().without(network, &opened), self.hazards(case)))
    }

    /// All that stops conducting when these do. With a bus, that is everything that stands on it.
    pub(super) fn taken_out(&self, parts: &[Id]) -> Vec<Id> {
        let network = self.network();
        let buses = parts.iter().filter(|&&part| network.kind(part) == Kind::Bus);
        let on_buses = buses.flat_map(|&bus| network.nodes(bus)).flat_map(|&node| network.attached(node));
        parts.iter().chain(on_buses).copied().collect()
    }

    /// What goes out to clear a fault: all up to the nearest breakers, or up to a bus where the model shows none before it.
    fn clearing(&self, faulted: &[Id], supply: &Supply) -> Vec<Id> {
        let network = self.network();
        let nodes = |id: &Id| network.nodes(*id).iter().copied();
        let own: FxHashSet<_> = faulted.iter().filter(|&&id| network.kind(id) == Kind::Bus).flat_map(nodes).collect();
        let start: Vec<_> = faulted.iter().flat_map(nodes).collect();
        let crosses = |id: Id| supply.closed[id.index()] && network.kind(id) != Kind::Breaker;
        let (reached, mut out) = network.spread(&start, |node| own.contains(&node) || !network.hubs[node], crosses);
        let beyond: FxHashSet<_> =
            reached.into_iter().filter(|&node| network.hubs[node] && !own.contains(&node)).collect();
        // The rest of the zone stays joined up, so that a healthy section can be restored as it stands.
        out.retain(|&id| {
            network.kind(id) == Kind::Breaker
                || network.kind(id).supplies()
                || nodes(&id).any(|node| beyond.contains(&node))
        });
        // A breaker with no supply behind it sees no fault current.
        let cleared = supply.without(network, &out);
        out.retain(|&id| network.kind(id) != Kind::Breaker || cleared.of(network, id) != Fed::Not);
        out
    }

    /// Where an event's fault is or may be.
    fn hazards(&self, case: &Case) -> Hazards {
        use EventType::*;
        let network = self.network();
        let wired = |id: &Id| !network.nodes(*id).is_empty();
        let mut hazards = Hazards { stuck: case.stuck.iter().copied().filter(wired).collect(), ..Hazards::default() };
        let kind = self[case.equipment].kind;
        let located = match case.kind {
            LineRecloseFailed | LineNoReclose => kind == Kind::Line,
            TransformerElectrical | TransformerGas | TapChangerGas => kind == Kind::Transformer,
            CapacitorFault | ReactorFault | StationTransformerFault => kind != Kind::Bus && !kind.is_switch(),
            BusFault => kind == Kind::Bus,
            BreakerFailure => !hazards.stuck.is_empty() && hazards.stuck.len() == case.stuck.len(),
            _ => false,
        };
        let breakers = case.breakers.iter().copied().filter(wired);
        if located && wired(&case.equipment) {
            hazards.faulted.push(case.equipment);
            hazards.faulted.extend(hazards.stuck.iter().flat_map(|&id| [Some(id), self.bay_equipment(id)]).flatten());
            if !matches!(case.kind, BusFault | BreakerFailure) {
                hazards.barred.extend(breakers);
            }
            hazards.patrol.extend(hazards.faulted.iter().filter(|&&id| self[id].kind == Kind::Line));
        } else if case.alerts && case.kind != AutoTransfer {
            hazards.unlocated.extend(breakers);
        } else {
            hazards.barred.extend(breakers);
        }
        hazards
    }

    /// Adds the faults that earlier events left behind open breakers.
    fn add_standing(&self, hazards: &mut Hazards, supply: &Supply) {
        let network = self.network();
        let holds_off = |id: Id| !network.nodes(id).is_empty() && !network.closed[id.index()];
        let mut latest: FxHashMap<Id, &Case> = FxHashMap::default();
        for case in self.cases.faults().filter(|case| case.lasts()) {
            for &breaker in case.breakers.iter().filter(|&&id| holds_off(id) && self.open_since(id, case)) {
                latest
                    .entry(breaker)
                    .and_modify(|known| *known = if known.time < case.time { case } else { known })
                    .or_insert(case);
            }
        }
        let mut cases: Vec<&Case> = latest.into_values().collect();
        cases.sort_unstable_by_key(|case| case.id);
        cases.dedup_by_key(|case| case.id);
        for found in cases.into_iter().map(|case| self.hazards(case)) {
            // Equipment that is live again has been proved sound.
            if found.faulted.first().is_none_or(|&id| supply.of(network, id) == Fed::Not) {
                hazards.extend(found);
            }
        }
    }

    fn losses(&self, before: impl Fn(Id) -> Fed, after: &Supply) -> Outage {
        let network = self.network();
        let mut outage = Outage::default();
        for id in network.wired().filter(|&id| !network.kind(id).is_switch()) {
            let fed = after.of(network, id);
            match (network.kind(id), fed) {
                _ if fed >= before(id) => {}
                (Kind::Load, Fed::Not) => outage.lost.push(id),
                (Kind::Load, _) => outage.islanded.push(id),
                (Kind::Bus | Kind::Line | Kind::Transformer, Fed::Not) => outage.dead.push(id),
                _ => {}
            }
        }
        Outage { lost_mw: self.megawatts(&outage.lost), ..outage }
    }

    fn with_ties(&self, mut outage: Outage, after: &Supply, mut hazards: Hazards) -> Outage {
        let network = self.network();
        let wanted = outage.lost.iter().chain(outage.dead.iter().filter(|&&id| network.kind(id) == Kind::Bus));
        let wanted: Vec<Id> = wanted.copied().collect();
        let wanted = if wanted.is_empty() { outage.dead.clone() } else { wanted };
        if !wanted.is_empty() {
            self.add_standing(&mut hazards, after);
            (outage.ties, outage.refused) = self.ties(after, &hazards, &wanted);
        }
        outage
    }

    pub fn megawatts(&self, loads: &[Id]) -> f32 {
        loads.iter().filter_map(|&id| self[id].wiring.as_ref()?.load_mw).fold(0.0, |sum, mw| sum + mw)
    }
}
