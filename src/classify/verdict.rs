//! What gridtail says that an event was.

use serde::{Deserialize, Serialize};

use crate::event::EventType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub kind: EventType,
    pub confidence: f32,
    pub decided_by: DecidedBy,
    /// What the network alone said.
    pub model_type: EventType,
    /// The network's likeliest types, best first.
    pub likeliest: Vec<(EventType, f32)>,
    /// What the rules alone said, where one had all its necessary signals.
    pub rule_type: Option<EventType>,
    /// A fault, or `unknown` with any sign of a trip.
    pub alerts: bool,
    /// The network and the rules disagree, or the confidence is low.
    pub needs_review: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecidedBy {
    Model,
    Rule,
    Memory,
    Operator,
}
