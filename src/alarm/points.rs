//! Remembers the meaning of lines, since a log says the same things again and again.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Lexicon, Point, split};

pub struct Points {
    pub lexicon: Arc<Lexicon>,
    /// Each takes about 500 bytes.
    room: usize,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    points: FxHashMap<u64, Arc<Point>>,
    /// Which eighth of the keys is forgotten next. Forgetting all would have the whole city understood again.
    turn: u64,
}

impl Points {
    pub fn new(lexicon: Arc<Lexicon>, room: usize) -> Self {
        Self { lexicon, room, known: Mutex::default() }
    }

    /// `fields` are the station, the content and the status.
    pub fn get(&self, key: u64, [station, content, status]: [&str; 3]) -> Arc<Point> {
        let known = self.known.lock().points.get(&key).cloned();
        known.unwrap_or_else(|| self.keep(key, split::point(&self.lexicon, station, content, status)))
    }

    pub fn keep(&self, key: u64, point: Point) -> Arc<Point> {
        let Known { points, turn } = &mut *self.known.lock();
        if points.len() >= self.room {
            *turn = (*turn + 1) % 8;
            points.retain(|key, _| key >> 61 != *turn);
        }
        points.entry(key).or_insert_with(|| Arc::new(point)).clone()
    }
}

/// Where the last decimal number is, unless it is a voltage level such as 13.8kV.
pub fn reading(text: &str) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let point = memchr::memrchr(b'.', bytes)?;
    let start = point - bytes[..point].iter().rev().take_while(|b| b.is_ascii_digit()).count();
    let end = point + 1 + bytes[point + 1..].iter().take_while(|b| b.is_ascii_digit()).count();
    let could_be_level = end == point + 2 && matches!(text[end..].trim_start().chars().next(), Some('k' | 'K' | '千'));
    let is_apart = start == 0 || !bytes[start - 1].is_ascii_alphanumeric() && bytes[start - 1] != b'#';
    (start < point && end > point + 1 && !could_be_level && is_apart).then_some(start..end)
}

/// The text either side of its reading, which is the same for all the lines of a point.
pub fn around_reading(text: &str) -> (&str, &str) {
    reading(text).map_or((text, ""), |at| (&text[..at.start], &text[at.end..]))
}

/// The text with that reading in place of its own. An empty one changes nothing.
pub fn with_reading<'a>(text: &'a str, new: &str) -> Cow<'a, str> {
    match (!new.is_empty()).then(|| reading(text)).flatten().filter(|old| text[old.clone()] != *new) {
        Some(old) => [&text[..old.start], new, &text[old.end..]].concat().into(),
        None => text.into(),
    }
}
