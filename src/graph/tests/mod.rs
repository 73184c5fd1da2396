//! The graph on the sample grid in `fixtures/grid.csv`.

mod cases;
mod cgmes;
mod connectivity;
mod names;

use super::model::{Applied, Model};
use super::*;
use crate::alarm::{Alarm, Lexicon, Time};
use crate::assets::Assets;
use crate::event::{Event, EventId, EventType};
use crate::text::{Lang, Phrases};

const GRID: &str = include_str!("../../../fixtures/grid.csv");

struct Site {
    graph: Graph,
    lexicon: Lexicon,
}

fn at(seconds: i64) -> Time {
    Time { millis: (1_709_600_000 + seconds) * 1000, offset: 8 * 3600 }
}

fn english() -> Phrases {
    Phrases::load(&Assets::default(), Lang::En).unwrap()
}

fn ontology() -> Ontology {
    Ontology::load(&Assets::default()).unwrap()
}

impl Site {
    fn empty() -> Self {
        Self { graph: Graph::default(), lexicon: Lexicon::load(&Assets::default()).unwrap() }
    }

    fn with(table: &str) -> Self {
        let mut site = Self::empty();
        site.import("grid.csv", table);
        site
    }

    fn import(&mut self, name: &str, table: &str) -> Applied {
        self.graph.import(&Model::read(vec![(name.to_owned(), table.into())], &ontology()).unwrap())
    }

    fn id(&self, name: &str) -> Id {
        let found = self.graph.find(name, None);
        assert!(found.likeness == Likeness::Exact && found.ids.len() == 1, "{name}: {found:?}");
        found.ids[0]
    }

    fn names(&self, ids: &[Id]) -> Vec<&str> {
        ids.iter().map(|&id| self.graph[id].name.as_str()).collect()
    }

    /// `line` is a station, a signal and a status, between spaces.
    fn alarm(&mut self, seconds: i64, line: &str) -> Alarm {
        let [station, text, status] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let alarm = Alarm { time: at(seconds), point: self.lexicon.point(station, text, status).into() };
        self.graph.observe(&alarm);
        alarm
    }

    /// An event about the first line's bay.
    fn fault(&mut self, seconds: i64, kind: EventType, lines: &[&str]) -> EventId {
        let alarms: Vec<Alarm> = lines.iter().map(|line| self.alarm(seconds, line)).collect();
        let (point, bay) = (&alarms[0].point, &alarms[0].signal().bay);
        let event = Event {
            id: EventId(xxhash_rust::xxh3::xxh3_64(format!("{seconds}{lines:?}").as_bytes())),
            time: at(seconds),
            station: point.station.clone(),
            station_key: point.station_key.clone(),
            equipment: bay.name.clone(),
            equipment_key: bay.key.clone(),
            kind: bay.kind,
            kv: bay.kv,
            breakers: alarms
                .iter()
                .map(Alarm::signal)
                .filter(|signal| signal.is_opening())
                .map(|signal| signal.bay.breaker.clone())
                .collect(),
            stuck: (kind == EventType::BreakerFailure).then(|| bay.breaker.clone()).into_iter().collect(),
            chatter: 0,
            alarms: alarms.clone(),
        };
        self.graph.record(&event, &Judged { kind: &kind, alerts: true, reviewed: false, equipment: &event.equipment });
        event.id
    }

    fn feeder_fault(&mut self, seconds: i64) -> EventId {
        let lines = ["城东站 10kV滨河线124过流Ⅱ段保护 动作", "城东站 10kV滨河线124开关 分闸"];
        self.fault(seconds, EventType::LineNoReclose, &lines)
    }

    fn outage_of(&self, event: EventId) -> Outage {
        self.graph.fault_outage(self.graph.case(event).unwrap()).unwrap()
    }
}
