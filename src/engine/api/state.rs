//! The engine's own state, and that of its jobs and connections.

use serde::{Deserialize, Serialize};

use super::{AlarmRow, EventRow, Shelf, UnreadRow};
use crate::alarm::Format;
use crate::tail::SourceState;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub alarms: u64,
    pub unparsed: u64,
    pub events: u64,
    /// The samples in the library: events that a person has verified or corrected, and imported ones.
    pub labels: u64,
    pub model: String,
    /// A newly trained version that awaits approval.
    pub waiting_model: Option<String>,
    /// Live faults that nobody has acknowledged.
    pub unacknowledged: u64,
    /// Events that two people have labelled differently.
    pub conflicts: u64,
    /// The process that runs the engine.
    pub pid: u32,
    pub consoles: usize,
    /// Each followed source, and how it is doing.
    pub sources: Vec<(String, SourceState)>,
    /// Why nothing can be stored just now, such as a full disk.
    pub trouble: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub status: Status,
    /// The latest events and faults, and the unacknowledged faults, oldest first.
    pub events: Vec<EventRow>,
    /// The latest lines, oldest first.
    pub alarms: Vec<AlarmRow>,
    pub shelves: Vec<Shelf>,
    pub jobs: Vec<Job>,
}

/// Each level may do what those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    Look,
    Operate,
    /// The data folder's owner, or root.
    Own,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Link {
    Up {
        hosting: bool,
        access: Access,
    },
    /// No engine, and why. The client keeps trying.
    Down(String),
}

pub type JobId = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    /// The keys of the phrases for the job and for the part that it has reached.
    pub name: String,
    pub stage: String,
    pub done: u64,
    /// 0 when it is not known.
    pub total: u64,
    pub state: JobState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobState {
    Running,
    Finished,
    Failed(String),
}

/// How to read the logs of an import.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub format: Format,
    pub encoding: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub files: u64,
    /// Lines stored now.
    pub alarms: u64,
    /// Lines that were stored already.
    pub known: u64,
    pub unparsed: u64,
    /// How many more events there are.
    pub events: u64,
    /// The first few lines that could not be read.
    pub unread: Vec<UnreadRow>,
    /// Why each file that gave nothing was refused.
    pub refused: Vec<String>,
    /// Each file in which no signal is known, and the encoding that it was read as.
    pub not_understood: Vec<(String, String)>,
}

impl Imported {
    pub fn add(&mut self, more: Self) {
        self.files += more.files;
        self.alarms += more.alarms;
        self.known += more.known;
        self.unparsed += more.unparsed;
        self.events += more.events;
        self.unread.extend(more.unread);
        self.refused.extend(more.refused);
        self.not_understood.extend(more.not_understood);
    }
}
