//! How like a known name a typed one is: by its initials, its sound, or one slip.

use pinyin::{ToPinyin, ToPinyinMulti};

use super::Likeness;

/// These tell neighbouring places apart.
const TELLING: &str = "东西南北中上下前后新老大小甲乙丙丁站线变厂";

/// Pinyin without the differences that accents and input methods blur.
pub(super) fn spoken(key: &str) -> String {
    let mut spoken = String::with_capacity(key.len() * 2);
    for c in key.chars() {
        match c.to_pinyin() {
            Some(pinyin) => spoken += pinyin.plain(),
            None => spoken.push(c),
        }
    }
    spoken.replace("ng", "n").replace("zh", "z").replace("ch", "c").replace("sh", "s")
}

fn letters(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|&c| c != '#')
}

/// Under any reading of each character: 长 is both c and z.
pub(super) fn starts_with_initials(key: &str, typed: &str) -> bool {
    let reads = |c: char, letter: char| {
        c == letter || c.to_pinyin_multi().into_iter().flatten().any(|pinyin| pinyin.first_letter().starts_with(letter))
    };
    let mut key = letters(key);
    typed.chars().all(|letter| key.next().is_some_and(|c| reads(c, letter)))
}

/// The first letter of its sound, which rules out most names without spelling them.
fn first_letter(key: &str) -> Option<char> {
    key.chars().next().and_then(|c| c.to_pinyin().map_or(Some(c), |it| it.plain().chars().next()))
}

pub(super) struct Typed<'a> {
    key: &'a str,
    length: usize,
    spoken: String,
}

impl<'a> Typed<'a> {
    pub fn new(key: &'a str) -> Self {
        Self { key, length: key.chars().count(), spoken: spoken(key) }
    }

    pub fn likeness(&self, known: &str) -> Option<Likeness> {
        fn digits(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().filter(u8::is_ascii_digit)
        }
        // Only pinyin can differ in length by more than a character.
        if !self.key.is_ascii() && known.len().abs_diff(self.key.len()) > 3 {
            return None;
        }
        let may_be_initials = self.length > 1 && self.key.is_ascii() && !known.is_ascii();
        if may_be_initials && letters(known).count() == self.length && starts_with_initials(known, self.key) {
            return Some(Likeness::Initials);
        }
        if first_letter(known) == self.spoken.chars().next() && spoken(known) == self.spoken {
            return Some(Likeness::Typo);
        }
        let length = known.chars().count();
        let shares_an_end = || {
            known.chars().next() == self.key.chars().next()
                || known.chars().rev().take(2).eq(self.key.chars().rev().take(2))
        };
        if length.abs_diff(self.length) > 1
            || self.length < 3
            || !shares_an_end()
            || !digits(known).eq(digits(self.key))
            || strsim::osa_distance(known, self.key) != 1
        {
            return None;
        }
        let differing: Vec<_> = known.chars().zip(self.key.chars()).filter(|(a, b)| a != b).collect();
        let is_slip = match differing[..] {
            _ if length.max(self.length) >= 6 => true,
            _ if length != self.length => false,
            [(a, b)] => rhyme(a, b),
            _ => true,
        };
        Some(if is_slip { Likeness::Typo } else { Likeness::Near })
    }
}

/// Characters that look alike mostly share the part that gives their sound, as 郊 and 效 do.
fn rhyme(a: char, b: char) -> bool {
    let end = |c: char| {
        let sound = c.to_pinyin().filter(|_| !TELLING.contains(c))?.plain();
        Some(&sound[sound.find(['a', 'e', 'i', 'o', 'u'])?..]).filter(|end| end.len() > 2)
    };
    end(a).is_some() && end(a) == end(b)
}
