//! One date or time, from a year down to a second. Its parts come in any order, as the two languages differ.

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::parts::{part, year};
use super::{Lean, Period, TO};
use crate::text::cursor::Cursor;

/// Each pair is a start and a length.
#[derive(Clone, Copy, Default)]
pub struct Date {
    pub year: Option<i32>,
    pub months: Option<(u32, u32)>,
    pub days: Option<(u32, u32)>,
    /// Weeks from this one.
    pub week: Option<i64>,
    /// From Monday.
    pub weekdays: Option<(i64, i64)>,
    pub hours: Option<(u32, u32)>,
    /// In seconds.
    pub clock: Option<(u32, u32)>,
    /// `last July` and `last Friday` leave out the present one.
    pub earlier: bool,
}

impl Date {
    /// `first` is the start of the range that this date ends.
    pub fn read(cursor: &mut Cursor, now: NaiveDateTime, first: Option<&Self>) -> Option<Self> {
        let mut date = None::<Self>;
        while let Some(fuller) = cursor.attempt(|cursor| {
            while cursor.take("the|on|at|in|during") || date.is_some() && cursor.take("of|,|的") {}
            let known = date.unwrap_or_default();
            let in_month = known.months.is_some() || first.is_some_and(|first| first.days.is_some());
            known.with(part(cursor, now, in_month)?)
        }) {
            date = Some(fuller);
        }
        date
    }

    /// The `2025年7` of `2025年7到9月`.
    pub fn month_before_range(cursor: &mut Cursor, now: NaiveDateTime) -> Option<Self> {
        let year = cursor.attempt(|cursor| year(cursor, now));
        let month = cursor.number()?;
        let mut ahead = *cursor;
        (ahead.take(TO) && ahead.number().is_some() && ahead.take("月")).then_some(())?;
        Some(Self { year, months: Some((month, 1)), ..Self::default() })
    }

    /// Both together, unless they give the same part twice.
    fn with(self, other: Self) -> Option<Self> {
        fn one<T>(a: Option<T>, b: Option<T>) -> Option<Option<T>> {
            (a.is_none() || b.is_none()).then(|| a.or(b))
        }
        Some(Self {
            year: one(self.year, other.year)?,
            months: one(self.months, other.months)?,
            days: one(self.days, other.days)?,
            week: one(self.week, other.week)?,
            weekdays: one(self.weekdays, other.weekdays)?,
            hours: one(self.hours, other.hours)?,
            clock: one(self.clock, other.clock)?,
            earlier: self.earlier || other.earlier,
        })
    }

    /// The ends of a range lend each other the larger parts that one leaves out.
    pub fn share_with(&mut self, end: &mut Self) {
        if end.year.is_none() && end.months.is_none() && end.week.is_none() {
            if end.days.is_none() && end.weekdays.is_none() {
                (end.days, end.weekdays) = (self.days, self.weekdays);
                end.hours = end.hours.or(self.hours);
            }
            (end.months, end.week) = (self.months, self.week);
        }
        let wraps = i32::from(end.months < self.months);
        match (self.year, end.year) {
            (Some(year), None) if end.months.is_some() => end.year = Some(year + wraps),
            (None, Some(year)) if self.months.is_some() && end.months.is_some() => self.year = Some(year - wraps),
            _ => {}
        }
    }

    pub fn has_clock(&self) -> bool {
        self.clock.is_some()
    }

    pub fn period(&self, now: NaiveDateTime, lean: Lean) -> Option<Period> {
        let (first, after) = self.whole_days(now.date(), lean)?;
        let midnight = first.and_time(NaiveTime::MIN);
        let (start, length) = match (self.clock, self.hours) {
            (None, None) => return Some(Period { from: midnight, to: after.and_time(NaiveTime::MIN) }),
            // The nights of a whole month are not one period.
            _ if first.succ_opt() != Some(after) => return None,
            (None, Some((start, length))) => (start * 3600, length * 3600),
            (Some(clock), None) => clock,
            // 下午3点 is 15:00, and 夜里2点 is on the next day.
            (Some((clock, length)), Some((start, hours))) => {
                let within = |time: &u32| (start * 3600..=(start + hours + 1) * 3600).contains(time);
                ([0, 12, 24].map(|hours| clock + hours * 3600).into_iter().find(within).unwrap_or(clock), length)
            }
        };
        let mut from = midnight + TimeDelta::seconds(start.into());
        let has_day = self.days.is_some() || self.weekdays.is_some();
        if !has_day && lean == Lean::Past && from > now {
            from -= TimeDelta::days(1);
        }
        Some(Period { from, to: from + TimeDelta::seconds(length.into()) })
    }

    fn whole_days(&self, today: NaiveDate, lean: Lean) -> Option<(NaiveDate, NaiveDate)> {
        let days = TimeDelta::days;
        if self.days.is_none() && (self.week.is_some() || self.weekdays.is_some()) {
            (self.year.is_none() && self.months.is_none()).then_some(())?;
            let (start, length) = self.weekdays.unwrap_or((0, 7));
            let first = today + days(start - i64::from(today.weekday().num_days_from_monday()));
            let week = self.week.unwrap_or(match lean {
                _ if self.earlier => -i64::from(first + days(length) > today),
                Lean::Past => -i64::from(first > today),
                Lean::Ahead => i64::from(first + days(length) <= today),
            });
            return Some((first + days(week * 7), first + days(week * 7 + length)));
        }
        let in_year = |year| {
            let (month, months) = self.months.unwrap_or((1, 12));
            let first = NaiveDate::from_ymd_opt(year, month, 1)?;
            let after = first.checked_add_months(Months::new(months))?;
            let Some((day, length)) = self.days else { return Some((first, after)) };
            let first = first.with_day(day)?;
            Some((first, after.min(first + days(length.into()))))
        };
        match (self.year, self.months, self.days) {
            (_, None, Some(_)) => None,
            (Some(year), ..) => in_year(year),
            (None, None, None) => Some((today, today.succ_opt()?)),
            (None, Some(_), _) => {
                let latest = today + days(if lean == Lean::Ahead { 183 } else { 0 });
                let fits = |&(first, after): &(_, _)| if self.earlier { after <= today } else { first <= latest };
                (today.year() - 4..=today.year() + 1).rev().filter_map(in_year).find(fits)
            }
        }
    }

    pub fn day(date: NaiveDate) -> Self {
        Self { days: Some((date.day(), 1)), ..Self::months_from(date, 1) }
    }

    pub fn months_from(date: NaiveDate, length: u32) -> Self {
        Self { year: Some(date.year()), months: Some((date.month(), length)), ..Self::default() }
    }
}
