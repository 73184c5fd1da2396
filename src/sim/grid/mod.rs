//! The simulated city: stations of 220, 110 and 35 kV, each with two bus sections at every voltage.

mod build;
mod table;

use std::ops::Range;

pub use table::write_table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Kv220,
    Kv110,
    Kv35,
    Kv10,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    // Bays with a breaker.
    Line,
    /// One side of a main transformer.
    Winding,
    Tie,
    Capacitor,
    Reactor,
    StationTransformer,
    EarthingTransformer,
    // Things that only raise signals.
    Transformer,
    Bus,
    Station,
}

#[derive(Clone, Debug)]
pub struct Bay {
    pub station: usize,
    pub kind: Kind,
    pub level: Level,
    /// 0 or 1. A transformer feeds the section of its own index.
    pub section: usize,
    /// From 1, among its kind in the station. For a line, the index of its name.
    pub unit: usize,
    /// The last two digits of its breaker's number.
    pub number: usize,
    /// The other end of a line between two stations.
    pub far: Option<usize>,
    pub normally_open: bool,
}

#[derive(Clone, Debug)]
pub struct Station {
    /// Highest first.
    pub levels: Vec<Level>,
    /// The first is the station itself.
    pub bays: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub seed: u64,
    pub stations: Vec<Station>,
    pub bays: Vec<Bay>,
}

impl Kind {
    pub fn has_breaker(self) -> bool {
        !matches!(self, Self::Transformer | Self::Bus | Self::Station)
    }
}

impl Bay {
    pub fn is_closed_breaker(&self) -> bool {
        self.kind.has_breaker() && !self.normally_open
    }

    /// A line that ends at customers.
    pub fn is_feeder(&self) -> bool {
        self.kind == Kind::Line && self.far.is_none()
    }

    pub fn is_on_bus_of(&self, other: &Self) -> bool {
        self.level == other.level && (self.section == other.section || self.kind == Kind::Tie)
    }
}

impl Grid {
    pub fn find(&self, station: usize, test: impl Fn(&Bay) -> bool) -> Vec<usize> {
        self.stations[station].bays.clone().filter(|&bay| test(&self.bays[bay])).collect()
    }

    /// The voltage that a station is known by.
    pub fn top(&self, station: usize) -> Level {
        self.stations[station].levels[0]
    }

    pub fn bottom(&self, station: usize) -> Level {
        self.stations[station].levels.last().copied().unwrap_or(Level::Kv10)
    }
}
