//! Cuts an alarm's text into known terms, voltages, numbers and unknown words.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};
use anyhow::Result;

use super::tag::{Tag, Tags};
use crate::text::fold_into;

const NODES: [&str; 22] = [
    "ptoc", "pioc", "pvoc", "pdef", "psde", "pdis", "psch", "pdif", "ptdf", "pldf", "pndf", "ptuv", "ptov", "ptuf",
    "pfrq", "ptrc", "rrec", "rbrf", "psof", "pdsc", "sarc", "scbr",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Term,
    Kv(u16),
    /// `1#`.
    Unit,
    /// Digits, perhaps with letters: `124`, `2w51`, `f12`.
    Number,
    /// A reading, or a relay's model number.
    Value,
    Word,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub shape: Shape,
    pub tags: Tags,
    pub span: Range<usize>,
    /// A space or punctuation comes before it.
    pub apart: bool,
}

impl Piece {
    pub fn is(&self, tag: Tag) -> bool {
        self.tags.has(tag)
    }
}

pub struct Scan<'a> {
    source: Cow<'a, str>,
    flat: String,
    /// For each byte of `flat`, where it came from in `source`.
    origins: Vec<u32>,
    pub pieces: Vec<Piece>,
}

impl Scan<'_> {
    pub fn into_owned(self) -> Scan<'static> {
        let Self { source, flat, origins, pieces } = self;
        Scan { source: source.into_owned().into(), flat, origins, pieces }
    }

    pub fn folded(&self, piece: &Piece) -> &str {
        &self.flat[piece.span.clone()]
    }

    /// Those pieces as the line spells them.
    pub fn spelling(&self, pieces: Range<usize>) -> &str {
        let origin = |at: usize| self.origins.get(at).map_or(self.source.len(), |&origin| origin as usize);
        let span = self.pieces[pieces.start].span.start..self.pieces[pieces.end - 1].span.end;
        // Folding turns `#1` round, so the earliest origin need not be the first.
        let earliest = |from: usize, to: usize| (from..to).map(origin).min().unwrap_or(self.source.len());
        let (start, end) = (earliest(span.start, span.end), earliest(span.end, (span.end + 6).min(self.flat.len())));
        self.source[start..end.max(start)].trim()
    }

    pub fn follows_colon(&self, piece: &Piece) -> bool {
        let before = piece.span.start.checked_sub(1).filter(|_| piece.apart);
        before.is_some_and(|at| self.source[self.origins[at] as usize..].trim_start().starts_with([':', '：']))
    }

    /// A relay or a terminal, such as `1LJ` or `4D27`, which the lexicon cannot know.
    pub fn is_code(&self, piece: &Piece) -> bool {
        let text = self.folded(piece);
        piece.shape == Shape::Number && text.contains(char::is_alphabetic) && !text.ends_with("ms")
    }

    /// 1CJ and 2WSJ are relays (继电器), though 12AH is a cabinet.
    pub fn is_relay(&self, piece: &Piece) -> bool {
        let text = self.folded(piece);
        text.starts_with(char::is_numeric) && text.ends_with('j') && text.matches(char::is_alphabetic).count() > 1
    }

    pub fn tags(&self) -> Tags {
        self.pieces.iter().map(|piece| piece.tags).collect()
    }
}

pub struct Scanner {
    terms: AhoCorasick,
    tags: Vec<Tags>,
}

impl Scanner {
    /// `terms` are distinct, and already [`flatten`]ed.
    pub fn new(terms: Vec<(String, Tags)>) -> Result<Self> {
        let (terms, tags): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
        let terms = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .start_kind(StartKind::Anchored)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(terms)?;
        Ok(Self { terms, tags })
    }

