//! Makes a row from the fields of one line.

use std::sync::Arc;

use chrono::NaiveDateTime;

use super::columns::Fields;
use super::skim::Skimmer;
use super::stamp::{self, Stamp};
use super::{Format, Lexicon, Purpose, Row, Time, Why};
use crate::text::table::day_number;

const QUARTER_HOUR_MS: i64 = 900_000;

pub struct Reader {
    pub lexicon: Arc<Lexicon>,
    format: Format,
    pub day_first: Option<bool>,
    pub skimmer: Skimmer,
    /// The zone's offset in the quarter of an hour last seen.
    offset: (i64, i32),
    /// Where the content began in the last line with no header.
    content_at: Option<usize>,
}

impl Reader {
    pub fn new(lexicon: Arc<Lexicon>, format: &Format, purpose: Purpose) -> Self {
        Self {
            skimmer: Skimmer::new(lexicon.clone(), purpose),
            lexicon,
            format: format.clone(),
            day_first: format.day_first,
            offset: (i64::MIN, 0),
            content_at: None,
        }
    }

    /// Only a hint, for lines that are laid out as the last was.
    #[inline]
    pub fn expect(&mut self, lines: &[&str]) {
        if let Some(at) = self.content_at.take_if(|_| !lines.is_empty()) {
            let station = self.format.station.as_deref().unwrap_or_default();
            self.skimmer.expect(lines.iter().filter_map(|line| Some([station, line.get(at..)?, ""])));
        }
    }

    /// A line with no header: a time anywhere, and the rest to be told apart.
    #[inline]
    pub fn free(&mut self, line: &str) -> Result<Row, Why> {
        let stamp = match stamp::find(line, &mut self.day_first) {
            Ok(stamp) => stamp,
            Err(why) => {
                let (first, rest) = line.split_once([' ', '\t', ',', ';', '|']).ok_or(why)?;
                let time = self.since_1970(first).filter(|_| first.starts_with('1')).ok_or(why)?;
                return Ok(self.row("", rest, "")?.at(time));
            }
        };
        let (before, after) = (&line[..stamp.span.start], self.without_time(&line[stamp.span.end..]));
        let is_serial = before.bytes().all(|b| b.is_ascii() && !b.is_ascii_alphabetic()) || is_syslog(before);
        self.content_at = is_serial.then_some(line.len() - after.len());
        let row = match is_serial {
            true => self.row("", after, ""),
            false => self.row("", &format!("{}{after}", before.trim_end_matches(['[', '"', '\''])), ""),
        };
        Ok(row?.at(self.resolve(&stamp)))
    }

    /// `line` supplies the time where no field does.
    pub fn fields(&mut self, fields: Fields, line: &str) -> Result<Row, Why> {
        let [time, date, millis, station, voltage, bay, device, text, status, mark] = fields;
        let mut time = match (date, time) {
            ("", "") => stamp::find(line, &mut self.day_first).map(|stamp| self.resolve(&stamp))?,
            ("", whole) | (whole, "") => self.time(whole)?,
            _ => self.time(&joined(date, time)).or_else(|why| self.time(time).map_err(|_| why))?,
        };
        if time.millis % 1000 == 0 {
            time.millis += millis.parse::<u16>().map_or(0, |millis| i64::from(millis.min(999)));
        }
        // A column of 1 and 0 that has been through a data frame.
        let status = status.strip_suffix(".0").filter(|digit| digit.len() == 1).unwrap_or(status);
        let text = self.without_time(text);
        if [voltage, bay, device, mark].iter().all(|field| field.is_empty()) {
            return Ok(self.row(station, text, status)?.at(time));
        }
        let voltage = if voltage.parse::<f32>().is_ok() { &format!("{voltage}kV") } else { voltage };
        let mut whole = text.to_owned();
        for name in [device, bay, voltage] {
            if !whole.contains(name) {
                whole = format!("{name} {whole}");
            }
        }
        let status = if mark.is_empty() || status.is_empty() { status } else { &format!("{status}({mark})") };
        Ok(self.row(station, &whole, status)?.at(time))
    }

    /// Many systems repeat the time in the text, or add the time of receipt.
    #[inline]
    fn without_time<'a>(&self, text: &'a str) -> &'a str {
        let start = text.bytes().take_while(|b| b" \t,;|'\"[]".contains(b)).count();
        let could_be = text
            .as_bytes()
            .get(start..start + 4)
            .is_some_and(|head| head[0].is_ascii_digit() && head[3].is_ascii_digit());
        let stamp = could_be.then(|| stamp::read(text, start, &mut Some(true)).ok()).flatten();
        stamp.map_or(text, |stamp| &text[stamp.span.end..])
    }

    fn time(&mut self, cell: &str) -> Result<Time, Why> {
        if let Some(format) = self.format.layout.as_ref().and_then(|layout| layout.time_format.as_ref()) {
            let wall = NaiveDateTime::parse_from_str(cell, format).map_err(|_| Why::NoTime)?;
            return Ok(self.format.zone.resolve(wall));
        }
        match stamp::find(cell, &mut self.day_first) {
            Ok(stamp) => Ok(self.resolve(&stamp)),
            Err(why) => {
                let day = cell.parse().ok().filter(|_| cell.contains('.')).and_then(day_number);
                day.map(|wall| self.format.zone.resolve(wall)).or_else(|| self.since_1970(cell)).ok_or(why)
            }
        }
    }

    /// In seconds, or in any of their thousandths, from 2001 on.
    fn since_1970(&self, cell: &str) -> Option<Time> {
        let number: f64 = cell.parse().ok()?;
        let millis =
            [1e3, 1.0, 1e-3, 1e-6].into_iter().map(|scale| number * scale).find(|ms| (1e12..1e13).contains(ms));
        Some(self.format.zone.at(millis?.round() as i64))
    }

    #[inline]
    fn resolve(&mut self, stamp: &Stamp) -> Time {
        let wall = stamp.wall.and_utc().timestamp_millis();
        let offset = stamp.offset.unwrap_or_else(|| {
            if self.offset.0 != wall / QUARTER_HOUR_MS {
                self.offset = (wall / QUARTER_HOUR_MS, self.format.zone.resolve(stamp.wall).offset);
            }
            self.offset.1
        });
        Time { millis: wall - i64::from(offset) * 1000, offset }
    }

    #[inline(always)]
    pub fn row(&mut self, station: &str, content: &str, status: &str) -> Result<Row, Why> {
        let station = self.format.station.as_deref().filter(|_| station.is_empty()).unwrap_or(station);
        self.skimmer.row([station, content, status])
    }
}

/// `Mar  5 08:11:02 host program[312]: `
fn is_syslog(prefix: &str) -> bool {
    prefix.is_ascii() && prefix.ends_with(": ") && prefix.matches(':').count() > 2
}

/// A date's column may hold a midnight too, or both may be a spreadsheet's numbers.
fn joined(date: &str, time: &str) -> String {
    if let Some((day, share)) = time.strip_prefix("0.").and_then(|share| Some((date.parse::<u32>().ok()?, share))) {
        return format!("{day}.{share}");
    }
    let midnight = [" 00:00:00", " 0:00", "T00:00:00"].into_iter().find_map(|midnight| date.split_once(midnight));
    format!("{} {time}", midnight.map_or(date, |(day, _)| day))
}
