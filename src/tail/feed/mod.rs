//! One source being followed.

mod discover;
mod open;
mod read;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::ending::Ending;
use super::files::Files;
use super::ledger::{Beginning, SharedLedger};
use super::reading::{CHUNK, Decoder};
use super::scope::Scope;
use super::{LINES_TO_KNOW_A_SIGNAL, Source, SourceState, SourceStatus};
use crate::alarm::{Lexicon, Parser};
use crate::text::EncodingGuess;

/// How often the latest files are read again, whatever events say.
const TICK: Duration = Duration::from_millis(500);
/// A source's turn ends after a chunk's worth of bytes or this many files.
const FILES_PER_TURN: usize = 2000;

pub struct Feed {
    pub id: u64,
    source: Source,
    scope: Scope,
    left_out: PathBuf,
    ledger: SharedLedger,
    decoder: Decoder,
    files: Files,
    open: Option<open::Open>,
    /// How each of the logs that were read last ends, whatever rotation has named its files.
    endings: VecDeque<(u64, Ending)>,
    /// How many times the folder has been listed, and what was wrong the last time.
    listings: u32,
    trouble: Option<SourceState>,
    next_listing: Instant,
    next_tick: Instant,
    last_line: Instant,
    knows_a_signal: bool,
    status: SourceStatus,
}

fn hash_of(path: &Path) -> u64 {
    xxh3_64(path.as_os_str().as_encoded_bytes())
}

impl Feed {
    /// It touches no file until its first turn.
    pub fn new(mut source: Source, lexicon: Arc<Lexicon>, left_out: PathBuf, ledger: SharedLedger) -> Result<Self> {
        let cannot = format!("cannot follow {}", source.path.display());
        source.path = std::path::absolute(&source.path).context(cannot.clone())?.components().collect();
        let now = Instant::now();
        Ok(Self {
            id: hash_of(&source.path),
            scope: Scope::default(),
            decoder: Decoder {
                parser: Parser::new(lexicon, &source.format()).context(cannot)?,
                guess: EncodingGuess::default(),
                encoding: encoding_rs::UTF_8,
            },
            status: SourceStatus { path: source.path.display().to_string(), ..SourceStatus::default() },
            source,
            left_out,
            ledger,
            files: Files::default(),
            open: None,
            endings: VecDeque::new(),
            listings: 0,
            trouble: None,
            next_listing: now,
            next_tick: now,
            last_line: now,
            knows_a_signal: false,
        })
    }

    pub fn is_busy(&self) -> bool {
        self.open.is_some() || self.files.queued() > 0
    }

    pub fn next_due(&self) -> Instant {
        self.next_listing.min(self.next_tick)
    }

    /// `watch` hears of each folder before it is listed, so that no new file falls between the two.
    pub fn turn(&mut self, now: Instant, watch: &mut impl FnMut(&Path)) {
        if now >= self.next_listing {
            self.scope = Scope::of(&self.source.path, &self.left_out);
            self.list(now, watch);
        }
        if now >= self.next_tick {
            self.files.tick(now);
            self.next_tick = now + TICK;
        }
        let mut bytes = 0;
        for _ in 0..FILES_PER_TURN {
            if bytes >= CHUNK as u64 / 2 || !self.is_busy() {
                break;
            }
            bytes += self.read(now);
        }
        let mut ledger = self.ledger.lock();
        if !self.is_busy()
            && let Some(beginning) = ledger.beginning(self.id).filter(|beginning| !beginning.caught_up)
        {
            ledger.set_beginning(self.id, Beginning { caught_up: true, ..beginning });
        }
    }

    pub fn status(&self, now: Instant) -> SourceStatus {
        let behind_bytes = self.files.queued_bytes + self.open.as_ref().map_or(0, open::Open::behind);
        let failed = self.files.failed.first_key_value();
        let silence = Duration::from_secs(self.source.silent_after_s);
        let state = match (&self.trouble, failed) {
            (Some(trouble), _) => trouble.clone(),
            (_, Some((path, (why, _)))) => SourceState::Unreadable(format!("{}: {why}", path.display())),
            _ if !self.knows_a_signal && self.status.lines + self.status.unread >= LINES_TO_KNOW_A_SIGNAL => {
                let encoding = self.decoder.encoding.name();
                SourceState::Unreadable(format!("no signal in it is known, read as {encoding}; see `gridtail doctor`"))
            }
            _ if behind_bytes > 0 => SourceState::CatchingUp,
            _ if !silence.is_zero() && now - self.last_line > silence => SourceState::Silent,
            _ => SourceState::Following,
        };
        SourceStatus { state, behind_bytes, files: self.files.count(), ..self.status.clone() }
    }
}
