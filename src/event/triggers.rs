//! Tells from their times alone which of a station's lines can be in an event. Only those need understanding.

use super::Grouping;

pub struct Triggers {
    times: Vec<i64>,
    reach_ms: i64,
}

impl Triggers {
    pub fn new(mut times: Vec<i64>, grouping: &Grouping) -> Self {
        times.sort_unstable();
        Self { times, reach_ms: grouping.reach_ms() }
    }

    pub fn reach(&self, millis: i64) -> bool {
        let next = self.times.get(self.times.partition_point(|&time| time < millis - self.reach_ms));
        next.is_some_and(|&time| time <= millis + self.reach_ms)
    }
}
