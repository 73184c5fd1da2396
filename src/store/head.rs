//! The latest lines, which commit with their checkpoints and wait there to be sealed into a block.

use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::blocks::NEXT_ID;
use super::folder::{INDEX, private_file};
use super::{Batch, Draft, Key, Line, Store, Table, pack, unpack};
use crate::alarm::Alarm;

/// sled is slow to give back the space of what passes through it, so a flood goes to a file beside it, at an fsync's cost.
const MOST_IN_SLED: usize = 64;
const FILE: &str = "head";

/// By the id of its first line.
const CHUNKS: Table<Chunk> = Table::new("head");

#[derive(Serialize, Deserialize)]
enum Chunk {
    Here(Vec<u8>),
    Filed { start: u64, length: usize },
}

impl Store {
    fn head_file(&self) -> Result<std::fs::File> {
        private_file(&self.folder().join(INDEX).join(FILE))
    }

    /// Gives their ids. They are stored once the batch is committed.
    pub fn add_lines(&self, batch: &mut Batch, alarms: &[Alarm]) -> Result<Range<u64>> {
        let ids = batch.lines.next_id..batch.lines.next_id + alarms.len() as u64;
        if alarms.is_empty() {
            return Ok(ids);
        }
        let bytes = pack(&ids.clone().zip(alarms).map(|(id, alarm)| Line::of(id, alarm)).collect::<Vec<_>>())?;
        let chunk = if alarms.len() <= MOST_IN_SLED {
            Chunk::Here(bytes)
        } else {
            let mut file = self.head_file()?;
            let start = file.metadata()?.len();
            file.write_all(&bytes).and_then(|()| file.sync_data()).context("cannot write the latest lines")?;
            Chunk::Filed { start, length: bytes.len() }
        };
        batch.put(&CHUNKS, Key::new().number(ids.start), &chunk)?;
        batch.put(&NEXT_ID, [], &ids.end)?;
        let view = Arc::make_mut(&mut batch.lines);
        view.next_id = ids.end;
        for (id, alarm) in ids.clone().zip(alarms) {
            view.head.entry(alarm.point.station_key.clone()).or_default().push((id, alarm.clone()));
        }
        Ok(ids)
    }

    /// Moves the head into a block.
    pub fn seal(&self) -> Result<()> {
        let view = self.lines();
        let mut lines: Vec<Line> = view.head.values().flatten().map(|(id, alarm)| Line::of(*id, alarm)).collect();
        lines.sort_unstable_by_key(|line| line.id);
        self.seal_lines(&lines)
    }

    fn seal_lines(&self, lines: &[Line]) -> Result<()> {
        let Some((first, last)) = lines.first().zip(lines.last()) else { return Ok(()) };
        // Or a power cut could leave the block with checkpoints from before its lines.
        self.index.sync()?;
        let mut batch = self.batch();
        batch.add_block(self.write_block(Draft::of_lines(first.id, lines)?, first.id..last.id + 1, i64::MIN)?)?;
        batch.clear(&CHUNKS, [])?;
        Arc::make_mut(&mut batch.lines).head.clear();
        self.commit(batch)?;
        Ok(self.head_file()?.set_len(0)?)
    }

    /// Seals what the last host left. Call it once the blocks are known.
    pub(super) fn recover_head(&self) -> Result<()> {
        let sealed_to = self.lines().blocks.last().map_or(0, |block| block.summary.ids.end);
        let (mut batch, mut chunks) = (self.batch(), Vec::new());
        let damaged = "the latest lines are damaged; run `gridtail rebuild`";
        for (key, chunk) in batch.scan(&CHUNKS, [])? {
            match chunk {
                _ if Key::last_number(&key) < sealed_to => batch.remove(&CHUNKS, key),
                Chunk::Here(bytes) => chunks.push(unpack(&bytes).context(damaged)?),
                Chunk::Filed { start, length } => {
                    let mut bytes = vec![0; length];
                    self.head_file()?.read_exact_at(&mut bytes, start).context(damaged)?;
                    chunks.push(unpack(&bytes).context(damaged)?);
                }
            }
        }
        self.commit(batch)?;
        let lines = chunks.iter().map(|bytes| postcard::from_bytes::<Vec<Line>>(bytes));
        self.seal_lines(&lines.collect::<Result<Vec<_>, _>>().context(damaged)?.concat())
    }
}
