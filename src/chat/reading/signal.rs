//! Tells a question about a signal from one about events, though both use the same words.

use super::pieces::{Piece, What};
use crate::chat::Sources;
use crate::text::fold_name;

/// A signal's name is made of words that are also terms, so it is looked for in the question as a whole.
pub fn is_asked_about(text: &str, pieces: &[Piece], sources: &Sources) -> bool {
    let says = |words| pieces.iter().any(|piece| piece.has_any(words));
    let lower = text.to_ascii_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let has_name = pieces.iter().any(|piece| matches!(piece.what, What::Name { .. }));
    let is_past = says("COUNT LATEST FIRST MOST RATE HANDLED SIMILAR VERIFY WHEN HAPPEN RECENT")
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
        (_, false) if is_mostly_name && explains_all => true,
        _ if is_past => false,
        _ if defines => true,
        _ if !wonders => explains_all && !has_name && !says("WHICH LIST WHETHER"),
        (true, false) => explains_all || says("HANDLE") && !has_name && !says("TRIP"),
        (true, true) => !guidance.generic && !has_name && asked.contains(&signal),
        (false, false) => true,
        (false, true) => !says("THIS IT OUT OPEN STATE") && (!has_name || says("HANDLE ALARM")),
    }
}
