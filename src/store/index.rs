//! The one sled tree, as bytes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use sled::IVec;

use super::Folder;
use super::folder::INDEX;
use super::generation::Generation;

/// The index moves to a fresh database once it has grown by half, and by this much.
const LEAST_GROWTH: u64 = 4 << 20;

/// `None` removes the key.
pub(super) type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

pub(super) struct Index {
    current: Mutex<Arc<Generation>>,
    /// While a copy is being made, what each key changed since it began held then. Writers hold this lock.
    shadow: Mutex<Option<Writes>>,
}

/// Keeps its database on disk for as long as it is read.
pub(super) struct Rows {
    rows: sled::Iter,
    _of: Arc<Generation>,
}

impl Iterator for Rows {
    type Item = sled::Result<(IVec, IVec)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

impl DoubleEndedIterator for Rows {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.rows.next_back()
    }
}

impl Index {
    pub fn open(folder: &Folder) -> Result<Self> {
        let path = folder.join(INDEX);
        let current = Generation::current(&path).map_err(|error| {
            folder.check_room().err().unwrap_or_else(|| {
                anyhow!(
                    "{} will not open ({error:#}). `gridtail rebuild` sets it aside and makes it again",
                    path.display()
                )
            })
        })?;
        Ok(Self { current: Mutex::new(Arc::new(current)), shadow: Mutex::default() })
    }

    fn current(&self) -> Arc<Generation> {
        self.current.lock().clone()
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        self.current().db.get(key).context("cannot read the index")
    }

    pub fn range(&self, keys: Range<Vec<u8>>) -> Rows {
        let current = self.current();
        Rows { rows: current.db.range(keys), _of: current }
    }

    pub fn apply(&self, writes: Writes) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let mut shadow = self.shadow.lock();
        let (current, mut batch) = (self.current(), sled::Batch::default());
        for (key, value) in writes {
            if let Some(shadow) = shadow.as_mut().filter(|shadow| !shadow.contains_key(&key)) {
                shadow.insert(key.clone(), self.get(&key)?.map(|value| value.to_vec()));
            }
            current.note_written(key.len() + value.as_ref().map_or(0, Vec::len));
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        current.db.apply_batch(batch).context("cannot write the index")
    }

    pub fn flush(&self) -> Result<()> {
        self.current().db.flush().context("cannot write the index")?;
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        self.current().sync().context("cannot write the index")
    }

    /// Fixes the moment that the copy shows. `None` while another copy is being made.
    pub fn copy(&self) -> Option<IndexCopy<'_>> {
        let mut shadow = self.shadow.lock();
        if shadow.is_some() {
            return None;
        }
        *shadow = Some(Writes::new());
        Some(IndexCopy(self))
    }

    /// How much room [`Self::compact`] would need, if it is worth doing.
    pub fn bloat(&self) -> Option<u64> {
        let current = self.current();
        Some(current.size()).filter(|&size| size > current.fresh_size * 3 / 2 + LEAST_GROWTH)
    }

    /// Moves to a fresh database. Writers wait only while what they changed during the copy is brought over.
    pub fn compact(&self, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
        let Some(_copying) = self.copy() else { return Ok(()) };
        let old = self.current();
        let new = old.copy(go_on)?;
        let changed = self.shadow.lock();
        for key in changed.iter().flat_map(Writes::keys) {
            match old.db.get(key)? {
                Some(value) => new.db.insert(key, value)?,
                None => new.db.remove(key)?,
            };
        }
        new.take_over(&old)?;
        *self.current.lock() = Arc::new(new);
        Ok(())
    }
}

pub(super) struct IndexCopy<'a>(&'a Index);

impl IndexCopy<'_> {
    /// Gives writes that, made in order, leave an empty index as this one was. Writers carry on meanwhile.
    pub fn read(self, mut give: impl FnMut(&[u8], Option<&[u8]>) -> Result<()>) -> Result<()> {
        for row in self.0.current().db.iter() {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn writes(rows: &[(u8, Option<u8>)]) -> Writes {
        rows.iter().map(|(key, value)| (vec![*key], value.map(|value| vec![value]))).collect()
    }

    fn filled(path: &std::path::Path) -> (Index, Writes) {
        let index = Index::open(&Folder::new(path)).unwrap();
        let rows = writes(&[(1, Some(1)), (2, Some(2)), (3, Some(3))]);
        index.apply(rows.clone()).unwrap();
        (index, rows)
    }

    fn read(rows: Rows) -> Writes {
        rows.map(Result::unwrap).map(|(key, value)| (key.to_vec(), Some(value.to_vec()))).collect()
    }

    #[test]
    fn a_copy_shows_the_moment_that_it_began() {
        let folder = tempfile::tempdir().unwrap();
        let (index, before) = filled(folder.path());
        let (copy, mut copied) = (index.copy().unwrap(), Writes::new());
        index.apply(writes(&[(2, Some(9)), (3, None), (4, Some(4))])).unwrap();
        let keep = |key: &[u8], value: Option<&[u8]>| {
            copied.insert(key.to_vec(), value.map(<[u8]>::to_vec));
            index.apply(writes(&[(1, None), (2, Some(8))]))
        };
        copy.read(keep).unwrap();
        copied.retain(|_, value| value.is_some());
        assert_eq!(copied, before);
    }

    #[test]
    fn compacting_keeps_what_is_written_meanwhile_and_giving_up_harms_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let (index, before) = filled(folder.path());
        assert!(index.compact(&|| Err(anyhow!("stop"))).is_err());
        assert_eq!(read(index.range(vec![0]..vec![9])), before);

        let reader = index.range(vec![2]..vec![3]);
        index.compact(&|| index.apply(writes(&[(0, Some(0)), (1, None), (3, Some(9))]))).unwrap();
        index.apply(writes(&[(4, Some(4))])).unwrap();
        assert_eq!(read(reader), writes(&[(2, Some(2))]));
        drop(index);
        let index = Index::open(&Folder::new(folder.path())).unwrap();
        assert_eq!(
            read(index.range(vec![0]..vec![9])),
            writes(&[(0, Some(0)), (2, Some(2)), (3, Some(9)), (4, Some(4))])
        );
        assert!(!folder.path().join("index/0").exists());
    }
}
