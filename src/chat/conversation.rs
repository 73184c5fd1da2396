//! What one person has asked so far, which follow-ups lean on. The client keeps it, so it outlives an engine.

use serde::{Deserialize, Serialize};

use super::aiml::Session;
use super::reading::{Hints, Name, Problem, Reading};
use super::{Answer, Target};
use crate::event::EventId;
use crate::graph::{Graph, Id, Kind};
use crate::text::{Cursor, fold_name};

/// Words that say which events are meant, and not what is asked about them.
const NARROWING: &str = "FAULT TRIP EVENT RECLOSE TRANSFER SUCCESS FAIL";
const ABOUT_AN_EVENT: &str =
    "CAUSE VERIFY HANDLE HANDLED SIMILAR AROUND BEFORE PROTECTION FAREND SIDES TRANSFER RECLOSE OPENED HAPPEN";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub(super) session: Session,
    last: Option<Reading>,
    /// What "it" is.
    focus: Vec<Name>,
    /// The event of the last answer that was about one.
    pub(super) shown: Option<EventId>,
    /// The event that the screen has selected.
    pub(super) selected: Option<EventId>,
    pending: Option<Pending>,
    /// The last question was declined, so what a follow-up leans on is unknown.
    adrift: bool,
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
        if answer.intent.as_deref().is_some_and(|intent| matches!(intent, "signal" | "help" | "aiml")) {
            return;
        }
        let top = answer.rows.first().filter(|_| answer.shape == super::Shape::Bars).and_then(|row| row.target);
        self.focus = match (top, shown.and_then(|id| graph.case(id))) {
            (Some(Target::Entity(id)), _) => vec![Name::new(id, graph)],
            (_, Some(case)) => vec![Name::new(case.equipment, graph)],
            _ => reading.names.clone(),
        };
        (self.shown, self.last, self.adrift) = (shown, Some(reading), false);
    }

    pub(super) fn hints(&self, question: &str, chosen: &[Id], graph: &Graph) -> Hints {
        let lower = question.trim().to_lowercase();
        let follows = lower.ends_with('呢') || Cursor(&lower).take("那|它|其|换|now do|and|what about|how about");
        let about = self.focus(graph).first().map(|name| graph[name.id].station.unwrap_or(name.id));
        Hints { chosen: chosen.to_vec(), station: about.filter(|_| follows) }
    }

    /// Fills in what the question leaves to the ones before it.
    pub(super) fn complete(&self, mut new: Reading, graph: &Graph) -> Result<Reading, Problem> {
        let continues = new.has("MORE") || new.said.first().is_some_and(|(word, _)| word == "AND");
        let asks_nothing = new.telling().all(|word| NARROWING.split(' ').any(|known| known == word))
            && !new.has_any("IT THIS WHICH WHETHER LIST HELLO");
        let only_narrows = new.names.is_empty() && new.telling().count() == 0 && new.period.is_some();
        if let Some(last) =
            self.last.as_ref().filter(|_| asks_nothing && (continues || only_narrows) && new.signal.is_none())
        {
            return Ok(varied(last, new, graph));
        }
        let has_subject = !new.names.is_empty() || new.event.is_some() || new.signal.is_some();
        let is_bare_aspect =
            new.has_any(ABOUT_AN_EVENT) && !new.has_any("FAULT EVENT THIS COUNT RATE") && new.period.is_none();
        if self.adrift && !has_subject && (continues && asks_nothing || is_bare_aspect || new.has_any("IT THOSE")) {
            return Err(Problem::Needs("chat.needs.subject"));
        }
        let is_bare = new.names.is_empty() && new.period.is_none() && !new.has_any("IT THIS");
        let sums_up = new.has_any("COUNT MOST LEAST EACH LATEST FIRST RATE SHARE") && !new.has_any(ABOUT_AN_EVENT);
        let is_whole = new.has_any("FAULT EVENT RATE") || new.has("COUNT") && !new.meaning.kinds.is_empty();
        let leans = new.has("THOSE") || is_bare && sums_up && (continues || !is_whole);
        match &self.last {
            Some(last) if leans => inherit(&mut new, last),
            None if new.has("THOSE") && is_bare && !is_whole => return Err(Problem::Needs("chat.needs.subject")),
            _ => {}
        }
        if new.has("IT") && new.names.is_empty() && new.event.is_none() {
            let of_event =
                new.has_any(ABOUT_AN_EVENT) && !new.has_any("COUNT LATEST FIRST RATE") && new.period.is_none();
            if of_event && (self.dwells_on_event() || self.focus.is_empty()) {
                new.meaning.add_word("THIS");
            } else if is_referring(&new) && !(new.has_any(ABOUT_AN_EVENT) && self.focus(graph).is_empty()) {
                self.refer(&mut new, graph)?;
            }
        }
        Ok(new)
    }

    /// Puts the entity in focus for "it", or its station for "this station".
    fn refer(&self, new: &mut Reading, graph: &Graph) -> Result<(), Problem> {
        new.names = self.focus(graph);
        let first = new.names.first().ok_or(Problem::Needs("chat.needs.subject"))?.id;
        let station = graph[first].station.filter(|_| new.meaning.kinds.contains(&Kind::Station) && !new.has("WHICH"));
        if let Some(station) = station {
            new.names = vec![Name::new(station, graph)];
        }
        let kind = graph[new.names[0].id].kind;
        new.meaning.kinds.retain(|&other| other != kind);
        new.said.iter_mut().filter(|(word, _)| word == "IT").for_each(|(word, _)| *word = "NAME".into());
        Ok(())
    }
}

