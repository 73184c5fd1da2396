//! An event in a list, and the words for it elsewhere.
//!
//! ```text
//! >!  08:11:02 城东变 10kV滨河线 reclose failed  99%
//!  *✓ 08:02:17 望江变 #1主变     tap-changer gas
//! ```

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::classify::DecidedBy;
use crate::engine::api::{Deed, EventRow, Flag};
use crate::event::EventType;
use crate::text::Phrases;
use crate::tui::draw::{Canvas, Column, Cursor, Row, Table, style, text};

/// `城东变 10kV滨河线`.
pub fn title(event: &EventRow) -> String {
    format!("{} {}", event.station, event.equipment).trim().to_owned()
}

/// A type's name for a row this wide. Cutting the full one would leave "reclosed" and "reclose failed" alike.
pub fn type_name<'a>(kind: &'a EventType, width: u16, phrases: &'a Phrases) -> &'a str {
    phrases.find(&format!("brief.{kind}")).filter(|_| width < 100).unwrap_or_else(|| kind.name(phrases))
}

pub fn look(event: &EventRow) -> Style {
    match () {
        () if event.is_new() => style::URGENT,
        () if event.is_fault() => style::PLAIN,
        () => style::FAINT,
    }
}

/// What someone did, in words.
pub fn deed(deed: &Deed, phrases: &Phrases) -> String {
    let name = phrases.get(deed.phrase());
    match deed {
        Deed::Verified(kind) | Deed::Corrected(kind) => format!("{name}: {}", kind.name(phrases)),
        Deed::Equipment(equipment) => format!("{name}: {equipment}"),
        _ => name.to_owned(),
    }
}

/// What qualifies its verdict, if anything does.
pub fn caveat(event: &EventRow, phrases: &Phrases) -> Option<String> {
    let key = match event.handling.flag {
        Some(Flag::Maloperation) => "event.maloperation",
        Some(Flag::FalseSignal) => "event.false-signal",
        None if event.handling.in_conflict() => "event.conflict",
        None if event.chatter > 0 => "chatter",
        None if event.provisional => "event.provisional",
        None => return None,
    };
    Some(phrases.fill(key, &[("count", &event.chatter)]))
}

/// A person's word has no probability.
pub fn confidence(event: &EventRow) -> String {
    match event.verdict.decided_by {
        DecidedBy::Operator => String::new(),
        _ => text::percent(event.verdict.confidence),
    }
}

fn marks(event: &EventRow) -> Line<'static> {
    let attention = match () {
        () if event.is_new() => Span::raw("!"),
        () if event.is_fault() => Span::styled("*", style::FAULT),
        () => Span::raw(" "),
    };
    let handling = match () {
        () if event.handling.flag.is_some() => Span::raw("×"),
        () if event.handling.in_conflict() => Span::styled("≠", style::WARNING),
        () if event.handling.label().is_some() => Span::styled("✓", style::GOOD),
        () if event.verdict.needs_review => Span::styled("?", style::WARNING),
        () => Span::raw(" "),
    };
    Line::from(vec![attention, handling])
}

fn verdict(event: &EventRow, width: u16, phrases: &Phrases) -> Line<'static> {
    match event.chatter {
        1.. if !event.verdict.alerts => {
            Line::styled(phrases.fill("chatter", &[("count", &event.chatter)]), style::WARNING)
        }
        _ => type_name(&event.verdict.kind, width, phrases).to_owned().into(),
    }
}

/// Draws a list of events, which clicks know as "events".
pub fn list<'e>(
    area: Rect,
    len: usize,
    event: impl Fn(usize) -> &'e EventRow,
    cursor: &Cursor,
    focused: bool,
    canvas: &mut Canvas,
) {
    use Column::{Fill, Fit, Number, Text};
    let (phrases, now) = (canvas.phrases, canvas.watch.now);
    let columns = &[Fit, Number, Text, Text, Fit, Fill, Number];
    canvas.table(area, &Table { name: "events", columns, header: None, len, cursor: Some(cursor), focused }, |row| {
        let event = event(row);
        let cells = [
            marks(event),
            text::when_briefly(event.time, now).into(),
            event.station.clone().into(),
            event.equipment.clone().into(),
            verdict(event, area.width, phrases),
            Line::default(),
            match event.provisional {
                true => Line::styled(phrases.get("event.provisional-briefly"), style::WARNING),
                false => confidence(event).into(),
            },
        ];
        Row::new(cells).style(look(event))
    });
}
