//! Many lines at once, each in a few bytes. What a line means is worked out only when somebody asks.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use once_cell::race::OnceBox;
use rustc_hash::FxHashMap;

use super::parts::Parts;
use super::points::{Points, with_reading};
use super::{Alarm, Point, Time};

/// One line. The rest of it is in the [`Alarms`] that it came with.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub millis: i64,
    offset: i32,
    /// Lines that share it differ only in their time and their reading.
    pub point: u32,
    /// Where its reading starts, if it has one.
    reading: u32,
    gist: Gist,
}

/// All that grouping needs of most lines: their station's number, and whether they are triggers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gist(u32);

const NO_READING: u32 = u32::MAX;

impl Row {
    #[inline]
    pub(super) fn new(point: usize, gist: Gist, reading: Option<usize>) -> Self {
        let reading = reading.map_or(NO_READING, |start| start as u32);
        Self { millis: Time::NONE.millis, offset: Time::NONE.offset, point: point as u32, reading, gist }
    }

    #[inline]
    pub(super) fn at(self, Time { millis, offset }: Time) -> Self {
        Self { millis, offset, ..self }
    }

    pub fn time(&self) -> Time {
        Time { millis: self.millis, offset: self.offset }
    }

    /// A place in [`Alarms::stations`].
    pub fn station(&self) -> usize {
        (self.gist.0 >> 1) as usize
    }

    pub fn is_trigger(&self) -> bool {
        self.gist.0 & 1 == 1
    }
}

/// Numbers stations as they are met.
#[derive(Default)]
pub(super) struct Stations {
    numbers: FxHashMap<String, u32>,
    pub keys: Arc<Vec<String>>,
}

impl Stations {
    pub fn gist(&mut self, point: &Point) -> Gist {
        let number = self.numbers.get(&point.station_key).copied().unwrap_or_else(|| {
            let number = self.keys.len() as u32;
            Arc::make_mut(&mut self.keys).push(point.station_key.clone());
            self.numbers.insert(point.station_key.clone(), number);
            number
        });
        Gist(number << 1 | u32::from(point.signal.is_trigger()))
    }
}

/// The points of skimmed lines, as the log wrote them.
#[derive(Default)]
pub(super) struct Written {
    /// A batch has its points in this or in `in_parts`, never both.
    points: Vec<Fields>,
    in_parts: Vec<InParts>,
    text: String,
    /// Of the texts that are kept elsewhere, or that storing will spell out.
    bytes: usize,
    /// Each ends in a space.
    readings: String,
}

struct Fields {
    key: u64,
    /// Where the station, the content and the status start in the text, and where they end.
    bounds: [u32; 4],
    understood: OnceLock<Arc<Point>>,
}

struct InParts {
    parts: Parts,
    text: Range<u32>,
    whole: OnceBox<Arc<Point>>,
}

fn alarm_with(reading: &str, time: Time, point: &Arc<Point>) -> Alarm {
    let point = match with_reading(&point.text, reading) {
        Cow::Borrowed(_) => point.clone(),
        Cow::Owned(text) => Arc::new(Point { text, ..Point::clone(point) }),
    };
    Alarm { time, point }
}

impl Written {
    /// Of its two lists of points, its text and its readings.
    pub fn sizes(&self) -> [usize; 4] {
        [self.points.len(), self.in_parts.len(), self.text.len(), self.readings.len()]
    }

    pub fn reserve(&mut self, [points, in_parts, text, readings]: [usize; 4]) {
        self.points.reserve(points * 9 / 8);
        self.in_parts.reserve(in_parts * 9 / 8);
        self.text.reserve(text * 9 / 8);
        self.readings.reserve(readings * 9 / 8);
    }

    pub fn count(&self) -> usize {
        self.points.len() + self.in_parts.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.text.len()
    }

    pub fn add_understood(&mut self, point: Arc<Point>, bytes: usize) {
        self.bytes += bytes;
        self.points.push(Fields { key: 0, bounds: [0; 4], understood: point.into() });
    }

    #[inline]
    pub fn add_fields(&mut self, key: u64, fields: [&str; 3]) {
        let mut bounds = [self.text.len() as u32; 4];
        for (field, end) in fields.into_iter().zip(&mut bounds[1..]) {
            self.text.push_str(field);
            *end = self.text.len() as u32;
        }
        self.points.push(Fields { key, bounds, understood: OnceLock::new() });
    }

