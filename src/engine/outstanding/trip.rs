//! What the board needs to know of a fault, and which faults follow from one another.

use serde::{Deserialize, Serialize};

use crate::alarm::{Alarm, DAY_MS, Equipment, MINUTE_MS, Time};
use crate::engine::api::EventRow;
use crate::engine::health::position_key;
use crate::event::{Event, EventId, EventType};

/// The closing of a failed reclose may be stamped after its second opening, as when it arrives again per phase.
const LATE_STAMP_MS: i64 = 3000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub id: EventId,
    pub time: Time,
    pub station: String,
    pub equipment: String,
    equipment_key: String,
    pub kv: Option<u16>,
    pub kind: EventType,
    /// The breakers that it left open.
    pub open: Vec<Opened>,
    /// Whether a breaker was closed and tripped at once, as in a trial close.
    is_trial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub number: String,
    pub position: u64,
    /// A closing later than this restores it.
    pub after_ms: i64,
}

impl Trip {
    pub fn new(row: &EventRow, event: &Event) -> Self {
        let first_move =
            event.alarms.iter().map(Alarm::signal).find(|signal| signal.is_opening() || signal.is_closing());
        let is_accelerated = event.alarms.iter().any(|alarm| alarm.signal().acts(crate::alarm::Role::Accelerated));
        Self {
            id: row.id,
            time: row.time,
            station: row.station.clone(),
            equipment: row.equipment.clone(),
            equipment_key: row.equipment_key.clone(),
            kv: row.kv,
            kind: row.verdict.kind.clone(),
            open: left_open(event, &row.verdict.kind),
            is_trial: first_move.is_some_and(|signal| signal.is_closing())
                || is_accelerated && row.verdict.kind != EventType::LineRecloseFailed,
        }
    }

    pub fn shares_a_breaker(&self, other: &Self) -> bool {
        self.open.iter().any(|own| other.open.iter().any(|theirs| own.position == theirs.position))
    }

    /// Whether it is a trial close of what tripped `earlier`, so that the outage has not ended in between.
    pub fn retries(&self, earlier: &Self) -> bool {
        self.is_trial && self.shares_a_breaker(earlier) && self.time.millis - earlier.time.millis < DAY_MS
    }

    /// `earlier` is of the same station.
    pub fn follows(&self, earlier: &Self) -> bool {
        let gap = self.time.millis - earlier.time.millis;
        let is_transfer = |trip: &Self| matches!(trip.kind, EventType::AutoTransfer | EventType::AutoTransferFailed);
        let is_same = !self.equipment_key.is_empty() && self.equipment_key == earlier.equipment_key;
        self.retries(earlier)
            || (is_same || self.shares_a_breaker(earlier)) && gap < 10 * MINUTE_MS
            || (is_transfer(self) || is_transfer(earlier)) && gap < MINUTE_MS / 2
    }
}

fn left_open(event: &Event, kind: &EventType) -> Vec<Opened> {
    if matches!(kind, EventType::LineReclosed | EventType::AutoTransfer | EventType::EarthFault) {
        return Vec::new();
    }
    // Capacitors drop out with their bus, and are switched in again only when the voltage needs them.
    let is_bystander =
        |alarm: &Alarm| alarm.signal().bay.kind == Equipment::Capacitor && event.kind != Equipment::Capacitor;
    let mut lines: Vec<_> =
        event.alarms.iter().filter(|alarm| alarm.signal().is_opening() && !is_bystander(alarm)).collect();
    if lines.is_empty() && kind.is_fault() {
        // The opening's line was lost.
        lines.extend(event.alarms.iter().find(|alarm| alarm.signal().is_trip() && !alarm.signal().bay.is_empty()));
    }
    let mut open: Vec<Opened> = Vec::new();
    for alarm in lines {
        let bay = &alarm.signal().bay;
        let position = position_key(&event.station_key, bay);
        let after_ms = match kind {
            EventType::LineRecloseFailed => {
                let moves = event.alarms.iter().filter(|alarm| alarm.signal().is_trigger());
                moves.map(|alarm| alarm.time.millis).max().unwrap_or(alarm.time.millis) + LATE_STAMP_MS
            }
            _ => alarm.time.millis,
        };
        open.retain(|known| known.position != position);
        open.push(Opened { number: bay.breaker.clone(), position, after_ms });
    }
    open
}

/// The trips that are linked to the one at `start`, itself included. `trips` are one station's, in time order.
pub fn chain(trips: &[Trip], start: usize) -> Vec<&Trip> {
    let mut members = vec![start];
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        let is_linked = |&other: &usize| trips[other.max(member)].follows(&trips[other.min(member)]);
        let linked: Vec<_> = (0..trips.len()).filter(is_linked).filter(|other| !members.contains(other)).collect();
        members.extend(linked);
        next += 1;
    }
    members.sort_unstable();
    members.into_iter().map(|at| &trips[at]).collect()
}
