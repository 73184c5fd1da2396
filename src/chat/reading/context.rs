//! Words whose meaning depends on what stands beside them.

use super::pieces::{Piece, What};
use super::terms::Terms;
use crate::graph::Kind;
use crate::text::{Cursor, is_han};

pub fn reconsider<'a>(text: &str, pieces: &mut Vec<Piece<'a>>, terms: &'a Terms) {
    mark_names_of_plain_words(text, pieces);
    for at in 0..pieces.len() {
        let days = [("day", 1), ("week", 7), ("month", 30)];
        let days = days.into_iter().find(|(unit, _)| text[pieces[at].span.clone()] == **unit);
        if let Some((_, days)) = days.filter(|_| pieces.get(at + 1).is_some_and(|next| next.has_any("BEFORE"))) {
            pieces[at].what = What::Minutes(days * 24 * 60);
        } else if let Some(meaning) = synonym(text, pieces, at).and_then(|wording| terms.get(wording)) {
            pieces[at].what = What::Term(meaning);
        }
    }
}

/// The wording that a piece stands for here, where that is not its usual meaning.
fn synonym(text: &str, pieces: &[Piece], at: usize) -> Option<&'static str> {
    const NOTHING: &str = "the";
    let written = |piece: &Piece| text[piece.span.clone()].to_ascii_lowercase();
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let (piece, last, next) = (&pieces[at], pieces[..at].last(), pieces.get(at + 1));
    let (before, after) = (&text[..piece.span.start], &text[piece.span.end..]);
    let is_name = |piece: &Piece| matches!(piece.what, What::Name { .. });
    let is_thing = |piece: &Piece| piece.has_any("EQUIPMENT") || !piece.kinds().is_empty();
    match written(piece).as_str() {
        // 跳了没有 and 跳没跳 ask, and deny nothing.
        "没" | "没有" | "不" | "未" => {
            let repeats = before.chars().next_back().is_some_and(|verb| after.starts_with(verb));
            let ends = !after.trim_start_matches(['啊', '呀', '呢']).starts_with(char::is_alphanumeric);
            (repeats || ends).then_some("吗")
        }
        "not" => last.is_some_and(|last| written(last) == "or").then_some("吗"),
        // In "when CB224 opens" nobody asks the time.
        "when" => {
            let subject = pieces[at + 1..].iter().find(|next| written(next) != "the");
            subject.is_some_and(|it| is_name(it) || it.is_unknown() || it.has_any("IT THIS")).then_some(NOTHING)
        }
        // "Faults that happened" points at none of them.
        "that"
            if last.is_some_and(|last| {
                last.has_any("FAULT EVENT ALARM LIST THOSE") || is_thing(last) || written(last).ends_with("thing")
            }) =>
        {
            Some(NOTHING)
        }
        "tie" | "tie switch" | "tie breaker" | "联络" | "联络开关" => {
            let names_it = next.is_some_and(is_name) && after.starts_with(|c: char| c == ' ' || c.is_ascii_digit());
            names_it.then_some(NOTHING)
        }
        "how often" | "how frequently" => (says("SUCCESS") && says("RECLOSE TRANSFER")).then_some("success rate"),
        "picked up" | "pick up" => says("PROTECTION").then_some("operate"),
        "work" | "works" | "working" | "hold" | "held" | "正确" | "上了" | "良好" => {
            (!says("RECLOSE TRANSFER RESTORE")).then_some(NOTHING)
        }
        "距离" => says("LATEST").then_some(NOTHING),
        "最近" => says("PATH").then_some("距离"),
        "closed" | "close" | "合上" | "合上了" | "合闸" => says("RECLOSE").then_some("成功"),
        // `this breaker` is an entity, and `this` alone an event.
        _ if piece.meaning().is_some_and(|meaning| meaning.words == ["THIS"]) => {
            let is_fault = pieces.get(at + 2).is_some_and(|it| it.has_any("FAULT"));
            (next.is_some_and(is_thing) && !says("BEFORE") && !is_fault).then_some("it")
        }
        _ => None,
    }
}

/// 中和变电站 and Main substation are names that nobody knows, and do not mean any station.
fn mark_names_of_plain_words(text: &str, pieces: &mut Vec<Piece>) {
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

/// Whether an unknown word is short, and stands where neither a name nor a condition would.
pub fn is_aside(text: &str, pieces: &[Piece], at: usize, terms: &Terms) -> bool {
    let (span, next) = (&pieces[at].span, pieces.get(at + 1));
    let word = &text[span.clone()];
    let is_short =
        word.bytes().all(|byte| byte.is_ascii_lowercase()) || word.chars().all(is_han) && word.chars().count() <= 2;
    let telling = pieces[..at].iter().rev().find(|piece| !matches!(&text[piece.span.clone()], "the" | "a" | "an"));
    let Some(last) = telling else { return false };
    let places = Cursor(&text[last.span.clone()].to_ascii_lowercase())
        .take("at|in|on|of|for|during|with|under|after|near|在|把");
    let has_name = pieces.iter().any(|piece| matches!(piece.what, What::Name { .. }));
    let qualifies = next.is_some_and(|next| next.has_any("FAULT EVENT LATEST") || !next.kinds().is_empty());
    let extends_name = word.starts_with(is_han)
        && [Some(last), next].into_iter().flatten().any(|piece| matches!(piece.what, What::Name { .. }));
    let is_condition = word.split_inclusive(is_han).any(|part| terms.get(part).is_some_and(|it| it.has("CONDITION")));
    is_short
        && !is_condition
        && !(places || qualifies || extends_name || last.has_any("TO FROM AND BY GIVE NOT IF"))
        && (has_name || !word.starts_with(is_han) || next.is_none_or(|next| &text[next.span.clone()] != "的"))
}

/// Whether an unknown piece is one character that is no part of a name. The dictionary lists those that matter.
pub fn is_stray(text: &str, pieces: &[Piece], at: usize, terms: &Terms) -> bool {
    let word = &text[pieces[at].span.clone()];
    let is_named = |piece: &Piece| matches!(piece.what, What::Name { .. });
    word.chars().count() == 1
        && word.starts_with(is_han)
        && terms.get(word).is_none()
        && !word.ends_with(super::guess::NAME_ENDINGS)
        && Cursor(word).number().is_none_or(|number| number == 1)
        && !pieces[..at].last().is_some_and(is_named)
        && !pieces.get(at + 1).is_some_and(|next| is_named(next) || !next.kinds().is_empty())
}
