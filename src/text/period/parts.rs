//! The ways to write each part of a date: its year, month, day and time.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Timelike};

use super::date::Date;
use super::{Unit, length, shifted};
use crate::text::cursor::Cursor;

const MONTHS: &str = "january|february|march|april|may|june|july|august|september|october|november|december|\
                      jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
const NIGHT: (u32, u32) = (18, 12);
const MORNING: (u32, u32) = (0, 12);

pub fn part(cursor: &mut Cursor, now: NaiveDateTime, in_month: bool) -> Option<Date> {
    let none = Date::default();
    (cursor.attempt(numeric))
        .or_else(|| cursor.attempt(|cursor| ago(cursor, now)))
        .or_else(|| cursor.attempt(|cursor| named_day(cursor, now.date())))
        .or_else(|| cursor.attempt(months))
        .or_else(|| cursor.attempt(|cursor| year(cursor, now)).map(|year| Date { year: Some(year), ..none }))
        .or_else(|| cursor.attempt(weekdays))
        .or_else(|| cursor.attempt(|cursor| relative(cursor, now.date())))
        .or_else(|| cursor.attempt(clock))
        .or_else(|| cursor.attempt(|cursor| days(cursor, in_month)).map(|days| Date { days: Some(days), ..none }))
        .or_else(|| hours(cursor).map(|hours| Date { hours: Some(hours), ..none }))
}

/// `2025-07-03`, `2025/7`, `2025.7.3` or `20250703`.
fn numeric(cursor: &mut Cursor) -> Option<Date> {
    if let Some(packed) = cursor.digits(8..=8) {
        return NaiveDate::from_ymd_opt(packed as i32 / 10_000, packed / 100 % 100, packed % 100).map(Date::day);
    }
    if let Some(date) = cursor.attempt(year_last) {
        return Some(Date::day(date));
    }
    let year = cursor.digits(4..=4).filter(|year| (1970..2200).contains(year))? as i32;
    let next = |cursor: &mut Cursor| {
        cursor.0 = cursor.0.strip_prefix(['-', '/', '.'])?;
        cursor.digits(1..=2)
    };
    let (month, day) = (next(cursor)?, cursor.attempt(next));
    if day.is_some() {
        cursor.take("t");
    }
    Some(Date { year: Some(year), months: Some((month, 1)), days: day.map(|day| (day, 1)), ..Date::default() })
}

/// `30/12/2025` or `12/30/2025`. One that could be either is not read.
fn year_last(cursor: &mut Cursor) -> Option<NaiveDate> {
    let mut part = || cursor.digits(1..=2).filter(|_| cursor.take("/|-|."));
    let (first, second) = (part()?, part()?);
    let year = cursor.digits(4..=4).filter(|_| first == second || first.max(second) > 12)?;
    NaiveDate::from_ymd_opt(year as i32, first.min(second), first.max(second))
}

pub fn year(cursor: &mut Cursor, now: NaiveDateTime) -> Option<i32> {
    let named = cursor.pick(&[
        ("今年度|今年|本年度|本年|这一年|this year|this years|this calendar year|this yr|current year|year to date|year-to-date|ytd", 0),
        ("去年|上一年度|上一年|上年度|last year|last years|last yr|previous year|last calendar year", -1),
        ("前年|year before last", -2),
        ("明年|next year", 1),
    ]);
    if let Some(years) = named {
        cursor.take("全年|一整年|整年|一年");
        return Some(now.year() + years);
    }
    let spelt = |cursor: &mut Cursor| {
        let digit =
            |cursor: &mut Cursor| cursor.which("〇|一|二|三|四|五|六|七|八|九|零").map(|digit| digit as u32 % 10);
        (0..4).try_fold(0, |year, _| Some(year * 10 + digit(cursor)?))
    };
    let year = cursor.digits(2..=4).or_else(|| cursor.attempt(spelt))? as i32;
    let marked = cursor.take("年全年|年度|年");
    let year = if marked && year < 100 { year + 2000 } else { year };
    // A bare number may as well be a switch's.
    (if marked { 1970..=2199 } else { now.year() - 30..=now.year() + 1 }).contains(&year).then_some(year)
}

