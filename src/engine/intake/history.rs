//! Groups whole blocks of stored lines, a little at a time, so that live alarms never wait long.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use crate::alarm::{Alarm, Alarms};
use crate::engine::api::Update;
use crate::engine::events::{Cause, Stretch};
use crate::engine::{Call, Engine, areas};
use crate::store::{Block, Scope, Span, spans_of};

impl Engine {
    /// In time order.
    fn lines_in(&self, block: &Block, station_key: &str) -> Result<Alarms> {
        let mut lines = Vec::new();
        block.visit(&Scope::station(station_key, i64::MIN, i64::MAX), &mut |page| {
            let points = page.points.iter().map(|words| self.point(words)).collect::<Result<Vec<_>>>()?;
            lines.extend(
                page.rows.iter().map(|row| (row.id, Alarm { time: row.time, point: points[row.point].clone() })),
            );
            Ok(())
        })?;
        lines.sort_unstable_by_key(|(id, alarm)| (alarm.time.millis, *id));
        Ok(lines.into_iter().map(|(_, alarm)| alarm).collect())
    }

    /// `alarms` are the station's lines in the block.
    fn regroup_station(&self, block: &Block, station_key: &str, alarms: &Alarms, cause: Cause) -> Result<()> {
        let spans = spans_of(alarms.rows.iter().map(|row| row.millis));
        // Each step writes the same few rows again, so there are many only while live alarms may be waiting.
        let (most, mut lines) = (if self.following.is_on() { 256 } else { 32_768 }, 0);
        let step = |first: &Span, next: &Span| {
            lines = if lines + first.count + next.count <= most { lines + first.count } else { 0 };
            lines > 0
        };
        spans.chunk_by(step).try_for_each(|spans| {
            self.write_step(|batch| {
                let (stored, fresh) = match batch.lines().without(block) {
                    Some(others) => (Arc::new(others), Some((block.summary.ids.start, alarms))),
                    None => (batch.lines(), None),
                };
                spans.iter().try_for_each(|span| {
                    let stretch = Stretch { station_key, from: span.from, to: span.to, stored: &stored, fresh };
                    self.regroup_for(alarms, &stretch, cause, batch)
                })
            })
        })
    }

    /// All the work on one station is done together, while its points are in the processor's cache.
    fn take_in_station(&self, block: &Block, station_key: &str, lines: &Alarms) -> Result<()> {
        self.regroup_station(block, station_key, lines, Cause::History)?;
        self.write_step(|batch| areas::on_alarms(self, lines, false, batch))
    }

    pub(super) fn group_new_block(&self, block: &Block, alarms: &Alarms) -> Result<()> {
        alarms.by_station().try_for_each(|(station_key, lines)| self.take_in_station(block, station_key, &lines))?;
        self.write_step(|batch| batch.set_grouped(block, true))
    }

    /// Those of an import that was cut off, or all of them in a rebuild.
    pub(in crate::engine) fn group_ungrouped(&self, progress: &mut dyn FnMut(u64, u64) -> Result<()>) -> Result<()> {
        let blocks = self.store.ungrouped()?;
        for (done, block) in (0..).zip(&blocks) {
            progress(done, blocks.len() as u64)?;
            for station_key in block.stations()? {
                self.take_in_station(block, station_key, &self.lines_in(block, station_key)?)?;
            }
            self.write_step(|batch| self.save_signals(batch).and_then(|()| batch.set_grouped(block, true)))?;
        }
        if blocks.is_empty() { Ok(()) } else { self.store.flush() }
    }

    /// After a change to what lines mean or to the grid. An event whose evidence is the same keeps its verdict.
    pub fn regroup_history(&self, call: &mut Call) -> Result<()> {
        let outcome = self.job(call, "job.regroup", |job| {
            self.seal()?;
            // The corrections take their new patterns first, so that they go on deciding the events that they did.
            for id in self.corrected_events()? {
                job.report("", 0, 0)?;
                self.write_step(|batch| self.regroup_around(id, Cause::Reread, batch))?;
            }
            let view = self.store.lines();
            let stations = view.blocks().iter().map(|block| block.stations()).collect::<Result<Vec<_>>>()?;
            let stations: BTreeSet<&str> = stations.into_iter().flatten().collect();
            // A station's points are few enough to be understood once for all its blocks.
            for (done, station_key) in (0..).zip(&stations) {
                for block in view.blocks().iter().rev() {
                    job.report("", done, stations.len() as u64)?;
                    self.regroup_station(block, station_key, &self.lines_in(block, station_key)?, Cause::Reread)?;
                }
            }
            Ok(())
        });
        self.publish(Update::Stale);
        outcome.and(self.store.flush())
    }
}
