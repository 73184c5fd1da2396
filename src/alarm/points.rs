//! Remembers the meaning of lines, since a log says the same things again and again.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{Point, Why};

/// A city has some hundred thousand points. Twice this many can be held, at about 500 bytes each.
const GENERATION: usize = 114_000;

#[derive(Default)]
pub struct Points {
    recent: FxHashMap<u128, Arc<Point>>,
    /// What `recent` held when it was last full.
    older: FxHashMap<u128, Arc<Point>>,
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
            xxh3_128(content.as_bytes())
        } else {
            let blank = value.clone().unwrap_or_default();
            self.key.clear();
            for part in [station, &content[..blank.start], &content[blank.end..], status] {
                self.key.extend_from_slice(part.as_bytes());
                self.key.push(0xff);
            }
            xxh3_128(&self.key)
        };
        let known = match self.recent.get(&key) {
            Some(point) => point,
            None => {
                let point = match self.older.remove(&key) {
                    Some(point) => point,
                    None => {
                        let point = Arc::new(understand()?);
                        // A reading that did not end up in the text cannot be swapped there.
                        let in_text = reading(&point.text).map(|span| &point.text[span]);
                        if value.is_some() && in_text != value.clone().map(|span| &content[span]) {
                            return Ok(point);
                        }
                        point
                    }
                };
                if self.recent.len() >= GENERATION {
                    self.older = std::mem::take(&mut self.recent);
                }
                self.recent.entry(key).or_insert(point)
            }
        };
        let Some((new, old)) = value.and_then(|new| Some((new, reading(&known.text)?))) else {
            return Ok(known.clone());
        };
        let mut point = Point::clone(known);
        point.text.replace_range(old, &content[new]);
        Ok(Arc::new(point))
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
