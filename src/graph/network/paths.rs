//! What feeds what, and the way from one place to another through closed switches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Node;
use super::supply::{Fed, Tree};
use crate::graph::{Graph, Id, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    /// The fewest lines and transformers, and then the fewest switches.
    Hops,
    /// The fewest kilometres of line. A line of unknown length counts as none.
    Length,
}

/// Empty where there is no way through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub steps: Vec<Id>,
    pub km: f32,
}

impl Graph {
    /// `None` for what is not in the grid model. A station is live while any of its equipment is.
    pub fn is_live(&self, id: Id) -> Option<bool> {
        let network = self.network();
        Some(self.ends(id)?.into_iter().any(|part| network.supply().of(network, part) != Fed::Not))
    }

    /// From the nearest source to the equipment, or to the station's first bus.
    pub fn supply_path(&self, id: Id) -> Option<Path> {
        let (network, ends) = (self.network(), self.ends(id)?);
        let tree = network.tree();
        let mut at_end = vec![None; network.node_count];
        for &end in ends.iter().filter(|&&end| network.closed[end.index()] || network.kind(end).is_switch()) {
            network.nodes(end).iter().for_each(|&node| at_end[node] = Some(end));
        }
        let reached = tree.order.iter().find_map(|&node| Some((node, at_end[node]?)));
        Some(reached.map(|(node, end)| self.traced(tree, node, end)).unwrap_or_default())
    }

    pub fn path(&self, from: Id, to: Id, by: By) -> Option<Path> {
        let (network, starts, ends) = (self.network(), self.ends(from)?, self.ends(to)?);
        let cost = |id: Id| {
            let metres =
                self[id].wiring.as_ref().and_then(|wiring| wiring.length_km).map_or(0, |km| (km * 1000.0) as u64);
            let hop = u64::from(!network.kind(id).is_switch());
            if by == By::Hops { [hop, 1, metres] } else { [metres, hop, 1] }
        };
        let mut tree = Tree { via: vec![None; network.node_count], order: Vec::new() };
        let roots =
            starts.iter().flat_map(|&id| network.nodes(id).iter().map(move |&node| Reverse(([0; 3], node, id, None))));
        let mut queue: BinaryHeap<_> = roots.collect();
        while let Some(Reverse((far, node, through, before))) = queue.pop() {
            if tree.via[node].is_some() {
                continue;
            }
            tree.via[node] = Some((through, before));
            if let Some(&end) = network.attached(node).iter().find(|id| ends.contains(id)) {
                return Some(self.traced(&tree, node, end));
            }
            for &id in network.attached(node).iter().filter(|id| network.closed[id.index()]) {
                let ahead = network.nodes(id).iter().filter(|&&next| tree.via[next].is_none());
                queue.extend(ahead.map(|&next| {
                    let step = cost(id);
                    Reverse(([0, 1, 2].map(|part| step[part].saturating_add(far[part])), next, id, Some(node)))
                }));
            }
        }
        Some(Path::default())
    }

    /// What takes its supply through this: all that depends on it, and all whose shortest supply path it lies on.
    pub fn feeds(&self, id: Id) -> Option<Vec<Id>> {
        let (network, parts) = (self.network(), self.parts(id)?);
        let tree = network.tree();
        let (before, mut below) = (network.supply(), vec![false; network.node_count]);
        let after = before.without(network, &self.taken_out(&parts));
        let mut is_part = vec![false; network.kinds.len()];
        for &part in &parts {
            is_part[part.index()] = true;
            network
                .nodes(part)
                .iter()
                .for_each(|&node| below[node] |= network.kind(part) == Kind::Bus && tree.via[node].is_some());
        }
        for &node in &tree.order {
            let on_path = tree.via[node]
                .is_some_and(|(via, before)| is_part[via.index()] || before.is_some_and(|before| below[before]));
            below[node] |= on_path || after.at(node) < before.at(node);
        }
        let fed = |&other: &Id| network.closed[other.index()] && network.nodes(other).iter().all(|&node| below[node]);
        Some(network.wired().filter(|&other| other != id && !network.kind(other).supplies()).filter(fed).collect())
    }

    /// Where a path to it may end: a station's buses if it has any, and otherwise its parts.
    fn ends(&self, id: Id) -> Option<Vec<Id>> {
        let parts = self.parts(id)?;
        let buses: Vec<Id> = parts.iter().copied().filter(|&part| self[part].kind == Kind::Bus).collect();
        Some(if buses.is_empty() { parts } else { buses })
    }

    fn traced(&self, tree: &Tree, node: Node, end: Id) -> Path {
        let network = self.network();
        let mut steps = vec![end];
        for (node, through) in tree.back_from(node) {
            steps.extend(network.attached(node).iter().filter(|&&id| network.kind(id) == Kind::Bus));
            steps.push(through);
        }
        steps.reverse();
        steps.dedup();
        let km = steps.iter().filter_map(|&id| self[id].wiring.as_ref()?.length_km).fold(0.0, |sum, km| sum + km);
        Path { steps, km }
    }
}
