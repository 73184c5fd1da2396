//! Follows files, globs and folders, giving out each line once, with the checkpoints to store beside it.
//!
//! A file is known by its bytes, so one that is renamed, copied or compressed continues its original.
//! Lines are lost only if they are deleted or truncated away before any look sees them.

mod checkpoint;
mod content;
mod feed;
mod files;
mod follower;
mod ledger;
mod reading;
mod scope;
mod script;
mod source;
#[cfg(test)]
mod tests;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

pub use follower::Follower;
pub use source::{Source, SourceState, SourceStatus};

use crate::alarm::{Alarm, Lexicon, Unread};
use feed::Feed;
use ledger::Ledger;

/// Batches must be stored in order, each with its pieces and checkpoints in one commit.
#[derive(Debug, Default)]
pub struct Batch {
    pub pieces: Vec<Piece>,
    /// To put, or with `None` to delete. [`Tail::new`] takes them back.
    pub checkpoints: Vec<(u64, Option<Vec<u8>>)>,
    /// Every source, as of this batch.
    pub sources: Vec<SourceStatus>,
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
    /// A last line that was given out with no line end, and then grew into the first of these.
    pub replaces: Option<Alarm>,
}

pub struct Tail {
    lexicon: Arc<Lexicon>,
    left_out: Option<PathBuf>,
    ledger: Ledger,
    feeds: Vec<Feed>,
    reported: Vec<SourceStatus>,
}

impl Tail {
    pub fn new(lexicon: Arc<Lexicon>, saved: impl IntoIterator<Item = (u64, Vec<u8>)>) -> Result<Self> {
        Ok(Self { lexicon, left_out: None, ledger: Ledger::load(saved)?, feeds: Vec::new(), reported: Vec::new() })
    }

    /// Keeps the data folder out of any followed folder that holds it, or we would read what we write.
    pub fn leaving_out(self, folder: PathBuf) -> Self {
        Self { left_out: Some(folder), ..self }
    }

    fn adopt(&mut self, feed: Feed) {
        if !self.feeds.iter().any(|known| known.is_same(&feed)) {
            self.feeds.push(feed);
        }
    }

    fn is_busy(&self) -> bool {
        self.feeds.iter().any(Feed::is_busy)
    }

    /// Gives each source a turn, so that one with a long backlog does not hold up the others.
    fn poll(&mut self, now: Instant, watch: &mut impl FnMut(&Path)) -> Option<Batch> {
        let mut pieces = Vec::new();
        for feed in &mut self.feeds {
            feed.turn(now, &mut self.ledger, watch, &mut pieces);
        }
        let checkpoints = self.ledger.take_unsaved();
        let sources: Vec<_> = self.feeds.iter().map(|feed| feed.status(now)).collect();
        if pieces.is_empty() && checkpoints.is_empty() && sources == self.reported {
            return None;
        }
        self.reported.clone_from(&sources);
        Some(Batch { pieces, checkpoints, sources })
    }
}
