//! Cuts a question into names, times, numbers and terms, leaving as little unexplained as it can.

use std::ops::Range;

use chrono::NaiveDateTime;

use super::mentions;
use super::terms::{Meaning, Terms, Tone, splits_word};
use crate::event::EventId;
use crate::graph::{Graph, Id, Kind};
use crate::text::{Cursor, Period, is_han};

/// What any piece costs.
const PIECE: usize = 2000;

#[derive(Clone, Debug)]
pub struct Piece<'a> {
    /// Bytes of the question.
    pub span: Range<usize>,
    pub what: What<'a>,
}

#[derive(Clone, Debug)]
pub enum What<'a> {
    Term(&'a Meaning),
    /// With the term that makes it a quantity, such as `top` in `top 5`.
    Number(u32, Option<&'a Meaning>),
    /// `guessed` if it was mistyped or given in pinyin.
    Name {
        ids: Vec<Id>,
        guessed: bool,
    },
    Period,
    Minutes(i64),
    Voltage(f32),
    Event(EventId),
    /// Part of an alarm line's text.
    Signal,
    Unknown,
}

impl<'a> Piece<'a> {
    pub fn meaning(&self) -> Option<&'a Meaning> {
        match self.what {
            What::Term(meaning) => Some(meaning),
            What::Number(_, meaning) => meaning,
            _ => None,
        }
    }

    pub fn has_any(&self, words: &str) -> bool {
        self.meaning().is_some_and(|meaning| meaning.has_any(words))
    }

    pub fn is_filler(&self) -> bool {
        matches!(self.what, What::Term(meaning) if meaning.is_filler())
    }

    /// Whether it has a standard word that an answer has to account for.
    pub fn is_telling(&self) -> bool {
        self.meaning().is_some_and(|meaning| meaning.words.iter().any(|word| !super::SHAPING.contains(&&**word)))
    }

    pub fn tone(&self) -> Tone {
        self.meaning().map_or(Tone::Plain, |meaning| meaning.tone)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.what, What::Name { .. })
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.what, What::Unknown)
    }

    /// The kinds of equipment that it names, if it says nothing else.
    pub fn kinds(&self) -> &'a [Kind] {
        self.meaning().filter(|meaning| meaning.words.is_empty()).map_or(&[], |meaning| &meaning.kinds)
    }

    /// Fewer pieces are better, and then longer terms (跳闸后 备自投, not 后备 自投). A word that is also a name is taken as the word.
    fn cost(&self) -> usize {
        match self.what {
            What::Term(_) if self.is_filler() => PIECE,
            What::Term(_) => PIECE - (self.span.len() / 3).min(6).pow(2),
            What::Period | What::Voltage(_) | What::Event(_) => PIECE + 100,
            What::Minutes(_) | What::Number(..) => PIECE + 200,
            What::Name { .. } | What::Signal => PIECE + 300,
            What::Unknown => 5 * PIECE + 100 * self.span.len(),
        }
    }
}

/// `text` is in half width.
pub fn cut<'a>(text: &str, terms: &'a Terms, graph: &Graph, now: NaiveDateTime) -> Vec<Piece<'a>> {
    let lower = text.to_ascii_lowercase();
    let names = mentions::names(text, &lower, terms, graph);
    // `best[at]`: the cheapest way to reach that byte, as its cost, where its last step began, and that step.
    let mut best: Vec<Option<(usize, usize, Option<Piece>)>> = vec![None; text.len() + 1];
    best[0] = Some((0, 0, None));
    for (at, c) in lower.char_indices() {
        let Some((cost, ..)) = best[at] else { continue };
        let mut reach = |end: usize, piece: Option<Piece<'a>>| {
            let cost = cost
                + piece.as_ref().map_or(PIECE + 100, Piece::cost) * usize::from(piece.is_some() || !c.is_whitespace());
            if best[end].as_ref().is_none_or(|&(known, ..)| cost < known) {
                best[end] = Some((cost, at, piece));
            }
        };
        if c.is_alphanumeric() || "<>≥≤≠%$¥£€".contains(c) {
            let end = (at + 1..).find(|&end| lower.is_char_boundary(end) && !splits_word(&lower, end));
            let end = end.unwrap_or(text.len());
            reach(end, Some(Piece { span: at..end, what: What::Unknown }));
        } else {
            reach(at + c.len_utf8(), None);
        }
        if !c.is_whitespace() {
            for (length, what) in starts(&lower[at..], terms, now) {
                reach(at + length, Some(Piece { span: at..at + length, what }));
            }
            for name in names.iter().filter(|name| name.span.start == at) {
                reach(name.span.end, Some(name.clone()));
            }
        }
    }
    let (mut pieces, mut at) = (Vec::<Piece>::new(), text.len());
    while let Some((_, from, piece)) = best[at].take().filter(|_| at > 0) {
        match (piece, pieces.last_mut()) {
            (Some(piece), Some(next)) if piece.is_unknown() && next.is_unknown() && joins(text, &piece, next) => {
                next.span.start = piece.span.start;
            }
            (piece, _) => pieces.extend(piece),
        }
        at = from;
    }
    pieces.reverse();
    pieces
}

