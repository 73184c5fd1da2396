//! Alarms and events as clients show them.

use serde::{Deserialize, Serialize};

use super::{Cursor, Handling};
use crate::alarm::{Alarm, Equipment, Level, Role, State, Time, Why};
use crate::classify::Verdict;
use crate::event::{EventId, EventType};
use crate::text::Phrases;

/// Lines are numbered as they are stored.
pub type LineId = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlarmRow {
    /// 0 for the lines of an event, which keeps its own copies.
    pub id: LineId,
    pub time: Time,
    pub station: String,
    pub station_key: String,
    pub text: String,
    pub status: String,
    pub role: Role,
    pub state: State,
    pub level: Level,
    /// The number of the breaker that it names, if any.
    pub breaker: String,
    /// On a shelf when it arrived. A line that shows a trip never is.
    pub shelved: bool,
}

impl AlarmRow {
    pub fn new(id: LineId, alarm: &Alarm) -> Self {
        let (point, signal) = (&alarm.point, alarm.signal());
        Self {
            id,
            time: alarm.time,
            station: point.station.clone(),
            station_key: point.station_key.clone(),
            text: point.text.clone(),
            status: point.status.clone(),
            role: signal.role,
            state: signal.state,
            level: signal.level,
            breaker: signal.bay.breaker.clone(),
            shelved: false,
        }
    }

    pub fn cursor(&self) -> Cursor {
        Cursor { millis: self.time.millis, id: self.id }
    }
}

/// A line that a search found, or one of the context around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub alarm: AlarmRow,
    pub matched: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnreadRow {
    pub file: String,
    pub number: u64,
    pub text: String,
    pub why: Why,
}

impl UnreadRow {
    pub fn describe(&self, phrases: &Phrases) -> String {
        format!("{}:{}: {}: {:.200}", self.file, self.number, self.why.describe(phrases), self.text)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventRow {
    pub id: EventId,
    pub time: Time,
    pub station: String,
    pub station_key: String,
    /// An operator's, where one corrected it.
    pub equipment: String,
    pub equipment_key: String,
    pub kind: Equipment,
    pub kv: Option<u16>,
    pub breakers: Vec<String>,
    pub stuck: Vec<String>,
    pub chatter: u32,
    /// How many lines it has.
    pub lines: usize,
    /// Equal for events with the same evidence.
    pub pattern: u64,
    /// As it stands, an operator's label included.
    pub verdict: Verdict,
    /// Its window is still open.
    pub provisional: bool,
    /// It happened while its log was followed, and is not imported history.
    pub live: bool,
    pub handling: Handling,
}

impl EventRow {
    /// A live fault that nobody has acknowledged.
    pub fn is_new(&self) -> bool {
        self.live && self.verdict.alerts && self.handling.acknowledged.is_none()
    }

    /// Whether it counts as a fault: it alerts, and is neither a maloperation nor a false signal.
    pub fn is_fault(&self) -> bool {
        self.verdict.alerts && self.handling.flag.is_none()
    }

    pub fn cursor(&self) -> Cursor {
        Cursor { millis: self.time.millis, id: self.id.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventDetail {
    pub row: EventRow,
    pub alarms: Vec<AlarmRow>,
    /// How much each of `alarms` drove the verdict.
    pub weights: Vec<f32>,
    /// What the rules look for in an event of its type.
    pub expected: Vec<ExpectedSignal>,
    /// What gridtail said before any operator did.
    pub machine_type: EventType,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectedSignal {
    /// The key of its phrase.
    pub signal: String,
    pub necessary: bool,
    pub seen: bool,
}
