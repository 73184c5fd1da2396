//! Stored lines that match a query, in time order.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::api::{AlarmRow, Cursor, Found, Query};
use super::events::line_key;
use crate::alarm::{Alarm, DAY_MS, Level, Time, station_key};
use crate::store::{BLOCK_LINES, Grams, Page, Row, Scope, Span, View, Words};

/// A search reads one slice of time after another, and sorts each. Slices grow while they have few matches.
const FIRST_SLICE: u64 = 4096;
const WIDEST_SLICE: u64 = 16 * BLOCK_LINES as u64;
const REMEMBERED_LEVELS: usize = 200_000;
const MATCHES_EACH: u64 = 100_000;
const MOST_CONTEXT: usize = 1000;

pub fn station_keys(stations: &[String]) -> Vec<String> {
    let mut keys: Vec<String> = stations.iter().map(|station| station_key(station)).collect();
    keys.sort();
    keys
}

impl Query {
    /// The first and last instants that can match.
    pub(super) fn bounds(&self) -> (i64, i64) {
        let (from, to) = (self.since.unwrap_or(i64::MIN), self.until.map_or(i64::MAX, |until| until.saturating_sub(1)));
        match self.after {
            Some(after) if self.newest_first => (from, to.min(after.millis)),
            Some(after) => (from.max(after.millis), to),
            None => (from, to),
        }
    }

    pub(super) fn is_past_cursor(&self, cursor: Cursor) -> bool {
        self.after.is_none_or(|after| if self.newest_first { cursor < after } else { cursor > after })
    }
}

/// A query, ready to test lines.
pub struct Sieve<'a> {
    engine: &'a Engine,
    scope: Scope,
    level: Option<Level>,
    /// By the fingerprint of a line's words without its reading.
    levels: FxHashMap<u64, Level>,
    /// Where the query names types: the lines of such events.
    members: Option<FxHashSet<(i64, u64)>>,
}

impl<'a> Sieve<'a> {
    pub fn new(engine: &'a Engine, query: &Query) -> Result<Self> {
        let words = [&query.text, &query.equipment].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ");
        let scope = Scope { stations: station_keys(&query.stations), times: None, words: Grams::new(&words) };
        let mut members = None;
        if !query.types.is_empty() || query.faults {
            let (types, stations) = (query.types.clone(), query.stations.clone());
            // A line can be that far from its event's time.
            let since = query.since.map(|since| since.saturating_sub(DAY_MS));
            let until = query.until.map(|until| until.saturating_add(DAY_MS));
            let events = Query { types, stations, since, until, faults: query.faults, ..Query::default() };
            let lines = members.insert(FxHashSet::default());
            engine.each_event(&events, |row| {
                lines.extend(engine.lines_of(&row)?.iter().map(line_key));
                Ok(())
            })?;
        }
        Ok(Self {
            engine,
            scope,
            level: query.level.filter(|&level| level < Level::Notice),
            levels: FxHashMap::default(),
            members,
        })
    }

    /// Gives each page's matches from `from` to `to`, in no order.
    pub fn sift(&mut self, view: &View, from: i64, to: i64, mut give: impl FnMut(&Page, Vec<&Row>)) -> Result<()> {
        self.scope.times = Some(vec![(from, to)]);
        let Self { engine, scope, level, levels, members } = self;
        view.visit(scope, |page| {
            let mut rows: Vec<&Row> = page.rows.iter().filter(|row| (from..=to).contains(&row.time.millis)).collect();
            if !rows.is_empty() && (!scope.words.is_empty() || level.is_some()) {
                let is_wanted = |words| match (scope.words.are_in(page.station_key, words), *level) {
                    (true, Some(least)) => Ok(level_of(engine, words, levels)? <= least),
                    (is_in, _) => Ok(is_in),
                };
                let wanted: Vec<bool> = page.points.iter().map(is_wanted).collect::<Result<_>>()?;
                rows.retain(|row| wanted[row.point]);
            }
            if let Some(members) = members {
                rows.retain(|row| {
                    members.contains(&(row.time.millis, page.points[row.point].fingerprint(page.station_key)))
                });
            }
            give(page, rows);
            Ok(())
        })
    }
}

fn level_of(engine: &Engine, words: &Words, known: &mut FxHashMap<u64, Level>) -> Result<Level> {
    if known.len() >= REMEMBERED_LEVELS {
        known.clear();
    }
    Ok(match known.entry(words.fingerprint_without_reading("")) {
        Entry::Occupied(level) => *level.get(),
        Entry::Vacant(level) => *level.insert(engine.point(words)?.signal.level),
    })
}

/// Cuts time into slices of about so many lines, from one end.
struct Slices {
    /// The next to read is last.
    spans: Vec<Span>,
    left: Option<(i64, i64)>,
    backwards: bool,
}

impl Slices {
    fn new(view: &View, (from, to): (i64, i64), backwards: bool) -> Self {
        let mut spans = view.spans();
        spans.retain(|span| span.from <= to && span.to >= from);
        spans.sort_unstable_by_key(|span| if backwards { span.from } else { span.to.saturating_neg() });
        Self { spans, left: Some((from, to)), backwards }
    }

