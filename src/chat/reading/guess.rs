//! Explains what the dictionary and the exact names left over: typos, pinyin and `transformer 1`.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::pieces::{Piece, What, joins};
use super::terms::Terms;
use crate::graph::{Found, Graph, Id, Kind, Likeness};
use crate::text::{Cursor, fold, is_han};

/// A question with more unknown parts than this is declined without searching for each.
const MOST_GUESSES: usize = 3;
pub const NAME_ENDINGS: [char; 5] = ['变', '站', '线', '厂', '所'];

pub fn explain<'a>(text: &str, pieces: &mut Vec<Piece<'a>>, terms: &'a Terms, graph: &Graph) {
    split_after_station(text, pieces);
    if pieces.iter().filter(|piece| piece.is_unknown()).count() > MOST_GUESSES {
        return;
    }
    let mut at = 0;
    while at < pieces.len() {
        if pieces[at].is_unknown() {
            let name = numbered(text, pieces, at, graph).or_else(|| mistyped_name(text, pieces, at, graph));
            let written = &text[pieces[at].span.clone()];
            let alone = || shortened(text, pieces, at, graph).or_else(|| with_mistyped_kind(written, terms, graph));
            let name = name.or_else(|| Some((at..at + 1, alone()?)));
            if let Some((range, what)) = name {
                let span = pieces[range.start].span.start..pieces[range.end - 1].span.end;
                at = range.start;
                pieces.splice(range, [Piece { span, what }]);
            } else if let Some(meaning) = terms.mistyped(&text[pieces[at].span.clone()].to_ascii_lowercase()) {
                pieces[at].what = What::Term(meaning);
            }
        }
        at += 1;
    }
}

/// 城冬变滨何线 is two names.
fn split_after_station(text: &str, pieces: &mut Vec<Piece>) {
    let split = pieces.iter().enumerate().filter(|(_, piece)| piece.is_unknown()).find_map(|(index, piece)| {
        let written = &text[piece.span.clone()];
        let (at, mark) = written.match_indices(['变', '站']).find(|&(at, _)| written[..at].chars().count() > 1)?;
        let end = at + mark.len();
        (written[end..].chars().count() > 2).then_some((index, piece.span.start + end))
    });
    if let Some((index, at)) = split {
        let rest = Piece { span: at..pieces[index].span.end, what: What::Unknown };
        pieces[index].span.end = at;
        pieces.insert(index + 1, rest);
    }
}

/// A number beside a kind of equipment: `transformer 1`, `T1 transformer`, `2号变压器`.
fn numbered<'a>(text: &str, pieces: &[Piece], at: usize, graph: &Graph) -> Option<(Range<usize>, What<'a>)> {
    let written = fold(&text[pieces[at].span.clone()]);
    let mut cursor = Cursor(&written);
    cursor.take("t|c");
    let number = cursor.number()?.to_string();
    cursor.take("#|段");
    cursor.0.is_empty().then_some(())?;
    let is_no = |index: usize| matches!(fold(&text[pieces[index].span.clone()]).as_str(), "no" | "number");
    let first = at - usize::from(at > 0 && is_no(at - 1));
    let kind_at = |index: usize| Some((index, *pieces.get(index)?.kinds().first()?));
    let (index, kind) = kind_at(at + 1).or_else(|| kind_at(first.checked_sub(1)?))?;
    let has_number = |&id: &Id| graph[id].key.split(|c: char| !c.is_ascii_digit()).any(|digits| digits == number);
    let ids: Vec<Id> = graph.all(kind).filter(has_number).collect();
    (!ids.is_empty()).then_some((first.min(index)..at.max(index) + 1, What::Name { ids, guessed: false }))
}

/// Part of a name: 滨河 for 滨河线, `the mill` for Riverside Mill, or either word of a model's `KÄRNAN FT44`.
fn shortened<'a>(text: &str, pieces: &[Piece], at: usize, graph: &Graph) -> Option<What<'a>> {
    let word = Some(&text[pieces[at].span.clone()]).filter(|word| word.len() > 2 && word.chars().count() > 1)?;
    let is_qualified = pieces.get(at + 1).is_some_and(|next| !next.kinds().is_empty());
    let has_word = |&id: &Id| graph[id].name.split(' ').any(|part| unaccented(part).eq(unaccented(word)));
    let ids: Vec<Id> = if word.starts_with(is_han) {
        let found = graph.find(&format!("{word}线"), None);
        (found.likeness == Likeness::Exact && !is_qualified).then_some(found.ids)?
    } else if text[..pieces[at].span.start].ends_with("the ") && !is_qualified {
        graph.all(Kind::Load).filter(has_word).collect()
    } else {
        let is_coded = |&id: &Id| !graph[id].name.contains(char::is_lowercase);
        graph.all(Kind::Station).filter(is_coded).filter(has_word).collect()
    };
    (!ids.is_empty()).then_some(What::Name { ids, guessed: true })
}