    pub fn scan<'a>(&self, source: &'a str) -> Scan<'a> {
        let (flat, origins) = flatten(source);
        let mut pieces: Vec<Piece> = Vec::with_capacity(12);
        let (mut at, mut apart) = (0, true);
        while let Some(c) = flat[at..].chars().next() {
            if c == ' ' {
                (at, apart) = (at + 1, true);
                continue;
            }
            let (mut shape, mut tags, mut end) = self.piece_at(&flat, at, c);
            if !apart && ends_line_name(&flat, &pieces, tags, at..end) {
                (shape, tags, end) = (Shape::Word, Tags::default(), end - '线'.len_utf8());
            }
            let hyphen_before = at > 0 && source[origins[at - 1] as usize..].starts_with('-');
            match pieces.last_mut() {
                Some(last) if shape == Shape::Word && last.shape == shape && !apart && !c.is_ascii() => {
                    last.span.end = end;
                }
                last => {
                    let is_maker = |last: &mut Piece| {
                        let is_short = last.span.len() == 3 || last.span.len() <= 6 && !flat.is_ascii();
                        last.shape == Shape::Word && is_short && flat[last.span.clone()].is_ascii()
                    };
                    // RCS-941 is a relay, not breaker 941, but SVC-2 is a unit of plant.
                    let is_unit = end - at <= 2 && flat.is_ascii() && flat[at..end].bytes().all(|b| b.is_ascii_digit());
                    if let Some(maker) = last.filter(|_| shape == Shape::Number && hyphen_before && !is_unit)
                        && is_maker(maker)
                    {
                        (maker.shape, shape) = (Shape::Value, Shape::Value);
                    }
                    pieces.push(Piece { shape, tags, span: at..end, apart });
                }
            }
            (at, apart) = (end, false);
        }
        Scan { source: source.into(), flat, origins, pieces }
    }

    fn piece_at(&self, flat: &str, at: usize, first: char) -> (Shape, Tags, usize) {
        let bytes = flat.as_bytes();
        let run = |from: usize, test: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|b| test(b)).count();
        let is_equipment = |at: usize| self.term_at(flat, at).is_some_and(|(tags, _)| tags.meets(Tags::EQUIPMENT));
        let plain = |shape, end| (shape, Tags::default(), end);
        let figure = run(at, |b| b.is_ascii_digit() || *b == b'.');
        if figure > at {
            let unit = figure + usize::from(bytes.get(figure) == Some(&b' '));
            if let Some(kv) = ["kv", "千伏"].iter().find(|kv| flat[unit..].starts_with(**kv)) {
                let volts = flat[at..figure].parse::<f32>().unwrap_or_default();
                let is_reading = flat[at..figure].split_once('.').is_some_and(|(_, decimals)| decimals.len() > 1);
                return plain(if is_reading { Shape::Value } else { Shape::Kv(volts as u16) }, unit + kv.len());
            }
        }
        if let Some((tags, end)) = self.term_at(flat, at) {
            return (Shape::Term, tags, end);
        }
        let is_name = |next: usize| {
            let is_word = flat[next..].starts_with(crate::text::is_han) && self.term_at(flat, next).is_none();
            // Poles and cabinets are numbered in thousands.
            is_word
                && !flat[next..].starts_with(['杆', '塔', '柱', '环', '箱', '台'])
                && flat[..at].trim_end().ends_with("kv")
        };
        if figure > at {
            return match bytes.get(figure) {
                // 3622号电容器 is breaker 362 of bank 2.
                Some(b'#')
                    if figure - at > 3
                        && (is_equipment(figure + 1) || is_equipment(figure - 1) || is_name(figure + 1)) =>
                {
                    plain(Shape::Number, figure - 1)
                }
                Some(b'#') => plain(Shape::Unit, figure + 1),
                _ if bytes[at..figure].contains(&b'.') => plain(Shape::Value, run(figure, u8::is_ascii_alphabetic)),
                // 124ISA-367 is breaker 124 and its relay.
                _ if figure - at > 2
                    && run(figure, u8::is_ascii_alphabetic) > figure + 1
                    && !flat[figure..].starts_with("ms") =>
                {
                    plain(Shape::Number, figure)
                }
                _ if self.term_at(flat, figure).is_some_and(|(_, end)| end > figure + 1) => {
                    plain(Shape::Number, figure)
                }
                _ => plain(Shape::Number, run(figure, u8::is_ascii_alphanumeric)),
            };
        }
        let letters = run(at, u8::is_ascii_alphabetic);
        match (letters - at, bytes.get(letters).is_some_and(u8::is_ascii_digit)) {
            (0, _) => plain(Shape::Word, at + first.len_utf8()),
            // 1#DRQ3561 is a unit of plant and its breaker.
            (count, true)
                if count > 1 && flat[..at].ends_with('#') && run(letters, u8::is_ascii_digit) >= letters + 3 =>
            {
                plain(Shape::Word, letters)
            }
            (1..=2, true) => plain(Shape::Number, run(letters, u8::is_ascii_alphanumeric)),
            (3, true) => plain(Shape::Value, run(letters, u8::is_ascii_alphanumeric)),
            // Vendors put a prefix on IEC 61850's node names: PHLPTOC1.
            (5.., _) if NODES.contains(&&flat[letters - 4..letters]) => self
                .term_at(flat, letters - 4)
                .map_or(plain(Shape::Word, letters), |(tags, end)| (Shape::Term, tags, end)),
            _ => plain(Shape::Word, letters),
        }
    }

    /// The longest term here that does not end inside an English word or a number.
    fn term_at(&self, flat: &str, at: usize) -> Option<(Tags, usize)> {
        let bytes = flat.as_bytes();
        let mut limit = flat.len();
        loop {
            let found = self.terms.find(Input::new(flat).range(at..limit).anchored(Anchored::Yes))?;
            let (last, next) = (bytes[found.end() - 1], bytes.get(found.end()).copied().unwrap_or(b' '));
            let runs_on = match last {
                b'0'..=b'9' => next.is_ascii_alphanumeric() || matches!(next, b'.' | b'#'),
                b'a'..=b'z' => next.is_ascii_alphabetic() || (found.len() == 1 && next.is_ascii_digit()),
                _ => false,
            };
            if !runs_on {
                return Some((self.tags[found.pattern().as_usize()], found.end()));
            }
            limit = found.end() - 1;
        }
    }
}

