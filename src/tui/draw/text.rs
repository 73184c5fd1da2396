//! Measuring, wrapping and marking text, and writing times for people.

use std::borrow::Cow;

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use super::style;
use crate::alarm::{MINUTE_MS, Time};
pub use crate::text::percent;
use crate::text::{Phrases, fold_into, harmless};

/// In terminal cells.
pub fn width(text: &str) -> usize {
    let text = harmless(text);
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(|g| usize::from(g.cell_width())).sum() }
}

/// `text` with spaces after it, to fill `cells`.
pub fn pad(text: &str, cells: usize) -> String {
    format!("{text}{}", " ".repeat(cells.saturating_sub(width(text))))
}

/// `text`, with its middle left out if it is longer than `cells`. A signal's name starts with where and ends with what.
pub fn shorten(text: &str, cells: usize) -> Cow<'_, str> {
    fn take<'t>(graphemes: impl Iterator<Item = &'t str>, mut room: usize) -> usize {
        let fitting = graphemes.map_while(|grapheme| {
            room = room.checked_sub(width(grapheme))?;
            Some(grapheme.len())
        });
        fitting.sum()
    }
    if width(text) <= cells {
        return text.into();
    }
    let start = &text[..take(text.graphemes(true), cells * 2 / 5)];
    let end = &text[text.len() - take(text.graphemes(true).rev(), cells.saturating_sub(width(start) + 1))..];
    format!("{start}…{end}").into()
}

/// Breaks after spaces and between Chinese characters, and inside a word only if it is longer than a row.
pub fn wrap(line: &Line, cells: u16) -> Vec<Line<'static>> {
    let cells = usize::from(cells.max(2));
    let (mut rows, mut row, mut used) = (Vec::new(), Line::default().style(line.style), 0);
    for span in &line.spans {
        let content = harmless(&span.content);
        for word in words(&content) {
            let pieces = if width(word) > cells { word.graphemes(true).collect() } else { vec![word] };
            for piece in pieces {
                let needs = width(piece.trim_end());
                if needs > 0 && used + needs > cells {
                    rows.push(std::mem::replace(&mut row, Line::default().style(line.style)));
                    used = 0;
                }
                let piece = if used + width(piece) > cells { piece.trim_end() } else { piece };
                match row.spans.last_mut().filter(|last| last.style == span.style) {
                    Some(last) => last.content.to_mut().push_str(piece),
                    None => row.push_span(Span::styled(piece.to_owned(), span.style)),
                }
                used += width(piece);
            }
        }
    }
    rows.push(row);
    rows
}

/// The pieces that a row may end after. Closing punctuation stays with what it follows, and a bracket or a tick with
/// what it opens.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut may_end, mut opens) = (Vec::new(), 0, false, false);
    for (at, grapheme) in text.grapheme_indices(true) {
        let wide = grapheme.cell_width() > 1;
        if at > start && (may_end || wide) && !opens && !"，。、；：？！）”".contains(grapheme) {
            words.push(&text[start..at]);
            start = at;
        }
        (may_end, opens) = (grapheme == " " || wide, "（“✓✗-".contains(grapheme));
    }
    words.push(&text[start..]);
    words
}

/// `text`, with each place that matches one of the folded `needles` picked out.
pub fn mark(text: &str, needles: &[String], look: Style) -> Vec<Span<'static>> {
    let span = |part: &str, look| Span::styled(part.to_owned(), look);
    if needles.is_empty() {
        return vec![span(text, look)];
    }
    let (mut folded, mut origins) = (String::new(), Vec::new());
    fold_into(text, |c, origin| {
        folded.push(c);
        origins.resize(folded.len(), origin);
    });
    let found = needles.iter().filter(|needle| !needle.is_empty()).flat_map(|needle| folded.match_indices(needle));
    let mut places: Vec<(usize, usize)> = found
        .map(|(at, needle)| {
            let (last, after) = (origins[at + needle.len() - 1], &origins[at + needle.len()..]);
            (origins[at], after.iter().copied().find(|&origin| origin > last).unwrap_or(text.len()))
        })
        .collect();
    places.sort_unstable();
    let (mut spans, mut done) = (Vec::new(), 0);
    for (start, end) in places {
        let (start, end) = (start.max(done), end.max(done));
        spans.extend([span(&text[done..start], look), span(&text[start..end], style::MATCH)]);
        done = end;
    }
    spans.push(span(&text[done..], look));
    spans
}

/// The time of day, with as much of the date as is needed to tell it from `now`.
pub fn when(time: Time, now: Time) -> String {
    dated(time, now, ["%H:%M:%S", "%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S"])
}

/// The same, with seconds only for today.
pub fn when_briefly(time: Time, now: Time) -> String {
    dated(time, now, ["%H:%M:%S", "%m-%d %H:%M", "%Y-%m-%d %H:%M"])
}

fn dated(time: Time, now: Time, [today, lately, long_ago]: [&str; 3]) -> String {
    if !time.is_known() {
        return "--:--:--".to_owned();
    }
    let pattern =
        match (Time { millis: now.millis, ..time }.local().date_naive() - time.local().date_naive()).num_days() {
            0 => today,
            1..180 => lately,
            _ => long_ago,
        };
    time.local().format(pattern).to_string()
}

/// A length of time in whole minutes or more, so that a running timer does not keep an idle line busy.
pub fn lasted(millis: i64, phrases: &Phrases) -> String {
    let minutes = millis.max(0) / MINUTE_MS;
    let (days, hours) = (minutes / 1440, minutes / 60 % 24);
    let key = match minutes {
        0 => "lasted.moment",
        1..60 => "lasted.minutes",
        60..1440 if minutes % 60 == 0 => "lasted.whole-hours",
        60..1440 => "lasted.hours",
        _ => "lasted.days",
    };
    phrases.fill(key, &[("days", &days), ("hours", &hours), ("minutes", &(minutes % 60))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::fold;

    #[test]
    fn wrapping_loses_nothing_and_fits_at_every_width() {
        let text = "10kV滨河线124过流Ⅱ段保护动作，开关跳闸 the breaker reclosed unsuccessfully";
        for cells in 2..50 {
            let rows = wrap(&Line::raw(text), cells);
            assert!(rows.iter().all(|row| row.width() <= usize::from(cells)), "{cells}: {rows:?}");
            assert_eq!(rows.iter().map(Line::to_string).collect::<String>().replace(' ', ""), text.replace(' ', ""));
        }
        let rows: Vec<_> = wrap(&Line::raw("line fault, reclosed"), 12).iter().map(Line::to_string).collect();
        assert_eq!(rows, ["line fault, ", "reclosed"]);
    }

    #[test]
    fn shortening_keeps_both_ends_and_fits() {
        assert_eq!(shorten("33kV Capacitor bank 1 undervoltage", 23), "33kV Capa… undervoltage");
        assert!((1..30).all(|cells| width(&shorten("10kV滨河线124过流Ⅱ段保护", cells)) <= cells));
    }

    #[test]
    fn a_match_is_marked_in_its_own_spelling() {
        let spans = mark("110kV#1主变过流Ⅱ段", &[fold("1号主变"), fold("II段")], style::PLAIN);
        let marked: Vec<_> = spans.iter().filter(|span| span.style == style::MATCH).map(|span| &span.content).collect();
        assert_eq!(marked, ["#1主变", "Ⅱ段"]);
    }
}
