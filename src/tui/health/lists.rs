//! The lists of the Health screen, as rows of text.

use crate::alarm::Time;
use crate::engine::api::{SignalRow, StationHealth, UnreadRow};
use crate::tail::SourceStatus;
use crate::text::Phrases;
use crate::tui::draw::Column::{Fill, Fit, Number, Text};
use crate::tui::draw::{Column, Row, style, text};
use crate::tui::watch::Watch;

/// A station's clock that is out by more than this confuses the order of events.
const CLOCK_SLACK_MS: i64 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    Sources,
    Stations,
    Talkers,
    Chattering,
    Standing,
    Unread,
    Shelved,
}

impl List {
    pub const ALL: [Self; 7] =
        [Self::Sources, Self::Stations, Self::Talkers, Self::Chattering, Self::Standing, Self::Unread, Self::Shelved];

    /// Its title's phrase key. Its headings are under `<key>.columns`, and what it says when empty under `<key>.none`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Sources => "health.sources",
            Self::Stations => "health.stations",
            Self::Talkers => "health.talkers",
            Self::Chattering => "health.chattering",
            Self::Standing => "health.standing",
            Self::Unread => "health.unread",
            Self::Shelved => "health.shelved",
        }
    }

    pub fn columns(self) -> &'static [Column] {
        match self {
            Self::Sources => &[Text, Fill, Number, Number, Number, Number, Fit],
            Self::Stations => &[Text, Fit, Number, Fill],
            Self::Talkers | Self::Chattering | Self::Standing => &[Number, Text, Fill],
            Self::Unread => &[Text, Text, Fill],
            Self::Shelved => &[Text, Fill, Fit, Text],
        }
    }

    fn signals(self, watch: &Watch) -> &[SignalRow] {
        match self {
            Self::Talkers => &watch.health.talkers,
            Self::Chattering => &watch.health.chattering,
            Self::Standing => &watch.health.standing,
            _ => &[],
        }
    }

    pub fn len(self, watch: &Watch, unread: &[UnreadRow]) -> usize {
        match self {
            Self::Sources => watch.health.sources.len(),
            Self::Stations => watch.health.stations.len(),
            Self::Unread => unread.len(),
            Self::Shelved => watch.shelves.len(),
            _ => self.signals(watch).len(),
        }
    }

    /// How many there are, where the list holds only some.
    pub fn total(self, watch: &Watch, unread: &[UnreadRow]) -> usize {
        match self {
            Self::Standing => watch.health.standing_count,
            Self::Unread => watch.status.unparsed as usize,
            _ => self.len(watch, unread),
        }
    }

    /// The station and the signal of a row. A station's own row has no signal.
    pub fn subject(self, index: usize, watch: &Watch) -> Option<(&str, &str)> {
        match self {
            Self::Stations => watch.health.stations.get(index).map(|station| (&*station.name, "")),
            Self::Shelved => watch.shelves.get(index).map(|shelf| (&*shelf.station, &*shelf.text)),
            _ => self.signals(watch).get(index).map(|signal| (&*signal.station, &*signal.text)),
        }
    }

    /// All of what is wrong with a row, which its columns may have cut.
    pub fn trouble(self, index: usize, watch: &Watch, unread: &[UnreadRow], phrases: &Phrases) -> Option<String> {
        match self {
            Self::Unread => unread.get(index).map(|line| line.describe(phrases)),
            Self::Sources => {
                let source =
                    watch.health.sources.get(index).filter(|source| !source.state.is_well() || source.gap.is_some())?;
                Some(format!("{}: {}", source.path, state(source, watch.now, phrases)))
            }
            _ => None,
        }
    }

    pub fn row(self, index: usize, watch: &Watch, unread: &[UnreadRow], phrases: &Phrases) -> Row<'static> {
        match self {
            Self::Sources => source(&watch.health.sources[index], watch.now, phrases),
            Self::Stations => station(&watch.health.stations[index], watch.now, phrases),
            Self::Unread => {
                let line = &unread[index];
                Row::new([
                    format!("{}:{}", text::shorten(&line.file, 24), line.number),
                    line.why.describe(phrases),
                    line.text.clone(),
                ])
            }
            Self::Shelved => {
                let shelf = &watch.shelves[index];
                Row::new([
                    shelf.station.clone(),
                    shelf.text.clone(),
                    text::when(shelf.until, watch.now),
                    shelf.stamp.who.to_string(),
                ])
            }
            _ => {
                let signal = &self.signals(watch)[index];
                let lasted = text::lasted(watch.now.millis - signal.since.millis, phrases);
                let measure = if self == Self::Standing { lasted } else { signal.count.to_string() };
                Row::new([measure, signal.station.clone(), signal.text.clone()])
            }
        }
    }
}

fn state(source: &SourceStatus, now: Time, phrases: &Phrases) -> String {
    let mut state = source.state.describe(phrases);
    if let Some((_, millis)) = source.gap {
        state += &phrases.fill("health.gap", &[("when", &text::when(Time { millis, ..now }, now))]);
    }
    state
}

fn source(source: &SourceStatus, now: Time, phrases: &Phrases) -> Row<'static> {
    let look = match () {
        () if !source.state.is_well() => style::URGENT,
        () if source.gap.is_some() => style::WARNING,
        () => style::PLAIN,
    };
    Row::new([
        text::shorten(&source.path, 48).into_owned(),
        state(source, now, phrases),
        source.lines.to_string(),
        source.unread.to_string(),
        format!("{} kB", source.behind_bytes.div_ceil(1000)),
        source.lag_ms.map_or("-".to_owned(), |lag| seconds(lag, phrases)),
        source.last_read_ms.map_or("-".to_owned(), |millis| text::when(Time { millis, ..now }, now)),
    ])
    .style(look)
}

fn station(station: &StationHealth, now: Time, phrases: &Phrases) -> Row<'static> {
    let lost =
        |since: Time| phrases.fill("health.lost", &[("lasted", &text::lasted(now.millis - since.millis, phrases))]);
    let (state, look) = match (station.lost_since, station.clock_offset_ms) {
        (Some(since), _) => (lost(since), style::URGENT),
        (_, Some(offset)) if offset.abs() > CLOCK_SLACK_MS => (phrases.get("health.clock").to_owned(), style::WARNING),
        _ => (String::new(), style::PLAIN),
    };
    let offset = station.clock_offset_ms.map_or("-".to_owned(), |offset| seconds(offset, phrases));
    Row::new([station.name.clone(), text::when(station.last_line, now), offset, state]).style(look)
}

fn seconds(millis: i64, phrases: &Phrases) -> String {
    match millis {
        ..-120_000 => format!("-{}", text::lasted(millis.saturating_neg(), phrases)),
        120_000.. => text::lasted(millis, phrases),
        _ => phrases.fill("lasted.seconds", &[("seconds", &format!("{:.1}", (millis / 100) as f64 / 10.0))]),
    }
}
