//! Every checkpoint, the search for those that a file may continue, and what has yet to be saved.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::checkpoint::{Checkpoint, Lone, NO_LINES};
use super::{Batch, Piece};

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

/// One for all sources, since a file may be in two of them. Nobody touches a file while holding it.
#[derive(Clone)]
pub struct SharedLedger(Arc<Mutex<Ledger>>);

impl SharedLedger {
    pub fn new(ledger: Ledger) -> Self {
        Self(Arc::new(Mutex::new(ledger)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock()
    }
}

#[derive(Default)]
pub struct Ledger {
    files: FxHashMap<u64, Arc<Checkpoint>>,
    sources: FxHashMap<u64, Beginning>,
    /// Each checkpoint's key, with its id. A spool's repeats are left out, as there may be any number with one key.
    by_key: BTreeSet<(u64, u64)>,
    /// Only the latest for each, or a spool whose files share a header and lack a line end would be searched whole.
    by_open_line: FxHashMap<u64, u64>,
    by_inode: FxHashMap<u64, u64>,
    /// The one-alarm files, by [`Lone::key`], and how many of them have each [`Lone::alarm`].
    by_lone: FxHashMap<u64, u64>,
    alike: FxHashMap<u64, usize>,
    last_id: u64,
    unsaved: FxHashSet<u64>,
    /// The lines that the unsaved checkpoints have passed.
    pieces: Vec<Piece>,
}

impl Ledger {
    pub fn load(saved: impl IntoIterator<Item = Result<(u64, Vec<u8>)>>) -> Result<Self> {
        let mut ledger = Self::default();
        for row in saved {
            let (id, bytes) = row?;
            let damaged = "a followed file's checkpoint is damaged; run `gridtail rebuild`";
            match postcard::from_bytes(&bytes).context(damaged)? {
                Saved::File(checkpoint) => ledger.put(id, checkpoint),
                Saved::Source(beginning) => ledger.set_beginning(id, beginning),
            }
            ledger.unsaved.clear();
        }
        Ok(ledger)
    }

    pub fn get(&self, id: u64) -> Option<Arc<Checkpoint>> {
        self.files.get(&id).cloned()
    }

    /// Only a hint: inodes are reused, and change on shares.
    pub fn last_at(&self, inode: u64) -> Option<(u64, Arc<Checkpoint>)> {
        self.by_inode.get(&inode).and_then(|&id| Some((id, self.get(id)?)))
    }

    /// Rising, since a store takes keys in order much faster, and from the clock, so that none is used again.
    pub fn new_id(&mut self) -> u64 {
        let clock = chrono::Utc::now().timestamp_nanos_opt().unwrap_or_default();
        self.last_id = clock.cast_unsigned().max(self.last_id + 1);
        self.last_id
    }

    /// Moves a checkpoint on past the piece's lines. The two are saved together.
    pub fn advance(&mut self, mut checkpoint: Checkpoint, mut piece: Piece) {
        if let Some(lone) = checkpoint.lone.as_mut().filter(|_| !piece.alarms.is_empty()) {
            match self.by_lone.get(&lone.key()) {
                // The same file, written afresh or on a share that was mounted again.
                Some(&earlier) => {
                    lone.is_repeat = self.get(earlier).and_then(|old| old.lone).is_some_and(|old| old.is_repeat);
                    self.remove(earlier);
                }
                None => {
                    piece.repeats = self.alike.get(&lone.alarm).copied().unwrap_or_default();
                    lone.is_repeat = piece.repeats > 0;
                }
            }
        }
        self.put(piece.file, checkpoint);
        self.pieces.extend((!piece.is_empty()).then_some(piece));
    }

    fn put(&mut self, id: u64, checkpoint: Checkpoint) {
        self.last_id = self.last_id.max(id);
        self.remove(id);
        if let Some(lone) = checkpoint.lone {
            self.by_lone.insert(lone.key(), id);
            *self.alike.entry(lone.alarm).or_default() += 1;
        }
        if !checkpoint.lone.is_some_and(|lone| lone.is_repeat) {
            self.by_key.insert((checkpoint.key(), id));
        }
        self.by_open_line.extend(checkpoint.key_before_open_line().map(|key| (key, id)));
        self.by_inode.insert(checkpoint.stamp.inode, id);
        self.files.insert(id, Arc::new(checkpoint));
    }

    fn remove(&mut self, id: u64) {
        self.unsaved.insert(id);
        let Some(old) = self.files.remove(&id) else { return };
        self.by_key.remove(&(old.key(), id));
        if let Some(Lone { alarm, .. }) = old.lone
            && let Some(count @ 2..) = self.alike.remove(&alarm)
        {
            self.alike.insert(alarm, count - 1);
        }
        for (index, key) in [
            (&mut self.by_inode, Some(old.stamp.inode)),
            (&mut self.by_open_line, old.key_before_open_line()),
            (&mut self.by_lone, old.lone.map(Lone::key)),
        ] {
            if let Some(key) = key.filter(|key| index.get(key) == Some(&id)) {
                index.remove(&key);
            }
        }
    }

    fn with_key(&self, key: u64) -> impl Iterator<Item = u64> {
        self.by_key.range((key, 0)..=(key, u64::MAX)).map(|&(_, id)| id)
    }

    /// The checkpoints that a file with those marks may continue. The one that has come furthest is last.
    pub fn likely(&self, marks: &[u64], hint: Option<u64>) -> Vec<(u64, Arc<Checkpoint>)> {
        let with_mark = |&mark| self.with_key(mark).chain(self.by_open_line.get(&mark).copied());
        let ids = marks.iter().chain(&[NO_LINES]).flat_map(with_mark).chain(hint);
        let mut likely: Vec<_> = ids.filter_map(|id| Some((id, self.get(id)?))).collect();
        // Between equals every source chooses alike, so that only one of them reads on.
        likely.sort_by_key(|(id, checkpoint)| (checkpoint.end(), *id));
        likely.dedup_by_key(|(id, _)| *id);
        likely
    }

    /// How far any other file with the same start has been read.
    pub fn twins_reach(&self, id: u64, checkpoint: &Checkpoint) -> u64 {
        let twins = self.with_key(checkpoint.key()).filter(|&other| other != id);
        twins.filter_map(|other| self.files.get(&other)).map(|twin| twin.end()).max().unwrap_or_default()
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

    /// What changed since the last call.
    pub fn take_unsaved(&mut self) -> Batch {
        let encode = |saved: Saved<&Checkpoint>| postcard::to_vec(&saved).expect("a checkpoint is plain data");
        let mut batch = Batch { pieces: std::mem::take(&mut self.pieces), ..Batch::default() };
        for id in std::mem::take(&mut self.unsaved) {
            match self.beginning(id) {
                Some(beginning) => batch.beginnings.push((id, encode(Saved::Source(beginning)))),
                None => batch.checkpoints.push((id, self.files.get(&id).map(|file| encode(Saved::File(file))))),
            }
        }
        batch
    }
}
