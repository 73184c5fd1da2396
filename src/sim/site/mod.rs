//! A grid and a dialect together: turns cues into a site's own lines.

mod dialect;
mod file;
mod places;
mod template;
mod writer;

use std::cell::RefCell;

pub use dialect::Dialect;
use places::Places;
use template::{Slot, Template};
use writer::Writer;

use super::answer::wall;
use super::grid::{Grid, Level};
use super::signal::{Cue, Signal};
use crate::alarm::DAY_MS;

pub struct Site {
    pub grid: Grid,
    pub dialect: Dialect,
    stations: Places,
    lines: Places,
    /// The day last written, and its text.
    date: RefCell<(i64, String)>,
}

/// The names that a bay has outside its log lines.
#[derive(Clone, Copy)]
pub enum Name {
    Station,
    Equipment,
    Number,
    Breaker,
    Source,
    NearLoad,
    Sectionaliser,
    FarLoad,
    FeederTie,
}

impl Site {
    pub fn new(grid: Grid, dialect: Dialect) -> Self {
        let (stations, lines) = (Places::stations(dialect.lang, grid.seed), Places::lines(dialect.lang, grid.seed));
        Self { grid, dialect, stations, lines, date: RefCell::new((i64::MIN, String::new())) }
    }

    pub fn kv(&self, level: Level) -> &str {
        &self.dialect.kv[level as usize]
    }

    pub fn name(&self, name: Name, bay: usize) -> String {
        let mut out = String::new();
        let cue = Cue::new(0, bay, Signal::Breaker, true);
        let writer = Writer::plain(self, &cue);
        let (slot, zh, en) = match name {
            Name::Station => (Slot::Station, "", ""),
            Name::Equipment => (Slot::Name, "", ""),
            Name::Number => (Slot::Number, "", ""),
            Name::Source => (Slot::Place, "电源", " infeed"),
            Name::NearLoad => (Slot::Stem, "工业园", " works"),
            Name::Sectionaliser => (Slot::Stem, "分段开关", " section switch"),
            Name::FarLoad => (Slot::Stem, "小区", " estate"),
            Name::FeederTie => (Slot::Stem, "联络开关", " tie switch"),
            Name::Breaker => {
                writer.spell(&self.dialect.breaker, &mut out);
                return out;
            }
        };
        writer.slot(slot, &mut out);
        out + self.dialect.lang.pick(zh, en)
    }

    /// Appends the line, with no line end.
    pub fn line(&self, cue: &Cue, sequence: u64, out: &mut String) {
        Writer::new(self, cue, sequence).fill(&self.dialect.line, out);
    }

    pub fn header(&self, at: i64) -> String {
        self.frame(&self.dialect.header, at)
    }

    pub fn footer(&self, at: i64) -> String {
        self.frame(&self.dialect.footer, at)
    }

    fn frame(&self, template: &Template, at: i64) -> String {
        let mut out = String::new();
        Writer::plain(self, &Cue::new(at, 0, Signal::Breaker, true)).fill(template, &mut out);
        out
    }

    fn write_date(&self, at: i64, out: &mut String) {
        let mut date = self.date.borrow_mut();
        if date.0 != at.div_euclid(DAY_MS) {
            *date = (at.div_euclid(DAY_MS), wall(at).date().format_with_items(self.dialect.date.iter()).to_string());
        }
        out.push_str(&date.1);
    }
}
