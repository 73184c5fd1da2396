//! What the graph learns from alarms: stations, equipment, their signals, and where the switches stand.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Graph, Id, Kind, Position, Relation, SwitchState, spelling};
use crate::alarm::{Alarm, Bay, Equipment, Point, Role, Side, Signal, State};

/// Lines that carry a measured value are all different, so the points remembered are bounded.
const POINTS: usize = 200_000;

const SIDES: [(Side, &str); 3] = [(Side::High, "高压侧"), (Side::Middle, "中压侧"), (Side::Low, "低压侧")];

/// The side that `Graph::breaker` put into the name of a transformer's breaker.
pub(super) fn side_in(name: &str) -> Bay {
    let side = SIDES.into_iter().find(|(side, zh)| name.contains(zh) || name.contains(&format!(" {} ", side.letters())));
    Bay { side: side.map(|(side, _)| side), kv: spelling::voltage(name).map(|kv| kv as u16), ..Bay::default() }
}

impl Graph {
    /// Gives the switch whose position the alarm reports, if any.
    pub fn observe(&mut self, alarm: &Alarm) -> Option<Id> {
        let point = &*alarm.point;
        let hash = FxBuildHasher.hash_one((&point.station_key, &point.text, point.signal.role));
        let switch = self.points.get(&hash).copied().unwrap_or_else(|| {
            if self.points.len() >= POINTS {
                self.points.clear();
            }
            let switch = self.learn(point);
            self.points.insert(hash, switch);
            switch
        });
        let Signal { state, under_test: tagged, .. } = point.signal;
        let moved = matches!(state, State::Open | State::Closed | State::NotOpen) && alarm.time.is_known();
        if let Some(switch) = switch.filter(|_| moved) {
            let closed_at = (state == State::Closed).then_some(alarm.time.millis);
            self.report_position(switch, Position { state, since: alarm.time, tagged, closed_at });
        }
        switch
    }

    pub fn state(&self, id: Id) -> Option<SwitchState> {
        self[id].state()
    }

    /// An older report never replaces a newer one.
    pub(super) fn report_position(&mut self, switch: Id, report: Position) {
        let known = self[switch].position;
        let closed_at = report.closed_at.max(known.and_then(|known| known.closed_at));
        let position = match known {
            Some(known) if known.since.millis > report.since.millis => known,
            Some(known) if known.state == State::Closed && report.state == State::NotOpen => known,
            _ => report,
        };
        let position = Position { closed_at, ..position };
        if known != Some(position) {
            self.edit(switch).position = Some(position);
            if let Some(network) = self.network.get_mut() {
                network.set_closed(switch, position.state != State::Open);
            }
        }
    }

    /// Adds what a point names, and gives the switch whose position it reports.
    fn learn(&mut self, point: &Point) -> Option<Id> {
        let Signal { bay, role, .. } = &point.signal;
        if point.station_key.is_empty() {
            return None;
        }
        let station = self.station_keyed(&point.station_key);
        let station = station.unwrap_or_else(|| self.ensure(Kind::Station, &point.station, None));
        if *role == Role::Isolator {
            return self.isolator(station, &point.text);
        }
        if *role == Role::Breaker
            && let Some(breaker) = self.unnumbered_switch(station, &point.text, Kind::switches_load)
        {
            return Some(breaker);
        }
        let (equipment, breaker) = self.bay(station, bay, *role == Role::Breaker);
        if *role == Role::Breaker {
            return breaker;
        }
        let signal = self.signal(&point.signal)?;
        let relation = if role.trips() { Relation::ProtectedBy } else { Relation::Raises };
        self.relate(equipment.or(breaker).unwrap_or(station), relation, signal, None);
        None
    }

    pub(super) fn signal(&mut self, signal: &Signal) -> Option<Id> {
        let kind = if signal.role.trips() { Kind::Protection } else { Kind::Signal };
        (!signal.wording.is_empty()).then(|| self.ensure(kind, &signal.wording, None))
    }

    /// A bay's equipment and its breaker. Other signals carry numbers that are no breaker's, so only a position makes one.
    fn bay(&mut self, station: Id, bay: &Bay, is_position: bool) -> (Option<Id>, Option<Id>) {
        let kv = bay.kv.map(f32::from);
        let known = (!bay.breaker.is_empty()).then(|| self.known_breaker(station, &bay.name, &bay.breaker)).flatten();
        let kind = Kind::of_equipment(bay.kind).filter(|_| !bay.key.is_empty());
        let equipment = kind.map(|kind| self.equipment(station, kind, &bay.name, kv, known));
        let breaker = known.or_else(|| (is_position && !bay.is_empty()).then(|| self.breaker(station, equipment, bay)));
        if let Some((breaker, equipment)) = breaker.zip(equipment)
            && self[equipment].kind != Kind::Bus
            && self.equipment_of(breaker).is_none()
        {
            self.relate(breaker, Relation::Switches, equipment, None);
        }
        (equipment, breaker)
    }

