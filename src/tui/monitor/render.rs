//! The Monitor's layout.
//!
//! ```text
//! narrow        wide
//! ┌ Events ─┐   ┌ Events ────┐┌ the event ─┐
//! ┌ event ──┐   ┌ Still out ─┐│            │
//! ┌ Alarms ─┐   ┌ Alarms ────┐┌ its push ──┐
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Monitor;
use crate::tui::draw::{Canvas, cut_bottom, cut_right, cut_top, style};
use crate::tui::event;
use crate::tui::keys::Screen;
use crate::tui::pane::PaneId;

const WIDE: u16 = 140;

pub(super) fn render(monitor: &Monitor, mut area: Rect, canvas: &mut Canvas) {
    let filtering = monitor.typing || !monitor.filter.text().is_empty();
    if filtering {
        canvas.field(cut_bottom(&mut area, 1), " / ", &monitor.filter, &canvas.say("monitor.filter"), monitor.typing);
    }
    let (width, height) = (area.width, area.height);
    if width >= WIDE {
        canvas.inset(PaneId::Event, cut_right(&mut area, width * 12 / 25));
        events(monitor, cut_top(&mut area, height * 2 / 5), canvas);
        let still_out = canvas.watch.still_out.iter().map(|out| 1 + out.related.len()).sum::<usize>();
        if still_out > 0 && height >= 30 {
            let rows = still_out.min(usize::from(height) / 6) as u16;
            canvas.inset(PaneId::Screen(Screen::StillOut), cut_top(&mut area, rows + 2));
        }
    } else if height < 12 {
        return if monitor.in_alarms { alarms(monitor, area, canvas) } else { events(monitor, area, canvas) };
    } else {
        let (list, event) = if height < 32 { (height / 3, height * 9 / 20) } else { (height / 4, height * 11 / 20) };
        events(monitor, cut_top(&mut area, list), canvas);
        // Where rows are few, the stream gets the event's while it is being read.
        if monitor.selected.is_some() && (height >= 36 || !(monitor.in_alarms || filtering)) {
            canvas.inset(PaneId::Event, cut_top(&mut area, event));
        }
    }
    alarms(monitor, area, canvas);
}

fn events(monitor: &Monitor, area: Rect, canvas: &mut Canvas) {
    let (watch, len) = (canvas.watch, monitor.shown.len());
    let inside = canvas.panel(area, canvas.phrases.get("events"), !monitor.in_alarms);
    event::list(inside, len, |row| &watch.events[monitor.shown[row]], &monitor.cursor, !monitor.in_alarms, canvas);
    if len > 0 {
        canvas.footnote(area, Line::styled(format!("{}/{len}", monitor.cursor.index + 1), style::FAINT));
    } else {
        canvas.notice(inside, &canvas.say(nothing(monitor, canvas, "monitor.no-events")));
    }
}

fn alarms(monitor: &Monitor, area: Rect, canvas: &mut Canvas) {
    let mut title = Line::raw(canvas.phrases.get("alarms"));
    if let Some(arrived) = monitor.paused {
        let count = monitor.stream.arrived.saturating_sub(arrived);
        let paused = canvas.phrases.fill("monitor.paused", &[("count", &count)]);
        title.push_span(Span::styled(format!(" · {}", canvas.keys.fill(&paused)), style::WARNING));
    }
    title.extend(monitor.alarms.remarks(canvas));
    let inside = canvas.panel(area, title, monitor.in_alarms);
    monitor.alarms.view(inside, monitor.in_alarms, canvas);
    if monitor.alarms.entries.is_empty() {
        canvas.notice(inside, &canvas.say(nothing(monitor, canvas, "monitor.no-alarms")));
    }
}

/// Why a list is empty.
fn nothing(monitor: &Monitor, canvas: &Canvas, usual: &'static str) -> &'static str {
    match () {
        () if canvas.watch.is_loading() => "loading",
        () if !monitor.alarms.needles.is_empty() => "monitor.no-match",
        () if canvas.watch.follows_nothing() && usual == "monitor.no-events" => "monitor.no-source",
        () if canvas.watch.status.alarms == 0 && canvas.watch.status.unparsed > 0 => "monitor.unreadable",
        () => usual,
    }
}
