//! The set of blocks: adding one, merging small ones, and finding them all at start-up.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::block::Summary;
use super::folder::BLOCKS;
use super::{Batch, Block, Draft, Folder, Key, Line, Store, Table, View};

/// The most that an import puts in a block. Much of a block's cost is in its points, which a large one repeats least.
pub const BLOCK_LINES: usize = 1_000_000;
/// The latest lines are read the most, so their blocks stay quick to read.
const MERGED_LINES: u64 = 128 * 1024;
const MERGED_AT_ONCE: usize = 4;

const SUMMARIES: Table<Summary> = Table::new("block");
pub(super) const NEXT_ID: Table<u64> = Table::new("next-line");
/// Blocks whose lines have not been grouped into events.
const UNGROUPED: Table<()> = Table::new("ungrouped");

fn key(block: &Block) -> Key {
    Key::new().number(block.summary.ids.start)
}

impl Batch {
    /// It takes the place of any blocks that have its ids.
    pub fn add_block(&mut self, block: Arc<Block>) -> Result<()> {
        let ids = block.summary.ids.clone();
        let view = Arc::make_mut(&mut self.lines);
        let replaced: Vec<_> = view.blocks.extract_if(.., |old| ids.contains(&old.summary.ids.start)).collect();
        view.blocks.insert(view.blocks.partition_point(|old| old.summary.ids.start < ids.start), block.clone());
        view.next_id = view.next_id.max(ids.end);
        let next_id = view.next_id;
        replaced.iter().for_each(|old| self.remove(&SUMMARIES, key(old)));
        self.retired.extend(replaced.into_iter().filter(|old| old.path() != block.path()));
        self.put(&SUMMARIES, key(&block), &block.summary)?;
        self.put(&NEXT_ID, [], &next_id)
    }

    pub fn set_grouped(&mut self, block: &Block, grouped: bool) -> Result<()> {
        if grouped {
            self.remove(&UNGROUPED, key(block));
            return Ok(());
        }
        self.put(&UNGROUPED, key(block), &())
    }
}

impl Store {
    pub(super) fn write_block(&self, draft: Draft, ids: Range<u64>, thinned: i64) -> Result<Arc<Block>> {
        self.folder().check_room()?;
        Ok(Arc::new(draft.write(&self.folder().join(BLOCKS), ids, thinned)?))
    }

    /// Stores the lines as a block of their own, not yet grouped, in a batch that the caller commits next.
    pub fn add_as_block(&self, batch: &mut Batch, draft: Draft) -> Result<Arc<Block>> {
        let ids = batch.lines.next_id..batch.lines.next_id + draft.count();
        let block = self.write_block(draft, ids, i64::MIN)?;
        batch.add_block(block.clone())?;
        batch.set_grouped(&block, false)?;
        Ok(block)
    }

    pub fn ungrouped(&self) -> Result<Vec<Arc<Block>>> {
        let starts: Vec<u64> =
            self.scan(&UNGROUPED, []).map(|row| Ok(Key::last_number(&row?.0))).collect::<Result<_>>()?;
        let blocks = self.lines().blocks.clone();
        Ok(blocks.into_iter().filter(|block| starts.binary_search(&block.summary.ids.start).is_ok()).collect())
    }

    /// A run of small blocks worth merging. Blocks of like size merge, so a line is rewritten only a few times.
    pub fn small_blocks(&self) -> Result<Option<Vec<Arc<Block>>>> {
        let (view, ungrouped) = (self.lines(), self.ungrouped()?);
        let run_before = |end: usize| {
            let mut total = 0;
            let fits = |block: &&Arc<Block>| {
                let (count, alone) = (block.summary.count, total == 0);
                total += count;
                (alone || count <= 2 * (total - count))
                    && total <= MERGED_LINES
                    && !ungrouped.iter().any(|other| Arc::ptr_eq(other, block))
            };
            view.blocks[end - view.blocks[..end].iter().rev().take_while(fits).count()..end].to_vec()
        };
        Ok((1..=view.blocks.len()).rev().map(run_before).find(|run| run.len() >= MERGED_AT_ONCE))
    }

    /// One block of the lines to keep from a run of blocks. It replaces them once it is added in a batch.
    pub fn rewrite(&self, run: &[Arc<Block>], thinned: i64, keep: impl FnMut(&Line) -> bool) -> Result<Arc<Block>> {
        let (first, last) = run.first().zip(run.last()).context("no blocks to rewrite")?;
        let thinned = run.iter().map(|block| block.summary.thinned).min().unwrap_or(thinned).max(thinned);
        // Or a power cut could leave the new block with an old one's mark as ungrouped, which nothing would then match.
        self.index.sync()?;
        self.write_block(Draft::of_blocks(run, keep)?, first.summary.ids.start..last.summary.ids.end, thinned)
    }

    /// The files are the truth: a crash may have come between writing one and telling the index.
    pub(super) fn recover_blocks(&self) -> Result<()> {
        let known: BTreeMap<String, Summary> = self
            .scan(&SUMMARIES, [])
            .map(|row| row.map(|(_, summary)| (summary.name(), summary)))
            .collect::<Result<_>>()?;
        let indexed_to = self.get(&NEXT_ID, [])?.unwrap_or(0);
        let summary = |path: &Path| known.get(path.file_name()?.to_str()?);
        let open = |path: PathBuf| match summary(&path) {
            Some(summary) => Ok(Block::new(path, summary.clone())),
            None => Block::open(&path),
        };
        let found = block_files(self.folder())?.into_iter().map(open).collect::<Result<Vec<_>>>()?;
        let blocks = current(found);
        let holder = |id: u64| blocks[..blocks.partition_point(|block| block.summary.ids.start <= id)].last();
        let is_held = |ids: &Range<u64>| holder(ids.start).is_some_and(|block| block.summary.ids.end >= ids.end);
        if let Some((name, _)) = known.iter().find(|(_, summary)| !is_held(&summary.ids)) {
            let path = self.folder().join(BLOCKS).join(name);
            bail!("{} is missing. Put it back, or run `gridtail rebuild` to do without it", path.display());
        }
        let (listed, unlisted): (Vec<_>, Vec<_>) =
            blocks.into_iter().partition(|block| summary(block.path()).is_some());
        *self.view.lock() = Arc::new(View { blocks: listed, head: BTreeMap::new(), next_id: indexed_to.max(1) });

        let mut batch = self.batch();
        for block in unlisted {
            for old in known.values().filter(|old| block.summary.ids.contains(&old.ids.start)) {
                batch.remove(&SUMMARIES, Key::new().number(old.ids.start));
            }
            if block.summary.ids.end > indexed_to {
                batch.set_grouped(&block, false)?;
            }
            batch.add_block(block)?;
        }
        self.commit(batch)
    }
}

/// Removes what a crash left half written.
pub(super) fn block_files(folder: &Folder) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder.join(BLOCKS))? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".tmp") {
            fs::remove_file(entry.path())?;
        } else if entry.file_name().as_encoded_bytes().ends_with(b".block") {
            files.push(entry.path());
        }
    }
    Ok(files)
}

/// In order, without those that a merged or thinned block has replaced.
pub(super) fn current(mut found: Vec<Block>) -> Vec<Arc<Block>> {
    found.sort_by_key(|Block { summary, .. }| (summary.ids.start, std::cmp::Reverse(summary.ids.end), summary.count));
    let mut blocks: Vec<Arc<Block>> = Vec::new();
    for block in found {
        match blocks.last() {
            Some(last) if block.summary.ids.end <= last.summary.ids.end => block.retire(),
            _ => blocks.push(Arc::new(block)),
        }
    }
    blocks
}