/// `River feedr`.
fn with_mistyped_kind<'a>(name: &str, terms: &Terms, graph: &Graph) -> Option<What<'a>> {
    let (name, word) = name.rsplit_once(' ')?;
    let kinds = &terms.mistyped(&word.to_ascii_lowercase())?.kinds;
    let Found { mut ids, likeness } = graph.find(name, None);
    ids.retain(|&id| kinds.contains(&graph[id].kind) && likeness < Likeness::Near);
    (!ids.is_empty()).then_some(What::Name { ids, guessed: true })
}

fn unaccented(word: &str) -> impl Iterator<Item = char> {
    word.nfd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase)
}

/// The stretches around an unknown piece that could be one name, longest first. A name may hold ordinary words.
fn stretches(text: &str, pieces: &[Piece], at: usize) -> Vec<Range<usize>> {
    let fits = |index: usize| {
        let piece = &pieces[index];
        let written = &text[piece.span.clone()];
        let is_character = written.chars().count() == 1 && written.starts_with(is_han) && !piece.has_any("NOT");
        is_character || !piece.kinds().is_empty() || matches!(piece.what, What::Unknown | What::Name { .. })
    };
    let joined = |left: usize| joins(text, &pieces[left], &pieces[left + 1]);
    let left = (0..at).rev().take(2).take_while(|&index| fits(index) && joined(index)).count();
    let right = (at + 1..pieces.len()).take(2).take_while(|&index| fits(index) && joined(index - 1)).count();
    let mut ranges: Vec<_> = (at - left..=at).flat_map(|from| (at..=at + right).map(move |to| from..to + 1)).collect();
    ranges.sort_by_key(|range| std::cmp::Reverse(range.len()));
    ranges
}

fn written<'a>(text: &'a str, pieces: &[Piece], range: &Range<usize>) -> &'a str {
    &text[pieces[range.start].span.start..pieces[range.end - 1].span.end]
}

fn named(found: Found, graph: &Graph) -> Found {
    let is_named = |&id: &Id| graph[id].kind == Kind::Station || graph[id].kind.is_equipment();
    Found { ids: found.ids.into_iter().filter(is_named).collect(), ..found }
}

fn mistyped_name<'a>(text: &str, pieces: &[Piece], at: usize, graph: &Graph) -> Option<(Range<usize>, What<'a>)> {
    stretches(text, pieces, at).into_iter().find_map(|range| {
        let name = Some(written(text, pieces, &range)).filter(|name| name.chars().count() > 1)?;
        let Found { ids, likeness } = named(graph.find(name, None), graph);
        // A known name with one more word is something else: 锦绣花园小区 is not 锦绣花园小区南.
        let is_longer = pieces[range.clone()].iter().any(|piece| {
            let whole = |id: &Id| fold(&graph[*id].name).ends_with(&fold(&text[piece.span.clone()]));
            matches!(&piece.what, What::Name { ids: known, .. } if ids.iter().any(|id| known.contains(id) && whole(id)))
        });
        let guessed = likeness != Likeness::Exact;
        (!ids.is_empty() && likeness < Likeness::Near && !is_longer).then_some((range, What::Name { ids, guessed }))
    })
}

/// If the unknown piece looks like a name: that name, and the known ones nearest to it.
pub fn unknown_name(text: &str, pieces: &[Piece], at: usize, graph: &Graph) -> Option<(Range<usize>, Vec<Id>)> {
    let ranges = stretches(text, pieces, at);
    let span = |range: &Range<usize>| pieces[range.start].span.start..pieces[range.end - 1].span.end;
    let is_new =
        |range: &&Range<usize>| !pieces[range.start..at].iter().any(|piece| matches!(piece.what, What::Name { .. }));
    let near = ranges.iter().filter(is_new).find_map(|range| {
        let found = named(graph.find(written(text, pieces, range), None), graph);
        // One character in common makes no name near.
        (!found.ids.is_empty() && written(text, pieces, range).chars().count() > 2).then(|| (span(range), found.ids))
    });
    let with_kind = pieces.get(at + 1).is_some_and(|next| !next.kinds().is_empty() && joins(text, &pieces[at], next));
    let is_name = with_kind || super::unknown::looks_like_a_name(text, pieces, at);
    // The 和 of 和平变 is a word too.
    let is_cut = text[pieces[at].span.clone()].chars().count() == 2 && ranges.contains(&(at.wrapping_sub(1)..at + 1));
    let first = at - usize::from(is_cut && !with_kind && !pieces[at - 1].is_name());
    near.or_else(|| is_name.then(|| (span(&(first..at + 1 + usize::from(with_kind))), Vec::new())))
}
