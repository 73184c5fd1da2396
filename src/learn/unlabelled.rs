//! Lessons that nobody labelled. They keep a few labels from teaching the network more than they show.

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{Labelled, is_held_out};
use crate::alarm::{Alarm, Role, Signal};
use crate::event::{Event, EventType, Fact, Rules};

const MOST_OF_A_PATTERN: usize = 4;
const MOST_LINE_FAULTS: usize = 600;

/// Line faults in the site's jargon, with the types that their breakers' movements give them by the rules. Without these,
/// a protection that happens to be labelled only in failed recloses would come to mean one.
pub(super) fn line_faults(
    events: impl Iterator<Item = Event>,
    library: &[Labelled],
    rules: &Rules,
) -> Vec<(Event, EventType)> {
    let is_cause = |signal: &&Signal| signal.is_trip() || signal.acts(Role::Unknown);
    let is_disputed =
        |one: &&Labelled| rules.decide(&one.event).is_some_and(|kind| kind.is_line_fault() && kind != one.sample.kind);
    let disputed =
        library.iter().filter(is_disputed).flat_map(|one| &one.event.alarms).map(Alarm::signal).filter(is_cause);
    let disputed: FxHashSet<&String> = disputed.map(|signal| &signal.wording).collect();
    let mut taken: FxHashMap<u64, usize> = library.iter().map(|one| (one.event.pattern(), MOST_OF_A_PATTERN)).collect();
    let lessons = events.filter_map(|event| {
        let kind = rules.decide(&event).filter(EventType::is_line_fault)?;
        let signals = || event.alarms.iter().map(Alarm::signal);
        let is_of_use = signals().any(|signal| signal.guessed) && !is_held_out(&event);
        let is_sure = event.unexplained_bay().is_none() && !signals().any(|signal| disputed.contains(&signal.wording));
        let taken = taken.entry(event.pattern()).or_default();
        (is_of_use && is_sure && *taken < MOST_OF_A_PATTERN).then(|| *taken += 1)?;
        Some((event, kind))
    });
    lessons.take(MOST_LINE_FAULTS).collect()
}

/// Openings with only a bystander beside them: an unknown wording that mostly comes in faults that other signals settle.
/// With no switching in the library, and no history to show what it is, the network would blame it for any opening.
pub(super) fn unexplained(library: &[Labelled], rules: &Rules) -> Vec<Event> {
    let is_unknown = |line: &&Alarm| line.signal().acts(Role::Unknown);
    let (mut votes, mut routine) = (FxHashMap::<&str, i64>::default(), FxHashSet::default());
    for Labelled { sample, event, .. } in library {
        let vote =
            if event.shows(Fact::AnyProtection) && rules.decide(event).as_ref() == Some(&sample.kind) { 1 } else { -1 };
        for wording in event.alarms.iter().filter(is_unknown).map(|line| line.signal().wording.as_str()) {
            *votes.entry(wording).or_default() += vote;
            routine.extend(sample.kind.is_routine().then_some(wording));
        }
    }
    let mut events = Vec::new();
    for Labelled { event, .. } in library.iter().filter(|one| !one.held_out) {
        let Some(opening) = event.alarms.iter().position(|line| line.signal().is_opening()) else { continue };
        for line in event.alarms[..opening].iter().filter(is_unknown) {
            let wording = line.signal().wording.as_str();
            if votes[wording] > 0 && !routine.contains(wording) {
                events.extend(Event::from_lines(vec![line.clone(), event.alarms[opening].clone()]));
            }
        }
    }
    events
}
