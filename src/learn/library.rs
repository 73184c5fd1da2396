//! Chooses which of a site's samples to believe, and which of those to hold out.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Names;
use super::sample::{Labeller, Sample};
use super::syllabus::causes;
use crate::alarm::Lexicon;
use crate::event::{Event, EventType, Rules};

/// One kind of evidence in this many is held out.
const HELD_OUT_ONE_IN: u64 = 6;

pub struct Labelled {
    pub event: Event,
    pub kind: EventType,
    pub held_out: bool,
    by: Labeller,
}

/// The samples that are fit to learn from or to score on.
pub fn prepare(samples: &[Sample], lexicon: &Lexicon, rules: &Rules) -> Vec<Labelled> {
    let labelled = samples.iter().filter_map(|sample| {
        let (event, kind) = (sample.event(lexicon)?, sample.kind.clone());
        // A person may call one trip a test, but the network must not learn to.
        let silences = kind.is_routine() && event.proves_trip() && rules.decide(&event).as_ref() != Some(&kind);
        (!silences).then(|| Labelled { held_out: is_held_out(&event), event, kind, by: sample.labelled_by })
    });
    let mut labelled: Vec<Labelled> = labelled.collect();
    drop_outvoted(&mut labelled);
    // The only samples of a type, or of an unknown wording in it, are worth more as lessons than as a test.
    let lessons = |one: &Labelled| -> Vec<(EventType, String)> {
        let causes = causes(&one.event, &Names::default()).into_iter().chain([String::new()]);
        causes.map(|cause| (one.kind.clone(), cause)).collect()
    };
    let taught: BTreeSet<_> = labelled.iter().filter(|one| !one.held_out).flat_map(lessons).collect();
    let is_needed = |one: &&Labelled| one.held_out && !lessons(one).iter().all(|lesson| taught.contains(lesson));
    let needed: BTreeSet<u64> = labelled.iter().filter(is_needed).map(|one| wordings(&one.event)).collect();
    labelled.iter_mut().for_each(|one| one.held_out &= !needed.contains(&wordings(&one.event)));
    labelled
}

/// Those that retraining would not learn from.
pub fn held_out(samples: &[Sample], lexicon: &Lexicon, rules: &Rules) -> Vec<Sample> {
    let unseen = prepare(samples, lexicon, rules).into_iter().filter(|one| one.held_out);
    unseen.map(|one| Sample::new(&one.event, one.kind, one.by)).collect()
}

/// Goes by the set of wordings, so that copies of an event fall on one side, and on the same side in every run.
pub(super) fn is_held_out(event: &Event) -> bool {
    wordings(event).is_multiple_of(HELD_OUT_ONE_IN)
}

fn wordings(event: &Event) -> u64 {
    let wordings: BTreeSet<&str> = event.alarms.iter().map(|alarm| alarm.signal().wording.as_str()).collect();
    xxh3_64(Vec::from_iter(wordings).join("\n").as_bytes())
}

/// Among events of one pattern, a label goes if a higher-ranking labeller, or twice as many of its own rank, differ.
fn drop_outvoted(labelled: &mut Vec<Labelled>) {
    let mut votes: FxHashMap<u64, BTreeMap<EventType, (Labeller, usize)>> = FxHashMap::default();
    for one in labelled.iter() {
        let vote = votes.entry(one.event.pattern()).or_default().entry(one.kind.clone()).or_insert((one.by, 0));
        *vote = if one.by == vote.0 { (one.by, vote.1 + 1) } else { (*vote).max((one.by, 1)) };
    }
    labelled.retain(|one| {
        let votes = &votes[&one.event.pattern()];
        let (rank, count) = votes[&one.kind];
        votes.values().all(|&other| other < (rank, 2 * count))
    });
}
