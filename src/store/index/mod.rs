//! The index, as bytes: a sled tree over sorted files.
//!
//! sled takes microseconds for each row, keeps much of what it overwrites, and holds a table of all its pages in
//! memory. So it is kept small: its rows move to a slab now and then, and a long job's go straight to one.

mod layers;
mod place;
mod rows;
mod slab;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use parking_lot::{Mutex, RwLock};
use sled::IVec;

use super::Folder;
use super::folder::INDEX;
use layers::{Layers, all_keys};
use place::Place;
use rows::{Layer, Merged};
use tree::Tree;

/// Of its files.
const LARGEST_TREE: u64 = 8 << 20;
/// Fewer bytes than this are not worth a slab's fsyncs.
const SMALLEST_SLAB: usize = 128 << 10;
const MOST_WAITING: usize = 4 << 20;
/// As sled's own writes do.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const CANNOT_WRITE: &str = "cannot write the index";

/// `None` removes the key.
pub(super) type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

pub(super) struct Index {
    path: PathBuf,
    state: RwLock<State>,
    /// While a copy is being made, what each key changed since it began held then. Writers hold this lock.
    shadow: Mutex<Option<Writes>>,
    next_number: AtomicU64,
}

struct State {
    waiting: Waiting,
    layers: Arc<Layers>,
}

/// The writes that were put off. There are none while a copy is being made.
#[derive(Default)]
struct Waiting {
    rows: BTreeMap<IVec, Option<IVec>>,
    bytes: usize,
    since: Option<Instant>,
}

impl Waiting {
    fn add(&mut self, writes: Writes) {
        self.since.get_or_insert_with(Instant::now);
        for (key, value) in writes {
            self.bytes += key.len() + value.as_ref().map_or(0, Vec::len);
            if let Some(old) = self.rows.insert(key.as_slice().into(), value.map(IVec::from)) {
                self.bytes -= key.len() + old.map_or(0, |old| old.len());
            }
        }
    }

    fn is_due(&self) -> bool {
        self.bytes >= MOST_WAITING || self.since.is_some_and(|since| since.elapsed() >= LONGEST_WAIT)
    }

    fn range(&self, keys: &Range<Vec<u8>>) -> Layer {
        let rows = self.rows.range::<[u8], _>((Bound::Included(&*keys.start), Bound::Excluded(&*keys.end)));
        Box::new(Vec::from_iter(rows.map(|(key, value)| (key.clone(), value.clone()))).into_iter().map(Ok))
    }
}

fn present(rows: Merged) -> impl DoubleEndedIterator<Item = Result<(IVec, IVec)>> {
    rows.filter_map(|row| row.map(|(key, value)| Some((key, value?))).context("cannot read the index").transpose())
}

impl Index {
    pub fn open(folder: &Folder) -> Result<Self> {
        let path = folder.join(INDEX);
        let layers = Layers::open(&path).map_err(|error| {
            folder.check_room().err().unwrap_or_else(|| {
                anyhow!(
                    "{} will not open ({error:#}). `gridtail rebuild` sets it aside and makes it again",
                    path.display()
                )
            })
        })?;
        let next_number = layers.places().map(|place| place.number + 1).max().unwrap_or_default().into();
        let state = RwLock::new(State { waiting: Waiting::default(), layers: layers.into() });
        Ok(Self { path, state, shadow: Mutex::default(), next_number })
    }

    fn layers(&self) -> Arc<Layers> {
        self.state.read().layers.clone()
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        let state = self.state.read();
        let waiting = state.waiting.rows.get(key).cloned();
        waiting.map_or_else(|| state.layers.get(key).context("cannot read the index"), Ok)
    }

    pub fn range(&self, keys: Range<Vec<u8>>) -> impl DoubleEndedIterator<Item = Result<(IVec, IVec)>> + use<> {
        let state = self.state.read();
        present(state.layers.range(state.waiting.range(&keys), &keys))
    }

    pub fn apply(&self, writes: Writes) -> Result<()> {
        if writes.is_empty() { Ok(()) } else { self.write_through(writes, &mut self.shadow.lock()) }
    }

    /// Readers see them at once. They reach the disk later, together, and before any write that follows them.
    pub fn put_off(&self, writes: Writes) -> Result<()> {
        let mut shadow = self.shadow.lock();
        if shadow.is_some() {
            return self.write_through(writes, &mut shadow);
        }
        let mut state = self.state.write();
        state.waiting.add(writes);
        let is_due = state.waiting.is_due();
        drop(state);
        if is_due { self.catch_up() } else { Ok(()) }
    }

