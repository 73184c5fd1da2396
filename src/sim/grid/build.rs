//! Lays a city out from a seed: a 220 kV ring, and below it stations fed from two sides.

use super::{Bay, Grid, Kind, Level, Station};
use crate::sim::chance::Dice;

/// Keeps the breaker numbers of one voltage within two digits.
const MOST_LINES: usize = 36;

struct Link {
    level: Level,
    /// The station and section of each end, supply first.
    ends: [(usize, usize); 2],
}

impl Grid {
    pub fn new(seed: u64, stations: usize) -> Self {
        let mut dice = Dice::new(seed);
        let (major, minor) = ((stations / 6).max(2), stations / 6);
        let levels: Vec<Vec<Level>> = (0..stations)
            .map(|station| match station {
                _ if station < major => vec![Level::Kv220, Level::Kv110, Level::Kv35],
                _ if station >= stations - minor => vec![Level::Kv35, Level::Kv10],
                _ if dice.chance(0.3) => vec![Level::Kv110, Level::Kv35, Level::Kv10],
                _ => vec![Level::Kv110, Level::Kv10],
            })
            .collect();
        let links: Vec<Link> = (0..stations)
            .flat_map(|station| {
                let level = levels[station][0];
                let link =
                    move |from: usize, section| Link { level, ends: [(from % major, 1 - section), (station, section)] };
                if station < major { vec![link(station + 1, 0)] } else { vec![link(station, 0), link(station + 1, 1)] }
            })
            .collect();
        let mut builder = Builder { bays: Vec::new(), dice, lines: links.len(), first_end: vec![None; links.len()] };
        let stations = levels.into_iter().enumerate().map(|(station, levels)| builder.station(station, levels, &links));
        Self { seed, stations: stations.collect(), bays: builder.bays }
    }
}

struct Builder {
    bays: Vec<Bay>,
    dice: Dice,
    /// How many lines have a name.
    lines: usize,
    first_end: Vec<Option<usize>>,
}

impl Builder {
    fn station(&mut self, station: usize, levels: Vec<Level>, links: &[Link]) -> Station {
        let first = self.bays.len();
        let (top, bottom) = (levels[0], levels[levels.len() - 1]);
        let bay = |kind, level, section, unit, number| Bay {
            station,
            kind,
            level,
            section,
            unit,
            number,
            far: None,
            normally_open: false,
        };
        self.bays.push(bay(Kind::Station, top, 0, 0, 0));
        self.bays.extend((0..2).map(|section| bay(Kind::Transformer, top, section, section + 1, 0)));
        for &level in &levels {
            // Only the 220 kV ring and the buses that it feeds run in parallel.
            let normally_open = top != Level::Kv220 || level == bottom;
            self.bays.push(Bay { normally_open, ..bay(Kind::Tie, level, 0, 1, 10) });
            for section in 0..2 {
                self.bays.push(bay(Kind::Bus, level, section, section + 1, 0));
                self.bays.push(bay(Kind::Winding, level, section, section + 1, section + 1));
            }
            let mut numbers = 11..;
            let mut next = || numbers.next().unwrap_or_default();
            for (index, link) in links.iter().enumerate().filter(|(_, link)| link.level == level) {
                for &(_, section) in link.ends.iter().filter(|(end, _)| *end == station) {
                    let here = self.bays.len();
                    let far = self.first_end[index].replace(here);
                    self.bays.push(Bay { far, ..bay(Kind::Line, level, section, index, next()) });
                    if let Some(far) = far {
                        self.bays[far].far = Some(here);
                    }
                }
            }
            let feeders = match level {
                Level::Kv10 => 8 + self.dice.below(MOST_LINES / 4),
                Level::Kv35 if level != top => 2 + self.dice.below(4),
                _ => 0,
            };
            for feeder in 0..feeders {
                self.bays.push(bay(Kind::Line, level, feeder % 2, self.lines, next()));
                self.lines += 1;
            }
        }
        let reactors = if top == Level::Kv220 || self.dice.chance(0.15) { 2 } else { 0 };
        let capacitors = 2 + 2 * self.dice.below(2);
        let auxiliary = if self.dice.chance(0.5) { Kind::StationTransformer } else { Kind::EarthingTransformer };
        for (kind, count, base) in
            [(Kind::Capacitor, capacitors, 60), (Kind::Reactor, reactors, 70), (auxiliary, 2, 80)]
        {
            self.bays.extend((0..count).map(|unit| bay(kind, bottom, unit % 2, unit + 1, base + unit + 1)));
        }
        Station { levels, bays: first..self.bays.len() }
    }
}
