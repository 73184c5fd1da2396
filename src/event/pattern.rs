//! An event's pattern, by which a correction finds later events and the review queue groups them.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use super::Event;
use super::facts::{Fact, LEAD_MS};
use crate::alarm::{Alarm, Role, State};

impl Event {
    /// The same for events with the same evidence, whatever their station, names and accompanying signals.
    pub fn pattern(&self) -> u64 {
        let (is_proved, shows_trip) = (self.proves_trip(), self.shows_trip());
        let is_evidence = |line: &&Alarm| {
            let signal = line.signal();
            // An unknown signal of the whole station counts only where it may be what opened the breaker.
            let leads = !is_proved && (0..=LEAD_MS).contains(&(self.time.millis - line.time.millis));
            let is_unknown = signal.role == Role::Unknown && (leads || !signal.bay.is_empty());
            // With nothing better, a trace of fault current is what tells a trip from the day's switching.
            let is_trace = !shows_trip && matches!(signal.role, Role::Recorder | Role::Pickup);
            let tells = signal.is_trigger() || signal.role == Role::RecloseBlocked || is_unknown || is_trace;
            signal.state != State::Off && tells
        };
        let evidence = self.alarms.iter().filter(is_evidence).map(Alarm::signal).map(|signal| {
            let wording = if signal.partly_unknown && signal.role != Role::Breaker { &*signal.wording } else { "" };
            (signal.role, signal.bay.side.filter(|_| signal.is_trip()), wording)
        });
        let facts = [Fact::SeveralOpened, Fact::StandbyClosed, Fact::Stuck, Fact::AllTagged, Fact::Commanded]
            .map(|fact| self.shows(fact));
        let is_guessed = self.unexplained_bay().is_some_and(|bay| !bay.name.is_empty());
        let equipment = (self.kind, is_guessed, self.unknown_plant());
        let whole =
            (equipment, self.course(), facts, is_proved, shows_trip, self.chatter > 0, BTreeSet::from_iter(evidence));
        xxh3_64(format!("{whole:?}").as_bytes())
    }
}
