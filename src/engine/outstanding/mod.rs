//! The Still out board: what tripped and has not come back, standing earth faults, and warnings of a trip to come.

mod trip;

use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::api::{EventRow, Outstanding, Trouble};
use super::health::{Raised, Watched};
use super::{Change, Engine, now_ms};
use crate::alarm::{DAY_MS, MINUTE_MS, Role};
use crate::event::{EventId, EventType};
use crate::store::{Batch, Key, Table};
use trip::{Trip, chain};

/// Every fault, by station and time. Whether it is still out is worked out on asking, so late lines and undo need no care.
const TRIPS: Table<Trip> = Table::new("trip");
/// A row goes once its station has gone on for this long, as its closing or reset was most likely lost.
const KEPT_MS: i64 = 30 * DAY_MS;
/// How many of a station's latest faults are looked at.
const MOST_TRIPS: usize = 500;

fn key(row: &EventRow) -> Key {
    Key::new().text(&row.station_key).time(row.time.millis).number(row.id.0)
}

pub fn on_events(changes: &[Change], batch: &mut Batch) -> Result<()> {
    for row in changes.iter().filter_map(|change| change.before.as_ref()).filter(|row| row.is_fault()) {
        batch.remove(&TRIPS, key(row));
    }
    for (row, event) in changes.iter().filter_map(|change| change.after.as_ref()).filter(|(row, _)| row.is_fault()) {
        batch.put(&TRIPS, key(row), &Trip::new(row, event))?;
    }
    Ok(())
}

impl Engine {
    fn trips(&self, station_key: &str, from: i64, to: i64) -> Result<Vec<Trip>> {
        let key = |millis| Key::new().text(station_key).time(millis);
        let newest = self.store.range(&TRIPS, key(from), key(to)).rev().take(MOST_TRIPS);
        let mut trips = newest.map(|row| Ok(row?.1)).collect::<Result<Vec<_>>>()?;
        trips.reverse();
        Ok(trips)
    }

    /// The events that follow from one another with this one, itself included, oldest first.
    pub(super) fn related(&self, id: EventId) -> Result<Vec<EventRow>> {
        let Some(row) = self.event_row(id)? else { return Ok(Vec::new()) };
        let trips = self.trips(&row.station_key, row.time.millis - DAY_MS, row.time.millis + DAY_MS)?;
        let Some(at) = trips.iter().position(|trip| trip.id == row.id) else { return Ok(vec![row]) };
        chain(&trips, at).iter().filter_map(|trip| self.event_row(trip.id).transpose()).collect()
    }

    /// Worst first.
    pub(super) fn still_out(&self) -> Result<Vec<Outstanding>> {
        let now = now_ms();
        let horizon = |last_ms: i64| last_ms.min(now) - KEPT_MS;
        let stations: Vec<_> = self
            .watched()?
            .stations
            .iter()
            .map(|(key, station)| (key.clone(), horizon(station.last_line.millis)))
            .collect();
        // The store is read with no lock held, so that a console never holds up new lines.
        let read = |(key, from): (String, i64)| Ok((key.clone(), (from, self.trips(&key, from, i64::MAX)?)));
        let stations: rustc_hash::FxHashMap<_, _> = stations.into_iter().map(read).collect::<Result<_>>()?;

        let watched = self.watched()?;
        let mut rows: Vec<_> = stations.iter().flat_map(|(key, (_, trips))| tripped(key, trips, &watched)).collect();
        let mut raised: Vec<_> = watched
            .signals
            .raised()
            .filter_map(|raised| Some((raised, self.trouble_of(raised, &watched, now)?)))
            .collect();
        raised.sort_by_key(|(raised, _)| raised.since);
        let mut earthed = FxHashSet::default();
        for (raised, what) in raised {
            let Some((_, trips)) = stations.get(&raised.station_key).filter(|(from, _)| raised.since.millis >= *from)
            else {
                continue;
            };
            // Several signals report one bus's earth fault.
            if what != Trouble::Earth || earthed.insert((&raised.station_key, &raised.equipment)) {
                rows.push(signalled(raised, what, trips));
            }
        }
        rows.sort_by_key(|row| (rank(&row.what), Reverse(row.kv), row.since, row.event));
        Ok(rows)
    }

    fn trouble_of(&self, raised: &Raised, watched: &Watched, now: i64) -> Option<Trouble> {
        let age_ms = || watched.age_ms(raised, now);
        let holds = match raised.role {
            Role::Earth => return Some(Trouble::Earth),
            Role::Lockout | Role::DcLoss => true,
            Role::ControlCircuit => age_ms() >= i64::from(self.config.health.control_circuit_s) * 1000,
            Role::LightGas => {
                raised.earlier_ms.is_some_and(|earlier| raised.since.millis - earlier < DAY_MS)
                    && (raised.on || age_ms() < DAY_MS)
            }
            _ => false,
        };
        holds.then_some(Trouble::Warning(raised.role))
    }
}

fn tripped(station_key: &str, trips: &[Trip], watched: &Watched) -> Vec<Outstanding> {
    let mut rows = Vec::new();
    // A breaker belongs to its latest trip.
    let mut taken = FxHashSet::default();
    for (at, trip) in trips.iter().enumerate().rev() {
        let is_open = |opened: &&trip::Opened| {
            watched.signals.closed_ms(opened.position).is_none_or(|closed| closed <= opened.after_ms)
        };
        let open: Vec<_> = trip.open.iter().filter(|opened| taken.insert(opened.position)).filter(is_open).collect();
        if open.is_empty() {
            continue;
        }
        let first =
            trips[..at].iter().rev().fold(trip, |first, earlier| if first.retries(earlier) { earlier } else { first });
        rows.push(Outstanding {
            event: Some(trip.id),
            station: trip.station.clone(),
            station_key: station_key.to_owned(),
            equipment: trip.equipment.clone(),
            what: Trouble::Tripped(trip.kind.clone()),
            kv: trip.kv,
            breakers: open.iter().map(|opened| opened.number.clone()).filter(|number| !number.is_empty()).collect(),
            since: first.time,
            related: chain(trips, at).iter().map(|other| other.id).filter(|&id| id != trip.id).collect(),
        });
    }
    rows
}

fn signalled(raised: &Raised, what: Trouble, trips: &[Trip]) -> Outstanding {
    let is_earth = what == Trouble::Earth;
    let apart = |trip: &&Trip| (trip.time.millis - raised.since.millis).abs();
    let earth_faults =
        trips.iter().filter(|trip| is_earth && trip.kind == EventType::EarthFault && apart(trip) < MINUTE_MS);
    Outstanding {
        event: earth_faults.min_by_key(apart).map(|trip| trip.id),
        station: raised.station.clone(),
        station_key: raised.station_key.clone(),
        equipment: if is_earth && !raised.equipment.is_empty() { &raised.equipment } else { &raised.text }.clone(),
        what,
        kv: raised.kv,
        breakers: Vec::new(),
        since: raised.since,
        related: Vec::new(),
    }
}

/// By how much supply is lost or at risk.
fn rank(what: &Trouble) -> u8 {
    use EventType::*;
    match what {
        Trouble::Tripped(BusFault | BreakerFailure | AutoTransferFailed | SchemeTrip) => 0,
        Trouble::Tripped(TransformerGas | TapChangerGas | TransformerElectrical | BackupTrip) => 1,
        Trouble::Tripped(CapacitorFault | ReactorFault | StationTransformerFault) => 5,
        Trouble::Tripped(_) => 2,
        Trouble::Earth => 3,
        Trouble::Warning(_) => 4,
    }
}
