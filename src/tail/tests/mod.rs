//! Real files under a clock that the test moves, with no change events, as on a share.

mod faults;
mod random;
mod sources;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::feed::Feed;
use super::ledger::{Ledger, SharedLedger};
use super::*;
use crate::alarm::Lexicon;
use crate::assets::Assets;

static LEXICON: LazyLock<Arc<Lexicon>> = LazyLock::new(|| Arc::new(Lexicon::load(&Assets::default()).unwrap()));

/// A line that carries its number in its time.
fn line(number: u32) -> String {
    format!(
        "2024-03-05 08:{:02}:{:02}.{:03} 城东变 10kV滨河线124开关 分闸\n",
        number / 60_000,
        number / 1000 % 60,
        number % 1000
    )
}

fn lines(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(line).collect()
}

fn number(alarm: &Alarm) -> u32 {
    (alarm.time.local().naive_local().and_utc().timestamp_millis() % 3_600_000) as u32
}

struct Rig {
    folder: TempDir,
    source: Source,
    feed: Feed,
    ledger: SharedLedger,
    now: Instant,
    saved: HashMap<u64, Vec<u8>>,
    pieces: Vec<Piece>,
    status: SourceStatus,
}

fn start(source: &Source, folder: &TempDir, saved: &HashMap<u64, Vec<u8>>) -> (Feed, SharedLedger) {
    let ledger = SharedLedger::new(Ledger::load(saved.clone().into_iter().map(Ok)).unwrap());
    (Feed::new(source.clone(), LEXICON.clone(), folder.path().join("data"), ledger.clone()).unwrap(), ledger)
}

impl Rig {
    fn new(path: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (source, saved) = (Source::new(folder.path().join(path)), HashMap::new());
        let (feed, ledger) = start(&source, &folder, &saved);
        let (pieces, status) = Default::default();
        Self { source, folder, feed, ledger, now: Instant::now(), saved, pieces, status }
    }

    fn restart(&mut self) {
        (self.feed, self.ledger) = start(&self.source, &self.folder, &self.saved);
        self.now = Instant::now();
    }

    /// One turn, a second later.
    fn turn(&mut self) {
        self.now += Duration::from_secs(1);
        self.poll();
    }

    /// What a turn gives, not yet saved.
    fn read(&mut self, now: Instant) -> Batch {
        self.feed.turn(now, &mut |_| {});
        self.ledger.lock().take_unsaved()
    }

    fn poll(&mut self) {
        let batch = self.read(self.now);
        self.saved.extend(batch.beginnings);
        for (id, bytes) in batch.checkpoints {
            match bytes {
                Some(bytes) => self.saved.insert(id, bytes),
                None => self.saved.remove(&id),
            };
        }
        self.pieces.extend(batch.pieces);
        self.status = self.feed.status(self.now);
    }

    /// Catches up, and gives the number of every alarm so far.
    fn look(&mut self) -> Vec<u32> {
        self.turn();
        while self.feed.is_busy() {
            self.poll();
        }
        self.alarms().map(number).collect()
    }

    fn look_for(&mut self, seconds: u32) -> Vec<u32> {
        (0..=seconds).map(|_| self.look()).last().unwrap()
    }

    fn alarms(&self) -> impl Iterator<Item = &Alarm> {
        self.pieces.iter().flat_map(|piece| &piece.alarms)
    }

    fn unread(&self) -> Vec<&Unread> {
        self.pieces.iter().flat_map(|piece| &piece.unread).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        File::options().create(true).append(true).open(self.path(name)).unwrap().write_all(bytes.as_ref()).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// As `gzip` does it: the time is kept and the original goes.
    fn gzip(&self, name: &str) {
        let mut packed = GzEncoder::new(File::create(self.path(&format!("{name}.gz"))).unwrap(), Default::default());
        packed.write_all(&fs::read(self.path(name)).unwrap()).unwrap();
        packed.finish().unwrap().set_modified(self.path(name).metadata().unwrap().modified().unwrap()).unwrap();
        self.remove(name);
    }

    /// The kernel's clock is too coarse to order files that a test writes back to back.
    fn age(&self, name: &str, seconds: u64) {
        let time = std::time::SystemTime::now() - Duration::from_secs(seconds);
        File::open(self.path(name)).unwrap().set_modified(time).unwrap();
    }
}
