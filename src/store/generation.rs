//! One sled database. sled keeps much of what it overwrites, so the index moves to a fresh one now and then.
//!
//! Each is a numbered folder, and the file `current` has the number of the one in use and its size when it was fresh.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use super::{Folder, write_atomically};

const CURRENT: &str = "current";
/// sled counts pages by their size on disk, and holds several times that in memory.
const CACHE: u64 = 1 << 20;
const LIGHT_BYTES: usize = 48;
/// Opening replays everything written since the last opening. Past this much, the writer pays for that on closing.
const SLOW_TO_REPLAY: usize = 256 << 10;

pub struct Generation {
    pub db: sled::Db,
    pub fresh_size: u64,
    number: u64,
    // After `db`, which must be closed before this is dropped.
    files: Files,
}

struct Files {
    path: PathBuf,
    written: AtomicUsize,
    in_use: AtomicBool,
}

impl Drop for Files {
    fn drop(&mut self) {
        if !*self.in_use.get_mut() {
            // What is left is removed at the next start.
            fs::remove_dir_all(&self.path).ok();
        } else if *self.written.get_mut() > SLOW_TO_REPLAY && Folder::new(&self.path).check_room().is_ok() {
            open(&self.path).ok();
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

impl Generation {
    pub fn current(index: &Path) -> Result<Self> {
        let (number, fresh_size) = match fs::read(index.join(CURRENT)) {
            Err(error) if error.kind() == ErrorKind::NotFound => (0, 0),
            bytes => serde_json::from_slice(&bytes?).with_context(|| format!("`{CURRENT}` is damaged"))?,
        };
        let current = Self::at(index.join(number.to_string()), number, fresh_size, true)?;
        // A move that was cut off leaves the one before or the one after.
        for other in [number.wrapping_sub(1), number + 1] {
            fs::remove_dir_all(index.join(other.to_string())).ok();
        }
        Ok(current)
    }

    fn at(path: PathBuf, number: u64, fresh_size: u64, in_use: bool) -> Result<Self> {
        let files = Files { path, written: AtomicUsize::new(0), in_use: in_use.into() };
        Ok(Self { db: open(&files.path)?, fresh_size, number, files })
    }

    /// The next one, with this one's rows as they were at some time during the copy.
    pub fn copy(&self, go_on: &dyn Fn() -> Result<()>) -> Result<Self> {
        let (number, path) = (self.number + 1, self.files.path.with_file_name((self.number + 1).to_string()));
        fs::remove_dir_all(&path).ok();
        let Self { db, files, .. } = Self::at(path, number, 0, false)?;
        // A node is written again each time that it splits, so heavy values go in after all the keys.
        for with_heavy in [false, true] {
            for (row, nth) in self.db.iter().zip(0_u64..) {
                let (key, value) = row?;
                match (value.len() > LIGHT_BYTES, with_heavy) {
                    (true, false) => _ = db.insert(key, sled::IVec::default())?,
                    (false, true) => {}
                    _ => _ = db.insert(key, value)?,
                }
                if nth % 1024 == 0 {
                    go_on()?;
                }
            }
        }
        db.flush()?;
        drop(db);
        let mut next = Self { db: open(&files.path)?, fresh_size: 0, number, files };
        next.fresh_size = next.size();
        next.sync()?;
        Ok(next)
    }

    /// Once this returns, a restart opens this one. `old` goes when its last reader has finished.
    pub fn take_over(&self, old: &Self) -> Result<()> {
        self.sync()?;
        // Kept from here on, as even a write that fails may have named it.
        self.files.in_use.store(true, Ordering::SeqCst);
        write_atomically(
            &self.files.path.with_file_name(CURRENT),
            &serde_json::to_vec(&(self.number, self.fresh_size))?,
        )?;
        old.files.in_use.store(false, Ordering::SeqCst);
        Ok(())
    }

    pub fn note_written(&self, bytes: usize) {
        self.files.written.fetch_add(bytes, Ordering::Relaxed);
    }

    fn entries(&self) -> impl Iterator<Item = walkdir::DirEntry> {
        WalkDir::new(&self.files.path).into_iter().flatten()
    }

    pub fn size(&self) -> u64 {
        self.entries().filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
    }

    /// sled's own flush stops short of an fsync, and leaves out the files of large values.
    pub fn sync(&self) -> Result<()> {
        self.db.flush()?;
        // sled may delete a file meanwhile.
        Ok(self.entries().filter_map(|entry| File::open(entry.path()).ok()).try_for_each(|file| file.sync_all())?)
    }
}
