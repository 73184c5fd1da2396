//! An event in words: its facts, the likeliest types, what the rules saw, and who did what.

use ratatui::text::{Line, Span};

use super::row::{caveat, confidence, deed, title};
use super::timing;
use crate::alarm::Time;
use crate::classify::DecidedBy;
use crate::engine::api::{AlarmRow, EventDetail, EventRow};
use crate::text::{Phrases, harmless};
use crate::tui::draw::{chart, style, text};

/// More than this is no summary, and some terminals drop a long clipboard.
const COPIED_LINES: usize = 60;

fn stamp(time: Time) -> String {
    if time.is_known() { time.local().format("%Y-%m-%d %H:%M:%S%.3f").to_string() } else { String::new() }
}

fn decider(event: &EventRow) -> &'static str {
    match event.verdict.decided_by {
        DecidedBy::Model => "event.by-model",
        DecidedBy::Rule => "event.by-rule",
        DecidedBy::Memory => "event.by-memory",
        DecidedBy::Operator => "event.by-operator",
    }
}

/// What needs attention first, since a small panel shows only the start.
pub(super) fn facts(event: &EventRow, phrases: &Phrases) -> Line<'static> {
    let listed = |key, breakers: &[String]| {
        (!breakers.is_empty()).then(|| phrases.fill(key, &[("breakers", &breakers.join(", "))]))
    };
    let said = |when: bool, key| when.then(|| phrases.get(key).to_owned());
    let parts = [
        (listed("event.stuck", &event.stuck), style::URGENT),
        (caveat(event, phrases), style::WARNING),
        (said(event.verdict.needs_review && event.handling.label().is_none(), "event.doubtful"), style::WARNING),
        (Some(stamp(event.time)).filter(|stamp| !stamp.is_empty()), style::PLAIN),
        (listed("event.opened", &event.breakers), style::PLAIN),
        (said(true, decider(event)), style::PLAIN),
        (said(event.is_new(), "event.unacknowledged"), style::URGENT),
        (said(event.handling.acknowledged.is_some(), "event.acknowledged"), style::PLAIN),
    ];
    let spans = parts.into_iter().filter_map(|(words, look)| Some(Span::styled(words?, look)));
    spans.flat_map(|span| [Span::styled(" · ", style::FAINT), span]).skip(1).collect()
}

/// A line of spans for each type.
pub(super) fn likeliest(event: &EventRow, with_bars: bool, phrases: &Phrases) -> Vec<Vec<Span<'static>>> {
    let likely =
        event.verdict.likeliest.iter().take(3).enumerate().filter(|(rank, (_, share))| *rank < 2 || *share >= 0.01);
    likely
        .map(|(_, (kind, share))| {
            let (name, percent) = (kind.name(phrases), text::percent(*share));
            let look = if *kind == event.verdict.kind { style::PLAIN } else { style::FAINT };
            match with_bars {
                true => vec![
                    Span::styled(chart::gauge(*share, 10), style::ACCENT),
                    Span::styled(format!(" {percent:>4} {name}"), look),
                ],
                false => vec![Span::styled(format!("{percent} {name}  "), look)],
            }
        })
        .collect()
}

/// A necessary signal that is missing comes first.
pub(super) fn rules(detail: &EventDetail, phrases: &Phrases) -> Vec<Span<'static>> {
    let mut expected: Vec<_> = detail.expected.iter().collect();
    expected.sort_by_key(|signal| (!signal.necessary, signal.seen == signal.necessary));
    let verdict = &detail.row.verdict;
    let other = verdict.rule_type.as_ref().filter(|&kind| *kind != verdict.kind);
    let dissent = other.map(|kind| phrases.fill("event.rules-say", &[("type", &kind.name(phrases))]) + "  ");
    let signals = expected.into_iter().map(|signal| {
        let (mark, look) = match (signal.seen, signal.necessary) {
            (true, _) => ('✓', style::GOOD),
            (false, true) => ('✗', style::URGENT),
            (false, false) => ('-', style::FAINT),
        };
        // No-break spaces keep each name on one row.
        Span::styled(format!("{mark}{}  ", phrases.get(&signal.signal).replace(' ', "\u{a0}")), look)
    });
    dissent.map(|words| Span::styled(words, style::WARNING)).into_iter().chain(signals).collect()
}

pub(super) fn related(events: &[EventRow], now: Time, phrases: &Phrases) -> Vec<Vec<Span<'static>>> {
    let row = |event: &EventRow| {
        let words = format!(" {} · {}", title(event), event.verdict.kind.name(phrases));
        vec![Span::styled(text::when(event.time, now), style::FAINT), Span::raw(words)]
    };
    events.iter().take(6).map(row).collect()
}

/// Newest first.
pub(super) fn trail(event: &EventRow, now: Time, phrases: &Phrases) -> Vec<Vec<Span<'static>>> {
    let notes = event.handling.trail.iter().rev().map(|note| {
        let stamp = format!("{} {} ", text::when(note.stamp.when, now), note.stamp.who);
        let words = note.text.as_ref().map(|words| format!(" “{words}”")).unwrap_or_default();
        vec![
            Span::styled(stamp, style::FAINT),
            Span::raw(deed(&note.deed, phrases)),
            Span::styled(words, style::STRONG),
        ]
    });
    notes.collect()
}

/// For the clipboard. It will be pasted into terminals too, so each line is made harmless.
pub(super) fn summary(event: &EventRow, alarms: &[AlarmRow], phrases: &Phrases) -> String {
    let verdict = format!("{} {}", event.verdict.kind.name(phrases), confidence(event));
    let mut lines = vec![format!("{} · {}", title(event), verdict.trim()), facts(event, phrases).to_string()];
    let origin = timing::origin(alarms);
    let offset = |alarm| timing::offset(alarm, &alarms[origin]);
    lines.extend(
        alarms.iter().take(COPIED_LINES).map(|alarm| format!("{:>8} {} {}", offset(alarm), alarm.text, alarm.status)),
    );
    if alarms.len() > COPIED_LINES {
        lines.push(phrases.fill("event.more-lines", &[("count", &(alarms.len() - COPIED_LINES))]));
    }
    lines.push(format!("gridtail {}", event.id));
    lines.iter().map(|line| harmless(line)).collect::<Vec<_>>().join("\n")
}
