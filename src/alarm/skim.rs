//! Turns a line's fields into a row. Most lines have been seen before, and then cost one hash and one small lookup.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::alarms::{Gist, Stations, Written};
use super::parts::Briefs;
use super::points::{Points, reading};
use super::{Alarm, Alarms, Lexicon, Point, Role, Row, Why, split};

/// More than this are not stations, but a column that was mistaken for them.
const MOST_STATIONS: usize = 100_000;
/// About as many as stay in the processor's cache unaided.
const CACHED_GISTS: usize = 14_000;
const MOST_WRITTEN: usize = 130_000;
const MOST_WRITTEN_BYTES: usize = 16 << 20;

/// What the lines are read for, which says how much is worth remembering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A few lines at a time, for months.
    Following,
    /// Every point will be asked for, so each is remembered in brief. A province has a million.
    Storing,
    /// Only the lines near a trigger will be, so the gist of a province's points fits.
    Grouping,
}

impl Purpose {
    /// How many points, and how many gists of 16 bytes.
    fn room(self) -> (usize, usize) {
        match self {
            Self::Following => (32_000, 100_000),
            Self::Storing => (0, 1_750_000),
            Self::Grouping => (64_000, 1_750_000),
        }
    }
}

#[derive(Clone, Copy)]
struct Seen {
    gist: Gist,
    /// Counts all the points written so far, so that a new batch need not clear it.
    place: u32,
}

pub struct Skimmer {
    points: Arc<Points>,
    briefs: Briefs,
    purpose: Purpose,
    /// Keyed by hash alone, to stay small. Ten million distinct texts collide once in two million logs.
    seen: FxHashMap<u64, Seen>,
    stations: Stations,
    pub rows: Vec<Row>,
    written: Written,
    /// The place of the first of `written`.
    first: u32,
    /// Of the batch that was just taken. The next gets as much room, but only once it begins.
    last_sizes: Option<(usize, [usize; 4])>,
}

/// The same for lines that differ only in the reading.
#[inline]
fn key([station, content, status]: [&str; 3], reading: Option<Range<usize>>) -> u64 {
    let with = |seed: u64, part: &str| match part {
        "" => seed.rotate_left(8) ^ 1,
        _ => xxh3_64_with_seed(part.as_bytes(), seed),
    };
    let (seed, rest) = reading.map_or((0, content), |span| (with(1, &content[..span.start]), &content[span.end..]));
    with(with(with(seed, rest), station), status)
}

impl Skimmer {
    pub fn new(lexicon: Arc<Lexicon>, purpose: Purpose) -> Self {
        let (seen, stations, rows, written, last_sizes) = Default::default();
        Self {
            points: Points::new(lexicon, purpose.room().0).into(),
            briefs: Briefs::default(),
            purpose,
            seen,
            stations,
            rows,
            written,
            first: 0,
            last_sizes,
        }
    }

    /// `fields` are the station, the content and the status. The row has no time, and is not yet one of `rows`.
    #[inline(always)]
    pub fn row(&mut self, fields: [&str; 3]) -> Result<Row, Why> {
        if let Some((rows, written)) = self.last_sizes {
            self.rows.reserve(rows);
            self.written.reserve(written);
            self.last_sizes = None;
        }
        let value = reading(fields[1]);
        match self.recall(fields, value.clone()) {
            Some(row) => Ok(row),
            None => self.learn(fields, value),
        }
    }

