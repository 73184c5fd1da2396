//! The state of the stations and their signals, kept up to date as lines are stored.

mod activity;
mod signals;
mod stations;
mod telling;

use anyhow::Result;
use once_cell::sync::OnceCell;
use parking_lot::{Mutex, MutexGuard};

pub use activity::Activity;
pub use signals::{Raised, position_key};
pub use telling::telling;

use super::api::{Health, Query, SignalRow, StationHealth};
use super::{Engine, now_ms};
use crate::alarm::{Alarm, Alarms, HOUR_MS, Level, MINUTE_MS, Role};
use crate::store::Batch;
use signals::Signals;
use stations::Stations;

/// The length of each list of signals.
const LISTED: usize = 20;
/// How many of the last hour's lines a new engine reads back.
const RECALLED: usize = 20_000;

#[derive(Default)]
pub struct State(OnceCell<Mutex<Watched>>);

pub struct Watched {
    pub signals: Signals,
    pub stations: Stations,
    activity: Activity,
}

/// Whether a line at `new` tells more than one at `old`. A time that has not come yet must not outrank real ones.
fn supersedes(new: i64, old: i64, now: i64) -> bool {
    new >= old || old > now + 5 * MINUTE_MS
}

impl Engine {
    pub(super) fn watched(&self) -> Result<MutexGuard<'_, Watched>> {
        let load = || -> Result<_> {
            let (now, mut activity) = (now_ms(), Activity::default());
            let (since, until) = (Some(now - HOUR_MS), Some(now));
            let recent = Query { since, until, newest_first: true, limit: Some(RECALLED), ..Query::default() };
            self.alarms(&recent)?.iter().for_each(|alarm| activity.count(alarm, alarm.time.millis));
            Ok(Mutex::new(Watched {
                signals: Signals::load(&self.store)?,
                stations: Stations::load(&self.store)?,
                activity,
            }))
        };
        Ok(self.areas.health.0.get_or_try_init(load)?.lock())
    }

    pub(super) fn watch_alarms(&self, alarms: &Alarms, telling: &[Alarm], live: bool, batch: &mut Batch) -> Result<()> {
        let (mut watched, now) = (self.watched()?, now_ms());
        for row in &alarms.rows {
            // A station's clock may be wrong, so live lines count when they arrive.
            let at = if live { now } else { row.millis };
            if (now - HOUR_MS..=now).contains(&at) {
                watched.activity.count(&alarms.alarm(row), at);
            }
        }
        watched.activity.forget_before(now - HOUR_MS);
        watched.stations.hear(telling, live, now, batch)?;
        watched.signals.note(telling, now, batch)
    }

    /// What [`Self::watch_alarms`] has put off writing.
    pub(super) fn save_signals(&self, batch: &mut Batch) -> Result<()> {
        self.areas.health.0.get().map_or(Ok(()), |watched| watched.lock().signals.save(batch))
    }

    pub(super) fn health(&self) -> Result<Health> {
        let (watched, now, limits) = (self.watched()?, now_ms(), self.config.health);
        let (last_hour, last_ten) = (now - HOUR_MS..now + 1, now - 10 * MINUTE_MS..now + 1);
        let new_alarms = watched.activity.new_alarms(last_ten.clone());
        let mut chattering = watched.activity.busiest(last_ten, LISTED);
        chattering.retain(|signal| signal.count >= limits.chatter_changes);
        let (standing, standing_count) = watched.standing(limits.standing_hours, now, |_| true);
        Ok(Health {
            sources: self.sources(),
            stations: watched.station_health(),
            per_minute: watched.activity.per_minute(now),
            new_alarms,
            flood: new_alarms > limits.flood_alarms,
            talkers: watched.activity.busiest(last_hour, LISTED),
            chattering,
            standing,
            standing_count,
            hook_trouble: self.areas.paging.trouble(),
        })
    }
}

impl Watched {
    /// How long ago that was, by the station's own clock.
    pub fn age_ms(&self, raised: &Raised, now: i64) -> i64 {
        self.stations.clock(&raised.station_key, now) - raised.since.millis
    }

    /// The oldest alarms that have not reset in the wanted stations, and how many there are.
    pub fn standing(&self, hours: u32, now: i64, wanted: impl Fn(&String) -> bool) -> (Vec<SignalRow>, usize) {
        let is_alarm = |raised: &&Raised| raised.on && raised.level <= Level::Limit && wanted(&raised.station_key);
        let is_old = |raised: &&Raised| self.age_ms(raised, now) >= i64::from(hours) * HOUR_MS;
        let mut standing: Vec<_> = self.signals.raised().filter(is_alarm).filter(is_old).collect();
        standing.sort_unstable_by_key(|raised| (raised.since, &raised.station_key, &raised.text));
        let row = |raised: &&Raised| SignalRow {
            station: raised.station.clone(),
            text: raised.text.clone(),
            count: 1,
            since: raised.since,
        };
        (standing.iter().take(LISTED).map(row).collect(), standing.len())
    }

    pub fn station_health(&self) -> Vec<StationHealth> {
        let cut_off: Vec<_> =
            self.signals.raised().filter(|raised| raised.on && raised.role == Role::Communication).collect();
        let row = |(key, station): (&String, &stations::Station)| StationHealth {
            name: station.name.clone(),
            last_line: station.last_line,
            lost_since: cut_off.iter().filter(|raised| raised.station_key == *key).map(|raised| raised.since).min(),
            clock_offset_ms: station.clock_offset_ms(),
        };
        let mut rows: Vec<_> = self.stations.iter().map(row).collect();
        rows.sort_by(|a, b| (a.lost_since.is_none(), &a.name).cmp(&(b.lost_since.is_none(), &b.name)));
        rows
    }
}
