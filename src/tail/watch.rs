//! Change events, which only wake the follower early. Shares send none, and any failure here costs only delay.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, bounded};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashMap;

use super::scope::Scope;

pub const QUEUE: usize = 16 * 1024;

pub struct Watch {
    pub changed: Receiver<PathBuf>,
    overflowed: Arc<AtomicBool>,
    watcher: Option<RecommendedWatcher>,
    /// Each watched folder's inode and birth, and whether the folders under it are watched.
    watched: FxHashMap<PathBuf, (Identity, bool)>,
}

type Identity = (u64, Option<std::time::SystemTime>);

impl Watch {
    pub fn new() -> Self {
        let (send, changed) = bounded(QUEUE);
        let overflowed = Arc::new(AtomicBool::new(false));
        let flag = overflowed.clone();
        let forward = move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            if event.need_rescan() || event.paths.into_iter().any(|path| send.try_send(path).is_err()) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        // Not access events: our own reads would raise them, in a loop.
        let watcher = RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        let changed = if watcher.is_some() { changed } else { crossbeam_channel::never() };
        Self { changed, overflowed, watcher, watched: FxHashMap::default() }
    }

    /// Watches the scope's folder, and again if another has taken its place.
    pub fn cover(&mut self, scope: &Scope) {
        let (Some(watcher), Ok(folder)) = (&mut self.watcher, scope.root.metadata()) else { return };
        let identity = (folder.ino(), folder.created().ok());
        let known = self.watched.get(&scope.root).filter(|(known, _)| *known == identity);
        if known.is_some_and(|&(_, deep)| deep || !scope.is_deep()) {
            return;
        }
        let mode = if scope.is_deep() { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if watcher.watch(&scope.root, mode).is_ok() {
            self.watched.insert(scope.root.clone(), (identity, scope.is_deep()));
        }
    }

    /// Whether events were lost since the last call.
    pub fn take_overflow(&self) -> bool {
        self.overflowed.swap(false, Ordering::Relaxed)
    }
}
