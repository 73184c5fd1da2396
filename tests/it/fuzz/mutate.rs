//! Seeded changes to an input: the kinds that a damaged or oddly written file has.

use std::ops::Range;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

const NUMBERS: &str = "0 1 -1 00 13 24 32 60 255 999 9999 65536 999999 262143 2147483648 4294967295 1e38 -0.0 0.000001 \
    9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 NaN １２ 二十 Ⅻ ²";
/// Separators, and characters whose length changes with their case or normal form.
const MARKS: [&str; 34] = [
    "\n", "\r", "\t", " ", "\u{3000}", "\0", "\u{feff}", ",", ";", "|", "\"", "'", ":", "：", ".", "-", "/", "#", "*",
    "(", "）", "[", "]", "<", "&", "\\", "İ", "ẞ", "K", "㍿", "ﷺ", "e\u{301}", "𠀀", "Ⅷ",
];
const LONGEST: usize = 1 << 16;

pub fn mutate(input: &[u8], others: &[Vec<u8>], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..1 << random.random_range(0..3) {
        let (at, other) = (span(&bytes, random), others.choose(random).unwrap());
        let (here, borrowed) = (at.start..at.start, &other[span(other, random)]);
        let (place, new) = match random.random_range(0..16) {
            0..2 => (at, Vec::new()),
            2..5 => (at, borrowed.to_vec()),
            5..7 => (here, borrowed.to_vec()),
            7..10 => (here, MARKS.choose(random).unwrap().as_bytes().to_vec()),
            10..13 => {
                let number = NUMBERS.split(' ').collect::<Vec<_>>().choose(random).unwrap().as_bytes().to_vec();
                (digits_from(&bytes, at.start), number)
            }
            13 => (here, bytes[at].repeat(1 << random.random_range(0..8))),
            14 => (line_at(&bytes, at.start), other[line_at(other, span(other, random).start)].to_vec()),
            _ => (at.start..bytes.len().min(at.start + 1), vec![random.random()]),
        };
        bytes.splice(place, new);
        bytes.truncate(LONGEST);
    }
    bytes
}

/// Mostly short, and of whole characters, since a broken one changes the guess of the whole file's encoding.
fn span(bytes: &[u8], random: &mut ChaCha8Rng) -> Range<usize> {
    let whole = |at: usize| (at..bytes.len()).find(|&at| bytes[at] & 0xc0 != 0x80).unwrap_or(bytes.len());
    let (start, longest) = (random.random_range(0..=bytes.len()), 2 << random.random_range(0..7));
    whole(start)..whole(start + random.random_range(0..longest))
}

fn digits_from(bytes: &[u8], at: usize) -> Range<usize> {
    let start = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(at);
    start..start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn line_at(bytes: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
    start..memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end + 1)
}
