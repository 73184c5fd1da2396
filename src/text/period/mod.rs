//! Spans of time as people put them: 昨天夜里, 2025年7月, last week, 3d, since March, 7月1日到5日.

mod date;
mod parts;

use std::fmt;

use chrono::{Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::cursor::{Cursor, half_width};
use date::Date;

/// By the wall clock. `to` is the first moment after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: NaiveDateTime,
    pub to: NaiveDateTime,
}

/// Which 3 July or Friday is meant when the year or week is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lean {
    Past,
    Ahead,
}

const TO: &str = "到|至|-|~|—|–|to|through|thru|till|until";
const NOW: &str = "现在|目前|今天|今|now|date|today";

impl Period {
    /// What `before March` starts from and `after March` runs to.
    const ALWAYS: Self = Self { from: new_year(1900), to: new_year(3000) };

    /// The whole of `text` as a period. A date with no year is the latest such date.
    pub fn parse(text: &str, now: NaiveDateTime) -> Option<Self> {
        Self::whole(text, now, Lean::Past)
    }

    /// As `parse`, for plans: a date with no year is the nearest such date, and a weekday the coming one.
    pub fn parse_ahead(text: &str, now: NaiveDateTime) -> Option<Self> {
        Self::whole(text, now, Lean::Ahead)
    }

    /// How many bytes at the start of `text`, which is in lower case and half width, name a period.
    pub fn length_at_start(text: &str, now: NaiveDateTime) -> Option<usize> {
        let mut cursor = Cursor(text);
        read(&mut cursor, now, Lean::Past).map(|_| text.len() - cursor.0.len())
    }

    /// A length of time at the start of `text`, such as `30天` or `ten minutes`, and the bytes that it takes.
    pub fn duration_at_start(text: &str, now: NaiveDateTime) -> Option<(TimeDelta, usize)> {
        let mut cursor = Cursor(text);
        let (length, _) = length(&mut cursor).filter(|&(_, numbered)| numbered)?;
        Some((now - shifted(now, length, false)?, text.len() - cursor.0.len()))
    }

    fn whole(text: &str, now: NaiveDateTime, lean: Lean) -> Option<Self> {
        let text = half_width(text).to_lowercase();
        let mut cursor = Cursor(&text);
        read(&mut cursor, now, lean).filter(|_| cursor.0.trim().is_empty())
    }

    pub fn has_start(self) -> bool {
        self.from != Self::ALWAYS.from
    }

    pub fn has_end(self) -> bool {
        self.to != Self::ALWAYS.to
    }
}

const fn new_year(year: i32) -> NaiveDateTime {
    match NaiveDate::from_ymd_opt(year, 1, 1) {
        Some(date) => date.and_time(NaiveTime::MIN),
        None => NaiveDateTime::MIN,
    }
}

/// Whole days show their first and last day, and anything else its two ends.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let in_days = self.from.time() == NaiveTime::MIN && self.to.time() == NaiveTime::MIN;
        let (format, last) = if in_days { ("%F", self.to - TimeDelta::days(1)) } else { ("%F %R", self.to) };
        let (first, last) = (self.from.format(format).to_string(), last.format(format).to_string());
        match (self.has_start(), self.has_end()) {
            (false, _) => write!(f, "~ {last}"),
            (_, false) => write!(f, "{first} ~"),
            _ if first == last => f.write_str(&first),
            _ => write!(f, "{first} ~ {last}"),
        }
    }
}

fn read(cursor: &mut Cursor, now: NaiveDateTime, lean: Lean) -> Option<Period> {
    let spelt = [
        (
            "since the start of the year|since the beginning of the year|年初至今|年初以来|年初到现在|今年年初以来",
            "今年以来",
        ),
        ("since the start of the month|since the beginning of the month|月初至今|月初以来|月初到现在", "本月以来"),
    ];
    if let Some(same) = cursor.pick(&spelt) {
        return read(&mut Cursor(same), now, lean);
    }
    let period = cursor.attempt(|cursor| stretch(cursor, now)).or_else(|| cursor.attempt(|c| range(c, now, lean)));
    period.filter(|period| period.from < period.to)
}

#[derive(Clone, Copy)]
enum Unit {
    Minutes(i64),
    Months(u32),
}

const DAY: Unit = Unit::Minutes(24 * 60);

