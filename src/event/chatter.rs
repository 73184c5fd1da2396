//! Folds the openings of a breaker that keeps moving by itself into one event.

use super::Event;
use crate::alarm::{Alarm, DAY_MS, Role};

/// Fewer openings than this are ordinary switching.
const LEAST_OPENINGS: usize = 4;
/// What a folded event keeps of its lines: the first ones, and the latest.
const MOST_LINES: usize = 4000;

/// One station's bare openings that more may follow.
#[derive(Default)]
pub struct Chatter {
    chains: Vec<Chain>,
}

struct Chain {
    events: Vec<Event>,
    openings: usize,
    last: i64,
}

/// Whether nothing in it but the breaker's own movement needs anyone's attention.
pub fn is_bare(event: &Event) -> bool {
    let is_plain = |line: &Alarm| {
        let signal = line.signal();
        !(signal.commanded || signal.under_test || signal.acts(Role::Command) || signal.acts(Role::Earth))
    };
    event.breakers.len() == 1 && event.time.is_known() && !event.shows_trip() && event.alarms.iter().all(is_plain)
}

/// A chain ends at midnight, so that a breaker left chattering for months is not one endless event.
pub fn day(event: &Event) -> i64 {
    (event.time.millis + i64::from(event.time.offset) * 1000).div_euclid(DAY_MS)
}

impl Chatter {
    /// Events arrive in time order, and leave through `done` once nothing can join them.
    pub fn push(&mut self, event: Event, gap: i64, done: &mut Vec<Event>) {
        self.release(event.time.millis, gap, done);
        if !is_bare(&event) {
            return done.push(event);
        }
        // Phases and the SOE repeat an opening, so count one point's.
        let mut openings = event.alarms.iter().filter(|line| line.signal().is_opening());
        let first = openings.next().map(|line| (&line.point, line.time.millis));
        let again: Vec<i64> = openings
            .filter(|line| Some(&line.point) == first.map(|(point, _)| point))
            .map(|line| line.time.millis)
            .collect();
        let last = again.last().copied().unwrap_or(event.time.millis);
        let continues =
            |chain: &Chain| chain.events[0].breakers == event.breakers && day(&chain.events[0]) == day(&event);
        let at = self.chains.iter().position(continues).unwrap_or_else(|| {
            self.chains.push(Chain { events: Vec::new(), openings: 0, last });
            self.chains.len() - 1
        });
        let chain = &mut self.chains[at];
        (chain.openings, chain.last) = (chain.openings + 1 + again.len(), last);
        chain.events.push(event);
        if chain.openings >= LEAST_OPENINGS {
            chain.fold();
        }
    }

    /// Lets go of the chains that no opening at `now` or later could join.
    pub fn release(&mut self, now: i64, gap: i64, done: &mut Vec<Event>) {
        done.extend(
            self.chains.extract_if(.., |chain| now.saturating_sub(chain.last) > gap).flat_map(|chain| chain.events),
        );
    }
}

impl Chain {
    fn fold(&mut self) {
        let later: Vec<Event> = self.events.drain(1..).collect();
        let whole = &mut self.events[0];
        for event in later {
            // Lines about the whole station can be in two events.
            let seen = whole.alarms.last().map_or(i64::MIN, |line| line.time.millis);
            whole.alarms.extend(
                event.alarms.into_iter().filter(|line| line.time.millis > seen || !line.signal().bay.is_empty()),
            );
        }
        if whole.alarms.len() > MOST_LINES {
            whole.alarms.drain(MOST_LINES / 2..whole.alarms.len() - MOST_LINES / 2);
        }
        whole.alarms.sort_by_key(|line| line.time.millis);
        whole.chatter = self.openings as u32;
    }
}
