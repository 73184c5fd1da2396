//! Tells a remark, which only says why a question is asked, from a clause that asks or narrows something.

use std::ops::Range;

use super::frame::{is_particular, matters};
use super::pieces::Piece;
use super::terms::Tone;
use super::unknown::looks_like_a_name;
use crate::graph::Kind;
use crate::text::Cursor;

const CONDITIONS: &str =
    "during|when|whenever|while|after|in|under|with|without|for|among|only|except|excluding|apart|除|只|仅";
/// In pieces. A clause this long is a sentence, and more than a condition.
const TALE: usize = 6;

pub struct Clause<'a> {
    text: &'a str,
    pieces: &'a [Piece<'a>],
    range: Range<usize>,
    own: &'a [Piece<'a>],
    later: &'a [Piece<'a>],
    /// In lower case.
    said: String,
    /// What follows its last `I need` or 想看.
    wanted: &'a [Piece<'a>],
}

fn has(pieces: &[Piece], words: &str) -> bool {
    pieces.iter().any(|piece| piece.tone() != Tone::Weak && piece.has_any(words))
}

fn has_tone(pieces: &[Piece], tone: Tone) -> bool {
    pieces.iter().any(|piece| piece.tone() == tone)
}

fn has_substance(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matters(piece) || is_particular(piece))
}

/// Whether they speak of something that faults are chosen by.
fn has_filter(pieces: &[Piece]) -> bool {
    let narrows = |piece: &Piece| {
        piece.meaning().is_some_and(|it| {
            !(it.causes.is_empty() && it.signs.is_empty()) || it.kinds.iter().any(|&kind| kind != Kind::Load)
        })
    };
    has(pieces, "FAULT EVENT RECLOSE THOSE") || pieces.iter().any(narrows)
}

impl<'a> Clause<'a> {
    pub fn new(text: &'a str, pieces: &'a [Piece<'a>], range: Range<usize>) -> Self {
        let (own, later) = (&pieces[range.clone()], &pieces[range.end..]);
        let said = text[own[0].span.start..own[own.len() - 1].span.end].to_ascii_lowercase();
        let wanted = own.iter().rposition(|piece| piece.tone() == Tone::Asks).map_or(&[][..], |asks| &own[asks + 1..]);
        Self { text, pieces, range, own, later, said, wanted }
    }

    pub fn is_remark(&self) -> bool {
        let Self { own, later, wanted, .. } = *self;
        let is_asked = has_tone(later, Tone::Asks) || has(later, "WHICH WHO COUNT LIST WHETHER WHEN HANDLE");
        let has_subject = later.iter().any(is_particular) || has_filter(later) || has(later, "PLANNED LOSE");
        if self.narrows() {
            false
        } else if is_asked && has_subject {
            // A tale may use any word, provided that a whole question comes after it.
            let is_long = own.len() >= TALE || has_tone(self.pieces, Tone::Personal) && later.len() >= TALE;
            self.is_chatty() || self.is_strange() && is_long
        } else {
            let is_for_someone =
                wanted.first().is_some_and(|next| next.has_any("TO")) || has_tone(wanted, Tone::Personal);
            self.is_chatty()
                && (!has_substance(wanted) || is_for_someone)
                && (has_substance(&self.pieces[..self.range.start]) || has_substance(later))
                && !has(own, "WHICH WHO COUNT LIST THOSE HANDLE CAUSE RESTORE ENERGISE")
                && !has(&own[1..], "MORE")
        }
    }

    fn is_strange(&self) -> bool {
        self.own.iter().any(|piece| piece.is_unknown() || piece.has_any("CONDITION"))
    }

    /// Whether it speaks of people or of a purpose, or is a sentence of its own.
    fn is_chatty(&self) -> bool {
        let (said, after) = (&self.said, &self.text[self.own[self.own.len() - 1].span.end..]);
        let gives_reason = Cursor(said).take("to|做|写|编|开|为") || said.ends_with(['用', '问', '前']);
        let is_address = said.chars().count() == 2 && said.starts_with(['小', '老']);
        let stands_apart = self.own.len() > 2 && Cursor(after).take(".|:|。|, so|,所以");
        has_tone(self.own, Tone::Personal) || gives_reason || self.is_strange() && (is_address || stands_apart)
    }

    /// Whether setting it aside could change what is asked.
    fn narrows(&self) -> bool {
        let Self { text, pieces, own, wanted, ref said, .. } = *self;
        let is_name = |at: usize| {
            let is_of_a_kind = pieces.get(at + 1).is_some_and(|next| has_filter(std::slice::from_ref(next)));
            pieces[at].is_unknown() && (looks_like_a_name(text, pieces, at) || is_of_a_kind && own.len() < TALE)
        };
        let is_attribute = said.ends_with(['的', '时', '候', '间', '后', '下']) && !said.ends_with("一下");
        let is_condition =
            (is_attribute || Cursor(said).take(CONDITIONS)) && !has_tone(own, Tone::Personal) && own.len() < TALE;
        self.range.clone().any(is_name)
            || is_condition
            || has_filter(wanted)
            || is_attribute && has_substance(wanted)
            || has(own, "NOT") && has_filter(own)
            || own.iter().any(is_particular) && has(own, "NOT FAULT OPEN OPENED CLOSED OUT IF")
            || has(self.later, "THOSE") && !self.is_strange()
    }
}
