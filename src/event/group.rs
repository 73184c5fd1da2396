//! From one station's lines to its events.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bays::Bays;
use super::chatter::Chatter;
use super::describe::describe;
use super::join::Joining;
use super::{Event, episode};
use crate::alarm::{Alarm, Bay, MINUTE_MS, Time};

/// A station that is never quiet is cut soon after each multiple of this, if it has gone on for half as long.
/// The cuts then fall in the same places wherever reading began, once it has gone on for [`LONGEST_RUN_MS`].
const CUT_EVERY_MS: i64 = 30 * MINUTE_MS;
const CUT_WITHIN_MS: i64 = CUT_EVERY_MS / 4;
pub const LONGEST_RUN_MS: i64 = CUT_EVERY_MS * 3 / 2 + CUT_WITHIN_MS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grouping {
    /// How far either side of an opening its lines can be.
    pub window_s: u32,
    /// The longest pause in a breaker's chatter.
    pub chatter_s: u32,
}

impl Default for Grouping {
    fn default() -> Self {
        Self { window_s: 15, chatter_s: 1800 }
    }
}

impl Grouping {
    pub fn window_ms(&self) -> i64 {
        i64::from(self.window_s) * 1000
    }

    pub fn chatter_ms(&self) -> i64 {
        i64::from(self.chatter_s) * 1000
    }

    /// Triggers further apart than this share no line.
    pub fn reach_ms(&self) -> i64 {
        2 * self.window_ms()
    }

    /// Whether the event's window has closed, by its station's clock.
    pub fn is_settled(&self, event: &Event, station_now_ms: i64) -> bool {
        let last = event.alarms.iter().rfind(|line| line.signal().is_trigger()).map_or(event.time, |line| line.time);
        station_now_ms > last.millis + self.window_ms()
    }
}

/// What a grid model can add where names do not say.
pub trait Topology {
    /// The equipment that a breaker switches.
    fn bay_of(&self, station_key: &str, breaker: &str) -> Option<Bay>;
    /// Whether a breaker borders on the equipment with that [`Bay::key`].
    fn is_on(&self, station_key: &str, breaker: &str, equipment_key: &str) -> Option<bool>;
}

pub struct NoGrid;

impl Topology for NoGrid {
    fn bay_of(&self, _: &str, _: &str) -> Option<Bay> {
        None
    }

    fn is_on(&self, _: &str, _: &str, _: &str) -> Option<bool> {
        None
    }
}

/// The events in one station's lines, in time order. Lines with the same stamp keep their order.
pub fn group(lines: &[Alarm], grouping: &Grouping, grid: &dyn Topology) -> Vec<Event> {
    let mut sorted = std::borrow::Cow::from(lines);
    if !lines.is_sorted_by_key(|line| line.time.millis) {
        sorted.to_mut().sort_by_key(|line| line.time.millis);
    }
    let (mut events, mut chatter) = (Vec::new(), Chatter::default());
    for run in runs(&sorted, grouping) {
        for event in group_run(&sorted[run], grouping, grid) {
            chatter.push(event, grouping.chatter_ms(), &mut events);
        }
    }
    chatter.release(i64::MAX, 0, &mut events);
    events.sort_by_key(|event| (event.time.millis, event.id));
    events
}

/// The events in lines that have no times, taken as one window in the order given.
pub fn group_pasted(mut lines: Vec<Alarm>, grouping: &Grouping) -> Vec<Event> {
    let step = (2000 / lines.len().max(1) as i64).clamp(1, 200);
    lines.iter_mut().zip(0..).for_each(|(line, at)| line.time = Time { millis: at * step, ..Time::NONE });
    group_run(&lines, grouping, &NoGrid)
}

/// Each run of triggers within reach of one another, with the lines around it.
fn runs(lines: &[Alarm], grouping: &Grouping) -> Vec<Range<usize>> {
    let triggers: Vec<i64> =
        lines.iter().filter(|line| line.signal().is_trigger()).map(|line| line.time.millis).collect();
    let place = |millis: i64| lines.partition_point(|line| line.time.millis < millis);
    let (mut runs, mut rest) = (Vec::<Range<usize>>::new(), &triggers[..]);
    while let Some((count, end)) = first_run(rest.iter().copied(), grouping) {
        let start = place(rest[0] - grouping.window_ms()).max(runs.last().map_or(0, |run| run.end));
        runs.push(start..place(end + 1));
        rest = &rest[count..];
    }
    runs
}

/// How many of the triggers are in the first run, and the time of the last line that it can hold.
pub fn first_run(mut triggers: impl Iterator<Item = i64>, grouping: &Grouping) -> Option<(usize, i64)> {
    let first = triggers.next()?;
    let (mut count, mut last) = (1, first);
    let due = (first + CUT_EVERY_MS * 3 / 2).div_euclid(CUT_EVERY_MS) * CUT_EVERY_MS;
    for next in triggers {
        // The pause that will do shrinks steadily, so the cut falls in one of the longest and not inside a trip.
        let longest_gap = grouping.reach_ms() * (due + CUT_WITHIN_MS - next).clamp(0, CUT_WITHIN_MS) / CUT_WITHIN_MS;
        if next - last > longest_gap {
            return Some((count, last + grouping.window_ms().min((next - last) / 2)));
        }
        (count, last) = (count + 1, next);
    }
    Some((count, last + grouping.window_ms()))
}

/// The events of one run, before chatter is folded.
pub fn group_run(lines: &[Alarm], grouping: &Grouping, grid: &dyn Topology) -> Vec<Event> {
    let window = grouping.window_ms();
    let bays = Bays::resolve(lines, grid);
    let (episodes, loose) = episode::cut(lines, &bays, window);
    let joined = Joining { lines, bays: &bays, grid, window }.join(episodes, &loose);
    let event = |places: Vec<usize>| describe(places.into_iter().map(|at| lines[at].clone()).collect(), grid);
    let mut events: Vec<Event> = joined.into_iter().filter_map(event).collect();
    events.sort_by_key(|event| (event.time.millis, event.id));
    // Two events of one bay can begin in the same whole second.
    for at in 1..events.len() {
        while events[..at].iter().rev().take(64).any(|earlier| earlier.id == events[at].id) {
            events[at].id.0 = events[at].id.0.wrapping_add(1);
        }
    }
    events
}
