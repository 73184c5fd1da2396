//! The event's panel. Where rows are few, the diagram moves beside the lines and each kind of evidence gets one row.
//!
//! ```text
//! ┌ 城东变 10kV滨河线 · line fault, reclose failed 99% ──────┐
//! │ 2024-03-05 08:11:02.213 · 124 opened · by the model      │
//! │ +0.000 过流Ⅱ段保护 动作 ■■■   protection ▁╱▔╲▁╱▔╲▁       │
//! │ +0.060 124开关     分闸 ■■    124        ▔▔╲▁╱▔▔╲▁ open  │
//! │ Model  99% line fault, reclose failed                    │
//! │ Rules  ✓protection ✓opening -spring                      │
//! ```

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use super::timing::{self, Timing};
use super::{EventPane, evidence, row};
use crate::engine::api::{AlarmRow, EventDetail};
use crate::tui::alarms;
use crate::tui::draw::{Canvas, Column, Row, Spot, Table, chart, cut_bottom, cut_right, cut_top, style, text};

/// With fewer rows than this, nothing wraps.
const ROOMY: u16 = 14;

pub(super) fn render(pane: &EventPane, area: Rect, canvas: &mut Canvas) {
    let phrases = canvas.phrases;
    let Some(event) = &pane.event else {
        let inside = canvas.panel(area, phrases.get("event"), true);
        return canvas.notice(inside, &canvas.say(if pane.wanted.is_some() { "loading" } else { "event.none" }));
    };
    let verdict = format!(" · {} {}", event.verdict.kind.name(phrases), row::confidence(event));
    let (name, room) = (row::title(event), usize::from(area.width).saturating_sub(text::width(&verdict) + 4));
    let title = text::shorten(&name, room).into_owned() + &verdict;
    let look = if event.is_new() { style::URGENT } else { style::PLAIN };
    let mut inside = canvas.panel(area, Line::styled(title.trim_end(), look), true);
    canvas.spot(area, Spot::List("lines", None));
    let roomy = inside.height >= ROOMY;
    let facts = evidence::facts(event, phrases);
    let facts = if roomy { text::wrap(&facts, inside.width.saturating_sub(2)) } else { vec![facts] };
    canvas.lines(padded(cut_top(&mut inside, facts.len() as u16)), facts);
    let Some(detail) = &pane.detail else { return };

    let len = detail.alarms.len();
    let shown = if pane.replay.is_some() { len.min(pane.cursor.index + 1) } else { len };
    let note = match pane.replay {
        Some(_) => Line::styled(phrases.fill("event.replay", &[("line", &shown), ("count", &len)]), style::WARNING),
        None => Line::styled(phrases.fill("event.lines", &[("count", &len), ("id", &event.id)]), style::FAINT),
    };
    canvas.footnote(area, note);
    let (diagram, gap) = (Timing::new(&detail.alarms, phrases), u16::from(inside.height >= 24));
    if roomy && diagram.height() > 0 {
        cut_top(&mut inside, gap);
        let height = diagram.height().min(inside.height / 3);
        diagram.render(padded(cut_top(&mut inside, height)), shown, canvas);
    }
    cut_top(&mut inside, gap);
    let mut below = below(pane, detail, inside.width.saturating_sub(2), roomy, canvas);
    below.truncate(usize::from(inside.height).saturating_sub(len.min(if roomy { 7 } else { 4 }) + usize::from(gap)));
    inside.height =
        inside.height.min((len + below.len()).min(1000) as u16 + gap + if roomy { 1 } else { diagram.height() });
    canvas.lines(padded(cut_bottom(&mut inside, below.len() as u16)), below);
    cut_bottom(&mut inside, gap);
    if !roomy && inside.width >= 70 && diagram.height() > 0 {
        let width = inside.width * 2 / 5;
        diagram.render(padded(cut_right(&mut inside, width)), shown, canvas);
    }
    lines(pane, detail, inside, shown, roomy, canvas);
}

