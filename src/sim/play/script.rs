//! Collects the cues and the truth of one episode, and writes the signals that every type of event shares.

use std::ops::Range;

use super::SECOND;
use crate::event::EventType;
use crate::sim::chance::{Dice, stable};
use crate::sim::grid::{Bay, Grid, Kind, Level};
use crate::sim::settings::Noise;
use crate::sim::signal::{Cue, Mark, Signal};
use crate::sim::site::Site;

/// An event, with what follows from it: its far end, a trial close, the restoration.
#[derive(Default)]
pub struct Episode {
    pub cues: Vec<Cue>,
    pub truths: Vec<Truth>,
}

pub struct Truth {
    pub at: i64,
    pub kind: EventType,
    /// What it happened to.
    pub bay: usize,
    pub opened: Vec<usize>,
    pub consequence: bool,
}

pub struct Script<'a> {
    pub(super) site: &'a Site,
    pub(super) grid: &'a Grid,
    pub(super) noise: &'a Noise,
    pub(super) dice: &'a mut Dice,
    pub(super) station: usize,
    pub(super) mark: Mark,
    pub episode: Episode,
}

impl<'a> Script<'a> {
    pub fn new(site: &'a Site, noise: &'a Noise, dice: &'a mut Dice, station: usize) -> Self {
        Self { site, grid: &site.grid, noise, dice, station, mark: Mark::None, episode: Episode::default() }
    }

    pub(super) fn bay(&self, bay: usize) -> &'a Bay {
        &self.grid.bays[bay]
    }

    pub(super) fn any(&mut self, test: impl Fn(&Bay) -> bool) -> Option<usize> {
        self.dice.pick(&self.grid.find(self.station, test))
    }

    /// The bays of `kind` on the same bus section as `bay`.
    pub(super) fn beside(&self, bay: usize, kind: Kind) -> Vec<usize> {
        let bay = self.bay(bay);
        self.grid.find(bay.station, |other| other.kind == kind && other.is_on_bus_of(bay))
    }

    pub(super) fn whole_station(&self, bay: usize) -> usize {
        self.grid.stations[self.bay(bay).station].bays.start
    }

    /// Whether this bay is one of the `share` that are built or wired a certain way.
    pub(super) fn is_wired(&self, bay: usize, way: Signal, share: f64) -> bool {
        (stable(self.grid.seed + way as u64, bay as u64) % 1000) as f64 <= share * 1000.0
    }

    pub(super) fn has(&self, signal: Signal) -> bool {
        self.site.dialect.has(signal)
    }

    pub(super) fn push(&mut self, cue: Cue) {
        if self.has(cue.signal) {
            self.episode.cues.push(Cue { mark: self.mark, ..cue });
        }
    }

    pub(super) fn pulse(&mut self, cue: Cue, lasting: Range<i64>) {
        self.push(cue);
        let at = cue.at + self.dice.within(lasting);
        self.push(Cue { at, on: !cue.on, ..cue });
    }

    /// A signal that proves nothing, and that the log may lose.
    pub(super) fn accompany(&mut self, at: i64, bay: usize, signal: Signal, lasting: Range<i64>) {
        if !self.dice.chance(self.noise.lost_accompanying) {
            self.pulse(Cue::new(at, bay, signal, true), lasting);
        }
    }

    /// A relay acts and drops off. At 220 kV there are two of each.
    pub(super) fn protect(&mut self, at: i64, bay: usize, signal: Signal) {
        let variant = self.dice.any() % 4;
        self.relay(Cue { variant, ..Cue::new(at, bay, signal, true) });
    }

    pub(super) fn relay(&mut self, cue: Cue) {
        // Some relays latch until they are reset on site.
        let latches = cue.signal != Signal::Reclose && self.is_wired(cue.bay, Signal::Trip, 0.1);
        let lasting = if latches { 60 * SECOND..100 * SECOND } else { 60..400 };
        self.pulse(cue, lasting.clone());
        let is_electrical = !matches!(cue.signal, Signal::Gas | Signal::TapGas | Signal::CoolerTrip);
        if self.bay(cue.bay).level == Level::Kv220 && is_electrical && self.dice.chance(0.8) {
            let at = cue.at + self.dice.within(0..8);
            self.pulse(Cue { at, set: 1, ..cue }, lasting);
        }
    }

    /// What the whole station shows of any short circuit.
    pub(super) fn disturbance(&mut self, at: i64, bay: usize) {
        let station = self.whole_station(bay);
        if self.bay(bay).level <= Level::Kv110 || self.dice.chance(0.3) {
            self.accompany(at + 5, station, Signal::Recorder, 2 * SECOND..9 * SECOND);
        }
        if self.is_wired(station, Signal::StationFlag, 0.7) {
            self.accompany(at + 120, station, Signal::StationFlag, 8 * SECOND..12 * SECOND);
        }
        for _ in 0..self.dice.below(if self.bay(bay).level <= Level::Kv110 { 4 } else { 2 }) {
            let level = self.bay(bay).level;
            let near = self.grid.find(self.bay(bay).station, |near| {
                near.kind == Kind::Transformer || (near.kind == Kind::Line && near.level == level)
            });
            if let Some(near) = self.dice.pick(&near) {
                self.accompany(at - 10, near, Signal::Pickup, 200..7 * SECOND);
            }
        }
    }

    pub(super) fn truth(&mut self, at: i64, kind: &EventType, bay: usize, opened: &[usize]) {
        self.episode.truths.push(Truth { at, kind: kind.clone(), bay, opened: opened.to_vec(), consequence: false });
    }
}
