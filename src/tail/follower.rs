//! The thread that follows the sources.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded, select};
use rustc_hash::FxHashSet;

use super::feed::Feed;
use super::watch::{self, Watch};
use super::{Batch, Source, Tail};
use crate::alarm::Lexicon;

/// The least time between two looks once caught up, so that a flood arrives in batches and not line by line.
const BREATH: Duration = Duration::from_millis(5);

/// Dropping it stops the thread.
pub struct Follower {
    lexicon: Arc<Lexicon>,
    left_out: Option<PathBuf>,
    added: Sender<Feed>,
}

impl Follower {
    /// A path that is followed already is ignored.
    pub fn add(&self, source: Source) -> Result<()> {
        let feed = Feed::new(source, self.lexicon.clone(), self.left_out.clone())?;
        self.added.try_send(feed).map_err(|_| anyhow!("the follower is not taking new sources just now"))
    }
}

impl Tail {
    /// `deliver` may block, which holds the reading back, and ends it by returning false.
    pub fn spawn(self, deliver: impl FnMut(Batch) -> bool + Send + 'static) -> Result<Follower> {
        let (added, arrivals) = bounded(1024);
        let follower = Follower { lexicon: self.lexicon.clone(), left_out: self.left_out.clone(), added };
        // The next batch is read while this one is being stored.
        let (read, batches) = bounded(0);
        thread::Builder::new().name("tail-deliver".into()).spawn(move || batches.iter().all(deliver))?;
        thread::Builder::new().name("tail".into()).spawn(move || self.follow(&arrivals, &read))?;
        Ok(follower)
    }

    fn follow(mut self, arrivals: &Receiver<Feed>, read: &Sender<Batch>) {
        let mut watch = Watch::new();
        let mut changed = FxHashSet::default();
        loop {
            match arrivals.try_recv() {
                Ok(feed) => self.adopt(feed),
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {}
            }
            let now = Instant::now();
            changed.extend(watch.changed.try_iter().take(watch::QUEUE));
            let overflowed = watch.take_overflow();
            for feed in &mut self.feeds {
                changed.iter().for_each(|path: &PathBuf| feed.notice(path, now, &self.ledger));
                if overflowed {
                    feed.list_soon(now);
                }
            }
            changed.clear();
            if self.poll(now, &mut |folder| watch.cover(folder)).is_some_and(|batch| read.send(batch).is_err()) {
                return;
            }
            if self.is_busy() {
                continue;
            }
            thread::sleep(BREATH.saturating_sub(now.elapsed()));
            let due = self.feeds.iter().map(Feed::next_due).min();
            select! {
                recv(arrivals) -> feed => match feed {
                    Ok(feed) => self.adopt(feed),
                    Err(_) => return,
                },
                recv(watch.changed) -> path => match path {
                    Ok(path) => drop(changed.insert(path)),
                    Err(_) => watch = Watch::new(),
                },
                recv(due.map_or_else(crossbeam_channel::never, crossbeam_channel::at)) -> _ => {}
            }
        }
    }
}
