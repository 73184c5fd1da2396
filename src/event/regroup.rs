//! Groups afresh only what some new lines can affect, reading as few of the station's lines as will do.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::chatter::{day, is_bare};
use super::group::LONGEST_RUN_MS;
use super::{Event, Grouping, Topology, group};
use crate::alarm::Alarm;

/// The station's events whose times are in `from..=to`.
pub struct Regrouped {
    pub from: i64,
    pub to: i64,
    pub events: Vec<Event>,
}

/// Both ends are included.
type Stretch = (i64, i64);

/// `fetch` gives one station's lines in a range, ends included. It is asked for about two hours at most either side
/// of `from..=to`, or for the whole day of a breaker that chatters.
pub fn regroup(
    from: i64,
    to: i64,
    grouping: &Grouping,
    grid: &dyn Topology,
    mut fetch: impl FnMut(i64, i64) -> Result<Vec<Alarm>>,
) -> Result<Regrouped> {
    let (reach, chatter) = (grouping.reach_ms(), grouping.chatter_ms());
    let mut margin = 4 * reach + if to - from > chatter { chatter } else { 0 };
    loop {
        let lines = fetch(from - margin, to + margin)?;
        let mut events = group(&lines, grouping, grid);
        let mut triggers = lines.iter().filter_map(trigger_time).collect::<Vec<_>>();
        triggers.sort();

        let runs = with_runs((from, to), &triggers, reach);
        let touched = events.iter().filter(|event| meets(span(event), runs, 0));
        let days: FxHashSet<i64> = touched.clone().map(day).collect();
        let (changed, _) = with_chatter(runs, touched, &events, chatter);
        // No event is cut in two, but for chatter over midnight, which could lead on from day to day without end.
        let whole = events.iter().filter(|event| event.chatter == 0 || days.contains(&day(event)));
        let changed = with_chain(changed, whole.map(span), 0);
        // The other events in that stretch are given too, so they must have been seen whole.
        let is_given = |event: &Event| (changed.0..=changed.1).contains(&event.time.millis);
        let (given, has_opening) =
            with_chatter(changed, events.iter().filter(|event| is_given(event)), &events, chatter);
        let beyond = |(start, end): Stretch, more: i64| (from - start).max(end - to) + more;
        let needed = beyond(with_runs(given, &triggers, reach), reach + grouping.window_ms())
            .max(beyond(given, if has_opening { chatter + 2 * reach } else { 0 }));
        if needed <= margin {
            events.retain(is_given);
            return Ok(Regrouped { from: changed.0, to: changed.1, events });
        }
        margin = (2 * margin).max(needed + 4 * reach);
    }
}

fn trigger_time(line: &Alarm) -> Option<i64> {
    line.signal().is_trigger().then_some(line.time.millis)
}

/// From its first trigger to its last.
fn span(event: &Event) -> Stretch {
    let mut triggers = event.alarms.iter().filter_map(trigger_time);
    let first = triggers.next().unwrap_or(event.time.millis);
    (first, triggers.next_back().unwrap_or(first))
}

fn meets(a: Stretch, b: Stretch, gap: i64) -> bool {
    a.0 <= b.1 + gap && a.1 >= b.0 - gap
}

fn hull(a: Stretch, b: Stretch) -> Stretch {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Takes in each of the spans, which are in order, that a chain of them no more than `gap` apart leads to.
fn with_chain(stretch: Stretch, spans: impl DoubleEndedIterator<Item = Stretch> + Clone, gap: i64) -> Stretch {
    let take_in = |stretch, span| if meets(span, stretch, gap) { hull(stretch, span) } else { stretch };
    spans.clone().rfold(spans.fold(stretch, take_in), take_in)
}

/// Widened over the runs of triggers that it touches. Past the longest run, one run has no bearing on another.
fn with_runs(stretch: Stretch, triggers: &[i64], reach: i64) -> Stretch {
    let times = triggers.iter().map(|&time| (time, time));
    with_chain(stretch, times.filter(|&time| meets(time, stretch, LONGEST_RUN_MS + reach)), reach)
}

/// Widened over those events, and the openings that could be one chatter with theirs. Also says whether they have any.
fn with_chatter<'a>(
    mut stretch: Stretch,
    those: impl Iterator<Item = &'a Event>,
    all: &[Event],
    gap: i64,
) -> (Stretch, bool) {
    let mut opened = FxHashSet::default();
    for event in those {
        stretch = hull(stretch, span(event));
        opened.extend(event.breakers.iter().map(|breaker| (breaker.as_str(), day(event))));
    }
    let has_opened = |event: &Event| event.breakers.iter().any(|breaker| opened.contains(&(breaker, day(event))));
    let spans: Vec<Stretch> = all.iter().filter(|event| has_opened(event) && is_bare(event)).map(span).collect();
    (with_chain(stretch, spans.into_iter(), gap), !opened.is_empty())
}