/// `3天`, `半年`, `24 hours`, `a week`. The flag says whether a number was written.
fn length(cursor: &mut Cursor) -> Option<(Unit, bool)> {
    let count = cursor
        .number()
        .or_else(|| cursor.pick(&[("a couple of|couple of|couple|俩", 2), ("仨", 3), ("几|a few|few|several", 3)]));
    let half = count.is_none() && cursor.take("半|half an|half a|half");
    let article = cursor.take("an|a");
    cursor.take("个|-|full|whole");
    let unit = cursor.pick(&[
        ("分钟|minutes|minute|mins|min", Unit::Minutes(1)),
        ("小时|钟头|hours|hour|hrs|hr", Unit::Minutes(60)),
        ("天|日|days|day", DAY),
        ("周|星期|礼拜|weeks|week|wks|wk", Unit::Minutes(7 * 24 * 60)),
        ("fortnight", Unit::Minutes(14 * 24 * 60)),
        ("月|months|month|mths|mth|mos", Unit::Months(1)),
        ("季度|quarters|quarter", Unit::Months(3)),
        ("年|years|year|yrs|yr", Unit::Months(12)),
    ]);
    let short = [("m", Unit::Minutes(1)), ("h", Unit::Minutes(60)), ("d", DAY), ("w", Unit::Minutes(7 * 24 * 60))];
    let unit = unit.or_else(|| cursor.pick(&short).filter(|_| count.is_some()))?;
    let length = match (unit, count.unwrap_or(1)) {
        (Unit::Months(1), _) if half => Unit::Minutes(15 * 24 * 60),
        (Unit::Months(months), _) if half => Unit::Months(months / 2),
        (Unit::Minutes(minutes), _) if half => Unit::Minutes(minutes / 2),
        (Unit::Months(12), 100..) => return None,
        (Unit::Months(months), count) => Unit::Months(months * count),
        (Unit::Minutes(minutes), count) => Unit::Minutes(minutes * i64::from(count)),
    };
    Some((length, count.is_some() || half || article))
}

fn shifted(time: NaiveDateTime, length: Unit, ahead: bool) -> Option<NaiveDateTime> {
    match length {
        Unit::Minutes(minutes) => time.checked_add_signed(TimeDelta::minutes(if ahead { minutes } else { -minutes })),
        Unit::Months(months) if ahead => time.checked_add_months(Months::new(months)),
        Unit::Months(months) => time.checked_sub_months(Months::new(months)),
    }
}

/// A length of time that ends or starts now: 近三天, 一周内, the past month, 12h, next 3 days.
fn stretch(cursor: &mut Cursor, now: NaiveDateTime) -> Option<Period> {
    let start = *cursor;
    let ahead = cursor.take("未来|今后|接下来|后面|the next|next|the coming|coming");
    let rolling = cursor.take("最近的|最近|过去的|过去|近|the past|past|the last|this past|within");
    // `last week` is a calendar week, but `last 2 weeks` runs to now.
    let counted = !rolling && cursor.take("这|前|last|previous|recent");
    let before = *cursor;
    let (length, numbered) = length(cursor)?;
    let written = before.0[..before.0.len() - cursor.0.len()].trim();
    // 3月 and 3日 are dates, and 这一周 is this week.
    let is_date =
        written.ends_with(['月', '日']) && !written.contains(['个', '半']) && !written.starts_with(['两', '俩', '仨']);
    let within = cursor.take("以内|之内|以来|内|来");
    let is_short = written.starts_with(|c: char| c.is_ascii_digit()) && written.ends_with(['m', 'h', 'd', 'w']);
    let fits = rolling
        || ahead && (numbered || start.0.trim_start().starts_with("the"))
        || numbered && !is_date && (within || counted && !written.starts_with('一'))
        || is_short && !{ *cursor }.take("ago");
    let other = shifted(now, length, ahead).filter(|_| fits)?;
    let end = now.with_nanosecond(0)? + TimeDelta::seconds(1);
    Some(if ahead { Period { from: now, to: other } } else { Period { from: other, to: end } })
}

