//! Opens a source's queued files, finds where each one continues, and records how far it got.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use nix::fcntl::OFlag;

use super::{Feed, hash_of};
use crate::tail::Piece;
use crate::tail::checkpoint::{Checkpoint, WINDOW};
use crate::tail::content::{Content, Stamp};
use crate::tail::files::{Name, RECENT};
use crate::tail::ledger::Ledger;
use crate::tail::reading::{Reading, Step};
use crate::tail::scope::Member;
use crate::tail::script::Script;

/// How long a file may look shorter than what was read before that is believed. NFS gives stale sizes.
const STALE_WAIT: Duration = Duration::from_secs(10);
/// A file last written this long ago is at rest, and nothing in it is waited for.
const AT_REST_MS: i64 = 60_000;

pub struct Open {
    path: Name,
    file: Arc<File>,
    id: u64,
    reading: Reading,
}

impl Open {
    pub fn behind(&self) -> u64 {
        // How large a packed file is inside is not known, but it has more.
        self.reading.checkpoint.stamp.size.saturating_sub(self.reading.checkpoint.end()).max(1)
    }
}

fn is_at_rest(stamp: Stamp) -> bool {
    Utc::now().timestamp_millis() - stamp.modified_ns / 1_000_000 > AT_REST_MS
}

impl Feed {
    /// Reads a chunk of the open file, or of the next in the queue, and gives its length.
    pub(super) fn read(&mut self, now: Instant, ledger: &mut Ledger, pieces: &mut Vec<Piece>) -> u64 {
        let Some(path) = self.open.as_ref().map(|open| open.path.clone()).or_else(|| self.files.next()) else {
            return 0;
        };
        let open = self.open.take().map_or_else(|| self.begin(&path, now, ledger), |open| Ok(Some(open)));
        let read = open.and_then(|open| open.map_or(Ok(0), |open| self.advance(open, now, ledger, pieces)));
        match &read {
            Ok(_) => drop(self.files.failed.remove(&path)),
            Err(error) if error.kind() == ErrorKind::NotFound || self.files.is_departed(&path) => {
                self.files.remove(&path, now)
            }
            Err(error) => {
                // A damaged or half-written archive gets no better until it changes.
                self.files.failed.insert(path.clone(), (error.to_string(), error.raw_os_error().is_some()));
                self.files.waiting.remove(&path);
            }
        }
        read.unwrap_or_default()
    }

    /// `None` when there is nothing to read just now.
    fn begin(&mut self, path: &Name, now: Instant, ledger: &mut Ledger) -> io::Result<Option<Open>> {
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
        let Some(entry) = self.files.entries.get_mut(path) else { return Ok(None) };
        entry.restamp(stamp);
        let hint = entry.checkpoint.and_then(|id| ledger.get(id));
        if watched && !is_stuck && is_at_rest(stamp) && hint.is_some_and(|hint| hint.settled && hint.stamp == stamp) {
            return Ok(None);
        }
        let (mut content, head) = Content::open(file.clone(), stamp.size)?;
        let continued = ledger.continued(&mut content, &head, entry.checkpoint)?;
        let known = continued.and_then(|id| ledger.get(id));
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
        if hint.is_some() && entry.read_here && known.is_none() {
            self.status.gap = Some((path.display().to_string(), Utc::now().timestamp_millis()));
            entry.history = 0;
        }
        let mut checkpoint = known.cloned().unwrap_or_default();
        let id = continued.unwrap_or_else(|| ledger.new_id());
        if continued.is_none() {
            checkpoint.overlap_until = if content.is_packed() { u64::MAX } else { stamp.size };
        }
        checkpoint.overlap_until = checkpoint.overlap_until.max(ledger.twins_reach(id, &checkpoint));
        let is_archive =
            content.is_packed() && (entry.history > 0 || continued.is_none() && entry.member == Member::Named);
        checkpoint.history_until = checkpoint.history_until.max(if is_archive { u64::MAX } else { entry.history });
        (checkpoint.source, checkpoint.name, checkpoint.stamp) = (self.id, hash_of(path), stamp);
        (entry.checkpoint, entry.read_here, entry.read_size) = (Some(id), true, stamp.size);

        let is_rows = matches!(content, Content::Rows(_));
        let script = Script::of(&head, if is_rows { Some(encoding_rs::UTF_8) } else { self.source.encoding });
        if checkpoint.offset > 0 && !watched {
            // After a restart the guess has seen nothing, and one new line may be too little to go on.
            script.decode(&head, &mut checkpoint.utf8, &mut self.decoder.guess);
        }
        Ok(Some(Open {
            path: path.clone(),
            file,
            id,
            reading: Reading { content, script, checkpoint, holes_until: 0 },
        }))
    }

