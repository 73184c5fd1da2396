//! The paper's three clusters around a fault, and the equipment that fails most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Case, Filter};
use crate::alarm::Time;
use crate::event::EventId;
use crate::graph::{Graph, Id, Kind};
use crate::text::{Phrases, fold_name};

/// The most in each cluster.
const LISTED: usize = 10;
/// How many of the likest cases the handling is drawn from.
const CONSULTED: usize = 50;
/// Less alike than this is not alike.
const ALIKE: f32 = 0.35;

pub struct Clusters<'a> {
    /// This equipment's earlier faults.
    pub same: Vec<Ranked<'a>>,
    /// Earlier faults of like equipment with like phenomena.
    pub alike: Vec<Ranked<'a>>,
    /// How the cases of both were handled.
    pub handling: Vec<Handling>,
}

pub struct Ranked<'a> {
    pub case: &'a Case,
    /// From 0 to 1: the phenomena in common, protection counting most, and the type.
    pub score: f32,
    pub same_type: bool,
    pub shared: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handling {
    pub cause: String,
    pub handling: String,
    pub count: usize,
    /// How many of those were on this same equipment.
    pub here: usize,
    /// The likest case that was handled so.
    pub example: EventId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WeakPoint {
    pub equipment: Id,
    pub faults: usize,
    /// Those that did not reclose.
    pub lasting: usize,
    pub last: Time,
    /// The commonest.
    pub cause: Option<String>,
}

impl Graph {
    /// Each cluster has the likest first and, among equals, those with a known cause and then the latest.
    pub fn clusters(&self, case: &Case) -> Clusters<'_> {
        let weight = |id: &Id| if self[*id].kind == Kind::Protection { 3.0 } else { 1.0 };
        let total: f32 = case.phenomena.iter().map(weight).sum();
        let mut shown = vec![false; self.entities.len()];
        case.phenomena.iter().for_each(|id| shown[id.index()] = true);
        let score = |other: &Case| {
            let (shared, theirs) = other.phenomena.iter().fold((0.0, 0.0), |(shared, theirs), id| {
                (shared + if shown[id.index()] { weight(id) } else { 0.0 }, theirs + weight(id))
            });
            0.6 * shared / f32::max(total + theirs - shared, 1.0) + if other.kind == case.kind { 0.4 } else { 0.0 }
        };
        let far = self.far_end(case).map(|far| far.id);
        let past =
            self.cases.faults().rev().filter(|other| other.time.millis < case.time.millis && Some(other.id) != far);
        let like = past.filter(|other| self[other.equipment].kind == self[case.equipment].kind);
        // The worst of each is on top. Few cases can displace it, and only those need their signals read.
        let mut best: [BinaryHeap<_>; 3] = Default::default();
        for other in like {
            let (is_same, is_closed) = (other.equipment == case.equipment, other.closing.is_some());
            let order = |score: f32| (Reverse(((score * 20.0).round() as u8, is_closed, other.time.millis)), other.id);
            let at_best = order(if other.kind == case.kind { 1.0 } else { 0.6 });
            for (cluster, most) in
                [(usize::from(!is_same), LISTED)].into_iter().chain(is_closed.then_some((2, CONSULTED)))
            {
                let heap = &mut best[cluster];
                let has_room = heap.len() < most || heap.peek().is_some_and(|&worst| at_best < worst);
                if let Some(score) = has_room.then(|| score(other)).filter(|&score| is_same || score >= ALIKE) {
                    heap.push(order(score));
                    if heap.len() > most {
                        heap.pop();
                    }
                }
            }
        }
        let [same, alike, closed] = best.map(|best| {
            let ranked = |other| {
                let mut shared: Vec<Id> = shared(other, &shown);
                shared.sort_by_key(|&id| self[id].kind);
                Ranked { case: other, score: score(other), same_type: other.kind == case.kind, shared }
            };
            best.into_sorted_vec().into_iter().filter_map(|(_, id)| self.case(id)).map(ranked).collect::<Vec<_>>()
        });
        Clusters { same, alike, handling: handling(case, &closed) }
    }

    /// Why a case is in its cluster.
    pub fn reason(&self, ranked: &Ranked, phrases: &Phrases) -> String {
        let names: Vec<&str> = ranked.shared.iter().take(3).map(|&id| self[id].name.as_str()).collect();
        let shared = phrases.fill("case.shared", &[("names", &names.join(phrases.lang.pick("、", ", ")))]);
        let reasons = [ranked.same_type.then(|| phrases.get("case.same-type")), (!names.is_empty()).then_some(&shared)];
        let reasons: Vec<&str> = reasons.into_iter().flatten().collect();
        let reasons = if reasons.is_empty() {
            phrases.get("case.same-equipment").to_owned()
        } else {
            reasons.join(phrases.lang.pick("；", "; "))
        };
        phrases.fill("case.reason", &[("percent", &(ranked.score * 100.0).round()), ("reasons", &reasons)])
    }

    /// The equipment with the most faults, one that lasted counting double. A fault seen at both ends of a line counts once.
    pub fn weak_points(&self, filter: &Filter, limit: usize) -> Vec<WeakPoint> {
        let mut by_equipment: FxHashMap<Id, Vec<&Case>> = FxHashMap::default();
        let faults = Filter { faults_only: true, ..filter.clone() };
        for case in self.matching(&faults).filter(|case| case.time.is_known()) {
            by_equipment.entry(case.equipment).or_default().push(case);
        }
        let weak_point = |(equipment, mut cases): (Id, Vec<&Case>)| {
            cases.sort_unstable_by_key(|case| case.time.millis);
            let mut causes: Vec<Id> = cases.iter().filter_map(|case| case.cause).collect();
            causes.sort_unstable();
            let cause = causes.chunk_by(Id::eq).max_by_key(|same| same.len()).map(|same| self[same[0]].name.clone());
            cases.dedup_by(|b, a| a.station != b.station && b.time.millis - a.time.millis <= super::FAR_END_MS);
            let lasting = cases.iter().filter(|case| case.lasts()).count();
            WeakPoint { equipment, faults: cases.len(), lasting, last: cases[cases.len() - 1].time, cause }
        };
        let mut points: Vec<WeakPoint> = by_equipment.into_iter().map(weak_point).collect();
        points.sort_unstable_by_key(|point| (Reverse((point.faults + point.lasting, point.last)), point.equipment));
        points.truncate(limit);
        points
    }
}

