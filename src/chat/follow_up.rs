//! Fills in what a question leaves to the ones before it.

use chrono::{Months, NaiveDateTime, TimeDelta};

use super::Conversation;
use super::reading::{Name, Problem, Reading};
use crate::graph::{Graph, Kind};
use crate::text::Period;

/// Words that say which events are meant, and not what is asked about them.
const NARROWING: &str = "FAULT TRIP EVENT RECLOSE TRANSFER SUCCESS FAIL";
const ABOUT_AN_EVENT: &str =
    "CAUSE VERIFY HANDLE HANDLED SIMILAR AROUND BEFORE PROTECTION FAREND SIDES TRANSFER RECLOSE OPENED HAPPEN";

impl Conversation {
    pub(super) fn complete(&self, mut new: Reading, graph: &Graph, now: NaiveDateTime) -> Result<Reading, Problem> {
        if let Some(earlier) = self.last.as_ref().and_then(|last| period_before(last, &new, now)) {
            return Ok(earlier);
        }
        if let Some(last) = self.last.as_ref().filter(|last| self.only_varies(last, &new)) {
            return Ok(varied(last, new, graph));
        }
        let has_subject = !new.names.is_empty() || new.event.is_some() || new.signal.is_some();
        let is_bare_aspect =
            new.has_any(ABOUT_AN_EVENT) && !new.has_any("FAULT EVENT THIS COUNT RATE") && new.period.is_none();
        let is_fragment = continues(&new) && new.telling().count() == 0;
        if self.adrift && !has_subject && (is_fragment || is_bare_aspect || new.has_any("IT THOSE")) {
            return Err(Problem::Needs("chat.needs.subject"));
        }
        let wants_rows =
            new.has_any("LIST WHICH") && new.telling().count() == 0 && new.meaning.kinds.is_empty() && !new.has("IT");
        let sums_up =
            wants_rows || new.has_any("COUNT MOST LEAST EACH LATEST FIRST RATE SHARE") && !new.has_any(ABOUT_AN_EVENT);
        // In "split that by type", "that" is what was counted.
        let was_many =
            self.last.as_ref().is_some_and(|last| last.has_any(NARROWING) && !last.has_any("THIS LATEST FIRST IF"));
        if was_many
            && sums_up
            && !has_subject
            && new.has("THIS")
            && !new.has_any("FAULT EVENT")
            && new.meaning.kinds.iter().all(|kind| !kind.is_switch())
        {
            new.meaning.words.retain(|word| word != "THIS");
        }
        let is_bare = new.names.is_empty() && new.period.is_none() && !new.has_any("IT THIS");
        let is_whole = new.has_any("FAULT EVENT RATE") || new.has("COUNT") && !new.meaning.kinds.is_empty();
        let leans = new.has("THOSE") || is_bare && sums_up && (continues(&new) || !is_whole);
        match &self.last {
            Some(last) if leans => inherit(&mut new, last),
            None if new.has("THOSE") && is_bare && !is_whole => return Err(Problem::Needs("chat.needs.subject")),
            _ => {}
        }
        if !has_subject {
            self.point(&mut new, graph)?;
        }
        Ok(new)
    }

    /// Whether it asks nothing of its own, and only changes a part of the last question.
    fn only_varies(&self, last: &Reading, new: &Reading) -> bool {
        // In 那北苑线是多少, "how much" is whatever was measured before.
        let is_measured = |word: &str| word == "COUNT" && last.has_any("RATE SHARE LENGTH RATING LEVEL");
        let has_filter = !new.names.is_empty() || new.period.is_some() || new.kv.is_some();
        let is_idle = |word: &str| new.period.is_some() && matches!(word, "WHEN" | "BEFORE" | "HAPPEN");
        let is_repeated = |word: &str| {
            continues(new) && !new.has_any("FAULT EVENT") && (last.has(word) || is_measured(word) || is_idle(word))
        };
        let narrows = new.telling().all(|word| is_narrowing(word) || is_repeated(word));
        let is_only_filter = has_filter && new.telling().all(is_repeated) && new.meaning.kinds.is_empty();
        // "What is Eastgate" is a question, and "how about Eastgate" is not.
        let asks_what = new.has_any("LIST WHICH WHO")
            && new.period.is_none()
            && !new.written("WHICH").starts_with(['h', 'H', '怎', '如', '咋']);
        let is_plain =
            !new.has_any("WHICH WHETHER") && (new.has("THOSE") || continues(new) && !new.has_any("IT THIS LIST"));
        let steps_back = self.shown.is_some() && new.telling().eq(["PRIOR"]);
        let varies = is_only_filter && (continues(new) || !asks_what) || narrows && is_plain || steps_back;
        varies && new.signal.is_none()
    }

