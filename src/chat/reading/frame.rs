//! Sets aside what people say around a question: why they ask, and how politely.

use std::ops::Range;

use super::pieces::{Piece, What};
use super::remark::Clause;
use super::terms::Tone;
use super::unknown::looks_like_a_name;
use crate::text::is_han;

/// Standard words that are as common in a reason for asking (为了安排巡线, "for my monthly report") as in a question.
const EVERYDAY: &str = "PLANNED MAINTENANCE EACH MONTH DAY YEAR HOUR DETAILS PROTECTION NOT IF NOW WHEN FIRST HAPPEN STATE \
                        VERIFY BEFORE RECENT EQUIPMENT THIS IT TO FROM BY GIVE AND MORE HELLO";

/// Removes them, and gives those that had more than filler, so that the answer can say so.
/// On a `second_look` it also removes a remark that shares words with the grid, as "I need to warn the customers" does.
pub fn strip(text: &str, pieces: &mut Vec<Piece>, second_look: bool) -> Vec<String> {
    let frame = |clause: Range<usize>| {
        let remark = || (second_look && Clause::new(text, pieces, clause.clone()).is_remark()).then(|| clause.clone());
        remark().or_else(|| frame_in(text, pieces, clause.clone(), second_look))
    };
    let frames: Vec<_> = clauses(text, pieces).into_iter().filter_map(frame).collect();
    let mut passed = Vec::new();
    for frame in frames.into_iter().rev().filter(|frame| !frame.is_empty()) {
        let stays = |piece: &Piece| is_particular(piece) || piece.has_any("AND MORE") && piece.span.start == 0;
        let runs = pieces[frame.clone()].split(stays).filter(|run| run.iter().any(matters));
        let said: Vec<String> =
            runs.map(|run| text[run[0].span.start..run[run.len() - 1].span.end].to_owned()).collect();
        passed.splice(..0, said);
        pieces.extract_if(frame, |piece| !stays(piece)).for_each(drop);
    }
    passed
}

pub fn matters(piece: &Piece) -> bool {
    piece.is_unknown() || piece.tone() != Tone::Weak && (piece.is_telling() || !piece.kinds().is_empty())
}

/// A name, a time or a voltage, which is never set aside.
pub fn is_particular(piece: &Piece) -> bool {
    !matches!(piece.what, What::Term(_) | What::Unknown | What::Minutes(_))
}

/// What comes before the request in a clause, or the clause itself if it is only about the one who asks.
fn frame_in(text: &str, pieces: &[Piece], clause: Range<usize>, second_look: bool) -> Option<Range<usize>> {
    let everyday = |at: &usize| is_everyday(text, pieces, *at);
    let has_substance = |mut range: Range<usize>| range.any(|at| !everyday(&at));
    // On a second look, anything may come before "asks how many".
    let is_subject =
        |&at: &usize| is_particular(&pieces[at]) || pieces[at].has_any("FAULT EVENT ALARM WHICH WHO COUNT");
    let end = clause.clone().find(|at| if second_look { is_subject(at) } else { !everyday(at) });
    let opening = clause.start..end.unwrap_or(clause.end);
    let personal = opening.clone().find(|&at| pieces[at].tone() == Tone::Personal);
    let asks = opening.clone().rfind(|&at| pieces[at].tone() == Tone::Asks);
    // In "I need the cost" the rest is what is asked for, but not in "I need it for my report".
    let is_request = |&asks: &usize| !pieces[asks..opening.end].iter().any(|it| it.tone() == Tone::Personal);
    match asks.filter(|asks| opening != clause || is_request(asks)) {
        Some(asks)
            if (clause.start..asks)
                .any(|at| pieces[at].is_unknown() && !everyday(&at) || pieces[at].has_any("NOT") && at + 2 >= asks) =>
        {
            None
        }
        Some(asks) => (second_look || personal? < asks).then_some(clause.start..asks),
        None if has_substance(clause.clone()) => None,
        None if has_substance(clause.end..pieces.len()) => personal.map(|_| clause),
        None => has_substance(0..clause.start).then_some(personal?..clause.end),
    }
}

/// One that stands before the events, as in "the main faults", is meant.
pub fn drop_weak(pieces: &mut Vec<Piece>) {
    for at in (0..pieces.len()).rev() {
        let qualifies =
            pieces.get(at + 1).is_some_and(|next| next.has_any("FAULT EVENT")) && pieces[at].has_any("MOST SIMILAR");
        if pieces[at].tone() == Tone::Weak && !qualifies {
            pieces.remove(at);
        }
    }
}

/// Whether it could be said around a question without changing what is asked.
fn is_everyday(text: &str, pieces: &[Piece], at: usize) -> bool {
    let piece = &pieces[at];
    match piece.what {
        What::Unknown => !looks_like_a_name(text, pieces, at),
        What::Term(meaning) if meaning.is_filler() || meaning.tone == Tone::Weak => true,
        What::Term(meaning) => {
            // "I was asked" is no question, as "was I asked" is.
            let is_statement = at > 0 && pieces[at - 1].tone() == Tone::Personal && text[piece.span.clone()].is_ascii();
            let is_plain =
                |word: &String| EVERYDAY.split(' ').any(|it| it == word) || word == "WHETHER" && is_statement;
            !meaning.words.is_empty() && meaning.kinds.is_empty() && meaning.words.iter().all(is_plain)
        }
        _ => false,
    }
}

fn clauses(text: &str, pieces: &[Piece]) -> Vec<Range<usize>> {
    let runs_on = |left: &Piece, right: &Piece| {
        let (before, after) = (&text[..left.span.end], &text[right.span.start..]);
        let gap = &text[left.span.end..right.span.start];
        let is_pause = gap == " " && before.ends_with(is_han) && after.starts_with(is_han);
        !(is_pause || gap.contains([',', ';', ':', '!', '?', '。', '—', '–']) || gap.contains(". ") || gap == " - ")
    };
    let lengths = pieces.chunk_by(runs_on).map(<[Piece]>::len);
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}
