//! Tells a spool's repeat of an alarm from a copy of its file. Their bytes may be the same, so only names can.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A file's place among those that one writer numbers. One-alarm files of a series are one log, whose repeats are real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Serial {
    /// The same for the files of one folder whose names differ only in their numbers.
    pub series: u64,
    pub member: u64,
}

impl Serial {
    /// The extension is left out, since a writer may change it when the file is whole.
    pub fn of(path: &Path) -> Self {
        let folder = xxh3_64(path.parent().unwrap_or(path).as_os_str().as_encoded_bytes());
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        let words = stem.split(|byte| byte.is_ascii_punctuation() || *byte == b' ');
        let series = words.fold(folder, |hash, word| {
            xxh3_64_with_seed(if word.iter().any(u8::is_ascii_digit) { b"0" } else { word }, hash)
        });
        Self { series, member: xxh3_64(stem) }
    }

    pub fn is_sibling_of(self, other: Self) -> bool {
        self.series == other.series && self.member != other.member
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_files_are_siblings_and_copies_are_not() {
        let are_siblings = |a: &str, b: &str| Serial::of(Path::new(a)).is_sibling_of(Serial::of(Path::new(b)));
        for (a, b) in [("s/ALARM2016120815501515.RB", "s/ALARM2016120815501516.RB"), ("9", "10"), ("3f-a1", "b2-c4")] {
            assert!(are_siblings(a, b), "{a} {b}");
        }
        for b in ["s/1.RB", "s/1.tmp", "s/1.RB.gz", "s/1.RB.2", "s/1 (2).RB", "s/copy.RB", "s/done/2.RB"] {
            assert!(!are_siblings("s/1.RB", b), "{b}");
        }
    }
}
