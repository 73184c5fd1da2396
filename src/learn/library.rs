//! Chooses which of a site's samples to believe, and which of those to hold out.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Names;
use super::sample::{Labeller, Sample};
use super::syllabus::causes;
use crate::alarm::{Bay, Equipment, Glossary, Lexicon};
use crate::event::{Event, EventType, Rules};

/// More decisions than this that agree are no slip.
const MOST_SLIPS: usize = 2;
/// One kind of evidence in this many is held out.
const HELD_OUT_ONE_IN: u64 = 6;

pub struct Labelled<'a> {
    pub sample: &'a Sample,
    pub event: Event,
    pub held_out: bool,
}

impl<'a> Labelled<'a> {
    /// None where it calls a trip routine. A person may call one trip a test, but the network must not learn to.
    pub fn read(sample: &'a Sample, lexicon: &Lexicon, rules: &Rules) -> Option<Self> {
        let (event, kind) = (sample.event(lexicon)?, &sample.kind);
        let silences = kind.is_routine() && event.proves_trip() && rules.decide(&event).as_ref() != Some(kind);
        (!silences).then(|| Self { sample, held_out: is_held_out(&event), event })
    }

    /// The same for the labels that a person gave to a group at one stroke.
    pub fn decision(&self) -> (i64, u64) {
        let Sample { labelled_by, was, when, .. } = self.sample;
        let is_reviewed = *labelled_by == Labeller::Person && was.is_some();
        (when.millis, if is_reviewed { self.event.pattern() } else { self.sample.id().0 })
    }
}

/// The samples that are fit to learn from or to score on. No model's glossary has a say in that.
pub fn prepare<'a>(samples: &'a [Sample], lexicon: &Lexicon, rules: &Rules) -> Vec<Labelled<'a>> {
    let lexicon = lexicon.with_glossary(Glossary::default());
    let labelled = samples.iter().filter_map(|sample| Labelled::read(sample, &lexicon, rules));
    let mut labelled: Vec<Labelled> = labelled.collect();
    drop_outvoted(&mut labelled);
    drop_slips(&mut labelled, rules);
    // The only samples of a type, or of an unknown wording or name of plant in it, are worth more as lessons than as a test.
    let lessons = |one: &Labelled| -> Vec<(EventType, String)> {
        let plant =
            one.event.unexplained_bay().filter(|_| one.sample.kind.plant().is_some()).and_then(Bay::name_ending);
        let causes = causes(&one.event, &Names::default()).into_iter().chain(plant).chain([String::new()]);
        causes.map(|cause| (one.sample.kind.clone(), cause)).collect()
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
    unseen.map(|one| one.sample.clone()).collect()
}

/// Goes by the set of wordings, so that copies of an event fall on one side, and on the same side in every run.
pub(super) fn is_held_out(event: &Event) -> bool {
    wordings(event).is_multiple_of(HELD_OUT_ONE_IN)
}

pub(super) fn wordings(event: &Event) -> u64 {
    let wordings: BTreeSet<&str> = event.alarms.iter().map(|alarm| alarm.signal().wording.as_str()).collect();
    xxh3_64(Vec::from_iter(wordings).join("\n").as_bytes())
}

/// Among events of one pattern, a label goes if a higher-ranking labeller, or twice as many of its own rank, differ.
pub(super) fn drop_outvoted(labelled: &mut Vec<Labelled>) {
    let mut votes: FxHashMap<u64, BTreeMap<EventType, (Labeller, usize)>> = FxHashMap::default();
    for one in labelled.iter() {
        let vote = votes
            .entry(one.event.pattern())
            .or_default()
            .entry(one.sample.kind.clone())
            .or_insert((one.sample.labelled_by, 0));
        *vote = if one.sample.labelled_by == vote.0 {
            (one.sample.labelled_by, vote.1 + 1)
        } else {
            (*vote).max((one.sample.labelled_by, 1))
        };
    }
    labelled.retain(|one| {
        let votes = &votes[&one.event.pattern()];
        let (rank, count) = votes[&one.sample.kind];
        votes.values().all(|&other| other < (rank, 2 * count))
    });
}

/// A decision or two that give named equipment a type that it cannot have, and that other labels use rightly.
fn drop_slips(labelled: &mut Vec<Labelled>, rules: &Rules) {
    let fits = |Labelled { sample, event, .. }: &Labelled| {
        // The rules give a bus fault to any equipment, as it opens them all.
        let is_one_feeder =
            sample.kind == EventType::BusFault && event.kind == Equipment::Line && event.breakers.len() == 1;
        // By its breaker: an unknown signal of a bus can make a transformer's trip look like the bus's.
        let is_named =
            event.kind != Equipment::Unknown && event.has_opened(event.kind) && event.unexplained_bay().is_none();
        !is_named || rules.can_befall(event, &sample.kind) && !is_one_feeder
    };
    let (mut used, mut decisions) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for one @ Labelled { sample, event, .. } in labelled.iter() {
        if !fits(one) {
            decisions.entry((&sample.kind, event.kind)).or_default().insert(one.decision());
        } else if rules.can_befall(event, &sample.kind) {
            used.insert(&sample.kind);
        }
    }
    decisions.retain(|(kind, _), decisions| decisions.len() <= MOST_SLIPS && used.contains(kind));
    let slips = BTreeSet::from_iter(decisions.into_keys().map(|(kind, equipment)| (kind.clone(), equipment)));
    labelled.retain(|one| !slips.contains(&(one.sample.kind.clone(), one.event.kind)) || fits(one));
}
