//! How the sources and stations are doing, and what is still out.

use serde::{Deserialize, Serialize};

use crate::alarm::{Role, Time};
use crate::event::{EventId, EventType};
use crate::tail::SourceStatus;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub sources: Vec<SourceStatus>,
    /// Those out of communication first.
    pub stations: Vec<StationHealth>,
    /// The lines in each minute of the last hour, oldest first.
    pub per_minute: Vec<u32>,
    /// In the last ten minutes. Resets and notices are not new alarms.
    pub new_alarms: u32,
    pub flood: bool,
    /// Of the last hour, busiest first.
    pub talkers: Vec<SignalRow>,
    /// Of the last ten minutes, busiest first.
    pub chattering: Vec<SignalRow>,
    /// The oldest of the alarms that have not reset, and how many there are in all.
    pub standing: Vec<SignalRow>,
    pub standing_count: usize,
    /// Why the `on_event` command failed, if it did the last time.
    pub hook_trouble: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StationHealth {
    pub name: String,
    pub last_line: Time,
    /// When an alarm of lost communication came on, if it still is.
    pub lost_since: Option<Time>,
    /// How far its lines' times are ahead of this machine's clock when they arrive.
    pub clock_offset_ms: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalRow {
    pub station: String,
    pub text: String,
    pub count: u32,
    pub since: Time,
}

/// A row of the Still out board. Restoration clears it; acknowledging does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outstanding {
    pub event: Option<EventId>,
    pub station: String,
    pub station_key: String,
    /// For a warning, the signal's own text.
    pub equipment: String,
    pub what: Trouble,
    pub kv: Option<u16>,
    /// Those that are still open.
    pub breakers: Vec<String>,
    /// A trial close that trips again does not restart it.
    pub since: Time,
    /// The other events of its chain, oldest first: the first trip, an auto-transfer, a trial close.
    pub related: Vec<EventId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    Tripped(EventType),
    Earth,
    /// A lockout, a lasting control-circuit break, DC loss or repeated light gas.
    Warning(Role),
}

impl Trouble {
    pub fn name<'a>(&'a self, phrases: &'a crate::text::Phrases) -> &'a str {
        match self {
            Self::Tripped(kind) => kind.name(phrases),
            Self::Earth => phrases.get("trouble.earth"),
            Self::Warning(Role::Lockout) => phrases.get("trouble.lockout"),
            Self::Warning(Role::ControlCircuit) => phrases.get("trouble.control-circuit"),
            Self::Warning(Role::DcLoss) => phrases.get("trouble.dc-loss"),
            Self::Warning(_) => phrases.get("trouble.light-gas"),
        }
    }
}
