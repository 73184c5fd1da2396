//! What an event's lines show, in the terms that the rules are written in.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::Event;
use super::course::{Course, course};
use super::episode::{DEAD_TIME_MS, SETTLED_MS};
use crate::alarm::{Alarm, Equipment, Level, Role, Side, Signal, State};

/// How long before an opening its protection can act.
pub const LEAD_MS: i64 = 2000;

/// A role that acted, or something that several lines show together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Opened,
    SeveralOpened,
    /// A breaker closed that had not opened, or not in that bay.
    StandbyClosed,
    StayedOpen,
    Reclosed,
    TrippedAgain,
    Stuck,
    /// Any protection, but a capacitor's undervoltage.
    AnyProtection,
    /// Any sign of a trip.
    TripSign,
    /// A signal with unknown words acted just before the opening.
    UnknownWording,
    /// One acted in the bay when a reclose would.
    UnknownLater,
    /// Every breaker that opened is tagged as under test; with none, every relay that acted.
    AllTagged,
    Commanded,
    /// Backup protection on a transformer's high side, or one that opened all its sides.
    HighBackup,
    /// The opening came at once after the earth alarm, so the alarm may have been a protection.
    OpenedAtOnce,
    #[serde(untagged)]
    Acted(Role),
}

impl Event {
    pub(super) fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.alarms.iter().map(Alarm::signal)
    }

    pub(super) fn acted_before_opening(&self, test: impl Fn(&Signal) -> bool) -> bool {
        // One opening can come twice, with its protection stamped between the two.
        let openings = self.alarms.iter().filter(|line| line.signal().is_opening()).map(|line| line.time.millis);
        let Some(last) = openings.take_while(|at| at - self.time.millis < LEAD_MS / 2).last() else { return false };
        let leads = |line: &&Alarm| (self.time.millis - LEAD_MS..=last).contains(&line.time.millis);
        self.alarms.iter().filter(leads).any(|line| line.signal().state == State::On && test(line.signal()))
    }

    /// Whether a signal that the lexicon knows says that something tripped.
    pub fn proves_trip(&self) -> bool {
        // Some systems call every opening TRIPPED.
        let is_commanded = self.commands().any(|signal| !signal.guessed);
        self.signals().any(|signal| {
            signal.level == Level::Accident && (signal.state == State::On || signal.is_opening() && !is_commanded)
        })
    }

    /// Whether anything suggests a trip, an unknown signal just before the opening included.
    pub fn shows_trip(&self) -> bool {
        // An order that is guessed or half known explains itself, and excuses no other sign of a trip.
        let is_sure = |signal: &Signal| signal.role != Role::Command || !signal.partly_unknown;
        self.proves_trip()
            || self.chatter == 0
                && !self.commands().any(is_sure)
                && (self.is_led_by_unknown()
                    || self.may_be_misread()
                    || self.has_lost_trip()
                    || self.may_have_reclosed())
    }

    pub(super) fn course(&self) -> Course {
        if self.chatter > 0 { Course::Unclear } else { course(&self.alarms) }
    }

    pub fn has_opened(&self, kind: Equipment) -> bool {
        self.signals().any(|signal| signal.is_opening() && signal.bay.kind == kind)
    }

    /// Whether or not it held.
    pub fn has_reclosed(&self) -> bool {
        matches!(self.course(), Course::Reclosed | Course::TrippedAgain)
    }

    pub fn shows(&self, fact: Fact) -> bool {
        let openings = || self.signals().filter(|signal| signal.is_opening());
        match fact {
            Fact::Acted(role) => self.signals().any(|signal| signal.acts(role)),
            Fact::Opened => !self.breakers.is_empty(),
            Fact::SeveralOpened => self.breakers.len() > 1,
            Fact::StandbyClosed => {
                let opened: FxHashSet<_> = openings().map(breaker).collect();
                self.signals().any(|signal| signal.is_closing() && !opened.contains(&breaker(signal)))
            }
            Fact::StayedOpen => self.course() == Course::StayedOpen,
            Fact::Reclosed => self.course() == Course::Reclosed,
            Fact::TrippedAgain => self.course() == Course::TrippedAgain,
            Fact::Stuck => !self.stuck.is_empty(),
            Fact::AnyProtection => {
                let has_dropout = self.shows(Fact::Acted(Role::Undervoltage));
                self.signals().filter(|signal| signal.is_trip()).any(|signal| match signal.role {
                    Role::Undervoltage => false,
                    Role::Protection => !has_dropout || signal.bay.kind != Equipment::Capacitor,
                    _ => true,
                })
            }
            Fact::TripSign => self.shows_trip(),
            Fact::UnknownLater => self.has_unknown_at(DEAD_TIME_MS..=SETTLED_MS, |bay| !bay.is_empty()),
            Fact::UnknownWording => {
                self.may_be_misread()
                    || self.may_hide_gas()
                    || self.acted_before_opening(|signal| {
                        signal.role == Role::Unknown && !signal.bay.is_empty()
                            || signal.role == Role::Protection && signal.partly_unknown
                            || signal.role == Role::TripFlag && signal.partly_unknown && !signal.guessed
                    })
            }
            Fact::AllTagged if openings().next().is_none() => {
                let mut triggers = self.signals().filter(|signal| signal.is_trigger()).peekable();
                triggers.peek().is_some() && triggers.all(|signal| signal.under_test)
            }
            Fact::AllTagged => {
                let tagged: FxHashSet<_> = openings().filter(|signal| signal.under_test).map(breaker).collect();
                openings().all(|signal| tagged.contains(&breaker(signal)))
            }
            Fact::Commanded => self.commands().next().is_some(),
            Fact::HighBackup => self.shows_high_backup(),
            Fact::OpenedAtOnce => {
                !self.shows(Fact::Commanded) && self.acted_before_opening(|signal| signal.role == Role::Earth)
            }
        }
    }

    fn commands(&self) -> impl Iterator<Item = &Signal> {
        let is_command =
            |line: &&Alarm| line.signal().is_opening() && line.signal().commanded || self.commands_opening(line);
        self.alarms.iter().filter(is_command).map(Alarm::signal)
    }

    /// A command that a close answered does not excuse the opening after it, and nor does the order to reclose.
    fn commands_opening(&self, command: &Alarm) -> bool {
        let answers = |line: &Alarm| {
            line.signal().is_closing() && (command.time.millis..=self.time.millis).contains(&line.time.millis)
        };
        let is_before = command.time.millis < self.time.millis + DEAD_TIME_MS;
        command.signal().acts(Role::Command) && is_before && !self.alarms.iter().any(answers)
    }

    fn shows_high_backup(&self) -> bool {
        let is_backup = |signal: &&Signal| {
            signal.is_trip() && matches!(signal.role, Role::Backup | Role::Overcurrent | Role::Distance)
        };
        let sides = || {
            self.signals().filter(|signal| {
                signal.is_opening() && matches!(signal.bay.kind, Equipment::Transformer | Equipment::Unknown)
            })
        };
        let mut opened: Vec<_> = sides().map(|signal| (&signal.bay.breaker, signal.bay.side, signal.bay.kv)).collect();
        opened.sort_unstable();
        opened.dedup_by(|a, b| a == b || !a.0.is_empty() && a.0 == b.0);
        self.signals().filter(is_backup).any(|signal| match (signal.bay.side, signal.bay.kv) {
            (Some(side), _) => side == Side::High,
            (None, Some(kv)) if kv < 35 => false,
            (None, _) => opened.len() > 1,
        })
    }
}

fn breaker(signal: &Signal) -> (&str, &str) {
    (&signal.bay.key, &signal.bay.breaker)
}
