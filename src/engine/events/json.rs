//! A stored event as scripts and the hook get it: the public event JSON, and what people have done about it.

use anyhow::Result;
use serde::Serialize;

use crate::classify::EventJson;
use crate::engine::Engine;
use crate::engine::api::{EventRow, Explanation, Flag, Stamp};
use crate::event::{Event, EventType};

#[derive(Serialize)]
struct Stored<'a> {
    #[serde(flatten)]
    event: EventJson<'a>,
    provisional: bool,
    acknowledged: Option<Signed<'a>>,
    labels: Vec<Signed<'a>>,
    conflict: bool,
    flag: Option<Flag>,
    notes: Vec<Signed<'a>>,
    explained_by: Option<Explanation>,
}

#[derive(Serialize)]
struct Signed<'a> {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'a EventType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    user: &'a str,
    operator: Option<&'a str>,
    time: Option<String>,
}

fn signed(Stamp { who, when, .. }: &Stamp) -> Signed<'_> {
    Signed { kind: None, text: None, user: &who.user, operator: who.operator.as_deref(), time: when.rfc3339() }
}

pub fn event_json(engine: &Engine, row: &EventRow, event: &Event) -> Result<String> {
    let handling = &row.handling;
    let notes = handling.trail.iter().filter(|note| note.text.is_some());
    Ok(serde_json::to_string(&Stored {
        event: EventJson::new(event, &row.verdict),
        provisional: row.provisional,
        acknowledged: handling.acknowledged.as_ref().map(signed),
        labels: handling
            .labels
            .iter()
            .map(|label| Signed { kind: Some(&label.kind), ..signed(&label.stamp) })
            .collect(),
        conflict: handling.in_conflict(),
        flag: handling.flag,
        explained_by: engine.explanation(row)?,
        notes: notes.map(|note| Signed { text: note.text.as_deref(), ..signed(&note.stamp) }).collect(),
    })?)
}