    fn next(&mut self, lines: u64) -> Option<(i64, i64)> {
        let (from, to) = self.left.filter(|(from, to)| from <= to)?;
        let mut last = self.spans.pop()?;
        let mut count = last.count;
        while let Some(span) = self.spans.pop_if(|_| count < lines) {
            (last, count) = (span, count + span.count);
        }
        if self.backwards {
            self.left = last.from.checked_sub(1).map(|end| (from, end.min(to)));
            return Some((last.from.max(from), to));
        }
        self.left = last.to.checked_add(1).map(|start| (start.max(from), to));
        Some((from, last.to.min(to)))
    }
}

impl Engine {
    pub fn each_alarm(&self, query: &Query, mut give: impl FnMut(u64, Alarm) -> Result<()>) -> Result<()> {
        let (view, mut sieve) = (self.store.lines(), Sieve::new(self, query)?);
        let mut slices = Slices::new(&view, query.bounds(), query.newest_first);
        let (mut left, mut size) = (query.limit.unwrap_or(usize::MAX), FIRST_SLICE);
        while let Some((from, to)) = slices.next(size).filter(|_| left > 0) {
            let mut hits: Vec<(Cursor, Time, Rc<[String; 3]>)> = Vec::new();
            sieve.sift(&view, from, to, |page, rows| {
                let mut owned = vec![None; if rows.is_empty() { 0 } else { page.points.len() }];
                for row in rows {
                    let (Words { text, status, station }, cursor) =
                        (page.points[row.point], Cursor { millis: row.time.millis, id: row.id });
                    if query.is_past_cursor(cursor) {
                        let words =
                            owned[row.point].get_or_insert_with(|| Rc::new([text, status, station].map(str::to_owned)));
                        hits.push((cursor, row.time, words.clone()));
                    }
                }
            })?;
            size =
                (size * MATCHES_EACH / (hits.len() as u64 + 1)).min(size * 8).clamp(BLOCK_LINES as u64, WIDEST_SLICE);
            hits.sort_unstable_by(|(a, ..), (b, ..)| if query.newest_first { b.cmp(a) } else { a.cmp(b) });
            hits.truncate(left);
            left -= hits.len();
            for (cursor, time, words) in hits {
                let [text, status, station] = &*words;
                give(cursor.id, Alarm { time, point: self.point(&Words { text, status, station })? })?;
            }
        }
        Ok(())
    }

    pub fn alarms(&self, query: &Query) -> Result<Vec<Alarm>> {
        Ok(self.numbered_alarms(query)?.into_iter().map(|(_, alarm)| alarm).collect())
    }

    pub(super) fn numbered_alarms(&self, query: &Query) -> Result<Vec<(u64, Alarm)>> {
        let mut alarms = Vec::new();
        self.each_alarm(query, |id, alarm| {
            alarms.push((id, alarm));
            Ok(())
        })?;
        Ok(alarms)
    }

    /// Oldest first. The line at `around` is the one that is matched.
    pub(super) fn context(&self, around: Cursor, station: Option<String>, lines: usize) -> Result<Vec<Found>> {
        let side = |newest_first, id, limit| {
            let (stations, after) = (station.iter().cloned().collect(), Some(Cursor { id, ..around }));
            self.numbered_alarms(&Query { stations, after, newest_first, limit: Some(limit), ..Query::default() })
        };
        let lines = lines.min(MOST_CONTEXT);
        let (before, after) = (side(true, around.id, lines)?, side(false, around.id.saturating_sub(1), lines + 1)?);
        let found = |(id, alarm): &(u64, Alarm)| Found { alarm: AlarmRow::new(*id, alarm), matched: *id == around.id };
        Ok(before.iter().rev().chain(&after).map(found).collect())
    }

    /// With context, each station's lines are in order, and a line that is near two matches comes once.
    pub(super) fn search(
        &self,
        query: &Query,
        context: usize,
        mut give: impl FnMut(Found) -> Result<()>,
    ) -> Result<()> {
        // For each station: the last line given, and the context after it, held back in case it matches too.
        let mut stations: FxHashMap<String, (Option<Cursor>, Vec<Found>)> = FxHashMap::default();
        let is_past = |after, found: &Found| {
            Query { after, newest_first: query.newest_first, ..Query::default() }.is_past_cursor(found.alarm.cursor())
        };
        self.each_alarm(query, |id, alarm| {
            let found = Found { alarm: AlarmRow::new(id, &alarm), matched: true };
            if context == 0 {
                return give(found);
            }
            let cursor = found.alarm.cursor();
            let mut near = self.context(cursor, Some(found.alarm.station), context)?;
            if query.newest_first {
                near.reverse();
            }
            let (given, held) = stations.entry(found.alarm.station_key).or_default();
            let later = near.extract_if(.., |line| is_past(Some(cursor), line)).collect();
            let earlier = std::mem::replace(held, later).into_iter();
            for line in earlier.filter(|line| line.alarm.id != id && !is_past(Some(cursor), line)).chain(near) {
                if is_past(*given, &line) {
                    *given = Some(line.alarm.cursor());
                    give(line)?;
                }
            }
            Ok(())
        })?;
        stations.into_values().flat_map(|(_, held)| held).try_for_each(give)
    }
}
