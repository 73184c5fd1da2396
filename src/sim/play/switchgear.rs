//! Breakers moving, with their contacts, springs and flags.

use super::{MINUTE, SECOND, Script};
use crate::sim::grid::{Kind, Level};
use crate::sim::signal::{Cue, Signal};

impl Script<'_> {
    /// All three poles, in whichever ways the site reports them.
    pub(super) fn position(&mut self, at: i64, bay: usize, closed: bool) {
        self.push(Cue::new(at, bay, Signal::Breaker, closed));
        if !self.has(Signal::Breaker) || self.is_wired(bay, Signal::ClosedContact, 0.3) {
            self.push(Cue::new(at, bay, Signal::ClosedContact, closed));
            self.push(Cue::new(at + if closed { -6 } else { 6 }, bay, Signal::OpenContact, !closed));
        }
    }

    pub(super) fn pole(&mut self, at: i64, bay: usize, phase: u8, closed: bool) {
        self.push(Cue { phase, ..Cue::new(at, bay, Signal::Pole, closed) });
        self.push(Cue { phase, ..Cue::new(at, bay, Signal::PoleOpenContact, !closed) });
    }

    pub(super) fn has_poles(&self, bay: usize) -> bool {
        let is_reported = self.has(Signal::Pole) || self.has(Signal::PoleOpenContact);
        is_reported && self.bay(bay).level == Level::Kv220 && self.bay(bay).kind == Kind::Line
    }

    /// Some stations send the poles by a slower path, seconds after the three-phase line.
    fn poles(&mut self, at: i64, bay: usize, closed: bool, may_lag: bool) {
        if self.has_poles(bay) {
            let lags = may_lag && self.is_wired(self.whole_station(bay), Signal::Pole, 0.3);
            let at = at + self.dice.within(if lags { SECOND..4 * SECOND } else { 0..5 });
            (0..3).for_each(|phase| self.pole(at + i64::from(phase), bay, phase, closed));
        }
    }

    /// `stays` says that it will not close again within seconds.
    pub(super) fn open(&mut self, at: i64, bay: usize, stays: bool) {
        self.position(at, bay, false);
        self.poles(at, bay, false, stays);
        if self.is_wired(bay, Signal::ControlCircuit, 0.5) {
            self.accompany(at - 15, bay, Signal::ControlCircuit, 20..60);
        }
    }

    pub(super) fn close(&mut self, at: i64, bay: usize, stays: bool) {
        self.position(at, bay, true);
        self.poles(at, bay, true, stays);
        self.recharge(at, bay);
    }

    pub(super) fn recharge(&mut self, at: i64, bay: usize) {
        if self.bay(bay).level > Level::Kv110 || self.is_wired(bay, Signal::Spring, 0.5) {
            self.accompany(at + 30, bay, Signal::Spring, 5 * SECOND..15 * SECOND);
        }
        if self.is_wired(bay, Signal::Motor, 0.4) {
            self.accompany(at + 90, bay, Signal::Motor, 5 * SECOND..15 * SECOND);
        }
    }

    pub(super) fn flag(&mut self, at: i64, bay: usize) {
        self.accompany(at + 12, bay, Signal::BayFlag, 3 * SECOND..12 * SECOND);
    }

    /// Protection opens it. The log may lose the opening.
    pub(super) fn trip(&mut self, at: i64, bay: usize, stays: bool) {
        if !self.dice.chance(self.noise.lost_openings) {
            self.open(at, bay, stays);
        }
        self.flag(at, bay);
    }

    /// Gives the time of the first opening.
    pub(super) fn trip_all(&mut self, command: i64, bays: &[usize]) -> i64 {
        let times: Vec<i64> = bays.iter().map(|_| command + self.dice.within(35..80)).collect();
        times.iter().zip(bays).for_each(|(&at, &bay)| self.trip(at, bay, true));
        times.into_iter().min().unwrap_or(command)
    }

    /// The bus section of `bay` goes dead, and its capacitors drop out. Gives those.
    pub(super) fn lose_bus(&mut self, at: i64, bay: usize) -> Vec<usize> {
        for bus in self.beside(bay, Kind::Bus) {
            self.accompany(at + 150, bus, Signal::VoltageLoss, 4 * SECOND..2 * MINUTE);
        }
        let mut capacitors = self.beside(bay, Kind::Capacitor);
        capacitors.retain(|_| self.dice.chance(0.6));
        for &capacitor in &capacitors {
            let command = at + self.dice.within(400..1100);
            self.protect(command, capacitor, Signal::Undervoltage);
            self.trip(command + 50, capacitor, true);
        }
        capacitors
    }

    pub(super) fn command(&mut self, at: i64, bay: usize, by: Signal) {
        let at = at - self.dice.within(500..3 * SECOND);
        self.pulse(Cue::new(at, bay, by, true), 3 * SECOND..5 * SECOND);
    }

    /// A controller closes these again, long enough after `at` to have looked into it.
    pub(super) fn restore(&mut self, at: i64, bays: &[usize]) {
        let mut at = at + self.dice.within(10 * MINUTE..90 * MINUTE);
        for &bay in bays {
            if self.dice.chance(0.5) {
                self.command(at, bay, Signal::RemoteControl);
            }
            self.close(at, bay, true);
            at += self.dice.within(20 * SECOND..MINUTE);
        }
    }
}
