//! When an alarm was raised, and the zone that its source writes times in.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use chrono::{DateTime, FixedOffset, Local, NaiveDateTime, Offset, SecondsFormat, TimeDelta, TimeZone, Utc};
use serde::{Deserialize, Deserializer, Serialize};

pub const MINUTE_MS: i64 = 60_000;
pub const HOUR_MS: i64 = 60 * MINUTE_MS;
pub const DAY_MS: i64 = 24 * HOUR_MS;

/// An instant, with the offset from UTC that it was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time {
    /// Since 1970, in UTC.
    #[serde(deserialize_with = "sound_millis")]
    pub millis: i64,
    /// Seconds east of UTC.
    pub offset: i32,
}

/// Refuses a time that no calendar has, so that sums of times cannot overflow.
fn sound_millis<'de, D: Deserializer<'de>>(from: D) -> Result<i64, D::Error> {
    let millis = i64::deserialize(from)?;
    if millis.unsigned_abs() < 1 << 55 { Ok(millis) } else { Err(serde::de::Error::custom("there is no such time")) }
}

impl Time {
    /// Stands in for the time of a pasted line that has none.
    pub const NONE: Self = Self { millis: 0, offset: i32::MIN };

    pub fn is_known(self) -> bool {
        self.offset != Self::NONE.offset
    }

    pub fn local(self) -> DateTime<FixedOffset> {
        let offset = FixedOffset::east_opt(self.offset).unwrap_or(Utc.fix());
        DateTime::from_timestamp_millis(self.millis).unwrap_or_default().with_timezone(&offset)
    }

    /// `2024-03-05T08:11:02.213+08:00`, as in JSON.
    pub fn rfc3339(self) -> Option<String> {
        self.is_known().then(|| self.local().to_rfc3339_opts(SecondsFormat::Millis, false))
    }
}

impl<Z: TimeZone> From<DateTime<Z>> for Time {
    fn from(time: DateTime<Z>) -> Self {
        Self { millis: time.timestamp_millis(), offset: time.offset().fix().local_minus_utc() }
    }
}

/// `local`, an IANA name such as `Asia/Shanghai`, or an offset such as `+08:00`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Zone {
    #[default]
    Local,
    Named(chrono_tz::Tz),
    Fixed(FixedOffset),
}

impl Zone {
    /// An hour that the clocks repeat is read as its first pass, and one that they skip by the offset before it.
    pub fn resolve(self, wall: NaiveDateTime) -> Time {
        let offset_at = |wall: NaiveDateTime| match self {
            Self::Local => Local.from_local_datetime(&wall).earliest().map(|time| time.offset().fix()),
            Self::Named(zone) => zone.from_local_datetime(&wall).earliest().map(|time| time.offset().fix()),
            Self::Fixed(offset) => Some(offset),
        };
        let offset = offset_at(wall).or_else(|| offset_at(wall.checked_sub_signed(TimeDelta::days(1))?));
        let offset = offset.map_or(0, |offset| offset.local_minus_utc());
        Time { millis: wall.and_utc().timestamp_millis() - i64::from(offset) * 1000, offset }
    }

    /// That instant as this zone's clocks show it.
    pub fn at(self, millis: i64) -> Time {
        let utc = DateTime::from_timestamp_millis(millis).unwrap_or_default();
        match self {
            Self::Local => utc.with_timezone(&Local).into(),
            Self::Named(zone) => utc.with_timezone(&zone).into(),
            Self::Fixed(offset) => utc.with_timezone(&offset).into(),
        }
    }

    pub fn now(self) -> Time {
        self.at(Utc::now().timestamp_millis())
    }
}

impl FromStr for Zone {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("local") {
            return Ok(Self::Local);
        }
        let zone = name.parse().map(Self::Named).ok().or_else(|| name.parse().map(Self::Fixed).ok());
        zone.ok_or_else(|| anyhow!("unknown time zone {name:?}; write local, Asia/Shanghai or +08:00"))
    }
}

impl TryFrom<String> for Zone {
    type Error = anyhow::Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local => f.write_str("local"),
            Self::Named(zone) => zone.fmt(f),
            Self::Fixed(offset) => offset.fmt(f),
        }
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.to_string()
    }
}
