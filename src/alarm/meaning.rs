//! From a line's text and status to its signal.

use std::ops::Range;

use super::scan::{Piece, Scan, Shape};
use super::signal::{Bay, Equipment, Level, Role, Signal, State};
use super::tag::Tag::*;
use super::tag::Tags;
use super::words::{POSITION_WORDS, Words};
use super::{Glossary, bay};

/// A text with its bay, which is the same whatever its status.
pub struct Text {
    scan: Scan<'static>,
    bay: Bay,
    /// The pieces that spell the bay's name.
    name: Range<usize>,
    is_led_in: bool,
}

impl Text {
    pub fn new(scan: Scan<'static>) -> Self {
        let (bay, name) = bay::find(&scan);
        Self { is_led_in: bay::is_led_in(&scan), scan, bay, name }
    }
}

/// `taught` gives the role of a wording that an operator has explained.
pub fn understand(text: &Text, status: &Scan, taught: impl Fn(&str) -> Option<Role>, glossary: &Glossary) -> Signal {
    let is_led_in = text.is_led_in;
    let (mut bay, number, name, text) = (text.bay.clone(), &text.bay.breaker, &text.name, &text.scan);
    let is_number = |piece: &Piece| text.folded(piece).eq_ignore_ascii_case(number);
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
    let unknown_status = !said.meets(Tags::STATE) && !said.has(Setting) && status.pieces.iter().any(is_unknown);
    if unknown_status && tags.has(Breaker) && tags.is_within(POSITION_WORDS) {
        said = said | guessed_position(status);
    } else if unknown_status && sounds_like_reset(status) {
        said = said | Tags::of(&[Off]);
    }
    let has_code = words.iter().any(|piece| text.is_code(piece));
    let is_of_relay = words.iter().any(|piece| text.is_relay(piece));
    let line = Words { bay: &bay, words: &words, tags, said, is_of_relay, is_led_in };
    let (own_role, own_state) = line.as_position().unwrap_or_else(|| (line.role(), line.state()));

    let state = line.state();
    // In `#1主变YX3301 动作` nothing but the number says what has acted, so it is no breaker's.
    let is_bare = words.iter().all(|piece| matches!(piece.shape, Shape::Term | Shape::Kv(_))) && !tags.has(Breaker);
    // Nor is it in `#1主变_96LT电驿`, as a transformer's breakers go with its sides.
    let is_of_whole =
        bay.kind == Equipment::Transformer && bay.side.is_none() && bay.kv.is_none() && !tags.has(Breaker);
    let is_signals = |piece: &&Piece| is_bare && number.len() > 3 || is_of_whole && text.is_code(piece);
    if own_role == Role::Unknown
        && !unknown_status
        && let Some(code) = text.pieces.iter().find(|piece| is_number(piece)).filter(is_signals)
    {
        words.insert(words.partition_point(|piece| piece.span.start < code.span.start), code);
        bay.breaker.clear();
    }
    let mut wording = wording(text, &words, own_role == Role::Unknown);
    if unknown_status {
        wording = format!("{wording} {}", self::wording(status, &status.pieces.iter().collect::<Vec<_>>(), false));
    }
    // An unknown wording may have an unknown name in front.
    let endings = || super::endings(&wording).take_while(|_| own_role == Role::Unknown);
    let spellings = || std::iter::once(&*wording).chain(endings());
    // To call a wording unknown leaves it to the lexicon, and rules out any guess.
    let is_known = |role: &Role| *role != Role::Unknown;
    let (exact, lessons) = (taught(&wording).filter(is_known), || spellings().filter_map(&taught));
    let is_settled = own_role.is_position() || said.any(&[Setting, Block, Limit]);
    let guess = if glossary.wordings.is_empty() || is_settled || lessons().next().is_some() {
        None
    } else {
        // A guess that would quieten a line must be of its whole wording, and never outranks a word for a trip.
        let may_quieten = |words: &str| words == wording && !own_role.trips();
        let guess =
            |words| glossary.wordings.get(words).filter(|role| !Glossary::is_quiet(**role) || may_quieten(words));
        spellings().find_map(guess).copied()
    };
    let taught = lessons().find(is_known);
    let (role, state) = match taught.or(guess) {
        Some(role) if role.is_position() && said.has(Closed) => (role, State::Closed),
        Some(role) if role.is_position() && (said.has(Open) || state == State::On) => (role, State::Open),
        Some(role) if role.is_position() => (role, State::NotOpen),
        Some(role) => (role, state),
        None => (own_role, own_state),
    };
    bay.kind = glossary.kind_of(&bay).unwrap_or(bay.kind);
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
        level: level(role, state == State::Open && all.any(&[Accident, Trip, LockedOut])),
        under_test: said.has(Test) || (0..text.pieces.len()).any(is_test_tag),
        commanded: all.has(Command),
        explicit: taught.is_some() || tags.any(&[Trip, Act, Heavy, Failed, Succeeded]) || said.has(Trip),
        held: (state == State::On
            && matches!(role, Role::Reclose | Role::Accelerated)
            && all.any(&[Failed, Succeeded]))
        .then(|| !all.has(Failed)),
        phase: phase_in(text).or_else(|| phase_in(status)),
        partly_unknown: exact.is_none()
            && (role == Role::Unknown
                || guess.is_some()
                || unknown_status
                || role == Role::Notice && has_code
                || words.iter().any(|piece| is_unknown(piece))),
        guessed: guess.is_some(),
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
            _ if matches!(text, "in" | "out" | "投" | "退") && status.pieces.len() == 1 => {
                tags = Tags::of(&[Setting])
            }
            _ if piece.tags == Tags::of(&[Open]) || piece.tags == Tags::of(&[Closed]) => last_move = piece.tags,
            _ => tags = tags | piece.tags,
        }
    }
    // A breaker whose status is AUTO TRIP has opened.
    if tags.has(TripFlag) { tags | Tags::of(&[Open, Accident]) } else { tags | last_move }
}

