//! Works out which lines are about the same bay, when one names 滨河线, another 124, and a third both.

use rustc_hash::FxHashMap;

use super::Topology;
use super::episode::MOST_COMPARED;
use crate::alarm::{Alarm, Bay, Equipment, Role};
use crate::text::fold_name;

#[derive(Default)]
pub struct Bays {
    pub all: Vec<Bay>,
    /// Each line's place in `all`; none for a line about the whole station.
    pub of_line: Vec<Option<usize>>,
    by_key: FxHashMap<String, Vec<usize>>,
    by_kind: FxHashMap<Equipment, Vec<usize>>,
}

impl Bays {
    pub fn resolve(lines: &[Alarm], grid: &dyn Topology) -> Self {
        let mut bays = Self { of_line: vec![None; lines.len()], ..Self::default() };
        let mut by_breaker: FxHashMap<&str, usize> = FxHashMap::default();
        let mut order: Vec<usize> = (0..lines.len()).filter(|&at| !lines[at].signal().bay.is_empty()).collect();
        // The fullest names found the bays, and a breaker's own line is the best word on whose it is.
        order.sort_by_key(|&at| {
            let (signal, bay) = (lines[at].signal(), &lines[at].signal().bay);
            (bay.key.is_empty(), is_vague(bay), bay.breaker.is_empty(), signal.role != Role::Breaker, bay.kv.is_none())
        });
        for at in order {
            let (point, bay) = (&lines[at].point, &lines[at].signal().bay);
            let numbered = by_breaker.get(bay.breaker.as_str()).copied();
            // 滨河线 and 滨河甲线 with one number are one bay.
            let is_akin = |known: &Bay| {
                matches!(known.kind, Equipment::Line | Equipment::Unknown)
                    && known.key.chars().next() == bay.key.chars().next()
            };
            let known =
                numbered.filter(|&at| is_vague(bay) || bay.kind == Equipment::Unknown || is_akin(&bays.all[at]));
            let place = known.or_else(|| bays.named(bay, numbered)).unwrap_or_else(|| {
                let modelled = bay.key.is_empty().then(|| grid.bay_of(&point.station_key, &bay.breaker)).flatten();
                let bay =
                    modelled.map_or_else(|| bay.clone(), |modelled| Bay { breaker: bay.breaker.clone(), ..modelled });
                bays.named(&bay, None).unwrap_or_else(|| {
                    bays.all.push(bay);
                    bays.index(bays.all.len() - 1)
                })
            });
            bays.learn(place, bay);
            // Bus protection may name the breakers that it trips, which are not its own.
            let is_own = point.signal.role != Role::Isolator && bays.all[place].kind != Equipment::Bus;
            if !bay.breaker.is_empty() && is_own {
                by_breaker.entry(&bay.breaker).or_insert(place);
            }
            bays.of_line[at] = Some(place);
        }
        bays.place_by_mention(lines);
        bays
    }

    fn index(&mut self, place: usize) -> usize {
        self.by_key.entry(self.all[place].key.clone()).or_default().push(place);
        self.by_kind.entry(self.all[place].kind).or_default().push(place);
        place
    }

    /// The one bay that this name can mean.
    fn named(&self, bay: &Bay, numbered: Option<usize>) -> Option<usize> {
        if bay.key.is_empty() {
            return None;
        }
        let fits = |known: &Bay| {
            let same_name = known.key == bay.key || is_vague(bay) && known.kind == bay.kind;
            let same_breaker = known.breaker == bay.breaker || known.breaker.is_empty() || bay.breaker.is_empty();
            let is_wide = matches!(bay.kind, Equipment::Transformer | Equipment::Bus);
            // 电容器115 and 电容器116 are two banks, but a line may have two breakers.
            let is_distinct = !same_breaker && is_vague(bay) && !is_wide;
            let same_level = bay.kind == Equipment::Transformer || levels_agree(known.kv, bay.kv);
            same_name && same_level && !is_distinct
        };
        let alike = if is_vague(bay) { self.by_kind.get(&bay.kind) } else { self.by_key.get(&bay.key) };
        let mut found = alike.into_iter().flatten().copied().take(MOST_COMPARED).filter(|&at| fits(&self.all[at]));
        let exact = found.clone().find(|&at| self.all[at].key == bay.key);
        let same_kind = numbered.filter(|&at| self.all[at].kind == bay.kind && bay.kind != Equipment::Line);
        exact.or_else(|| found.next().filter(|_| found.next().is_none())).or(same_kind)
    }

    fn learn(&mut self, place: usize, bay: &Bay) {
        let known = &mut self.all[place];
        known.kv = known.kv.max(bay.kv);
        if known.breaker.is_empty() {
            known.breaker.clone_from(&bay.breaker);
        }
        if known.kind == Equipment::Unknown && bay.kind != Equipment::Unknown {
            known.kind = bay.kind;
            if !bay.name.is_empty() {
                (known.name, known.key) = (bay.name.clone(), bay.key.clone());
            }
            self.index(place);
        }
    }

    /// `Mill Lane overcurrent` has no mark of a name, but `Mill Lane CB` has shown that it is one.
    fn place_by_mention(&mut self, lines: &[Alarm]) {
        let is_named = |bay: &Bay| matches!(bay.kind, Equipment::Line | Equipment::Unknown) && bay.key.len() > 3;
        let named: Vec<(usize, &Bay)> =
            self.all.iter().enumerate().filter(|(_, bay)| is_named(bay)).take(MOST_COMPARED).collect();
        for (line, place) in lines.iter().zip(&mut self.of_line) {
            if place.is_none() && line.signal().partly_unknown {
                let text = fold_name(&line.point.text);
                let mentioned = named.iter().filter(|(_, bay)| text.contains(&bay.key));
                *place = mentioned.max_by_key(|(_, bay)| bay.key.len()).map(|(at, _)| *at);
            }
        }
    }
}

/// Whether it has no name, or only that of its kind: 主变, but not #1主变.
pub fn is_vague(bay: &Bay) -> bool {
    let kinds = ["transformer", "bus", "tie", "capacitor", "reactor", "generator", "earthing", "service"];
    bay.key.is_empty() || !matches!(bay.kind, Equipment::Line | Equipment::Unknown) && kinds.contains(&&*bay.key)
}

pub fn levels_agree(a: Option<u16>, b: Option<u16>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}
