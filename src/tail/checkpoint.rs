//! How far a file has been read, and the fingerprint that recognises it under any name.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Serial;
use super::content::Stamp;
use super::ending::{Ending, hash_alarm};
use crate::alarm::{Alarm, FileState};

/// A file is known by this many bytes at its start and this many before the point reached.
/// An edit between the two that keeps the length goes unnoticed.
pub const WINDOW: usize = 4096;

/// The mark of a file's start.
pub const NO_LINES: u64 = 0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Hashes of the source's path and of the file's, as last read.
    pub source: u64,
    pub name: u64,
    pub stamp: Stamp,
    /// Whether a file with that stamp has nothing more to give.
    pub settled: bool,

    /// Where the next line starts, and how many came before it.
    pub offset: u64,
    pub lines: u64,
    /// How many bytes of that line, which had no line end, were given out already.
    pub shown: u32,
    /// Whether `offset` is inside a line too long to keep.
    pub cut: bool,
    /// The parser's, at `offset`.
    pub state: FileState,
    /// Whether the file has shown itself to be UTF-8.
    pub utf8: bool,

    /// Lines that end by these offsets are not live, and may be stored already.
    pub history_until: u64,
    pub overlap_until: u64,

    /// Set while the file has given just one alarm.
    pub lone: Option<Lone>,
    pub ending: Option<Ending>,

    head: Vec<u64>,
    tail: u64,
}

/// A one-alarm file, as it was named when that was read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lone {
    serial: Serial,
    /// A hash of the alarm and the series.
    pub alarm: u64,
    /// A sibling had the same alarm first.
    pub is_repeat: bool,
}

impl Lone {
    pub fn key(self) -> u64 {
        self.alarm ^ self.serial.member
    }
}

/// A running hash of a file's first bytes, taken at each line end and at the last byte.
pub fn marks(head: &[u8]) -> Vec<u64> {
    // In UTF-16LE a line ends one byte after its 0x0A.
    let lines = head.strip_suffix(&[0]).unwrap_or(head).split_inclusive(|&byte| byte == b'\n');
    let chain = lines.scan(NO_LINES, |hash, line| {
        *hash = xxh3_64_with_seed(line, *hash);
        Some(*hash)
    });
    chain.collect()
}

impl Checkpoint {
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.shown)
    }

    /// One of the [`marks`] of any file that continues this one from a line end.
    pub fn key(&self) -> u64 {
        self.head.last().copied().unwrap_or_default()
    }

    /// The mark before an unfinished line in the head, which is all that a file with that line finished will share.
    pub fn key_before_open_line(&self) -> Option<u64> {
        let before = self.head.iter().rev().nth(1).copied().unwrap_or(NO_LINES);
        (self.shown > 0 && self.offset < WINDOW as u64).then_some(before)
    }

    pub fn note_alarms(&mut self, alarms: &[Alarm], serial: Serial) {
        self.lone = match alarms {
            [] => self.lone,
            [only] if self.ending.is_none() => {
                Some(Lone { serial, alarm: hash_alarm(only) ^ serial.series, is_repeat: false })
            }
            _ => None,
        };
        self.ending = Ending::after(self.ending, alarms);
    }

    /// Whether this is another one-alarm file of that file's series, which it does not continue however like it is.
    pub fn is_of_sibling(&self, serial: Serial, stamp: Stamp) -> bool {
        let is_renamed = (self.stamp.inode, self.stamp.modified_ns) == (stamp.inode, stamp.modified_ns);
        self.lone.is_some_and(|lone| lone.serial.is_sibling_of(serial)) && stamp.size == self.stamp.size && !is_renamed
    }

    /// Where to read from, so as to check the fingerprint and go on in one read.
    pub fn window_start(&self) -> u64 {
        self.offset.saturating_sub(WINDOW as u64)
    }

    pub fn matches_head(&self, head: &[u8]) -> bool {
        head.get(..self.end().min(WINDOW as u64) as usize).is_some_and(|head| marks(head) == self.head)
    }

    /// Whether a shorter file, as far as its head can tell, holds only lines that were read.
    pub fn begins_with(&self, head: &[u8]) -> bool {
        let whole = head.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        self.head.starts_with(&marks(&head[..whole]))
    }

    /// `bytes` are the file's from `start`, which is no later than [`Self::window_start`].
    pub fn matches_tail(&self, start: u64, bytes: &[u8]) -> bool {
        self.end() == 0 || self.tail_of(start, bytes) == Some(self.tail)
    }

    /// Fingerprints the file after `offset` or `shown` has moved within `bytes`.
    pub fn seal(&mut self, start: u64, bytes: &[u8]) {
        self.tail = self.tail_of(start, bytes).unwrap_or_default();
        if start == 0 {
            self.head = marks(&bytes[..self.end().min(WINDOW as u64) as usize]);
        }
    }

    fn tail_of(&self, start: u64, bytes: &[u8]) -> Option<u64> {
        let from = self.end().saturating_sub(WINDOW as u64);
        bytes.get((from - start) as usize..(self.end() - start) as usize).map(xxh3_64)
    }
}