    /// Brings those lines' entries into the processor's cache. Looked up together, they wait for memory together.
    pub fn expect<'a>(&self, lines: impl Iterator<Item = [&'a str; 3]>) {
        if self.seen.len() > CACHED_GISTS {
            let keys = Vec::from_iter(lines.map(|fields| key(fields, reading(fields[1]))));
            std::hint::black_box(keys.iter().filter(|key| self.seen.contains_key(key)).count());
        }
    }

    #[cold]
    fn learn(&mut self, fields: [&str; 3], value: Option<Range<usize>>) -> Result<Row, Why> {
        let [station, content, status] = fields;
        if let Some(row) = value.as_ref().and_then(|_| self.recall(fields, None)) {
            return Ok(row);
        }
        let point = split::point(&self.points.lexicon, station, content, status);
        if !point.text.contains(char::is_alphanumeric) {
            return Err(Why::NoText);
        }
        if point.signal.role == Role::Unknown && fields.iter().any(|field| field.contains(char::REPLACEMENT_CHARACTER))
        {
            return Err(Why::Garbled);
        }
        let is_only =
            |own: &str, span: &Range<usize>| *own == content[span.clone()] && content.matches(own).count() == 1;
        // A reading that did not end up in the text cannot be swapped there.
        let value = value.filter(|span| reading(&point.text).is_some_and(|own| is_only(&point.text[own], span)));
        let (key, gist, place) = (key(fields, value.clone()), self.stations.gist(&point), self.written.count());
        self.seen.insert(key, Seen { gist, place: self.first + place as u32 });
        match self.purpose {
            Purpose::Storing => self.write_brief(key, fields, Some(point)),
            Purpose::Grouping if !point.signal.is_trigger() => self.written.add_fields(key, fields),
            _ => self.written.add_understood(self.points.keep(key, point), content.len()),
        }
        Ok(Row::new(place, gist, value.map(|span| self.written.add_reading(content, span))))
    }

    #[inline(always)]
    fn recall(&mut self, fields: [&str; 3], value: Option<Range<usize>>) -> Option<Row> {
        let key = key(fields, value.clone());
        let seen = self.seen.get_mut(&key)?;
        let (gist, mut place) = (seen.gist, self.written.count());
        if self.purpose == Purpose::Grouping {
            // Writing it out again is quicker than waiting for the table to say whether that is needed.
            self.written.add_fields(key, fields);
        } else if seen.place < self.first {
            seen.place = self.first + place as u32;
            match self.purpose {
                Purpose::Storing => self.write_brief(key, fields, None),
                _ => self.written.add_understood(self.points.get(key, fields), fields[1].len()),
            }
        } else {
            place = (seen.place - self.first) as usize;
        }
        let reading = value.map(|span| self.written.add_reading(fields[1], span));
        Some(Row::new(place, gist, reading))
    }

    fn write_brief(&mut self, key: u64, fields: [&str; 3], understood: Option<Point>) {
        let [station, content, status] = fields;
        understood.into_iter().for_each(|point| self.briefs.keep(key, content, point));
        match self.briefs.get(key, content) {
            Some((parts, text)) => self.written.add_parts(parts, text),
            None => self.write_brief(key, fields, Some(split::point(&self.points.lexicon, station, content, status))),
        }
    }

    pub fn alarm(&self, row: &Row) -> Alarm {
        self.written.alarm(row, &self.points)
    }

    pub fn is_full(&self) -> bool {
        // Points in brief are spelt out a station at a time, so with many stations more of them fit.
        let times = if self.purpose == Purpose::Storing { (self.stations.keys.len() / 16).clamp(1, 2) } else { 1 };
        self.written.count() >= times * MOST_WRITTEN || self.written.bytes() >= times * MOST_WRITTEN_BYTES
    }

    pub fn take(&mut self) -> Alarms {
        let (count, rows, written) = (self.written.count(), take(&mut self.rows), take(&mut self.written));
        self.last_sizes = Some((rows.len(), written.sizes()));
        let alarms = Alarms::skimmed(rows, &self.stations, written, &self.points);
        self.move_on(count);
        alarms
    }

    /// As [`Self::take`], one at a time.
    pub fn drain(&mut self, mut give: impl FnMut(Alarm)) {
        self.rows.iter().for_each(|row| give(self.alarm(row)));
        self.move_on(self.written.count());
        self.rows.clear();
        self.written.clear();
    }

    fn move_on(&mut self, written: usize) {
        self.first += written as u32;
        let is_full = self.seen.len() > self.purpose.room().1 || self.stations.keys.len() > MOST_STATIONS;
        if is_full || self.first > u32::MAX / 2 {
            self.seen.clear();
            (self.stations, self.first) = Default::default();
        }
    }
}