    /// Settles whether "it" and "that" are the event in hand or the equipment.
    fn point(&self, new: &mut Reading, graph: &Graph) -> Result<(), Problem> {
        let is_supposing = self.last.as_ref().is_some_and(|last| last.has_any("IF LOSE RESTORE FEED FED SOURCE"));
        if is_supposing && !self.dwells_on_event() && new.has("THIS") && !new.has_any("FAULT EVENT") {
            new.meaning.words.retain(|word| word != "THIS");
            new.meaning.add_word("IT");
        } else if self.dwells_on_event() && new.telling().eq(["DETAILS"]) && new.meaning.kinds.is_empty() {
            new.meaning.add_word("THIS");
            return Ok(());
        }
        if new.has("IT") {
            let of_event =
                new.has_any(ABOUT_AN_EVENT) && !new.has_any("COUNT LATEST FIRST RATE") && new.period.is_none();
            if of_event && (self.dwells_on_event() || self.focus.is_empty()) {
                new.meaning.add_word("THIS");
            } else if is_referring(new) && !(new.has_any(ABOUT_AN_EVENT) && self.focus(graph).is_empty()) {
                self.refer(new, graph)?;
            }
        }
        Ok(())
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

/// "And the month before?" moves the last question back.
fn period_before(last: &Reading, new: &Reading, now: NaiveDateTime) -> Option<Reading> {
    let is_all = new.telling().eq(["BEFORE"]) && new.names.is_empty() && last.minutes.is_none();
    let span = TimeDelta::minutes(new.minutes.filter(|_| is_all)?);
    let to = Period::parse(last.period.as_ref()?, now).filter(|period| period.has_start())?.from;
    let from = match span.num_days() {
        days @ 28.. => to.checked_sub_months(Months::new(u32::try_from((days + 15) * 12 / 365).ok()?))?,
        _ => to - span,
    };
    Some(Reading { period: Some(Period { from, to }.to_string()), ..last.clone() })
}

fn is_narrowing(word: &str) -> bool {
    NARROWING.split(' ').any(|known| known == word)
}

fn continues(reading: &Reading) -> bool {
    let first = reading.said.iter().find(|(word, _)| word != "HELLO");
    reading.has("MORE") || first.is_some_and(|(word, _)| word == "AND")
}

/// In "which line tripped most, and what was its cause", "its" is within the question.
fn is_referring(reading: &Reading) -> bool {
    let at = |words: &[&str]| reading.said.iter().position(|(word, _)| words.contains(&word.as_str()));
    at(&["AND"]).is_none_or(|and| and == 0 || Some(and) > at(&["IT"]))
}

/// 那上个月呢: the last question, with what this one gives in place of its own.
fn varied(last: &Reading, new: Reading, graph: &Graph) -> Reading {
    let mut merged = Reading { guesses: new.guesses, passed: new.passed, ..last.clone() };
    let meaning = &mut merged.meaning;
    let steps_back = new.meaning.has("PRIOR");
    meaning.words.retain(|word| !(matches!(word.as_str(), "UNKNOWN" | "PRIOR") || steps_back && word == "THIS"));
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
    let mut added = new.meaning;
    added.words.retain(|word| is_narrowing(word) || word == "PRIOR");
    meaning.add(&added);
    merged.period = new.period.or(merged.period);
    merged.kv = new.kv.or(merged.kv);
    merged.kv_narrows |= new.kv_narrows;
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
    let is_kept = |word: &str| is_narrowing(word) && !(own_outcome && matches!(word, "SUCCESS" | "FAIL"));
    filters.words.retain(|word| is_kept(word));
    if new.meaning.kinds.iter().any(|&kind| kind != Kind::Station) {
        filters.kinds.clear();
    }
    new.meaning.add(&filters);
    new.period = new.period.take().or_else(|| last.period.clone());
    new.kv = new.kv.or(last.kv);
}
