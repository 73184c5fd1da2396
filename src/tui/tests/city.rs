//! What the scripted engine knows: one morning in an invented city.

use std::sync::{Arc, LazyLock};

use crate::alarm::{Alarm, Equipment, Lexicon, Role, Time, station_key};
use crate::assets::Assets;
use crate::classify::{DecidedBy, Verdict};
use crate::engine::api::*;
use crate::event::{EventId, EventType};
use crate::tail::{SourceState, SourceStatus};

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::load(&Assets::default()).unwrap());

/// Seconds after 08:00 on 5 March 2024, in China.
pub const NOW: f64 = 900.0;

pub fn at(seconds: f64) -> Time {
    Time { millis: 1_709_596_800_000 + (seconds * 1000.0).round() as i64, offset: 8 * 3600 }
}

/// `line` is a station, a signal and a status.
pub fn alarm(seconds: f64, line: &str) -> AlarmRow {
    let [station, text, status] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let alarm = Alarm { time: at(seconds), point: Arc::new(LEXICON.point(station, text, status)) };
    AlarmRow::new((seconds * 1000.0) as u64, &alarm)
}

pub fn event(seconds: f64, station: &str, equipment: &str, kind: EventType) -> EventRow {
    let verdict = Verdict {
        confidence: 0.97,
        decided_by: DecidedBy::Model,
        model_type: kind.clone(),
        likeliest: vec![(kind.clone(), 0.97), (EventType::LineNoReclose, 0.02)],
        rule_type: None,
        alerts: kind.is_fault(),
        needs_review: false,
        kind,
    };
    EventRow {
        id: EventId(seconds as u64),
        time: at(seconds),
        station: station.into(),
        station_key: station_key(station),
        equipment: equipment.into(),
        equipment_key: equipment.into(),
        kind: Equipment::Line,
        kv: Some(10),
        breakers: vec!["124".into()],
        stuck: Vec::new(),
        chatter: 0,
        lines: 7,
        pattern: 0,
        verdict,
        provisional: false,
        live: true,
        handling: Handling::default(),
    }
}

#[derive(Default)]
pub struct City {
    pub events: Vec<EventRow>,
    pub alarms: Vec<AlarmRow>,
    pub health: Health,
    pub still_out: Vec<Outstanding>,
}

impl City {
    pub fn stormy() -> Self {
        let stamp =
            Stamp { act: 40, who: Who { user: "desk".into(), operator: Some("夜班".into()) }, when: at(200.0) };
        let mut gas = event(137.0, "望江变", "#1主变", EventType::TapChangerGas);
        gas.handling.acknowledged = Some(stamp.clone());
        gas.handling.trail = vec![Note { stamp, deed: Deed::Acknowledged, text: Some("已通知运维".into()) }];
        let mut transfer = event(141.0, "望江变", "10kV分段", EventType::AutoTransfer);
        transfer.live = false;
        let mut doubtful = event(580.0, "北郊变", "#2电容器", EventType::CapacitorFault);
        (doubtful.verdict.needs_review, doubtful.verdict.confidence) = (true, 0.61);
        let trip = event(662.213, "城东变", "10kV滨河线", EventType::LineRecloseFailed);
        let chatter = EventRow { chatter: 537, ..event(800.0, "云湖厂", "318开关", EventType::Switching) };
        let out = |event: &EventRow, related| Outstanding {
            event: Some(event.id),
            station: event.station.clone(),
            station_key: event.station_key.clone(),
            equipment: event.equipment.clone(),
            what: Trouble::Tripped(event.verdict.kind.clone()),
            kv: event.kv,
            breakers: event.breakers.clone(),
            since: event.time,
            related,
        };
        let (equipment, what) = ("直流电源消失".into(), Trouble::Warning(Role::DcLoss));
        let warning = Outstanding { event: None, equipment, what, breakers: Vec::new(), ..out(&doubtful, Vec::new()) };
        let lines = [
            (662.153, "城东变 10kV滨河线124过流Ⅱ段保护 动作"),
            (662.213, "城东变 10kV滨河线124开关 分闸"),
            (662.300, "城东变 10kV滨河线124过流Ⅱ段保护 复归"),
            (663.200, "城东变 10kV滨河线124重合闸 动作"),
            (663.280, "城东变 10kV滨河线124开关 合闸"),
            (663.350, "城东变 10kV滨河线124后加速 动作"),
            (663.410, "城东变 10kV滨河线124开关 分闸"),
            (700.000, "北郊变 #1主变油温高 告警"),
        ];
        Self {
            still_out: vec![out(&gas, vec![transfer.id]), out(&trip, Vec::new()), warning],
            events: vec![gas, transfer, doubtful, trip, chatter],
            alarms: lines.map(|(seconds, line)| alarm(seconds, line)).to_vec(),
            health: health(),
        }
    }

