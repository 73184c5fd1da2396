//! Reads a question into standard words and filters. Every part of it is either accounted for or reported.

mod context;
mod guess;
mod names;
mod pieces;
mod signal;
mod terms;

use serde::{Deserialize, Serialize};

pub use names::{Hints, Name};
pub use terms::Terms;

use super::Sources;
use crate::event::EventId;
use crate::graph::{Id, Kind};
use crate::text::{Period, half_width};
use pieces::{Piece, What};
use terms::Meaning;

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
    pub event: Option<EventId>,
    /// The question, when it is about what a signal means.
    pub signal: Option<String>,
    /// Words that the alarm lines must have.
    pub line: Option<String>,
    /// A lone character that meant nothing known, and was passed over.
    pub stray: Option<String>,
    /// Each name that was guessed: as written, and as taken.
    pub guesses: Vec<(String, String)>,
}

/// On a problem, the reading holds what could be made out.
pub fn read(question: &str, terms: &Terms, hints: &Hints, sources: &Sources) -> (Reading, Option<Problem>) {
    let (text, graph) = (half_width(question).split_whitespace().collect::<Vec<_>>().join(" "), sources.graph);
    let mut pieces = pieces::cut(&text, terms, graph, sources.wall_clock());
    context::reconsider(&text, &mut pieces, terms);
    if signal::is_asked_about(&text, &pieces, sources) {
        return (Reading { signal: Some(text), ..Reading::default() }, None);
    }
    signal::mark(&text, &mut pieces, sources);
    guess::explain(&text, &mut pieces, terms, graph);
    let mut reading = Reading::default();
    let is_stray = |&at: &usize| pieces[at].is_unknown() && context::is_stray(&text, &pieces, at, terms);
    let asks =
        |piece: &Piece| piece.meaning().is_some_and(|it| it.words.iter().any(|word| !SHAPING.contains(&&**word)));
    let is_clear = pieces.iter().any(|piece| asks(piece) || !piece.kinds().is_empty());
    if is_clear && let [only] = (0..pieces.len()).filter(is_stray).collect::<Vec<_>>()[..] {
        reading.stray = Some(text[pieces.remove(only).span].to_owned());
    }
    let guessed: Vec<Piece> =
        pieces.iter().filter(|piece| matches!(piece.what, What::Name { guessed: true, .. })).cloned().collect();
    let unknown = unknown(&text, &pieces, terms, sources);
    let unsettled = names::settle(&text, &mut pieces, hints, graph).err();
    let repeated = reading.fill(&text, &pieces, sources).err();
    for piece in guessed {
        let What::Name { ids, .. } = piece.what else { continue };
        let taken = ids.iter().find(|&&id| reading.names.iter().any(|name| name.id == id)).or(ids.first());
        reading.guesses.extend(taken.map(|&id| (text[piece.span].to_owned(), graph[id].name.clone())));
    }
    (reading, unknown.or(unsettled).or(repeated))
}

fn unknown(text: &str, pieces: &[Piece], terms: &Terms, sources: &Sources) -> Option<Problem> {
    let unknown: Vec<usize> = (0..pieces.len()).filter(|&at| pieces[at].is_unknown()).collect();
    let name = unknown.iter().take(2).find_map(|&at| guess::unknown_name(text, pieces, at, sources.graph));
    let words: Vec<&str> = unknown.iter().map(|&at| &text[pieces[at].span.clone()]).collect();
    match (name, &unknown[..]) {
        (Some((span, near)), _) => Some(Problem::UnknownName { written: text[span].into(), near }),
        (None, []) => None,
        // It becomes the word UNKNOWN, which only some answers cover, and those say that they passed over it.
        (None, &[only]) if context::is_aside(text, pieces, only, terms) => None,
        (None, _) => Some(Problem::Unclear(words.join(" "))),
    }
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

    /// How the question put a standard word.
    pub fn written<'a>(&'a self, word: &'a str) -> &'a str {
        self.said.iter().find(|(known, _)| known == word).map_or(word, |(_, written)| written)
    }

    fn say(&mut self, word: &str, written: &str) {
        self.said.push((word.to_owned(), written.to_owned()));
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
                    self.say("NAME", written);
                    let name = ids.first().filter(|&&id| self.names.iter().all(|name| name.id != id));
                    self.names.extend(name.map(|&id| Name::new(id, sources.graph)));
                    true
                }
                What::Period => {
                    let is_around = says("AROUND") || text[piece.span.end..].starts_with(" of ");
                    match minutes_before(written, sources).filter(|_| of_an_event || is_around) {
                        Some(minutes) => {
                            self.meaning.add_word(if is_around { "AROUND" } else { "BEFORE" });
                            once(&mut self.minutes, minutes)
                        }
                        None => once(&mut self.period, written.to_owned()),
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
                    self.meaning.add_word("ALARM");
                    once(&mut self.line, written.to_owned())
                }
                What::Unknown => {
                    self.say("UNKNOWN", written);
                    self.meaning.add_word("UNKNOWN");
                    true
                }
                What::Term(_) => true,
            };
            repeated = repeated.or((!is_new).then(|| Problem::Unclear(written.into())));
        }
        self.part = names::part(pieces);
        let order: Vec<&str> = self.said.iter().map(|(word, _)| word.as_str()).collect();
        if order.windows(3).any(|three| three == ["NAME", "TO", "NAME"]) && !self.has_any("FAULT OUT") {
            self.meaning.add_word("PATH");
        }
        // `failed` alone is a fault, and 成功 alone a reclose.
        if !self.has_any("RECLOSE TRANSFER RATE") && self.has_any("SUCCESS FAIL") {
            let is_outcome = self.has("SUCCESS") || !self.written("FAIL").starts_with(['f', 'F', '坏', '损']);
            self.meaning.add_word(if is_outcome { "RECLOSE" } else { "FAULT" });
            self.meaning.words.retain(|word| is_outcome || word != "FAIL");
        }
        repeated.map_or(Ok(()), Err)
    }

    /// The sentence that the patterns see: the standard words, most telling first, then a word for each filter.
    /// The first `skipped` words are left out, so that the next ones decide.
    pub fn sentence(&self, terms: &Terms, skipped: usize, sources: &Sources) -> String {
        let mut words: Vec<&str> = self.meaning.words.iter().map(String::as_str).collect();
        words.sort_by_key(|word| terms.rank(word));
        words.drain(..skipped.min(words.len()));
        words.extend(self.filters(sources));
        words.join(" ")
    }

    /// A word for each filter that it has.
    pub fn filters(&self, sources: &Sources) -> Vec<&'static str> {
        let (meaning, now) = (&self.meaning, sources.wall_clock());
        let period = self.period.as_ref().and_then(|period| Period::parse(period, now));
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