/// Whether nothing that would end a name lies between two pieces.
pub fn joins(text: &str, left: &Piece, right: &Piece) -> bool {
    text[left.span.end..right.span.start].chars().all(|c| " #_-./".contains(c))
}

/// Everything but a name that `text` can start with, and its length.
fn starts<'a>(text: &str, terms: &'a Terms, now: NaiveDateTime) -> Vec<(usize, What<'a>)> {
    let taken = |cursor: Cursor| text.len() - cursor.0.len();
    let mut found = Vec::new();
    for (length, meaning) in terms.at_start(text) {
        // Characters that could narrow a question are common in names, which an unknown piece may turn out to be.
        found.extend((!meaning.has("CONDITION") || length > 3).then_some((length, What::Term(meaning))));
        let mut cursor = Cursor(&text[length..]);
        cursor.take("的");
        let leads = meaning.has_any("LATEST RECENT FIRST MOST LEAST OVER ATLEAST");
        // `which three lines`, but not `which 3 breaker`.
        let leads = leads || meaning.has("WHICH") && !cursor.0.trim_start().starts_with(|c: char| c.is_ascii_digit());
        if let Some((number, _)) =
            quantity(&mut cursor).filter(|&(number, _)| leads && (number > 1 || meaning.has_any("OVER ATLEAST MOST")))
        {
            found.push((taken(cursor), What::Number(number, Some(meaning))));
        }
    }
    found.extend(either_way(text).zip(terms.get("吗")).map(|(length, meaning)| (length, What::Term(meaning))));
    let mut cursor = Cursor(text);
    let top = cursor.take("前|top");
    if let Some((number, counted)) = quantity(&mut cursor) {
        let follows = terms.at_start(cursor.0.trim_start()).any(|(_, next)| next.has_any("LATEST MOST LEAST ATLEAST"));
        if top || follows || counted && number > 1 {
            let most = terms.at_start("top").last().filter(|_| top).map(|(_, meaning)| meaning);
            found.push((taken(cursor), What::Number(number, most)));
        }
    }
    found.extend(Period::length_at_start(text, now).map(|length| (length, What::Period)));
    found
        .extend(Period::duration_at_start(text, now).map(|(span, length)| (length, What::Minutes(span.num_minutes()))));
    found.extend(voltage(text).map(|(length, kv)| (length, What::Voltage(kv))));
    let id = text.get(..16).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()) && !splits_word(text, 16));
    found.extend(id.and_then(|id| id.parse().ok()).map(|id| (16, What::Event(id))));
    found
}

/// The 动没 of 动没动 and the 带电不 of 带电不带电, which only make a question of what follows.
fn either_way(text: &str) -> Option<usize> {
    let (at, mark) = text.char_indices().take(3).skip(1).find(|&(_, c)| matches!(c, '不' | '没'))?;
    let end = at + mark.len_utf8();
    (text.starts_with(is_han) && text[end..].starts_with(&text[..at])).then_some(end)
}

/// A number that could be how many, and whether a measure word says that it is.
fn quantity(cursor: &mut Cursor) -> Option<(u32, bool)> {
    let number = cursor.pick(&[("once", 1), ("twice", 2)]).or_else(|| cursor.number())?;
    // 条线 is a term of its own.
    let is_lines = cursor.0.starts_with("条线") && !cursor.0.starts_with("条线路");
    let counted = is_lines || cursor.take("次|条|个|起|台|座|名|位|回|times");
    let names_something = !counted && { *cursor }.take("号|#|段|母|开关|断路器|刀闸|kv|.");
    (number > 0 && (counted || number <= 100) && !names_something).then_some((number, counted))
}

/// `10kV`, `10.5 千伏`, `220站`, and the `220` of `220线路`.
pub fn voltage(text: &str) -> Option<(usize, f32)> {
    let digits = text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    let mut cursor = Cursor(&text[digits..]);
    let in_words = |cursor: &mut Cursor| cursor.number().filter(|_| cursor.0.starts_with("千伏")).map(|kv| kv as f32);
    let kv: f32 = text[..digits].parse().ok().or_else(|| in_words(&mut cursor))?;
    let is_level = [35.0, 66.0, 110.0, 132.0, 220.0, 275.0, 330.0, 400.0, 500.0, 750.0].contains(&kv);
    let has_unit = cursor.take("kv|千伏");
    let is_station = (has_unit || is_level) && !{ cursor }.take("站用变") && cursor.take("站");
    let bare = is_level && { cursor }.take("变电站|线路|母线|的|substations|substation|stations|station");
    (has_unit || is_station || bare).then_some((text.len() - cursor.0.len(), kv))
}
