//! A labelled event that stands alone: in the sample library, and as a line of a labels file.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3;

use crate::alarm::{Alarm, LONGEST_ALARM_BYTES, Lexicon, Time};
use crate::event::{Event, EventId, EventType, TypeNames};
use crate::text::decode;

const MOST_LINES: usize = 20_000;
const LONGEST_TYPE: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    #[serde(rename = "type")]
    pub kind: EventType,
    pub station: String,
    #[serde(default)]
    pub equipment: String,
    #[serde(default)]
    pub labelled_by: Labeller,
    /// What gridtail had said, and the version of the model that was active.
    #[serde(default)]
    pub was: Option<EventType>,
    #[serde(default)]
    pub model: String,
    #[serde(default)]
    pub who: String,
    #[serde(default = "no_time", serialize_with = "write_time", deserialize_with = "read_time")]
    pub when: Time,
    pub alarms: Vec<SampleLine>,
}

/// A sample in a labels file.
#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    sample: Sample,
    /// Its type is one that a site added. Without this, a type that the reader lacks is a slip of the pen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    site_type: bool,
}

/// Each outranks those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labeller {
    Simulator,
    /// A rule, with which the dispatch log agreed.
    Rule,
    #[default]
    Person,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleLine {
    #[serde(default = "no_time", serialize_with = "write_time", deserialize_with = "read_time")]
    pub time: Time,
    pub text: String,
    #[serde(default)]
    pub status: String,
}

impl Sample {
    pub fn new(event: &Event, kind: EventType, labelled_by: Labeller) -> Self {
        let line = |Alarm { time, point }: &Alarm| SampleLine {
            time: *time,
            text: point.text.clone(),
            status: point.status.clone(),
        };
        Self {
            kind,
            station: event.station.clone(),
            equipment: event.equipment.clone(),
            labelled_by,
            was: None,
            model: String::new(),
            who: String::new(),
            when: Time::NONE,
            alarms: event.alarms.iter().map(line).collect(),
        }
    }

    /// The same for the same lines, at any site and whatever the lexicon makes of them.
    pub fn id(&self) -> EventId {
        let mut hash = Xxh3::new();
        hash.update(self.station.as_bytes());
        for line in &self.alarms {
            hash.update(&line.time.millis.to_le_bytes());
            hash.update(line.text.as_bytes());
            hash.update(line.status.as_bytes());
        }
        EventId(hash.digest())
    }

    pub fn time(&self) -> Time {
        self.alarms.first().map_or(Time::NONE, |line| line.time)
    }

    /// Its lines as the lexicon reads them today.
    pub fn event(&self, lexicon: &Lexicon) -> Option<Event> {
        let alarm = |line: &SampleLine| Alarm {
            time: line.time,
            point: Arc::new(lexicon.point(&self.station, &line.text, &line.status)),
        };
        Event::from_lines(self.alarms.iter().map(alarm).collect())
    }

    /// Reads JSON Lines as `export labels` writes them, or the same in one array.
    pub fn read_all(origin: &str, bytes: &[u8], types: &TypeNames) -> Result<Vec<Self>> {
        const EXPECTED: &str = "expected a label as `export labels` writes it";
        let text = decode(bytes);
        if text.trim_start().starts_with('[') {
            let lines: Vec<Line> = serde_json::from_str(&text).with_context(|| format!("{origin}: {EXPECTED}"))?;
            let read = |(line, number)| Self::checked(line, types).with_context(|| format!("{origin}: label {number}"));
            return lines.into_iter().zip(1..).map(read).collect();
        }
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let read = |line| Self::checked(serde_json::from_str(line).context(EXPECTED)?, types);
        lines.map(|(line, number)| read(line).with_context(|| format!("{origin}:{number}"))).collect()
    }

    pub fn into_line(self) -> impl Serialize {
        Line { site_type: matches!(self.kind, EventType::Site(_)), sample: self }
    }

    fn checked(Line { sample, site_type }: Line, types: &TypeNames) -> Result<Self> {
        ensure!((1..=MOST_LINES).contains(&sample.alarms.len()), "a label needs from 1 to {MOST_LINES} alarms");
        let fits = |line: &SampleLine| line.text.len() + line.status.len() <= LONGEST_ALARM_BYTES;
        ensure!(sample.alarms.iter().all(fits), "an alarm is longer than {LONGEST_ALARM_BYTES} bytes");
        let kind = if site_type { type_named(sample.kind.id())? } else { types.find(sample.kind.id())?.clone() };
        Ok(Self { kind, ..sample })
    }
}

/// The type with that id, built in or not, if a site may use it as one.
pub fn type_named(id: &str) -> Result<EventType> {
    let id = id.trim().to_lowercase().replace([' ', '_'], "-");
    let plain = id.starts_with(char::is_alphanumeric) && id.chars().all(|c| c.is_alphanumeric() || c == '-');
    ensure!(plain && id.chars().count() <= LONGEST_TYPE, "a type is 1 to {LONGEST_TYPE} letters, digits and hyphens");
    Ok(id.into())
}

fn no_time() -> Time {
    Time::NONE
}

fn write_time<S: Serializer>(time: &Time, to: S) -> Result<S::Ok, S::Error> {
    time.rfc3339().serialize(to)
}

fn read_time<'de, D: Deserializer<'de>>(from: D) -> Result<Time, D::Error> {
    let Some(text) = Option::<String>::deserialize(from)? else { return Ok(Time::NONE) };
    let wrong = |_| serde::de::Error::custom(format!("{text:?} is not a time like 2024-03-05T08:11:02+08:00"));
    text.parse::<DateTime<FixedOffset>>().map(Time::from).map_err(wrong)
}
