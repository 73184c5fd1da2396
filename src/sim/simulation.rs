//! Plays faults, routine work and background alarms as one stream, in the order that a log would get them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::Write;

use anyhow::{Result, ensure};

use super::answer::{Answer, millis, wall};
use super::chance::{Dice, stable};
use super::grid::{Grid, Kind, write_table};
use super::noise::{Delivery, clock_error, deliver};
use super::play::{Episode, Truth, background};
use super::schedule::Schedule;
use super::settings::{Mix, Settings};
use super::site::{Dialect, Name, Site};
use crate::alarm::DAY_MS;
use crate::event::EventType;

/// An episode is planned this long before its time, since its first lines can come earlier.
const LEAD_MS: i64 = 10_000;
const FIRST_FAULT_DRAWS: usize = 30;
const STORM_FAULTS: u32 = 20;
const STORM_GAP_MS: f64 = 40_000.0;

pub enum Item<'a> {
    /// `at_ms` is when it reaches the log, in milliseconds on the wall clock.
    Line { at_ms: i64, text: &'a str },
    /// It comes before its lines.
    Answer(Answer),
}

#[derive(Clone, Copy)]
enum Source {
    Fault,
    Routine,
    Chatter,
    Background,
}

pub struct Simulation {
    site: Site,
    settings: Settings,
    dice: Dice,
    schedule: Schedule,
    /// When each `Source` next acts.
    due: [f64; 4],
    storm_left: u32,
    faults: u64,
    planned: u64,
    written: u64,
    pending: BinaryHeap<Reverse<Delivery>>,
    answers: VecDeque<Answer>,
    batch: Vec<Delivery>,
    text: String,
}

impl Simulation {
    pub fn new(dialect: &Dialect, settings: &Settings) -> Result<Self> {
        settings.check()?;
        let site = Site::new(Grid::new(settings.seed, settings.stations), dialect.clone());
        let start = millis(settings.start);
        let mut simulation = Self {
            schedule: Schedule::new(&site, settings),
            site,
            settings: settings.clone(),
            dice: Dice::new(stable(settings.seed, start as u64)),
            due: [start as f64; 4],
            storm_left: 0,
            faults: 0,
            planned: 0,
            written: 0,
            pending: BinaryHeap::new(),
            answers: VecDeque::new(),
            batch: Vec::new(),
            text: String::new(),
        };
        // The first fault is due at once, so that even a short log has one.
        [Source::Routine, Source::Chatter, Source::Background].into_iter().for_each(|source| simulation.rearm(source));
        Ok(simulation)
    }

    /// The lines that open a file begun at `at_ms`; empty if the format has none.
    pub fn header(&self, at_ms: i64) -> String {
        self.site.header(at_ms)
    }

    pub fn footer(&self) -> String {
        self.site.footer(millis(self.settings.start))
    }

    pub fn write_grid(&self, out: impl Write) -> Result<()> {
        write_table(&self.site, out)
    }

