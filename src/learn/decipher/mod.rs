//! Works out what a site's jargon means from when it acts, and from a few labels.
//!
//! A wording that only ever comes just before its bay's breaker trips is a protection, whatever it says.

mod plant;
mod roles;
mod sighting;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::Sample;
use crate::alarm::{Alarm, Glossary, Lexicon};
use crate::event::{Event, EventType};

/// An event, as far as it is understood with no glossary.
struct Case {
    event: Event,
    label: Option<EventType>,
}

/// `lines` are the latest of the log, in events or not. `lexicon` has no glossary, so that no old guess confirms itself.
pub fn decipher(labelled: &[&Sample], latest: &[Sample], lines: &[Alarm], lexicon: &Lexicon) -> Glossary {
    let ids: FxHashSet<_> = labelled.iter().map(|sample| sample.id()).collect();
    let labelled = labelled.iter().map(|&sample| (sample, Some(sample.kind.clone())));
    let unlabelled = latest.iter().filter(|sample| !ids.contains(&sample.id()));
    let samples = labelled.chain(unlabelled.map(|sample| (sample, None)));
    let cases = samples.filter_map(|(sample, label)| Some(Case { event: sample.event(lexicon)?, label }));
    let cases: Vec<Case> = cases.filter(|case| case.event.time.is_known()).collect();
    Glossary { wordings: roles::guess(&cases, lines), plant: plant::guess(&cases) }
}
