//! A numbered file or folder of the index. Once it is out of use, it goes with its last reader.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Place {
    pub number: u64,
    path: PathBuf,
    in_use: AtomicBool,
}

impl Place {
    pub fn new(index: &Path, number: u64, in_use: bool) -> Self {
        Self { number, path: index.join(number.to_string()), in_use: in_use.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_use(&self) -> bool {
        self.in_use.load(Ordering::SeqCst)
    }

    pub fn set_in_use(&self, in_use: bool) {
        self.in_use.store(in_use, Ordering::SeqCst);
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if !self.is_in_use() {
            // What is left is removed at the next start.
            fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path)).ok();
        }
    }
}
