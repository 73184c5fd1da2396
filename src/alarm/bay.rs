//! Finds the equipment and the breaker that a line names, with no grid model.

use std::ops::Range;

use super::scan::{Piece, Scan, Shape};
use super::signal::{Bay, Equipment, Side};
use super::tag::{Tag, Tags};

/// Words that no line's name runs across.
const NAME_ENDS: Tags = {
    use Tag::*;
    Tags::of(&[Breaker, Isolator, Protection, Act, Reclose, TripFlag, AutoTransfer, Command, Test, Source])
        .with(Tags::of(&[Overcurrent, Differential, BusProtection, Scheme, Open, Closed, Earth]))
};
const NEVER_IN_NAME: Tags = {
    use Tag::*;
    Tags::ELEMENT.with(Tags::of(&[Act, Trip, Reclose, TripFlag, AutoTransfer, Command, Source, Open, Closed]))
};
const NOT_IN_BARE_NAME: Tags = {
    use Tag::*;
    NAME_ENDS.with(Tags::ELEMENT).with(Tags::of(&[High, Middle, Low, Filler, Trip, Measure, Limit, Recorder, Dc]))
};
const LONGEST_NAME_BYTES: usize = 36;

/// The bay, and which pieces spell its name.
pub fn find(scan: &Scan) -> (Bay, Range<usize>) {
    let pieces = &scan.pieces;
    let (kind, name) = equipment(scan)
        .or_else(|| bare_section(scan))
        .unwrap_or_else(|| (Equipment::Unknown, fenced_name(scan).unwrap_or_else(|| bare_name(scan))));
    let outside = || pieces.iter().enumerate().filter(|(i, _)| !name.contains(i)).map(|(_, piece)| piece);
    let tags: Tags = outside().map(|piece| piece.tags).collect();
    let sides = [(Tag::High, Side::High), (Tag::Middle, Side::Middle), (Tag::Low, Side::Low)];
    let mut bay = Bay {
        kind,
        kv: pieces.iter().find_map(|piece| if let Shape::Kv(kv) = piece.shape { Some(kv) } else { None }),
        breaker: breaker(scan, &name).map(|at| scan.folded(&pieces[at]).to_uppercase()).unwrap_or_default(),
        side: sides.into_iter().find(|(tag, _)| tags.has(*tag)).map(|(_, side)| side),
        ..Bay::default()
    };
    if !name.is_empty() {
        bay.name = scan.spelling(name.clone()).to_owned();
        bay.key = key(scan, kind, &pieces[name.clone()]);
    } else if tags.has(Tag::BusProtection) && bay.breaker.is_empty() {
        (bay.kind, bay.key) = (Equipment::Bus, "bus".to_owned());
        bay.name = if scan.spelling(0..pieces.len()).is_ascii() { "bus" } else { "母线" }.to_owned();
    }
    (bay, name)
}

fn kind_of(piece: &Piece) -> Option<Equipment> {
    let kinds = [
        (Tag::Line, Equipment::Line),
        (Tag::Transformer, Equipment::Transformer),
        (Tag::StationTransformer, Equipment::StationTransformer),
        (Tag::Capacitor, Equipment::Capacitor),
        (Tag::Reactor, Equipment::Reactor),
        (Tag::Bus, Equipment::Bus),
        (Tag::Tie, Equipment::Tie),
        (Tag::Generator, Equipment::Generator),
    ];
    kinds.into_iter().find(|(tag, _)| piece.is(*tag)).map(|(_, kind)| kind)
}

