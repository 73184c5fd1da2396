//! Finds a date and time in a line, in any of the spellings that logs and spreadsheets use.

use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::Why;

#[derive(Clone, Debug)]
pub struct Stamp {
    pub wall: NaiveDateTime,
    /// Seconds east of UTC, where the line says.
    pub offset: Option<i32>,
    pub span: Range<usize>,
}

/// The first time in `text`. `day_first` is learnt from the first date that can be read only one way.
pub fn find(text: &str, day_first: &mut Option<bool>) -> Result<Stamp, Why> {
    match first(text, |at| read(text, at, day_first)) {
        Err(Why::NoTime) => first(text, |at| read_clock_first(text, at, day_first)),
        found => found,
    }
}

fn first(text: &str, mut read: impl FnMut(usize) -> Result<Stamp, Why>) -> Result<Stamp, Why> {
    let bytes = text.as_bytes();
    let mut why = Why::NoTime;
    for at in 0..bytes.len() {
        if bytes[at].is_ascii_alphanumeric() && (at == 0 || !bytes[at - 1].is_ascii_alphanumeric()) {
            match read(at) {
                Ok(stamp) => return Ok(stamp),
                Err(Why::NoTime) => {}
                // A later time in the line is not the alarm's.
                Err(Why::AmbiguousDate) => return Err(Why::AmbiguousDate),
                Err(other) => why = other,
            }
        }
    }
    Err(why)
}

/// The first time in `text` by its own clock, for tables that people write, which may leave out the seconds.
pub fn wall_clock(text: &str, day_first: &mut Option<bool>) -> Option<NaiveDateTime> {
    find(text, day_first).or_else(|_| find(&format!("{text}:00"), day_first)).ok().map(|stamp| stamp.wall)
}

/// The time that starts at byte `at`.
pub fn read(text: &str, at: usize, day_first: &mut Option<bool>) -> Result<Stamp, Why> {
    let mut cursor = Cursor { rest: &text.as_bytes()[at..] };
    let date = cursor.date().ok_or(Why::NoTime)?;
    let (clock, offset) = cursor.clock()?;
    Ok(Stamp { wall: date.settle(day_first)?.and_time(clock), offset, span: at..text.len() - cursor.rest.len() })
}

/// `08:11:02 2024-03-05`, or `Mar 5 08:11:02 2024`.
fn read_clock_first(text: &str, at: usize, day_first: &mut Option<bool>) -> Result<Stamp, Why> {
    let mut cursor = Cursor { rest: &text.as_bytes()[at..] };
    let month_and_day = cursor.month_and_day();
    // With no date before it, only colons make it a clock.
    let has_colon = cursor.rest.trim_ascii_start().iter().take(3).any(|&b| b == b':');
    let (clock, offset) = has_colon.then(|| cursor.clock().ok()).flatten().ok_or(Why::NoTime)?;
    while cursor.eat(&[" ", "\t", ","]) {}
    let date = match month_and_day {
        Some((month, day)) => {
            cursor.digits(4).filter(|(year, _)| *year >= 1970).map(|(year, _)| Date::Plain(year, month, day))
        }
        None => cursor.date(),
    };
    let wall = date.ok_or(Why::NoTime)?.settle(day_first)?.and_time(clock);
    Ok(Stamp { wall, offset, span: at..text.len() - cursor.rest.len() })
}

enum Date {
    Plain(u32, u32, u32),
    /// The year, then a day and a month in either order.
    Either(u32, u32, u32),
}

impl Date {
    #[inline]
    fn settle(self, day_first: &mut Option<bool>) -> Result<NaiveDate, Why> {
        let (year, month, day) = match self {
            Self::Plain(year, month, day) => (year, month, day),
            Self::Either(year, first, second) => {
                if (first > 12) != (second > 12) {
                    day_first.get_or_insert(first > 12);
                }
                match *day_first {
                    Some(true) => (year, second, first),
                    None if first != second => return Err(Why::AmbiguousDate),
                    _ => (year, first, second),
                }
            }
        };
        NaiveDate::from_ymd_opt(year as i32, month, day).ok_or(Why::ImpossibleTime)
    }
}

