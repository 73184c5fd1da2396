//! Change events, which only wake the follower early. Shares send none, and any failure here costs only delay.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use crossbeam_channel::{Receiver, bounded};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashMap;

pub const QUEUE: usize = 4096;

pub struct Watch {
    pub changed: Receiver<PathBuf>,
    overflowed: Arc<AtomicBool>,
    watcher: Option<RecommendedWatcher>,
    /// Each watched folder's inode and birth.
    watched: FxHashMap<PathBuf, (u64, Option<SystemTime>)>,
}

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

    /// Watches a folder, and again if another has taken its place. A recursive watch would `stat` every file under it.
    pub fn cover(&mut self, folder: &Path) {
        let (Some(watcher), Ok(found)) = (&mut self.watcher, folder.metadata()) else { return };
        let identity = (found.ino(), found.created().ok());
        if self.watched.get(folder) != Some(&identity) && watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() {
            self.watched.insert(folder.to_owned(), identity);
            // Folders come and go by the day in some spools.
            if self.watched.len().is_multiple_of(1024) {
                self.watched.retain(|folder, _| folder.exists());
            }
        }
    }

    /// Whether events were lost since the last call.
    pub fn take_overflow(&self) -> bool {
        self.overflowed.swap(false, Ordering::Relaxed)
    }
}
