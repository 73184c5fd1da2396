//! The open switches that could restore supply without feeding a fault, an earth or a tag.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loading::Loading;
use super::supply::{Fed, Supply};
use super::{Network, Node};
use crate::alarm::Time;
use crate::graph::{Graph, Id, Kind};

/// Two bays of a breaker and two disconnectors each, as at the ends of a line on cold standby.
const MOST_CLOSINGS: usize = 6;
/// A wider blackout than this many separate parts is restored by a plan, and not a tie at a time.
const MOST_PARTS: usize = 200;

/// One way to restore supply, with its steps in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tie {
    /// Closed switches that would otherwise pass supply on to the fault.
    pub open_first: Vec<Id>,
    /// Open switches that hold the fault off.
    pub keep_open: Vec<Id>,
    /// Lines that the tripped protection also covers, so that the fault may be on them.
    pub check_first: Vec<Id>,
    /// Disconnectors first. The last is the tie itself.
    pub close: Vec<Id>,
    /// Loads, or the buses and lines where the model has none.
    pub restores: Vec<Id>,
    pub mw: f32,
    /// What the tightest known rating on the way has left afterwards.
    pub headroom_mw: Option<f32>,
    /// The oldest report among the switches named, and how many of them no alarm has reported.
    pub oldest_state: Option<Time>,
    pub unreported: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refused {
    pub switch: Id,
    pub why: Refusal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// It would energise this faulted equipment.
    Faulted(Id),
    /// Nothing shows where the fault behind this tripped breaker is, or why it was opened.
    Unlocated(Id),
    Earthed(Id),
    /// A closed earth switch in the station, which the model lacks.
    EarthUnplaced(Id),
    EarthFault(Id),
    LockedOut(Id),
    Tagged(Id),
    /// No breaker on the way: a disconnector must not pick up load.
    NoBreaker,
    Overload {
        equipment: Id,
        by_mw: f32,
    },
}

#[derive(Default)]
pub(super) struct Hazards {
    pub faulted: Vec<Id>,
    /// Breakers that failed to open, and so isolate nothing.
    pub stuck: FxHashSet<Id>,
    /// Switches that must stay open.
    pub barred: FxHashSet<Id>,
    /// Tripped breakers with the fault anywhere behind them.
    pub unlocated: FxHashSet<Id>,
    /// Lines that tripped, whose protection also covers the sections beyond them.
    pub patrol: Vec<Id>,
}

impl Hazards {
    pub fn extend(&mut self, other: Self) {
        self.faulted.extend(other.faulted);
        self.stuck.extend(other.stuck);
        self.barred.extend(other.barred);
        self.unlocated.extend(other.unlocated);
        self.patrol.extend(other.patrol);
    }
}

/// The grid with every fault isolated, as dead parts that open switches could join to live ones.
struct Search<'a> {
    graph: &'a Graph,
    network: &'a Network,
    hazards: &'a Hazards,
    before: &'a Supply,
    isolated: Supply,
    /// The switches around the faults.
    boundary: FxHashSet<Id>,
    /// By part: why it must stay dead.
    unsafe_parts: FxHashMap<Node, Refusal>,
    suspect: FxHashSet<Id>,
    ordered_out: Vec<Id>,
}

/// Switches to close, each with the node that it reaches, from the dead part to the live one.
pub(super) type Route = Vec<(Id, Node)>;

