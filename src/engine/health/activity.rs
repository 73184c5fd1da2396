//! Counts of lines by the minute: rates, floods and the signals that talk most.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::alarm::{Alarm, Level, MINUTE_MS, State};
use crate::engine::api::SignalRow;

/// A signal that talks much shows early in a minute, so those past this many are not counted.
const SIGNALS_PER_MINUTE: usize = 1000;

#[derive(Default)]
pub struct Activity {
    minutes: BTreeMap<i64, Minute>,
}

#[derive(Default)]
struct Minute {
    lines: u32,
    new_alarms: u32,
    /// Each signal's first line, and its count.
    signals: FxHashMap<u64, (Alarm, u32)>,
}

/// A run of minutes in each of which the last ten had too many new alarms.
#[derive(Debug, PartialEq, Eq)]
pub struct Flood {
    pub during: Range<i64>,
    pub peak: u32,
}

/// The minutes that start within the period.
fn minutes_of(period: Range<i64>) -> Range<i64> {
    let minute = |millis: i64| (millis + MINUTE_MS - 1).div_euclid(MINUTE_MS);
    minute(period.start)..minute(period.end).max(minute(period.start))
}

impl Activity {
    pub fn count(&mut self, alarm: &Alarm, at_ms: i64) {
        let (minute, signal) = (self.minutes.entry(at_ms.div_euclid(MINUTE_MS)).or_default(), alarm.signal());
        minute.lines += 1;
        minute.new_alarms += u32::from(signal.state != State::Off && signal.level != Level::Notice);
        let key = FxBuildHasher.hash_one((&alarm.point.station_key, &alarm.point.text));
        if let Some((_, count)) = minute.signals.get_mut(&key) {
            *count += 1;
        } else if minute.signals.len() < SIGNALS_PER_MINUTE {
            minute.signals.insert(key, (alarm.clone(), 1));
        }
    }

    pub fn forget_before(&mut self, millis: i64) {
        self.minutes = self.minutes.split_off(&millis.div_euclid(MINUTE_MS));
    }

    /// The sixty minutes that end with the one that `now` is in.
    pub fn per_minute(&self, now: i64) -> Vec<u32> {
        let end = now.div_euclid(MINUTE_MS) + 1;
        (end - 60..end).map(|minute| self.minutes.get(&minute).map_or(0, |minute| minute.lines)).collect()
    }

    pub fn new_alarms(&self, period: Range<i64>) -> u32 {
        self.minutes.range(minutes_of(period)).map(|(_, minute)| minute.new_alarms).sum()
    }

    pub fn busiest(&self, period: Range<i64>, most: usize) -> Vec<SignalRow> {
        let mut totals: FxHashMap<u64, (&Alarm, u32)> = FxHashMap::default();
        for (&key, (first, count)) in self.minutes.range(minutes_of(period)).flat_map(|(_, minute)| &minute.signals) {
            totals.entry(key).or_insert((first, 0)).1 += count;
        }
        let mut totals: Vec<_> = totals.into_values().collect();
        totals.sort_unstable_by_key(|&(first, count)| (Reverse(count), first.time, &first.point.text));
        let row = |(first, count): (&Alarm, u32)| SignalRow {
            station: first.point.station.clone(),
            text: first.point.text.clone(),
            count,
            since: first.time,
        };
        totals.into_iter().take(most).map(row).collect()
    }

    pub fn floods(&self, limit: u32) -> Vec<Flood> {
        let mut floods: Vec<Flood> = Vec::new();
        for start in self.minutes.keys().map(|minute| minute * MINUTE_MS) {
            let end = start + MINUTE_MS;
            let count = self.new_alarms(end - 10 * MINUTE_MS..end);
            match floods.last_mut() {
                _ if count <= limit => {}
                Some(last) if start - last.during.end < 10 * MINUTE_MS => {
                    (last.during.end, last.peak) = (end, last.peak.max(count))
                }
                _ => floods.push(Flood { during: start..end, peak: count }),
            }
        }
        floods
    }
}
