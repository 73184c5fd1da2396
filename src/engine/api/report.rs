//! A shift handover or a fault's report.

use serde::{Deserialize, Serialize};

use crate::event::EventId;
use crate::text::harmless;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Topic {
    /// `until` is not included. With neither time: the last twelve hours that the store has lines for.
    Shift {
        since: Option<i64>,
        until: Option<i64>,
        stations: Vec<String>,
    },
    Fault(EventId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub title: String,
    pub sections: Vec<Section>,
}

/// A table, or with no columns a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub heading: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Section {
    pub fn list(heading: &str, items: impl IntoIterator<Item = String>) -> Self {
        Self {
            heading: heading.to_owned(),
            columns: Vec::new(),
            rows: items.into_iter().map(|item| vec![item]).collect(),
        }
    }
}

/// Text from a log or a note stays text: it makes no link, picture, HTML or table cell.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for c in harmless(text).chars() {
        if matches!(c, '\\' | '|' | '<' | '[' | '*' | '_' | '`' | '~' | '&') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A plan's step keeps its box, as in a task list.
fn item(text: &str) -> String {
    let (tick, rest) = text.split_at(if text.starts_with("[ ] ") || text.starts_with("[x] ") { 4 } else { 0 });
    format!("- {tick}{}", literal(rest))
}

impl Report {
    pub fn markdown(&self) -> String {
        let table_row = |cells: &[String]| {
            format!("| {} |", cells.iter().map(|cell| literal(cell)).collect::<Vec<_>>().join(" | "))
        };
        let mut lines = vec![format!("# {}", literal(&self.title))];
        for Section { heading, columns, rows } in &self.sections {
            lines.push(format!("\n## {}\n", literal(heading)));
            if columns.is_empty() {
                lines.extend(rows.iter().map(|row| item(&row.join(" "))));
            } else {
                lines.extend([table_row(columns), format!("|{}", " --- |".repeat(columns.len()))]);
                lines.extend(rows.iter().map(|row| table_row(row)));
            }
        }
        lines.join("\n")
    }
}
