//! Lessons that nobody labelled. They keep a few labels from teaching the network more than they show.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{Labelled, wordings};
use crate::alarm::{Alarm, Role, Signal};
use crate::event::{Event, EventType, Fact, Rules};

const MOST_OF_A_TYPE: usize = 200;

/// The site's line faults, with the types that their breakers' movements give them by the rules. Without these,
/// a protection that happens to be labelled only in failed recloses would come to mean one.
pub(super) fn line_faults(
    events: impl Iterator<Item = Event>,
    library: &[Labelled],
    rules: &Rules,
) -> Vec<(Event, EventType)> {
    let disputed = disputed_wordings(library, rules);
    let tested: FxHashSet<u64> = library.iter().filter(|one| one.held_out).map(|one| wordings(&one.event)).collect();
    let corrected = library.iter().filter(|one| rules.decide(&one.event).as_ref() != Some(&one.sample.kind));
    let corrected: FxHashSet<u64> = corrected.map(|one| one.event.pattern()).collect();
    let mut taken = BTreeMap::<EventType, usize>::new();
    let lessons = events.filter_map(|event| {
        let kind = rules.decide(&event).filter(EventType::is_line_fault)?;
        let signals = || event.alarms.iter().map(Alarm::signal);
        let is_free = !tested.contains(&wordings(&event)) && !corrected.contains(&event.pattern());
        let is_sure = event.unexplained_bay().is_none() && !signals().any(|signal| disputed.contains(&*signal.wording));
        let taken = taken.entry(kind.clone()).or_default();
        (is_free && is_sure && *taken < MOST_OF_A_TYPE).then(|| *taken += 1)?;
        Some((event, kind))
    });
    lessons.collect()
}

/// Those with which people differ from the rules on a line fault at least as often as they agree.
fn disputed_wordings<'a>(library: &'a [Labelled], rules: &Rules) -> FxHashSet<&'a str> {
    let mut decisions = FxHashMap::<&str, [FxHashSet<(i64, u64)>; 2]>::default();
    for one @ Labelled { sample, event, .. } in library {
        let Some(kind) = rules.decide(event).filter(EventType::is_line_fault) else { continue };
        let decision = one.decision();
        // What opened the breaker has no bearing on how the reclose went.
        let leads = |signal: &Signal| {
            let mut first = event.alarms.iter().map(Alarm::signal).take_while(|signal| !signal.is_opening());
            first.any(|first| first.wording == signal.wording)
        };
        let is_excused = |signal: &Signal| kind != sample.kind && sample.kind.is_line_fault() && leads(signal);
        let causes = event.alarms.iter().map(Alarm::signal).filter(|it| it.is_trip() || it.acts(Role::Unknown));
        for signal in causes.filter(|signal| !is_excused(signal)) {
            decisions.entry(&signal.wording).or_default()[usize::from(kind == sample.kind)].insert(decision);
        }
    }
    decisions
        .into_iter()
        .filter(|(_, [differ, agree])| differ.len() >= agree.len())
        .map(|(wording, _)| wording)
        .collect()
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
