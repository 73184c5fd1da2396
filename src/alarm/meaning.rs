//! From a line's text and status to its signal.

use super::bay;
use super::scan::{Piece, Scan, Shape};
use super::signal::{Level, Role, Signal, State};
use super::tag::Tag::*;
use super::tag::Tags;
use super::words::{POSITION_WORDS, Words};

/// `taught` gives the role of a wording that an operator has explained.
pub fn understand(text: &Scan, status: &Scan, taught: impl Fn(&str) -> Option<Role>) -> Signal {
    let (bay, name) = bay::find(text);
    let is_number = |piece: &Piece| text.folded(piece).eq_ignore_ascii_case(&bay.breaker);
    let words = text.pieces.iter().enumerate().filter(|(at, piece)| !name.contains(at) && !is_number(piece));
    let mut words: Vec<&Piece> = words.map(|(_, piece)| piece).collect();

    let mut said = status_tags(status);
    if !said.meets(Tags::STATE) {
        // With no status of its own, a line may end in one.
        let last = words.iter().rposition(|piece| !piece.tags.any(&[Source, Test]));
        if let Some(at) = last.filter(|&at| words[at].tags.any(&[Off, Rise, Fall, Open, Closed])) {
            said = said | words.remove(at).tags;
        }
    }
    let tags: Tags = words.iter().map(|piece| piece.tags).collect();
    let is_unknown = |piece: &Piece| piece.shape == Shape::Word;
    let unknown_status = !said.meets(Tags::STATE) && status.pieces.iter().any(is_unknown);
    if unknown_status && tags.has(Breaker) && tags.is_within(POSITION_WORDS) {
        said = said | guessed_position(status);
    }
    let line = Words { bay: &bay, words: &words, tags, said };

    let mut wording = wording(text, &words);
    if unknown_status {
        wording = format!("{wording} {}", self::wording(status, &status.pieces.iter().collect::<Vec<_>>()));
    }
    let exact = taught(&wording);
    let is_strange = |_: &Role| line.as_position().is_none() && line.role() == Role::Unknown;
    let taught = exact.or_else(|| super::endings(&wording).find_map(&taught).filter(is_strange));
    let (role, state) = match taught {
        Some(role) if role.is_position() && said.has(Closed) => (role, State::Closed),
        Some(role) if role.is_position() && (said.has(Open) || line.state() == State::On) => (role, State::Open),
        Some(role) if role.is_position() => (role, State::NotOpen),
        Some(role) => (role, line.state()),
        None => line.as_position().unwrap_or_else(|| (line.role(), line.state())),
    };
    let all = tags | said;
    // A tag stands by itself or ends the text; inside a word, 检修 is part of a name.
    let is_test_tag = |at: usize| {
        let stands_alone = text.pieces.get(at + 1).is_none_or(|next| next.apart && text.pieces[at].apart);
        text.pieces[at].is(Test) && !name.contains(&at) && stands_alone
    };
    let phase = |scan: &Scan, piece: &Piece| {
        let mut letters = scan.folded(piece).split(|c: char| !c.is_ascii_alphabetic());
        letters.find(|word| word.len() == 1).and_then(|word| word.chars().next()).map(|c| c.to_ascii_uppercase())
    };
    let phase_in = |scan: &Scan| scan.pieces.iter().find(|piece| piece.is(Phase)).and_then(|piece| phase(scan, piece));
    Signal {
        role,
        state,
        level: level(role, state == State::Open && all.any(&[Accident, Trip])),
        under_test: said.has(Test) || (0..text.pieces.len()).any(is_test_tag),
        commanded: all.has(Command),
        held: (state == State::On && (tags.has(Failed) || role == Role::Reclose && tags.has(On)))
            .then(|| !tags.has(Failed)),
        phase: phase_in(text).or_else(|| phase_in(status)),
        partly_unknown: exact.is_none() && (role == Role::Unknown || words.iter().any(|piece| is_unknown(piece))),
        wording,
        bay,
    }
}

/// A status may also be a bare 1 or 0, or any way of saying "from 合 to 分", which mean nothing inside a name.
pub fn status_tags(status: &Scan) -> Tags {
    let (mut tags, mut last_move) = (Tags::default(), Tags::default());
    for piece in &status.pieces {
        let text = status.folded(piece);
        let is_move = piece.shape == Shape::Word && text.chars().all(|c| "由从合分开变为到至转成".contains(c));
        match text.chars().next_back().filter(|_| is_move || matches!(text, "1" | "0")) {
            Some('1' | '合') => last_move = Tags::of(&[Rise]),
            Some('0' | '分' | '开') => last_move = Tags::of(&[Fall]),
            _ if piece.tags == Tags::of(&[Open]) || piece.tags == Tags::of(&[Closed]) => last_move = piece.tags,
            _ => tags = tags | piece.tags,
        }
    }
    tags | last_move
}

/// A breaker's status in new words still tends to hold one of the old characters. Losing an opening is worse than a guess.
fn guessed_position(status: &Scan) -> Tags {
    let chars = status.pieces.iter().flat_map(|piece| status.folded(piece).chars());
    let position =
        |c: char| if "分开断跳脱".contains(c) { Some(Open) } else { "合闭".contains(c).then_some(Closed) };
    Tags::of(chars.filter_map(position).next_back().as_slice())
}

fn wording(scan: &Scan, words: &[&Piece]) -> String {
    let mut wording = String::new();
    for piece in words.iter().filter(|piece| matches!(piece.shape, Shape::Term | Shape::Word | Shape::Number)) {
        let text = scan.folded(piece);
        let is_ascii = |c: char| c.is_ascii();
        if piece.is(Source) || piece.shape == Shape::Number && text.bytes().all(|b| b.is_ascii_digit()) {
            continue;
        }
        if wording.ends_with(is_ascii) && text.starts_with(is_ascii) {
            wording.push(' ');
        }
        wording.push_str(text);
    }
    wording
}

fn level(role: Role, by_accident: bool) -> Level {
    match role {
        Role::Breaker if by_accident => Level::Accident,
        Role::Breaker | Role::Isolator => Level::Position,
        Role::Reclose | Role::AutoTransfer | Role::TripFlag => Level::Accident,
        _ if role.trips() => Level::Accident,
        Role::Limit => Level::Limit,
        Role::Command | Role::Pickup | Role::Mechanism | Role::Recorder | Role::Notice | Role::Unknown => Level::Notice,
        _ => Level::Abnormal,
    }
}
