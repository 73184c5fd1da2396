//! The rule for files that overlap: a line that is kept can stand for one equal line of each other file.
//!
//! So what files have in common is taken once, and the repeats within a file are real.

use std::ops::Range;

/// The kept ones among lines that are all equal. The lines of one file must come together.
pub struct Equals<T> {
    kept: Vec<T>,
    file: Option<u64>,
    /// The kept lines that the file in hand has not yet used or passed over.
    free: Range<usize>,
}

impl<T> Default for Equals<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), file: None, free: 0..0 }
    }
}

impl<T: Copy> Equals<T> {
    /// Turns to other lines, of which these are kept already.
    pub fn begin(&mut self, kept: impl Iterator<Item = T>) {
        self.kept.clear();
        self.kept.extend(kept);
        self.file = None;
    }

    /// The kept line that stands for this one, among those that `may_stand` admits. With none, this one is kept.
    pub fn original(&mut self, file: u64, line: T, may_stand: impl Fn(T) -> bool) -> Option<T> {
        self.turn_to(file);
        let found = self.free.by_ref().map(|at| self.kept[at]).find(|&kept| may_stand(kept));
        self.kept.extend(found.is_none().then_some(line));
        found
    }

    /// For a line that cannot be a copy.
    pub fn keep(&mut self, file: u64, line: T) {
        self.turn_to(file);
        self.kept.push(line);
    }

    fn turn_to(&mut self, file: u64) {
        if self.file.replace(file) != Some(file) {
            self.free = 0..self.kept.len();
        }
    }
}
