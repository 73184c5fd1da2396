//! What becomes of words that are in no dictionary. A name or a noun stops the question, and a stray verb need not.

use super::Problem;
use super::guess::{NAME_ENDINGS, unknown_name};
use super::pieces::{Piece, What};
use super::terms::{Terms, Tone};
use crate::graph::{Graph, Kind};
use crate::text::{Cursor, is_han};

/// `None` if there are none, or only a verb. That becomes the word UNKNOWN, which an answer must cover and own up to.
pub fn problem(text: &str, pieces: &[Piece], terms: &Terms, graph: &Graph) -> Option<Problem> {
    if pieces.iter().any(|piece| piece.has_any("OPERATE")) {
        return Some(Problem::Needs("chat.needs.operator"));
    } else if let Some(condition) = pieces.iter().find(|piece| piece.has_any("CONDITION")) {
        return Some(Problem::Unclear(text[condition.span.clone()].into()));
    }
    let unknown: Vec<usize> = (0..pieces.len()).filter(|&at| pieces[at].is_unknown()).collect();
    let name = unknown.iter().take(2).find_map(|&at| unknown_name(text, pieces, at, graph));
    let words: Vec<&str> = unknown.iter().map(|&at| &text[pieces[at].span.clone()]).collect();
    match (name, &unknown[..]) {
        (Some((span, near)), _) => Some(Problem::UnknownName { written: text[span].into(), near }),
        (None, []) => None,
        (None, &[only]) if is_light_verb(text, pieces, only, terms) => None,
        (None, _) => Some(Problem::Unclear(words.join(" "))),
    }
}

pub fn looks_like_a_name(text: &str, pieces: &[Piece], at: usize) -> bool {
    let word = &text[pieces[at].span.clone()];
    is_proper(text, &pieces[at]) || word.contains(|c: char| c.is_ascii_digit()) || word.ends_with(NAME_ENDINGS)
}

/// Whether it has a capital where no sentence begins.
fn is_proper(text: &str, piece: &Piece) -> bool {
    let before = text[..piece.span.start].trim_end();
    text[piece.span.clone()].starts_with(char::is_uppercase) && !before.is_empty() && !before.ends_with(['.', '?', '!'])
}

/// Whether it stands where only a verb does, and one that cannot narrow what is asked: "tot up", 捣鼓一下, "if it conks out".
fn is_light_verb(text: &str, pieces: &[Piece], at: usize, terms: &Terms) -> bool {
    let (span, last, next) = (&pieces[at].span, pieces[..at].last(), pieces.get(at + 1));
    let (word, after) = (text[span.clone()].to_ascii_lowercase(), &text[span.end..]);
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let is_requested = last.is_some_and(|last| last.tone() == Tone::Asks);
    let is_supposed = last.is_some_and(|last| last.is_name() || last.has_any("IF")) && says("IF RESTORE");
    let qualifies = next.is_some_and(|next| next.has_any("FAULT EVENT ALARM") || !next.kinds().is_empty());
    if word.chars().all(is_han) {
        let is_condition =
            word.split_inclusive(is_han).any(|part| terms.get(part).is_some_and(|it| it.has("CONDITION")));
        let leads = (is_requested || last.is_none()) && Cursor(after).take("一下|下|一遍|个|出");
        return word.chars().count() <= 2 && !is_condition && (leads || is_supposed && Cursor(after).take("了|的话"));
    }
    let before = last.map(|last| text[last.span.clone()].to_ascii_lowercase()).unwrap_or_default();
    let has_doer = ["i", "we", "you", "please", "kindly"].contains(&before.as_str());
    let has_particle = Cursor(after).take("up|out|off|down|together|me|us")
        && last.is_none_or(|last| last.is_name() || last.has_any("IT"));
    let is_inflected = word.ends_with('s') || word.ends_with("ed");
    word.bytes().all(|byte| byte.is_ascii_lowercase())
        && !qualifies
        && (has_doer || has_particle || is_supposed && is_inflected || word.ends_with("ly") && next.is_none())
        && says("FAULT EVENT IF RESTORE LOSE FEED FED SOURCE PATH RATE")
}

