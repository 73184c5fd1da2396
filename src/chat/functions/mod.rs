//! The functions that `<graph name="…">` calls. Each answers one kind of question from the current reading.

mod advice;
mod caution;
mod disclosure;
mod equipment;
mod event;
mod faults;
mod item;
mod lines;
mod one_event;
mod outage;
mod planned;
mod ranking;
mod rows;
mod selection;
mod success;
mod supply;

use std::fmt::Display;

use anyhow::{Result, bail};

use super::reading::{self, Hints, Problem, Reading};
use super::{Answer, Chat, Conversation, Sources, aiml, decline};
use crate::event::EventId;
use crate::graph::{Graph, Id};
use crate::text::Phrases;

type Function = fn(&mut Turn) -> Result<Answer>;

const PAST: &str = "NAME NAMES PERIOD TYPE KIND VOLTAGE";
const AN_EVENT: &str = "ID NAME PERIOD TYPE KIND VOLTAGE";

/// Each function's name, which is also the answer's intent, and the filters that it applies.
const FUNCTIONS: &[(&str, Function, &[&str])] = &[
    ("list", faults::list, &[PAST, "NUMBER"]),
    ("count", faults::count, &[PAST]),
    ("latest", faults::latest, &[PAST]),
    ("share", faults::share, &[PAST]),
    ("ranking", ranking::ranking, &[PAST, "NUMBER"]),
    ("success-rate", success::success_rate, &[PAST, "NUMBER"]),
    ("event", event::whole, &[AN_EVENT]),
    ("protection", event::protection, &[AN_EVENT]),
    ("openings", event::openings, &[AN_EVENT]),
    ("reclose", event::reclose, &[AN_EVENT]),
    ("auto-transfer", event::transfer, &[AN_EVENT]),
    ("far-end", event::far_end, &[AN_EVENT]),
    ("verified-by", event::verified_by, &[AN_EVENT]),
    ("precursors", lines::precursors, &[AN_EVENT, "SPAN LINE"]),
    ("around", lines::around, &[AN_EVENT, "SPAN"]),
    ("alarms", lines::alarms, &["NAME PERIOD NUMBER LINE"]),
    ("similar", advice::similar, &[AN_EVENT]),
    ("cause", advice::cause, &[AN_EVENT]),
    ("plan", advice::plan, &[AN_EVENT]),
    ("signal", advice::signal, &["SIGNAL"]),
    ("planned-outages", planned::planned_outages, &["NAME NAMES PERIOD KIND VOLTAGE"]),
    ("equipment", equipment::list, &["NAME NAMES KIND VOLTAGE"]),
    ("details", item::details, &["NAME NAMES KIND VOLTAGE"]),
    ("state", item::state, &["NAME NAMES KIND VOLTAGE"]),
    ("connections", equipment::connections, &["NAME KIND VOLTAGE"]),
    ("fed-by", supply::fed_by, &["NAME KIND VOLTAGE"]),
    ("feeds", supply::feeds, &["NAME KIND VOLTAGE"]),
    ("supply-path", supply::path, &["NAME NAMES KIND"]),
    ("outage", outage::what_if, &["NAME NAMES KIND VOLTAGE"]),
    ("off-supply", outage::off_now, &["NAME KIND VOLTAGE"]),
    ("supply-lost", outage::of_event, &[AN_EVENT]),
    ("restore", outage::restore, &[AN_EVENT, "NAMES"]),
    ("energise", caution::energise, &["NAME NAMES KIND VOLTAGE TYPE"]),
    ("help", help, &[]),
    ("reset", |turn| Ok(Answer::plain(turn.say("reset", &[]))), &[]),
];

/// The most names that one sentence lists.
const NAMED: usize = 10;

/// One question on its way to an answer.
pub struct Turn<'a> {
    pub chat: &'a Chat,
    pub sources: &'a Sources<'a>,
    pub graph: &'a Graph,
    pub phrases: &'a Phrases,
    conversation: &'a Conversation,
    chosen: &'a [Id],
    pub reading: Reading,
    /// The one event that the answer is about.
    pub shown: Option<EventId>,
    pub second_look: bool,
    /// How many of the most telling words have led to an intent that could not account for the rest.
    pub skipped: usize,
    /// That has just happened.
    pub misled: bool,
    notes: Vec<String>,
    answer: Option<Answer>,
}

impl<'a> Turn<'a> {
    pub fn new(chat: &'a Chat, sources: &'a Sources<'a>, conversation: &'a Conversation, chosen: &'a [Id]) -> Self {
        let (graph, phrases) = (sources.graph, sources.phrases);
        let (reading, shown, second_look, skipped, misled, notes, answer) = <_>::default();
        Self {
            chat,
            sources,
            graph,
            phrases,
            conversation,
            chosen,
            reading,
            shown,
            second_look,
            skipped,
            misled,
            notes,
            answer,
        }
    }

