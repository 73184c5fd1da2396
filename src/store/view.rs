//! The stored lines at one moment, and the part of them that a reader wants.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Block, Grams, Line, Page};
use crate::alarm::{Alarm, DAY_MS, MINUTE_MS};

const SPAN_LINES: u64 = 4096;
const SPAN_GAP_MS: i64 = DAY_MS;

/// A stretch of time that has lines. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub from: i64,
    pub to: i64,
    pub count: u64,
}

/// Breaks at long gaps, so that one wrong time does not make a run of lines seem to cover years.
pub fn spans_of(times: impl IntoIterator<Item = i64>) -> Vec<Span> {
    // Lines mostly come in order, so gathering each minute's as they come leaves little to sort.
    let mut spans: Vec<Span> = Vec::new();
    for time in times {
        match spans.last_mut() {
            Some(span) if span.to.div_euclid(MINUTE_MS) == time.div_euclid(MINUTE_MS) => {
                *span = Span { from: span.from.min(time), to: span.to.max(time), count: span.count + 1 };
            }
            _ => spans.push(Span { from: time, to: time, count: 1 }),
        }
    }
    spans.sort_by_key(|span| span.from);
    spans.dedup_by(|next, span| {
        let joins = next.from <= span.to || span.count < SPAN_LINES && next.from.saturating_sub(span.to) < SPAN_GAP_MS;
        if joins {
            (span.to, span.count) = (span.to.max(next.to), span.count + next.count);
        }
        joins
    });
    spans.shrink_to_fit();
    spans
}

/// The default is everything.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Their keys, sorted. None means all.
    pub stations: Vec<String>,
    /// First and last instants, sorted and not overlapping.
    pub times: Option<Vec<(i64, i64)>>,
    pub words: Grams,
}

impl Scope {
    pub fn station(key: &str, from: i64, to: i64) -> Self {
        Self { stations: vec![key.to_owned()], times: Some(vec![(from, to)]), ..Self::default() }
    }

    pub fn has_station(&self, key: &str) -> bool {
        self.stations.is_empty() || self.stations.binary_search_by(|station| station.as_str().cmp(key)).is_ok()
    }

    pub fn meets(&self, from: i64, to: i64) -> bool {
        self.times.as_ref().is_none_or(|times| {
            times.get(times.partition_point(|&(_, last)| last < from)).is_some_and(|&(first, _)| first <= to)
        })
    }
}

#[derive(Clone, Default)]
pub struct View {
    /// In the order of their ids.
    pub(super) blocks: Vec<Arc<Block>>,
    /// The lines that are in no block yet, by their station's key.
    pub(super) head: BTreeMap<String, Vec<(u64, Alarm)>>,
    pub(super) next_id: u64,
}

impl View {
    pub fn count(&self) -> u64 {
        self.blocks.iter().map(|block| block.summary.count).sum::<u64>() + self.unsealed() as u64
    }

    pub fn unsealed(&self) -> usize {
        self.head.values().map(Vec::len).sum()
    }

    /// The id that the next line gets.
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    pub fn blocks(&self) -> &[Arc<Block>] {
        &self.blocks
    }

    /// For a reader that has the block's lines already. `None` if another block has replaced it.
    pub fn without(&self, block: &Block) -> Option<Self> {
        let at = self.blocks.iter().position(|other| other.path() == block.path())?;
        let mut view = self.clone();
        view.blocks.remove(at);
        Some(view)
    }

    /// Between them they cover every line. They may overlap.
    pub fn spans(&self) -> Vec<Span> {
        let mut spans = spans_of(self.head.values().flatten().map(|(_, alarm)| alarm.time.millis));
        spans.extend(self.blocks.iter().flat_map(|block| &block.summary.spans));
        spans
    }

    /// Gives pages that have every line in the scope, and maybe others.
    pub fn visit(&self, scope: &Scope, mut visit: impl FnMut(&Page) -> Result<()>) -> Result<()> {
        self.blocks.iter().try_for_each(|block| block.visit(scope, &mut visit))?;
        self.visit_head(scope, visit)
    }

    /// The same for the lines that are in no block.
    pub fn visit_head(&self, scope: &Scope, mut visit: impl FnMut(&Page) -> Result<()>) -> Result<()> {
        for (key, lines) in self.head.iter().filter(|(key, _)| scope.has_station(key)) {
            let wanted = lines.iter().filter(|(_, alarm)| scope.meets(alarm.time.millis, alarm.time.millis));
            visit(&Page::of(key, wanted.map(|(id, alarm)| Line::of(*id, alarm))))?;
        }
        Ok(())
    }
}
