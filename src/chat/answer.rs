//! What the chat says: a few sentences, and rows that lead to events and entities.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::event::EventId;
use crate::graph::Id;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The answer itself, which is also what is spoken.
    pub text: String,
    /// `None` when the question was declined.
    pub intent: Option<String>,
    pub shape: Shape,
    /// One for each cell of a row.
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
    /// How many things the rows stand for. A long list is cut.
    pub total: usize,
    /// What the answer rests on: names that were guessed, gaps in the logs, verdicts that nobody has reviewed.
    pub notes: Vec<String>,
    /// What may be asked, or said in reply, instead.
    pub suggestions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Table,
    /// Each row has a `count`.
    Bars,
    /// The rows are steps from one place to another.
    Path,
    /// The rows are instructions, in order.
    Steps,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    /// For people: each column's key and text.
    pub cells: Vec<(String, String)>,
    /// For scripts, beside `name`.
    pub fields: Map<String, Value>,
    pub target: Option<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Event(EventId),
    Entity(Id),
}

impl Answer {
    pub(super) fn new(text: String, shape: Shape, rows: Vec<Row>) -> Self {
        Self { text, shape, total: rows.len(), rows, ..Self::default() }
    }

    pub(super) fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// As `gridtail ask --json` prints it.
    pub fn json(&self) -> Value {
        let row = |row: &Row| {
            let mut fields = row.fields.clone();
            fields.insert("name".into(), row.name.as_str().into());
            Value::Object(fields)
        };
        let lines: Vec<&str> = [&self.text].into_iter().chain(&self.notes).map(String::as_str).collect();
        let rows: Vec<Value> = self.rows.iter().map(row).collect();
        json!({
            "answer": lines.join("\n"),
            "intent": self.intent,
            "rows": rows,
            "total": self.total,
            "suggestions": self.suggestions,
        })
    }
}

impl Row {
    pub(super) fn new(name: impl Into<String>, target: Option<Target>) -> Self {
        Self { name: name.into(), target, ..Self::default() }
    }

    /// A column that people and scripts read alike.
    pub(super) fn cell(self, key: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        self.field(key, text.as_str()).shown(key, text)
    }

    pub(super) fn shown(mut self, key: &str, text: impl Into<String>) -> Self {
        self.cells.push((key.to_owned(), text.into()));
        self
    }

    pub(super) fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    pub fn count(&self) -> u64 {
        self.fields.get("count").and_then(Value::as_u64).unwrap_or(0)
    }
}
