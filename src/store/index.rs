//! The one sled tree, as bytes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use sled::IVec;

use super::folder::INDEX;
use super::{Folder, Held};

/// sled counts pages by their size on disk, and holds several times that in memory.
const CACHE: u64 = 4 << 20;
/// Opening replays everything written since the last opening. Past this much, the writer pays for that on closing.
const SLOW_TO_REPLAY: usize = 1 << 20;

/// `None` removes the key.
pub(super) type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

pub(super) struct Index {
    db: sled::Db,
    /// While a backup reads, what each key changed since it began held then.
    shadow: Mutex<Option<Writes>>,
    // After `db`, which must be closed before this is dropped.
    log: Log,
}

struct Log {
    path: PathBuf,
    written: AtomicUsize,
}

impl Drop for Log {
    fn drop(&mut self) {
        if *self.written.get_mut() > SLOW_TO_REPLAY && Folder::new(&self.path).check_room().is_ok() {
            open(&self.path).ok();
        }
    }
}

fn open(path: &Path) -> Result<sled::Db> {
    // sled takes the half-written snapshot of a killed process for a finished one, and then refuses to open.
    for entry in fs::read_dir(path)? {
        let file = entry?.path();
        if file.extension().is_some_and(|extension| extension == "generating") {
            fs::remove_file(file)?;
        }
    }
    let attempt = || sled::Config::new().path(path).cache_capacity(CACHE).flush_every_ms(Some(1000)).open();
    // sled's own threads may hold its file for a moment after it is closed.
    for _ in 0..1000 {
        match catch_unwind(attempt).map_err(|_| anyhow!("sled panicked"))? {
            Err(error) if error.to_string().contains("could not acquire lock") => {
                std::thread::sleep(Duration::from_millis(5));
            }
            opened => return Ok(opened?),
        }
    }
    Err(anyhow!("another program has it open"))
}

impl Index {
    pub fn open(folder: &Folder) -> Result<Self> {
        let path = folder.join(INDEX);
        let db = open(&path).map_err(|error| {
            folder.check_room().err().unwrap_or_else(|| {
                anyhow!(
                    "{} will not open ({error:#}). `gridtail rebuild` sets it aside and makes it again",
                    path.display()
                )
            })
        })?;
        Ok(Self { db, shadow: Mutex::default(), log: Log { path, written: AtomicUsize::new(0) } })
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        self.db.get(key).context("cannot read the index")
    }

    pub fn range(&self, keys: Range<Vec<u8>>) -> sled::Iter {
        self.db.range(keys)
    }

    pub fn apply(&self, writes: Writes) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let mut shadow = self.shadow.held();
        let mut batch = sled::Batch::default();
        for (key, value) in writes {
            if let Some(shadow) = shadow.as_mut().filter(|shadow| !shadow.contains_key(&key)) {
                shadow.insert(key.clone(), self.get(&key)?.map(|value| value.to_vec()));
            }
            self.log.written.fetch_add(key.len() + value.as_ref().map_or(0, Vec::len), Ordering::Relaxed);
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.db.apply_batch(batch).context("cannot write the index")
    }

    pub fn flush(&self) -> Result<()> {
        self.db.flush().context("cannot write the index")?;
        Ok(())
    }

    /// sled's own flush stops short of an fsync.
    pub fn sync(&self) -> Result<()> {
        self.flush()?;
        File::open(self.log.path.join("db"))?.sync_all().context("cannot write the index")
    }

    /// Fixes the moment that the copy shows. `None` while another copy is being made.
    pub fn copy(&self) -> Option<IndexCopy<'_>> {
        let mut shadow = self.shadow.held();
        if shadow.is_some() {
            return None;
        }
        *shadow = Some(Writes::new());
        Some(IndexCopy(self))
    }
}

pub(super) struct IndexCopy<'a>(&'a Index);

impl IndexCopy<'_> {
    /// Gives writes that, made in order, leave an empty index as this one was. Writers carry on meanwhile.
    pub fn read(self, mut give: impl FnMut(&[u8], Option<&[u8]>) -> Result<()>) -> Result<()> {
        for row in self.0.db.iter() {
            let (key, value) = row?;
            give(&key, Some(&value))?;
        }
        let earlier = self.0.shadow.held().as_mut().map(std::mem::take).unwrap_or_default();
        earlier.iter().try_for_each(|(key, value)| give(key, value.as_deref()))
    }
}

impl Drop for IndexCopy<'_> {
    fn drop(&mut self) {
        *self.0.shadow.held() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_shows_the_moment_that_it_began() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        folder.prepare().unwrap();
        let index = Index::open(&folder).unwrap();
        let writes = |rows: &[(u8, Option<u8>)]| -> Writes {
            rows.iter().map(|(key, value)| (vec![*key], value.map(|value| vec![value]))).collect()
        };
        let before = writes(&[(1, Some(1)), (2, Some(2)), (3, Some(3))]);
        index.apply(before.clone()).unwrap();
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
}
