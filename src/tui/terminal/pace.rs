//! Spaces out the frames that news causes, so that a flood of alarms cannot fill a slow line.

use std::time::{Duration, Instant};

const BYTES_PER_SECOND: f64 = 40_000.0;
/// After a quiet spell, this much of the line's time may be used at once.
const BURST: Duration = Duration::from_millis(500);
const SHORTEST_GAP: Duration = Duration::from_millis(10);

pub struct Pace {
    /// When a line of that speed would have sent everything so far.
    drained: Instant,
    last_frame: Instant,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { drained: now, last_frame: now }
    }

    /// Counts a frame that news caused. Frames that answer a key are never held back, and are not counted.
    pub fn sent(&mut self, bytes: usize, now: Instant) {
        self.drained = self.drained.max(now) + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        self.last_frame = now;
    }

    /// When news may next be shown.
    pub fn next(&self) -> Instant {
        (self.last_frame + SHORTEST_GAP).max(self.drained.checked_sub(BURST).unwrap_or(self.drained))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_held_to_the_rate_and_a_lone_frame_is_not_held() {
        let start = Instant::now();
        let (mut pace, mut bytes) = (Pace::new(start), 0);
        pace.sent(5000, start);
        assert_eq!(pace.next(), start + SHORTEST_GAP);
        while pace.next() < start + Duration::from_secs(10) {
            pace.sent(5000, pace.next());
            bytes += 5000;
        }
        assert!((350_000..450_000).contains(&bytes), "{bytes}");
    }
}