fn equipment(scan: &Scan) -> Option<(Equipment, Range<usize>)> {
    let pieces = &scan.pieces;
    let mut named = pieces.iter().enumerate().filter_map(|(at, piece)| match kind_of(piece)? {
        Equipment::Line => Some((Equipment::Line, line_name(scan, at))),
        Equipment::Transformer if service_words(scan, at) > 0 => {
            let (from, own) = (at - service_words(scan, at), unit_name(scan, at));
            Some((Equipment::StationTransformer, unit_name(scan, from).start.min(from)..own.end))
        }
        kind => Some((kind, unit_name(scan, at))),
    });
    let first = named.next()?;
    let Some(second) = named.find(|(_, name)| !name.is_empty()) else { return Some(first) };
    let is_numbered = first.1.len() > 1 && pieces[first.1.start].shape == Shape::Unit;
    let second_wins = match (first.0, second.0) {
        _ if first.1.is_empty() => true,
        // A path may name the bus before the bay.
        (Equipment::Bus, kind) if kind != Equipment::Bus => {
            !scan.tags().any(&[Tag::Differential, Tag::BusProtection, Tag::BreakerFailure])
        }
        (Equipment::Bus, _) => first.1.len() == 1 && !scan.folded(&pieces[first.1.start]).contains(char::is_numeric),
        // 变压器厂线 is a line.
        (_, Equipment::Line) => {
            let between = pieces.get(first.1.end..second.1.end - 1).unwrap_or_default();
            !is_numbered
                && second.1.start <= first.1.start
                && between.iter().any(|piece| piece.shape == Shape::Word)
                && !between.iter().any(|piece| is_breaker_number(scan, piece))
        }
        (Equipment::Line, Equipment::Reactor) => true,
        _ => false,
    };
    Some(if second_wins { second } else { first })
}

/// How many words before "transformer" say that it serves the station itself.
fn service_words(scan: &Scan, at: usize) -> usize {
    let words = ["earthing", "grounding", "aux", "auxiliary", "station", "service", "services", "house", "local"];
    scan.pieces[..at].iter().rev().take_while(|piece| words.contains(&scan.folded(piece))).count()
}

/// `#1主变`, `电容器#2`, `No.1 transformer`, `Bus B`.
fn unit_name(scan: &Scan, at: usize) -> Range<usize> {
    let pieces = &scan.pieces;
    if scan.folded(&pieces[at]).contains(char::is_numeric) {
        return at..at + 1;
    }
    let is_unit = |i: usize| {
        pieces.get(i).is_some_and(|piece| {
            let text = scan.folded(piece);
            piece.shape == Shape::Unit && text.len() <= 3
                || piece.shape == Shape::Number && text.trim_start_matches("no").len() <= 2
                || matches!(text, "甲" | "乙" | "丙" | "a" | "b")
                || is_section(text) && (pieces[at].is(Tag::Bus) || pieces[at].is(Tag::Capacitor) && i < at)
                || piece.tags.meets(Tags::EQUIPMENT) && piece.tags == pieces[at].tags && text.len() <= 3
        })
    };
    let is_filler =
        |i: usize| pieces.get(i).is_some_and(|piece| matches!(scan.folded(piece), "no" | "section" | "bank"));
    let is_breakers = |i: usize| {
        pieces[i].shape == Shape::Number && pieces.get(i + 1).is_some_and(|next| next.is(Tag::Breaker) && !next.apart)
    };
    let before = at.checked_sub(1).map(|i| if i > 0 && is_filler(i) { i - 1 } else { i });
    let after = at + 1 + usize::from(is_filler(at + 1));
    match before.filter(|&i| is_unit(i)) {
        Some(i) => i - usize::from(i > 0 && is_filler(i - 1))..at + 1,
        None if is_unit(after) && !is_breakers(after) => at..after + 1,
        None => at..at + 1,
    }
}

