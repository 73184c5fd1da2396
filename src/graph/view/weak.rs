//! Where the faults cluster: by equipment, by station and by cause.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Filter, Row, Shape, Writer};
use crate::graph::push::minute;
use crate::graph::{Case, Id};

const EQUIPMENT: usize = 20;
const OTHERS: usize = 10;

impl Writer<'_> {
    pub(super) fn weak_points(&mut self, since: Option<i64>) {
        let (graph, phrases) = (self.graph, self.phrases);
        let filter = Filter { since, faults_only: true, ..Filter::default() };
        let points = graph.weak_points(&filter, EQUIPMENT);
        let most = points.first().map_or(1, |point| point.faults + point.lasting);
        let rows = points.iter().map(|point| {
            let note = phrases.fill(
                "grid.weak",
                &[("faults", &point.faults), ("lasting", &point.lasting), ("time", &minute(point.last))],
            );
            let note = [note].into_iter().chain(point.cause.clone()).collect::<Vec<_>>().join(" · ");
            self.bar(point.equipment, point.faults + point.lasting, most, note)
        });
        self.section("grid.weak-equipment", rows.collect());
        self.tally("grid.weak-stations", &filter, |case| Some(case.station));
        self.tally("grid.weak-causes", &filter, |case| case.cause);
        self.page.title = phrases.get("grid.weak-points").to_owned();
    }

    fn tally(&mut self, heading: &str, filter: &Filter, of: fn(&Case) -> Option<Id>) {
        let mut counts: FxHashMap<Id, usize> = FxHashMap::default();
        self.graph.matching(filter).filter_map(of).for_each(|id| *counts.entry(id).or_default() += 1);
        let mut counts: Vec<(Id, usize)> = counts.into_iter().collect();
        counts.sort_unstable_by_key(|&(id, count)| (Reverse(count), id));
        let row = |&(id, count): &(Id, usize)| {
            self.bar(id, count, counts[0].1, self.phrases.fill("grid.count", &[("count", &count)]))
        };
        self.section(heading, counts.iter().take(OTHERS).map(row).collect());
    }

    fn bar(&self, id: Id, weight: usize, most: usize, note: String) -> Row {
        Row { shape: Shape::Bar(weight as f32 / most as f32), note, ..self.row(id, self.graph.label(id)) }
    }
}
