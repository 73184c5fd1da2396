//! Connectivity: the grid model's equipment as a network of nodes, with its switches as they now stand.

mod bays;
mod closing;
mod holds;
mod loading;
mod outage;
mod paths;
mod supply;
mod ties;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use outage::{Cause, Outage};
pub use paths::{By, Path};
pub use ties::{Refusal, Refused, Tie};

use super::{Graph, Id, Kind};
use supply::{Supply, Tree};

type Node = usize;

/// Lists laid end to end, which a walk of the whole grid reads far faster than the entities themselves.
struct Lists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    fn new(count: usize, pairs: &[(usize, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.iter().for_each(|&(list, _)| starts[list + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        let (mut next, mut items): (_, Vec<T>) = (starts.clone(), pairs.iter().map(|&(_, item)| item).collect());
        for &(list, item) in pairs {
            items[next[list]] = item;
            next[list] += 1;
        }
        Self { starts, items }
    }

    /// Entities made after the network have no wiring, and so no list.
    fn of(&self, list: usize) -> &[T] {
        self.starts.get(list..list + 2).map_or(&[], |bounds| &self.items[bounds[0]..bounds[1]])
    }
}

pub(super) struct Network {
    node_count: usize,
    nodes: Lists<Node>,
    attached: Lists<Id>,
    kinds: Vec<Kind>,
    /// By entity: a closed switch, or other equipment in service.
    closed: Vec<bool>,
    /// Sources, generators and injections.
    supplies: Vec<Id>,
    /// By entity, in megawatts: what a load takes, and the most that a generator gives.
    power: Vec<f32>,
    /// By node: whether a bus or a source stands on it.
    hubs: Vec<bool>,
    /// By node: the separate grid that it belongs to, were every switch closed.
    systems: Vec<Node>,
    /// These two hold until a switch moves.
    supply: OnceLock<Supply>,
    tree: OnceLock<Tree>,
}

impl Network {
    fn new(graph: &Graph) -> Self {
        let mut numbers: FxHashMap<u64, Node> = FxHashMap::default();
        let (mut pairs, mut supplies) = (Vec::new(), Vec::new());
        let mut closed = vec![false; graph.entities.len()];
        let mut power = vec![0.0; graph.entities.len()];
        for (id, wiring) in graph.ids().filter_map(|id| Some((id, graph[id].wiring.as_ref()?))) {
            closed[id.index()] = !graph[id].state().map_or(wiring.normally_open, |state| state.open);
            power[id.index()] = match graph[id].kind {
                Kind::Load => wiring.load_mw.unwrap_or(0.0),
                _ => wiring.rating_mw.unwrap_or(f32::INFINITY),
            };
            supplies.extend(graph[id].kind.supplies().then_some(id));
            for &node in &wiring.nodes {
                let next = numbers.len();
                pairs.push((id.index(), *numbers.entry(node).or_insert(next)));
            }
        }
        let kinds: Vec<Kind> = graph.entities.iter().map(|entity| entity.kind).collect();
        let mut hubs = vec![false; numbers.len()];
        pairs.iter().for_each(|&(index, node)| hubs[node] |= matches!(kinds[index], Kind::Bus | Kind::Source));
        let by_node: Vec<(usize, Id)> = pairs.iter().map(|&(index, node)| (node, Id(index as u32))).collect();
        let (nodes, attached) = (Lists::new(kinds.len(), &pairs), Lists::new(numbers.len(), &by_node));
        let node_count = numbers.len();
        let (systems, supply, tree) = <_>::default();
        let mut network =
            Self { node_count, nodes, attached, kinds, closed, supplies, power, hubs, systems, supply, tree };
        network.systems = network.groups(&vec![true; network.kinds.len()]);
        network
    }

    pub fn set_closed(&mut self, switch: Id, closed: bool) {
        if let Some(state) = self.closed.get_mut(switch.index()).filter(|state| **state != closed) {
            *state = closed;
            (self.supply, self.tree) = <_>::default();
        }
    }

    fn supply(&self) -> &Supply {
        self.supply.get_or_init(|| Supply::new(self, self.closed.clone()))
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::of_supply(self, &self.closed))
    }

    fn nodes(&self, id: Id) -> &[Node] {
        self.nodes.of(id.index())
    }

    fn attached(&self, node: Node) -> &[Id] {
        self.attached.of(node)
    }

    fn kind(&self, id: Id) -> Kind {
        self.kinds[id.index()]
    }

    fn wired(&self) -> impl Iterator<Item = Id> {
        (0..self.kinds.len() as u32).map(Id).filter(|&id| !self.nodes(id).is_empty())
    }

    /// For each node, one node that stands for all those joined to it through `closed` equipment.
    fn groups(&self, closed: &[bool]) -> Vec<Node> {
        let conducting = (0..closed.len()).filter(|&index| closed[index]);
        joined(self.node_count, conducting.map(|index| self.nodes.of(index)))
    }

    /// Walks out from `start`. Gives the nodes reached, nearest first, and all that stands on those that `opens` lets it look at.
    fn spread(
        &self,
        start: &[Node],
        opens: impl Fn(Node) -> bool,
        crosses: impl Fn(Id) -> bool,
    ) -> (Vec<Node>, Vec<Id>) {
        let (mut nodes, mut met) = (start.to_vec(), Vec::new());
        let mut seen_nodes: rustc_hash::FxHashSet<Node> = start.iter().copied().collect();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            for &id in self.attached(node).iter().filter(|&&id| opens(node) && seen.insert(id)) {
                met.push(id);
                nodes.extend(self.nodes(id).iter().filter(|&&node| crosses(id) && seen_nodes.insert(node)));
            }
        }
        (nodes, met)
    }
}

/// Union-find: for each of `count` nodes, the lowest node that the `links` join it to.
pub(super) fn joined<'a>(count: usize, links: impl Iterator<Item = &'a [usize]>) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..count).collect();
    for pair in links.flat_map(|nodes| nodes.windows(2)) {
        let [a, b] = [pair[0], pair[1]].map(|mut node| {
            while parents[node] != node {
                parents[node] = parents[parents[node]];
                node = parents[node];
            }
            node
        });
        parents[a.max(b)] = a.min(b);
    }
    (0..count).for_each(|node| parents[node] = parents[parents[node]]);
    parents
}

