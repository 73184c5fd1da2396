//! Real files under a clock that the test moves, with no change events, as on a share.

mod faults;
mod random;
mod sources;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::*;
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
    tail: Tail,
    now: Instant,
    saved: HashMap<u64, Vec<u8>>,
    pieces: Vec<Piece>,
    status: SourceStatus,
}

impl Rig {
    fn new(path: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut rig = Self {
            source: Source::new(folder.path().join(path)),
            folder,
            tail: Tail::new(LEXICON.clone(), []).unwrap(),
            now: Instant::now(),
            saved: HashMap::new(),
            pieces: Vec::new(),
            status: SourceStatus::default(),
        };
        rig.restart();
        rig
    }

    fn restart(&mut self) {
        let data = self.path("data");
        self.tail = Tail::new(LEXICON.clone(), self.saved.clone()).unwrap().leaving_out(data.clone());
        self.tail.adopt(Feed::new(self.source.clone(), LEXICON.clone(), Some(data)).unwrap());
        self.now = Instant::now();
    }

    /// One turn, a second later.
    fn turn(&mut self) {
        self.now += Duration::from_secs(1);
        self.poll();
    }

    fn poll(&mut self) {
        let Some(mut batch) = self.tail.poll(self.now, &mut |_| {}) else { return };
        for (id, bytes) in batch.checkpoints {
            match bytes {
                Some(bytes) => self.saved.insert(id, bytes),
                None => self.saved.remove(&id),
            };
        }
        self.pieces.extend(batch.pieces);
        self.status = batch.sources.remove(0);
    }

    /// Catches up, and gives the number of every alarm so far.
    fn look(&mut self) -> Vec<u32> {
        self.turn();
        while self.tail.is_busy() {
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
