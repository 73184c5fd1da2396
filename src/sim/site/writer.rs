//! Fills a dialect's patterns for one cue. A point keeps its wording for good, as it does in a SCADA database.

use super::Site;
use super::template::{Choice, Piece, Slot, Template};
use crate::alarm::DAY_MS;
use crate::sim::chance::stable;
use crate::sim::grid::{Bay, Kind, Level};
use crate::sim::signal::{Cue, Signal};

pub struct Writer<'a> {
    site: &'a Site,
    cue: &'a Cue,
    bay: &'a Bay,
    sequence: u64,
    /// Choose among alternatives: one for the station, one for the point, and one for how the point spells names.
    station_key: u64,
    point_key: u64,
    spelling_key: u64,
}

impl<'a> Writer<'a> {
    /// Spells names as the station mostly does.
    pub fn plain(site: &'a Site, cue: &'a Cue) -> Self {
        let bay = &site.grid.bays[cue.bay];
        let station_key = stable(site.grid.seed, bay.station as u64);
        let point = (cue.bay as u64) << 40 | (cue.signal as u64) << 32 | u64::from(cue.variant);
        let point_key = stable(site.grid.seed, point);
        Self { site, cue, bay, sequence: 0, station_key, point_key, spelling_key: station_key }
    }

    /// One point in eight was typed in by someone who spells names another way.
    pub fn new(site: &'a Site, cue: &'a Cue, sequence: u64) -> Self {
        let plain = Self::plain(site, cue);
        let spelling_key = if plain.point_key >> 61 == 0 { plain.point_key >> 16 } else { plain.station_key };
        Self { sequence, spelling_key, ..plain }
    }

    pub fn fill(&self, template: &Template, out: &mut String) {
        for piece in &template.pieces {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Slot(slot) => self.slot(*slot, out),
            }
        }
    }

    pub fn spell(&self, choice: &Choice, out: &mut String) {
        self.choose(choice, self.spelling_key, out);
    }

    fn choose(&self, choice: &Choice, key: u64, out: &mut String) {
        if let Some(template) = choice.pick(key) {
            self.fill(template, out);
        }
    }

    pub fn slot(&self, slot: Slot, out: &mut String) {
        let Self { site, cue, bay, .. } = *self;
        let dialect = &site.dialect;
        let clock = cue.at.rem_euclid(DAY_MS) as u64;
        let wording = || dialect.signals[cue.signal as usize].pick(self.point_key);
        match slot {
            Slot::Place => site.stations.write(bay.station, out),
            Slot::Stem => site.lines.write(bay.unit, out),
            Slot::Kv => out.push_str(site.kv(bay.level)),
            Slot::Top => out.push_str(site.kv(site.grid.top(bay.station))),
            Slot::Unit => digits(bay.unit as u64, 1, out),
            Slot::Index => digits(bay.number as u64, 2, out),
            Slot::Section => out.push_str(&dialect.sections[bay.section]),
            Slot::Side => out.push_str(&dialect.sides[self.side()]),
            Slot::Phase => out.push_str(&dialect.phases[usize::from(cue.phase)]),
            Slot::Set => out.push_str(&dialect.sets[usize::from(cue.set)]),
            Slot::Value => self.value(out),
            Slot::Word(word) => self.choose(&dialect.words[word], stable(self.point_key, word as u64), out),
            Slot::Number => self.choose(&dialect.numbers[bay.level as usize], self.station_key, out),
            Slot::Station => self.choose(&dialect.names[Kind::Station as usize], self.station_key, out),
            Slot::Name => self.spell(&dialect.names[bay.kind as usize], out),
            Slot::Signal => wording().into_iter().for_each(|wording| self.fill(wording, out)),
            Slot::Text => match wording() {
                Some(wording) if wording.whole => self.fill(wording, out),
                _ => self.choose(&dialect.texts[bay.kind as usize], self.spelling_key >> 8, out),
            },
            Slot::Status => self.status(out),
            Slot::Date => site.write_date(cue.at, out),
            Slot::Time => {
                self.slot(Slot::Hour, out);
                for part in [Slot::Minute, Slot::Second] {
                    out.push(':');
                    self.slot(part, out);
                }
            }
            Slot::Hour => digits(clock / 3_600_000, 2, out),
            Slot::Minute => digits(clock / 60_000 % 60, 2, out),
            Slot::Second => digits(clock / 1000 % 60, 2, out),
            Slot::Milli => digits(clock % 1000, 3, out),
            Slot::Sequence => digits(self.sequence, 1, out),
            Slot::Level => digits(cue.signal.level() as u64, 1, out),
            Slot::LevelName => out.push_str(&dialect.levels[cue.signal.level() - 1]),
        }
    }

    fn side(&self) -> usize {
        match self.bay.level {
            level if level == self.site.grid.top(self.bay.station) => 0,
            level if level == self.site.grid.bottom(self.bay.station) => 2,
            _ => 1,
        }
    }

    fn status(&self, out: &mut String) {
        let pair = match self.cue.signal {
            Signal::Pole => 2,
            signal if signal.is_position() => 1,
            signal if signal.is_limit() => 3,
            _ => 0,
        };
        let dialect = &self.site.dialect;
        self.choose(&dialect.statuses[2 * pair + usize::from(self.cue.on)], self.station_key >> 24, out);
        self.choose(&dialect.marks[self.cue.mark as usize], self.point_key >> 24, out);
    }

    /// A reading a little above its limit, or a little below.
    fn value(&self, out: &mut String) {
        let limit = match (self.cue.signal, self.bay.level) {
            (Signal::TemperatureLimit, _) => 75.0,
            (Signal::VoltageLimit, level) => 1.07 * self.site.kv(level).parse().unwrap_or(10.0),
            (_, Level::Kv220) => 1200.0,
            _ => 400.0,
        };
        let spread = if self.cue.signal == Signal::VoltageLimit { 0.04 } else { 0.25 };
        let off_by = spread * (stable(self.point_key, self.cue.at as u64) >> 44) as f64 / f64::from(1 << 20);
        let thousandths = (1000.0 * limit * if self.cue.on { 1.0 + off_by } else { 1.0 - off_by }) as u64;
        digits(thousandths / 1000, 1, out);
        out.push('.');
        digits(thousandths % 1000, 3, out);
    }
}

/// Several times as fast as `write!`, and a line has up to a dozen numbers.
fn digits(number: u64, width: usize, out: &mut String) {
    if number >= 10 || width > 1 {
        digits(number / 10, width.saturating_sub(1), out);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}
