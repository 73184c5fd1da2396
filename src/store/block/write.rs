//! Lines into a block file.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::grams::Filters;
use super::{Block, Directory, Entry, Line, Page, Row, Summary, Words};
use crate::alarm::{self, Alarms};
use crate::store::part::{Part, ending};
use crate::store::{Scope, Span, spans_of, write_atomically};

/// Fewer would compress worse, and more would make a search read more for each match.
const PAGE_POINTS: usize = 256;

/// A block that has no ids yet, so that making it holds up no writer.
#[derive(Default)]
pub struct Draft {
    file: Vec<u8>,
    filters: Vec<u8>,
    pages: Vec<Entry>,
    spans: Vec<Span>,
    maker: Filters,
}

fn append(file: &mut Vec<u8>, bytes: &[u8]) -> Result<Part> {
    let part = Part::new(file.len() as u64, bytes)?;
    file.extend_from_slice(bytes);
    Ok(part)
}

/// A draft of some alarms that is made a station at a time, so that one thread can begin it and another finish it.
pub struct Drafting {
    draft: Draft,
    /// The places of each station's rows.
    left: std::vec::IntoIter<Vec<u32>>,
}

impl Drafting {
    /// Their ids will follow the order of their rows.
    pub fn new(alarms: &Alarms) -> Self {
        let draft = Draft { spans: spans_of(alarms.rows.iter().map(|row| row.millis)), ..Draft::default() };
        Self { draft, left: Vec::from_iter(alarms.places_by_station().map(|(_, places)| places)).into_iter() }
    }

    /// False if there was nothing left to do.
    pub fn step(&mut self, alarms: &Alarms) -> Result<bool> {
        let Some(places) = self.left.next() else { return Ok(false) };
        let (rows, mut firsts, mut known) = (alarms.rows_at(&places), Vec::new(), FxHashMap::default());
        let station_key = &alarms.stations()[rows[0].station()];
        let row = |(row, at): (&alarm::Row, u32)| {
            let point =
                *known.entry((row.point, Some(alarms.reading(row)).filter(|it| !it.is_empty()))).or_insert_with(|| {
                    firsts.push(*row);
                    firsts.len() - 1
                });
            Row { id: at.into(), time: row.time(), point }
        };
        let rows = rows.iter().zip(places).map(row).collect();
        let words: Vec<_> = firsts.iter().map(|row| alarms.words(row)).collect();
        let words = words.iter().map(|(station, text, status)| Words { text, status, station });
        self.draft.add(Page { station_key, points: words.collect(), rows }).map(|()| true)
    }

    pub fn finish(mut self, alarms: &Alarms) -> Result<Draft> {
        while self.step(alarms)? {}
        Ok(self.draft)
    }
}

impl Draft {
    /// For a block whose ids start at `first`.
    pub(in crate::store) fn of_lines(first: u64, lines: &[Line]) -> Result<Self> {
        let mut draft = Self { spans: spans_of(lines.iter().map(|line| line.time.millis)), ..Self::default() };
        let mut stations: FxHashMap<&str, Vec<&Line>> = FxHashMap::default();
        lines.iter().for_each(|line| stations.entry(line.station_key).or_default().push(line));
        for (station_key, lines) in stations {
            draft.add_lines(station_key, first, lines.into_iter().copied())?;
        }
        Ok(draft)
    }

    /// The lines to keep from a run of blocks. Only one station's are in memory at a time.
    pub(in crate::store) fn of_blocks(run: &[Arc<Block>], mut keep: impl FnMut(&Line) -> bool) -> Result<Self> {
        let (mut draft, first) = (Self::default(), run.first().map_or(0, |block| block.summary.ids.start));
        let mut times = Vec::new();
        let stations = run.iter().map(|block| block.stations()).collect::<Result<Vec<_>>>()?;
        for station_key in stations.into_iter().flatten().collect::<BTreeSet<_>>() {
            let (scope, mut pages) = (Scope::station(station_key, i64::MIN, i64::MAX), Vec::new());
            for block in run {
                block.inflate(&scope, &mut |_, bytes| {
                    pages.push((block.summary.ids.start, bytes));
                    Ok(())
                })?;
            }
            let mut lines = Vec::new();
            for (first_id, bytes) in &pages {
                let page = Page::decode(station_key, *first_id, bytes)?;
                lines.extend(page.rows.iter().map(|row| page.line(row)).filter(&mut keep));
            }
            lines.sort_unstable_by_key(|line| line.id);
            times.extend(lines.iter().map(|line| line.time.millis));
            draft.add_lines(station_key, first, lines.into_iter())?;
        }
        times.sort_unstable();
        Ok(Self { spans: spans_of(times), ..draft })
    }

    fn add_lines<'a>(&mut self, station_key: &'a str, first: u64, lines: impl Iterator<Item = Line<'a>>) -> Result<()> {
        self.add(Page::of(station_key, lines.map(|line| Line { id: line.id - first, ..line })))
    }

    pub fn count(&self) -> u64 {
        self.spans.iter().map(|span| span.count).sum()
    }

    fn add(&mut self, station: Page) -> Result<()> {
        for page in station.split(PAGE_POINTS) {
            let start = self.filters.len();
            self.filters.extend(self.maker.of(&page));
            let times = || page.rows.iter().map(|row| row.time.millis);
            self.pages.push(Entry {
                station_key: page.station_key.to_owned(),
                from: times().min().unwrap_or_default(),
                to: times().max().unwrap_or_default(),
                part: append(&mut self.file, &page.encode()?)?,
                filter: start..self.filters.len(),
            });
        }
        Ok(())
    }

    pub(in crate::store) fn write(self, folder: &Path, ids: Range<u64>, thinned: i64) -> Result<Block> {
        let (count, Self { mut file, filters, pages, spans, .. }) = (self.count(), self);
        let summary = Summary { ids, count, spans, thinned };
        let directory = Directory { summary, pages, filters: append(&mut file, &filters)? };
        file.extend(ending(&directory)?);

        let path = folder.join(directory.summary.name());
        write_atomically(&path, &file)?;
        Ok(Block::new(path, directory.summary))
    }
}
