//! Which nodes have supply under a set of switch states, and by which way it reaches them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Network, Node};
use crate::graph::{Id, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fed {
    Not,
    /// Cut off from the main grid, with a generator of its own.
    Island,
    Grid,
}

pub(super) struct Supply {
    /// By entity.
    pub closed: Vec<bool>,
    /// By node: the node that stands for all those joined to it.
    pub groups: Vec<Node>,
    by_group: Vec<Fed>,
}

impl Supply {
    /// The main grid is whatever a source reaches. In a system that has only generators, it is the largest part.
    pub fn new(network: &Network, closed: Vec<bool>) -> Self {
        let groups = network.groups(&closed);
        let mut sizes = vec![0_u32; groups.len()];
        groups.iter().for_each(|&group| sizes[group] += 1);
        let mut by_group = vec![Fed::Not; groups.len()];
        let mut largest: FxHashMap<Node, Node> = FxHashMap::default();
        let terminals = || network.supplies.iter().filter_map(|&id| Some((id, *network.nodes(id).first()?)));
        for (id, node) in terminals().filter(|&(id, _)| closed[id.index()]) {
            let group = groups[node];
            by_group[group] =
                by_group[group].max(if network.kind(id) == Kind::Source { Fed::Grid } else { Fed::Island });
            let best = largest.entry(network.systems[node]).or_insert(group);
            if sizes[group] > sizes[*best] {
                *best = group;
            }
        }
        for (_, node) in terminals().filter(|&(id, _)| network.kind(id) == Kind::Source) {
            largest.remove(&network.systems[node]);
        }
        largest.into_values().for_each(|group| by_group[group] = Fed::Grid);
        // An island whose load is more than its generators can give does not last.
        let mut spare: FxHashMap<Node, f32> = FxHashMap::default();
        for (id, node) in terminals().filter(|&(id, node)| closed[id.index()] && by_group[groups[node]] == Fed::Island)
        {
            *spare.entry(groups[node]).or_default() += network.power[id.index()];
        }
        let loads = (!spare.is_empty()).then(|| network.wired()).into_iter().flatten();
        for load in loads.filter(|&id| network.kind(id) == Kind::Load && closed[id.index()]) {
            spare.entry(groups[network.nodes(load)[0]]).and_modify(|spare| *spare -= network.power[load.index()]);
        }
        spare.into_iter().filter(|&(_, spare)| spare < 0.0).for_each(|(group, _)| by_group[group] = Fed::Not);
        Self { closed, groups, by_group }
    }

    /// The same, with these switches opened or this equipment taken out.
    pub fn without(&self, network: &Network, ids: &[Id]) -> Self {
        let mut closed = self.closed.clone();
        ids.iter().for_each(|id| closed[id.index()] = false);
        Self::new(network, closed)
    }

    pub fn at(&self, node: Node) -> Fed {
        self.by_group[self.groups[node]]
    }

    /// A switch is live if either side is, and other equipment only while it is in service.
    pub fn of(&self, network: &Network, id: Id) -> Fed {
        let nodes = network.nodes(id).iter().filter(|_| self.closed[id.index()] || network.kind(id).is_switch());
        nodes.map(|&node| self.at(node)).max().unwrap_or(Fed::Not)
    }
}

/// The shortest way to each node from the nearest root.
pub(super) struct Tree {
    /// By node: the equipment that it is reached through, and the node before that, which a root lacks.
    pub via: Vec<Option<(Id, Option<Node>)>>,
    /// Nearest first.
    pub order: Vec<Node>,
}

impl Tree {
    /// From the sources, and from the generators where no source reaches.
    pub fn of_supply(network: &Network, closed: &[bool]) -> Self {
        let mut tree = Self { via: vec![None; network.node_count], order: Vec::new() };
        for sources in [true, false] {
            let roots = network
                .supplies
                .iter()
                .filter(|&&id| closed[id.index()] && (network.kind(id) == Kind::Source) == sources);
            tree.grow(
                network,
                closed,
                roots.flat_map(|&id| network.nodes(id).iter().map(move |&node| (node, id, None))),
            );
        }
        tree
    }

    /// Reaches each root node through its equipment, and goes on from there.
    pub fn grow(&mut self, network: &Network, closed: &[bool], roots: impl Iterator<Item = (Node, Id, Option<Node>)>) {
        let mut queue: VecDeque<_> = roots.collect();
        while let Some((node, through, before)) = queue.pop_front() {
            if self.via[node].is_none() {
                self.via[node] = Some((through, before));
                self.order.push(node);
                for &id in network.attached(node).iter().filter(|id| closed[id.index()]) {
                    let ahead = network.nodes(id).iter().filter(|&&next| self.via[next].is_none());
                    queue.extend(ahead.map(|&next| (next, id, Some(node))));
                }
            }
        }
    }

    /// Each node from this one back to its root, with the equipment that it is reached through.
    pub fn back_from(&self, node: Node) -> impl Iterator<Item = (Node, Id)> {
        let nodes = std::iter::successors(Some(node), |&node| self.via[node]?.1);
        nodes.filter_map(|node| Some((node, self.via[node]?.0)))
    }
}
