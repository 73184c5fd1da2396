//! The latest lines, which wait in a file of their own to be sealed into a block.
//!
//! They are fsynced there as their batch commits, and count as stored once the index has their ids.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::blocks::NEXT_ID;
use super::folder::HEAD;
use super::journal::{Packed, read_records};
use super::{Batch, Draft, Line, Store};
use crate::alarm::Alarm;

impl Batch {
    /// Gives their ids.
    pub fn add_lines(&mut self, alarms: &[Alarm]) -> Result<Range<u64>> {
        let ids = self.lines.next_id..self.lines.next_id + alarms.len() as u64;
        if alarms.is_empty() {
            return Ok(ids);
        }
        let lines: Vec<Line> = ids.clone().zip(alarms).map(|(id, alarm)| Line::of(id, alarm)).collect();
        self.head.push((ids.start, Packed::new(&lines)?));
        self.put(&NEXT_ID, [], &ids.end)?;
        let view = Arc::make_mut(&mut self.lines);
        view.next_id = ids.end;
        for (id, alarm) in ids.clone().zip(alarms) {
            view.head.entry(alarm.point.station_key.clone()).or_default().push((id, alarm.clone()));
        }
        Ok(ids)
    }
}

impl Store {
    /// Moves the head into a block.
    pub fn seal(&self) -> Result<()> {
        let view = self.lines();
        let mut lines: Vec<Line> = view.head.values().flatten().map(|(id, alarm)| Line::of(*id, alarm)).collect();
        lines.sort_unstable_by_key(|line| line.id);
        self.seal_lines(&lines, true)
    }

    fn seal_lines(&self, lines: &[Line], are_grouped: bool) -> Result<()> {
        if let Some((first, last)) = lines.first().zip(lines.last()) {
            // Or a power cut could leave the block with checkpoints from before its lines.
            self.index.sync()?;
            let (mut batch, block) =
                (self.batch(), self.write_block(Draft::of_lines(first.id, lines)?, first.id..last.id + 1, i64::MIN)?);
            batch.set_grouped(&block, are_grouped)?;
            batch.add_block(block)?;
            Arc::make_mut(&mut batch.lines).head.clear();
            self.commit(batch)?;
        }
        self.head.lock().clear()
    }

    /// Seals what the last host left. Call it once the blocks are known. A fresh index takes all that can be read.
    pub(super) fn recover_head(&self, is_index_fresh: bool) -> Result<()> {
        let view = self.lines();
        let sealed_to = view.blocks.last().map_or(1, |block| block.summary.ids.end);
        let stored = sealed_to..if is_index_fresh { u64::MAX } else { view.next_id };
        let mut chunks = Vec::new();
        for record in read_records::<(u64, Packed)>(self.folder(), HEAD, 0)? {
            if let Some((_, lines)) = record?.entry.ok().filter(|(first, _)| stored.contains(first)) {
                chunks.push(lines.unpack()?);
            }
        }
        let lines = chunks.iter().map(|bytes| postcard::from_bytes::<Vec<Line>>(bytes));
        let lines = lines.collect::<Result<Vec<_>, _>>()?.concat();
        ensure!(
            is_index_fresh || lines.len() as u64 == stored.end - stored.start,
            "{} is damaged; run `gridtail rebuild`",
            self.folder().join(HEAD).display()
        );
        self.seal_lines(&lines, !is_index_fresh)
    }
}
