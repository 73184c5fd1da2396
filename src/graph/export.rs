//! The graph for other tools: GraphML, and a Cypher script for Neo4j.

use std::fmt::Write as _;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::plans::{Plan, Plans};
use super::{Case, Graph, Id, Kind, Ontology, Relation};
use crate::text::{Phrases, harmless};

/// Rows in one Cypher statement, and so in one transaction.
const BATCH: usize = 500;
const TEXTS: [&str; 12] =
    ["kind", "name", "station", "aliases", "state", "since", "time", "type", "cause", "handling", "facts", "event"];
const NUMBERS: [&str; 4] = ["kv", "length_km", "load_mw", "rating_mw"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Format {
    #[default]
    Graphml,
    Cypher,
}

struct Node {
    id: String,
    kind: Kind,
    texts: Vec<(&'static str, String)>,
    numbers: Vec<(&'static str, f32)>,
}

struct Edge {
    from: String,
    relation: Relation,
    to: String,
    /// The sentence that it came from.
    source: Option<String>,
}

fn entity_id(id: Id) -> String {
    format!("n{}", id.0)
}

impl Graph {
    pub fn export(
        &self,
        format: Format,
        ontology: &Ontology,
        plans: &Plans,
        phrases: &Phrases,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let (plan_nodes, plan_edges) = self.plans_used(plans, phrases);
        let nodes = self
            .ids()
            .map(|id| self.node(id))
            .chain(self.cases.iter().map(|case| self.case_node(case)))
            .chain(plan_nodes);
        let edges =
            self.ids().flat_map(|id| self.edges(id)).chain(self.cases.iter().flat_map(case_edges)).chain(plan_edges);
        match format {
            Format::Graphml => graphml(nodes, edges, out),
            Format::Cypher => cypher(nodes.collect(), edges.collect(), ontology, out),
        }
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
        Node { id: entity_id(id), kind: entity.kind, texts: filled(entity.kind, texts), numbers }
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
        Node { id: format!("e{}", case.id), kind: Kind::Event, texts: filled(Kind::Event, texts), numbers: Vec::new() }
    }

    /// The plan for each fault. A site's own also points at the equipment that it was the plan for.
    fn plans_used(&self, plans: &Plans, phrases: &Phrases) -> (Vec<Node>, Vec<Edge>) {
        let (mut used, mut edges, mut chosen) = (Vec::<Plan>::new(), Vec::new(), FxHashMap::default());
        let edge = |from, relation, to| Edge { from, relation, to, source: None };
        for case in self.cases.iter().filter(|case| case.alerts) {
            let number = *chosen.entry((&case.kind, case.station, case.equipment)).or_insert_with(|| {
                let plan = plans.plan(&case.kind, &self[case.station].name, &self[case.equipment].title(), phrases);
                let number = used.iter().position(|known| *known == plan).unwrap_or(used.len());
                edges.extend(
                    (!plan.generic).then(|| edge(format!("p{number}"), Relation::AppliesTo, entity_id(case.equipment))),
                );
                used.extend((number == used.len()).then_some(plan));
                number
            });
            edges.push(edge(format!("e{}", case.id), Relation::HandledBy, format!("p{number}")));
        }
        let node = |(number, plan): (usize, Plan)| {
            let texts = filled(Kind::Plan, [("name", Some(plan.title)), ("handling", Some(plan.steps.join("\n")))]);
            Node { id: format!("p{number}"), kind: Kind::Plan, texts, numbers: Vec::new() }
        };
        (used.into_iter().enumerate().map(node).collect(), edges)
    }

    /// A connection, which has no direction, is written once.
    fn edges(&self, id: Id) -> impl Iterator<Item = Edge> {
        let links =
            self.relations(id).into_iter().filter(move |link| link.relation != Relation::ConnectsTo || id < link.to);
        links.map(move |link| Edge {
            from: entity_id(id),
            relation: link.relation,
            to: entity_id(link.to),
            source: link.source.map(|source| self[source].name.clone()),
        })
    }
}

fn filled(kind: Kind, texts: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<(&'static str, String)> {
    let texts = texts.into_iter().filter_map(|(key, text)| Some((key, text.filter(|text| !text.is_empty())?)));
    [("kind", kind.id())].into_iter().chain(texts).collect()
}

fn case_edges(case: &Case) -> Vec<Edge> {
    let id = format!("e{}", case.id);
    let targets = [
        (Relation::HappenedTo, &[case.equipment][..]),
        (Relation::Opened, &case.breakers),
        (Relation::Shows, &case.phenomena),
        (Relation::CausedBy, case.cause.as_slice()),
    ];
    let edge = |from, relation, to| Edge { from, relation, to, source: None };
    let outward =
        targets.iter().flat_map(|(relation, ids)| ids.iter().map(|&to| edge(id.clone(), *relation, entity_id(to))));
    outward.chain(case.source.map(|source| edge(entity_id(source), Relation::Describes, id.clone()))).collect()
}

fn graphml(
    nodes: impl Iterator<Item = Node>,
    edges: impl Iterator<Item = Edge>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (keys, owner, kind) in
        [(&TEXTS[..], "node", "string"), (&NUMBERS, "node", "double"), (&["relation", "sentence"], "edge", "string")]
    {
        for key in keys {
            writeln!(out, r#"<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>"#)?;
        }
    }
    writeln!(out, r#"<graph id="gridtail" edgedefault="directed">"#)?;
    let data = |key: &str, text: &str| format!(r#"<data key="{key}">{}</data>"#, xml_text(text));
    for node in nodes {
        let numbers = node.numbers.iter().map(|(key, number)| data(key, &number.to_string()));
        let data: String = node.texts.iter().map(|(key, text)| data(key, text)).chain(numbers).collect();
        writeln!(out, r#"<node id="{}">{data}</node>"#, node.id)?;
    }
    for Edge { from, relation, to, source } in edges {
        let sentence = source.map(|source| data("sentence", &source)).unwrap_or_default();
        writeln!(out, r#"<edge source="{from}" target="{to}">{}{sentence}</edge>"#, data("relation", &relation.id()))?;
    }
    writeln!(out, "</graph>\n</graphml>")
}

/// XML has no way to write most control codes.
fn xml_text(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(harmless).collect();
    lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "?")
}

/// `MERGE` throughout, so that running the script twice changes nothing.
fn cypher(mut nodes: Vec<Node>, mut edges: Vec<Edge>, ontology: &Ontology, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "CREATE CONSTRAINT thing_id IF NOT EXISTS FOR (n:Thing) REQUIRE n.id IS UNIQUE;")?;
    nodes.sort_by_key(|node| node.kind);
    for batch in nodes.chunk_by(|a, b| a.kind == b.kind).flat_map(|same| same.chunks(BATCH)) {
        let row = |node: &Node| {
            let texts = node.texts.iter().map(|(key, text)| format!(", {key}: {}", cypher_text(text)));
            let numbers = node.numbers.iter().map(|(key, number)| format!(", {key}: {number:?}"));
            format!("  {{id: '{}'{}}}", node.id, texts.chain(numbers).collect::<String>())
        };
        let labels: String = ontology
            .lineage(batch[0].kind)
            .into_iter()
            .filter(|class| *class != "thing")
            .map(|class| format!(":{}", label(class)))
            .collect();
        let rows: Vec<String> = batch.iter().map(row).collect();
        writeln!(
            out,
            "UNWIND [\n{}\n] AS row MERGE (n:Thing {{id: row.id}}) SET n = row, n:Thing{labels};",
            rows.join(",\n")
        )?;
    }
    edges.sort_by_key(|edge| edge.relation);
    for batch in edges.chunk_by(|a, b| a.relation == b.relation).flat_map(|same| same.chunks(BATCH)) {
        let row = |edge: &Edge| {
            format!(
                "  ['{}', '{}', {}]",
                edge.from,
                edge.to,
                edge.source.as_deref().map_or("null".to_owned(), cypher_text)
            )
        };
        let rows: Vec<String> = batch.iter().map(row).collect();
        let relation = batch[0].relation.id().to_uppercase().replace('-', "_");
        writeln!(
            out,
            "UNWIND [\n{}\n] AS row MATCH (a:Thing {{id: row[0]}}), (b:Thing {{id: row[1]}})",
            rows.join(",\n")
        )?;
        writeln!(out, "MERGE (a)-[r:{relation}]->(b) SET r.sentence = row[2];")?;
    }
    Ok(())
}

/// `earth-switch` as `EarthSwitch`.
fn label(class: &str) -> String {
    let words = class.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// Neo4j expands `\u0027` before it finds a string's end, so a backslash is never left in front of a `u`.
fn cypher_text(text: &str) -> String {
    let mut quoted = String::from("'");
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\\' if matches!(characters.peek(), Some('u' | 'U')) => quoted += "\\\\' + '",
            '\\' | '\'' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            _ if c.is_control() => drop(write!(quoted, "\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "'"
}
