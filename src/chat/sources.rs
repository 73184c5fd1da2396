//! What the chat reads to find its answers.

use std::ops::Range;

use anyhow::Result;
use chrono::NaiveDateTime;

use crate::alarm::{Alarm, Time, Zone};
use crate::event::{Event, EventId, EventType};
use crate::graph::Graph;
use crate::graph::dispatch::Dispatch;
use crate::graph::plans::Plans;
use crate::text::Phrases;

pub struct Sources<'a> {
    pub graph: &'a Graph,
    pub plans: &'a Plans,
    pub dispatch: &'a Dispatch,
    pub logs: &'a dyn Logs,
    pub phrases: &'a Phrases,
    /// Whose yesterday 昨天 is.
    pub zone: Zone,
    pub now: Time,
}

impl Sources<'_> {
    pub(super) fn wall_clock(&self) -> NaiveDateTime {
        self.zone.at(self.now.millis).local().naive_local()
    }
}

/// The stored lines and events. Times are in milliseconds, and no station means every station.
pub trait Logs {
    fn event(&self, id: EventId) -> Result<Option<Logged>>;

    /// The latest `limit` lines, newest first. If `equipment` has names, only the lines of those bays.
    /// Each has all of `words`.
    fn alarms(
        &self,
        station: Option<&str>,
        equipment: &[&str],
        words: &str,
        within: Range<i64>,
        limit: usize,
    ) -> Result<Vec<Alarm>>;

    /// The stretches of time for which there are lines, in order. Less than a day's silence is no break.
    fn coverage(&self, station: Option<&str>) -> Result<Vec<Range<i64>>>;
}

pub struct Logged {
    pub event: Event,
    /// Oldest first.
    pub reviews: Vec<Review>,
    pub acknowledged: Option<(String, Time)>,
}

/// One person's label. It is a correction where `kind` and `was` differ.
pub struct Review {
    pub who: String,
    pub when: Time,
    pub kind: EventType,
    pub was: EventType,
}
