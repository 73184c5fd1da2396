//! What really happened, and what a classifier said.

use chrono::{DateTime, NaiveDateTime};
use serde::{Deserialize, Deserializer, Serialize};

use crate::event::EventType;

/// One simulated event, named as its log names things.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Of its first opening, or else its first trigger, by the station's own clock.
    pub time: NaiveDateTime,
    pub station: String,
    pub equipment: String,
    /// The breakers that opened, whether or not the log shows it.
    pub breakers: Vec<String>,
    #[serde(rename = "type")]
    pub kind: EventType,
    /// The names of all the bays involved.
    #[serde(default)]
    pub bays: Vec<String>,
    /// It shares its seconds with another fault in its station.
    #[serde(default)]
    pub shared: bool,
    /// It follows from the fault before it, and may fairly be shown as a part of that one.
    #[serde(default)]
    pub consequence: bool,
}

/// An event as a classifier gave it. It reads the JSON of `classify` and `events`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Found {
    /// On the wall clock.
    #[serde(deserialize_with = "wall_clock")]
    pub time: NaiveDateTime,
    pub station: String,
    pub equipment: String,
    pub breakers: Vec<String>,
    #[serde(rename = "type")]
    pub kind: EventType,
    #[serde(default)]
    pub model_type: Option<EventType>,
}

fn wall_clock<'de, D: Deserializer<'de>>(json: D) -> Result<NaiveDateTime, D::Error> {
    DateTime::<chrono::FixedOffset>::deserialize(json).map(|time| time.naive_local())
}

pub(super) fn millis(time: NaiveDateTime) -> i64 {
    time.and_utc().timestamp_millis()
}

pub(super) fn wall(millis: i64) -> NaiveDateTime {
    DateTime::from_timestamp_millis(millis).unwrap_or_default().naive_utc()
}
