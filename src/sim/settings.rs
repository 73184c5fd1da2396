//! What to simulate: how much, which events, and how badly the log records them.

use anyhow::{Result, ensure};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use crate::event::EventType;

pub const MOST_STATIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// With `stations`, it fixes the grid.
    pub seed: u64,
    pub stations: usize,
    /// On the site's wall clock.
    pub start: NaiveDateTime,
    /// The log ends at the first of these three limits, and never if there is none.
    pub lines: Option<u64>,
    /// Counts the events of the mix, and not the routine ones.
    pub faults: Option<u64>,
    pub days: Option<f64>,
    pub mix: Mix,
    pub faults_per_day: f64,
    /// Background lines per fault.
    pub background: f64,
    /// Operations and tests per fault.
    pub routine: f64,
    /// The share of background lines that carry a measured value, which makes their text distinct.
    pub measured: f64,
    pub noise: Noise,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mix {
    /// The paper's nine types, in its shares
    #[default]
    Paper,
    /// The paper's mix with some of every other type
    Field,
    /// Every type equally often, for training
    Even,
}

/// Shares are from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Noise {
    /// Of accompanying signals, such as the spring and the trip flag.
    pub lost_accompanying: f64,
    /// Of trips whose opening is not logged.
    pub lost_openings: f64,
    /// Of all lines, whatever they say. This one can remove the evidence for an answer.
    pub lost: f64,
    pub repeated: f64,
    /// Of lines that arrive up to a minute late.
    pub late: f64,
    /// Of lines that arrive up to two seconds late, behind their neighbours.
    pub reordered: f64,
    /// The most that a station's clock is off, in seconds.
    pub skew: f64,
    /// Of faults that share their seconds with another in their station.
    pub shared: f64,
    /// Of faults that come in storms.
    pub storms: f64,
    /// Chattering breakers and signals per fault.
    pub chatter: f64,
    /// Unrelated alarms in a station during each of its faults.
    pub strays: f64,
}

impl Noise {
    pub const USUAL: Self = Self {
        lost_accompanying: 0.05,
        lost_openings: 0.005,
        lost: 0.0,
        repeated: 0.003,
        late: 0.0005,
        reordered: 0.01,
        skew: 2.0,
        shared: 0.03,
        storms: 0.05,
        chatter: 0.02,
        strays: 1.0,
    };

    pub const HARD: Self = Self { lost_accompanying: 0.25, shared: 1.0 / 6.0, ..Self::USUAL };
}

/// The paper's city: 13,554 faults and 14 million lines in two years.
impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            stations: 60,
            start: NaiveDate::from_ymd_opt(2024, 1, 1).unwrap_or_default().and_time(NaiveTime::MIN),
            lines: None,
            faults: None,
            days: None,
            mix: Mix::Paper,
            faults_per_day: 18.5,
            background: 970.0,
            routine: 2.0,
            measured: 0.1,
            noise: Noise::USUAL,
        }
    }
}

impl Settings {
    /// Every type equally often, with hard noise and little else.
    pub fn training(seed: u64, events: u64) -> Self {
        // Some sites send few accompanying signals, and people who paste an event leave them out.
        let lost_accompanying = [0.25, 0.25, 0.5, 0.95][seed as usize % 4];
        let noise = Noise { lost_accompanying, lost_openings: 0.02, ..Noise::HARD };
        Self { mix: Mix::Even, routine: 0.0, noise, ..Self::trial(seed, events) }
    }

    /// The paper's mix with hard noise and little background: the conditions under which accuracy is stated.
    pub fn trial(seed: u64, faults: u64) -> Self {
        Self { seed, faults: Some(faults), background: 5.0, routine: 0.5, noise: Noise::HARD, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!((6..=MOST_STATIONS).contains(&self.stations), "stations must be from 6 to {MOST_STATIONS}");
        let noise = &self.noise;
        for (name, value, least, most) in [
            ("days", self.days.unwrap_or(0.0), 0.0, 36_500.0),
            ("faults-per-day", self.faults_per_day, 0.01, 100_000.0),
            ("background", self.background, 0.0, 100_000.0),
            ("routine", self.routine, 0.0, 100.0),
            ("measured", self.measured, 0.0, 1.0),
            ("lost-accompanying", noise.lost_accompanying, 0.0, 1.0),
            ("lost-openings", noise.lost_openings, 0.0, 1.0),
            ("lost", noise.lost, 0.0, 0.9),
            ("repeated", noise.repeated, 0.0, 1.0),
            ("late", noise.late, 0.0, 1.0),
            ("reordered", noise.reordered, 0.0, 1.0),
            ("skew", noise.skew, 0.0, 86_400.0),
            ("shared", noise.shared, 0.0, 1.0),
            ("storms", noise.storms, 0.0, 0.9),
            ("chatter", noise.chatter, 0.0, 100.0),
            ("strays", noise.strays, 0.0, 1000.0),
        ] {
            ensure!((least..=most).contains(&value), "{name} must be from {least} to {most}, not {value}");
        }
        Ok(())
    }
}

impl Mix {
    /// How often each of `EventType::BUILT_IN` comes.
    pub(super) fn weights(self) -> [f64; 20] {
        // Table 2 of the paper.
        const PAPER: [f64; 9] = [4785.0, 3255.0, 2698.0, 1606.0, 371.0, 342.0, 264.0, 153.0, 80.0];
        std::array::from_fn(|index| match (self, PAPER.get(index)) {
            (Self::Even, _) => 1.0,
            (_, Some(&count)) => count,
            (Self::Paper, None) => 0.0,
            (Self::Field, None) if EventType::BUILT_IN[index] == EventType::EarthFault => 900.0,
            (Self::Field, None) => 150.0,
        })
    }
}
