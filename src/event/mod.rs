//! Groups a station's alarms into events, and holds the expert rules for their types.

mod bays;
mod chatter;
mod copies;
mod course;
mod describe;
mod doubts;
mod episode;
mod facts;
mod group;
mod join;
mod kind;
mod pattern;
mod regroup;
mod rules;
#[cfg(test)]
mod tests;
mod triggers;
mod windows;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use copies::Equals;
pub use episode::{DEAD_TIME_MS, SETTLED_MS};
pub use facts::{Fact, LEAD_MS};
pub use group::{Grouping, NoGrid, Topology, group, group_pasted};
pub use kind::{EventType, TypeNames};
pub use regroup::{Regrouped, regroup};
pub use rules::{Expected, Rules};
pub use triggers::Triggers;
pub use windows::{Windows, once_each};

use crate::alarm::{Alarm, Equipment, Time};

/// One thing that happened in one station, and the lines that show it.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub id: EventId,
    /// Of its first opening, or else its first trigger.
    pub time: Time,
    pub station: String,
    pub station_key: String,
    /// What it happened to: `10kV滨河线`, or the breaker where no line names more.
    pub equipment: String,
    /// The same for every spelling of the equipment.
    pub equipment_key: String,
    pub kind: Equipment,
    pub kv: Option<u16>,
    /// The breakers that opened.
    pub breakers: Vec<String>,
    /// The breakers whose protection acted and which did not open, where another had to.
    pub stuck: Vec<String>,
    /// How many openings of a chattering breaker it stands for; 0 for any other event.
    pub chatter: u32,
    /// The lines of the bays involved and of the station as a whole, in time order.
    pub alarms: Vec<Alarm>,
}

/// Made from the station, the bay and the first trigger, so the same log gives the same ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EventId(pub u64);

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for EventId {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(hex, 16).map(Self)
    }
}
