//! A source as the config names it, and how it is doing.

use std::path::PathBuf;

use encoding_rs::Encoding;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::alarm::{Format, Layout, Zone};
use crate::text::{Phrases, encoding_named};

/// `[[source]]`. The format's keys are repeated here since `flatten` would lose a mistake's line number.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// A file, a folder or a glob. It need not exist yet.
    pub path: PathBuf,
    #[serde(default, deserialize_with = "encoding")]
    pub encoding: Option<&'static Encoding>,
    #[serde(default)]
    pub zone: Zone,
    pub station: Option<String>,
    pub layout: Option<Layout>,
    pub day_first: Option<bool>,
    /// 0 for never.
    #[serde(default = "usual_silence")]
    pub silent_after_s: u64,
}

fn usual_silence() -> u64 {
    1800
}

fn encoding<'de, D: Deserializer<'de>>(from: D) -> Result<Option<&'static Encoding>, D::Error> {
    encoding_named(&String::deserialize(from)?).map(Some).map_err(D::Error::custom)
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            encoding: None,
            zone: Zone::default(),
            station: None,
            layout: None,
            day_first: None,
            silent_after_s: usual_silence(),
        }
    }

    pub fn format(&self) -> Format {
        Format {
            zone: self.zone,
            station: self.station.clone(),
            layout: self.layout.clone(),
            day_first: self.day_first,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceStatus {
    /// Lossy, as it is only shown.
    pub path: String,
    pub state: SourceState,
    pub files: usize,
    /// Seen on disk and not yet read.
    pub behind_bytes: u64,
    /// The alarms read, and the lines not understood, since this engine started.
    pub lines: u64,
    pub unread: u64,
    /// By this machine's clock, in milliseconds since 1970.
    pub last_read_ms: Option<i64>,
    /// How old the latest live line was, by its own time, when it was read.
    pub lag_ms: Option<i64>,
    /// The latest file that may have lost lines before they were read, and when that was noticed.
    pub gap: Option<(String, i64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceState {
    #[default]
    Following,
    CatchingUp,
    Silent,
    Missing,
    Unreadable(String),
}

impl SourceState {
    pub fn is_well(&self) -> bool {
        matches!(self, Self::Following | Self::CatchingUp)
    }

    /// With the reason, where there is one.
    pub fn describe(&self, phrases: &Phrases) -> String {
        match self {
            Self::Unreadable(why) => format!("{}: {why}", phrases.get(self.phrase())),
            _ => phrases.get(self.phrase()).to_owned(),
        }
    }

    /// The key of the phrase that names it.
    pub fn phrase(&self) -> &'static str {
        match self {
            Self::Following => "source.following",
            Self::CatchingUp => "source.catching-up",
            Self::Silent => "source.silent",
            Self::Missing => "source.missing",
            Self::Unreadable(_) => "source.unreadable",
        }
    }
}
