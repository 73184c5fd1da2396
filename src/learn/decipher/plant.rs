//! Finds the words by which a site names a kind of plant, from the labels on a few of its faults.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use crate::alarm::{Equipment, Glossary};

/// One bay of unknown kind, in one event.
struct Named<'a> {
    name: String,
    /// The words beside its unit's number, if it has one.
    unit: Option<String>,
    case: &'a Case,
}

pub fn guess(cases: &[Case]) -> BTreeMap<String, Equipment> {
    let named = cases.iter().filter_map(|case| {
        let bay = case.event.unexplained_bay()?;
        Some(Named { name: bay.bare_name(), unit: bay.name_ending().filter(|_| bay.is_numbered()), case })
    });
    let named: Vec<Named> = named.filter(|one| !one.name.is_empty()).collect();
    let alike = |words| named.iter().filter(move |one| Glossary::is_end_of(&one.name, words));
    let labelled = named.iter().filter_map(|one| Some((one.name.as_str(), one.unit.as_deref(), label(one)?)));
    let mut plant = BTreeMap::new();
    // A feeder needs no entry.
    for (name, unit, kind) in BTreeSet::from_iter(labelled.filter(|(.., kind)| *kind != Equipment::Line)) {
        let is_one_kind = |words| {
            let labels = || alike(words).filter_map(label);
            let recloses = alike(words).filter(|one| one.case.event.has_reclosed()).count();
            5 * labels().filter(|other| *other == kind).count() >= 4 * labels().count()
                && 20 * recloses <= alike(words).count()
        };
        let shortest = |from_front| ends(name, from_front).into_iter().find(|words| is_one_kind(words));
        // Chinese says the kind last. English may say it first, and then more names begin with it than end alike.
        let names = |&words: &_| BTreeSet::from_iter(alike(words).map(|one| &one.name)).len();
        let either = [name.is_ascii().then(|| shortest(true)).flatten(), shortest(false)].into_iter().flatten();
        let shortest = unit.filter(|words| is_one_kind(words)).or_else(|| either.max_by_key(names));
        plant.extend(shortest.map(|words| (words.to_owned(), kind)));
    }
    plant
}

fn label(named: &Named) -> Option<Equipment> {
    match named.case.label.as_ref()? {
        label if label.is_line_fault() => Some(Equipment::Line),
        label => label.plant(),
    }
}

/// Its beginnings or its endings, from one English word or two Chinese characters to the whole.
fn ends(name: &str, from_front: bool) -> Vec<&str> {
    let mut ends: Vec<&str> = crate::alarm::endings(name).collect();
    if from_front {
        ends = ends.into_iter().map(|ending| name[..name.len() - ending.len()].trim_end()).collect();
        ends.retain(|words| words.chars().nth(1).is_some());
    } else {
        ends.reverse();
    }
    ends.push(name);
    ends
}