impl Graph {
    fn network(&self) -> &Network {
        self.network.get_or_init(|| Network::new(self))
    }

    /// The modelled equipment that an id stands for: itself, or a station's plant.
    /// The feeders listed under a station are outside its fence, unless it has no bus to draw the fence at.
    fn parts(&self, id: Id) -> Option<Vec<Id>> {
        let mut parts = if self[id].kind == Kind::Station { self.members(id).to_vec() } else { vec![id] };
        parts.retain(|&part| !self.network().nodes(part).is_empty());
        if self[id].kind == Kind::Station {
            let has_bus = parts.iter().any(|&part| self[part].kind == Kind::Bus);
            let is_plant = |kind: Kind| !kind.is_switch() && !matches!(kind, Kind::Line | Kind::Load | Kind::Device);
            parts.retain(|&part| if has_bus { is_plant(self[part].kind) } else { self.stations_of(part).len() == 1 });
        }
        (!parts.is_empty()).then_some(parts)
    }

    /// What shares a node with it. Equipment on a bus is joined to the bus, and not to all else that is.
    pub fn joined_to(&self, id: Id) -> Vec<Id> {
        if self[id].wiring.is_none() {
            return Vec::new();
        }
        let network = self.network();
        let mut joined = Vec::new();
        for attached in network.nodes(id).iter().map(|&node| network.attached(node)) {
            let bus = attached.iter().copied().find(|&other| network.kind(other) == Kind::Bus);
            joined.extend(
                attached.iter().filter(|&&other| other != id && bus.is_none_or(|bus| bus == id || bus == other)),
            );
        }
        joined.sort_unstable();
        joined.dedup();
        joined
    }

    /// Its own station and, for a line, each one that it reaches.
    pub fn stations_of(&self, id: Id) -> Vec<Id> {
        let mut stations: Vec<Id> = self[id].station.into_iter().collect();
        if self[id].kind == Kind::Line {
            for other in self.joined_to(id).into_iter().filter(|&other| self[other].kind != Kind::Line) {
                stations.extend(self[other].station.filter(|station| !stations.contains(station)));
            }
        }
        stations
    }

    /// The modelled equipment that no source or generator could reach, whatever was closed.
    pub(super) fn unreachable(&self) -> Vec<Id> {
        let network = self.network();
        let system = |id: Id| network.nodes(id).first().map(|&node| network.systems[node]);
        let supplied: rustc_hash::FxHashSet<_> = network.supplies.iter().map(|&id| system(id)).collect();
        network.wired().filter(|&id| !supplied.contains(&system(id))).collect()
    }
}
