//! What one person has asked so far, which follow-ups lean on. The client keeps it, so it outlives an engine.

use serde::{Deserialize, Serialize};

use super::aiml::Session;
use super::reading::{Hints, Name, Reading};
use super::{Answer, Target};
use crate::event::EventId;
use crate::graph::{Graph, Id};
use crate::text::{Cursor, fold_name};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub(super) session: Session,
    pub(super) last: Option<Reading>,
    /// What "it" is.
    pub(super) focus: Vec<Name>,
    /// The event of the last answer that was about one.
    pub(super) shown: Option<EventId>,
    /// The event that the screen has selected.
    pub(super) selected: Option<EventId>,
    pending: Option<Pending>,
    /// The last question was declined, so what a follow-up leans on is unknown.
    pub(super) adrift: bool,
}

/// A question that waits for one of its names to be chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pending {
    question: String,
    choices: Vec<Name>,
    chosen: Vec<Name>,
}

impl Conversation {
    /// Makes this the event that "this event" and "it" mean.
    pub fn select(&mut self, event: EventId) {
        (self.selected, self.shown, self.adrift) = (Some(event), None, false);
        self.focus.clear();
    }

    pub(super) fn event(&self) -> Option<EventId> {
        self.shown.or(self.selected)
    }

    /// What the last answer was about, or else the selected event's equipment.
    pub(super) fn focus(&self, graph: &Graph) -> Vec<Name> {
        let case = self.event().and_then(|id| graph.case(id)).filter(|_| self.focus.is_empty());
        case.map_or_else(|| self.focus.clone(), |case| vec![Name::new(case.equipment, graph)])
    }

    /// Whether "this event" is the one that was last talked of, and not overtaken by a question about something else.
    pub(super) fn dwells_on_event(&self) -> bool {
        self.shown.is_some() || self.selected.is_some() && self.focus.is_empty()
    }

    pub(super) fn forget_stale(&mut self, graph: &Graph) {
        let pending = self.pending.iter().flat_map(|pending| pending.choices.iter().chain(&pending.chosen));
        let mut names = self.last.iter().flat_map(|last| &last.names).chain(&self.focus).chain(pending);
        if names.any(|name| !graph.contains(name.id) || graph.label(name.id) != name.label) {
            (self.last, self.pending, self.focus) = <_>::default();
        }
    }

    /// A reply to a question back takes up the question that it interrupted, with the names chosen so far.
    pub(super) fn resume(&mut self, reply: &str, graph: &Graph) -> (String, Vec<Id>) {
        let resumed = self.pending.take().and_then(|Pending { question, choices, chosen }| {
            let choice = choose(reply, &choices, graph)?;
            Some((question, chosen.iter().map(|name| name.id).chain([choice]).collect()))
        });
        resumed.unwrap_or_else(|| (reply.to_owned(), Vec::new()))
    }

    pub(super) fn asked_back(&mut self, question: String, choices: &[Id], chosen: &[Id], graph: &Graph) {
        let names = |ids: &[Id]| ids.iter().map(|&id| Name::new(id, graph)).collect();
        self.pending = Some(Pending { question, choices: names(choices), chosen: names(chosen) });
    }

    /// A follow-up to a question about an unknown station must not be answered for the one before.
    pub(super) fn declined(&mut self) {
        (self.last, self.shown, self.focus) = <_>::default();
        self.adrift = true;
    }

    pub(super) fn answered(&mut self, reading: Reading, answer: &Answer, shown: Option<EventId>, graph: &Graph) {
        if answer.intent.as_deref() == Some("reset") {
            *self = Self { selected: self.selected, ..Self::default() };
            return;
        }
        if answer.intent.as_deref().is_some_and(|intent| matches!(intent, "signal" | "help" | "aiml")) {
            return;
        }
        let top = answer.rows.first().filter(|_| answer.shape == super::Shape::Bars).and_then(|row| row.target);
        let is_tally = answer.intent.as_deref().is_some_and(|intent| matches!(intent, "list" | "count"));
        self.focus = match (top, shown.and_then(|id| graph.case(id))) {
            (Some(Target::Entity(id)), _) => vec![Name::new(id, graph)],
            (_, Some(case)) if reading.names.is_empty() || !is_tally => vec![Name::new(case.equipment, graph)],
            _ => reading.names.clone(),
        };
        (self.shown, self.last, self.adrift) = (shown, Some(reading), false);
    }

    pub(super) fn hints(&self, question: &str, chosen: &[Id], graph: &Graph) -> Hints {
        let lower = question.trim().to_lowercase();
        let follows = lower.ends_with('呢') || Cursor(&lower).take("那|它|其|换|now do|and|what about|how about");
        let about = self.focus(graph).first().map(|name| graph[name.id].station.unwrap_or(name.id));
        Hints { chosen: chosen.to_vec(), station: about.filter(|_| follows), ..Hints::default() }
    }
}

/// By its number in the list, its whole label, or its station.
fn choose(reply: &str, choices: &[Name], graph: &Graph) -> Option<Id> {
    let lower = reply.trim().trim_end_matches(['。', '.', '的']).to_lowercase();
    let mut cursor = Cursor(&lower);
    while cursor.take("the one|the|at|in|i mean|i meant|第|是|就是|我说的是|我问的是") {}
    let name = cursor.0.trim().trim_end_matches(['那', '个', '台', '条', '的']).trim_end_matches(" one");
    let place = cursor.number().map(|number| number as usize).or_else(|| Some(cursor.which("first|second|third")? + 1));
    cursor.take("个|条|台|one");
    if let Some(choice) = place.filter(|_| cursor.0.is_empty()).and_then(|place| choices.get(place.checked_sub(1)?)) {
        return Some(choice.id);
    }
    let found = graph.find(name, None);
    let is_found = |id: Id| found.likeness < crate::graph::Likeness::Near && found.ids.contains(&id);
    let labelled = choices.iter().find(|choice| fold_name(&choice.label) == fold_name(reply));
    let mut fitting =
        choices.iter().filter(|choice| is_found(choice.id) || graph[choice.id].station.is_some_and(is_found));
    labelled.or_else(|| fitting.next().filter(|_| fitting.next().is_none())).map(|choice| choice.id)
}