/// Its methods are all inlined, so that it stays in registers: every line of a log comes through here.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [u8],
}

impl Cursor<'_> {
    #[inline(always)]
    fn eat(&mut self, options: &[&str]) -> bool {
        // As a plain loop, it unrolls into comparisons with constants.
        for option in options {
            if let Some(rest) = self.rest.strip_prefix(option.as_bytes()) {
                self.rest = rest;
                return true;
            }
        }
        false
    }

    /// Up to `most` digits, and how many there were.
    #[inline(always)]
    fn digits(&mut self, most: usize) -> Option<(u32, usize)> {
        let (mut value, mut count) = (0, 0);
        while count < most
            && let [digit @ b'0'..=b'9', rest @ ..] = self.rest
        {
            (value, count, self.rest) = (value * 10 + u32::from(digit - b'0'), count + 1, rest);
        }
        (count > 0).then_some((value, count))
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        self.digits(2).map(|(value, _)| value)
    }

    #[inline(always)]
    fn month_name(&mut self) -> Option<u32> {
        let length = self.rest.iter().take(10).take_while(|b| b.is_ascii_alphabetic()).count();
        if length == 0 {
            return None;
        }
        let month: chrono::Month = str::from_utf8(&self.rest[..length]).ok()?.parse().ok()?;
        self.rest = &self.rest[length..];
        Some(month.number_from_month())
    }

    #[inline(always)]
    fn month_and_day(&mut self) -> Option<(u32, u32)> {
        let month = self.month_name()?;
        self.eat(&[". ", "  ", " ", "-"]);
        Some((month, self.number()?))
    }

    #[inline(always)]
    fn year(&mut self) -> Option<u32> {
        match self.digits(4)? {
            (year, 4) => Some(year),
            (year, 2) if !self.rest.starts_with(b":") => Some(2000 + year),
            _ => None,
        }
    }

    #[inline(always)]
    fn date(&mut self) -> Option<Date> {
        let Some((first, count)) = self.digits(8) else {
            let (month, day) = self.month_and_day()?;
            self.eat(&[", ", " ", "-"]);
            return Some(Date::Plain(self.year()?, month, day));
        };
        if count == 8 {
            let is_date = (1970..2200).contains(&(first / 10_000));
            return is_date.then_some(Date::Plain(first / 10_000, first / 100 % 100, first % 100));
        }
        let mark = *self.rest.first()?;
        self.eat(&["-", "/", ".", "年", " "]);
        if let Some(month) = self.month_name() {
            self.eat(&["-", "/", ", ", " "]);
            return Some(match count {
                4 => Date::Plain(first, month, self.number()?),
                _ => Date::Plain(self.year()?, month, first),
            });
        }
        let second = self.number()?;
        if mark == b' ' || !self.eat(&["-", "/", ".", "月"]) {
            return None;
        }
        match count {
            4 => Some(Date::Plain(first, second, self.number()?)),
            // Chinese systems put a short year first.
            2 if !mark.is_ascii() || mark == b'-' && !self.rest.get(2)?.is_ascii_digit() => {
                Some(Date::Plain(2000 + first, second, self.number()?))
            }
            1 | 2 if mark == b'.' => Some(Date::Plain(self.year()?, second, first)),
            1 | 2 => Some(Date::Either(self.year()?, first, second)),
            _ => None,
        }
    }

    /// A piece of what stands between a date and its clock.
    #[inline(always)]
    fn gap(&mut self) -> bool {
        self.eat(&[
            " ", "T", "\t", ",", ";", "|", "_", "-", "\"", "\u{3000}", "\u{a0}", ":", "]", "[", "(", ")", "（", "）",
        ]) || self.eat(&["星期", "周"]) && self.eat(&["一", "二", "三", "四", "五", "六", "日", "天"])
    }

    #[inline(always)]
    fn clock(&mut self) -> Result<(NaiveTime, Option<i32>), Why> {
        self.eat(&["日"]);
        while !self.rest.first().is_some_and(u8::is_ascii_digit) && self.gap() {}
        let mut afternoon = if self.rest.first().is_some_and(u8::is_ascii_digit) { None } else { self.half_of_day() };
        let (hour, count) = self.digits(6).ok_or(Why::NoTime)?;
        let (mut hour, minute, second) = if count == 6 {
            (hour / 10_000, hour / 100 % 100, hour % 100)
        } else {
            let is_dashed = count == 2 && matches!(self.rest, [b'-', _, _, b'-', ..]);
            let has_minute = self.eat(&[":", "时", "：", "点", "."]) || is_dashed && self.eat(&["-"]);
            let minute = has_minute.then(|| self.number()).flatten().ok_or(Why::NoTime)?;
            let has_second = self.eat(&[":", "分", "：", "."]) || is_dashed && self.eat(&["-"]);
            let second = has_second.then(|| self.number()).flatten().ok_or(Why::NoSeconds)?;
            (hour, minute, second)
        };
        let millis = self.fraction(count == 6);
        afternoon = afternoon.or_else(|| self.half_of_day());
        if let Some(afternoon) = afternoon.filter(|_| hour <= 12) {
            hour = hour % 12 + if afternoon { 12 } else { 0 };
        }
        let clock = NaiveTime::from_hms_milli_opt(hour, minute, second.min(59), millis).filter(|_| second <= 60);
        Ok((clock.ok_or(Why::ImpossibleTime)?, self.offset()))
    }

    #[inline(always)]
    fn fraction(&mut self, is_compact: bool) -> u32 {
        let after_seconds = self.eat(&["秒"]);
        let mut ahead = *self;
        let mark = ahead.rest.first().copied().unwrap_or_default();
        let is_marked = ahead.eat(&[".", ":", ",", " ", "_", "("]);
        let Some((value, count)) = ahead.digits(9) else { return 0 };
        let is_millis = ahead.eat(&["毫秒", "ms"]);
        let is_fraction = match mark {
            b'.' | b':' => true,
            b',' => count == 3 && !ahead.rest.starts_with(b","),
            b'_' => count == 3,
            b'(' => count == 3 && ahead.eat(&[")"]),
            // After a space, a number that more text follows may be a breaker's or a serial.
            _ => is_millis || count == 3 && ahead.rest.is_empty() || !is_marked && (after_seconds || is_compact),
        };
        if !is_fraction {
            return 0;
        }
        ahead.eat(&["秒"]);
        *self = ahead;
        if is_millis || count == 3 {
            value.min(999)
        } else {
            (u64::from(value) * 1000 / 10u64.pow(count as u32)) as u32
        }
    }

    #[inline(always)]
    fn half_of_day(&mut self) -> Option<bool> {
        let mut ahead = *self;
        ahead.eat(&[" ", "\u{202f}"]);
        let afternoon = ahead.eat(&["PM", "pm", "下午"]);
        if !afternoon && !ahead.eat(&["AM", "am", "上午"]) || ahead.rest.first().is_some_and(u8::is_ascii_alphabetic)
        {
            return None;
        }
        *self = ahead;
        if self.rest.get(1).is_some_and(u8::is_ascii_digit) {
            self.eat(&[" "]);
        }
        Some(afternoon)
    }

    #[inline(always)]
    fn offset(&mut self) -> Option<i32> {
        let mut ahead = *self;
        let is_utc = ahead.eat(&["Z", " UTC", " GMT"]);
        let mut offset = is_utc.then_some(0);
        let mut signed = ahead;
        let sign = if signed.eat(&["+", " +"]) { 1 } else { -i32::from(signed.eat(&["-", " -"])) };
        if sign != 0
            && let Some(hours) = signed.number().filter(|hours| *hours <= 14)
        {
            signed.eat(&[":"]);
            let minutes = signed.number().unwrap_or(0);
            (ahead, offset) = (signed, Some(sign * (hours * 3600 + minutes * 60) as i32));
        }
        offset.filter(|_| !ahead.rest.first().is_some_and(u8::is_ascii_alphanumeric)).inspect(|_| *self = ahead)
    }
}
