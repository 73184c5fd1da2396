//! The sled database that takes the index's writes as they come.

use std::fs::{self, File};
use std::ops::Range;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use sled::IVec;
use walkdir::WalkDir;

use super::place::Place;
use super::rows::{Layer, Row};
use crate::store::Folder;

/// sled counts pages by their size on disk, and holds several times that in memory.
const CACHE: u64 = 1 << 20;
/// Opening replays everything written since the last opening. Past this much, the writer pays for that on closing.
const SLOW_TO_REPLAY: usize = 256 << 10;
/// The value that hides a slab's row. No table's row is this, as no number of postcard's is so long.
pub const REMOVED: &[u8] = &[0xff; 20];

pub struct Tree {
    db: sled::Db,
    /// Nothing has been written since the last fsync, as all through a long job.
    is_synced: AtomicBool,
    // After `db`, which must be closed before this is dropped.
    files: Files,
}

struct Files {
    place: Place,
    written: AtomicUsize,
}

impl Drop for Files {
    fn drop(&mut self) {
        let (path, is_slow) = (self.place.path(), *self.written.get_mut() > SLOW_TO_REPLAY);
        if self.place.is_in_use() && is_slow && Folder::new(path).check_room().is_ok() {
            open(path).ok();
        }
    }
}

fn open(path: &Path) -> Result<sled::Db> {
    fs::create_dir_all(path)?;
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

fn row(key: IVec, value: IVec) -> Row {
    (key, Some(value).filter(|value| *value != REMOVED))
}

impl Tree {
    pub fn open(place: Place) -> Result<Self> {
        Ok(Self {
            db: open(place.path())?,
            is_synced: false.into(),
            files: Files { place, written: AtomicUsize::new(0) },
        })
    }

    pub fn place(&self) -> &Place {
        &self.files.place
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.db.first()?.is_none())
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Row>> {
        Ok(self.db.get(key)?.map(|value| row(key.into(), value)))
    }

    pub fn range(self: &Arc<Self>, keys: &Range<Vec<u8>>) -> Layer {
        let tree = self.clone();
        Box::new(self.db.range(keys.start.as_slice()..keys.end.as_slice()).map(move |found| {
            // Its files must stay for as long as it is read.
            let _held = &tree;
            Ok(found.map(|(key, value)| row(key, value))?)
        }))
    }

    /// All of them or none.
    pub fn apply(&self, rows: Vec<Row>) -> Result<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in rows {
            self.files.written.fetch_add(key.len() + value.as_ref().map_or(0, |value| value.len()), Ordering::Relaxed);
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.is_synced.store(false, Ordering::SeqCst);
        Ok(self.db.apply_batch(batch)?)
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.db.flush().map(drop)?)
    }

    fn entries(&self) -> impl Iterator<Item = walkdir::DirEntry> {
        WalkDir::new(self.place().path()).into_iter().flatten()
    }

    pub fn size(&self) -> u64 {
        self.entries().filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
    }

    /// sled's own flush stops short of an fsync, and leaves out the files of large values. Nobody may write meanwhile.
    pub fn sync(&self) -> Result<()> {
        if self.is_synced.load(Ordering::SeqCst) {
            return Ok(());
        }
        self.db.flush()?;
        // sled may delete a file meanwhile.
        self.entries().filter_map(|entry| File::open(entry.path()).ok()).try_for_each(|file| file.sync_all())?;
        self.is_synced.store(true, Ordering::SeqCst);
        Ok(())
    }
}
