//! Groups a stream of every station's lines, holding only the last few minutes of each.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::chatter::Chatter;
use super::group::{first_run, group_run};
use super::{Equals, Event, Grouping, Topology, Triggers};
use crate::alarm::{Alarm, Alarms, Row};

/// How far out of order a station's lines may arrive and still be grouped in passing.
const ALLOWANCE_MS: i64 = 180_000;

pub struct Windows {
    grouping: Grouping,
    places: FxHashMap<String, usize>,
    stations: Vec<Station>,
    batches: Batches,
    /// Each closed run of lines, with its station's place.
    closed: Vec<(usize, Vec<Alarm>)>,
}

/// The last two batches. Nearly every line is dropped while its batch is still here, and so is never understood.
#[derive(Default)]
struct Batches {
    held: VecDeque<Alarms>,
    /// How many lines came before them.
    first: usize,
}

struct Line {
    millis: i64,
    file: u32,
    held: Held,
}

enum Held {
    /// Counts all the lines so far.
    Row(usize),
    Alarm(Box<Alarm>),
}

#[derive(Default)]
struct Station {
    /// In time order.
    lines: VecDeque<Line>,
    triggers: VecDeque<i64>,
    /// The latest arrivals' times. The earliest of them is the clock, so that one wrong time cannot move it.
    recent: [i64; 4],
    /// Lines before this are too late for those that they may belong with, and are not taken.
    watermark: i64,
    has_late_lines: bool,
    all_triggers: Vec<i64>,
    chatter: Chatter,
}

impl Batches {
    fn alarm(&self, held: Held) -> Option<Alarm> {
        let mut at = match held {
            Held::Row(nth) => nth - self.first,
            Held::Alarm(alarm) => return Some(*alarm),
        };
        self.held.iter().find_map(|batch| {
            let alarm = batch.rows.get(at).map(|row| batch.alarm(row));
            at = at.saturating_sub(batch.rows.len());
            alarm
        })
    }
}

/// Each line comes with its file, and equal lines in the order of their files.
pub fn once_each(lines: Vec<(u32, Alarm)>) -> Vec<Alarm> {
    let is_one_file = lines.iter().all(|(file, _)| *file == lines[0].0);
    let mut equals = FxHashMap::<_, Equals<()>>::default();
    let mut is_new = |file: u32, Alarm { time, point }: &Alarm| {
        let key = (time.millis, point.station_key.clone(), point.text.clone(), point.status.clone());
        equals.entry(key).or_default().original(file.into(), (), |()| true).is_none()
    };
    lines.into_iter().filter(|(file, line)| is_one_file || is_new(*file, line)).map(|(_, line)| line).collect()
}

impl Windows {
    pub fn new(grouping: Grouping) -> Self {
        let (places, stations, batches, closed) = Default::default();
        Self { grouping, places, stations, batches, closed }
    }

    /// Lines that two files have in common are taken once.
    pub fn push(&mut self, file: u32, alarms: Alarms) {
        if self.batches.held.len() == 2 {
            self.let_go_of_a_batch();
        }
        let first = self.batches.first + self.batches.held.front().map_or(0, |batch| batch.rows.len());
        let (mut places, last) = (vec![None; alarms.stations().len()], self.batches.held.len());
        let count = alarms.rows.len();
        self.batches.held.push_back(alarms);
        for at in 0..count {
            let row = self.batches.held[last].rows[at];
            let place = *places[row.station()].get_or_insert_with(|| self.place_of(last, &row));
            self.add(place, file, &row, first + at);
        }
    }

    fn let_go_of_a_batch(&mut self) {
        let Some(batch) = self.batches.held.pop_front() else { return };
        for line in self.stations.iter_mut().flat_map(|station| &mut station.lines) {
            if let Held::Row(nth) = line.held
                && let Some(row) = batch.rows.get(nth - self.batches.first)
            {
                line.held = Held::Alarm(batch.alarm(row).into());
            }
        }
        self.batches.first += batch.rows.len();
    }

    fn place_of(&mut self, batch: usize, row: &Row) -> usize {
        let key = &self.batches.held[batch].stations()[row.station()];
        self.places.get(key).copied().unwrap_or_else(|| {
            let long_ago = i64::MIN / 2;
            self.stations.push(Station { recent: [long_ago; 4], watermark: long_ago, ..Station::default() });
            self.places.insert(key.clone(), self.stations.len() - 1);
            self.stations.len() - 1
        })
    }

    fn add(&mut self, place: usize, file: u32, row: &Row, nth: usize) {
        let (station, millis) = (&mut self.stations[place], row.millis);
        station.all_triggers.extend(row.is_trigger().then_some(millis));
        if millis < station.watermark {
            station.has_late_lines = true;
            return;
        }
        if row.is_trigger() {
            station.triggers.insert(station.triggers.partition_point(|&other| other <= millis), millis);
        }
        let line = Line { millis, file, held: Held::Row(nth) };
        if station.lines.back().is_none_or(|last| last.millis <= millis) {
            station.lines.push_back(line);
        } else {
            station.lines.insert(station.lines.partition_point(|line| line.millis <= millis), line);
        }
        let [_, a, b, c] = station.recent;
        station.recent = [a, b, c, millis];
        let watermark = a.min(b).min(c).min(millis) - ALLOWANCE_MS;
        if watermark > station.watermark + self.grouping.window_ms() {
            self.advance(place, watermark);
        }
    }

    /// The stations whose events may be wrong or missing, since a line was not taken, with all their triggers.
    pub fn disordered(&self) -> FxHashMap<String, Triggers> {
        let stations = self.places.iter().map(|(key, &place)| (key, &self.stations[place]));
        let triggers = |station: &Station| Triggers::new(station.all_triggers.clone(), &self.grouping);
        stations.filter(|(_, it)| it.has_late_lines).map(|(key, station)| (key.clone(), triggers(station))).collect()
    }

    fn advance(&mut self, place: usize, watermark: i64) {
        let (window, reach) = (self.grouping.window_ms(), self.grouping.reach_ms());
        let station = &mut self.stations[place];
        station.watermark = watermark;
        loop {
            let next = station.triggers.front().map_or(watermark, |&first| first.min(watermark));
            while station.lines.pop_front_if(|line| line.millis < next - window).is_some() {}
            if next == watermark {
                return;
            }
            let run = first_run(station.triggers.iter().copied(), &self.grouping);
            let Some((count, end)) = run.filter(|(count, _)| station.triggers[count - 1] + reach < watermark) else {
                return;
            };
            station.triggers.drain(..count);
            let lines = station.lines.drain(..station.lines.partition_point(|line| line.millis <= end));
            let lines = lines.filter_map(|line| Some((line.file, self.batches.alarm(line.held)?)));
            self.closed.push((place, once_each(lines.collect())));
        }
    }

    /// The events that no line in order can change any more. Each station's are nearly in time order.
    pub fn take_closed(&mut self, grid: &dyn Topology) -> Vec<Event> {
        let mut events = Vec::new();
        for (place, lines) in self.closed.drain(..) {
            for event in group_run(&lines, &self.grouping, grid) {
                self.stations[place].chatter.push(event, self.grouping.chatter_ms(), &mut events);
            }
        }
        events
    }

    /// All the remaining events. What is pushed after this starts afresh.
    pub fn finish(&mut self, grid: &dyn Topology) -> Vec<Event> {
        (0..self.stations.len()).for_each(|place| self.advance(place, i64::MAX / 2));
        let mut events = self.take_closed(grid);
        self.stations.drain(..).for_each(|mut station| station.chatter.release(i64::MAX, 0, &mut events));
        self.places.clear();
        events
    }
}
