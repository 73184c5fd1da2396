//! Groups a stream of every station's lines, holding only the last few minutes of each.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::chatter::Chatter;
use super::group::{first_run, group_run};
use super::{Event, Grouping, Topology};
use crate::alarm::Alarm;

/// How far out of order a station's lines may arrive and still be grouped in passing.
const ALLOWANCE_MS: i64 = 180_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    InOrder,
    /// Too late for lines that it may belong with. It was not taken.
    Late,
}

pub struct Windows {
    grouping: Grouping,
    places: FxHashMap<u64, usize>,
    stations: Vec<Station>,
    /// Each closed run of lines, with its station's place.
    closed: Vec<(usize, Vec<Alarm>)>,
}

struct Station {
    /// In time order.
    lines: VecDeque<Alarm>,
    triggers: VecDeque<i64>,
    /// The latest arrivals' times. The earliest of them is the clock, so that one wrong time cannot move it.
    recent: [i64; 4],
    /// Lines before this are late.
    watermark: i64,
    /// Its key, once a line has been late.
    late: Option<String>,
    chatter: Chatter,
}

impl Windows {
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, places: FxHashMap::default(), stations: Vec::new(), closed: Vec::new() }
    }

    pub fn push(&mut self, alarm: Alarm) -> Arrival {
        let key = &alarm.point.station_hash;
        let place = self.places.get(key).copied().unwrap_or_else(|| {
            let (lines, triggers, chatter) = Default::default();
            self.stations.push(Station {
                lines,
                triggers,
                recent: [i64::MIN / 2; 4],
                watermark: i64::MIN / 2,
                late: None,
                chatter,
            });
            self.places.insert(*key, self.stations.len() - 1);
            self.stations.len() - 1
        });
        let (station, time) = (&mut self.stations[place], alarm.time.millis);
        if time < station.watermark {
            station.late.get_or_insert_with(|| alarm.point.station_key.clone());
            return Arrival::Late;
        }
        if alarm.point.is_trigger {
            station.triggers.insert(station.triggers.partition_point(|&other| other <= time), time);
        }
        if station.lines.back().is_none_or(|last| last.time.millis <= time) {
            station.lines.push_back(alarm);
        } else {
            station.lines.insert(station.lines.partition_point(|line| line.time.millis <= time), alarm);
        }
        let [_, a, b, c] = station.recent;
        station.recent = [a, b, c, time];
        let watermark = a.min(b).min(c).min(time) - ALLOWANCE_MS;
        if watermark > station.watermark + self.grouping.window_ms() {
            self.advance(place, watermark);
        }
        Arrival::InOrder
    }

    /// The keys of the stations whose events may be wrong or missing, since a line was not taken.
    pub fn stations_with_late_lines(&self) -> impl Iterator<Item = &str> {
        self.stations.iter().filter_map(|station| station.late.as_deref())
    }

    fn advance(&mut self, place: usize, watermark: i64) {
        let (window, reach) = (self.grouping.window_ms(), self.grouping.reach_ms());
        let station = &mut self.stations[place];
        station.watermark = watermark;
        loop {
            let next = station.triggers.front().map_or(watermark, |&first| first.min(watermark));
            let unwanted = station.lines.iter().take_while(|line| line.time.millis < next - window).count();
            station.lines.drain(..unwanted);
            let run = first_run(station.triggers.iter().copied(), &self.grouping);
            let Some((count, end)) = run.filter(|(count, _)| station.triggers[count - 1] + reach < watermark) else {
                return;
            };
            station.triggers.drain(..count);
            let end = station.lines.partition_point(|line| line.time.millis <= end);
            self.closed.push((place, station.lines.drain(..end).collect()));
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
