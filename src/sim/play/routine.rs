//! Openings that are no fault: operations, voltage control, relay tests and chatter.

use super::{MINUTE, SECOND, Script};
use crate::event::EventType;
use crate::sim::grid::{Kind, Level};
use crate::sim::signal::{Cue, Mark, Signal};

impl Script<'_> {
    pub(super) fn switching(&mut self) -> Option<()> {
        let is_automatic = self.dice.chance(0.5);
        let is_shunt = |kind| matches!(kind, Kind::Capacitor | Kind::Reactor);
        let bay = self.any(|bay| bay.is_closed_breaker() && (!is_automatic || is_shunt(bay.kind)))?;
        if self.dice.chance(0.65) {
            self.command(0, bay, if is_automatic { Signal::VoltageControl } else { Signal::RemoteControl });
        }
        if !is_automatic && self.dice.chance(0.2) {
            self.mark = Mark::Dead;
        }
        self.open(0, bay, true);
        if self.bay(bay).kind == Kind::Line && self.dice.chance(0.3) {
            self.accompany(40, bay, Signal::RecloseBlocked, 2 * SECOND..MINUTE);
        }
        self.truth(0, &EventType::Switching, bay, &[bay]);
        let done = if !is_automatic && self.dice.chance(0.5) { self.isolate(bay) } else { 0 };
        self.mark = Mark::None;
        self.restore(done, &[bay]);
        Some(())
    }

    /// Takes an open bay out for work and brings it back. Gives the time of the last step.
    fn isolate(&mut self, bay: usize) -> i64 {
        let has_trolley = self.bay(bay).level >= Level::Kv35 && self.has(Signal::Trolley);
        let isolator = if has_trolley { Signal::Trolley } else { Signal::Disconnector };
        let (mut out, mut back) = (0, self.dice.within(60 * MINUTE..180 * MINUTE));
        let done = back;
        for (signal, closed) in [(isolator, false), (Signal::EarthSwitch, true), (Signal::MiniatureBreaker, false)] {
            out += self.dice.within(8 * SECOND..3 * MINUTE);
            self.push(Cue::new(out, bay, signal, closed));
            self.push(Cue::new(back, bay, signal, !closed));
            back -= self.dice.within(20 * SECOND..3 * MINUTE);
        }
        done
    }

    /// Relay staff trip a tagged breaker from its protection.
    pub(super) fn maintenance_test(&mut self) -> Option<()> {
        let bay = self.any(|bay| matches!(bay.kind, Kind::Line | Kind::Capacitor))?;
        self.mark = Mark::Test;
        let is_line = self.bay(bay).kind == Kind::Line;
        if is_line {
            self.line_protection(0, bay, None);
        } else {
            self.protect(0, bay, Signal::Capacitor);
        }
        let recloses = is_line && self.dice.chance(0.5);
        self.open(50, bay, !recloses);
        self.flag(50, bay);
        self.truth(50, &EventType::MaintenanceTest, bay, &[bay]);
        if recloses {
            self.relay(Cue::new(1100, bay, Signal::Reclose, true));
            self.close(1180, bay, true);
        } else {
            self.restore(0, &[bay]);
        }
        Some(())
    }

    /// A loose contact: a breaker's position, or some other signal, flips for minutes.
    pub fn chatter(&mut self) -> Option<()> {
        let bay = self.any(|bay| bay.is_closed_breaker())?;
        let is_breaker = self.dice.chance(0.5);
        let variant = self.dice.any() % 64;
        let mut at = 0;
        for flip in 0..2 * (8 + self.dice.below(40)) {
            if is_breaker {
                self.position(at, bay, flip % 2 == 1);
            } else {
                self.push(Cue { variant, ..Cue::new(at, bay, Signal::BayAlarm, flip % 2 == 0) });
            }
            at += self.dice.within(SECOND..20 * SECOND);
        }
        if is_breaker {
            self.truth(0, &EventType::Switching, bay, &[bay]);
        }
        Some(())
    }
}
