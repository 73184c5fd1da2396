//! Remembers what was lately worked out of a cell. A new point mostly has a known station and status, or is the reset
//! of a text that has just been read.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// It keeps up to `MOST` cells, of up to `LONGEST` bytes.
pub struct Memo<V, const MOST: usize = 2048, const LONGEST: usize = 24>(Mutex<FxHashMap<Box<str>, V>>);

impl<V, const MOST: usize, const LONGEST: usize> Default for Memo<V, MOST, LONGEST> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone, const MOST: usize, const LONGEST: usize> Memo<V, MOST, LONGEST> {
    pub fn get(&self, cell: &str, work_out: impl FnOnce() -> V) -> V {
        if cell.len() > LONGEST {
            return work_out();
        }
        if let Some(known) = self.0.lock().get(cell) {
            return known.clone();
        }
        let (value, mut known) = (work_out(), self.0.lock());
        if known.len() >= MOST {
            known.clear();
        }
        known.insert(cell.into(), value.clone());
        value
    }
}