/// `3天前`, `two weeks ago`.
fn ago(cursor: &mut Cursor, now: NaiveDateTime) -> Option<Date> {
    let written = cursor.0;
    let (length, _) = length(cursor).filter(|&(_, numbered)| numbered)?;
    let written = &written[..written.len() - cursor.0.len()];
    let is_date = written.ends_with('日') || written.ends_with('月') && !written.contains(['个', '半']);
    (!is_date && cursor.take("以前|之前|前|ago")).then_some(())?;
    let then = shifted(now, length, false)?;
    Some(match length {
        Unit::Months(months) if months % 12 == 0 => Date { year: Some(then.year()), ..Date::default() },
        Unit::Months(_) => Date::months_from(then.date(), 1),
        Unit::Minutes(minutes) if written.contains(['周', '期', '拜', 'k']) || written.ends_with('w') => {
            Date { week: Some(-minutes / (7 * 24 * 60)), ..Date::default() }
        }
        Unit::Minutes(minutes) if minutes % (24 * 60) == 0 => Date::day(then.date()),
        Unit::Minutes(_) => Date { clock: Some((then.hour() * 3600, 3600)), ..Date::day(then.date()) },
    })
}

fn named_day(cursor: &mut Cursor, today: NaiveDate) -> Option<Date> {
    let (days, hours) = cursor.pick(&[
        ("昨晚上|昨晚|昨夜|last nights|last night|last nite|last evening|overnight", (-1, Some(NIGHT))),
        ("今晚|今夜|tonight|this evening", (0, Some(NIGHT))),
        ("前晚|night before last", (-2, Some(NIGHT))),
        ("明晚", (1, Some(NIGHT))),
        ("今早|今晨|this morning", (0, Some(MORNING))),
        ("明早", (1, Some(MORNING))),
        ("this afternoon", (0, Some((12, 6)))),
        ("大前天", (-3, None)),
        ("前天|前日|前儿个|前儿|day before yesterday", (-2, None)),
        ("昨天|昨日|昨儿个|昨儿|昨个|yesterdays|yesterday|yday", (-1, None)),
        ("今天|今日|今儿个|今儿|今个|本日|todays|today", (0, None)),
        ("明天|明日|明儿个|明儿|tomorrows|tomorrow|tmrw", (1, None)),
        ("大后天", (3, None)),
        ("后天|day after tomorrow", (2, None)),
    ])?;
    Some(Date { hours, ..Date::day(today + TimeDelta::days(days)) })
}

/// A month, quarter, half or season by its name.
fn months(cursor: &mut Cursor) -> Option<Date> {
    let earlier = cursor.take("last");
    if !earlier {
        cursor.take("this");
    }
    let named = cursor.pick(&[
        ("上半年|first half|h1", (1, 6)),
        ("下半年|second half|h2", (7, 6)),
        ("q1|first quarter|1st quarter", (1, 3)),
        ("q2|second quarter|2nd quarter", (4, 3)),
        ("q3|third quarter|3rd quarter", (7, 3)),
        ("q4|fourth quarter|4th quarter", (10, 3)),
        ("春天|春季", (3, 3)),
        ("夏天|夏季|summer", (6, 3)),
        ("秋天|秋季|autumn", (9, 3)),
        ("冬天|冬季|winter", (12, 3)),
        ("元月份|元月", (1, 1)),
        ("sept", (9, 1)),
    ]);
    let months = named.or_else(|| {
        let month = cursor.which(MONTHS)? as u32 % 12 + 1;
        (month != 5 || !{ *cursor }.take("i|we|be|have|not")).then_some((month, 1))
    });
    let months = months.or_else(|| {
        cursor.take("第");
        let number = cursor.number()?;
        cursor.pick(&[("月份|月", (number, 1)), ("季度", (number.saturating_sub(1) * 3 + 1, 3))])
    });
    Some(Date { months: Some(months?), earlier, ..Date::default() })
}

/// This, last or next week, month or quarter.
fn relative(cursor: &mut Cursor, today: NaiveDate) -> Option<Date> {
    let spelt = [
        ("week before last", "上上周"),
        ("month before last", "上上月"),
        ("week to date|week-to-date", "本周"),
        ("month to date|month-to-date|mtd", "本月"),
    ];
    if let Some(same) = cursor.pick(&spelt) {
        return relative(&mut Cursor(same), today);
    }
    let steps: i32 = cursor.pick(&[
        ("上上", -2),
        ("上一|上|last|previous|prior", -1),
        ("这一|这|本|当|this|current", 0),
        ("下下", 2),
        ("下一|下|next", 1),
    ])?;
    cursor.take("个");
    if let Some(day) = cursor.attempt(weekdays) {
        return Some(Date { week: Some(steps.into()), ..day });
    }
    if cursor.take("周|星期|礼拜|weeks|week|wk|calendar week") {
        return Some(Date { week: Some(steps.into()), ..Date::default() });
    }
    let length = cursor.pick(&[("月份|月|months|month|mth|calendar month", 1), ("季度|quarter|qtr", 3)])?;
    let month = (today.year() * 12 + today.month0() as i32) / length * length + steps * length;
    Some(Date::months_from(NaiveDate::from_ymd_opt(month / 12, month as u32 % 12 + 1, 1)?, length as u32))
}

