//! How much load each line and transformer carries, taking every load along its shortest supply path.
//!
//! That is exact for a radial grid. In a meshed one it is an estimate, and no load flow.

use rustc_hash::FxHashMap;

use super::Node;
use super::supply::Tree;
use super::ties::Route;
use crate::graph::{Graph, Id, Kind};

pub(super) struct Loading {
    closed: Vec<bool>,
    tree: Tree,
    /// By entity, in megawatts.
    carried: Vec<f32>,
}

impl Loading {
    pub fn new(graph: &Graph, closed: &[bool]) -> Self {
        let network = graph.network();
        let tree = Tree::of_supply(network, closed);
        let (mut below, mut carried) = (vec![0.0; network.node_count], vec![0.0; closed.len()]);
        for load in network.wired().filter(|&id| network.kind(id) == Kind::Load && closed[id.index()]) {
            below[network.nodes(load)[0]] += network.power[load.index()];
        }
        for &node in tree.order.iter().rev() {
            let Some((through, before)) = tree.via[node] else { continue };
            carried[through.index()] += below[node];
            if let Some(before) = before {
                below[before] += below[node];
            }
        }
        Self { closed: closed.to_vec(), tree, carried }
    }

    /// The lines and transformers that carry more than their rating, and by how much.
    pub fn overloads(&self, graph: &Graph) -> Vec<(Id, f32)> {
        let network = graph.network();
        let over = network.wired().map(|id| (id, self.carried[id.index()] - network.power[id.index()]));
        over.filter(|&(id, by)| by > 0.001 && matches!(network.kind(id), Kind::Line | Kind::Transformer)).collect()
    }

    /// All that stands between a node and the transformer or source that feeds it.
    pub fn feeding(&self, graph: &Graph, node: Node) -> Vec<Id> {
        let (network, mut found) = (graph.network(), Vec::new());
        for (node, through) in self.tree.back_from(node) {
            found.extend(network.attached(node).iter().filter(|&&id| network.kind(id) == Kind::Bus).chain([&through]));
            if network.kind(through) == Kind::Transformer {
                break;
            }
        }
        found
    }

    /// The rated equipment that would have the least room left if the route picked up these loads, and that room.
    pub fn tightest(&mut self, graph: &Graph, route: &Route, loads: &[Id]) -> Option<(Id, f32)> {
        let (network, &(tie, live)) = (graph.network(), route.last()?);
        let known = self.tree.order.len();
        route.iter().for_each(|(switch, _)| self.closed[switch.index()] = true);
        let behind = network.nodes(tie).iter().map(|&node: &Node| (node, tie, Some(live)));
        self.tree.grow(network, &self.closed, behind);
        let mut added: FxHashMap<Id, f32> = FxHashMap::default();
        for &load in loads {
            for (_, through) in self.tree.back_from(network.nodes(load)[0]) {
                *added.entry(through).or_default() += graph.megawatts(&[load]);
            }
        }
        route.iter().for_each(|(switch, _)| self.closed[switch.index()] = false);
        self.tree.order.drain(known..).for_each(|node| self.tree.via[node] = None);
        let room = |(id, added): (Id, f32)| {
            Some((id, graph[id].wiring.as_ref()?.rating_mw? - self.carried[id.index()] - added))
        };
        added.into_iter().filter_map(room).min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
    }
}
