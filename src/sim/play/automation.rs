//! Automatic schemes, and the earth faults that open nothing.

use super::{MINUTE, SECOND, Script, Truth};
use crate::event::EventType;
use crate::sim::grid::{Kind, Level};
use crate::sim::signal::{Cue, Signal};

impl Script<'_> {
    pub(super) fn load_shedding(&mut self) -> Option<()> {
        let mut feeders = self.grid.find(self.station, |bay| bay.is_feeder());
        feeders.retain(|&feeder| self.is_wired(feeder, Signal::LoadShedding, 0.45));
        let station = self.whole_station(*feeders.get(1)?);
        if self.has(Signal::FeederShedding) && self.is_wired(station, Signal::FeederShedding, 0.4) {
            for &feeder in &feeders {
                let at = self.dice.within(0..25);
                self.relay(Cue::new(at, feeder, Signal::FeederShedding, true));
            }
        } else {
            self.protect(0, station, Signal::LoadShedding);
        }
        for &feeder in &feeders {
            if self.is_wired(feeder, Signal::RecloseBlocked, 0.3) {
                self.accompany(30, feeder, Signal::RecloseBlocked, 2 * SECOND..MINUTE);
            }
        }
        self.clear(25, &EventType::SchemeTrip, station, feeders, &[]);
        Some(())
    }

    /// A section's supply dies upstream. The scheme opens it and closes the tie, or fails to.
    pub(super) fn lost_supply(&mut self, kind: &EventType) -> Option<()> {
        let tie = self.any(|bay| bay.kind == Kind::Tie && bay.normally_open)?;
        let level = self.bay(tie).level;
        let supply = if level == self.grid.top(self.station) { Kind::Line } else { Kind::Winding };
        let supply = self.any(|bay| bay.kind == supply && bay.level == level)?;
        let mut opened = vec![supply];
        opened.extend(self.lose_bus(0, supply));
        let command = self.dice.within(3 * SECOND..9 * SECOND);
        self.protect(command, tie, Signal::AutoTransfer);
        self.open(command + 50, supply, true);
        let closing = command + self.dice.within(300..900);
        if *kind == EventType::AutoTransfer {
            self.close(closing, tie, true);
        } else if self.dice.chance(0.5) {
            self.accompany(closing + SECOND, tie, Signal::TransferFailed, 5 * SECOND..MINUTE);
        }
        self.truth(if opened.len() > 1 { SECOND } else { command + 50 }, kind, tie, &opened);
        self.restore(closing, &opened);
        if *kind == EventType::AutoTransfer {
            self.reopen_tie(tie);
        }
        Some(())
    }

    pub(super) fn transfer_after_trip(&mut self, opening: i64, low: usize) {
        for tie in self.beside(low, Kind::Tie) {
            let at = opening + self.dice.within(3 * SECOND..8 * SECOND);
            self.protect(at, tie, Signal::AutoTransfer);
            self.close(at + 400, tie, true);
            let kind = EventType::AutoTransfer;
            self.episode.truths.push(Truth { at, kind, bay: tie, opened: Vec::new(), consequence: true });
            self.reopen_tie(tie);
        }
    }

    /// Once the supply is back, a controller parts the sections again.
    fn reopen_tie(&mut self, tie: usize) {
        let at = self.episode.cues.iter().map(|cue| cue.at).max().unwrap_or(0) + 2 * MINUTE;
        self.command(at, tie, Signal::RemoteControl);
        self.open(at, tie, true);
        self.truth(at, &EventType::Switching, tie, &[tie]);
    }

    pub(super) fn earth_fault(&mut self) -> Option<()> {
        let feeder = self.any(|bay| bay.is_feeder() && bay.level >= Level::Kv35)?;
        let bus = self.beside(feeder, Kind::Bus).pop()?;
        let lasts = self.dice.within(3 * SECOND..30 * MINUTE);
        self.pulse(Cue::new(0, bus, Signal::BusEarth, true), lasts..lasts);
        if self.dice.chance(0.5) {
            let at = self.dice.within(100..2 * SECOND);
            self.accompany(at, feeder, Signal::FeederEarth, lasts..lasts);
        }
        if self.dice.chance(0.6) {
            self.accompany(900, bus, Signal::VoltageLimit, lasts..lasts);
        }
        self.truth(0, &EventType::EarthFault, bus, &[]);
        Some(())
    }
}
