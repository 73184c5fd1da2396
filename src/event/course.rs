//! What a breaker did after it tripped: stayed open, reclosed, or reclosed and tripped again.
//!
//! Lines get lost, come twice with different stamps, and fall in any order within a whole second, so no one line settles it.

use super::episode::{DEAD_TIME_MS, MOST_COMPARED, SETTLED_MS};
use crate::alarm::{Alarm, Role, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    StayedOpen,
    Reclosed,
    TrippedAgain,
    /// The lines fit more than one.
    Unclear,
}

pub fn course(lines: &[Alarm]) -> Course {
    let lines = &lines[..lines.len().min(MOST_COMPARED)];
    let held = lines.iter().filter_map(|line| line.signal().held).min();
    match held {
        Some(false) => return Course::TrippedAgain,
        Some(true) if !lines.iter().any(|line| line.signal().role == Role::Breaker) => return Course::Reclosed,
        _ => {}
    }
    let Some(start) = lines.iter().find(|line| line.signal().is_trip() || line.signal().is_opening()) else {
        return Course::Unclear;
    };
    let lines = &lines[lines.partition_point(|line| line.time.millis < start.time.millis)..];
    let times = |test: &dyn Fn(&Alarm) -> bool| -> Vec<i64> {
        lines.iter().filter(|line| test(line)).map(|line| line.time.millis).collect()
    };
    let openings = times(&|line| line.signal().is_opening());
    let trips = times(&|line| line.signal().is_trip());
    let recloses = times(&|line| line.signal().acts(Role::Reclose));
    let accelerated = times(&|line| line.signal().acts(Role::Accelerated));
    let opened = openings.first().copied().unwrap_or(start.time.millis);
    let first_position = lines.iter().find(|line| line.signal().role == Role::Breaker);
    let is_close_first = first_position.is_some_and(|line| !line.signal().is_opening());
    let closings = times(&|line| {
        let (signal, at) = (line.signal(), line.time.millis);
        // A close that is commanded, or long after, is a person's. One before the trip is the trial that caused it.
        let is_ordered = |&reclose: &i64| (at - reclose).abs() <= SETTLED_MS || reclose < at.min(opened + DEAD_TIME_MS);
        let is_automatic = recloses.iter().any(is_ordered)
            || at - opened <= SETTLED_MS && (at > opened || at == opened && accelerated.is_empty() && !is_close_first);
        signal.is_closing() && !signal.commanded && is_automatic && trips.first().is_none_or(|&trip| at >= trip)
    });

    let is_second = |at: usize| {
        lines[..at].iter().any(|earlier| earlier.point == lines[at].point && earlier.time != lines[at].time)
    };
    let Some(reclosed) = recloses.iter().chain(&closings).copied().min() else {
        // With the reclose's own lines lost, only a second trip a dead time later shows it.
        let first_trip = trips.first().copied().unwrap_or(opened);
        let is_again = |at: usize| {
            lines[at].signal().is_trip() && lines[at].time.millis > first_trip + DEAD_TIME_MS && is_second(at)
        };
        return match accelerated.first() {
            Some(&at) if at > opened + DEAD_TIME_MS && !lines.iter().any(|line| line.signal().is_closing()) => {
                Course::TrippedAgain
            }
            _ if (0..lines.len()).any(is_again) => Course::Unclear,
            _ => Course::StayedOpen,
        };
    };
    if accelerated.iter().any(|&at| at >= reclosed) {
        return Course::TrippedAgain;
    }
    let is_after = |line: &Alarm| line.time.millis >= reclosed && line.time.millis > start.time.millis;
    let is_new_wording = |line: &Alarm| {
        !lines.iter().any(|first| {
            !is_after(first) && first.signal().is_trip() && first.signal().wording == line.signal().wording
        })
    };
    let after = || (0..lines.len()).filter(|&at| is_after(&lines[at]));
    let tripped_again = after().any(|at| {
        lines[at].signal().is_trip()
            && (is_second(at) || lines[at].time.millis > reclosed && is_new_wording(&lines[at]))
    });
    let last_opening = after().rfind(|&at| lines[at].signal().is_opening() && (tripped_again || is_second(at)));

    if let Some(at) = last_opening {
        // A late copy of the opening is followed by a late copy of the close.
        let (time, point) = (lines[at].time.millis, &lines[at].point);
        let count = |point| {
            let mut stamps = times(&|line| line.point == point);
            stamps.dedup();
            stamps.len()
        };
        let closes_after = |later: &Alarm| {
            let is_later = later.time.millis > time || later.time.millis == time && !tripped_again;
            later.signal().is_closing() && is_later && count(later.point.clone()) >= count(point.clone())
        };
        let is_first =
            openings.iter().all(|&other| other >= reclosed) && closings.iter().all(|&close| close <= time + 500);
        let is_copy = !is_first && lines.iter().any(closes_after);
        return if is_copy { Course::Reclosed } else { Course::TrippedAgain };
    }
    // A "breaker tripped" flag resets by itself, so every point that said it was open must take that back.
    let is_taken_back = |opening: &Alarm| {
        after().any(|at| lines[at].signal().state == State::NotOpen && lines[at].point.text == opening.point.text)
    };
    let left_open_position = after().any(|at| lines[at].signal().state == State::NotOpen)
        && lines.iter().filter(|line| line.signal().is_opening()).all(is_taken_back);
    let recharged = after().any(|at| lines[at].signal().acts(Role::Mechanism));
    // Within one whole second, open, close and open again may be a failed reclose or a repeat.
    let last_position =
        lines.iter().rposition(|line| line.signal().role == Role::Breaker && line.signal().phase.is_none());
    let ends_open = last_position.is_some_and(|at| {
        let before_close = lines[..at].iter().rposition(|line| line.signal().is_closing()).unwrap_or(0);
        lines[at].signal().is_opening() && lines[..before_close].iter().any(|first| first.point == lines[at].point)
    });
    match (closings.is_empty() && !left_open_position && held.is_none(), tripped_again) {
        (false, false) if !ends_open => Course::Reclosed,
        (true, false) if !recharged => Course::StayedOpen,
        (true, true) => Course::TrippedAgain,
        _ => Course::Unclear,
    }
}
