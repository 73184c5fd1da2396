//! Reviewing events, the sample library, and the site's models.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Access, EventRow, Stamp};
use crate::alarm::{Role, Time};
use crate::event::{EventId, EventType};
use crate::learn::metrics::{percent, ratio};
use crate::learn::{Evaluation, Outcome, Report, Sample, Training};
use crate::text::Phrases;

/// The name of the job.
pub const TRAINING: &str = "job.train";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Learn {
    /// [`Learned::Review`].
    Review,
    /// `Saved`: labels the unlabelled events that share this one's pattern.
    Settle { like: EventId, kind: EventType },
    /// `Saved`: says what a wording means.
    Teach { wording: String, role: Role },
    /// `Done`, once the stored lines have been read again, if a lesson or a model has changed their meaning.
    Reread,
    /// `Saved`: adds a type of the site's own.
    AddType(String),

    /// [`Learned::Library`]: the latest samples, each with its first line only.
    Library,
    /// [`Learned::Sample`].
    Sample(EventId),
    /// `Saved`: gives a sample another type, or with none removes it.
    Relabel(EventId, Option<EventType>),
    /// [`Learned::Imported`]. The client streams files of labels, or dispatch logs.
    Import,
    /// `Done`. The engine streams the library.
    Export,

    /// [`Learned::Trained`], when the run is over. A candidate that passes becomes active.
    Train,
    /// [`Learned::Versions`], oldest first.
    Versions,
    /// `Saved`.
    Use(String),
    /// [`Learned::Evaluation`]: a version, or the active one, on the library.
    Evaluate(Option<String>),
}

impl Learn {
    pub fn needs(&self) -> Access {
        match self {
            Self::Review | Self::Library | Self::Sample(_) | Self::Export => Access::Look,
            Self::Versions | Self::Evaluate(_) => Access::Look,
            _ => Access::Operate,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Learned {
    Review(Review),
    Library { total: usize, latest: Vec<(EventId, Sample)> },
    Sample(Sample),
    Imported(LabelsImported),
    Trained(Outcome),
    Versions(Vec<Version>),
    Evaluation(LibraryScore),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The most pressing first.
    pub groups: Vec<Group>,
    /// The most frequent first.
    pub wordings: Vec<Wording>,
    /// How many events have a label, and how many have none.
    pub settled: usize,
    pub open: usize,
}

/// The unlabelled events of one pattern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub example: EventRow,
    pub events: usize,
    pub reason: Option<Reason>,
    pub unknown_wordings: Vec<String>,
}

/// Why a group needs a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The rules did not give the type that the dispatch log has, if it has one.
    DispatchLog(Option<EventType>),
    Disagreement,
    UnknownWording,
    LowConfidence,
}

/// A signal that the lexicon does not know, or knows only in part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub wording: String,
    pub lines: u64,
    /// One of those lines.
    pub text: String,
    pub status: String,
    /// What it is taken for meanwhile.
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelsImported {
    /// Samples added now.
    pub samples: usize,
    /// Labels and rows that were imported before, or whose events a person has labelled.
    pub known: usize,
    /// Labels that were left out, as the site has another type for the same lines.
    pub disagreed: usize,
    /// Events on which the rules and the dispatch log differ.
    pub to_review: usize,
    /// The file and line of each dispatch log row that matches no stored event.
    pub unmatched: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub version: String,
    pub state: VersionState,
    /// Neither is known for the shipped model.
    pub made: Option<Stamp>,
    pub report: Option<Report>,
    /// Of the events that people labelled while it was active, how many kept their verdict.
    pub labelled: usize,
    pub agreed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VersionState {
    Active,
    /// It passed an automatic run, and needs approval.
    Waiting,
    Kept,
    /// It did not pass, and its file was not kept.
    Refused,
    /// It was chosen, but its file cannot be read, so the last good one stands in.
    Damaged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LibraryScore {
    pub on: ScoredOn,
    pub evaluation: Evaluation,
    pub training: Training,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoredOn {
    /// Samples that retraining never learns from.
    HeldOut,
    /// The whole library, which a site's model has learned from in part.
    Library,
    /// For want of any sample.
    Simulated,
}

impl Learned {
    pub fn unexpected() -> anyhow::Error {
        anyhow::anyhow!("the engine answered another question than the one asked")
    }
}

impl Version {
    /// Under the headings of the phrase `model.header`.
    pub fn cells(&self, phrases: &Phrases, when: impl Fn(Time) -> String) -> Vec<String> {
        vec![
            self.version.clone(),
            phrases.get(self.state.phrase()).to_owned(),
            self.made.as_ref().map(|made| when(made.when)).unwrap_or_default(),
            self.report.as_ref().map(|report| report.samples.to_string()).unwrap_or_default(),
            self.labelled.to_string(),
            percent(ratio(self.agreed, self.labelled)),
        ]
    }

    pub fn json(&self) -> Value {
        json!({
            "version": self.version, "state": self.state, "active": self.state == VersionState::Active,
            "trained": self.made.as_ref().and_then(|made| made.when.rfc3339()), "labelled": self.labelled,
            "agreed": self.agreed, "training": self.report.as_ref().map(Report::json),
        })
    }
}

impl Reason {
    pub fn phrase(&self) -> &'static str {
        match self {
            Self::DispatchLog(_) => "reason.dispatch-log",
            Self::Disagreement => "reason.disagreement",
            Self::UnknownWording => "reason.unknown-wording",
            Self::LowConfidence => "reason.low-confidence",
        }
    }
}

impl VersionState {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Active => "version.active",
            Self::Waiting => "version.waiting",
            Self::Kept => "version.kept",
            Self::Refused => "version.refused",
            Self::Damaged => "version.damaged",
        }
    }
}

impl LibraryScore {
    pub fn headline(&self, phrases: &Phrases) -> String {
        let on = match self.on {
            ScoredOn::HeldOut => "scored.held-out",
            ScoredOn::Library => "scored.library",
            ScoredOn::Simulated => "scored.simulated",
        };
        self.evaluation.headline(phrases.get(on), phrases)
    }
}
