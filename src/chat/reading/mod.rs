//! Reads a question into standard words and filters. Every part of it is either accounted for or reported.

mod context;
mod frame;
mod guess;
mod mentions;
mod names;
mod pieces;
mod remark;
mod signal;
mod terms;
mod unknown;

use serde::{Deserialize, Serialize};

pub use names::{Hints, Name};
pub use terms::Terms;

use super::Sources;
use crate::event::EventId;
use crate::graph::{Id, Kind};
use crate::text::{Period, half_width};
use pieces::{Piece, What};
use terms::{Meaning, Tone};

/// These shape a question without narrowing it.
const SHAPING: [&str; 14] =
    ["THIS", "IT", "THOSE", "MORE", "WHETHER", "WHO", "WHICH", "LIST", "FROM", "BY", "GIVE", "TO", "AND", "HELLO"];

/// Why a question is declined.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the question was declined")]
pub enum Problem {
    /// These words, which may be none, could not be placed.
    Unclear(String),
    UnknownName {
        written: String,
        near: Vec<Id>,
    },
    Ambiguous {
        written: String,
        ids: Vec<Id>,
    },
    /// The key of the phrase that says what is missing.
    Needs(&'static str),
    /// A site's AIML did not end.
    Runaway(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub meaning: Meaning,
    /// Each standard word and `NAME` in the order of the question, with how it was written.
    pub said: Vec<(String, String)>,
    pub names: Vec<Name>,
    /// The kinds that stand for a part of what is named, as in 城东变的主变.
    pub part: Vec<Kind>,
    /// As written, since a date with no year is past for faults and may be ahead for plans.
    pub period: Option<String>,
    pub minutes: Option<i64>,
    pub number: Option<u32>,
    pub kv: Option<f32>,
    /// The voltage stands before equipment or faults, and so is no station's.
    pub kv_narrows: bool,
    pub event: Option<EventId>,
    /// The question, when it is about what a signal means.
    pub signal: Option<String>,
    /// Words that the alarm lines must have.
    pub line: Option<String>,
    /// What was set aside unread: a reason for asking, or a lone character.
    pub passed: Vec<String>,
    /// Each name that was guessed: as written, and as taken.
    pub guesses: Vec<(String, String)>,
}

/// On a problem, the reading holds what could be made out.
pub fn read(question: &str, terms: &Terms, hints: &Hints, sources: &Sources) -> (Reading, Option<Problem>) {
    let (text, graph) = (half_width(question).split_whitespace().collect::<Vec<_>>().join(" "), sources.graph);
    let mut pieces = pieces::cut(&text, terms, graph, sources.wall_clock());
    unknown::mark_proper_nouns(&text, &mut pieces);
    unknown::mark_names_of_plain_words(&text, &mut pieces);
    context::reconsider(&text, &mut pieces, terms, graph);
    let mut reading = Reading::default();
    if signal::is_asked_about(&text, &pieces, sources) {
        return (Reading { signal: Some(text), ..reading }, None);
    }
    signal::mark(&text, &mut pieces, sources);
    guess::explain(&text, &mut pieces, terms, graph);
    reading.passed = frame::strip(&text, &mut pieces, hints.second_look);
    if hints.second_look {
        frame::drop_weak(&mut pieces);
    }
    unknown::mark_loose_words(&mut pieces);
    let is_clear = pieces.iter().any(|piece| piece.is_telling() && piece.tone() != Tone::Weak)
        && pieces.iter().any(|piece| piece.is_name() || piece.has_any("FAULT EVENT RECLOSE TRANSFER PROTECTION"));
    let strays: Vec<usize> = (0..pieces.len()).filter(|&at| unknown::is_stray(&text, &pieces, at, terms)).collect();
    if is_clear && let [only] = strays[..] {
        reading.passed.push(text[pieces.remove(only).span].to_owned());
    }
    let guessed: Vec<Piece> =
        pieces.iter().filter(|piece| matches!(piece.what, What::Name { guessed: true, .. })).cloned().collect();
    let unknown = unknown::problem(&text, &pieces, terms, graph);
    let unsettled = names::settle(&text, &mut pieces, hints, graph).err();
    let repeated = reading.fill(&text, &pieces, sources).err();
    for piece in guessed {
        let What::Name { ids, .. } = piece.what else { continue };
        let taken = ids.iter().find(|&&id| reading.names.iter().any(|name| name.id == id)).or(ids.first());
        reading.guesses.extend(taken.map(|&id| (text[piece.span].to_owned(), graph[id].name.clone())));
    }
    (reading, unknown.or(unsettled).or(repeated))
}

impl Reading {
    pub fn has(&self, word: &str) -> bool {
        self.meaning.has(word)
    }

    pub fn has_any(&self, words: &str) -> bool {
        self.meaning.has_any(words)
    }

    /// The standard words that an answer has to account for.
    pub fn telling(&self) -> impl Iterator<Item = &str> {
        self.meaning.words.iter().map(String::as_str).filter(|word| !SHAPING.contains(word))
    }

    /// How the question put a standard word. It is empty for one that came from the conversation.
    pub fn written(&self, word: &str) -> &str {
        self.said.iter().find(|(known, _)| known == word).map_or("", |(_, written)| written)
    }

    fn say(&mut self, word: &str, written: &str) {
        self.said.push((word.to_owned(), written.to_owned()));
        self.meaning.add_word(word);
    }

    /// Adds a word that follows from another.
    fn imply(&mut self, word: &str, from: &str) {
        let written = self.written(from).to_owned();
        self.say(word, &written);
    }

    /// Fails on a second period, voltage or number, which no answer could apply together with the first.
    fn fill(&mut self, text: &str, pieces: &[Piece], sources: &Sources) -> Result<(), Problem> {
        fn once<T: PartialEq>(slot: &mut Option<T>, value: T) -> bool {
            let is_new = slot.as_ref().is_none_or(|known| *known == value);
            slot.get_or_insert(value);
            is_new
        }
        let says = |words| pieces.iter().any(|piece| piece.has_any(words));
        let of_an_event = says("BEFORE") || says("ALARM") && says("FAULT EVENT THIS IT");
        let mut repeated = None;
        for piece in pieces {
            let written = &text[piece.span.clone()];
            if let Some(meaning) = piece.meaning() {
                meaning.words.iter().for_each(|word| self.say(word, written));
                self.meaning.add(meaning);
            }
            let is_new = match &piece.what {
                What::Name { ids, .. } => {
                    self.said.push(("NAME".into(), written.into()));
                    let name = ids.first().filter(|&&id| self.names.iter().all(|name| name.id != id));
                    self.names.extend(name.map(|&id| Name::new(id, sources.graph)));
                    true
                }
                What::Period => {
                    let is_around = says("AROUND") || text[piece.span.end..].starts_with(" of ");
                    match minutes_before(written, sources).filter(|_| of_an_event || is_around) {
                        Some(minutes) => {
                            self.say(if is_around { "AROUND" } else { "BEFORE" }, written);
                            once(&mut self.minutes, minutes)
                        }
                        None => {
                            let parse = |period: &str| Period::parse(period, sources.wall_clock());
                            parse(self.period.get_or_insert_with(|| written.to_owned())) == parse(written)
                        }
                    }
                }
                What::Minutes(minutes) => once(&mut self.minutes, *minutes),
                What::Number(number, _) => once(&mut self.number, *number),
                What::Voltage(kv) => {
                    if written.ends_with('站') {
                        self.meaning.kinds.push(Kind::Station);
                    }
                    once(&mut self.kv, *kv)
                }
                What::Event(id) => once(&mut self.event, *id),
                What::Signal => {
                    self.say("ALARM", written);
                    once(&mut self.line, written.to_owned())
                }
                What::Unknown => {
                    self.say("UNKNOWN", written);
                    true
                }
                What::Term(_) => true,
            };
            repeated = repeated.or((!is_new).then(|| Problem::Unclear(written.into())));
        }
        self.part = names::part(pieces);
        let narrows =
            |next: &Piece| next.has_any("FAULT") || next.kinds().first().is_some_and(|&kind| kind != Kind::Station);
        let is_level =
            |piece: &Piece| matches!(piece.what, What::Voltage(_)) && !text[piece.span.clone()].ends_with('站');
        self.kv_narrows = pieces.windows(2).any(|pair| is_level(&pair[0]) && narrows(&pair[1]));
        // 这两条线 only counts the names.
        let is_ranked = self.has_any("MOST LEAST LATEST RECENT FIRST OVER ATLEAST");
        self.number.take_if(|number| *number > 1 && *number as usize == self.names.len() && !is_ranked);
        let order: Vec<&str> = self.said.iter().map(|(word, _)| word.as_str()).collect();
        if order.windows(3).any(|three| three == ["NAME", "TO", "NAME"]) && !self.has_any("FAULT OUT") {
            self.imply("PATH", "TO");
        }
        // `failed` alone is a fault, and 成功 alone a reclose.
        if !self.has_any("RECLOSE TRANSFER RATE") && self.has_any("SUCCESS FAIL") {
            let is_outcome = self.has("SUCCESS") || !self.written("FAIL").starts_with(['f', 'F', '坏', '损']);
            self.imply(if is_outcome { "RECLOSE" } else { "FAULT" }, if self.has("FAIL") { "FAIL" } else { "SUCCESS" });
            self.meaning.words.retain(|word| is_outcome || word != "FAIL");
        }
        repeated.map_or(Ok(()), Err)
    }

    /// The sentence that the patterns see: the standard words, most telling first, then a word for each filter.
    /// The first `skipped` words are left out, so that the next ones decide.
    pub fn sentence(&self, terms: &Terms, skipped: usize, sources: &Sources) -> String {
        let mut words: Vec<&str> = self.meaning.words.iter().map(String::as_str).collect();
        words.retain(|word| !matches!(*word, "AND" | "MORE" | "HELLO" | "UNKNOWN") || self.said.len() == 1);
        words.sort_by_key(|word| terms.rank(word));
        words.drain(..skipped.min(words.len()));
        words.extend(self.filters(sources));
        words.join(" ")
    }

    /// A word for each filter that it has.
    pub fn filters(&self, sources: &Sources) -> Vec<&'static str> {
        let (meaning, now) = (&self.meaning, sources.wall_clock());
        // With no word of the past, 1月7日 is the coming one if that is near.
        let is_near = |period: &Period| !self.has_any("FAULT EVENT HAPPEN") && (period.from - now).num_days() < 60;
        let period = self
            .period
            .as_ref()
            .and_then(|it| Period::parse_ahead(it, now).filter(is_near).or_else(|| Period::parse(it, now)));
        let is_station = |name: &Name| sources.graph[name.id].kind == Kind::Station;
        let has_filter = !meaning.signs.is_empty() || !meaning.causes.is_empty() || meaning.reviewed.is_some();
        let filters = [
            ("SIGNAL", self.signal.is_some()),
            ("LINE", self.line.is_some()),
            ("ID", self.event.is_some()),
            ("FUTURE", period.is_some_and(|period| period.from.date() >= now.date() && period.to > now)),
            ("PERIOD", self.period.is_some()),
            ("SPAN", self.minutes.is_some()),
            ("TYPE", !meaning.types.is_empty() || has_filter),
            ("NUMBER", self.number.is_some()),
            ("NAMES", self.names.len() > 1),
            ("NAME", !self.names.is_empty()),
            ("PLACE", self.names.first().is_some_and(is_station)),
            ("ITEM", self.names.first().is_some_and(|name| !is_station(name))),
            ("VOLTAGE", self.kv.is_some()),
            ("SWITCH", meaning.kinds.iter().any(|kind| kind.is_switch())),
            ("LOAD", meaning.kinds.contains(&Kind::Load)),
            ("KIND", !meaning.kinds.is_empty()),
        ];
        filters.into_iter().filter_map(|(word, present)| present.then_some(word)).collect()
    }
}

/// In 跳闸前30天的告警, 前30天 is counted back from the trip and not from now.
fn minutes_before(written: &str, sources: &Sources) -> Option<i64> {
    let lower = written.to_ascii_lowercase();
    let rest = ["前", "previous", "within"].iter().find_map(|word| lower.strip_prefix(word));
    let rest = rest.or_else(|| lower.ends_with('内').then_some(lower.as_str()))?;
    Period::duration_at_start(rest, sources.wall_clock()).map(|(span, _)| span.num_minutes())
}
