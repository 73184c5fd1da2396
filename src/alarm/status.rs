//! Finds the status among the cells of a line.

use super::lexicon::{Lexicon, Part};
use super::meaning::status_tags;
use super::scan::Shape;
use super::split::is_station;
use super::tag::{Tag, Tags};

/// What may stand beside the state in a status: `SOE 由合到分`, `A相分闸(检修)`.
const BESIDE_STATE: Tags = Tags::of(&[Tag::Source, Tag::Test, Tag::Phase, Tag::Accident, Tag::Command, Tag::Position]);

/// In bytes: `(全数据判定)`. A longer cell is text, and not worth scanning to find that out.
const LONGEST_SOURCE: usize = 21;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    State,
    Beside,
    Unknown,
    Text,
}

fn judge(lexicon: &Lexicon, cell: &str) -> Cell {
    lexicon.memos.cells.get(cell, || judge_afresh(lexicon, cell))
}

fn judge_afresh(lexicon: &Lexicon, cell: &str) -> Cell {
    // Whatever follows in brackets is a remark.
    let scan = lexicon.scan(cell.split(['(', '（']).next().unwrap_or(cell));
    let tags = status_tags(&scan);
    let words = scan.pieces.iter().filter(|piece| piece.shape == Shape::Word).count();
    let is_bare =
        scan.pieces.len() == 1 || scan.pieces.iter().all(|piece| !piece.tags.is_empty() || piece.span.len() <= 3);
    let is_set = tags.any(&[Tag::Setting, Tag::Fault]) && scan.pieces.len() == 1 && !cell.is_ascii();
    let is_d5000 = tags.has(Tag::OpenContact) && tags.any(&[Tag::Open, Tag::Closed]) && is_bare;
    match () {
        () if is_d5000 || is_set => Cell::State,
        () if is_bare && tags.meets(Tags::STATE) && tags.is_within(Tags::STATE | BESIDE_STATE) => Cell::State,
        () if words == 0 && tags.is_within(BESIDE_STATE) && (!tags.is_empty() || scan.pieces.is_empty()) => {
            Cell::Beside
        }
        () if words == scan.pieces.len() && cell.chars().count() <= 4 && !cell.is_ascii() => Cell::Unknown,
        () => Cell::Text,
    }
}

/// Whether it can only be a status. 告警, 跳闸, 正常 or 1 may be a level or a count.
pub fn is_plain_state(lexicon: &Lexicon, cell: &str) -> bool {
    let is_a_move = || status_tags(&lexicon.scan(cell)).any(&[Tag::Open, Tag::Closed, Tag::Rise, Tag::Fall, Tag::Act]);
    let is_short = cell.len() <= 2 * LONGEST_SOURCE && !cell.starts_with(|c: char| c.is_ascii_digit());
    let is_reset = ["复归", "返回", "reset"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    is_reset || is_short && is_a_move() && judge(lexicon, cell) == Cell::State
}

/// Takes the status out of the cells, with whatever columns follow it.
pub fn take(lexicon: &Lexicon, cells: &mut Vec<&str>, is_spaced: bool) -> String {
    let judge = |cell: &str| judge(lexicon, cell);
    // Columns such as who acknowledged may follow the status; in prose only remarks do.
    let mut candidates = (1..cells.len()).rev().take(if is_spaced { 4 } else { 8 }).map(|at| (at, cells[at]));
    let found = candidates.find_map(|(at, cell)| match judge(cell) {
        Cell::State => Some(Some(at)),
        Cell::Text if is_spaced && !is_about_the_alarm(lexicon, cell) => Some(None),
        _ => None,
    });
    let start = match found.flatten() {
        // Some systems put it between the station and the text.
        Some(1) if cells.len() > 2 && is_plain_state(lexicon, cells[1]) && is_station(lexicon, cells[0]) => {
            return cells.remove(1).to_owned();
        }
        Some(at) => {
            let is_source = |cell: &str| {
                cell.len() <= LONGEST_SOURCE && {
                    let scan = lexicon.scan(cell);
                    scan.tags() == Tags::of(&[Tag::Source])
                        && scan.pieces.iter().all(|piece| piece.shape != Shape::Word)
                }
            };
            at - usize::from(at > 1 && is_source(cells[at - 1]))
        }
        None => {
            // In English prose such a word is the text's.
            let comes_first = |&at: &usize| !(is_spaced && cells[at].is_ascii()) && is_plain_state(lexicon, cells[at]);
            match (0..cells.len().saturating_sub(1).min(2)).find(comes_first) {
                Some(at) if at == 0 || is_station(lexicon, cells[0]) => return cells.remove(at).to_owned(),
                _ if cells.len() >= 3 && (!is_spaced || judge(cells[cells.len() - 1]) == Cell::Unknown) => {
                    cells.len() - 1
                }
                _ => return String::new(),
            }
        }
    };
    let mut status = cells.split_off(start);
    let mut first = true;
    status.retain(|cell| {
        std::mem::take(&mut first)
            || matches!(judge(cell), Cell::State | Cell::Beside) && !is_about_the_alarm(lexicon, cell)
    });
    status.join(" ")
}

/// What a system adds after the status: its level, who acknowledged it, another time, or `ms=153`.
fn is_about_the_alarm(lexicon: &Lexicon, cell: &str) -> bool {
    let is_stamp =
        cell.bytes().all(|b| b.is_ascii_digit() || b"-/:.".contains(&b)) && cell.matches(['-', '/', ':']).count() == 2;
    is_stamp
        || cell.is_ascii() && cell.contains('=')
        || lexicon.is_named(Part::Handling, cell)
        || !cell.is_ascii() && lexicon.is_named(Part::Level, cell)
}
