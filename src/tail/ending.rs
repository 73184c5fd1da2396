//! Tells a log that goes on after a rotation from a new export of it.
//!
//! A line that the first shares with the file before is a real repeat. In the second it is an overlap.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::alarm::{Alarm, MINUTE_MS};

/// How far out of order a log's lines may be.
const LATEST_MS: i64 = 2 * MINUTE_MS;

/// A file's last two alarms.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ending {
    pub millis: i64,
    hashes: [u64; 2],
}

pub fn hash_alarm(Alarm { time, point }: &Alarm) -> u64 {
    let words = [&point.station_key, &point.text, &point.status];
    words.iter().fold(time.millis.cast_unsigned(), |hash, word| xxh3_64_with_seed(word.as_bytes(), hash))
}

/// The same for `a.log`, `a.log.1` and `a.log-20240305.gz`.
pub fn log_of(path: &Path) -> u64 {
    let path = path.as_os_str().as_encoded_bytes();
    let path = path.strip_suffix(b".gz").unwrap_or(path);
    let end = path.iter().rposition(|byte| !b"0123456789._-".contains(byte)).map_or(0, |last| last + 1);
    let name = path[..end].rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    xxh3_64(if name.contains(&b'.') { &path[..end] } else { path })
}

impl Ending {
    pub fn after(earlier: Option<Self>, alarms: &[Alarm]) -> Option<Self> {
        alarms[alarms.len().saturating_sub(2)..].iter().fold(earlier, |earlier, alarm| {
            let before = earlier.map_or(0, |earlier| earlier.hashes[1]);
            Some(Self { millis: alarm.time.millis, hashes: [before, hash_alarm(alarm)] })
        })
    }

    /// Whether a file that starts with those alarms goes on from here. An export that overlaps would have this ending.
    pub fn is_followed_by(self, alarms: &[Alarm]) -> bool {
        let (Some(first), Some(last)) = (alarms.first(), alarms.last()) else { return false };
        let is_ending =
            |pair: &[Alarm]| pair[1].time.millis == self.millis && pair.iter().map(hash_alarm).eq(self.hashes);
        last.time.millis >= first.time.millis.max(self.millis)
            && alarms.iter().all(|alarm| alarm.time.millis >= self.millis - LATEST_MS)
            && !alarms.windows(2).any(is_ending)
    }
}