    /// `text` is the template's whole reply, and the rows are its last function's.
    pub fn finish(&mut self, text: String) -> Answer {
        let answer = self.answer.take().unwrap_or_else(|| Answer { intent: Some("aiml".into()), ..Answer::default() });
        Answer { text, notes: std::mem::take(&mut self.notes), ..answer }
    }

    pub fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        self.phrases.fill(&format!("chat.{key}"), values)
    }

    fn note(&mut self, key: &str, values: &[(&str, &dyn Display)]) {
        let note = self.say(key, values);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The first few of `total` names.
    pub fn list(&self, names: impl IntoIterator<Item = String>, total: usize) -> String {
        let names: Vec<String> = names.into_iter().take(NAMED).collect();
        let listed = names.join(self.phrases.lang.pick("、", ", "));
        match total.saturating_sub(names.len()) {
            0 => listed,
            more => self.phrases.fill("graph.more", &[("names", &listed), ("count", &more)]),
        }
    }

    fn titles(&self, ids: &[Id]) -> String {
        self.list(ids.iter().map(|&id| self.graph[id].title()), ids.len())
    }

    fn labels(&self, ids: &[Id]) -> String {
        self.list(ids.iter().map(|&id| self.graph.label(id)), ids.len())
    }

    fn named(&self) -> Vec<Id> {
        self.reading.names.iter().map(|name| name.id).collect()
    }

    fn read(&mut self, question: &str) -> Result<()> {
        let hints =
            Hints { second_look: self.second_look, ..self.conversation.hints(question, self.chosen, self.graph) };
        let (reading, problem) = reading::read(question, &self.chat.terms, &hints, self.sources);
        self.reading = reading;
        if let Some(problem) = problem {
            bail!(problem);
        }
        self.reading = self.conversation.complete(self.reading.clone(), self.graph, self.sources.wall_clock())?;
        for (written, taken) in self.reading.guesses.clone() {
            self.note("guessed", &[("written", &written), ("name", &taken)]);
        }
        Ok(())
    }

    /// Declines unless every word is one that the template covers, and every filter one that the function applies.
    fn account(&self, covers: Option<&str>, applies: &[&str]) -> Result<(), Problem> {
        let reading = &self.reading;
        let is_covered = |word: &&str| {
            covers.map_or(!matches!(*word, "UNKNOWN" | "NOT"), |covers| {
                covers.split_whitespace().any(|known| known == *word)
            })
        };
        let mut left: Vec<&str> =
            reading.telling().filter(|word| !is_covered(word)).map(|word| reading.written(word)).collect();
        let filters = reading.filters(self.sources).into_iter();
        let unapplied =
            filters.filter(|&filter| !applies.iter().any(|list| list.split(' ').any(|known| known == filter)));
        left.extend(unapplied.filter_map(|filter| self.phrases.find(&format!("chat.filter.{filter}"))));
        if left.is_empty() {
            return Ok(());
        }
        left.retain(|word| !word.is_empty());
        left.dedup();
        Err(Problem::Unclear(left.join(self.phrases.lang.pick("、", ", "))))
    }
}

pub fn names() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|(name, ..)| *name).chain(["order", "read"]).collect()
}

impl aiml::Functions for Turn<'_> {
    fn call(&mut self, name: &str, covers: Option<&str>, argument: &str) -> Result<String> {
        if name == "order" {
            let words = self.reading.said.iter().map(|(word, _)| word.as_str());
            let words = words.filter(|word| argument.split_whitespace().any(|wanted| wanted == *word));
            return Ok(words.collect::<Vec<_>>().join(" "));
        }
        if !argument.is_empty() {
            self.read(argument)?;
        }
        if name == "read" {
            return Ok(self.reading.sentence(&self.chat.terms, self.skipped, self.sources));
        }
        let Some((_, function, applies)) = FUNCTIONS.iter().find(|(known, ..)| *known == name) else {
            bail!("the AIML calls <graph name=\"{name}\">, and there is no such function");
        };
        self.account(covers, applies).inspect_err(|_| self.misled = true)?;
        let unknown = self.reading.has("UNKNOWN").then(|| self.reading.written("UNKNOWN").to_owned());
        for word in unknown.into_iter().chain(self.reading.passed.clone()) {
            self.note("passed-over", &[("word", &word)]);
        }
        let mut answer = function(self)?;
        answer.intent.get_or_insert_with(|| name.to_owned());
        Ok(self.answer.insert(answer).text.clone())
    }
}

fn help(turn: &mut Turn) -> Result<Answer> {
    Ok(Answer { suggestions: decline::examples(turn, &[]), ..Answer::plain(turn.say("help", &[])) })
}