/// The rows that would show all of it.
pub(super) fn height(pane: &EventPane, width: u16, canvas: &Canvas) -> u16 {
    let Some(detail) = &pane.detail else { return 0 };
    let rows = detail.alarms.len() + below(pane, detail, width.saturating_sub(4), true, canvas).len();
    rows.min(1000) as u16 + Timing::new(&detail.alarms, canvas.phrases).height() + 8
}

fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

fn lines<'d>(pane: &EventPane, detail: &'d EventDetail, area: Rect, len: usize, roomy: bool, canvas: &mut Canvas) {
    let heaviest = detail.weights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let origin = timing::origin(&detail.alarms);
    // The title names the equipment, and it is the end of a line that says what happened.
    let widest = |part: &dyn Fn(&AlarmRow) -> usize| detail.alarms.iter().map(part).max().unwrap_or(0);
    let (bar, offset) = (if roomy { 6 } else { 3 }, |alarm: &AlarmRow| timing::offset(alarm, &detail.alarms[origin]));
    let others =
        widest(&|alarm| offset(alarm).len()) + widest(&|alarm| text::width(&alarm.status)).clamp(5, 20) + bar + 4;
    let room = usize::from(area.width).saturating_sub(others + if pane.picked.is_empty() { 0 } else { 4 });
    let is_tight = widest(&|alarm| text::width(&alarm.text)) > room;
    let brief = |signal: &'d str| match signal.strip_prefix(&detail.row.equipment).map(str::trim) {
        Some(rest) if is_tight && !rest.is_empty() => rest,
        _ => signal,
    };
    let columns = &[Column::Fit, Column::Number, Column::Text, Column::Text, Column::Fit];
    let header = roomy.then_some("event.columns");
    let table = Table { name: "lines", columns, header, len, cursor: Some(&pane.cursor), focused: true };
    canvas.table(area, &table, |index| {
        let (alarm, weight) = (&detail.alarms[index], detail.weights.get(index).copied().unwrap_or(0.0));
        Row::new([
            Line::styled(if pane.picked.contains(&index) { "[x]" } else { "" }, style::STRONG),
            Line::styled(offset(alarm), style::FAINT),
            Line::raw(text::shorten(brief(&alarm.text), room)),
            Line::styled(&alarm.status, style::STRONG),
            Line::styled(chart::bar(weight / heaviest, bar), style::ACCENT),
        ])
        .style(alarms::look(alarm))
    });
}

/// The evidence and the trail, each under its label.
fn below(pane: &EventPane, detail: &EventDetail, width: u16, roomy: bool, canvas: &Canvas) -> Vec<Line<'static>> {
    let (phrases, event) = (canvas.phrases, &detail.row);
    let likeliest = evidence::likeliest(event, roomy, phrases);
    let sections = [
        ("event.model", if roomy { likeliest } else { vec![likeliest.concat()] }),
        ("event.rules", vec![evidence::rules(detail, phrases)]),
        ("event.related", evidence::related(&pane.related, canvas.watch.now, phrases)),
        ("event.trail", evidence::trail(event, canvas.watch.now, phrases)),
    ];
    let margin = sections.iter().map(|(key, _)| text::width(phrases.get(key))).max().unwrap_or(0) + 2;
    let mut lines = Vec::new();
    for (key, rows) in sections {
        let rows = rows.into_iter().filter(|spans| !spans.is_empty()).map(Line::from);
        let wrapped = |line| if roomy { text::wrap(&line, width.saturating_sub(margin as u16)) } else { vec![line] };
        for (index, mut line) in rows.flat_map(wrapped).enumerate() {
            let label = if index == 0 { phrases.get(key) } else { "" };
            line.spans.insert(0, Span::styled(text::pad(label, margin), style::FAINT));
            lines.push(line);
        }
    }
    lines
}
