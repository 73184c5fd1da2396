//! Settles which entity each name stands for, by the station, voltage and kind that come with it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Problem;
use super::pieces::{Piece, What, joins};
use crate::graph::{Graph, Id, Kind, same_level};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub id: Id,
    /// Shows whether the id still means the same, when a conversation outlives a rebuild.
    pub label: String,
}

impl Name {
    pub fn new(id: Id, graph: &Graph) -> Self {
        Self { id, label: graph.label(id) }
    }
}

/// What the conversation says about a name that the question leaves ambiguous.
#[derive(Default)]
pub struct Hints {
    /// Picked in reply to a question back.
    pub chosen: Vec<Id>,
    pub station: Option<Id>,
    /// It could not be answered as it stands, so its weak words and side remarks are set aside.
    pub second_look: bool,
}

fn ids<'a>(piece: &'a Piece) -> &'a [Id] {
    match &piece.what {
        What::Name { ids, .. } => ids,
        _ => &[],
    }
}

fn station(piece: &Piece, graph: &Graph) -> Option<Id> {
    ids(piece).iter().copied().find(|&id| graph[id].kind == Kind::Station)
}

fn is_in(id: Id, station: Id, graph: &Graph) -> bool {
    graph[id].station == Some(station) || graph[id].kind == Kind::Line && graph.stations_of(id).contains(&station)
}

/// Keeps the candidates that pass. If none does, it keeps them all and says so.
fn narrow(piece: &mut Piece, keep: impl Fn(Id) -> bool) -> bool {
    let What::Name { ids, .. } = &mut piece.what else { return false };
    let any = ids.iter().any(|&id| keep(id));
    ids.retain(|&id| !any || keep(id));
    any
}

/// Leaves each name with one entity, and removes the pieces that only helped to choose it.
pub fn settle(text: &str, pieces: &mut Vec<Piece>, hints: &Hints, graph: &Graph) -> Result<(), Problem> {
    absorb_neighbours(text, pieces, graph)?;
    bind_stations(text, pieces, graph)?;
    take_sides(text, pieces, graph);
    let mut last_station = hints.station;
    for piece in pieces.iter_mut().filter(|piece| !ids(piece).is_empty()) {
        narrow(piece, |id| hints.chosen.contains(&id));
        narrow(piece, |id| graph[id].kind == Kind::Station);
        narrow(piece, |id| last_station.is_some_and(|station| is_in(id, station, graph)));
        // A bare number is a breaker's before it is a disconnector's.
        if text[piece.span.clone()].bytes().all(|byte| byte.is_ascii_digit()) {
            narrow(piece, |id| graph[id].kind == Kind::Breaker);
        }
        match *ids(piece) {
            [id] => last_station = graph[id].station.or(Some(id)),
            _ => return Err(Problem::Ambiguous { written: text[piece.span.clone()].into(), ids: ids(piece).into() }),
        }
    }
    Ok(())
}

fn unknown(text: &str, span: Range<usize>, near: &[Id]) -> Problem {
    Problem::UnknownName { written: text[span].into(), near: near.into() }
}

/// Takes into a name the voltage or kind that stands against it, and the line before a breaker's number.
fn absorb_neighbours(text: &str, pieces: &mut Vec<Piece>, graph: &Graph) -> Result<(), Problem> {
    let mut at = 0;
    while at + 1 < pieces.len() {
        let [left, right] = &mut pieces[at..at + 2] else { break };
        let span = left.span.start..right.span.end;
        let (before, after) = (left.kinds(), right.kinds());
        let is_bay = |&id: &Id| graph[id].kind.is_equipment() && !graph[id].kind.is_switch();
        let kept = if !joins(text, left, right) {
            None
        } else if let (What::Voltage(kv), [_, ..]) = (&left.what, ids(right)) {
            let has_many = |id: Id| matches!(graph[id].kind, Kind::Station | Kind::Transformer);
            if !narrow(right, |id| has_many(id) || same_level(Some(*kv), graph[id].kv)) {
                return Err(unknown(text, span, ids(right)));
            }
            Some(1)
        } else if narrow(left, |id| after.contains(&graph[id].kind)) {
            Some(0)
        } else if narrow(right, |id| before.contains(&graph[id].kind)) {
            Some(1)
        } else if ids(left).iter().any(is_bay) && ids(right).iter().any(|&id| graph[id].kind.is_switch()) {
            let bays = ids(left);
            let fits = narrow(right, |id| bays.iter().any(|&bay| graph.breakers_of(bay).contains(&id)))
                || narrow(right, |id| bays.iter().any(|&bay| graph[bay].station == graph[id].station));
            fits.then_some(1)
        } else {
            None
        };
        match kept {
            Some(kept) => {
                pieces.remove(at + 1 - kept);
                pieces[at].span = span;
                at = at.saturating_sub(1);
            }
            None => at += 1,
        }
    }
    Ok(())
}

