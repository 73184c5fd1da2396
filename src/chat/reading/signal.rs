//! Tells a question about a signal from one about events, though both use the same words.

use super::pieces::{Piece, What};
use crate::chat::Sources;
use crate::text::{Lang, fold_name};

/// A signal's name is made of words that are also terms, so it is looked for in the question as a whole.
pub fn is_asked_about(text: &str, pieces: &[Piece], sources: &Sources) -> bool {
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let lower = text.to_ascii_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let has_name = pieces.iter().any(Piece::is_name);
    let names_a_type = pieces.iter().any(|piece| piece.meaning().is_some_and(|meaning| !meaning.types.is_empty()));
    let is_past = says("BEFORE COUNT LATEST FIRST MOST RATE HANDLED SIMILAR VERIFY WHEN HAPPEN RECENT")
        || pieces.iter().any(|piece| matches!(piece.what, What::Period | What::Event(_)));
    let defines =
        has_any(&["什么是", "啥是", "解释", "what is a", "what's a", "explain"]) && !has_name && !says("THIS");
    let wonders = says("HANDLE CAUSE LOSE DETAILS") || has_any(&["是什么", "是啥", "what is", "what's"]);
    let unknown: Vec<String> =
        pieces.iter().filter(|piece| piece.is_unknown()).map(|piece| fold_name(&text[piece.span.clone()])).collect();
    if !says("MEANING") && !defines && !wonders && unknown.is_empty() {
        return false;
    }
    let Some(guidance) = sources.plans.guidance(text, sources.phrases.lang) else { return false };
    let (signal, asked) = (fold_name(&guidance.signal), fold_name(text));
    let explains_all = unknown.iter().all(|unknown| signal.contains(unknown));
    // A name may itself hold such a word, as 油泵启动次数 does.
    let is_mostly_name = asked.contains(&signal) && 2 * signal.len() > asked.len();
    match (says("FAULT RESTORE PLANNED PATH SOURCE"), unknown.is_empty()) {
        _ if says("MEANING") => true,
        // "What is the oil temperature of T7" asks for a measurement.
        _ if has_name && !says("HANDLE CAUSE LOSE ALARM") => false,
        (_, false) if is_mostly_name && explains_all => true,
        (_, false) if explains_all && says("HANDLE") => true,
        _ if is_past => false,
        (_, false) if has_name && !explains_all && !says("HANDLE ALARM") => false,
        _ if defines || names_a_type && lower.starts_with("what is ") && !has_name && !says("HANDLE THIS") => true,
        _ if !wonders => explains_all && !has_name && !says("WHICH LIST WHETHER"),
        (true, false) => explains_all || says("HANDLE") && !has_name && !says("TRIP"),
        (true, true) => !guidance.generic && !has_name && asked.contains(&signal),
        (false, false) => true,
        (false, true) => !says("THIS IT OUT OPEN STATE SUCCESS FAIL") && (!has_name || says("HANDLE ALARM")),
    }
}

/// In 轻瓦斯报了几次, makes one piece of the signal's name, which then narrows the alarms.
pub fn mark(text: &str, pieces: &mut Vec<Piece>, sources: &Sources) {
    // "What is the oil temperature now" asks for a measurement.
    let is_of_lines =
        |piece: &Piece| piece.has_any("ALARM HAPPEN LATEST WHEN RECENT WHETHER") || matches!(piece.what, What::Period);
    let counts_times = text.contains('次') || text.contains("how many") || text.contains("often");
    let is_asked = counts_times || pieces.iter().any(is_of_lines);
    let Some(at) = pieces.iter().position(Piece::is_unknown).filter(|_| is_asked) else { return };
    let span = |from: usize, to: usize| pieces[from].span.start..pieces[to].span.end;
    let around = span(at.saturating_sub(2), (at + 2).min(pieces.len() - 1));
    let found = [Lang::Zh, Lang::En].map(|lang| sources.plans.guidance(&text[around.clone()], lang));
    let names: Vec<String> = found.iter().flatten().map(|guidance| fold_name(&guidance.signal)).collect();
    let is_in_name = |from, to| names.iter().any(|name| name.contains(&fold_name(&text[span(from, to)])));
    let from = (0..=at).rev().take_while(|&from| is_in_name(from, at)).last();
    let Some(from) = from else { return };
    let to =
        (at..pieces.len()).take_while(|&to| is_in_name(from, to) && !pieces[to].has_any("ALARM")).last().unwrap_or(at);
    let span = span(from, to);
    if text[span.clone()].chars().count() > 2 {
        pieces.splice(from..=to, [Piece { span, what: What::Signal }]);
    }
}
