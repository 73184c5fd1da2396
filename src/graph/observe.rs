//! What the graph learns from alarms: stations, equipment, their signals, and where the switches stand.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::link::may_be;
use super::{Condition, Graph, Id, Kind, Position, Relation, SwitchState, spelling};
use crate::alarm::{Alarm, Point, Role, Signal, State, around_reading};

/// Lines that carry a serial number are all different, so the points remembered are bounded.
const POINTS: usize = 900_000;

impl Graph {
    /// Gives the switch whose position the alarm reports, if any.
    pub fn observe(&mut self, alarm: &Alarm) -> Option<Id> {
        let point = &*alarm.point;
        let hash = FxBuildHasher.hash_one((&point.station_key, around_reading(&point.text), point.signal.role));
        let switch = self.points.get(&hash).copied().unwrap_or_else(|| {
            if self.points.len() >= POINTS {
                self.points.clear();
            }
            let switch = self.learn(point);
            self.points.insert(hash, switch);
            switch
        });
        let Signal { state, role, under_test: tagged, .. } = point.signal;
        if matches!(role, Role::Lockout | Role::Earth) {
            let (wording, millis) = (point.signal.wording.to_string(), alarm.time.millis);
            let condition =
                Condition { wording, is_earth_fault: role == Role::Earth, stands: state == State::On, millis };
            self.report_condition(switch?, condition);
            return None;
        }
        let (switch, state) = switch.map(|switch| (switch, state)).or_else(|| self.bare_position(point))?;
        let moved = matches!(state, State::Open | State::Closed | State::NotOpen) && alarm.time.is_known();
        if moved {
            let closed_at = (state == State::Closed).then_some(alarm.time.millis);
            self.report_position(switch, Position { state, since: alarm.time, tagged, closed_at });
        }
        Some(switch)
    }

    /// `NOP7 CLOSED` has no word for a switch, but the model knows the name.
    fn bare_position(&self, point: &Point) -> Option<(Id, State)> {
        let states = [("open", State::Open), ("closed", State::Closed)];
        let (_, state) = states.into_iter().find(|(word, _)| point.status.eq_ignore_ascii_case(word))?;
        let station = self.station_keyed(&point.station_key)?;
        let is_it = |&id: &Id| self[id].wiring.is_some() && self[id].key == spelling::key(&point.text);
        Some((self.get(Kind::Breaker, &point.text, Some(station)).filter(is_it)?, state))
    }

    pub(super) fn report_condition(&mut self, id: Id, report: Condition) {
        match self[id].conditions.iter().position(|known| known.wording == report.wording) {
            Some(at) if self[id].conditions[at].millis > report.millis => {}
            Some(at) => self.edit(id).conditions[at] = report,
            None => self.edit(id).conditions.push(report),
        }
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

    /// Adds what a point names, and gives the switch whose position it reports, or what its lockout or earth fault is on.
    fn learn(&mut self, point: &Point) -> Option<Id> {
        let role = &point.signal.role;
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
        let (equipment, breaker) = self.bay(station, point);
        if *role == Role::Breaker {
            return breaker;
        }
        let signal = self.signal(&point.signal)?;
        let relation = if role.trips() { Relation::ProtectedBy } else { Relation::Raises };
        self.relate(equipment.or(breaker).unwrap_or(station), relation, signal, None);
        match role {
            Role::Lockout => breaker,
            Role::Earth => equipment.or_else(|| self.equipment_of(breaker?)),
            _ => None,
        }
    }

    pub(super) fn signal(&mut self, signal: &Signal) -> Option<Id> {
        let kind = if signal.role.trips() { Kind::Protection } else { Kind::Signal };
        (!signal.wording.is_empty()).then(|| self.ensure(kind, &signal.wording, None))
    }

    /// A bay's equipment and its breaker. Other signals carry numbers that are no breaker's, so only a position or a lockout makes one.
    fn bay(&mut self, station: Id, point: &Point) -> (Option<Id>, Option<Id>) {
        let Signal { bay, role, .. } = &point.signal;
        let known = self.known_breaker(station, &bay.name, &bay.breaker);
        let equipment = Kind::of_equipment(bay.kind).filter(|_| !bay.key.is_empty()).and_then(|kind| {
            let kv = bay.kv.map(f32::from);
            let modelled = self.modelled_equipment(station, kind, &bay.name, kv, known);
            let modelled = modelled.or_else(|| self.named_in(station, &point.text, |id| self[id].kind == kind));
            // A bare 母线 or 主变 is none of them in particular.
            modelled.or_else(|| {
                (!spelling::is_generic(&bay.name)).then(|| self.ensure_at(kind, &bay.name, Some(station), kv))
            })
        });
        let breaker = known.or_else(|| {
            (matches!(role, Role::Breaker | Role::Lockout) && !bay.is_empty())
                .then(|| self.breaker(station, equipment, bay))
        });
        breaker.into_iter().for_each(|breaker| self.place_in_bay(breaker, equipment));
        (equipment, breaker)
    }

    /// A breaker switches the first equipment that a line names with it.
    pub(super) fn place_in_bay(&mut self, breaker: Id, equipment: Option<Id>) {
        if let Some(equipment) =
            equipment.filter(|&id| self[id].kind != Kind::Bus && self.equipment_of(breaker).is_none())
        {
            self.relate(breaker, Relation::Switches, equipment, None);
        }
    }

    /// By its name or else by its breaker, in which case the name becomes its alias.
    pub(super) fn modelled_equipment(
        &mut self,
        station: Id,
        kind: Kind,
        name: &str,
        kv: Option<f32>,
        breaker: Option<Id>,
    ) -> Option<Id> {
        let kv = kv.or_else(|| self[breaker.filter(|_| kind == Kind::Bus)?].kv);
        self.resolve(kind, name, Some(station), kv, |entity| entity.wiring.is_some()).or_else(|| {
            let id =
                self.bay_equipment(breaker.filter(|_| kind != Kind::Bus)?).filter(|&id| may_be(kind, self[id].kind))?;
            if spelling::may_stand_for(name, &self[id].name) {
                self.add_alias(id, name);
            }
            Some(id)
        })
    }

    /// The station's modelled equipment whose whole name is in the text; the longest, if there is just one such.
    pub(super) fn named_in(&self, station: Id, text: &str, admit: impl Fn(Id) -> bool) -> Option<Id> {
        if !self.has_model() {
            return None;
        }
        let (kv, text) = (spelling::voltage(text), spelling::key(text));
        let digit = |c: char| c.is_ascii_digit();
        let whole = |key: &str| {
            let mut places = text.match_indices(key).map(|(at, _)| (&text[..at], &text[at + key.len()..]));
            places.any(|(before, after)| {
                !(before.ends_with(digit) && key.starts_with(digit) || key.ends_with(digit) && after.starts_with(digit))
            })
        };
        let fits = |&id: &Id| {
            let entity = &self[id];
            entity.wiring.is_some()
                && entity.key.len() > 2
                && spelling::same_level(kv, entity.kv)
                && admit(id)
                && whole(&entity.key)
        };
        let mut named: Vec<Id> = self.members(station).iter().copied().filter(fits).collect();
        named.sort_by_key(|&id| self[id].key.len());
        named.pop().filter(|&id| named.last().is_none_or(|&rival| self[rival].key != self[id].key))
    }
}
