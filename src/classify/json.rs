//! An event as commands print it and the hook receives it.

use serde::Serialize;

use super::{DecidedBy, Verdict};
use crate::event::{Event, EventType};

#[derive(Serialize)]
pub struct EventJson<'a> {
    id: String,
    time: Option<String>,
    station: &'a str,
    equipment: &'a str,
    breakers: &'a [String],
    #[serde(rename = "type")]
    kind: &'a EventType,
    confidence: f32,
    decided_by: DecidedBy,
    model_type: &'a EventType,
    alerts: bool,
    needs_review: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stuck: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    chatter: Option<u32>,
    alarms: Vec<AlarmJson<'a>>,
}

#[derive(Serialize)]
struct AlarmJson<'a> {
    time: Option<String>,
    text: &'a str,
    status: &'a str,
}

impl<'a> EventJson<'a> {
    pub fn new(event: &'a Event, verdict: &'a Verdict) -> Self {
        let alarms = event.alarms.iter();
        Self {
            id: event.id.to_string(),
            time: event.time.rfc3339(),
            station: &event.station,
            equipment: &event.equipment,
            breakers: &event.breakers,
            kind: &verdict.kind,
            confidence: (verdict.confidence * 1000.0).round() / 1000.0,
            decided_by: verdict.decided_by,
            model_type: &verdict.model_type,
            alerts: verdict.alerts,
            needs_review: verdict.needs_review,
            stuck: &event.stuck,
            chatter: Some(event.chatter).filter(|openings| *openings > 0),
            alarms: alarms
                .map(|line| AlarmJson { time: line.time.rfc3339(), text: &line.point.text, status: &line.point.status })
                .collect(),
        }
    }
}