    fn advance(
        &mut self,
        mut open: Open,
        now: Instant,
        ledger: &mut Ledger,
        pieces: &mut Vec<Piece>,
    ) -> io::Result<u64> {
        let (before, stamp) = (open.reading.checkpoint.end(), open.reading.checkpoint.stamp);
        // Another source may have read on in a copy of this file since the last turn.
        if ledger.get(open.id).is_some_and(|saved| saved.end() != before) {
            self.files.enqueue(&open.path, 0);
            return Ok(0);
        }
        let waiting = self.files.waiting.get(&open.path).copied();
        let since = |offset| waiting.filter(|&(at, _)| at == offset).map_or(now, |(_, since)| since);
        let waited = |offset| if is_at_rest(stamp) { Duration::MAX } else { now - since(offset) };
        let mut piece = Piece { path: self.files.shown(&open.path).to_path_buf(), file: open.id, ..Piece::default() };
        let step = open.reading.step(&mut self.decoder, waited, &mut piece)?;

        let checkpoint = &mut open.reading.checkpoint;
        if self.takes_over(&piece, checkpoint.name, before == 0) {
            (piece.overlaps, checkpoint.overlap_until) = (false, 0);
        }
        let read = checkpoint.end().saturating_sub(before);
        checkpoint.settled = step == Step::Done;
        // Two copies of one file must not take the checkpoint from each other at every tick.
        let is_news = |saved: &Checkpoint| {
            saved.stamp != stamp && !self.files.is_recent(&open.path) && !self.files.is_departed(&open.path)
        };
        if step != Step::Rewritten && (read > 0 || ledger.get(open.id).is_some_and(is_news)) {
            ledger.put(open.id, checkpoint.clone());
        }
        match step {
            Step::Wait(offset) => drop(self.files.waiting.insert(open.path.clone(), (offset, since(offset)))),
            Step::Rewritten => self.files.enqueue(&open.path, 0),
            Step::Done => drop(self.files.waiting.remove(&open.path)),
            Step::More => {}
        }
        if step == Step::More {
            self.open = Some(open);
        } else if !open.reading.content.is_packed() && (read > 0 || !self.files.is_recent(&open.path)) {
            self.files.keep_open(&open.path, stamp.inode, open.file);
        }
        self.count(piece, now, pieces);
        Ok(read)
    }

    /// Whether the lines go on in time from those last read under their name, as after a rotation.
    /// Then a line that was also the old file's last is a real repeat, and no overlap.
    fn takes_over(&mut self, piece: &Piece, name: u64, is_first: bool) -> bool {
        let (Some(first), Some(last)) = (piece.alarms.first(), piece.alarms.last()) else { return false };
        let known = self.last_times.iter().position(|&(known, _)| known == name);
        let before = known.and_then(|at| self.last_times.remove(at));
        self.last_times.push_front((name, last.time.millis));
        self.last_times.truncate(RECENT);
        let is_in_order = piece.alarms.iter().all(|alarm| alarm.time.millis >= first.time.millis);
        is_first && is_in_order && before.is_some_and(|(_, millis)| first.time.millis >= millis)
    }

    fn count(&mut self, piece: Piece, now: Instant, pieces: &mut Vec<Piece>) {
        if piece.alarms.is_empty() && piece.unread.is_empty() && piece.replaces.is_none() {
            return;
        }
        let clock = Utc::now().timestamp_millis();
        self.last_line = now;
        self.status.last_read_ms = Some(clock);
        self.status.lines += piece.alarms.len() as u64;
        self.status.unread += piece.unread.len() as u64;
        if let Some(last) = piece.alarms.last().filter(|_| piece.live) {
            self.status.lag_ms = Some(clock - last.time.millis);
        }
        pieces.push(piece);
    }
}
