//! Remembers the meaning of lines, since a log says the same things again and again.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Point, Why};

/// A city has some hundred thousand points, of about 500 bytes each.
const MOST_POINTS: usize = 135_000;

/// Keyed by hash alone, to keep the table in the processor's cache. Ten million new texts collide once in ten million logs.
#[derive(Default)]
pub struct Points {
    known: FxHashMap<u64, Arc<Point>>,
    /// Which eighth of the keys is forgotten next. Forgetting all would have the whole city understood again.
    turn: u64,
    key: Vec<u8>,
}

impl Points {
    /// `fields` are the station, the content and the status. Lines that differ only in a reading share their meaning.
    pub fn get(
        &mut self,
        fields: [&str; 3],
        understand: impl FnOnce() -> Result<Point, Why>,
    ) -> Result<Arc<Point>, Why> {
        let [station, content, status] = fields;
        let value = reading(content);
        let key = if value.is_none() && station.is_empty() && status.is_empty() {
            xxh3_64(content.as_bytes())
        } else {
            let blank = value.clone().unwrap_or_default();
            self.key.clear();
            for part in [station, &content[..blank.start], &content[blank.end..], status] {
                self.key.extend_from_slice(part.as_bytes());
                self.key.push(0xff);
            }
            xxh3_64(&self.key)
        };
        let Some(known) = self.known.get(&key) else {
            let point = Arc::new(understand()?);
            // A reading that did not end up in the text cannot be swapped there.
            if value.is_none_or(|span| reading(&point.text).is_some_and(|own| point.text[own] == content[span])) {
                self.remember(key, point.clone());
            }
            return Ok(point);
        };
        let Some((new, old)) = value.and_then(|new| Some((new, reading(&known.text)?))) else {
            return Ok(known.clone());
        };
        let mut point = Point::clone(known);
        point.text.replace_range(old, &content[new]);
        Ok(Arc::new(point))
    }

    fn remember(&mut self, key: u64, point: Arc<Point>) {
        if self.known.len() >= MOST_POINTS {
            self.turn = (self.turn + 1) % 8;
            self.known.retain(|key, _| key >> 61 != self.turn);
        }
        self.known.insert(key, point);
    }
}

/// Where the last decimal number is, unless it is a voltage level such as 13.8kV.
fn reading(text: &str) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let point = memchr::memrchr(b'.', bytes)?;
    let start = point - bytes[..point].iter().rev().take_while(|b| b.is_ascii_digit()).count();
    let end = point + 1 + bytes[point + 1..].iter().take_while(|b| b.is_ascii_digit()).count();
    let could_be_level = end == point + 2 && matches!(text[end..].trim_start().chars().next(), Some('k' | 'K' | '千'));
    let is_apart = start == 0 || !bytes[start - 1].is_ascii_alphanumeric() && bytes[start - 1] != b'#';
    (start < point && end > point + 1 && !could_be_level && is_apart).then_some(start..end)
}