/// One date, two with 到 or `to` between them, or one with 以来, `since` or `before`.
fn range(cursor: &mut Cursor, now: NaiveDateTime, lean: Lean) -> Option<Period> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        From,
        Between,
        Since,
        After,
        Before,
        Until,
        Around,
    }
    let mut mark = cursor.pick(&[
        ("since the start of|since the beginning of|from the start of|from the beginning of", Mark::Since),
        ("自从|since", Mark::Since),
        ("从|自|from", Mark::From),
        ("between", Mark::Between),
        ("after", Mark::After),
        ("before|prior to", Mark::Before),
        ("截至|截止到|截止|until|till|up to", Mark::Until),
        ("at around|at about|around", Mark::Around),
    ]);
    let months = cursor.attempt(|cursor| Date::month_before_range(cursor, now));
    let mut first = months.or_else(|| Date::read(cursor, now, None))?;
    // In "after yesterday's trip" the day is the trip's.
    let is_owner = cursor.0.starts_with("'s") && matches!(mark, Some(Mark::After | Mark::Before | Mark::Around));
    (!is_owner).then_some(())?;
    let second = cursor.attempt(|cursor| {
        (cursor.take(TO) || mark == Some(Mark::Between) && cursor.take("and")).then_some(())?;
        Date::read(cursor, now, Some(&first))
    });
    if let Some(mut second) = second {
        first.share_with(&mut second);
        cursor.take("之间|期间|间");
        let from = first.period(now, lean)?.from;
        let end = |now, lean| second.period(now, lean).map(|end| if second.has_clock() { end.from } else { end.to });
        let to = end(now, lean).filter(|&to| to > from).or_else(|| end(from, Lean::Ahead))?;
        // 22点到2点 runs into the next day.
        return Some(Period { from, to: if to <= from && second.has_clock() { to + TimeDelta::days(1) } else { to } });
    }
    if cursor.attempt(|cursor| cursor.need(TO).and_then(|()| cursor.need(NOW))).is_some() {
        cursor.take("为止");
        mark = Some(Mark::Since);
    }
    let after = [
        ("以来|开始|起|onwards|onward|so far", Mark::Since),
        ("以后|之后", Mark::After),
        ("以前|之前", Mark::Before),
        ("为止", Mark::Until),
        ("左右|前后|附近", Mark::Around),
    ];
    let mark = cursor.pick(&after).or(mark);
    let period = first.period(now, lean)?;
    let end = if first.has_clock() { period.from } else { period.to };
    let margin = TimeDelta::minutes(if first.has_clock() { 30 } else { 0 });
    Some(match mark {
        None | Some(Mark::From | Mark::Between) => period,
        Some(Mark::Since) => Period { from: period.from, ..Period::ALWAYS },
        Some(Mark::After) => Period { from: end, ..Period::ALWAYS },
        Some(Mark::Before) => Period { to: period.from, ..Period::ALWAYS },
        Some(Mark::Until) => Period { to: end, ..Period::ALWAYS },
        Some(Mark::Around) => Period { from: period.from - margin, to: period.to + margin },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Wednesday.
    fn now() -> NaiveDateTime {
        "2026-03-18T10:30:00".parse().unwrap()
    }

    #[test]
    fn phrases_name_their_periods() {
        let mut wrong = Vec::new();
        for (phrases, period) in [
            (
                "昨天|昨日|yesterday|1 day ago|3月17号|March 17th|17 Mar 2026|2026/3/17|20260317|17/03/2026|3/17/2026|二〇二六年三月十七日|周二",
                "2026-03-17",
            ),
            (
                "前天|两天前|two days ago|the day before yesterday|本周一|on Monday|2026年3月16日|三月十六日",
                "2026-03-16",
            ),
            ("昨天夜里|昨晚|last night|yesterday night", "2026-03-17 18:00 ~ 2026-03-18 06:00"),
            ("昨天下午3点|3pm yesterday|yesterday at 3 pm", "2026-03-17 15:00 ~ 2026-03-17 16:00"),
            ("昨天夜里2点", "2026-03-18 02:00 ~ 2026-03-18 03:00"),
            ("2026-03-01 08:00|2026-03-01T08:00", "2026-03-01 08:00 ~ 2026-03-01 08:01"),
            ("上个月|上月|last month|2月份|February|2026-02|the previous month", "2026-02-01 ~ 2026-02-28"),
            ("2025年7月|去年七月|7月|July 2025|July last year|last July|２０２５年７月", "2025-07-01 ~ 2025-07-31"),
            ("上周|上个星期|last week", "2026-03-09 ~ 2026-03-15"),
            ("上周五|last Friday|Friday last week", "2026-03-13"),
            ("今年|this yr|year to date|YTD", "2026-01-01 ~ 2026-12-31"),
            ("去年|2025|2025年|last year|25年", "2025-01-01 ~ 2025-12-31"),
            (
                "去年第三季度|Q3 2025|the third quarter of 2025|2025年7到9月|July to September 2025",
                "2025-07-01 ~ 2025-09-30",
            ),
            ("2025年上半年|the first half of 2025|between January and June 2025", "2025-01-01 ~ 2025-06-30"),
            ("近三天|最近3天|3d|72h|the last 3 days|past three days|三天内", "2026-03-15 10:30 ~ 2026-03-18 10:30"),
            ("近半年|the past 6 months|过去六个月", "2025-09-18 10:30 ~ 2026-03-18 10:30"),
            ("3月1日到5日|from March 1 to March 5|2026-03-01 ~ 2026-03-05|March 1-5", "2026-03-01 ~ 2026-03-05"),
            ("昨天22点到2点", "2026-03-17 22:00 ~ 2026-03-18 02:00"),
            ("今年以来|since January|从1月至今|since the start of the year|年初至今", "2026-01-01 ~"),
            ("3月之前|before March", "~ 2026-02-28"),
            ("11月到2月|去年11月至今年2月", "2025-11-01 ~ 2026-02-28"),
        ] {
            for phrase in phrases.split('|') {
                let read = Period::parse(phrase, now()).map(|period| period.to_string());
                if read.as_deref() != Some(period) {
                    wrong.push(format!("{phrase}: {read:?}"));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn other_numbers_are_not_periods() {
        for text in [
            "",
            "3号",
            "124",
            "2051",
            "2月30日",
            "2026-13-01",
            "03/04/2026",
            "25点",
            "last",
            "一次",
            "近999999年",
            "may i",
        ] {
            assert_eq!(Period::parse(text, now()), None, "{text}");
        }
    }

    #[test]
    fn plans_look_ahead() {
        assert_eq!(Period::parse_ahead("4月2日", now()).unwrap().to_string(), "2026-04-02");
        assert_eq!(Period::parse_ahead("周五", now()).unwrap().to_string(), "2026-03-20");
    }
}