/// #1主变高压侧开关 is the one of its breakers that has the highest voltage.
fn take_sides(text: &str, pieces: &mut Vec<Piece>, graph: &Graph) {
    let is_side =
        |three: &[Piece]| three[0].is_name() && three[1].has_any("SIDES") && three[2].kinds().contains(&Kind::Breaker);
    let Some(at) = pieces.windows(3).position(is_side) else { return };
    let side = text[pieces[at + 1].span.clone()].to_ascii_lowercase();
    let on_side = |&transformer: &Id| {
        let mut breakers = graph.breakers_of(transformer);
        breakers.sort_by_key(|&id| graph[id].kv.map(f32::to_bits));
        match (side.trim_start_matches('变').chars().next()?, &breakers[..]) {
            _ if breakers.iter().any(|&id| graph[id].kv.is_none()) || side.contains('低') && side.contains('高') => {
                None
            }
            ('高' | 'h', [.., next, id]) | ('低' | 'l', [id, next, ..]) if graph[*id].kv != graph[*next].kv => {
                Some(*id)
            }
            ('中', [_, id, _]) => Some(*id),
            _ => None,
        }
    };
    if let Some(ids) = ids(&pieces[at]).iter().map(on_side).collect() {
        let span = pieces[at].span.start..pieces[at + 2].span.end;
        pieces.splice(at..at + 3, [Piece { span, what: What::Name { ids, guessed: false } }]);
    }
}

/// A station named with equipment, and no 到 or `and` between them, only says where that equipment is.
fn bind_stations(text: &str, pieces: &mut Vec<Piece>, graph: &Graph) -> Result<(), Problem> {
    let mut bound = Vec::new();
    for at in 0..pieces.len() {
        if ids(&pieces[at]).is_empty() || station(&pieces[at], graph).is_some() {
            continue;
        }
        let nearest = |others: &mut dyn Iterator<Item = usize>| {
            let mut reach = others.take_while(|&other| {
                let is_item = pieces[other].is_name() && station(&pieces[other], graph).is_none();
                !is_item && !pieces[other].has_any("AND TO FROM GIVE BY FEED FED CONNECT RESTORE PATH")
            });
            reach.find_map(|other| Some((other, station(&pieces[other], graph)?)))
        };
        let Some((other, station)) = nearest(&mut (0..at).rev()).or_else(|| nearest(&mut (at + 1..pieces.len())))
        else {
            continue;
        };
        if !narrow(&mut pieces[at], |id| is_in(id, station, graph)) {
            let written = format!("{} {}", graph[station].name, &text[pieces[at].span.clone()]);
            return Err(Problem::UnknownName { written, near: ids(&pieces[at]).into() });
        }
        bound.push(other);
    }
    bound.sort_unstable();
    bound.dedup();
    bound.into_iter().rev().for_each(|at| drop(pieces.remove(at)));
    Ok(())
}

/// Of a settled question: the kind in 城东变的主变 or `the breaker of River feeder`, which stands for that part.
pub fn part(pieces: &[Piece]) -> Vec<Kind> {
    let telling: Vec<&Piece> =
        pieces.iter().filter(|piece| !piece.is_filler() && !matches!(piece.what, What::Voltage(_))).collect();
    let is_name = |at: Option<usize>| at.and_then(|at| telling.get(at)).is_some_and(|piece| !ids(piece).is_empty());
    let is_part = |&(at, piece): &(usize, &&Piece)| {
        let is_asked_for = at > 0 && telling[at - 1].has_any("WHICH COUNT LIST WHETHER");
        let is_equipment = piece.kinds().first().is_some_and(|kind| !matches!(kind, Kind::Station | Kind::Load));
        is_equipment && !is_asked_for && (is_name(at.checked_sub(1)) || is_name(Some(at + 1)))
    };
    telling.iter().enumerate().find(is_part).map_or(Vec::new(), |(_, piece)| piece.kinds().to_vec())
}
