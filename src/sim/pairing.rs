//! Finds the answer that each event is about. It never looks at the type.

use super::answer::{Answer, Found, millis};
use crate::text::fold_name;

/// An event's time is that of a later line when its opening was lost, or stamped late.
const TOLERANCE_MS: i64 = 20_000;

/// For each event, the index of its answer. An answer is given to one event at most: the one most like it.
pub fn pair(events: &[Found], answers: &[Answer]) -> Vec<Option<usize>> {
    let mut by_time: Vec<(i64, usize)> = answers.iter().map(|answer| millis(answer.time)).zip(0..).collect();
    by_time.sort_unstable();
    let mut candidates = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let time = millis(event.time);
        let first = by_time.partition_point(|&(at, _)| at < time - TOLERANCE_MS);
        for &(at, answer) in by_time[first..].iter().take_while(|&&(at, _)| at <= time + TOLERANCE_MS) {
            if let Some(likeness) = likeness(event, &answers[answer]) {
                candidates.push((answers[answer].consequence, -likeness, (at - time).abs(), index, answer));
            }
        }
    }
    candidates.sort_unstable();
    let mut paired = vec![None; events.len()];
    let mut taken = vec![false; answers.len()];
    for (.., event, answer) in candidates {
        if paired[event].is_none() && !taken[answer] {
            paired[event] = Some(answer);
            taken[answer] = true;
        }
    }
    paired
}

fn likeness(event: &Found, answer: &Answer) -> Option<i32> {
    if !overlap(&event.station, &answer.station) {
        return None;
    }
    let opened = |breaker: &&String| event.breakers.iter().any(|found| same_number(found, breaker));
    let named = |bay: &String| overlap(&event.equipment, bay) || event.breakers.iter().any(|name| overlap(name, bay));
    let likeness = 2 * answer.breakers.iter().filter(opened).count() as i32
        + 4 * i32::from(answer.bays.first().is_some_and(named))
        + i32::from(answer.bays.iter().any(named))
        + i32::from(answer.breakers.iter().any(|breaker| same_number(&event.equipment, breaker)))
        + i32::from(answer.breakers.is_empty() && event.breakers.is_empty());
    (likeness > 0).then_some(likeness)
}

/// A log may give a name with its region or voltage, or without.
fn overlap(a: &str, b: &str) -> bool {
    let (a, b) = (fold_name(a), fold_name(b));
    !a.is_empty() && !b.is_empty() && (a.contains(&b) || b.contains(&a))
}

/// `124`, `CB124` and `10kV.124开关` are one breaker.
fn same_number(name: &str, breaker: &str) -> bool {
    let digits = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).map(str::to_owned).collect()
    };
    let wanted = digits(breaker);
    fold_name(name) == fold_name(breaker) || (!wanted.is_empty() && digits(name).ends_with(&wanted))
}
