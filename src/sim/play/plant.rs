//! Faults in a station's own plant: transformers, buses and shunt equipment, and the backups that clear stuck breakers.

use super::{MINUTE, SECOND, Script};
use crate::event::EventType;
use crate::sim::grid::{Kind, Level};
use crate::sim::signal::{Cue, Signal};

impl Script<'_> {
    pub(super) fn shunt_fault(&mut self, kind: &EventType) -> Option<()> {
        let (kinds, elements): (&[Kind], &[Signal]) = match kind {
            EventType::CapacitorFault => {
                (&[Kind::Capacitor], &[Signal::Capacitor, Signal::Capacitor, Signal::Overcurrent])
            }
            EventType::ReactorFault => (&[Kind::Reactor], &[Signal::Reactor, Signal::Reactor, Signal::Overcurrent]),
            _ => (
                &[Kind::StationTransformer, Kind::EarthingTransformer],
                &[Signal::StationTransformer, Signal::Overcurrent, Signal::EarthOvercurrent],
            ),
        };
        let bay = self.any(|bay| kinds.contains(&bay.kind))?;
        self.disturbance(0, bay);
        self.elements(0, bay, elements);
        self.clear(0, kind, bay, vec![bay], &[]);
        Some(())
    }

    /// Opens `bays`, lets the buses of `dead` lose their supply, and later puts it all back. Gives the first opening.
    pub(super) fn clear(
        &mut self,
        at: i64,
        kind: &EventType,
        subject: usize,
        mut bays: Vec<usize>,
        dead: &[usize],
    ) -> i64 {
        let opening = self.trip_all(at, &bays);
        for &bay in dead {
            bays.extend(self.lose_bus(opening, bay));
        }
        self.truth(opening, kind, subject, &bays);
        self.restore(opening, &bays);
        opening
    }

    pub(super) fn transformer_fault(&mut self, kind: &EventType) -> Option<()> {
        let transformer = self.any(|bay| bay.kind == Kind::Transformer)?;
        let mut command = 0;
        if *kind == EventType::TransformerElectrical {
            let element = if self.dice.chance(0.75) { Signal::TransformerDifferential } else { Signal::HighBackup };
            for lag in 0..1 + i64::from(self.dice.chance(0.4)) {
                self.protect(4 * lag, transformer, element);
            }
        } else {
            let gas = if *kind == EventType::TransformerGas { Signal::Gas } else { Signal::TapGas };
            // Oil moves more slowly than current, so a differential that acts comes first.
            let has_differential = self.dice.chance(0.45);
            let at = if has_differential { self.dice.within(20..300) } else { 0 };
            if has_differential {
                self.protect(0, transformer, Signal::TransformerDifferential);
            }
            self.relay(Cue::new(at, transformer, gas, true));
            if self.dice.chance(0.3) {
                self.accompany(at + 80, transformer, Signal::PressureRelief, MINUTE..9 * MINUTE);
            }
            command = self.dice.within(0..20);
        }
        if self.dice.chance(if *kind == EventType::TransformerGas { 0.5 } else { 0.15 }) {
            let at = self.dice.within(-8 * SECOND..4 * SECOND);
            self.accompany(at, transformer, Signal::LightGas, MINUTE..9 * MINUTE);
        }
        self.disturbance(0, transformer);
        let (opening, low) = self.trip_transformer(command, kind, transformer)?;
        if self.dice.chance(0.25) {
            self.transfer_after_trip(opening, low);
        }
        Some(())
    }

    /// Gives the first opening and the low side.
    pub(super) fn trip_transformer(&mut self, at: i64, kind: &EventType, transformer: usize) -> Option<(i64, usize)> {
        let section = self.bay(transformer).section;
        let sides = self.grid.find(self.station, |bay| bay.kind == Kind::Winding && bay.section == section);
        let low = *sides.last()?;
        Some((self.clear(at, kind, transformer, sides, &[low]), low))
    }

    pub(super) fn bus_fault(&mut self) -> Option<()> {
        // Few 10 kV buses have protection of their own.
        let lowest = if self.dice.chance(0.15) { Level::Kv10 } else { Level::Kv35 };
        let bus = self.any(|bay| bay.kind == Kind::Bus && bay.level <= lowest)?;
        self.disturbance(0, bus);
        self.protect(0, bus, Signal::BusDifferential);
        self.accompany(200, bus, Signal::VoltageLoss, MINUTE..9 * MINUTE);
        self.clear(0, &EventType::BusFault, bus, self.breakers_around(bus), &[]);
        Some(())
    }

    fn breakers_around(&self, bay: usize) -> Vec<usize> {
        let mut around =
            self.grid.find(self.station, |other| other.is_closed_breaker() && other.is_on_bus_of(self.bay(bay)));
        around.retain(|&other| other != bay);
        around
    }

    pub(super) fn breaker_failure(&mut self) -> Option<()> {
        let is_major = self.grid.top(self.station) == Level::Kv220;
        let line = self
            .any(|bay| if is_major { bay.kind == Kind::Line && bay.level <= Level::Kv110 } else { bay.is_feeder() })?;
        self.disturbance(0, line);
        self.line_protection(0, line, None);
        if self.dice.chance(0.5) {
            self.accompany(30, line, Signal::ControlCircuit, MINUTE..9 * MINUTE);
        }
        if is_major {
            let at = self.dice.within(200..500);
            let bus = self.beside(line, Kind::Bus).pop()?;
            let relay = if self.dice.chance(0.7) { bus } else { line };
            self.protect(at, relay, Signal::BreakerFailure);
            self.clear(at, &EventType::BreakerFailure, line, self.breakers_around(line), &[]);
        } else {
            let at = self.dice.within(500..1500);
            let side = self.beside(line, Kind::Winding).pop()?;
            self.protect(at, side, Signal::LowBackup);
            self.clear(at, &EventType::BreakerFailure, line, vec![side], &[side]);
        }
        Some(())
    }

    pub(super) fn backup_trip(&mut self) -> Option<()> {
        let top = self.grid.top(self.station);
        let side = self.any(|bay| bay.kind == Kind::Winding && bay.level != top)?;
        self.disturbance(0, side);
        self.protect(0, side, Signal::LowBackup);
        self.clear(0, &EventType::BackupTrip, side, vec![side], &[side]);
        Some(())
    }

    pub(super) fn other_trip(&mut self) -> Option<()> {
        let kind = &EventType::OtherTrip;
        let (bay, signal) = match self.dice.below(8) {
            0 => {
                let transformer = self.any(|bay| bay.kind == Kind::Transformer)?;
                self.protect(0, transformer, Signal::CoolerTrip);
                return self.trip_transformer(0, kind, transformer).map(drop);
            }
            1..3 => (self.any(|bay| bay.kind == Kind::Tie && !bay.normally_open)?, Signal::TieProtection),
            3..5 => (self.any(|bay| bay.kind == Kind::Line && bay.level == Level::Kv220)?, Signal::RemoteTrip),
            _ => (self.any(|bay| bay.is_closed_breaker() && bay.level == Level::Kv220)?, Signal::PoleDiscrepancy),
        };
        if signal == Signal::PoleDiscrepancy && self.has_poles(bay) {
            let (at, phase) = (-self.dice.within(500..2500), self.dice.below(3) as u8);
            self.pole(at, bay, phase, false);
        }
        self.protect(0, bay, signal);
        self.clear(0, kind, bay, vec![bay], &[]);
        Some(())
    }

    /// The flag is all the evidence that there is, so it is never lost.
    pub(super) fn unexplained_trip(&mut self) -> Option<()> {
        let bay = self.any(|bay| bay.is_closed_breaker())?;
        self.open(0, bay, true);
        self.pulse(Cue::new(15, bay, Signal::BayFlag, true), 3 * SECOND..12 * SECOND);
        if self.dice.chance(0.5) {
            self.disturbance(0, bay);
        }
        self.truth(0, &EventType::Unknown, bay, &[bay]);
        self.restore(0, &[bay]);
        Some(())
    }
}
