//! Spaces out the frames that news causes, so that a flood of alarms cannot fill a slow line.

use std::time::{Duration, Instant};

const BYTES_PER_SECOND: f64 = 36_000.0;
/// After a quiet spell, this much of the line's time may be used at once.
const BURST: Duration = Duration::from_millis(500);
const SHORTEST_GAP: Duration = Duration::from_millis(10);
/// However busy keys keep the line, news waits no longer than this.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub struct Pace {
    /// When a line of that speed would have sent everything so far.
    drained: Instant,
    last_news: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { drained: now, last_news: now }
    }

    /// Frames that answer a key are never held back, and count only in a flood: scrolling must not delay a lone alarm.
    pub fn sent(&mut self, bytes: usize, is_news: bool, now: Instant) {
        if is_news || self.drained > now + BURST / 2 {
            let drained = self.drained.max(now) + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
            self.drained = drained.min(now + BURST + 2 * LONGEST_GAP);
        }
        if is_news {
            self.last_news = now;
        }
    }

    /// When news may next be shown.
    pub fn next(&self) -> Instant {
        let free = self.drained.checked_sub(BURST).unwrap_or(self.drained);
        free.clamp(self.last_news + SHORTEST_GAP, self.last_news + LONGEST_GAP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_held_to_the_rate_and_a_lone_frame_is_not_held() {
        let start = Instant::now();
        let (mut pace, mut bytes) = (Pace::new(start), 0);
        pace.sent(900_000, false, start);
        pace.sent(5000, true, start);
        assert_eq!(pace.next(), start + SHORTEST_GAP);
        while pace.next() < start + Duration::from_secs(10) {
            pace.sent(5000, true, pace.next());
            bytes += 5000;
        }
        assert!((350_000..400_000).contains(&bytes), "{bytes}");
        pace.sent(900_000, false, pace.next());
        assert_eq!(pace.next(), pace.last_news + LONGEST_GAP);
    }
}