/// `滨河线`, `滨河124线`, `River feeder`, `Feeder Mill Lane`; empty for the 线路 of `124线路保护`.
fn line_name(scan: &Scan, at: usize) -> Range<usize> {
    let pieces = &scan.pieces;
    let is_english = scan.folded(&pieces[at]).is_ascii();
    let mut start = at;
    while start > 0 && (is_english || !pieces[start].apart) {
        let piece = &pieces[start - 1];
        let too_long = pieces[at].span.start - piece.span.start > LONGEST_NAME_BYTES;
        let is_code = piece.shape == Shape::Term && scan.folded(piece).bytes().all(|b| b.is_ascii_digit());
        // In `Earth fault on Feeder Mill Lane` the signal comes first, but `Stoke on Trent feeder` is all name.
        let leads_in = match scan.folded(piece) {
            "at" => true,
            word => start == at && ["on", "in", "of", "for", "from"].contains(&word),
        };
        if too_long
            || leads_in
            || piece.tags.meets(NAME_ENDS) && !is_code
            || matches!(piece.shape, Shape::Kv(_) | Shape::Value)
        {
            break;
        }
        start -= 1;
    }
    // A feeder can be named after anything: 检修公司线, 刀闸厂线, Test Track feeder.
    let head = pieces.iter().take_while(|piece| matches!(piece.shape, Shape::Kv(_))).count();
    let is_place =
        |piece: &Piece| piece.shape == Shape::Word || piece.shape == Shape::Term && !piece.tags.meets(NEVER_IN_NAME);
    if head < start && at - head <= 3 && pieces[head..at].iter().all(is_place) {
        let is_joined = is_english || pieces[head + 1..=at].iter().all(|piece| !piece.apart);
        if is_joined && (pieces[at - 1].shape == Shape::Word || scan.folded(&pieces[at]) == "线") {
            start = head;
        }
    }
    // A number in front is the breaker's.
    start += pieces[start..at].iter().take_while(|piece| is_breaker_number(scan, piece)).count();
    let is_tail = |piece: &&Piece| match piece.shape {
        Shape::Word => is_english && start == at,
        Shape::Unit | Shape::Number => piece.span.len() <= 2 && (is_english || start == at),
        _ => false,
    };
    let end = at + 1 + pieces[at + 1..].iter().take(3).take_while(is_tail).count();
    // `Feeder A`, `FDR BAL011`.
    let is_code = |piece: &Piece| match scan.folded(piece) {
        "a" | "b" | "c" => true,
        text => piece.shape == Shape::Value && piece.span.len() > 3 && text.starts_with(char::is_alphabetic),
    };
    let end = end + usize::from(is_english && end - start == 1 && pieces.get(end).is_some_and(is_code));
    if end - start > 1 { start..end } else { at..at }
}

/// `10kVⅠ段` is a bus, with nothing else named.
fn bare_section(scan: &Scan) -> Option<(Equipment, Range<usize>)> {
    let [level, section, rest @ ..] = &scan.pieces[..] else { return None };
    let is_section = matches!(level.shape, Shape::Kv(_)) && is_section(scan.folded(section));
    (is_section && !rest.iter().any(|piece| is_breaker_number(scan, piece))).then_some((Equipment::Bus, 1..2))
}

fn is_kv(piece: &Piece) -> bool {
    matches!(piece.shape, Shape::Kv(_))
}

fn is_section(text: &str) -> bool {
    text.strip_suffix('段').is_some_and(|digit| digit.len() == 1)
}

/// Where the signal comes first, the place of the "at" after it. `AT 2` is an autotransformer.
fn lead_in(scan: &Scan) -> Option<usize> {
    let leads_in = |pair: &[Piece]| {
        scan.folded(&pair[0]) == "at" && matches!(pair[1].shape, Shape::Word | Shape::Term | Shape::Kv(_))
    };
    scan.pieces.windows(2).rposition(leads_in).filter(|&at| at > 0)
}

/// Whether unknown words come first, and the breaker only says where: `Card 13 at Mill Lane CB124`.
pub fn is_led_in(scan: &Scan) -> bool {
    lead_in(scan).map(|at| scan.pieces.split_at(at)).is_some_and(|(signal, place)| {
        signal.iter().any(|piece| piece.shape == Shape::Word) && place[2..].iter().any(|piece| piece.is(Tag::Breaker))
    })
}