    pub fn add_parts(&mut self, parts: Parts, text: &str) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.in_parts.push(InParts { parts, text: start..self.text.len() as u32, whole: OnceBox::new() });
    }

    fn parts(&self, row: &Row) -> Option<(&Parts, &str)> {
        let InParts { parts, text, .. } = self.in_parts.get(row.point as usize)?;
        Some((parts, &self.text[text.start as usize..text.end as usize]))
    }

    pub fn add_reading(&mut self, content: &str, reading: Range<usize>) -> usize {
        let start = self.readings.len();
        self.readings.extend([&content[reading], " "]);
        self.bytes += content.len();
        start
    }

    pub fn point(&self, row: &Row, points: &Points) -> &Arc<Point> {
        if let Some((parts, text)) = self.parts(row) {
            return self.in_parts[row.point as usize].whole.get_or_init(|| Box::new(parts.point(text).into()));
        }
        let Fields { key, bounds, understood } = &self.points[row.point as usize];
        let field = |at: usize| &self.text[bounds[at] as usize..bounds[at + 1] as usize];
        understood.get_or_init(|| points.get(*key, std::array::from_fn(field)))
    }

    fn reading(&self, row: &Row) -> &str {
        let rest = self.readings.get(row.reading as usize..).unwrap_or_default();
        &rest[..rest.bytes().take_while(|&byte| byte != b' ').count()]
    }

    pub fn alarm(&self, row: &Row, points: &Points) -> Alarm {
        match self.parts(row) {
            Some((parts, text)) => {
                Alarm { time: row.time(), point: parts.point(&with_reading(text, self.reading(row))).into() }
            }
            None => alarm_with(self.reading(row), row.time(), self.point(row, points)),
        }
    }

    pub fn clear(&mut self) {
        self.points.clear();
        self.in_parts.clear();
        self.text.clear();
        self.bytes = 0;
        self.readings.clear();
    }
}

enum Meanings {
    /// With the batch that has the readings, if there are any.
    Understood(Vec<Arc<Point>>, Option<Arc<Written>>),
    Skimmed(Arc<Written>, Arc<Points>),
}

/// Rows may be dropped and reordered at will.
#[derive(Clone)]
pub struct Alarms {
    pub rows: Vec<Row>,
    stations: Arc<Vec<String>>,
    meanings: Arc<Meanings>,
}

impl Alarms {
    pub(super) fn skimmed(rows: Vec<Row>, stations: &Stations, written: Written, points: &Arc<Points>) -> Self {
        Self {
            rows,
            stations: stations.keys.clone(),
            meanings: Meanings::Skimmed(written.into(), points.clone()).into(),
        }
    }

    /// Their keys. Some may have no row.
    pub fn stations(&self) -> &[String] {
        &self.stations
    }

    /// Its text may have another line's reading in it.
    pub fn point(&self, row: &Row) -> &Arc<Point> {
        match &*self.meanings {
            Meanings::Understood(points, _) => &points[row.point as usize],
            Meanings::Skimmed(written, points) => written.point(row, points),
        }
    }

    /// The measured value that sets it apart from other lines of its point. Empty if there is none.
    #[inline]
    pub fn reading(&self, row: &Row) -> &str {
        match &*self.meanings {
            Meanings::Skimmed(written, _) | Meanings::Understood(_, Some(written)) if row.reading != NO_READING => {
                written.reading(row)
            }
            _ => "",
        }
    }

    /// Its station, text and status. This is quicker than asking for its point.
    pub fn words(&self, row: &Row) -> (&str, Cow<'_, str>, &str) {
        if let Meanings::Skimmed(written, _) = &*self.meanings
            && let Some((parts, text)) = written.parts(row)
        {
            return (parts.station(), with_reading(text, self.reading(row)), parts.status());
        }
        let Point { station, text, status, .. } = &**self.point(row);
        (station, with_reading(text, self.reading(row)), status)
    }

    pub fn alarm(&self, row: &Row) -> Alarm {
        match &*self.meanings {
            Meanings::Understood(..) => alarm_with(self.reading(row), row.time(), self.point(row)),
            Meanings::Skimmed(written, points) => written.alarm(row, points),
        }
    }

