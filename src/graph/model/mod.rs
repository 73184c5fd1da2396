//! A grid model as its files give it, before it joins the graph.

mod apply;
mod cgmes;
mod rdf;
mod table;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use apply::{Applied, Problem};

use super::network::joined;
use super::{Kind, Ontology};
use crate::text::table::{MAX_EXPANDED, is_workbook, is_zip, unzip};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub items: Vec<Item>,
}

/// One piece of equipment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The name of its file, and its line there.
    pub place: (String, u64),
    /// CGMES's id. A table's row is known by its station and name.
    pub reference: Option<String>,
    pub station: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: Kind,
    pub kv: Option<f32>,
    pub nodes: Vec<String>,
    /// An open switch, or other equipment out of service.
    pub open: bool,
    pub tagged: bool,
    /// A switch whose two sides count as two buses even while it is closed.
    pub retained: bool,
    pub length_km: Option<f32>,
    pub load_mw: Option<f32>,
    pub rating_mw: Option<f32>,
}

impl Model {
    /// Reads tables, CGMES files and zip archives of either, as one model.
    pub fn read(mut files: Vec<(String, Vec<u8>)>, ontology: &Ontology) -> Result<Self> {
        let mut room = MAX_EXPANDED;
        // CGMES is often a zip of zipped profiles.
        for _ in 0..2 {
            for (name, bytes) in std::mem::take(&mut files) {
                if !is_zip(&bytes) || is_workbook(&bytes) {
                    files.push((name, bytes));
                    continue;
                }
                for (inner, bytes) in unzip(&bytes).with_context(|| format!("cannot read {name}"))? {
                    room = room
                        .checked_sub(bytes.len() as u64)
                        .with_context(|| format!("the archives expand to more than {} MB", MAX_EXPANDED >> 20))?;
                    files.extend((!inner.starts_with("__MACOSX")).then(|| (format!("{name}/{inner}"), bytes)));
                }
            }
        }
        let (documents, tables): (Vec<_>, Vec<_>) = files.iter().partition(|(_, bytes)| rdf::is_xml(bytes));
        let mut items = if documents.is_empty() { Vec::new() } else { cgmes::read(&documents)? };
        for (name, bytes) in tables {
            match table::read(name, bytes, ontology) {
                // A licence or a read-me that came with the CGMES files.
                Err(error) if !documents.is_empty() && error.is::<crate::text::table::NoHeader>() => {}
                read => items.extend(read?),
            }
        }
        ensure!(!items.is_empty(), "the grid model has no equipment");
        Ok(Self { items })
    }

    /// How many separate points there are once the closed switches are merged: CGMES's topological nodes.
    pub fn buses(&self) -> usize {
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        let mut links = Vec::new();
        for item in &self.items {
            let mut number = |node| {
                let next = numbers.len();
                *numbers.entry(node).or_insert(next)
            };
            let nodes: Vec<usize> = item.nodes.iter().map(|node| number(node.as_str())).collect();
            links.extend((item.kind.is_switch() && !item.open && !item.retained).then_some(nodes));
        }
        let groups = joined(numbers.len(), links.iter().map(Vec::as_slice));
        groups.into_iter().enumerate().filter(|(node, group)| node == group).count()
    }
}