/// A name with something at each end to say so: `J61 Paristo 1: …`, `1# Repay Group 9761`, `… at Star Kiosk 1 11kV`.
fn fenced_name(scan: &Scan) -> Option<Range<usize>> {
    let pieces = &scan.pieces;
    let head = pieces.iter().take_while(|piece| is_kv(piece)).count();
    let (first, lead_in) = (pieces.get(head)?, lead_in(scan));
    let is_numbered = lead_in.is_none() && is_breaker_number(scan, first);
    let start = match lead_in {
        Some(at) => at + 1,
        None if is_numbered || first.shape == Shape::Unit => head + usize::from(is_numbered),
        None if head == 0 && first.shape == Shape::Word => 0,
        None => return None,
    };
    let in_name = |(at, piece): &(usize, &Piece)| match piece.shape {
        _ if *at > start && scan.follows_colon(piece) => false,
        Shape::Word | Shape::Unit => true,
        Shape::Number => piece.span.len() == 1,
        Shape::Term => *at > start && !piece.tags.meets(NAME_ENDS.with(NEVER_IN_NAME)),
        _ => false,
    };
    let end = start + pieces.iter().enumerate().skip(start).take(6).take_while(in_name).count();
    let next = pieces.get(end)?;
    // What follows a breaker's number may be a signal, unless it has a unit's number too.
    let is_unit = pieces[start..end].iter().any(|piece| matches!(piece.shape, Shape::Unit | Shape::Number));
    let is_fenced = match () {
        () if is_numbered => is_unit && (scan.follows_colon(next) || next.is(Tag::Breaker)),
        () if lead_in.is_some() => is_breaker_number(scan, next) || is_kv(next) || next.is(Tag::Breaker),
        () if first.shape == Shape::Unit => is_breaker_number(scan, next),
        () => {
            is_kv(next)
                && pieces[end - 1].shape == Shape::Number
                && pieces.get(end + 1).is_some_and(|it| it.is(Tag::Breaker))
        }
    };
    (is_fenced && pieces[start..end].iter().any(|piece| piece.shape == Shape::Word)).then_some(start..end)
}

/// The unknown words in `10kV滨河124开关` or `Mill Lane CB`.
fn bare_name(scan: &Scan) -> Range<usize> {
    let pieces = &scan.pieces;
    let start = pieces.iter().take_while(|piece| is_kv(piece)).count();
    let in_name = |&at: &usize| match pieces[at].shape {
        Shape::Word | Shape::Unit => true,
        Shape::Number => pieces[at].span.len() == 1,
        Shape::Term if at == start && scan.folded(&pieces[at]) == "no" => {
            pieces.get(at + 1).is_some_and(|next| next.shape == Shape::Number)
        }
        // The 柜 of 东区补柜 changes nothing in a signal, but it is part of this name.
        _ => {
            pieces[at].tags == Tags::of(&[Tag::Filler])
                && at > 0
                && pieces[at - 1].shape == Shape::Word
                && (!pieces[at].apart || scan.folded(&pieces[at]) == "no")
        }
    };
    // In 10kV消防124开关 a known word is the name.
    let is_numbered_name =
        |at: &usize| in_name(at) || pieces[*at].shape == Shape::Term && !pieces[*at].tags.meets(NOT_IN_BARE_NAME);
    let longer = start + (start..pieces.len()).take(5).take_while(is_numbered_name).count();
    if longer > start
        && pieces
            .get(longer)
            .is_some_and(|next| is_breaker_number(scan, next) && (start > 0 || pieces[0].shape == Shape::Word))
    {
        return start..longer;
    }
    // So it is in `Water Works CB` or `11kV High Street overcurrent`, where an unknown word follows it.
    let last_word = (start..longer).rfind(|&at| pieces[at].shape == Shape::Word && scan.folded(&pieces[at]).is_ascii());
    let has_term = |end: &usize| pieces[start..*end].iter().any(|piece| piece.shape == Shape::Term);
    if let Some(end) = last_word.map(|at| at + 1).filter(has_term)
        && pieces.get(end).is_some_and(|next| next.is(Tag::Breaker) || start > 0 && next.tags.meets(Tags::ELEMENT))
    {
        return start..end;
    }
    let end = start + (start..pieces.len()).take_while(in_name).count();
    let next =
        pieces[end..].iter().find(|piece| !is_kv(piece) && (piece.shape != Shape::Number || piece.span.len() > 2));
    let is_name = pieces[start..end].iter().any(|piece| piece.shape == Shape::Word)
        && next.is_some_and(|next| next.is(Tag::Breaker) || is_breaker_number(scan, next));
    if is_name { start..end } else { 0..0 }
}