/// In "which line tripped most, and what was its cause", "its" is within the question.
fn is_referring(reading: &Reading) -> bool {
    let at = |words: &[&str]| reading.said.iter().position(|(word, _)| words.contains(&word.as_str()));
    at(&["AND"]).is_none_or(|and| and == 0 || Some(and) > at(&["IT"]))
}

/// 那上个月呢: the last question, with what this one gives in place of its own.
fn varied(last: &Reading, new: Reading, graph: &Graph) -> Reading {
    let mut merged = Reading { guesses: new.guesses, stray: new.stray, ..last.clone() };
    let meaning = &mut merged.meaning;
    meaning.words.retain(|word| word != "UNKNOWN");
    if !new.meaning.types.is_empty() || !new.meaning.kinds.is_empty() || new.meaning.has_any("RECLOSE TRANSFER") {
        meaning.words.retain(|word| !matches!(word.as_str(), "RECLOSE" | "TRANSFER" | "SUCCESS" | "FAIL"));
        (meaning.types, meaning.signs, meaning.causes) = <_>::default();
    } else if new.meaning.has_any("SUCCESS FAIL") {
        meaning.words.retain(|word| !matches!(word.as_str(), "SUCCESS" | "FAIL"));
    }
    if !new.meaning.kinds.is_empty() {
        meaning.kinds.clear();
        merged.part.clear();
        // After 滨河线, 那电容器呢 is about its station's.
        merged.names.iter_mut().for_each(|name| *name = Name::new(graph[name.id].station.unwrap_or(name.id), graph));
    }
    if !new.names.is_empty() {
        meaning.words.retain(|word| word != "THIS");
        merged.event = None;
        // A path keeps its start.
        let kept = usize::from(last.names.len() == 2 && new.names.len() == 1 && last.has_any("PATH TO"));
        merged.names.splice(kept.., new.names);
    }
    meaning.add(&new.meaning);
    merged.period = new.period.or(merged.period);
    merged.kv = new.kv.or(merged.kv);
    merged.number = new.number.or(merged.number);
    merged.minutes = new.minutes.or(merged.minutes);
    merged.event = new.event.or(merged.event);
    merged
}

/// 其中哪条线最多: a new question about the same events.
fn inherit(new: &mut Reading, last: &Reading) {
    if new.names.is_empty() {
        new.names.clone_from(&last.names);
    }
    let mut filters = last.meaning.clone();
    let own_outcome = new.has_any("SUCCESS FAIL RATE");
    let is_kept = |word: &str| {
        NARROWING.split(' ').any(|known| known == word) && !(own_outcome && matches!(word, "SUCCESS" | "FAIL"))
    };
    filters.words.retain(|word| is_kept(word));
    if new.meaning.kinds.iter().any(|&kind| kind != Kind::Station) {
        filters.kinds.clear();
    }
    new.meaning.add(&filters);
    new.period = new.period.take().or_else(|| last.period.clone());
    new.kv = new.kv.or(last.kv);
}

/// By its number in the list, its whole label, or its station.
fn choose(reply: &str, choices: &[Name], graph: &Graph) -> Option<Id> {
    let lower = reply.trim().trim_end_matches(['。', '.', '的']).to_lowercase();
    let mut cursor = Cursor(&lower);
    while cursor.take("the|at|in|第|是|我说的是") {}
    let name = cursor.0.trim().trim_end_matches("那个").trim_end_matches('的').trim_end_matches(" one");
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
