//! Dates as spreadsheets save them: with the year last, or as a number of days.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use regex::{Captures, Regex};

static YEAR_LAST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)([0-9]{1,2})([/.-])([0-9]{1,2})[/.-]([0-9]{4})(?-u:\b)").expect("the pattern is fixed")
});

/// A spreadsheet counts days from the end of 1899. Only numbers from 1982 to 2119 are taken for that.
pub fn day_number(days: f64) -> Option<NaiveDateTime> {
    let start = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    (3e4..8e4).contains(&days).then(|| start + TimeDelta::milliseconds((days * 864e5).round() as i64))
}

/// Whether a file's dates have the day first. One such as 25/03/2024 settles it for them all.
#[derive(Clone, Copy)]
pub struct DayOrder(Option<bool>);

impl DayOrder {
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut day_first, mut month_first) = (false, false);
        for text in texts {
            for (first, second) in YEAR_LAST.captures_iter(text.as_ref()).map(|date| numbers(&date)) {
                day_first |= first > 12 && second <= 12;
                month_first |= second > 12 && first <= 12;
            }
        }
        Self((day_first != month_first).then_some(day_first))
    }

    /// The cell with its dates written year first. One that could be either way round is left as it is.
    pub fn year_first(self, cell: &str) -> Cow<'_, str> {
        if let Some(time) = cell.parse().ok().and_then(day_number) {
            let time = time + TimeDelta::milliseconds(500);
            return time.format(if cell.contains('.') { "%F %T" } else { "%F" }).to_string().into();
        }
        YEAR_LAST.replace_all(cell, |date: &Captures| {
            let (first, second) = numbers(date);
            match self.0.or((&date[2] == ".").then_some(true)) {
                Some(true) => format!("{}-{second:02}-{first:02}", &date[4]),
                Some(false) => format!("{}-{first:02}-{second:02}", &date[4]),
                None => date[0].to_owned(),
            }
        })
    }
}

fn numbers(date: &Captures) -> (u8, u8) {
    (date[1].parse().unwrap_or(0), date[3].parse().unwrap_or(0))
}