    /// Each station that has rows, with their places.
    pub fn places_by_station(&self) -> impl Iterator<Item = (&str, Vec<u32>)> {
        self.places_by_station_of(0..self.rows.len() as u32)
    }

    /// The same for only some of the rows.
    pub fn places_by_station_of(&self, some: impl Iterator<Item = u32>) -> impl Iterator<Item = (&str, Vec<u32>)> {
        let mut places = vec![Vec::new(); self.stations.len()];
        some.for_each(|at| places[self.rows[at as usize].station()].push(at));
        self.stations.iter().map(String::as_str).zip(places).filter(|(_, places)| !places.is_empty())
    }

    /// In a loop of their own, the reads from memory overlap.
    pub fn rows_at(&self, places: &[u32]) -> Vec<Row> {
        places.iter().map(|&at| self.rows[at as usize]).collect()
    }

    /// Each station's lines, in time order.
    pub fn by_station(&self) -> impl Iterator<Item = (&str, Self)> {
        self.places_by_station().map(|(key, places)| {
            let mut rows = self.rows_at(&places);
            rows.sort_by_key(|row| row.millis);
            let meanings = self.meanings_for(&mut rows);
            (key, Self { rows, stations: self.stations.clone(), meanings })
        })
    }

    /// Points that are in parts are made whole for these rows alone, and so take memory only while those are in hand.
    fn meanings_for(&self, rows: &mut [Row]) -> Arc<Meanings> {
        let written = match &*self.meanings {
            Meanings::Skimmed(written, _) if !written.in_parts.is_empty() => written,
            _ => return self.meanings.clone(),
        };
        let (mut parts, mut places) = (Vec::new(), FxHashMap::default());
        for row in rows {
            row.point = *places.entry(row.point).or_insert_with(|| {
                parts.push(*row);
                parts.len() as u32 - 1
            });
        }
        let parts: Vec<_> = parts.iter().filter_map(|row| written.parts(row)).collect();
        let points = parts.into_iter().map(|(parts, text)| parts.point(text).into()).collect();
        Meanings::Understood(points, Some(written.clone())).into()
    }

    /// The earliest time and the latest.
    pub fn bounds(&self) -> (i64, i64) {
        self.rows.iter().fold((i64::MAX, i64::MIN), |(first, last), row| (first.min(row.millis), last.max(row.millis)))
    }

    /// Where the rows are in time order. Both ends are included.
    pub fn between(&self, from: i64, to: i64) -> &[Row] {
        let rows = &self.rows[..self.rows.partition_point(|row| row.millis <= to)];
        &rows[rows.partition_point(|row| row.millis < from)..]
    }

    /// A table to look up by [`Row::point`].
    pub fn for_each_point<T>(&self) -> Vec<Option<T>> {
        let count = self.rows.iter().map(|row| row.point as usize + 1).max().unwrap_or(0);
        std::iter::repeat_with(|| None).take(count).collect()
    }

    /// For each point, in the order that they first come: the place of its latest row, and how many it has.
    pub fn latest(&self) -> Vec<(usize, u64)> {
        let (mut latest, mut places) = (Vec::new(), self.for_each_point());
        for (at, row) in self.rows.iter().enumerate() {
            let place = *places[row.point as usize].get_or_insert_with(|| {
                latest.push((at, 0));
                latest.len() - 1
            });
            let (last, count) = latest[place];
            latest[place] = (if self.rows[last].millis <= row.millis { at } else { last }, count + 1);
        }
        latest
    }
}

impl FromIterator<Alarm> for Alarms {
    fn from_iter<I: IntoIterator<Item = Alarm>>(alarms: I) -> Self {
        let (mut stations, mut points, mut known) = (Stations::default(), Vec::new(), FxHashMap::default());
        let row = |Alarm { time, point }| {
            let first = known.entry(Arc::as_ptr(&point)).or_insert_with(|| {
                let row = Row::new(points.len(), stations.gist(&point), None);
                points.push(point);
                row
            });
            first.at(time)
        };
        let rows = alarms.into_iter().map(row).collect();
        Self { rows, stations: stations.keys, meanings: Meanings::Understood(points, None).into() }
    }
}