fn is_breaker_number(scan: &Scan, piece: &Piece) -> bool {
    let text = scan.folded(piece);
    piece.shape == Shape::Number
        && !scan.is_relay(piece)
        && (3..=6).contains(&text.len())
        && !text.ends_with("ms")
        && !text.starts_with("no")
}

/// The number beside the word for a breaker, or else the first that looks like one.
fn breaker(scan: &Scan, name: &Range<usize>) -> Option<usize> {
    let pieces = &scan.pieces;
    let has_digits = |i: &usize| {
        pieces.get(*i).is_some_and(|piece| {
            let is_code = piece.shape == Shape::Term && scan.folded(piece).bytes().all(|b| b.is_ascii_digit());
            !name.contains(i) && (piece.shape == Shape::Number || is_code)
        })
    };
    // In `BKR 52-1204` the 52 is the code for any breaker.
    let is_prefixed = |at: usize| pieces.get(at + 1).is_some_and(|next| next.is(Tag::Breaker)) && has_digits(&(at + 2));
    let beside = (0..pieces.len()).filter(|&at| pieces[at].is(Tag::Breaker) && !is_prefixed(at)).find_map(|at| {
        let (before, after) = (at.wrapping_sub(1), at + 1);
        let sides = if scan.folded(&pieces[at]).is_ascii() { [after, before] } else { [before, after] };
        // `CB 51` is a number, but in `124 CB 51 trip` it is the relay's code.
        let plain = sides.into_iter().filter(has_digits).find(|&i| pieces[i].shape == Shape::Number);
        plain.or_else(|| Some(sides[0]).filter(has_digits))
    });
    let is_reading = |at: usize| pieces[..at].iter().any(|piece| piece.tags.any(&[Tag::Limit, Tag::Recorder]));
    // In `#1主变代码217` the number is the signal's.
    let is_code = |at: usize| at + 1 == pieces.len() && at > name.end && pieces[at - 1].shape == Shape::Word;
    let is_number = |&at: &usize| is_breaker_number(scan, &pieces[at]) && !is_reading(at) && !is_code(at);
    beside.or_else(|| (0..pieces.len()).find(is_number))
}

fn key(scan: &Scan, kind: Equipment, name: &[Piece]) -> String {
    let mut texts = name.iter().map(|piece| (piece, scan.folded(piece)));
    let prefix = match kind {
        Equipment::Line | Equipment::Unknown => {
            // 进线 and 出线 tell lines apart; a plain 线 or "feeder" does not.
            let telling = |(piece, text): (&Piece, &str)| match piece.is(Tag::Line) {
                true if matches!(text, "进线" | "出线" | "incomer") => text.to_owned(),
                true => text.replace(|c: char| !c.is_ascii_digit(), ""),
                false if is_breaker_number(scan, piece) => String::new(),
                false => text.replace(['#', ' '], ""),
            };
            return texts.map(telling).collect();
        }
        Equipment::Transformer => "transformer",
        Equipment::Bus => "bus",
        Equipment::Tie => "tie",
        Equipment::Capacitor => "capacitor",
        Equipment::Reactor => "reactor",
        Equipment::Generator => "generator",
        Equipment::StationTransformer => {
            let earths = |text: &str| ["接地", "earth", "ground"].iter().any(|word| text.contains(word));
            if texts.clone().any(|(_, text)| earths(text)) { "earthing" } else { "service" }
        }
    };
    let unit = texts.find_map(|(_, text)| {
        let unit: String = text.chars().filter(|c| c.is_ascii_digit() || "甲乙丙正副东西南北".contains(*c)).collect();
        if matches!(text, "a" | "b") { Some(text.to_owned()) } else { Some(unit).filter(|unit| !unit.is_empty()) }
    });
    unit.map_or_else(|| prefix.to_owned(), |unit| format!("{prefix} {unit}"))
}