    /// `acts` is how many changes have been asked for. Requests that it does not know go unanswered.
    pub fn answer(&self, request: &Request, acts: ActId) -> Option<Reply> {
        let found =
            || Reply::Alarms(self.alarms.iter().map(|alarm| Found { alarm: alarm.clone(), matched: true }).collect());
        Some(match request {
            Request::Monitor { .. } => {
                let status =
                    Status { alarms: self.alarms.len() as u64, events: self.events.len() as u64, ..Status::default() };
                let (events, alarms) = (self.events.clone(), self.alarms.clone());
                Reply::Monitor(Box::new(Monitor { status, events, alarms, ..Monitor::default() }))
            }
            Request::Event(id) => {
                Reply::Event(Box::new(self.detail(self.events.iter().find(|event| event.id == *id)?)))
            }
            Request::Events(_) => Reply::Events(self.events.iter().rev().cloned().collect()),
            Request::Search { .. } | Request::Context { .. } => found(),
            Request::Histogram { buckets, .. } => {
                let mut histogram =
                    Histogram { since: at(0.0).millis, step_ms: 12_500, buckets: vec![Bucket::default(); *buckets] };
                self.events.iter().for_each(|event| histogram.buckets[event.id.0 as usize * 2 / 25].count += 1);
                Reply::Histogram(histogram)
            }
            Request::Stations => Reply::Stations(["北郊变", "城东变", "望江变", "云湖厂"].map(String::from).to_vec()),
            Request::Health => Reply::Health(Box::new(self.health.clone())),
            Request::StillOut => Reply::StillOut(self.still_out.clone()),
            Request::Handle { .. } => Reply::Saved { act: acts, events: Vec::new() },
            Request::Undo(act) => Reply::Undone { act: (*act)?, what: "deed.verified".into() },
            Request::Learn(request) => return super::learning::answer(self, request, acts),
            Request::Graph(request) => return super::grid::answer(request, acts),
            _ => return None,
        })
    }

    fn detail(&self, event: &EventRow) -> EventDetail {
        let alarms = self.alarms.iter().filter(|alarm| alarm.station == event.station).cloned().collect();
        let expected =
            [("trace.protection", true, true), ("trace.reclose", true, false), ("trace.earth", false, false)];
        let expected = expected.map(|(key, necessary, seen)| ExpectedSignal { signal: key.into(), necessary, seen });
        let (weights, machine_type) = (vec![0.3, 0.1, 0.0, 0.5, 0.2, 0.9, 0.6], event.verdict.kind.clone());
        EventDetail { row: event.clone(), alarms, weights, expected: expected.to_vec(), machine_type }
    }
}

fn health() -> Health {
    let source = SourceStatus {
        path: "/var/log/scada/alarms.log".into(),
        lines: 1290,
        lag_ms: Some(400),
        last_read_ms: Some(at(890.0).millis),
        ..SourceStatus::default()
    };
    let station = |name: &str, lost_since, offset| StationHealth {
        name: name.into(),
        last_line: at(700.0),
        lost_since,
        clock_offset_ms: Some(offset),
    };
    let noisy = SignalRow { station: "云湖厂".into(), text: "318开关".into(), count: 537, since: at(0.0) };
    Health {
        sources: vec![
            source,
            SourceStatus { path: "/mnt/spool".into(), state: SourceState::Silent, ..SourceStatus::default() },
        ],
        stations: vec![
            station("望江变", Some(at(300.0)), 0),
            station("北郊变", None, -7200),
            station("城东变", None, -400),
        ],
        per_minute: (0..60).map(|minute| minute * 7 % 23).collect(),
        new_alarms: 41,
        flood: true,
        talkers: vec![noisy.clone()],
        chattering: vec![noisy],
        ..Health::default()
    }
}
