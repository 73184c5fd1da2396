//! Searches of stored events and alarms.

use serde::{Deserialize, Serialize};

use crate::alarm::Level;
use crate::event::EventType;

/// Every part that is given must match. Names and text match in any of their spellings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// Milliseconds since 1970, included.
    pub since: Option<i64>,
    /// Not included.
    pub until: Option<i64>,
    /// Any of these.
    pub stations: Vec<String>,
    /// Part of the equipment's name, or a breaker's number.
    pub equipment: Option<String>,
    /// Any of these. An alarm matches when it is a line of such an event.
    pub types: Vec<EventType>,
    /// Words that must all be in the line's station, text or status. An event matches when one of its lines does.
    pub text: Option<String>,
    /// Alarms at this level or worse.
    pub level: Option<Level>,
    /// Only the events that alert.
    pub faults: bool,
    pub newest_first: bool,
    /// The last row of the page before.
    pub after: Option<Cursor>,
    pub limit: Option<usize>,
}

/// A row's place in time order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cursor {
    pub millis: i64,
    pub id: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Events,
    Alarms,
}

/// Equal spans of time from `since`, over the query's range or else all that is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub since: i64,
    pub step_ms: i64,
    pub buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bucket {
    pub count: u64,
    /// How many of the events alert; 0 for alarms.
    pub faults: u64,
}
