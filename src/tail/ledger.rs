//! Every checkpoint, the search for the one that a file continues, and what has yet to be saved.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::checkpoint::{Checkpoint, NO_LINES, WINDOW, marks};
use super::content::Content;

/// How many checkpoints a source keeps of files that are gone, in case they come back.
const REMEMBERED: usize = 10_000;

/// What a source held when it was first followed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Beginning {
    /// Rotated files no newer than this were before our time.
    pub rotated_ns: i64,
    pub caught_up: bool,
}

#[derive(Serialize, Deserialize)]
enum Saved<C> {
    File(C),
    Source(Beginning),
}

#[derive(Default)]
pub struct Ledger {
    files: FxHashMap<u64, Box<Checkpoint>>,
    sources: FxHashMap<u64, Beginning>,
    /// Each checkpoint's key, with its id.
    by_key: BTreeSet<(u64, u64)>,
    /// Only the latest for each, or a spool whose files share a header and lack a line end would be searched whole.
    by_open_line: FxHashMap<u64, u64>,
    by_inode: FxHashMap<u64, u64>,
    unsaved: FxHashSet<u64>,
    last_id: u64,
}

impl Ledger {
    pub fn load(saved: impl IntoIterator<Item = (u64, Vec<u8>)>) -> Result<Self> {
        let mut ledger = Self::default();
        for (id, bytes) in saved {
            match postcard::from_bytes(&bytes).context("a followed file's checkpoint is damaged")? {
                Saved::File(checkpoint) => ledger.put(id, checkpoint),
                Saved::Source(beginning) => ledger.set_beginning(id, beginning),
            }
        }
        ledger.unsaved = FxHashSet::default();
        Ok(ledger)
    }

    pub fn get(&self, id: u64) -> Option<&Checkpoint> {
        self.files.get(&id).map(Box::as_ref)
    }

    /// Only a hint: inodes are reused, and change on shares.
    pub fn last_at(&self, inode: u64) -> Option<(u64, &Checkpoint)> {
        self.by_inode.get(&inode).and_then(|&id| Some((id, self.get(id)?)))
    }

    /// Rising, since a store takes keys in order much faster, and from the clock, so that none is used again.
    pub fn new_id(&mut self) -> u64 {
        let clock = chrono::Utc::now().timestamp_nanos_opt().unwrap_or_default();
        self.last_id = clock.cast_unsigned().max(self.last_id + 1);
        self.last_id
    }

    pub fn put(&mut self, id: u64, checkpoint: Checkpoint) {
        self.last_id = self.last_id.max(id);
        self.remove(id);
        self.by_key.insert((checkpoint.key(), id));
        self.by_open_line.extend(checkpoint.key_before_open_line().map(|key| (key, id)));
        self.by_inode.insert(checkpoint.stamp.inode, id);
        self.files.insert(id, Box::new(checkpoint));
    }

    fn remove(&mut self, id: u64) {
        self.unsaved.insert(id);
        let Some(old) = self.files.remove(&id) else { return };
        self.by_key.remove(&(old.key(), id));
        for (index, key) in
            [(&mut self.by_inode, Some(old.stamp.inode)), (&mut self.by_open_line, old.key_before_open_line())]
        {
            if let Some(key) = key.filter(|key| index.get(key) == Some(&id)) {
                index.remove(&key);
            }
        }
    }

    fn with_key(&self, key: u64) -> impl Iterator<Item = u64> {
        self.by_key.range((key, 0)..=(key, u64::MAX)).map(|&(_, id)| id)
    }

    /// Of the checkpoints whose bytes this file begins with, the one that has come furthest.
    pub fn continued(&self, content: &mut Content, head: &[u8], hint: Option<u64>) -> io::Result<Option<u64>> {
        let with_mark = |mark| self.with_key(mark).chain(self.by_open_line.get(&mark).copied());
        let ids = marks(head).into_iter().chain([NO_LINES]).flat_map(with_mark).chain(hint);
        let mut likely: Vec<_> = ids.filter_map(|id| Some((id, self.get(id)?))).collect();
        // In rising order, as gzip only reads forwards.
        likely.sort_by_key(|&(id, checkpoint)| (checkpoint.end(), Some(id) == hint, id));
        likely.dedup_by_key(|(id, _)| *id);
        let mut furthest = None;
        for (id, checkpoint) in likely.into_iter().filter(|(_, checkpoint)| checkpoint.matches_head(head)) {
            let (start, end) = (checkpoint.window_start(), checkpoint.end());
            if end <= WINDOW as u64 || checkpoint.matches_tail(start, &content.read(start, (end - start) as usize)?) {
                furthest = Some(id);
            }
        }
        Ok(furthest)
    }

    /// How far any other file with the same start has been read.
    pub fn twins_reach(&self, id: u64, checkpoint: &Checkpoint) -> u64 {
        let twins = self.with_key(checkpoint.key()).filter(|&other| other != id);
        twins.filter_map(|other| self.get(other)).map(Checkpoint::end).max().unwrap_or_default()
    }

    pub fn beginning(&self, source: u64) -> Option<Beginning> {
        self.sources.get(&source).copied()
    }

    pub fn set_beginning(&mut self, source: u64, beginning: Beginning) {
        self.sources.insert(source, beginning);
        self.unsaved.insert(source);
    }

    /// Keeps a spool that is emptied as it fills from growing the ledger for ever.
    pub fn forget_gone(&mut self, source: u64, present: impl ExactSizeIterator<Item = Option<u64>>) {
        if self.files.len() <= present.len() + REMEMBERED {
            return;
        }
        let present: FxHashSet<u64> = present.flatten().collect();
        let gone = self.files.iter().filter(|(id, checkpoint)| checkpoint.source == source && !present.contains(id));
        let mut gone: Vec<_> = gone.map(|(&id, checkpoint)| (checkpoint.stamp.modified_ns, id)).collect();
        gone.sort_unstable();
        gone.into_iter().rev().skip(REMEMBERED).for_each(|(_, id)| self.remove(id));
    }

    /// What changed since the last call. `None` is a deletion.
    pub fn take_unsaved(&mut self) -> Vec<(u64, Option<Vec<u8>>)> {
        let encode = |id| {
            let saved = self.get(id).map(Saved::File).or(self.beginning(id).map(Saved::Source));
            (id, saved.map(|saved| postcard::to_stdvec(&saved).expect("a checkpoint is plain data")))
        };
        let changes = self.unsaved.iter().copied().map(encode).collect();
        self.unsaved.clear();
        changes
    }
}
