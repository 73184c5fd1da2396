//! One thing in the graph.

use serde::{Deserialize, Serialize};

use super::{Kind, Relation, spelling};
use crate::alarm::{State, Time};

/// Good for one store until it is rebuilt. What must last longer records names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u32);

impl Id {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub kind: Kind,
    pub name: String,
    /// The same for every spelling of the name.
    pub key: String,
    pub station: Option<Id>,
    pub kv: Option<f32>,
    pub aliases: Vec<String>,
    pub facts: Vec<(String, String)>,
    pub links: Vec<Link>,
    /// `None` if it is not in the grid model.
    pub wiring: Option<Wiring>,
    /// A switch's latest position in the alarms.
    pub position: Option<Position>,
    /// Its lockouts and earth faults, each as last reported.
    pub conditions: Vec<Condition>,
    /// It turned out to be another entity, which took over its links and cases.
    pub(super) retired: bool,
}

impl Entity {
    pub fn fact(&self, key: &str) -> Option<&str> {
        self.facts.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    /// Its name, with the voltage of a line or bus whose name has none.
    pub fn title(&self) -> String {
        match self.kv.filter(|_| matches!(self.kind, Kind::Line | Kind::Bus) && spelling::voltage(&self.name).is_none())
        {
            Some(kv) if self.name.starts_with(|c: char| c.is_ascii()) => format!("{kv}kV {}", self.name),
            Some(kv) => format!("{kv}kV{}", self.name),
            None => self.name.clone(),
        }
    }

    /// A switch's state: the latest alarm's, or else the model's.
    pub fn state(&self) -> Option<SwitchState> {
        let tagged = self.wiring.as_ref().is_some_and(|wiring| wiring.tagged);
        let reported = self.position.map(|position| SwitchState {
            open: position.state == State::Open,
            unsure: position.state == State::NotOpen,
            tagged: tagged || position.tagged,
            since: Some(position.since),
        });
        let modelled = self.wiring.as_ref().filter(|_| self.kind.is_switch());
        reported.or(modelled.map(|wiring| SwitchState {
            open: wiring.normally_open,
            unsure: false,
            tagged,
            since: None,
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub relation: Relation,
    pub to: Id,
    /// The document that says so.
    pub source: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub relation: Relation,
    /// Whether the relation points at the neighbour.
    pub outward: bool,
    pub id: Id,
    pub source: Option<Id>,
}

/// What the grid model says about a piece of equipment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wiring {
    /// The hashed names of the points that it joins.
    pub nodes: Vec<u64>,
    pub length_km: Option<f32>,
    pub load_mw: Option<f32>,
    pub rating_mw: Option<f32>,
    /// For equipment other than a switch: out of service.
    pub normally_open: bool,
    /// Under maintenance, earthed or locked: never part of a restoration.
    pub tagged: bool,
    /// The same in every edition of the model.
    pub identity: u64,
    /// The hashed name of the file that it came from.
    pub origin: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub state: State,
    pub since: Time,
    pub tagged: bool,
    /// When it was last seen to close, in milliseconds.
    pub closed_at: Option<i64>,
}

/// An alarm that, while it stands, rules its equipment out of a restoration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub wording: String,
    /// Otherwise a breaker's lockout.
    pub is_earth_fault: bool,
    pub stands: bool,
    pub millis: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SwitchState {
    pub open: bool,
    /// Its open contact dropped and no close was reported. It is taken to conduct.
    pub unsure: bool,
    pub tagged: bool,
    /// `None` for the model's state, where no alarm has reported one.
    pub since: Option<Time>,
}

impl SwitchState {
    /// The key of the phrase for its position.
    pub fn phrase(self) -> &'static str {
        match (self.unsure, self.open) {
            (true, _) => "grid.unsure",
            (_, true) => "grid.open",
            _ => "grid.closed",
        }
    }
}
