//! Opens a queued file, and finds the checkpoint that it continues.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use nix::fcntl::OFlag;

use super::{Feed, hash_of};
use crate::tail::Serial;
use crate::tail::checkpoint::{Checkpoint, WINDOW, marks};
use crate::tail::content::{Content, Stamp};
use crate::tail::files::Name;
use crate::tail::ledger::Ledger;
use crate::tail::reading::Reading;
use crate::tail::scope::Member;
use crate::tail::script::Script;

/// How long a file may look shorter than what was read before that is believed. NFS gives stale sizes.
const STALE_WAIT: Duration = Duration::from_secs(10);

pub struct Open {
    pub path: Name,
    pub serial: Serial,
    pub file: Arc<File>,
    pub id: u64,
    /// The checkpoint that had its inode when it was opened.
    predecessor: Option<u64>,
    pub reading: Reading,
}

impl Open {
    pub fn behind(&self) -> u64 {
        // How large a packed file is inside is not known, but it has more.
        self.reading.checkpoint.stamp.size.saturating_sub(self.reading.checkpoint.end()).max(1)
    }

    /// Whether another source has read on from `end` meanwhile, in this file or in a copy of it.
    pub fn is_overtaken(&self, end: u64, ledger: &Ledger) -> bool {
        match ledger.get(self.id) {
            Some(saved) => saved.end() != end,
            None => ledger.last_at(self.reading.checkpoint.stamp.inode).map(|(id, _)| id) != self.predecessor,
        }
    }
}

impl Feed {
    /// `None` when there is nothing to read just now.
    pub(super) fn begin(&mut self, path: &Name, now: Instant) -> io::Result<Option<Open>> {
        if !self.files.entries.contains_key(path) {
            return Ok(None);
        }
        // Opening afresh makes NFS ask the server. Without O_NONBLOCK, a FIFO put in the file's place would hang us.
        let file = Arc::new(File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?);
        let stamp = Stamp::from(&file.metadata()?);
        if self.files.depart(path, Some(stamp.inode), now) {
            self.files.enqueue(path, stamp.size);
            return Ok(None);
        }
        let watched = self.files.is_recent(path) || self.files.is_departed(path);
        let is_stuck = self.files.waiting.contains_key(path) || self.files.failed.contains_key(path);
        let serial = Serial::of(self.files.shown(path));
        let Some(entry) = self.files.entries.get_mut(path) else { return Ok(None) };
        entry.restamp(stamp);
        let hint = entry.checkpoint.and_then(|id| self.ledger.lock().get(id));
        let hint = hint.as_deref();
        if watched && !is_stuck && stamp.is_at_rest() && hint.is_some_and(|hint| hint.settled && hint.stamp == stamp) {
            return Ok(None);
        }
        let (mut content, head) = Content::open(file.clone(), stamp.size)?;
        let (mut likely, predecessor) = {
            let (marks, ledger) = (marks(&head), self.ledger.lock());
            (ledger.likely(&marks, entry.checkpoint), ledger.last_at(stamp.inode))
        };
        // It may have grown, and another source read on in it, since we took its size.
        let is_ahead = likely.iter().chain(&predecessor).any(|(_, checkpoint)| checkpoint.end() > stamp.size);
        if is_ahead && file.metadata()?.len() > stamp.size {
            self.files.enqueue(path, 0);
            return Ok(None);
        }
        likely.retain(|(_, checkpoint)| !checkpoint.is_of_sibling(serial, stamp));
        let (continued, known) = furthest(likely, &mut content, &head)?.unzip();

        let is_shorter = |hint: &Checkpoint| stamp.size < hint.end() && hint.begins_with(&head);
        let has_shrunk = !content.is_packed() && hint.is_some_and(is_shorter);
        let is_all_read = stamp.size == entry.read_size || head.len() < WINDOW && head.ends_with(b"\n");
        if known.is_none() && (entry.old || head.is_empty()) || has_shrunk && is_all_read {
            if !entry.old {
                self.files.keep_open(path, stamp.inode, file);
            }
            self.files.waiting.remove(path);
            return Ok(None);
        }
        let may_be_stale = has_shrunk && hint.is_some_and(|hint| hint.name == hash_of(path));
        if may_be_stale && now - self.files.waiting.get(path).map_or(now, |&(_, since)| since) < STALE_WAIT {
            self.files.waiting.entry(path.clone()).or_insert((u64::MAX, now));
            return Ok(None);
        }
        if entry.read_here && known.is_none() && hint.is_some_and(|hint| !hint.is_of_sibling(serial, stamp)) {
            self.status.gap = Some((path.display().to_string(), Utc::now().timestamp_millis()));
            entry.history = 0;
        }

        let mut checkpoint = known.map(Arc::unwrap_or_clone).unwrap_or_default();
        let id = continued.unwrap_or_else(|| self.ledger.lock().new_id());
        if continued.is_none() {
            checkpoint.overlap_until = if content.is_packed() { u64::MAX } else { stamp.size };
        }
        checkpoint.overlap_until = checkpoint.overlap_until.max(self.ledger.lock().twins_reach(id, &checkpoint));
        let is_archive =
            content.is_packed() && (entry.history > 0 || continued.is_none() && entry.member == Member::Named);
        checkpoint.history_until = checkpoint.history_until.max(if is_archive { u64::MAX } else { entry.history });
        (checkpoint.source, checkpoint.name, checkpoint.stamp) = (self.id, hash_of(path), stamp);
        (entry.checkpoint, entry.read_here, entry.read_size) = (Some(id), true, stamp.size);

        let is_rows = matches!(content, Content::Rows(_));
        let script = Script::of(&head, if is_rows { Some(encoding_rs::UTF_8) } else { self.source.encoding });
        if checkpoint.offset > 0 && !watched {
            // After a restart the guess has seen nothing, and one new line may be too little to go on.
            script.encoding(&head, &mut checkpoint.utf8, &mut self.decoder.guess);
        }
        let reading = Reading { content, script, checkpoint, holes_until: 0 };
        Ok(Some(Open { path: path.clone(), serial, file, id, predecessor: predecessor.map(|(id, _)| id), reading }))
    }
}

/// The last of the checkpoints whose bytes the file begins with. They come in rising order, as gzip only reads forwards.
fn furthest(
    likely: Vec<(u64, Arc<Checkpoint>)>,
    content: &mut Content,
    head: &[u8],
) -> io::Result<Option<(u64, Arc<Checkpoint>)>> {
    let mut furthest = None;
    for (id, checkpoint) in likely.into_iter().filter(|(_, checkpoint)| checkpoint.matches_head(head)) {
        let (start, end) = (checkpoint.window_start(), checkpoint.end());
        if end <= WINDOW as u64 || checkpoint.matches_tail(start, &content.read(start, (end - start) as usize)?) {
            furthest = Some((id, checkpoint));
        }
    }
    Ok(furthest)
}
