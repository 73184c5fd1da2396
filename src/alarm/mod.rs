//! A log line's formats, and what its signal means.

mod alarms;
mod archive;
mod bay;
mod columns;
mod containers;
mod format;
mod glossary;
mod keyed;
mod lexicon;
mod lines;
mod meaning;
mod memo;
mod noise;
mod parser;
mod parts;
mod points;
mod reader;
mod scan;
mod signal;
mod skim;
mod split;
mod stamp;
mod station;
mod status;
mod tag;
#[cfg(test)]
mod tests;
mod time;
mod unread;
mod words;

use std::sync::Arc;

pub use alarms::{Alarms, Row};
pub use archive::each_log;
pub use format::{Format, Layout};
pub use glossary::Glossary;
pub use lexicon::{Lexicon, endings};
pub use lines::lines;
pub use parser::{FileState, LONGEST_ALARM_BYTES, Line, Parser};
pub use points::around_reading;
pub use signal::{Bay, Equipment, Level, Role, Side, Signal, State};
pub use skim::Purpose;
pub use stamp::wall_clock;
pub use station::station_key;
pub use time::{DAY_MS, HOUR_MS, MINUTE_MS, Time, Zone};
pub use unread::{Unread, Why};

/// One line of a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alarm {
    pub time: Time,
    pub point: Arc<Point>,
}

/// Everything in a line but its time. A log repeats few of these many times, so each is understood once and shared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point {
    /// As the log spells it, without a region or voltage in front: `城东变`.
    pub station: String,
    /// The same for every spelling of the station.
    pub station_key: String,
    pub text: String,
    pub status: String,
    pub signal: Signal,
}

impl Point {
    /// Whether every word of it is known. Text in a wrong encoding may still get a role, from a number such as 21.
    pub fn is_understood(&self) -> bool {
        self.signal.role != Role::Unknown && !self.signal.partly_unknown
    }
}

impl Alarm {
    pub fn signal(&self) -> &Signal {
        &self.point.signal
    }
}
