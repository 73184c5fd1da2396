//! What a client may ask of the engine, and what it hears back. These types travel as JSON.

mod chat;
mod dispatch;
mod graph;
mod handling;
mod health;
mod learning;
mod query;
mod report;
mod rows;
mod state;

use serde::{Deserialize, Serialize};

pub use chat::Questions;
pub use dispatch::{Doubt, Explanation, PlansImported, TextImported, Withdrawn};
pub use graph::{GraphReply, GraphRequest};
pub use handling::{ActId, Deed, Flag, Handle, Handling, Label, Note, Shelf, Stamp, Who};
pub use health::{Health, Outstanding, SignalRow, StationHealth, Trouble};
pub use learning::{
    Group, LabelsImported, Learn, Learned, LibraryScore, Reason, Review, ScoredOn, TRAINING, Version, VersionState,
    Wording,
};
pub use query::{Bucket, Cursor, Histogram, Query, Subject};
pub use report::{Report, Section, Topic};
pub use rows::{AlarmRow, EventDetail, EventRow, ExpectedSignal, Found, LineId, UnreadRow};
pub use state::{Access, Imported, Job, JobId, JobState, Link, Monitor, Reading, Status};

use crate::chat::{Answer, Conversation};
use crate::event::{EventId, EventType};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// [`Reply::Status`].
    Status,
    /// [`Reply::Monitor`]: what a console shows before its first update. No stations means all of them.
    Monitor { stations: Vec<String> },
    /// [`Reply::Events`].
    Events(Query),
    /// [`Reply::EventsJson`].
    EventsJson(Query),
    /// [`Reply::Event`]. An id that regrouping replaced still finds its event.
    Event(EventId),
    /// [`Reply::Alarms`], with that many of its station's lines either side of each match.
    Search { query: Query, context: usize },
    /// [`Reply::Alarms`]: the lines either side of one, in one station or in all.
    Context { around: Cursor, station: Option<String>, lines: usize },
    /// [`Reply::Histogram`].
    Histogram { query: Query, of: Subject, buckets: usize },
    /// [`Reply::Unread`]: the latest lines that could not be read.
    Unread { limit: usize },
    /// [`Reply::Health`].
    Health,
    /// [`Reply::StillOut`], worst first.
    StillOut,
    /// [`Reply::Events`]: those that follow from one another with this one, itself included.
    Related(EventId),
    /// [`Reply::Report`].
    Report { topic: Topic, lang: crate::text::Lang },
    /// [`Reply::Types`]: the built-in event types, then the site's.
    Types,
    /// [`Reply::Stations`].
    Stations,
    /// A [`Reply::Answer`] for each.
    Ask(Box<Questions>),
    /// [`Reply::Completions`], for the name at the end of this text.
    Complete(String),
    /// As each of them says.
    Graph(GraphRequest),

    /// [`Reply::Saved`], once it is on disk.
    Handle { handle: Handle, note: Option<String> },
    /// [`Reply::Undone`]. With no id, the caller's latest act that still stands.
    Undo(Option<ActId>),
    /// [`Reply::Done`].
    Cancel(JobId),

    /// [`Reply::Done`]: follow the configured sources and these absolute paths.
    Follow(Vec<std::path::PathBuf>),
    /// [`Reply::Imported`]. The client streams the files.
    ImportAlarms(Reading),
    /// [`Reply::PlansImported`]. The client streams the files.
    ImportPlans,
    /// [`Reply::TextImported`]. The client streams the files, whose times are in that zone.
    ImportText(crate::alarm::Zone),
    /// [`Reply::Withdrawn`]: the dispatch records from that file, or file and line, that have those words.
    Withdraw { place: String, text: Option<String> },
    /// [`Reply::Doubts`].
    Doubts,
    /// [`Reply::Doubts`], those that are left. With no `meant`, the name is of something that the graph lacks.
    Settle { name: String, meant: Option<String> },
    /// [`Reply::Done`]. The engine streams the archive.
    Backup,
    /// [`Reply::Learned`], unless it says otherwise.
    Learn(Learn),
}

impl Request {
    /// The least access that may ask for it.
    pub fn needs(&self) -> Access {
        match self {
            Self::Status | Self::Monitor { .. } | Self::Events(_) | Self::Event(_) | Self::Search { .. } => {
                Access::Look
            }
            Self::Context { .. } | Self::Histogram { .. } | Self::Unread { .. } => Access::Look,
            Self::EventsJson(_) | Self::Ask(_) | Self::Complete(_) => Access::Look,
            Self::Types | Self::Stations => Access::Look,
            Self::Health | Self::StillOut | Self::Related(_) | Self::Report { .. } => Access::Look,
            Self::Handle { .. } | Self::Undo(_) | Self::Cancel(_) | Self::ImportAlarms(_) => Access::Operate,
            Self::Doubts => Access::Look,
            Self::ImportPlans | Self::ImportText(_) | Self::Withdraw { .. } | Self::Settle { .. } => Access::Operate,
            Self::Graph(request) => request.needs(),
            Self::Learn(learn) => learn.needs(),
            Self::Follow(_) | Self::Backup => Access::Own,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Status(Status),
    Monitor(Box<Monitor>),
    Events(Vec<EventRow>),
    /// Each with its lines, as the public JSON.
    EventsJson(Vec<(Cursor, String)>),
    Event(Box<EventDetail>),
    Alarms(Vec<Found>),
    Histogram(Histogram),
    Unread(Vec<UnreadRow>),
    Health(Box<Health>),
    StillOut(Vec<Outstanding>),
    Report(Report),
    Types(Vec<EventType>),
    Stations(Vec<String>),
    /// With the conversation to send with the next question.
    Answer(Box<(Answer, Conversation)>),
    /// What stays of the text, and the name that follows it.
    Completions(Vec<(String, String)>),
    Graph(GraphReply),
    /// `events` are those that the act changed or made, as they now stand.
    Saved {
        act: ActId,
        events: Vec<EventRow>,
    },
    /// `what` is the key of the phrase that names the act.
    Undone {
        act: ActId,
        what: String,
    },
    Imported(Imported),
    PlansImported(PlansImported),
    TextImported(TextImported),
    Doubts(Vec<Doubt>),
    Withdrawn(Vec<Withdrawn>),
    Learned(Box<Learned>),
}

impl Reply {
    /// For a client that got another kind of reply than its request's.
    pub fn unexpected(&self) -> anyhow::Error {
        anyhow::anyhow!("the engine gave an answer of the wrong kind")
    }
}

/// What the engine tells every subscriber, unasked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Update {
    /// New lines from followed sources, as they arrived. In a flood only the latest come, and the rest are counted.
    Alarms {
        rows: Vec<AlarmRow>,
        skipped: u64,
    },
    /// `removed` gives each id that is gone, with the id that took its place if there is one.
    Events {
        changed: Vec<EventRow>,
        removed: Vec<(EventId, Option<EventId>)>,
    },
    Shelves(Vec<Shelf>),
    /// At most once a second, and only when it has changed.
    Status(Status),
    Job(Job),
    /// The grid model or a case has changed.
    Graph,
    /// Updates were left out, after an import or because this client fell behind: ask for [`Request::Monitor`] again.
    Stale,
    /// From the client itself. After [`Link::Up`], ask for [`Request::Monitor`].
    Link(Link),
}
