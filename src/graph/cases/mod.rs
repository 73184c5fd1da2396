//! Past events as cases: what happened to which equipment, what it showed, and how it was dealt with.

mod held;
mod notes;
mod record;
mod similar;
mod slot;

use serde::{Deserialize, Serialize};

pub(super) use held::Cases;
pub use notes::{Record, Subject};
pub use record::Judged;
pub use similar::{Clusters, Handling, Ranked, WeakPoint};
pub use slot::Slot;

use super::{Entity, Graph, Id, Kind, spelling};
use crate::alarm::Time;
use crate::event::{EventId, EventType};

/// The clocks at a line's two ends can be many seconds apart.
const FAR_END_MS: i64 = 30_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub id: EventId,
    pub time: Time,
    /// Of its last opening or trip, in milliseconds.
    pub end: i64,
    pub kind: EventType,
    /// It counts as a fault.
    pub alerts: bool,
    pub reviewed: bool,
    /// Heavy gas or differential tripped a transformer or a reactor, whatever else decided the type.
    pub internal: bool,
    /// False where a written record is all that there is.
    pub logged: bool,
    pub station: Id,
    /// The breaker or the station where nothing names more.
    pub equipment: Id,
    pub breakers: Vec<Id>,
    pub stuck: Vec<Id>,
    /// The protection and signals that acted, and the phenomena in its record; in order of id.
    pub phenomena: Vec<Id>,
    pub closing: Option<Closing>,
    pub cause: Option<Id>,
    /// The document that describes it.
    pub source: Option<Id>,
    pub ticks: Vec<Tick>,
}

impl Case {
    /// Whether what opened stayed open.
    pub fn lasts(&self) -> bool {
        !matches!(self.kind, EventType::LineReclosed | EventType::EarthFault)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub cause: String,
    pub handling: String,
    pub by: String,
    pub at: Time,
}

/// A step of the plan that was done. It is known by its text, as the plan may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub step: String,
    pub by: String,
    pub at: Time,
}

/// An empty list or `None` lets everything through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Any of these stations, pieces of equipment, breakers, phenomena or causes.
    pub about: Vec<Id>,
    pub since: Option<i64>,
    /// Exclusive.
    pub until: Option<i64>,
    pub types: Vec<EventType>,
    /// Of the equipment.
    pub kinds: Vec<Kind>,
    pub kv: Option<f32>,
    pub faults_only: bool,
}

impl Graph {
    pub fn case(&self, id: EventId) -> Option<&Case> {
        self.cases.get(id)
    }

    /// Newest first.
    pub fn cases(&self, filter: &Filter) -> Vec<&Case> {
        self.cases_where(filter, |_| true)
    }

    pub fn cases_where(&self, filter: &Filter, keep: impl Fn(&Case) -> bool) -> Vec<&Case> {
        let kept = self.matching(filter).filter(|case| keep(case));
        let mut found: Vec<(i64, &Case)> = kept.map(|case| (-case.time.millis, case)).collect();
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.id.cmp(&b.1.id)));
        found.into_iter().map(|(_, case)| case).collect()
    }

    /// The same fault as the station at the line's other end saw it.
    pub fn far_end(&self, case: &Case) -> Option<&Case> {
        let line = &self[case.equipment];
        let apart = |other: &Case| (other.time.millis - case.time.millis).abs();
        let same_line = |other: &Entity| {
            let by_name = line.wiring.is_none() || other.wiring.is_none();
            by_name && other.kind == Kind::Line && other.key == line.key && spelling::same_level(line.kv, other.kv)
        };
        let near = case.time.millis.saturating_sub(FAR_END_MS)..case.time.millis + FAR_END_MS + 1;
        let near = self.cases.among(None, near, false).filter(|_| line.kind == Kind::Line);
        let others = near.filter(|other| other.station != case.station && other.logged && other.alerts == case.alerts);
        others
            .filter(|other| other.equipment == case.equipment || same_line(&self[other.equipment]))
            .min_by_key(|other| apart(other))
    }

    pub(super) fn matching(&self, filter: &Filter) -> impl Iterator<Item = &Case> {
        let by_phenomenon =
            filter.about.iter().any(|&id| matches!(self[id].kind, Kind::Protection | Kind::Signal | Kind::Phenomenon));
        let by_breaker = filter.about.iter().any(|&id| self[id].kind.is_switch());
        let is_about = move |case: &Case| {
            let named = |ids: &[Id]| ids.iter().any(|id| filter.about.contains(id));
            named(&[case.station, case.equipment])
                || named(case.cause.as_slice())
                || by_breaker && (named(&case.breakers) || named(&case.stuck))
                || by_phenomenon && named(&case.phenomena)
        };
        let level = |case: &Case| self[case.equipment].kv.or_else(|| self[*case.breakers.first()?].kv);
        let times = filter.since.unwrap_or(i64::MIN)..filter.until.unwrap_or(i64::MAX);
        // A switch's cases are among its station's.
        let place = |id: Id| if self[id].kind.is_switch() { self[id].station } else { Some(id) };
        let is_place = |id: Id| self[id].kind == Kind::Station || self[id].kind.is_equipment();
        let only =
            filter.about.first().filter(|&&id| filter.about.len() == 1 && is_place(id)).and_then(|&id| place(id));
        self.cases.among(only, times, filter.faults_only).filter(move |case| {
            (filter.about.is_empty() || is_about(case))
                && (filter.types.is_empty() || filter.types.contains(&case.kind))
                && (filter.kinds.is_empty() || filter.kinds.contains(&self[case.equipment].kind))
                && (filter.kv.is_none() || level(case).is_some_and(|kv| spelling::same_level(filter.kv, Some(kv))))
        })
    }
}