impl Graph {
    pub(super) fn ties(&self, supply: &Supply, hazards: &Hazards, wanted: &[Id]) -> (Vec<Tie>, Vec<Refused>) {
        let search = Search::new(self, supply, hazards);
        let mut loading = Loading::new(self, &search.isolated.closed);
        let nodes = wanted.iter().flat_map(|&id| search.network.nodes(id));
        let mut parts: Vec<Node> = nodes.map(|&node| search.isolated.groups[node]).collect();
        parts.retain(|&part| supply.at(part) == Fed::Not);
        parts.sort_unstable();
        parts.dedup();
        let (mut ties, mut refused) = (Vec::<Tie>::new(), Vec::<Refused>::new());
        for &part in parts.iter().take(MOST_PARTS) {
            for route in search.routes(part) {
                match search.judge(part, &route, &mut loading) {
                    Ok(tie) => ties.push(tie),
                    Err(refusal) if refused.iter().all(|known| known.switch != refusal.switch) => refused.push(refusal),
                    Err(_) => {}
                }
            }
        }
        refused.retain(|refusal| ties.iter().all(|tie| tie.close.last() != Some(&refusal.switch)));
        let steps = |tie: &Tie| tie.close.len() + tie.open_first.len();
        let room = |tie: &Tie| tie.headroom_mw.unwrap_or(0.0);
        ties.sort_by(|a, b| b.mw.total_cmp(&a.mw).then(steps(a).cmp(&steps(b))).then(room(b).total_cmp(&room(a))));
        (ties, refused)
    }
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph, before: &'a Supply, hazards: &'a Hazards) -> Self {
        let network = graph.network();
        let dead = |node: Node| before.at(node) == Fed::Not;
        let isolates = |id: Id| {
            let held = graph.state(id).is_some_and(|state| state.tagged && !state.open);
            network.kind(id).is_switch() && !held && !hazards.stuck.contains(&id) && !hazards.faulted.contains(&id)
        };
        let (mut boundary, mut zones) = (FxHashSet::default(), Vec::new());
        for &faulted in &hazards.faulted {
            let (nodes, met) = network.spread(network.nodes(faulted), dead, |id| !isolates(id));
            boundary.extend(met.into_iter().filter(|&id| isolates(id)));
            zones.extend(nodes.into_iter().map(|node| (node, Refusal::Faulted(faulted))));
        }
        for &breaker in &hazards.unlocated {
            let (nodes, _) = network.spread(network.nodes(breaker), dead, |id| before.closed[id.index()]);
            zones.extend(nodes.into_iter().map(|node| (node, Refusal::Unlocated(breaker))));
        }
        // A bay's breaker is opened before its disconnector is moved, and may be closed again afterwards.
        let disconnectors = boundary.iter().filter(|&&id| network.kind(id) == Kind::Disconnector);
        let in_bays = disconnectors
            .flat_map(|&id| network.nodes(id))
            .filter(|&&node| dead(node))
            .map(|&node| network.attached(node));
        let in_bays = in_bays.filter(|attached| attached.iter().all(|&id| network.kind(id).is_switch())).flatten();
        let breakers = in_bays.filter(|&&id| network.kind(id).switches_load() && isolates(id));
        let isolated = before.without(network, &boundary.iter().chain(breakers).copied().collect::<Vec<_>>());
        let zones = zones.into_iter().filter(|&(node, _)| dead(node));
        let unsafe_parts = zones.map(|(node, why)| (isolated.groups[node], why)).rev().collect();
        let lines: Vec<Node> = hazards.patrol.iter().flat_map(|&id| network.nodes(id)).copied().collect();
        let (_, covered) =
            network.spread(&lines, |node| dead(node) && !network.hubs[node], |id| before.closed[id.index()]);
        let suspect = covered.into_iter().filter(|&id| network.kind(id) == Kind::Line).collect();
        Self {
            graph,
            network,
            hazards,
            before,
            isolated,
            boundary,
            unsafe_parts,
            suspect,
            ordered_out: graph.ordered_out(),
        }
    }

    fn contents(&self, node: Node) -> Vec<Id> {
        self.network.spread(&[node], |_| true, |id| self.isolated.closed[id.index()]).1
    }

    /// The shortest route to each switch that has supply on its other side.
    fn routes(&self, start: Node) -> Vec<Route> {
        let (network, groups) = (self.network, &self.isolated.groups);
        let mut routes = Vec::new();
        let mut seen = FxHashSet::from_iter([groups[start]]);
        let mut queue = VecDeque::from([(start, Route::new())]);
        while let Some((node, route)) = queue.pop_front() {
            let open = |id: &Id| network.kind(*id).is_switch() && !self.isolated.closed[id.index()];
            // A switch that merely isolates the fault is no tie, but one that is open anyway deserves a reason.
            let normally_open = |id: Id| self.graph[id].wiring.as_ref().is_some_and(|wiring| wiring.normally_open);
            let is_tie =
                |id: &Id| !self.hazards.barred.contains(id) && (!self.boundary.contains(id) || normally_open(*id));
            for switch in self.contents(node).into_iter().filter(open).filter(is_tie) {
                for &next in network.nodes(switch).iter().filter(|&&next| groups[next] != groups[node]) {
                    let longer = || route.iter().copied().chain([(switch, next)]).collect::<Route>();
                    match self.isolated.at(next) {
                        Fed::Grid => routes.push(longer()),
                        Fed::Not if route.len() + 1 < MOST_CLOSINGS && seen.insert(groups[next]) => {
                            queue.push_back((next, longer()))
                        }
                        _ => {}
                    }
                }
            }
        }
        routes
    }

    fn judge(&self, start: Node, route: &Route, loading: &mut Loading) -> Result<Tie, Refused> {
        let (graph, network) = (self.graph, self.network);
        let mut close: Vec<Id> = route.iter().rev().map(|&(switch, _)| switch).collect();
        close.sort_by_key(|&id| network.kind(id).switches_load());
        let refuse = |why| Refused { switch: close[close.len() - 1], why };
        let parts = || [start].into_iter().chain(route.iter().map(|&(_, node)| node)).take(route.len());
        if let Some(&why) = parts().find_map(|node| self.unsafe_parts.get(&self.isolated.groups[node])) {
            return Err(refuse(why));
        }
        let mut energised: Vec<Id> = parts().flat_map(|node| self.contents(node)).collect();
        energised.sort_unstable();
        energised.dedup();
        for &id in &energised {
            let conducts = self.isolated.closed[id.index()];
            if network.kind(id) == Kind::EarthSwitch && (self.before.closed[id.index()] || close.contains(&id)) {
                return Err(refuse(Refusal::Earthed(id)));
            }
            if graph.is_tagged(id) && (conducts || close.contains(&id) || !network.kind(id).is_switch()) {
                return Err(refuse(Refusal::Tagged(id)));
            }
        }
        // An open switch at the edge is not energised through.
        let is_inside =
            |&id: &Id| self.isolated.closed[id.index()] || close.contains(&id) || !network.kind(id).is_switch();
        let inside: Vec<Id> = energised.iter().copied().filter(is_inside).collect();
        let feeding =
            loading.feeding(graph, route[route.len() - 1].1).into_iter().filter_map(|id| graph.standing(id, true));
        if let Some(why) = graph.holds_on(&inside, &self.ordered_out).into_iter().chain(feeding).next() {
            return Err(refuse(why));
        }
        if !close.iter().any(|&id| network.kind(id).switches_load()) {
            return Err(refuse(Refusal::NoBreaker));
        }
        let those = |test: &dyn Fn(Id) -> bool| energised.iter().copied().filter(|&id| test(id)).collect::<Vec<_>>();
        let in_service = |id: Id, kinds: &[Kind]| self.isolated.closed[id.index()] && kinds.contains(&network.kind(id));
        let loads = those(&|id| in_service(id, &[Kind::Load]));
        let tightest = loading.tightest(graph, route, &loads);
        if let Some((equipment, room)) = tightest.filter(|&(_, room)| room < -0.001) {
            return Err(refuse(Refusal::Overload { equipment, by_mw: -room }));
        }
        let holds_off = |id: Id| self.boundary.contains(&id) || self.hazards.barred.contains(&id);
        // An opening that is only supposed or expected still has to be made.
        let assumed_open = |id: Id| network.closed[id.index()] && !self.isolated.closed[id.index()];
        let mut open_first = those(&|id| network.kind(id).is_switch() && assumed_open(id));
        open_first.sort_by_key(|&id| !network.kind(id).switches_load());
        if let Some(why) = close.iter().chain(&open_first).find_map(|&id| graph.standing(id, false)) {
            return Err(refuse(why));
        }
        // A generator in a dead part must not be closed onto out of step.
        let keep_open = those(&|id| {
            holds_off(id) && !open_first.contains(&id) && network.kind(id) != Kind::EarthSwitch
                || in_service(id, &[Kind::Generator])
        });
        let states: Vec<_> = open_first
            .iter()
            .chain(&keep_open)
            .chain(&close)
            .map(|&id| graph.state(id).and_then(|state| state.since))
            .collect();
        Ok(Tie {
            check_first: those(&|id| self.suspect.contains(&id)),
            mw: graph.megawatts(&loads),
            restores: if loads.is_empty() { those(&|id| in_service(id, &[Kind::Bus, Kind::Line])) } else { loads },
            headroom_mw: tightest.map(|(_, room)| room.max(0.0)),
            oldest_state: states.iter().flatten().min().copied(),
            unreported: states.iter().filter(|since| since.is_none()).count(),
            open_first,
            keep_open,
            close,
        })
    }
}