    /// The equipment of that name. Where the model calls a breaker's equipment something else, the name becomes its alias.
    pub(super) fn equipment(
        &mut self,
        station: Id,
        kind: Kind,
        name: &str,
        kv: Option<f32>,
        breaker: Option<Id>,
    ) -> Id {
        let kv = kv.or_else(|| self[breaker.filter(|_| kind == Kind::Bus)?].kv);
        let modelled = breaker.and_then(|breaker| self.bay_equipment(breaker)).filter(|&id| self[id].kind == kind);
        match modelled.filter(|_| self.resolve(kind, name, Some(station), kv, |_| true).is_none()) {
            Some(id) => {
                self.add_alias(id, name);
                id
            }
            None => self.ensure_at(kind, name, Some(station), kv),
        }
    }

    pub(super) fn known_breaker(&self, station: Id, bay: &str, number: &str) -> Option<Id> {
        let named = |name: String| self.get(Kind::Breaker, &name, Some(station));
        named(format!("{bay} {number}开关")).or_else(|| named(number.to_owned()))
    }

    /// The bay's breaker, made if it is new. One without a number goes by its equipment and, for a transformer, its side.
    pub(super) fn breaker(&mut self, station: Id, equipment: Option<Id>, bay: &Bay) -> Id {
        let sided = bay.breaker.is_empty() && bay.kind == Equipment::Transformer;
        let known = match equipment {
            Some(transformer) if sided => self.breaker_on_side(transformer, bay),
            _ => (!bay.breaker.is_empty()).then(|| self.known_breaker(station, &bay.name, &bay.breaker)).flatten(),
        };
        let sole = || self.sole_breaker(equipment.filter(|_| !sided)?, station, &spelling::key(&bay.breaker));
        known.or_else(sole).unwrap_or_else(|| {
            let english = self[station].name.is_ascii();
            let side = match (bay.side.filter(|_| sided), bay.kv.filter(|_| sided)) {
                (Some(side), _) if english => format!(" {}", side.letters()),
                (Some(side), _) => SIDES[side as usize].1.to_owned(),
                (None, Some(kv)) => {
                    if english {
                        format!(" {kv}kV")
                    } else {
                        format!("{kv}kV侧")
                    }
                }
                (None, None) => String::new(),
            };
            let name = if bay.breaker.is_empty() { format!("{}{side}", bay.name) } else { bay.breaker.clone() };
            let word = if Kind::of_name(&name) == Some(Kind::Breaker) {
                ""
            } else if english {
                " breaker"
            } else {
                "开关"
            };
            self.ensure(Kind::Breaker, &(name + word), Some(station))
        })
    }

    /// The equipment's only breaker in that station, unless both it and `key` have numbers, which then differ.
    pub(super) fn sole_breaker(&self, equipment: Id, station: Id, key: &str) -> Option<Id> {
        let mut breakers = self.breakers_of(equipment);
        breakers.retain(|&id| self[id].station == Some(station));
        let [breaker] = breakers[..] else { return None };
        let unnumbered = self[breaker].wiring.is_some() && spelling::numbered(&self[breaker].key).is_none();
        (unnumbered || spelling::numbered(key).is_none()).then_some(breaker)
    }

    /// The modelled switch without a number whose whole name is in the text.
    fn unnumbered_switch(&self, station: Id, text: &str, admit: fn(Kind) -> bool) -> Option<Id> {
        let text = spelling::key(text);
        let switches =
            self.members(station).iter().copied().filter(|&id| admit(self[id].kind) && self[id].wiring.is_some());
        let whole = |key: &str| {
            text.match_indices(key).any(|(at, _)| !text[at + key.len()..].starts_with(|c: char| c.is_ascii_digit()))
        };
        let named =
            switches.filter(|&id| spelling::numbered(&self[id].key).is_none() && self[id].key.chars().count() > 2);
        named.filter(|&id| whole(&self[id].key)).max_by_key(|&id| self[id].key.len())
    }

    fn isolator(&mut self, station: Id, text: &str) -> Option<Id> {
        if let Some(id) = self.unnumbered_switch(station, text, |kind| kind.is_switch() && !kind.switches_load()) {
            return Some(id);
        }
        let key = spelling::key(text);
        let words = [
            ("地刀", Kind::EarthSwitch, "接地刀闸", "earth switch"),
            ("刀闸", Kind::Disconnector, "刀闸", "disconnector"),
        ];
        let (at, (word, kind, zh, en)) = words.into_iter().find_map(|word| Some((key.find(word.0)?, word)))?;
        let end = key.len() - key[at + word.len()..].trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let (before, number) = spelling::numbered(&key[..end])?;
        let name = if text.is_ascii() { format!("{number} {en}") } else { format!("{number}{zh}") };
        // Some logs call an earth switch plain 刀闸.
        let known = [kind, Kind::EarthSwitch]
            .into_iter()
            .find_map(|kind| self.get(kind, &format!("{before}{name}"), Some(station)));
        Some(known.unwrap_or_else(|| self.ensure(kind, &name, Some(station))))
    }
}