fn weekdays(cursor: &mut Cursor) -> Option<Date> {
    let earlier = cursor.take("last");
    let weekdays = cursor.pick(&[("周末|weekend", (5, 2))]).or_else(|| {
        let english = cursor.which("monday|tuesday|wednesday|thursday|friday|saturday|sunday");
        let day =
            english.or_else(|| cursor.need("周|星期|礼拜").and_then(|()| cursor.which("一|二|三|四|五|六|日|天")))?;
        // 上周一共 is "last week in all", and 上周二号主变 names a transformer.
        (!{ *cursor }.take("共|号|次|段|条")).then_some((day.min(6) as i64, 1))
    })?;
    Some(Date { weekdays: Some(weekdays), earlier, ..Date::default() })
}

/// `8点`, `8点半`, `08:11`, `08:11:02.153` or `3 pm`.
fn clock(cursor: &mut Cursor) -> Option<Date> {
    let mut hour = cursor.number().or_else(|| cursor.take("零").then_some(0))?;
    let mark = cursor.which(":|点钟|点|时|o'clock");
    let minute = mark.and_then(|mark| match mark {
        0 => cursor.digits(2..=2),
        _ => cursor.take("半").then_some(30).or_else(|| {
            cursor.attempt(|c| c.number().filter(|_| c.take("分") || c.0.is_empty() || { *c }.take("左右|前后|到|的")))
        }),
    });
    let second = minute.and_then(|_| {
        cursor.attempt(|c| if c.take(":") { c.digits(2..=2) } else { c.number().filter(|_| c.take("秒")) })
    });
    if second.is_some() {
        cursor.attempt(|cursor| cursor.need(".").and_then(|()| cursor.digits(1..=9)));
    }
    let meridiem = cursor.which("am|pm|a.m.|p.m.");
    if let Some(half) = meridiem.filter(|_| hour <= 12) {
        hour = hour % 12 + 12 * (half as u32 % 2);
    }
    if minute.is_none() && !{ *cursor }.take("多少") {
        cursor.take("多钟|多");
    }
    let is_clock = meridiem.is_some() || mark.is_some_and(|mark| mark > 0) || minute.is_some();
    let length = second.map(|_| 1).or(minute.map(|_| 60)).unwrap_or(3600);
    let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
    let clock = (hour <= 24 && minute < 60 && second < 60).then_some((hour * 3600 + minute * 60 + second, length));
    (is_clock && clock.is_some()).then_some(Date { clock, ..Date::default() })
}

/// Days of a month, which is next to them: `3号` alone is more often a transformer's number.
fn days(cursor: &mut Cursor, in_month: bool) -> Option<(u32, u32)> {
    if let Some(third) = cursor.pick(&[("上旬", (1, 10)), ("中旬", (11, 10)), ("下旬", (21, 11))]) {
        return Some(third);
    }
    let is_digits = cursor.0.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let day = cursor.number().filter(|day| (1..=31).contains(day))?;
    let marked = cursor.take("日|号|st|nd|rd|th");
    let mut ahead = *cursor;
    ahead.take("of");
    let before_month = ahead.take(MONTHS);
    let is_count = { *cursor }.take("kv|千伏|#|主变|变|电容|电抗|站用|接地变|母|段|次|条|个|台|机|开关|断路器");
    (is_digits && before_month || in_month && (marked || is_digits) && !is_count).then_some((day, 1))
}

fn hours(cursor: &mut Cursor) -> Option<(u32, u32)> {
    cursor.pick(&[
        ("凌晨|early hours|small hours", (0, 6)),
        ("早上|早晨|清晨|上午|morning", MORNING),
        ("中午|noon|midday", (11, 3)),
        ("下午|午后|afternoon", (12, 6)),
        ("傍晚", (17, 3)),
        ("白天|白班|daytime|day shift", (6, 12)),
        ("晚上|夜班|night shift|夜里|夜间|夜晚|晚间|半夜|深夜|evening|night", NIGHT),
    ])
}
