//! A page: some of one station's points, and every line of theirs in a block, as columns.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::alarm::{Alarm, Point, Time, around_reading};
use crate::store::pack;

const RARE_LINES: usize = 2;

/// What a line says. Its meaning is worked out again on reading, since the lexicon learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Words<'a> {
    pub text: &'a str,
    pub status: &'a str,
    pub station: &'a str,
}

impl<'a> Words<'a> {
    pub fn of(point: &'a Point) -> Self {
        Self { text: &point.text, status: &point.status, station: &point.station }
    }

    /// As [`Self::fingerprint`], and also for lines that differ in their reading.
    pub fn fingerprint_without_reading(&self, station: &str) -> u64 {
        let (before, after) = around_reading(self.text);
        xxh3_64_with_seed(after.as_bytes(), Self { text: before, ..*self }.fingerprint(station))
    }

    /// Equal for the same text and status under the same name for the station.
    pub fn fingerprint(&self, station: &str) -> u64 {
        [station, self.text, self.status].iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line<'a> {
    pub id: u64,
    pub time: Time,
    pub station_key: &'a str,
    #[serde(borrow)]
    pub words: Words<'a>,
}

impl<'a> Line<'a> {
    pub fn of(id: u64, alarm: &'a Alarm) -> Self {
        Self { id, time: alarm.time, station_key: &alarm.point.station_key, words: Words::of(&alarm.point) }
    }
}

pub struct Row {
    pub id: u64,
    pub time: Time,
    /// An index into the page's points.
    pub point: usize,
}

pub struct Page<'a> {
    pub station_key: &'a str,
    pub points: Vec<Words<'a>>,
    /// In the order of their ids.
    pub rows: Vec<Row>,
}

/// Ids, times and offsets are each the difference from the row before. Ids count from their block's first.
#[derive(Serialize, Deserialize)]
struct Columns<'a> {
    #[serde(borrow)]
    points: Vec<Words<'a>>,
    point: Vec<u32>,
    id: Vec<u64>,
    millis: Vec<i64>,
    offset: Vec<i32>,
}

/// Numbers that sort as the text's first bytes do, and are quicker to compare.
fn beginning(text: &str) -> [u64; 5] {
    let (mut bytes, length) = ([[0; 8]; 5], text.len().min(40));
    bytes.as_flattened_mut()[..length].copy_from_slice(&text.as_bytes()[..length]);
    bytes.map(u64::from_be_bytes)
}

impl<'a> Page<'a> {
    /// All of one station's lines on one page, however many.
    pub fn of(station_key: &'a str, lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let (mut points, mut known) = (Vec::new(), FxHashMap::default());
        let row = |line: Line<'a>| {
            let point = *known.entry(line.words).or_insert_with(|| {
                points.push(line.words);
                points.len() - 1
            });
            Row { id: line.id, time: line.time, point }
        };
        let rows = lines.into_iter().map(row).collect();
        Self { station_key, points, rows }
    }

    /// Sorting the points first keeps like texts together, which suits both compression and the filters.
    /// Rare points are set apart, so that a search for one need not read the many rows of its neighbours.
    pub(super) fn split(self, points_each: usize) -> Vec<Self> {
        let mut lines = vec![0; self.points.len()];
        self.rows.iter().for_each(|row| lines[row.point] += 1);
        let key = |(point, words): (usize, &Words)| ((lines[point] > RARE_LINES, beginning(words.text)), point);
        let mut order: Vec<_> = self.points.iter().enumerate().map(key).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.points[a.1].cmp(&self.points[b.1])));
        let order: Vec<usize> = order.into_iter().map(|(_, point)| point).collect();
        let each = order.len().div_ceil(order.len().div_ceil(points_each).max(1)).max(1);
        let mut places = vec![(0, 0); order.len()];
        order.iter().enumerate().for_each(|(rank, &point)| places[point] = (rank / each, rank % each));
        let page = |points: &[usize]| Self {
            station_key: self.station_key,
            points: points.iter().map(|&point| self.points[point]).collect(),
            rows: Vec::with_capacity(points.iter().map(|&point| lines[point]).sum()),
        };
        let mut pages: Vec<Self> = order.chunks(each).map(page).collect();
        for row in self.rows {
            let (page, point) = places[row.point];
            pages[page].rows.push(Row { point, ..row });
        }
        pages
    }

    pub fn line(&self, row: &Row) -> Line<'a> {
        Line { id: row.id, time: row.time, station_key: self.station_key, words: self.points[row.point] }
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let count = self.rows.len();
        let mut columns = Columns {
            points: self.points.clone(),
            point: Vec::with_capacity(count),
            id: Vec::with_capacity(count),
            millis: Vec::with_capacity(count),
            offset: Vec::with_capacity(count),
        };
        let (mut id, mut time) = (0_u64, Time { millis: 0, offset: 0 });
        for row in &self.rows {
            columns.point.push(u32::try_from(row.point)?);
            columns.id.push(row.id.wrapping_sub(id));
            columns.millis.push(row.time.millis.wrapping_sub(time.millis));
            columns.offset.push(row.time.offset.wrapping_sub(time.offset));
            (id, time) = (row.id, row.time);
        }
        pack(&columns)
    }

    pub(super) fn decode(station_key: &'a str, first_id: u64, bytes: &'a [u8]) -> Result<Self> {
        let Columns { points, point, id: ids, millis, offset } = postcard::from_bytes(bytes)?;
        ensure!(point.iter().all(|&point| (point as usize) < points.len()), "a row has no point");
        let (mut id, mut time) = (first_id, Time { millis: 0, offset: 0 });
        let steps = point.into_iter().zip(ids).zip(millis.into_iter().zip(offset));
        let rows = steps.map(|((point, step), (millis, offset))| {
            id = id.wrapping_add(step);
            time = Time { millis: time.millis.wrapping_add(millis), offset: time.offset.wrapping_add(offset) };
            Row { id, time, point: point as usize }
        });
        Ok(Self { station_key, points, rows: rows.collect() })
    }
}
