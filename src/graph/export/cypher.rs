//! The graph as a Cypher script for Neo4j.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::{Edge, Export, Node};
use crate::graph::Ontology;

/// Rows in one Cypher statement, and so in one transaction.
const BATCH: usize = 500;

/// `MERGE` throughout, so that running the script twice changes nothing.
pub fn write(Export { mut nodes, mut edges }: Export, ontology: &Ontology, out: &mut impl Write) -> io::Result<()> {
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
            "UNWIND [\n{}\n] AS row MATCH (a:Thing {{id: row[0]}}) MATCH (b:Thing {{id: row[1]}})",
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
