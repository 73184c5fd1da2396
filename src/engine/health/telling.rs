//! Picks from many lines the few that say how things stand, so that an import need not look at each.

use rustc_hash::FxHashMap;

use super::signals::signal_key;
use crate::alarm::{Alarm, Alarms, Role, State};

/// A row's time, and then its place.
type Order = (i64, usize);

/// What a point's earlier lines have to tell.
enum Earlier {
    /// Light gas counts each time that it comes.
    All,
    /// The signal is still on, and has been since its first line after the last reset.
    FirstSince { reset: Option<Order>, first: Option<Order> },
}

/// In time order, with how many lines each stands for: the last line of each point, and the earlier ones that matter.
pub fn telling(alarms: &Alarms) -> (Vec<Alarm>, Vec<u64>) {
    let (rows, mut lines) = (&alarms.rows, alarms.latest());
    let (order, point) = (|at: usize| (rows[at].millis, at), |at: usize| alarms.point(&rows[at]));
    let mut resets = FxHashMap::default();
    for &(at, _) in lines.iter().filter(|(at, _)| point(*at).signal.state == State::Off) {
        let reset = resets.entry(signal_key(point(at))).or_insert(order(at));
        *reset = order(at).max(*reset);
    }
    let earlier = |last: usize| match point(last) {
        gas if gas.signal.role == Role::LightGas => Some(Earlier::All),
        on if on.signal.state == State::On => {
            let reset = resets.get(&signal_key(on)).copied();
            (reset < Some(order(last))).then_some(Earlier::FirstSince { reset, first: None })
        }
        _ => None,
    };
    let mut wanted = alarms.for_each_point();
    for &(last, _) in lines.iter().filter(|(_, count)| *count > 1) {
        wanted[rows[last].point as usize] = earlier(last).map(|earlier| (last, earlier));
    }
    for (at, row) in rows.iter().enumerate() {
        match wanted[row.point as usize].as_mut().filter(|(last, _)| *last != at) {
            Some((_, Earlier::All)) => lines.push((at, 0)),
            Some((_, Earlier::FirstSince { reset, first })) if *reset < Some(order(at)) => {
                *first = Some(first.map_or(order(at), |first| first.min(order(at))));
            }
            _ => {}
        }
    }
    for (_, earlier) in wanted.into_iter().flatten() {
        if let Earlier::FirstSince { first: Some((_, at)), .. } = earlier {
            lines.push((at, 0));
        }
    }
    lines.sort_unstable_by_key(|&(at, _)| order(at));
    lines.into_iter().map(|(at, count)| (alarms.alarm(&rows[at]), count)).unzip()
}
