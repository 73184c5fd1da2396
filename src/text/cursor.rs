//! Reads words and numbers off the front of lower-case text, in Chinese or English.

/// 汉字, which are written without spaces.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '〇')
}

/// Full-width letters, digits and punctuation as ASCII.
pub fn half_width(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '\u{3000}' => ' ',
        '’' | '‘' => '\'',
        _ => c,
    };
    text.chars().map(narrow).collect()
}

/// What is left to read. A method that finds nothing leaves it unmoved.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

impl Cursor<'_> {
    /// Takes the first of `words`, separated by `|`, that comes next. An English word must be whole.
    pub fn take(&mut self, words: &str) -> bool {
        self.which(words).is_some()
    }

    /// As `take`, giving the word's place in the list.
    pub fn which(&mut self, words: &str) -> Option<usize> {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let text = self.0.trim_start();
        let (place, rest) = words.split('|').enumerate().find_map(|(place, word)| {
            let rest = text.strip_prefix(word)?;
            (!word.ends_with(is_letter) || !rest.starts_with(is_letter)).then_some((place, rest))
        })?;
        self.0 = rest;
        Some(place)
    }

    /// The value of the first entry whose words come next.
    pub fn pick<T: Copy>(&mut self, entries: &[(&str, T)]) -> Option<T> {
        entries.iter().find(|(words, _)| self.take(words)).map(|&(_, value)| value)
    }

    /// Runs `read`, and moves only if it succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = read(&mut ahead)?;
        *self = ahead;
        Some(value)
    }

    pub fn need(&mut self, words: &str) -> Option<()> {
        self.take(words).then_some(())
    }

    /// A run of digits whose length is within `lengths`.
    pub fn digits(&mut self, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
        let text = self.0.trim_start();
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().ok().filter(|_| lengths.contains(&digits.len()))?;
        self.0 = rest;
        Some(number)
    }

    /// `24`, `二十四`, `两` or `twelve`.
    pub fn number(&mut self) -> Option<u32> {
        const UNITS: &str = "one|two|three|four|five|six|seven|eight|nine";
        const TEENS: &str = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen";
        self.digits(1..=6)
            .or_else(|| self.chinese_number())
            .or_else(|| self.which(UNITS).map(|n| n as u32 + 1))
            .or_else(|| self.which(TEENS).map(|n| n as u32 + 10))
            .or_else(|| {
                let tens = self.which("twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety")? as u32 + 2;
                let units = self.attempt(|cursor| {
                    cursor.take("-");
                    cursor.which(UNITS)
                });
                Some(tens * 10 + units.map_or(0, |n| n as u32 + 1))
            })
    }

    fn chinese_number(&mut self) -> Option<u32> {
        let digit = |cursor: &mut Self| cursor.which("一|二|三|四|五|六|七|八|九").map(|n| n as u32 + 1);
        if self.take("两") {
            return Some(2);
        }
        let first = digit(self);
        if self.take("十") { Some(first.unwrap_or(1) * 10 + digit(self).unwrap_or(0)) } else { first }
    }
}
