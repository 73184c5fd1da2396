//! A source's files, and which of them to read next.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::content::Stamp;
use super::scope::Member;

/// How many of the latest files stay open, and are checked by content at every tick.
pub const RECENT: usize = 16;
/// How long a file that lost its name is still read. Its writer may not have reopened the log yet.
const DEPARTED_FOR: Duration = Duration::from_secs(60);

pub type Name = Arc<Path>;

pub struct Entry {
    pub member: Member,
    /// Read it only if it continues a checkpoint.
    pub old: bool,
    /// As it was when last queued or opened.
    pub stamp: Stamp,
    /// The checkpoint that it last continued, and whether that was under this name and inode.
    pub checkpoint: Option<u64>,
    pub read_here: bool,
    /// Its size when it was last read. A copy may have taken its checkpoint further since.
    pub read_size: u64,
    /// Its size when the source was first followed.
    pub history: u64,
    /// The last listing that had it.
    pub listing: u32,
    pub queued: bool,
}

impl Entry {
    pub fn restamp(&mut self, stamp: Stamp) {
        if stamp.inode != self.stamp.inode {
            (self.read_here, self.history) = (false, 0);
        }
        self.stamp = stamp;
    }
}

/// A file that was renamed or deleted while open. Linux still has a path to it.
struct Departed {
    path: Name,
    was: Name,
    since: Instant,
    _open: Arc<File>,
}

#[derive(Default)]
pub struct Files {
    pub entries: FxHashMap<Name, Entry>,
    /// Oldest first, each with a guess at its unread bytes.
    queue: BTreeMap<(i64, Name), u64>,
    pub queued_bytes: u64,
    /// Each with its inode.
    recent: VecDeque<(Name, u64, Arc<File>)>,
    departed: VecDeque<Departed>,
    /// The offset that each is stuck at, and since when.
    pub waiting: FxHashMap<Name, (u64, Instant)>,
    /// Why each could not be read, and whether to try again though it has not changed.
    pub failed: BTreeMap<Name, (String, bool)>,
}

impl Files {
    pub fn enqueue(&mut self, path: &Name, unread_bytes: u64) {
        let Some(entry) = self.entries.get_mut(path).filter(|entry| !entry.queued) else { return };
        entry.queued = true;
        // A file that lost its name is older than the one that took it.
        let departed = self.departed.iter().any(|departed| departed.path == *path);
        self.queue.insert((if departed { i64::MIN } else { entry.stamp.modified_ns }, path.clone()), unread_bytes);
        self.queued_bytes += unread_bytes;
    }

    pub fn next(&mut self) -> Option<Name> {
        let ((_, path), unread_bytes) = self.queue.pop_first()?;
        self.queued_bytes -= unread_bytes;
        if let Some(entry) = self.entries.get_mut(&path) {
            entry.queued = false;
        }
        Some(path)
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn count(&self) -> usize {
        self.entries.len().saturating_sub(self.departed.len())
    }

    /// Queues the files that may have changed with no event and no new stamp, and those that wait on time.
    pub fn tick(&mut self, now: Instant) {
        while self.departed.front().is_some_and(|departed| now - departed.since > DEPARTED_FOR) {
            self.release_departed();
        }
        let recent = self.recent.iter().map(|(path, ..)| path);
        let departed = self.departed.iter().map(|departed| &departed.path);
        let due: Vec<Name> = recent.chain(departed).chain(self.waiting.keys()).cloned().collect();
        due.iter().for_each(|path| self.enqueue(path, 0));
    }

    pub fn keep_open(&mut self, path: &Name, inode: u64, file: Arc<File>) {
        if self.is_departed(path) {
            return;
        }
        self.recent.retain(|(known, ..)| known.as_os_str() != path.as_os_str());
        self.recent.push_front((path.clone(), inode, file));
        self.recent.truncate(RECENT);
    }

    pub fn is_recent(&self, path: &Name) -> bool {
        self.recent.iter().any(|(known, ..)| known.as_os_str() == path.as_os_str())
    }

    pub fn is_departed(&self, path: &Path) -> bool {
        self.departed.iter().any(|departed| departed.path.as_os_str() == path.as_os_str())
    }

    /// The name to show for a path.
    pub fn shown<'a>(&'a self, path: &'a Name) -> &'a Name {
        self.departed.iter().find(|departed| departed.path == *path).map_or(path, |departed| &departed.was)
    }

    /// If the file that we hold open is no longer the one at `path`, queues what is left of it and says so.
    pub fn depart(&mut self, path: &Path, inode_now: Option<u64>, now: Instant) -> bool {
        let is_replaced = |(known, inode, _): &(Name, u64, _)| Some(*inode) != inode_now && **known == *path;
        let held = self.recent.iter().position(is_replaced).and_then(|at| self.recent.remove(at));
        let (Some((was, _, file)), Some(entry)) = (held, self.entries.get(path)) else { return false };
        let path: Name = Path::new(&format!("/proc/self/fd/{}", file.as_raw_fd())).into();
        self.entries.insert(path.clone(), Entry { queued: false, read_here: false, ..*entry });
        self.departed.push_back(Departed { path: path.clone(), was, since: now, _open: file });
        self.enqueue(&path, 0);
        if self.departed.len() > RECENT {
            self.release_departed();
        }
        true
    }

    pub fn remove(&mut self, path: &Path, now: Instant) {
        self.depart(path, None, now);
        self.forget(path);
    }

    fn release_departed(&mut self) {
        if let Some(departed) = self.departed.pop_front() {
            self.forget(&departed.path);
        }
    }

    fn forget(&mut self, path: &Path) {
        self.entries.remove(path);
        self.waiting.remove(path);
        self.failed.remove(path);
    }
}