    pub fn advance(&mut self) -> Option<Item<'_>> {
        loop {
            if let Some(answer) = self.answers.pop_front() {
                return Some(Item::Answer(answer));
            }
            let next_line = self.pending.peek().map_or(f64::INFINITY, |line| line.0.0 as f64);
            match self.next_source() {
                Some(source) if self.due[source as usize] <= next_line => self.plan(source),
                _ => break,
            }
        }
        let Reverse((at_ms, cue)) = self.pending.pop()?;
        self.written += 1;
        self.text.clear();
        self.site.line(&cue, self.written, &mut self.text);
        Some(Item::Line { at_ms, text: &self.text })
    }

    fn next_source(&self) -> Option<Source> {
        let sources = [Source::Fault, Source::Routine, Source::Chatter, Source::Background];
        let source = sources.into_iter().min_by(|&a, &b| self.due[a as usize].total_cmp(&self.due[b as usize]))?;
        let Settings { start, days, faults, lines, .. } = self.settings;
        let is_over = days.is_some_and(|days| self.due[source as usize] >= millis(start) as f64 + days * DAY_MS as f64)
            || faults.is_some_and(|faults| self.faults >= faults)
            || lines.is_some_and(|lines| self.planned >= lines);
        (!is_over).then_some(source)
    }

    fn rearm(&mut self, source: Source) {
        let Settings { routine, background, noise, .. } = self.settings;
        let per_fault = DAY_MS as f64 / self.settings.faults_per_day;
        let mean = match source {
            Source::Fault if self.storm_left > 0 => STORM_GAP_MS.min(per_fault),
            Source::Fault => per_fault / (1.0 - noise.storms),
            Source::Routine => per_fault / routine,
            Source::Chatter => per_fault / noise.chatter,
            // Each alarm is two lines: it is raised and reset.
            Source::Background => 2.0 * per_fault / background,
        };
        self.due[source as usize] += self.dice.wait(mean);
    }

    fn plan(&mut self, source: Source) {
        let now = self.due[source as usize] as i64;
        let (site, dice, at) = (&self.site, &mut self.dice, now + LEAD_MS);
        match source {
            Source::Fault => {
                // A short log has room only for a short fault, which can take a few draws.
                for _ in 0..FIRST_FAULT_DRAWS {
                    self.plan_fault(at);
                    if self.faults > 0 {
                        break;
                    }
                }
            }
            Source::Routine | Source::Chatter => {
                let kind = if dice.chance(0.1) { EventType::MaintenanceTest } else { EventType::Switching };
                let episode = match source {
                    Source::Chatter => self.schedule.place(site, dice, at, |script| script.chatter()),
                    _ => self.schedule.place(site, dice, at, |script| script.play(&kind)),
                };
                self.commit(episode.into_iter().collect());
            }
            Source::Background => {
                let station = dice.below(site.grid.stations.len());
                self.stray(station, now);
            }
        }
        self.rearm(source);
    }

    fn plan_fault(&mut self, at: i64) {
        let noise = self.settings.noise;
        self.storm_left = self.storm_left.saturating_sub(1);
        if self.storm_left == 0 && self.dice.chance(noise.storms / (1.0 - noise.storms) / f64::from(STORM_FAULTS)) {
            self.storm_left = STORM_FAULTS;
        }
        let episodes = self.schedule.faults(&self.site, &mut self.dice, at);
        let Some(station) = episodes.first().map(|first| self.site.grid.bays[first.truths[0].bay].station) else {
            return;
        };
        let is_even = self.settings.mix == Mix::Even;
        let truths = episodes.iter().flat_map(|episode| &episode.truths);
        let count =
            truths.filter(|truth| !truth.consequence && (is_even || truth.kind != EventType::Switching)).count();
        if !self.commit(episodes) {
            return;
        }
        self.faults += count as u64;
        // The next fault waits for the extra ones too, so that the daily rate holds.
        (1..count).for_each(|_| self.rearm(Source::Fault));
        let strays = noise.strays * if self.storm_left > 0 { 8.0 } else { 1.0 };
        for _ in 0..self.dice.wait(strays).round() as usize {
            let at = at + self.dice.within(-LEAD_MS..LEAD_MS);
            self.stray(station, at);
        }
    }

    fn stray(&mut self, station: usize, at: i64) {
        let bays = &self.site.grid.stations[station].bays;
        // The station itself and its transformers come first, and raise more than their share.
        let among = if self.dice.chance(0.3) { 3 } else { bays.len() };
        let bay = bays.start + self.dice.below(among);
        for cue in background(&self.site, &mut self.dice, bay, at, self.settings.measured).into_iter().flatten() {
            deliver(&self.site, &self.settings.noise, &mut self.dice, cue, &mut self.batch);
        }
        self.batch.truncate(self.room());
        self.enqueue();
    }

    /// Episodes are logged whole or not at all, so that a limit on lines never cuts an answer's evidence.
    fn commit(&mut self, episodes: Vec<Episode>) -> bool {
        for &cue in episodes.iter().flat_map(|episode| &episode.cues) {
            deliver(&self.site, &self.settings.noise, &mut self.dice, cue, &mut self.batch);
        }
        if self.batch.len() > self.room() {
            self.batch.clear();
            return false;
        }
        self.enqueue();
        for episode in &episodes {
            for (index, truth) in episode.truths.iter().enumerate() {
                let answer = self.answer(truth, episodes.len() > 1 && index == 0);
                self.answers.push_back(answer);
            }
        }
        true
    }

    fn room(&self) -> usize {
        self.settings.lines.map_or(usize::MAX, |lines| lines.saturating_sub(self.planned) as usize)
    }

    fn enqueue(&mut self) {
        self.planned += self.batch.len() as u64;
        self.batch.drain(..).for_each(|delivery| self.pending.push(Reverse(delivery)));
    }

    fn answer(&self, truth: &Truth, shared: bool) -> Answer {
        let (site, bay) = (&self.site, &self.site.grid.bays[truth.bay]);
        let name = site.name(Name::Equipment, truth.bay);
        let others = truth.opened.iter().filter(|&&other| other != truth.bay);
        Answer {
            time: wall(truth.at + clock_error(site, &self.settings.noise, bay.station)),
            station: site.name(Name::Station, truth.bay),
            equipment: match bay.kind {
                Kind::Line => format!("{}kV{}{name}", site.kv(bay.level), site.dialect.lang.pick("", " ")),
                _ => name.clone(),
            },
            breakers: truth.opened.iter().map(|&bay| site.name(Name::Number, bay)).collect(),
            kind: truth.kind.clone(),
            bays: std::iter::once(name).chain(others.map(|&other| site.name(Name::Equipment, other))).collect(),
            shared,
            consequence: truth.consequence,
        }
    }
}

/// A whole log in memory, as one file would hold it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    pub lines: Vec<String>,
    pub answers: Vec<Answer>,
}

pub fn run(dialect: &Dialect, settings: &Settings) -> Result<Log> {
    ensure!(settings.lines.or(settings.faults).is_some() || settings.days.is_some(), "the simulation has no end");
    let mut simulation = Simulation::new(dialect, settings)?;
    let mut log = Log::default();
    log.lines.extend(simulation.header(millis(settings.start)).lines().map(str::to_owned));
    while let Some(item) = simulation.advance() {
        match item {
            Item::Line { text, .. } => log.lines.push(text.to_owned()),
            Item::Answer(answer) => log.answers.push(answer),
        }
    }
    log.lines.extend(simulation.footer().lines().map(str::to_owned));
    Ok(log)
}
