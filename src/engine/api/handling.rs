//! What people do about events, and the record that it leaves.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::AlarmRow;
use crate::alarm::Time;
use crate::event::{EventId, EventType};

/// An act's number in the journal.
pub type ActId = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Handle {
    /// In gridtail only: SCADA does not hear of it.
    Acknowledge(Vec<EventId>),
    /// Verifies the events that already have this type, and corrects the rest.
    Label(Vec<EventId>, EventType),
    Equipment(EventId, String),
    /// `None` clears the flag.
    Flag(EventId, Option<Flag>),
    /// Only the request's note.
    Note(EventId),
    /// Moves these lines of the event into a new one.
    Split(EventId, Vec<AlarmRow>),
    /// Of one station.
    Merge(EventId, EventId),
    /// Of lines from one station.
    Make(Vec<AlarmRow>),
    Shelve {
        station: String,
        text: String,
        minutes: u32,
    },
    Unshelve(ActId),
}

/// Either keeps an event out of fault counts and training.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    /// 误动.
    Maloperation,
    /// 误发信.
    FalseSignal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    /// The Unix user, from the socket.
    pub user: String,
    /// The name that they gave, since shifts share accounts.
    pub operator: Option<String>,
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.operator {
            Some(operator) => write!(f, "{operator} ({})", self.user),
            None => f.write_str(&self.user),
        }
    }
}

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub act: ActId,
    pub who: Who,
    pub when: Time,
}

/// The acts on one event that have not been undone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handling {
    pub acknowledged: Option<Stamp>,
    /// Each person's latest, oldest first. The last one stands.
    pub labels: Vec<Label>,
    pub flag: Option<Flag>,
    /// Every act, oldest first.
    pub trail: Vec<Note>,
}

impl Handling {
    pub fn label(&self) -> Option<&Label> {
        self.labels.last()
    }

    /// Whether two people's labels differ.
    pub fn in_conflict(&self) -> bool {
        self.labels.windows(2).any(|pair| pair[0].kind != pair[1].kind)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub stamp: Stamp,
    pub kind: EventType,
    /// What gridtail had said. The label is a correction where the two differ.
    pub was: EventType,
    /// The version of the model that was active.
    pub model: String,
    /// The places of the event's lines that came after it, if they are evidence of another type.
    pub unseen: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub stamp: Stamp,
    pub deed: Deed,
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deed {
    Acknowledged,
    Verified(EventType),
    Corrected(EventType),
    Equipment(String),
    Flagged(Option<Flag>),
    Noted,
    Split,
    Merged,
    Made,
}

impl Deed {
    /// The key of the phrase that names it.
    pub fn phrase(&self) -> &'static str {
        match self {
            Self::Acknowledged => "deed.acknowledged",
            Self::Verified(_) => "deed.verified",
            Self::Corrected(_) => "deed.corrected",
            Self::Equipment(_) => "deed.equipment",
            Self::Flagged(Some(Flag::Maloperation)) => "deed.maloperation",
            Self::Flagged(Some(Flag::FalseSignal)) => "deed.false-signal",
            Self::Flagged(None) => "deed.unflagged",
            Self::Noted => "deed.noted",
            Self::Split => "deed.split",
            Self::Merged => "deed.merged",
            Self::Made => "deed.made",
        }
    }
}

/// A noisy signal that consoles leave out of the stream for a time. It is still stored and grouped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shelf {
    pub stamp: Stamp,
    pub station: String,
    pub text: String,
    pub until: Time,
    pub note: Option<String>,
}