/// The folded text with each run of punctuation as one space, and the origin of each of its bytes.
pub fn flatten(text: &str) -> (String, Vec<u32>) {
    let mut flat = String::with_capacity(text.len());
    let mut origins = Vec::with_capacity(text.len() + 4);
    fold_into(text, |c, origin| {
        if matches!(c, '\u{4e00}'..='\u{9fff}') {
            flat.push(c);
            return origins.extend_from_slice(&[origin as u32; 3]);
        }
        let is_decimal_point = c == '.'
            && flat.ends_with(|c: char| c.is_ascii_digit())
            && text.as_bytes().get(origin + 1).is_some_and(u8::is_ascii_digit);
        // Relays write overcurrent as I> and I>>, and undervoltage as U<.
        let is_threshold = matches!(c, '<' | '>') && ends_in_quantity(&flat);
        let is_word = c == '#' || c.is_alphanumeric() || is_threshold;
        // OvercurrentTrip is two words, and kV is one.
        let around = || text.as_bytes().get(origin.checked_sub(1)?..origin + 2);
        if c.is_ascii_lowercase()
            && (c != 'v' || !flat.ends_with('k'))
            && matches!(around(), Some([b'a'..=b'z', b'A'..=b'Z', b'a'..=b'z']))
        {
            flat.push(' ');
        }
        if is_word || is_decimal_point {
            flat.push(c);
        } else if !flat.is_empty() && !flat.ends_with(' ') {
            flat.push(' ');
        }
        origins.extend_from_slice(&[origin as u32; 4]);
        origins.truncate(flat.len());
    });
    (flat, origins)
}

/// Folding has turned a lone I into 1.
fn ends_in_quantity(flat: &str) -> bool {
    let word = flat.trim_end_matches(['<', '>']).rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
    let currents = ["1", "31", "310", "in", "ie", "io", "id", "idif", "idiff", "isef"];
    word.is_some_and(|word| currents.contains(&word) || ["u", "3u", "uo", "u0", "v", "f", "z"].contains(&word))
}

/// Whether this term is only the end of a feeder's name: the 地线 of 湿地线, or the 母线 of 云母线615.
fn ends_line_name(flat: &str, before: &[Piece], tags: Tags, term: Range<usize>) -> bool {
    let name = if let [Piece { shape: Shape::Kv(_), .. }, name @ ..] = before { name } else { before };
    let is_numbered = || flat[term.end..].trim_start().starts_with(|c: char| c.is_ascii_digit());
    let is_place =
        |piece: &Piece| matches!(piece.shape, Shape::Word | Shape::Term) && !piece.tags.meets(Tags::EQUIPMENT);
    // Known words, as in 10kV高地线615, make a name only between a voltage and a number.
    let is_name = || match name {
        [word] if word.shape == Shape::Word => true,
        _ => {
            (1..before.len()).contains(&name.len())
                && tags.has(Tag::Isolator)
                && name.iter().all(is_place)
                && is_numbered()
        }
    };
    term.len() == "地线".len()
        && !tags.has(Tag::Line)
        && flat[term.clone()].ends_with('线')
        && (!tags.any(&[Tag::Bus, Tag::Fault]) || is_numbered())
        && is_name()
}
