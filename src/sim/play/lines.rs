//! Line faults: the trip, the reclose, the far end, and what controllers try afterwards.

use super::{MINUTE, SECOND, Script};
use crate::event::EventType::{self, LineNoReclose, LineRecloseFailed, LineReclosed};
use crate::sim::grid::{Kind, Level};
use crate::sim::signal::{Cue, Signal};

/// What both ends of a line see.
#[derive(Clone, Copy)]
struct Fault {
    at: i64,
    /// The faulted phase, where only that pole opens.
    pole: Option<u8>,
    dead_time: i64,
}

impl Script<'_> {
    pub(super) fn line_fault(&mut self, kind: &EventType) -> Option<()> {
        let (grid, station) = (self.grid, self.station);
        let line =
            self.any(|bay| bay.kind == Kind::Line && (bay.level != grid.top(station) || bay.level == Level::Kv220))?;
        let is_single_pole = self.has_poles(line) && *kind != LineNoReclose && self.dice.chance(0.85);
        let pole = is_single_pole.then(|| self.dice.below(3) as u8);
        let fault =
            Fault { at: 0, pole, dead_time: self.dice.within(if is_single_pole { 600..1200 } else { 500..3000 }) };
        let mut ends = vec![line];
        if self.bay(line).level == Level::Kv220 || self.dice.chance(0.2) {
            ends.extend(self.bay(line).far);
        }
        for &end in &ends {
            let at = self.dice.within(0..15);
            self.line_end(end, kind, Fault { at, ..fault });
        }
        let mut last = 0;
        if *kind == LineReclosed && ends.len() == 1 && self.dice.chance(0.03) {
            last = self.dice.within(45 * SECOND..4 * MINUTE);
            self.line_end(line, &LineRecloseFailed, Fault { at: last, ..fault });
        } else if *kind == LineReclosed {
            return Some(());
        } else if self.dice.chance(0.05) {
            last = self.dice.within(3 * MINUTE..20 * MINUTE);
            self.trial_close(last, line);
        }
        self.restore(last, &ends);
        Some(())
    }

    fn line_end(&mut self, line: usize, kind: &EventType, fault: Fault) {
        let opening = fault.at + self.dice.within(35..75);
        self.disturbance(fault.at, line);
        self.line_protection(fault.at, line, fault.pole);
        match fault.pole {
            Some(phase) => {
                self.pole(opening, line, phase, false);
                self.flag(opening, line);
            }
            None => self.trip(opening, line, *kind == LineNoReclose),
        }
        self.truth(opening, kind, line, &[line]);
        let command = opening + fault.dead_time;
        if *kind == LineNoReclose {
            return self.no_reclose(opening, command, line);
        }
        self.relay(Cue::new(command, line, Signal::Reclose, true));
        let closing = command + self.dice.within(40..110);
        // Closed onto a fault, a breaker can open again before the scan has seen it closed.
        let is_seen = *kind == LineReclosed || self.dice.chance(0.85);
        match fault.pole {
            Some(phase) if is_seen => {
                self.pole(closing, line, phase, true);
                self.recharge(closing, line);
            }
            None if is_seen => self.close(closing, line, *kind == LineReclosed),
            _ => self.recharge(closing, line),
        }
        if *kind == LineRecloseFailed {
            let opening = self.onto_fault(closing, line);
            if is_seen || fault.pole.is_some() {
                self.open(opening, line, true);
            }
            self.flag(opening, line);
        } else if self.is_wired(line, Signal::RecloseReady, 0.4) {
            self.accompany_ready(command, line);
        }
    }

    /// The reclose relay discharges as it acts, and is ready again some seconds later.
    fn accompany_ready(&mut self, at: i64, line: usize) {
        if !self.dice.chance(self.noise.lost_accompanying) {
            self.pulse(Cue::new(at, line, Signal::RecloseReady, false), 10 * SECOND..20 * SECOND);
        }
    }

    fn no_reclose(&mut self, opening: i64, command: i64, line: usize) {
        match self.dice.below(10) {
            0..3 => self.accompany(opening + 20, line, Signal::RecloseBlocked, 2 * SECOND..MINUTE),
            // The relay gives its order and the breaker does not follow.
            3 => {
                self.relay(Cue::new(command, line, Signal::Reclose, true));
                self.accompany(command + 40, line, Signal::ControlCircuit, MINUTE..5 * MINUTE);
            }
            _ => {}
        }
    }

    pub(super) fn line_protection(&mut self, at: i64, line: usize, pole: Option<u8>) {
        let elements: &[Signal] = match self.bay(line).level {
            Level::Kv220 => &[Signal::LineDifferential, Signal::LineDifferential, Signal::Distance],
            Level::Kv110 => &[Signal::Distance, Signal::Distance, Signal::EarthOvercurrent, Signal::LineDifferential],
            _ if self.dice.chance(0.12) => &[Signal::EarthOvercurrent],
            _ => &[Signal::Overcurrent],
        };
        if self.is_wired(line, Signal::Pickup, 0.3) {
            self.accompany(at - 20, line, Signal::Pickup, 300..7 * SECOND);
        }
        self.elements(at, line, elements);
        if self.has_poles(line) {
            for phase in pole.map_or(0..3, |phase| phase..phase + 1) {
                self.relay(Cue { phase, ..Cue::new(at + 2, line, Signal::PoleTrip, true) });
            }
        }
        if self.bay(line).level == Level::Kv220 && self.dice.chance(0.4) {
            self.accompany(at + 4, line, Signal::StartBreakerFailure, 50..120);
        }
    }

    /// One or two of these act. Some bays send only their common trip signal, and some send it as well.
    pub(super) fn elements(&mut self, at: i64, bay: usize, elements: &[Signal]) {
        if self.is_wired(bay, Signal::Overcurrent, 0.4) {
            self.relay(Cue::new(at + 1, bay, Signal::Trip, true));
        }
        if !self.is_wired(bay, Signal::Overcurrent, 0.15) {
            for lag in 0..1 + i64::from(self.dice.chance(0.25)) {
                let element = self.dice.pick(elements).unwrap_or(Signal::Trip);
                self.protect(at + 6 * lag, bay, element);
            }
        }
    }

    /// Gives the time at which the breaker opens again.
    fn onto_fault(&mut self, closing: i64, line: usize) -> i64 {
        let is_accelerated = self.dice.chance(0.7);
        let command = closing + self.dice.within(if is_accelerated { 20..200 } else { 60..700 });
        if is_accelerated {
            self.protect(command, line, Signal::Accelerate);
        }
        if !is_accelerated || self.dice.chance(0.4) {
            self.line_protection(command, line, None);
        }
        command + self.dice.within(35..75)
    }

    fn trial_close(&mut self, at: i64, line: usize) {
        if self.dice.chance(0.7) {
            self.command(at, line, Signal::RemoteControl);
        }
        self.close(at, line, false);
        let opening = self.onto_fault(at, line);
        self.trip(opening, line, true);
        self.truth(opening, &LineNoReclose, line, &[line]);
    }
}