    fn write_through(&self, writes: Writes, shadow: &mut Option<Writes>) -> Result<()> {
        self.catch_up()?;
        if let Some(shadow) = shadow {
            for key in writes.keys() {
                if !shadow.contains_key(key) {
                    shadow.insert(key.clone(), self.get(key)?.map(|value| value.to_vec()));
                }
            }
        }
        let rows = writes.into_iter().map(|(key, value)| Ok((key.into(), value.map(IVec::from))));
        self.layers().apply(rows).context(CANNOT_WRITE)
    }

    /// Writes what was put off. The caller holds the writers' lock.
    fn catch_up(&self) -> Result<()> {
        let (rows, bytes, old) = match &*self.state.read() {
            State { waiting: Waiting { since: None, .. }, .. } => return Ok(()),
            State { waiting, layers } => (waiting.range(&all_keys()), waiting.bytes, layers.clone()),
        };
        let write = || {
            // A slab takes in the whole tree, which in a store of format 1 may be more than the disk has room for.
            let lacks_room = || Folder::new(&self.path).check_room_for(bytes as u64 + old.tree.size()).is_err();
            if bytes < SMALLEST_SLAB || lacks_room() {
                return old.apply(rows).map(|()| old.clone());
            }
            let tree = if old.tree.is_empty()? { old.tree.clone() } else { self.new_tree()? };
            let new = old.next((rows, bytes as u64), (self.new_place(), tree), &|| Ok(()))?;
            new.take_over(&old, &self.path).map(|()| new.into())
        };
        self.move_to(write().context(CANNOT_WRITE)?);
        Ok(())
    }

    fn move_to(&self, layers: Arc<Layers>) {
        // Dropped with no lock held, as closing a tree takes a while.
        let _old = std::mem::replace(&mut *self.state.write(), State { waiting: Waiting::default(), layers });
    }

    fn new_place(&self) -> Place {
        Place::new(&self.path, self.next_number.fetch_add(1, Ordering::Relaxed), false)
    }

    fn new_tree(&self) -> Result<Arc<Tree>> {
        Tree::open(self.new_place()).map(Arc::new)
    }

    pub fn flush(&self) -> Result<()> {
        let _writing = self.shadow.lock();
        self.catch_up()?;
        self.layers().tree.flush().context(CANNOT_WRITE)
    }

    pub fn sync(&self) -> Result<()> {
        let _writing = self.shadow.lock();
        self.catch_up()?;
        self.layers().tree.sync().context(CANNOT_WRITE)
    }

    /// Fixes the moment that the copy shows. `None` while another copy is being made.
    pub fn copy(&self) -> Result<Option<IndexCopy<'_>>> {
        let mut shadow = self.shadow.lock();
        if shadow.is_some() {
            return Ok(None);
        }
        self.catch_up()?;
        *shadow = Some(Writes::new());
        Ok(Some(IndexCopy(self)))
    }

    /// How much room [`Self::compact`] would need, if it is worth doing.
    pub fn bloat(&self) -> Option<u64> {
        Some(self.layers().tree.size()).filter(|&size| size > LARGEST_TREE)
    }

    /// Moves the tree's rows to a slab. Writers wait only while what they changed meanwhile goes into the next tree.
    pub fn compact(&self, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
        let Some(_copying) = self.copy()? else { return Ok(()) };
        let old = self.layers();
        let new = old.next((Box::new(std::iter::empty()), 0), (self.new_place(), self.new_tree()?), go_on)?;
        new.tree.sync()?;
        let changed = self.shadow.lock();
        new.apply(changed.iter().flat_map(Writes::keys).map(|key| Ok((key.as_slice().into(), old.get(key)?))))?;
        new.take_over(&old, &self.path)?;
        self.move_to(new.into());
        Ok(())
    }
}

pub(super) struct IndexCopy<'a>(&'a Index);

impl IndexCopy<'_> {
    /// Gives writes that, made in order, leave an empty index as this one was. Writers carry on meanwhile.
    pub fn read(self, mut give: impl FnMut(&[u8], Option<&[u8]>) -> Result<()>) -> Result<()> {
        for row in self.0.range(all_keys()) {
            let (key, value) = row?;
            give(&key, Some(&value))?;
        }
        let earlier = self.0.shadow.lock().as_mut().map(std::mem::take).unwrap_or_default();
        earlier.iter().try_for_each(|(key, value)| give(key, value.as_deref()))
    }
}

impl Drop for IndexCopy<'_> {
    fn drop(&mut self) {
        *self.0.shadow.lock() = None;
    }
}
