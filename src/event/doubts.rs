//! What the lexicon did not understand of an event, and so how far the rules can be trusted with it.

use std::ops::RangeInclusive;

use super::episode::TOGETHER_MS;
use super::{Event, Fact};
use crate::alarm::{Alarm, Bay, Equipment, Role, Signal, State};
use crate::text::fold_name;

/// How long a breaker takes to open.
const OPENING_MS: i64 = 300;

impl Event {
    /// Of the signals that acted, those nearest to the opening first.
    pub fn unknown_wordings(&self) -> Vec<&str> {
        let is_unknown =
            |signal: &Signal| signal.state == State::On && (signal.role == Role::Unknown || signal.guessed);
        let mut lines: Vec<&Alarm> = self.alarms.iter().filter(|line| is_unknown(line.signal())).collect();
        lines.sort_by_key(|line| line.time.millis.abs_diff(self.time.millis));
        lines.into_iter().map(|line| line.signal().wording.as_str()).collect()
    }

    /// Its bay, if no line says what kind of equipment that is.
    pub fn unexplained_bay(&self) -> Option<&Bay> {
        let bays = || self.signals().map(|signal| &signal.bay);
        let is_named = self.kind != Equipment::Unknown && bays().any(|bay| bay.kind == self.kind);
        bays().find(|bay| !is_named && bay.kind == Equipment::Unknown && bay.key == self.equipment_key)
    }

    /// The word for its equipment, where that is named like a unit of plant that the lexicon lacks.
    pub fn unknown_plant(&self) -> Option<String> {
        let is_unit = |bay: &&Bay| bay.is_unknown_plant() || bay.is_numbered();
        self.unexplained_bay().filter(is_unit)?.name_ending()
    }

    /// Whether no breaker moved, and all that it rests on may be a warning or a setting that sounds like a trip.
    pub fn is_flimsy(&self) -> bool {
        let is_firm = |signal: &Signal| match signal.role {
            Role::Breaker => true,
            _ if !signal.is_trigger() => false,
            _ if signal.under_test => true,
            Role::TripFlag | Role::Reclose => true,
            Role::Earth => !signal.partly_unknown || signal.bay.kind == Equipment::Bus,
            Role::AutoTransfer => false,
            _ => signal.explicit && !signal.partly_unknown && !signal.bay.is_empty(),
        };
        !self.signals().any(is_firm)
    }

    /// A relay or a bay's 事故总 that resets must have acted, though that line was lost.
    pub(super) fn has_lost_trip(&self) -> bool {
        let is_reset =
            |signal: &Signal| signal.state == State::Off && (signal.role.trips() || signal.role == Role::TripFlag);
        !self.breakers.is_empty() && self.signals().any(|signal| is_reset(signal) && !signal.bay.is_empty())
    }

    /// It closed again within seconds, and an unknown signal of its bay may be what ordered that.
    pub(super) fn may_have_reclosed(&self) -> bool {
        self.shows(Fact::UnknownLater) && self.has_reclosed()
    }

    pub(super) fn is_led_by_unknown(&self) -> bool {
        self.acted_before_opening(|signal| signal.role == Role::Unknown && self.could_open(signal))
    }

    /// An alarm in the bay, just as it opened with no protection, may be that protection in other words.
    pub(super) fn may_be_misread(&self) -> bool {
        let is_suspect = |line: &Alarm| {
            let signal = line.signal();
            let is_alarm = signal.acts(Role::Abnormal)
                || signal.acts(Role::Limit)
                || (signal.acts(Role::Notice) || signal.acts(Role::Pickup)) && signal.partly_unknown;
            let is_prompt = (0..=OPENING_MS).contains(&(self.time.millis - line.time.millis));
            is_alarm && is_prompt && self.names_a_bay(line) && self.could_open(signal)
        };
        !self.breakers.is_empty() && self.alarms.iter().any(is_suspect) && !self.signals().any(Signal::is_trip)
    }

    /// Oil moves more slowly than current, so heavy gas may come after the differential has opened the breakers.
    pub(super) fn may_hide_gas(&self) -> bool {
        self.has_unknown_at(0..=TOGETHER_MS, |bay| bay.kind == Equipment::Transformer && bay.breaker.is_empty())
    }

    pub(super) fn has_unknown_at(&self, after_opening: RangeInclusive<i64>, is_in: impl Fn(&Bay) -> bool) -> bool {
        let mut then = self.alarms.iter().filter(|line| after_opening.contains(&(line.time.millis - self.time.millis)));
        then.any(|line| line.signal().acts(Role::Unknown) && is_in(&line.signal().bay))
    }

    fn names_a_bay(&self, line: &Alarm) -> bool {
        let key = &self.equipment_key;
        !line.signal().bay.is_empty() || key.len() > 3 && fold_name(&line.point.text).contains(key)
    }

    /// Neither a bus's protection nor a transformer's opens one feeder alone.
    fn could_open(&self, signal: &Signal) -> bool {
        let is_branch = !matches!(self.kind, Equipment::Transformer | Equipment::Tie | Equipment::Unknown);
        match signal.bay.kind {
            Equipment::Bus => self.breakers.len() > 1,
            Equipment::Transformer => self.breakers.len() > 1 || !is_branch,
            _ => true,
        }
    }
}
