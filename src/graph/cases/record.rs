//! Turns each stored event into a case.

use super::Case;
use crate::alarm::{Alarm, Role, State, Time};
use crate::event::{Event, EventId, EventType};
use crate::graph::{Graph, Id, Kind, Position};

const MOST_PHENOMENA: usize = 40;

/// What the classifier and the operators made of an event.
pub struct Judged<'a> {
    pub kind: &'a EventType,
    /// It counts as a fault.
    pub alerts: bool,
    pub reviewed: bool,
    /// An operator may have corrected the event's own.
    pub equipment: &'a str,
}

impl Graph {
    /// Adds the event, or brings its case up to date. What people wrote on it stays.
    pub fn record(&mut self, event: &Event, judged: &Judged) {
        let station = self.ensure(Kind::Station, &event.station, None);
        let mut breakers = Vec::new();
        for alarm in &event.alarms {
            let opened = self.observe(alarm).filter(|id| alarm.signal().is_opening() && !breakers.contains(id));
            breakers.extend(opened);
        }
        let stuck: Vec<Id> = event.stuck.iter().map(|name| self.stuck_breaker(event, station, name)).collect();
        let equipment = self.subject_of(event, judged.equipment, station, &breakers, &stuck);
        let shows = |alarm: &&Alarm| {
            alarm.signal().state == State::On && !matches!(alarm.signal().role, Role::Notice | Role::Limit)
        };
        let mut signals: Vec<_> = event.alarms.iter().filter(shows).map(Alarm::signal).collect();
        signals.sort_by_key(|signal| (signal.role, &signal.wording));
        signals.dedup_by_key(|signal| &signal.wording);
        let mut phenomena: Vec<Id> =
            signals.into_iter().take(MOST_PHENOMENA).filter_map(|signal| self.signal(signal)).collect();
        phenomena.sort_unstable();
        phenomena.dedup();
        let last = event.alarms.iter().rfind(|alarm| alarm.signal().is_opening() || alarm.signal().is_trip());
        let last = last.map_or(event.time, |alarm| alarm.time);
        // Within one whole second, a log may list the reclose after the trip that ended it.
        if *judged.kind == EventType::LineRecloseFailed && last.is_known() {
            let since = Time { millis: last.millis + 1, ..last };
            for &breaker in &breakers {
                let tagged = self[breaker].position.is_some_and(|position| position.tagged);
                self.report_position(breaker, Position { state: State::Open, since, tagged, closed_at: None });
            }
        }
        let is_wound = matches!(self[equipment].kind, Kind::Transformer | Kind::StationTransformer | Kind::Reactor);
        let acted = |role| event.alarms.iter().any(|alarm| alarm.signal().acts(role));
        let blank = Case::unlogged(event.id, event.time, judged.kind.clone(), station, equipment);
        let case = Case {
            internal: blank.internal
                || acted(Role::Gas)
                || acted(Role::TapChangerGas)
                || is_wound && acted(Role::Differential),
            end: last.millis,
            alerts: judged.alerts,
            reviewed: judged.reviewed,
            logged: true,
            breakers,
            stuck,
            phenomena,
            ..blank
        };
        let earlier = self.cases.take(event.id);
        let written = self.nearest(&case, |other| !other.logged && (case.alerts || other.source.is_none()));
        let written = written.and_then(|id| self.cases.take(id));
        self.cases.put(case);
        earlier.into_iter().chain(written).for_each(|notes| self.inherit(event.id, notes));
    }

    /// Drops an event that regrouping replaced. What people wrote on it passes to its successor.
    pub fn forget(&mut self, id: EventId) {
        let Some(case) = self.cases.take(id).filter(|case| case.closing.is_some() || !case.ticks.is_empty()) else {
            return;
        };
        match self.nearest(&case, |other| other.logged && other.closing.is_none()) {
            Some(successor) => self.inherit(successor, case),
            None => self.cases.put(Case {
                logged: false,
                alerts: case.alerts && case.closing.is_some(),
                breakers: Vec::new(),
                ..case
            }),
        }
    }

    fn subject_of(&mut self, event: &Event, name: &str, station: Id, breakers: &[Id], stuck: &[Id]) -> Id {
        let corrected = name != event.equipment;
        // A transfer's first opening may be a capacitor's, which only followed its bus.
        let is_own =
            |alarm: &&Alarm| alarm.signal().role == Role::Breaker && alarm.signal().bay.key == event.equipment_key;
        let own = event
            .alarms
            .iter()
            .find(is_own)
            .filter(|_| !event.equipment_key.is_empty())
            .and_then(|alarm| self.observe(alarm));
        let breaker = stuck.first().or(own.as_ref()).or(breakers.first()).copied().filter(|_| !corrected);
        let kv = event.kv.map(f32::from).filter(|_| !corrected);
        let kind = match Kind::of_name(name) {
            Some(kind) if corrected || kind.is_switch() => Some(kind),
            _ => Kind::of_equipment(event.kind),
        };
        match kind {
            Some(kind) if !kind.is_switch() && !name.is_empty() => {
                let modelled = self.modelled_equipment(station, kind, name, kv, breaker);
                let in_lines = || {
                    event.alarms.iter().find_map(|alarm| {
                        self.named_in(station, &alarm.point.text, |id| self[id].kind == kind)
                            .filter(|_| alarm.signal().bay.key == event.equipment_key)
                    })
                };
                let bus = || self.common_bus(breakers).filter(|_| kind == Kind::Bus && breakers.len() > 1);
                let found = if corrected { modelled } else { modelled.or_else(in_lines).or_else(bus) };
                found.unwrap_or_else(|| self.ensure_at(kind, name, Some(station), kv))
            }
            _ if corrected => self.ensure(kind.unwrap_or(Kind::Device), name, Some(station)),
            _ => {
                let breaker = breaker.or_else(|| self.get(Kind::Breaker, name, Some(station)));
                let named = breaker.or_else(|| self.get(Kind::Device, name, Some(station)));
                named.map_or(station, |id| self.equipment_of(id).unwrap_or(id))
            }
        }
    }

    /// An event names a breaker by its number or, failing that, by its bay.
    fn stuck_breaker(&mut self, event: &Event, station: Id, name: &str) -> Id {
        let mut bays = event.alarms.iter().map(|alarm| &alarm.signal().bay).filter(|bay| !bay.name.is_empty());
        let bay =
            bays.find(|bay| if bay.breaker.is_empty() { name.starts_with(&bay.name) } else { bay.breaker == name });
        let numbered = name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains(['#', '号']);
        let mut bay = bay.cloned().unwrap_or_default();
        if numbered || bay.is_empty() {
            name.clone_into(&mut bay.breaker);
        }
        let equipment = Kind::of_equipment(bay.kind).and_then(|kind| self.get(kind, &bay.name, Some(station)));
        let breaker = self.breaker(station, equipment, &bay);
        self.place_in_bay(breaker, equipment);
        breaker
    }
}
