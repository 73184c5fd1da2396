//! What an event's lines show, in the terms that the rules are written in.

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::Event;
use super::course::{Course, course};
use crate::alarm::{Alarm, Equipment, Level, Role, Side, Signal, State};

/// How long before an opening its protection can act.
const LEAD_MS: i64 = 2000;
/// How long a breaker takes to open.
const OPENING_MS: i64 = 300;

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
    fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.alarms.iter().map(Alarm::signal)
    }

    fn acted_before_opening(&self, test: impl Fn(&Signal) -> bool) -> bool {
        // One opening can come twice, with its protection stamped between the two.
        let openings = self.alarms.iter().filter(|line| line.signal().is_opening()).map(|line| line.time.millis);
        let Some(last) = openings.take_while(|at| at - self.time.millis < LEAD_MS / 2).last() else { return false };
        let leads = |line: &&Alarm| (self.time.millis - LEAD_MS..=last).contains(&line.time.millis);
        self.alarms.iter().filter(leads).any(|line| line.signal().state == State::On && test(line.signal()))
    }

    /// Whether a signal that the lexicon knows says that something tripped.
    pub fn proves_trip(&self) -> bool {
        // Some systems call every opening TRIPPED.
        let is_commanded = self.shows(Fact::Commanded);
        self.signals().any(|signal| {
            signal.level == Level::Accident && (signal.state == State::On || signal.is_opening() && !is_commanded)
        })
    }

    /// Whether anything suggests a trip, an unknown signal just before the opening included.
    pub fn shows_trip(&self) -> bool {
        self.proves_trip()
            || self.chatter == 0
                && !self.shows(Fact::Commanded)
                && (self.acted_before_opening(|signal| signal.role == Role::Unknown) || self.may_be_misread())
    }

    pub fn unknown_wordings(&self) -> Vec<&str> {
        let unknown = self.signals().filter(|signal| signal.role == Role::Unknown);
        let mut wordings: Vec<&str> = unknown.map(|signal| signal.wording.as_str()).collect();
        wordings.sort_unstable();
        wordings.dedup();
        wordings
    }

    /// The same for events with the same evidence, whatever their station, names and accompanying signals.
    pub fn pattern(&self) -> u64 {
        let is_evidence = |signal: &&Signal| {
            let is_own_unknown = signal.role == Role::Unknown && !signal.bay.is_empty();
            signal.state != State::Off && (signal.is_trigger() || signal.role == Role::RecloseBlocked || is_own_unknown)
        };
        let mut evidence: Vec<String> = self
            .signals()
            .filter(is_evidence)
            .map(|signal| {
                let wording = if signal.partly_unknown && signal.role != Role::Breaker { &*signal.wording } else { "" };
                let side = signal.bay.side.filter(|_| signal.is_trip());
                let plant = signal.bay.key.chars().next_back().filter(|_| signal.bay.is_unknown_plant());
                format!("{:?} {side:?} {plant:?} {wording}", signal.role)
            })
            .collect();
        let unplaced = |signal: &Signal| signal.role == Role::Unknown && signal.bay.is_empty();
        let leading =
            self.alarms.iter().filter(|line| line.time <= self.time && self.time.millis - line.time.millis <= LEAD_MS);
        evidence.extend(
            leading
                .map(Alarm::signal)
                .filter(|signal| unplaced(signal) && !self.proves_trip())
                .map(|signal| signal.wording.clone()),
        );
        evidence.sort_unstable();
        evidence.dedup();
        let facts = [Fact::SeveralOpened, Fact::StandbyClosed, Fact::Stuck, Fact::AllTagged, Fact::Commanded]
            .map(|fact| self.shows(fact));
        let whole = (self.kind, self.course(), facts, self.proves_trip(), self.chatter > 0);
        xxh3_64(format!("{whole:?} {evidence:?}").as_bytes())
    }

    fn course(&self) -> Course {
        if self.chatter > 0 { Course::Unclear } else { course(&self.alarms) }
    }

    pub fn shows(&self, fact: Fact) -> bool {
        let openings = || self.signals().filter(|signal| signal.is_opening());
        match fact {
            Fact::Acted(role) => self.signals().any(|signal| signal.acts(role)),
            Fact::Opened => !self.breakers.is_empty(),
            Fact::SeveralOpened => self.breakers.len() > 1,
            Fact::StandbyClosed => self.signals().filter(|signal| signal.is_closing()).any(|closing| {
                !openings()
                    .any(|opening| (&opening.bay.key, &opening.bay.breaker) == (&closing.bay.key, &closing.bay.breaker))
            }),
            Fact::StayedOpen => self.course() == Course::StayedOpen,
            Fact::Reclosed => self.course() == Course::Reclosed,
            Fact::TrippedAgain => self.course() == Course::TrippedAgain,
            Fact::Stuck => !self.stuck.is_empty(),
            Fact::AnyProtection => self.signals().any(|signal| {
                let dropped_out = signal.role == Role::Protection
                    && signal.bay.kind == Equipment::Capacitor
                    && self.shows(Fact::Acted(Role::Undervoltage));
                signal.is_trip() && signal.role != Role::Undervoltage && !dropped_out
            }),
            Fact::TripSign => self.shows_trip(),
            Fact::UnknownWording => {
                self.may_be_misread()
                    || self.acted_before_opening(|signal| {
                        signal.role == Role::Unknown && !signal.bay.is_empty()
                            || matches!(signal.role, Role::Protection | Role::TripFlag) && signal.partly_unknown
                    })
            }
            Fact::AllTagged => {
                let is_tagged = |opening: &Signal| {
                    openings().any(|other| {
                        other.under_test && other.bay.breaker == opening.bay.breaker && other.bay.key == opening.bay.key
                    })
                };
                openings().next().is_some() && openings().all(is_tagged)
            }
            Fact::Commanded => {
                openings().any(|signal| signal.commanded) || self.alarms.iter().any(|line| self.commands_opening(line))
            }
            Fact::HighBackup => self.shows_high_backup(),
            Fact::OpenedAtOnce => {
                !self.shows(Fact::Commanded) && self.acted_before_opening(|signal| signal.role == Role::Earth)
            }
        }
    }

    /// An alarm in the bay, just as it opened with no protection, may be that protection in other words.
    fn may_be_misread(&self) -> bool {
        let is_suspect = |line: &Alarm| {
            let signal = line.signal();
            let is_own = !signal.bay.is_empty() && (signal.bay.kind != Equipment::Bus || self.breakers.len() > 1);
            let is_alarm = signal.acts(Role::Abnormal) || signal.acts(Role::Limit);
            is_own && is_alarm && (0..=OPENING_MS).contains(&(self.time.millis - line.time.millis))
        };
        !self.breakers.is_empty() && self.alarms.iter().any(is_suspect) && !self.signals().any(Signal::is_trip)
    }

    /// A command that a close answered does not excuse the opening after it.
    fn commands_opening(&self, command: &Alarm) -> bool {
        let answers = |line: &Alarm| {
            line.signal().is_closing() && (command.time.millis..=self.time.millis).contains(&line.time.millis)
        };
        command.signal().acts(Role::Command) && !self.alarms.iter().any(answers)
    }

    /// Whether the lexicon knew only part of a line that the rules go by.
    pub fn is_partly_understood(&self) -> bool {
        self.signals().any(|signal| signal.is_trigger() && signal.partly_unknown && !signal.role.is_position())
    }

    /// Whether all that it rests on is one half-known signal, with no breaker moving.
    pub fn is_flimsy(&self) -> bool {
        self.signals().all(|signal| {
            signal.role != Role::Breaker
                && !signal.acts(Role::TripFlag)
                && (!signal.is_trigger()
                    || signal.partly_unknown
                        && (signal.is_trip() || signal.role == Role::Earth && signal.bay.kind != Equipment::Bus))
        })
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
