//! What people write on a case: the plan's ticks, the cause and handling, and imported fault records.

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};

use super::{Case, Closing, Tick};
use crate::alarm::{DAY_MS, Time};
use crate::event::EventType::{TapChangerGas, TransformerElectrical, TransformerGas};
use crate::event::{EventId, EventType};
use crate::graph::{Graph, Id, Kind};

/// How far a time that a person wrote down may be from the event's.
const WRITTEN_MS: i64 = 30 * 60_000;
/// How far regrouping may move an event.
const REGROUPED_MS: i64 = 60_000;

/// A fault as a written record tells it.
pub struct Record {
    pub equipment: Id,
    /// Midnight stands for the whole day.
    pub time: Time,
    pub kind: EventType,
    pub phenomena: Vec<Id>,
    pub closing: Closing,
    /// The document that it is.
    pub source: Id,
}

/// A case by name, which finds it again after its event is regrouped or the store is rebuilt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    id: EventId,
    time: Time,
    kind: EventType,
    station: String,
    equipment: (Kind, String),
}

impl Case {
    pub(super) fn unlogged(id: EventId, time: Time, kind: EventType, station: Id, equipment: Id) -> Self {
        Self {
            id,
            time,
            end: time.millis,
            alerts: false,
            reviewed: false,
            internal: matches!(kind, TransformerElectrical | TransformerGas | TapChangerGas),
            kind,
            logged: false,
            station,
            equipment,
            breakers: Vec::new(),
            stuck: Vec::new(),
            phenomena: Vec::new(),
            closing: None,
            cause: None,
            source: None,
            ticks: Vec::new(),
        }
    }

    /// Whether this, which may be a written record, can be that event.
    fn may_be_at(&self, event: Time) -> bool {
        let after = event.millis - self.time.millis;
        match self.source.filter(|_| !self.logged) {
            Some(_) if self.time.local().time() == NaiveTime::MIN => (0..DAY_MS).contains(&after),
            Some(_) => after.abs() <= WRITTEN_MS,
            None => after.abs() <= REGROUPED_MS,
        }
    }
}

impl Graph {
    pub fn subject(&self, id: EventId) -> Option<Subject> {
        let case = self.case(id)?;
        let (station, equipment) = (self[case.station].name.clone(), &self[case.equipment]);
        Some(Subject {
            id,
            time: case.time,
            kind: case.kind.clone(),
            station,
            equipment: (equipment.kind, equipment.title()),
        })
    }

    /// The subject's case. If its event is not stored, a case is made that the event joins when it is.
    pub fn case_of(&mut self, subject: &Subject) -> EventId {
        if self.case(subject.id).is_some() {
            return subject.id;
        }
        let station = self.ensure(Kind::Station, &subject.station, None);
        let (kind, name) = &subject.equipment;
        let equipment = if *kind == Kind::Station { station } else { self.ensure(*kind, name, Some(station)) };
        let case = Case::unlogged(subject.id, subject.time, subject.kind.clone(), station, equipment);
        self.nearest(&case, |other| other.logged).unwrap_or_else(|| {
            self.cases.put(case);
            subject.id
        })
    }

    /// Sets the cause and handling, or with `None` reopens the case.
    pub fn close_case(&mut self, id: EventId, closing: Option<Closing>) {
        let cause = closing.as_ref().map(|closing| closing.cause.as_str()).filter(|cause| !cause.is_empty());
        let cause = cause.map(|cause| self.ensure(Kind::Cause, cause, None));
        self.cases.edit(id, |case| {
            case.alerts |= !case.logged && closing.is_some();
            (case.closing, case.cause) = (closing, cause);
        });
    }

    /// Ticks a step, or with `None` clears its tick.
    pub fn tick(&mut self, id: EventId, step: &str, tick: Option<Tick>) {
        self.cases.edit(id, |case| {
            case.ticks.retain(|known| known.step != step);
            case.ticks.extend(tick);
        });
    }

    /// Joins the record to the fault that it describes, or else keeps it as a case of its own.
    pub fn add_record(&mut self, record: Record) -> EventId {
        let Record { time, kind, mut phenomena, closing, source, .. } = record;
        let equipment = self.equipment_of(record.equipment).unwrap_or(record.equipment);
        let station = self.stations_of(record.equipment).first().copied().unwrap_or(record.equipment);
        let (text, source) = (&self[source].name, Some(source));
        let id =
            EventId(xxhash_rust::xxh3::xxh3_64(format!("{} {} {text}", self.label(equipment), time.millis).as_bytes()));
        if let Some(known) =
            self.cases.of(equipment, i64::MIN..i64::MAX).find(|case| case.id == id || case.source == source)
        {
            return known.id;
        }
        phenomena.sort_unstable();
        let case = Case { alerts: true, phenomena, source, ..Case::unlogged(id, time, kind, station, equipment) };
        let event = self.nearest(&case, |other| other.logged && other.alerts && other.source.is_none());
        let says_anything = !closing.cause.is_empty() || !closing.handling.is_empty();
        let case = Case { closing: says_anything.then_some(closing), ..case };
        if event.is_none() {
            self.cases.put(Case { closing: None, ..case.clone() });
        }
        self.inherit(event.unwrap_or(id), case);
        event.unwrap_or(id)
    }

    /// Takes back [`Self::add_record`]. `by` signed its closing; one that an operator wrote stays.
    pub fn remove_record(&mut self, source: Id, by: &str) {
        let id = self.cases.copies().find(|case| case.source == Some(source)).map(|case| case.id);
        let Some(mut case) = id.and_then(|id| self.cases.take(id)) else { return };
        case.source = None;
        case.phenomena.retain(|&phenomenon| self[phenomenon].kind != Kind::Phenomenon);
        if case.closing.take_if(|closing| closing.by == by).is_some() {
            case.cause = None;
        }
        if case.logged || case.closing.is_some() || !case.ticks.is_empty() {
            self.cases.put(case);
        }
    }

    /// The case of the same equipment that is nearest in time, if the two can be one.
    pub(super) fn nearest(&self, case: &Case, admit: impl Fn(&Case) -> bool) -> Option<EventId> {
        let same_end = |other: &Case| other.station == case.station || case.source.or(other.source).is_some();
        let near = |other: &Case| {
            admit(other) && same_end(other) && (case.may_be_at(other.time) || other.may_be_at(case.time))
        };
        let times = case.time.millis.saturating_sub(DAY_MS)..case.time.millis.saturating_add(DAY_MS);
        let cases = self.cases.of(case.equipment, times).filter(near);
        cases.min_by_key(|other| (other.time.millis - case.time.millis).abs()).map(|other| other.id)
    }

    /// Gives a case what was written on another, where it has nothing of its own.
    pub(super) fn inherit(&mut self, id: EventId, mut notes: Case) {
        notes.phenomena.retain(|&phenomenon| self[phenomenon].kind == Kind::Phenomenon);
        let is_open = self.cases.edit(id, |case| {
            case.phenomena.extend(notes.phenomena);
            case.phenomena.sort_unstable();
            case.phenomena.dedup();
            notes.ticks.retain(|tick| case.ticks.iter().all(|known| known.step != tick.step));
            case.ticks.extend(notes.ticks);
            case.source = case.source.or(notes.source);
            case.closing.is_none()
        });
        if is_open == Some(true) {
            self.close_case(id, notes.closing);
        }
    }
}
