//! The stretches of a question that are, letter for letter, the names of stations and equipment.

use std::ops::Range;

use super::pieces::{Piece, What, voltage};
use super::terms::{Terms, splits_word};
use crate::graph::{Graph, Id, Kind, Mention};
use crate::text::Cursor;

/// Where the voltage begins that the span ends with, if it has more than that.
fn last_voltage(lower: &str, span: Range<usize>) -> Option<usize> {
    let mut starts = lower[span.clone()].char_indices().skip(1).map(|(at, _)| span.start + at);
    starts
        .find(|&at| !splits_word(lower, at) && voltage(&lower[at..]).is_some_and(|(length, _)| at + length == span.end))
}

pub fn names<'a>(text: &str, lower: &str, terms: &Terms, graph: &Graph) -> Vec<Piece<'a>> {
    let mut names = Vec::new();
    let mut mentions = graph.spot(text);
    // A station's name can end in a voltage, and in 望江变110kV母线 it takes the bus's.
    for at in 0..mentions.len() {
        let Range { start, end } = mentions[at].span;
        let Some(from) = last_voltage(lower, start..end) else { continue };
        let rest = graph.spot(&text[from..]).into_iter().next().filter(|next| next.span.start == 0);
        mentions.extend(
            rest.map(|next| Mention { span: from..from + next.span.end, ..next }).filter(|next| next.span.end > end),
        );
    }
    let is_mentioned = |station: Id| mentions.iter().any(|mention| mention.ids.contains(&station));
    for mention in &mentions {
        let (start, mut end) = (mention.span.start, mention.span.end);
        // Some station has a bus called just 10kV母线, but without that station it means any such bus.
        let bare = lower[start..end][voltage(&lower[start..end]).map_or(0, |(length, _)| length)..].trim();
        let is_kind = terms.get(bare).is_some_and(|meaning| !meaning.kinds.is_empty());
        if is_kind && !mention.ids.iter().any(|&id| graph[id].station.is_some_and(is_mentioned)) {
            continue;
        }
        let is_station = mention.ids.iter().all(|&id| graph[id].kind == Kind::Station);
        // In 城东变10kV线路 the voltage is a filter, and no part of the station's name.
        if let Some(at) = last_voltage(lower, start..end)
            .filter(|&at| is_station && graph.find(&text[start..at], None).ids == mention.ids)
        {
            end = start + text[start..at].trim_end().len();
        }
        // 城东站用变 and 城东变压器 name 城东.
        let stem = text[start..end].strip_suffix(['站', '变']).filter(|_| is_station).map(|stem| start + stem.len());
        let stem = stem.filter(|&stem| Cursor(&text[stem..]).take("站用变|变压器"));
        let name = |end| Piece { span: start..end, what: What::Name { ids: mention.ids.clone(), guessed: false } };
        names.extend([end].into_iter().chain(stem).map(name));
    }
    names
}
