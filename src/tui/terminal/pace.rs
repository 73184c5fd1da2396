//! Spaces out the frames that news causes, so that a flood of alarms cannot fill a slow line.

use std::time::{Duration, Instant};

/// In a flood nobody reads the stream line by line. At other times each line must show at once, and scrolling a large
/// window by one line takes several kilobytes.
const FLOOD_BYTES_PER_SECOND: f64 = 36_000.0;
const USUAL_BYTES_PER_SECOND: f64 = 400_000.0;
/// A flood is more lines a second than this, once it has lasted for `FLOOD_ONSET`'s worth of them.
const FLOOD_LINES_PER_SECOND: f64 = 100.0;
const FLOOD_ONSET: Duration = Duration::from_secs(2);
/// After a quiet spell, this much of the line's time may be used at once.
const BURST: Duration = Duration::from_millis(500);
const SHORTEST_GAP: Duration = Duration::from_millis(10);
/// However busy keys keep the line, news waits no longer than this.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub struct Pace {
    /// When everything so far would have been sent, and every alarm read, at those rates.
    sent_by: Instant,
    read_by: Instant,
    last_news: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { sent_by: now, read_by: now, last_news: now }
    }

    pub fn heard(&mut self, lines: u64, now: Instant) {
        let reading = Duration::from_secs_f64(lines as f64 / FLOOD_LINES_PER_SECOND);
        self.read_by = (self.read_by.max(now) + reading).min(now + FLOOD_ONSET + 2 * LONGEST_GAP);
    }

    /// Frames that answer a key are never held back, and count only in a flood: scrolling must not delay a lone alarm.
    pub fn sent(&mut self, bytes: usize, is_news: bool, now: Instant) {
        let is_flood = self.read_by > now + FLOOD_ONSET;
        if is_news || is_flood {
            let rate = if is_flood { FLOOD_BYTES_PER_SECOND } else { USUAL_BYTES_PER_SECOND };
            let sent_by = self.sent_by.max(now) + Duration::from_secs_f64(bytes as f64 / rate);
            self.sent_by = sent_by.min(now + BURST + 2 * LONGEST_GAP);
        }
        if is_news {
            self.last_news = now;
        }
    }

    /// When news may next be shown.
    pub fn next(&self) -> Instant {
        let free = self.sent_by.checked_sub(BURST).unwrap_or(self.sent_by);
        free.clamp(self.last_news + SHORTEST_GAP, self.last_news + LONGEST_GAP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_stream_is_not_held_back() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        for now in (1..500).map(|line| start + Duration::from_millis(20) * line) {
            assert!(pace.next() <= now);
            pace.heard(1, now);
            pace.sent(5000, true, now);
            pace.sent(900_000, false, now);
        }
    }

    #[test]
    fn a_flood_is_held_to_the_rate_and_keys_cannot_starve_it() {
        let start = Instant::now();
        let (mut pace, mut bytes) = (Pace::new(start), 0);
        while let now = pace.next()
            && now < start + Duration::from_secs(10)
        {
            pace.heard(2000, now);
            pace.sent(5000, true, now);
            bytes += 5000;
        }
        assert!((350_000..400_000).contains(&bytes), "{bytes}");
        pace.sent(900_000, false, pace.next());
        assert_eq!(pace.next(), pace.last_news + LONGEST_GAP);
    }
}
