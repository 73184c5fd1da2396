//! The demo's city: a grid, a year of history, and a log that goes on as the clock does.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::{NaiveDateTime, TimeDelta};
use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::answer::millis;
use super::{Dialect, Item, Mix, Noise, Output, Settings, Simulation, TextEncoding};

/// The history stops early enough for its last repairs to be done by now.
const REPAIRS: TimeDelta = TimeDelta::hours(6);
/// The live log has been going this long, so that the first screen has events.
const HEAD_START: TimeDelta = TimeDelta::minutes(3);

pub struct Demo {
    dialect: Dialect,
    settings: Settings,
    now: NaiveDateTime,
    opened: Instant,
}

impl Demo {
    /// `now` is the wall clock.
    pub fn new(dialect: Dialect, seed: u64, now: NaiveDateTime) -> Self {
        let noise = Noise { skew: 0.0, late: 0.0, ..Noise::USUAL };
        let settings = Settings {
            seed,
            stations: 18,
            mix: Mix::Field,
            background: 8.0,
            routine: 0.3,
            noise,
            ..Settings::default()
        };
        Self { dialect, settings, now, opened: Instant::now() }
    }

    pub fn write_past(&self, grid: &Path, history: &Path) -> Result<()> {
        let start = self.now - TimeDelta::days(365) - REPAIRS;
        let settings = Settings { start, days: Some(365.0), faults_per_day: 2.0, ..self.settings.clone() };
        let mut simulation = Simulation::new(&self.dialect, &settings)?;
        simulation.write_grid(File::create(grid)?)?;
        simulation.write(Output::Stream(&mut File::create(history)?), TextEncoding::Utf8, &mut io::sink())
    }

    /// Writes each line when its time comes, until the sender of `stop` is dropped.
    pub fn play(&self, mut log: impl Write, stop: &Receiver<()>) -> Result<()> {
        let noise = Noise { storms: 0.0, ..self.settings.noise };
        let settings =
            Settings { start: self.now - HEAD_START, faults_per_day: 2400.0, noise, ..self.settings.clone() };
        let mut simulation = Simulation::new(&self.dialect, &settings)?;
        simulation.header(millis(self.now)).lines().try_for_each(|line| writeln!(log, "{line}"))?;
        while let Some(item) = simulation.advance() {
            if let Item::Line { at_ms, text } = item {
                let ahead = Duration::from_millis((at_ms - millis(self.now)).max(0).unsigned_abs());
                if stop.recv_deadline(self.opened + ahead) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
                log.write_all(format!("{text}\n").as_bytes())?;
            }
        }
        Ok(())
    }
}
