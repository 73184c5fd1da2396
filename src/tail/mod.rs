//! Follows files, globs and folders, giving out each line once, with the checkpoints to store beside it.
//!
//! A file is known by its bytes, so one that is renamed, copied or compressed continues its original.
//! Lines are lost only if they are deleted or truncated away before any look sees them.

mod checkpoint;
mod content;
mod ending;
mod feed;
mod files;
mod follower;
mod ledger;
mod reading;
mod scope;
mod script;
mod serial;
mod source;
#[cfg(test)]
mod tests;
mod watch;

use std::path::PathBuf;

pub use follower::Follower;
pub use serial::Serial;
pub use source::{Source, SourceState, SourceStatus};

use crate::alarm::{Alarm, Unread};

/// A log with no known signal in this many lines is most likely misread, and would show no trip.
pub const LINES_TO_KNOW_A_SIGNAL: u64 = 20;

/// Batches must be stored in order, each in one commit. [`Follower::start`] takes the checkpoints and beginnings back.
#[derive(Debug, Default)]
pub struct Batch {
    pub pieces: Vec<Piece>,
    /// To put, or with `None` to delete. If they are lost, the files are read again, and their lines overlap.
    pub checkpoints: Vec<(u64, Option<Vec<u8>>)>,
    /// What each source held when it was first followed, which nothing can tell afterwards.
    pub beginnings: Vec<(u64, Vec<u8>)>,
    /// Every source that has been looked at, as of this batch.
    pub sources: Vec<SourceStatus>,
}

impl Batch {
    /// Whether it has nothing to store.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.checkpoints.is_empty() && self.beginnings.is_empty()
    }
}

/// Lines that follow one another in one file.
#[derive(Debug, Default)]
pub struct Piece {
    pub path: PathBuf,
    /// The same after a rename, a copy, compression or a restart.
    pub file: u64,
    pub alarms: Vec<Alarm>,
    pub unread: Vec<Unread>,
    /// False for an archive, and for what a source held when it was first followed.
    pub live: bool,
    /// The lines were in the file when we met it, so an import or an overlapping file may have stored them already.
    pub overlaps: bool,
    /// For a spool's one-alarm file, how many of its siblings had the same alarm before it.
    pub repeats: usize,
    /// A last line that was given out with no line end, and then grew into the first of these.
    pub replaces: Option<Alarm>,
}

impl Piece {
    fn is_empty(&self) -> bool {
        self.alarms.is_empty() && self.unread.is_empty() && self.replaces.is_none()
    }
}