/// A breaker's status in new words still tends to hold one of the old characters. Losing an opening is worse than a guess.
fn guessed_position(status: &Scan) -> Tags {
    let chars = status.pieces.iter().flat_map(|piece| status.folded(piece).chars());
    let position =
        |c: char| if "分开断跳脱".contains(c) { Some(Open) } else { "合闭".contains(c).then_some(Closed) };
    Tags::of(chars.filter_map(position).next_back().as_slice())
}

/// A reset in new words still tends to start as a denial, or to hold one of the old characters. Taken for the signal
/// acting, it would make a second trip of every first.
fn sounds_like_reset(status: &Scan) -> bool {
    let is_reset = |word: &str| {
        ["dis", "de", "un", "no", "res", "ret", "rec", "cl", "end"].iter().any(|start| word.starts_with(start))
            && !word.starts_with("detect")
            || word.contains(['复', '返', '消', '除', '恢', '归', '止', '无', '未', '否'])
    };
    status.pieces.iter().any(|piece| piece.shape == Shape::Word && is_reset(status.folded(piece)))
}

/// Where the words mean nothing to the lexicon, a number may be all that tells two signals apart: 遥信17, ZT-204.
fn wording(scan: &Scan, words: &[&Piece], is_unknown: bool) -> String {
    let mut wording = String::with_capacity(words.iter().map(|piece| piece.span.len() + 1).sum());
    for piece in words {
        let text = scan.folded(piece);
        let is_ascii = |c: char| c.is_ascii();
        let is_telling = match piece.shape {
            Shape::Term => !piece.is(Source),
            Shape::Word => true,
            Shape::Number => is_unknown || !text.bytes().all(|b| b.is_ascii_digit()),
            Shape::Unit | Shape::Value => is_unknown && !text.contains('.'),
            Shape::Kv(_) => false,
        };
        if !is_telling {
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