/// With little else to go by, an everyday word may be what is asked: 今天谁值班, "the manager at Eastgate".
pub fn mark_loose_words(pieces: &mut [Piece]) {
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let is_firm = |piece: &Piece| {
        let narrows = piece.meaning().is_some_and(|meaning| !meaning.is_filler() && meaning.words.is_empty());
        piece.tone() != Tone::Weak && (narrows || piece.is_telling() && !piece.has_any("RECENT NOW WHEN COUNT DETAILS"))
    };
    let (is_thin, asks_who) =
        (!pieces.iter().any(is_firm) && !says("MORE"), says("WHO") && !says("VERIFY FEED FED LOSE OUT"));
    for at in 0..pieces.len() {
        let is_asked =
            pieces[at].tone() == Tone::Personal && (asks_who || at > 0 && pieces[at - 1].has_any("WHICH COUNT"));
        if pieces[at].meaning().is_some_and(|meaning| meaning.loose) && (is_thin || is_asked) {
            pieces[at].what = What::Unknown;
        }
    }
}

/// "Faults at Reading" names a place, though the dictionary has `read`.
pub fn mark_proper_nouns(text: &str, pieces: &mut [Piece]) {
    for at in 1..pieces.len() {
        let places = Cursor(&text[pieces[at - 1].span.clone()]).take("at|on|in|from|to");
        let is_word =
            text[pieces[at].span.clone()].chars().skip(1).take(2).filter(char::is_ascii_lowercase).count() == 2;
        if places && is_word && pieces[at].is_filler() && is_proper(text, &pieces[at]) {
            pieces[at].what = What::Unknown;
        }
    }
}

/// 中和变电站 and Main substation are names that nobody knows, and do not mean any station.
pub fn mark_names_of_plain_words(text: &str, pieces: &mut Vec<Piece>) {
    let written = |piece: &Piece| &text[piece.span.clone()];
    let is_character = |piece: &Piece| written(piece).chars().count() == 1 && written(piece).starts_with(is_han);
    let Some(at) = (1..pieces.len()).find(|&at| matches!(pieces[at].kinds(), [Kind::Station | Kind::Line])) else {
        return;
    };
    let last = &pieces[at - 1];
    if matches!(last.what, What::Name { .. } | What::Voltage(_) | What::Unknown)
        || last.has_any("WHICH COUNT LIST EACH")
    {
        return;
    }
    let is_capitalised = last.span.start > 0
        && written(last).starts_with(|c: char| c.is_ascii_uppercase())
        && last.meaning().is_some()
        && text.contains(char::is_lowercase);
    let is_spelt_out = at > 1
        && pieces[at].kinds() == [Kind::Station]
        && pieces[at - 2..at].iter().all(|piece| is_character(piece) && matches!(piece.what, What::Term(_)))
        && !"的了过是有在都个些条座各每和与哪几".contains(written(&pieces[at - 2]))
        && !"的个些座".contains(written(last));
    if is_capitalised || is_spelt_out {
        let first = at - 1 - usize::from(is_spelt_out);
        let span = pieces[first].span.start..last.span.end;
        pieces.splice(first..at, [Piece { span, what: What::Unknown }]);
    }
}

/// Whether it is one character that is part of no name and of no longer word. The dictionary lists those that matter.
pub fn is_stray(text: &str, pieces: &[Piece], at: usize, terms: &Terms) -> bool {
    let (word, last, next) = (&text[pieces[at].span.clone()], pieces[..at].last(), pieces.get(at + 1));
    let is_character = |piece: &Piece| text[piece.span.clone()].chars().count() == 1;
    let may_join = |piece: &Piece| is_character(piece) && !"的了过着吗呢啊吧".contains(&text[piece.span.clone()]);
    let qualifies = |next: &Piece| next.has_any("FAULT EVENT ALARM") || !next.kinds().is_empty();
    pieces[at].is_unknown()
        && is_character(&pieces[at])
        && word.starts_with(is_han)
        && terms.get(word).is_none()
        && !word.ends_with(NAME_ENDINGS)
        && Cursor(word).number().is_none_or(|number| number == 1)
        && ![last, next].into_iter().flatten().any(|piece| piece.is_name() || may_join(piece))
        && !next.is_some_and(qualifies)
}
