//! Groups whole blocks of stored lines, a little at a time, so that live alarms never wait long.

use std::sync::Arc;

use anyhow::Result;

use super::by_station;
use crate::alarm::Alarm;
use crate::engine::api::Update;
use crate::engine::events::{Cause, Stretch};
use crate::engine::{Call, Engine, areas};
use crate::store::{Block, Scope, spans_of};

impl Engine {
    fn lines_in(&self, block: &Block) -> Result<Vec<Alarm>> {
        let mut lines = Vec::with_capacity(block.summary.count as usize);
        block.visit(&Scope::default(), &mut |page| {
            let points = page.points.iter().map(|words| self.point(words)).collect::<Result<Vec<_>>>()?;
            lines.extend(
                page.rows.iter().map(|row| (row.id, Alarm { time: row.time, point: points[row.point].clone() })),
            );
            Ok(())
        })?;
        lines.sort_unstable_by_key(|(id, _)| *id);
        Ok(lines.into_iter().map(|(_, alarm)| alarm).collect())
    }

    /// `fresh` are the station's lines in the block.
    fn regroup_station(&self, block: &Block, station_key: &str, fresh: &[Alarm]) -> Result<()> {
        let spans = spans_of(fresh.iter().map(|alarm| alarm.time.millis));
        spans.chunk_by(|a, b| a.count + b.count < 256).try_for_each(|spans| {
            self.write_step(|batch| {
                let (stored, fresh) = match batch.lines().without(block) {
                    Some(others) => (Arc::new(others), fresh),
                    None => (batch.lines(), &[][..]),
                };
                spans.iter().try_for_each(|span| {
                    let stretch = Stretch { station_key, from: span.from, to: span.to, stored: &stored, fresh };
                    self.regroup(&stretch, Cause::History, batch)
                })
            })
        })
    }

    /// All the work on one station is done together, while its points are in the processor's cache.
    pub(super) fn group_new_block(&self, block: &Block, alarms: Vec<Alarm>) -> Result<()> {
        for (station_key, lines) in by_station(alarms) {
            self.regroup_station(block, &station_key, &lines)?;
            self.write_step(|batch| areas::on_alarms(self, &lines, false, batch))?;
        }
        self.write_step(|batch| batch.set_grouped(block, true))
    }

    /// Those of an import that was cut off, or all of them in a rebuild.
    pub(in crate::engine) fn group_ungrouped(&self, progress: &mut dyn FnMut(u64, u64) -> Result<()>) -> Result<()> {
        let blocks = self.store.ungrouped()?;
        for (done, block) in (0..).zip(&blocks) {
            progress(done, blocks.len() as u64)?;
            self.group_new_block(block, self.lines_in(block)?)?;
        }
        Ok(())
    }

    /// After a change to what lines mean or to the grid. An event whose evidence is the same keeps its verdict.
    pub fn regroup_history(&self, call: &mut Call) -> Result<()> {
        let outcome = self.job(call, "job.regroup", |job| {
            self.seal()?;
            let view = self.store.lines();
            for (done, block) in (0..).zip(view.blocks().iter().rev()) {
                job.report("", done, view.blocks().len() as u64)?;
                for (station_key, lines) in by_station(self.lines_in(block)?) {
                    self.regroup_station(block, &station_key, &lines)?;
                }
            }
            Ok(())
        });
        self.publish(Update::Stale);
        outcome
    }
}
