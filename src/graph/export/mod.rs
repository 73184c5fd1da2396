//! The graph for other tools: GraphML, a Cypher script for Neo4j, and JSON Lines.

mod cypher;
mod graphml;

use std::fmt;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::plans::{Plan, Plans};
use super::push::rounded;
use super::{Case, Graph, Id, Kind, Ontology, Relation};
use crate::event::EventId;
use crate::text::Phrases;

const NUMBERS: [&str; 4] = ["kv", "length_km", "load_mw", "rating_mw"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Format {
    Graphml,
    Cypher,
    Json,
}

struct Node {
    id: Key,
    kind: Kind,
    texts: Vec<(&'static str, String)>,
    numbers: Vec<(&'static str, f32)>,
}

struct Edge {
    from: Key,
    relation: Relation,
    to: Key,
    /// The sentence that it came from.
    source: Option<String>,
}

#[derive(Clone, Copy)]
enum Key {
    Entity(Id),
    Event(EventId),
    Plan(usize),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Entity(id) => write!(f, "n{}", id.0),
            Self::Event(id) => write!(f, "e{id}"),
            Self::Plan(number) => write!(f, "p{number}"),
        }
    }
}

/// A copy, so that the graph is free again while it is written out.
pub struct Export {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Export {
    pub fn write(self, format: Format, ontology: &Ontology, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Graphml => graphml::write(self, out),
            Format::Cypher => cypher::write(self, ontology, out),
            Format::Json => self.json(out),
        }
    }

    fn json(self, out: &mut impl Write) -> io::Result<()> {
        for Node { id, texts, numbers, .. } in self.nodes {
            let mut node = json!({ "id": id.to_string() });
            texts.into_iter().for_each(|(key, text)| node[key] = text.into());
            numbers.into_iter().for_each(|(key, number)| node[key] = rounded(number).into());
            writeln!(out, "{node}")?;
        }
        self.edges.into_iter().try_for_each(|Edge { from, relation, to, source }| {
            let (from, to) = (from.to_string(), to.to_string());
            writeln!(out, "{}", json!({ "from": from, "relation": relation.id(), "to": to, "sentence": source }))
        })
    }
}

impl Graph {
    pub fn export(&self, plans: &Plans, phrases: &Phrases) -> Export {
        let (plan_nodes, plan_edges) = self.plans_used(plans, phrases);
        let nodes = self.ids().map(|id| self.node(id)).chain(self.cases.copies().map(|case| self.case_node(&case)));
        let edges =
            self.ids().flat_map(|id| self.edges(id)).chain(self.cases.copies().flat_map(|case| case_edges(&case)));
        Export { nodes: nodes.chain(plan_nodes).collect(), edges: edges.chain(plan_edges).collect() }
    }

    fn node(&self, id: Id) -> Node {
        let entity = &self[id];
        let facts: Vec<String> = entity.facts.iter().map(|(key, value)| format!("{key}: {value}")).collect();
        let state = entity.state();
        let texts = [
            ("name", Some(entity.name.clone())),
            ("station", entity.station.map(|station| self[station].name.clone())),
            ("aliases", Some(entity.aliases.join("|"))),
            ("state", state.map(|state| if state.open { "open" } else { "closed" }.to_owned())),
            ("since", state.and_then(|state| state.since?.rfc3339())),
            ("facts", Some(facts.join("\n"))),
        ];
        let wiring = entity.wiring.clone().unwrap_or_default();
        let numbers = NUMBERS.into_iter().zip([entity.kv, wiring.length_km, wiring.load_mw, wiring.rating_mw]);
        let numbers = numbers.filter_map(|(key, number)| Some((key, number?))).collect();
        Node { id: Key::Entity(id), kind: entity.kind, texts: filled(entity.kind, texts), numbers }
    }

    fn case_node(&self, case: &Case) -> Node {
        let texts = [
            ("name", Some(self.label(case.equipment))),
            ("event", Some(case.id.to_string())),
            ("station", Some(self[case.station].name.clone())),
            ("time", case.time.rfc3339()),
            ("type", Some(case.kind.to_string())),
            ("cause", case.closing.as_ref().map(|closing| closing.cause.clone())),
            ("handling", case.closing.as_ref().map(|closing| closing.handling.clone())),
        ];
        Node { id: Key::Event(case.id), kind: Kind::Event, texts: filled(Kind::Event, texts), numbers: Vec::new() }
    }

    /// The plan for each fault. A site's own also points at the equipment that it was the plan for.
    fn plans_used(&self, plans: &Plans, phrases: &Phrases) -> (Vec<Node>, Vec<Edge>) {
        let (mut used, mut edges, mut chosen) = (Vec::<Plan>::new(), Vec::new(), FxHashMap::default());
        let edge = |from, relation, to| Edge { from, relation, to, source: None };
        for case in self.cases.faults() {
            let number = *chosen.entry((&case.kind, case.station, case.equipment)).or_insert_with(|| {
                let plan = plans.plan(&case.kind, &self[case.station].name, &self[case.equipment].title(), phrases);
                let number = used.iter().position(|known| *known == plan).unwrap_or(used.len());
                edges.extend(
                    (!plan.generic).then(|| edge(Key::Plan(number), Relation::AppliesTo, Key::Entity(case.equipment))),
                );
                used.extend((number == used.len()).then_some(plan));
                number
            });
            edges.push(edge(Key::Event(case.id), Relation::HandledBy, Key::Plan(number)));
        }
        let node = |(number, plan): (usize, Plan)| {
            let texts = filled(Kind::Plan, [("name", Some(plan.title)), ("handling", Some(plan.steps.join("\n")))]);
            Node { id: Key::Plan(number), kind: Kind::Plan, texts, numbers: Vec::new() }
        };
        (used.into_iter().enumerate().map(node).collect(), edges)
    }

    /// A connection, which has no direction, is written once.
    fn edges(&self, id: Id) -> impl Iterator<Item = Edge> {
        let links =
            self.relations(id).into_iter().filter(move |link| link.relation != Relation::ConnectsTo || id < link.to);
        links.map(move |link| Edge {
            from: Key::Entity(id),
            relation: link.relation,
            to: Key::Entity(link.to),
            source: link.source.map(|source| self[source].name.clone()),
        })
    }
}

fn filled(kind: Kind, texts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<(&'static str, String)> {
    let texts = texts.into_iter().filter_map(|(key, text)| Some((key, text.filter(|text| !text.is_empty())?)));
    [("kind", kind.id())].into_iter().chain(texts).collect()
}

fn case_edges(case: &Case) -> Vec<Edge> {
    let id = Key::Event(case.id);
    let targets = [
        (Relation::HappenedTo, &[case.equipment][..]),
        (Relation::Opened, &case.breakers),
        (Relation::Shows, &case.phenomena),
        (Relation::CausedBy, case.cause.as_slice()),
    ];
    let edge = |from, relation, to| Edge { from, relation, to, source: None };
    let outward = targets.iter().flat_map(|(relation, ids)| ids.iter().map(|&to| edge(id, *relation, Key::Entity(to))));
    outward.chain(case.source.map(|source| edge(Key::Entity(source), Relation::Describes, id))).collect()
}
