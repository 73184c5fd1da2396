//! Reads a source's queued files, and records how far it got.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use chrono::Utc;

use super::Feed;
use super::open::Open;
use crate::tail::Piece;
use crate::tail::checkpoint::Checkpoint;
use crate::tail::ending::{Ending, log_of};
use crate::tail::files::RECENT;
use crate::tail::reading::Step;

impl Feed {
    /// Reads a chunk of the open file, or of the next in the queue, and gives its length.
    pub(super) fn read(&mut self, now: Instant) -> u64 {
        let Some(path) = self.open.as_ref().map(|open| open.path.clone()).or_else(|| self.files.next()) else {
            return 0;
        };
        let open = self.open.take().map_or_else(|| self.begin(&path, now), |open| Ok(Some(open)));
        let read = open.and_then(|open| open.map_or(Ok(0), |open| self.advance(open, now)));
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

    fn advance(&mut self, mut open: Open, now: Instant) -> io::Result<u64> {
        let (before, stamp) = (open.reading.checkpoint.end(), open.reading.checkpoint.stamp);
        let waiting = self.files.waiting.get(&open.path).copied();
        let since = |offset| waiting.filter(|&(at, _)| at == offset).map_or(now, |(_, since)| since);
        let waited = |offset| if stamp.is_at_rest() { Duration::MAX } else { now - since(offset) };
        let mut piece = Piece { path: self.files.shown(&open.path).to_path_buf(), file: open.id, ..Piece::default() };
        let step = open.reading.step(&mut self.decoder, waited, &mut piece)?;

        let read = open.reading.checkpoint.end().saturating_sub(before);
        if step == Step::Rewritten || !self.record(&mut open, before, step, piece, now) {
            self.files.enqueue(&open.path, stamp.size.saturating_sub(before + read));
            return Ok(read);
        }
        match step {
            Step::Wait(offset) => drop(self.files.waiting.insert(open.path.clone(), (offset, since(offset)))),
            Step::Done => drop(self.files.waiting.remove(&open.path)),
            Step::More | Step::Rewritten => {}
        }
        if step == Step::More {
            self.open = Some(open);
        } else if !open.reading.content.is_packed() && (read > 0 || !self.files.is_recent(&open.path)) {
            self.files.keep_open(&open.path, stamp.inode, open.file);
        }
        Ok(read)
    }

    /// Hands on what was read from `before`. False if another source has done so first.
    fn record(&mut self, open: &mut Open, before: u64, step: Step, mut piece: Piece, now: Instant) -> bool {
        let ledger = self.ledger.clone();
        let mut ledger = ledger.lock();
        if open.is_overtaken(before, &ledger) {
            return false;
        }
        let checkpoint = &mut open.reading.checkpoint;
        checkpoint.settled = step == Step::Done;
        checkpoint.note_alarms(&piece.alarms, open.serial);
        let earlier = self.note_ending(&piece, checkpoint.ending);
        if before == 0 && piece.live && earlier.is_some_and(|earlier| earlier.is_followed_by(&piece.alarms)) {
            (piece.overlaps, checkpoint.overlap_until) = (false, 0);
        }
        // Two copies of one file must not take the checkpoint from each other at every tick.
        let is_news = |saved: &Checkpoint| {
            saved.stamp != checkpoint.stamp && !self.files.is_recent(&open.path) && !self.files.is_departed(&open.path)
        };
        if checkpoint.end() > before || !piece.is_empty() || ledger.get(open.id).as_deref().is_some_and(is_news) {
            self.count(&piece, now);
            ledger.advance(checkpoint.clone(), piece);
        }
        true
    }

    /// Gives how the piece's log ended before. After a restart, looking at its older files again brings that back.
    fn note_ending(&mut self, piece: &Piece, ending: Option<Ending>) -> Option<Ending> {
        let (log, ending) = (log_of(&piece.path), ending?);
        let known = self.endings.iter().position(|&(known, _)| known == log);
        let earlier = known.and_then(|at| self.endings.remove(at)).map(|(_, earlier)| earlier);
        let stands = earlier.filter(|earlier| piece.alarms.is_empty() && earlier.millis > ending.millis);
        self.endings.push_front((log, stands.unwrap_or(ending)));
        self.endings.truncate(RECENT);
        earlier
    }

    fn count(&mut self, piece: &Piece, now: Instant) {
        if piece.is_empty() {
            return;
        }
        let clock = Utc::now().timestamp_millis();
        self.last_line = now;
        self.knows_a_signal |= piece.alarms.iter().any(|alarm| alarm.point.is_understood());
        self.status.last_read_ms = Some(clock);
        self.status.lines += piece.alarms.len() as u64;
        self.status.unread += piece.unread.len() as u64;
        if let Some(last) = piece.alarms.last().filter(|_| piece.live) {
            self.status.lag_ms = Some(clock - last.time.millis);
        }
    }
}