fn shared(case: &Case, shown: &[bool]) -> Vec<Id> {
    case.phenomena.iter().copied().filter(|id| shown[id.index()]).collect()
}

/// Each different cause and handling, by the sum of its cases' scores. Those of the same equipment count double.
fn handling(case: &Case, closed: &[Ranked]) -> Vec<Handling> {
    let mut ways: Vec<(String, f32, Handling)> = Vec::new();
    for (ranked, closing) in closed.iter().filter_map(|ranked| Some((ranked, ranked.case.closing.as_ref()?))) {
        let key = fold_name(&closing.cause) + " " + &fold_name(&closing.handling);
        let at = ways.iter().position(|(known, ..)| *known == key).unwrap_or_else(|| {
            let (cause, handling) = (closing.cause.clone(), closing.handling.clone());
            ways.push((key, 0.0, Handling { cause, handling, count: 0, here: 0, example: ranked.case.id }));
            ways.len() - 1
        });
        let ((_, weight, way), here) = (&mut ways[at], ranked.case.equipment == case.equipment);
        *weight += ranked.score * if here { 2.0 } else { 1.0 };
        way.count += 1;
        way.here += usize::from(here);
    }
    ways.sort_by(|a, b| b.1.total_cmp(&a.1));
    ways.into_iter()
        .map(|(.., way)| way)
        .filter(|way| !(way.cause.is_empty() && way.handling.is_empty()))
        .take(LISTED)
        .collect()
}
