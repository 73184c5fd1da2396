//! The graph as GraphML.

use std::io::{self, Write};

use super::{Edge, Export, NUMBERS};
use crate::text::harmless;

const TEXTS: [&str; 12] =
    ["kind", "name", "station", "aliases", "state", "since", "time", "type", "cause", "handling", "facts", "event"];

pub fn write(Export { nodes, edges }: Export, out: &mut impl Write) -> io::Result<()> {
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
