//! ```text
//! ┌ 城东变 ──────────────────────────────────────────────────────┐
//! │station · live                                                │
//! │━━ 10kVⅠ段母线 ━━━━━━━━━━━━━━━━                               │
//! │ ├─■ 101开关 ─ #1主变                                         │
//! │ └─● 1241刀闸 ─□ 124开关 open ─ 10kV滨河线 off  03-05 08:11   │
//! └──────────────────────────────────────── ■ closed  □ open ────┘
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Grid;
use crate::graph::view::{Place, Row, Shape};
use crate::graph::{Kind, SwitchState};
use crate::text::Phrases;
use crate::tui::draw::{self, Canvas, Column, Table, chart, cut_bottom, cut_top, style, text};

const BAR_CELLS: usize = 12;
const BUS_CELLS: usize = 36;

pub fn render(grid: &Grid, area: Rect, canvas: &mut Canvas) {
    let Some(page) = &grid.page else {
        canvas.panel(area, "", canvas.focused);
        return;
    };
    let phrases = canvas.phrases;
    let title = match grid.place {
        Place::WeakPoints(Some(since)) => {
            format!("{} · {}", page.title, text::lasted(canvas.watch.now.millis - since, phrases))
        }
        _ => page.title.clone(),
    };
    let mut inside = canvas.panel(area, title, canvas.focused);
    if page.rows.iter().any(|row| !row.switches.is_empty()) {
        canvas.footnote(area, canvas.say("grid.legend"));
    }
    if !page.facts.is_empty() {
        let facts = text::wrap(&Line::styled(page.facts.join(" · "), style::FAINT), inside.width);
        let height = inside.height / 3;
        canvas.lines(cut_top(&mut inside, height.min(facts.len() as u16)), facts);
    }
    if page.rows.is_empty() {
        return canvas
            .notice(inside, &canvas.say(if grid.place == Place::Stations { "grid.empty" } else { "grid.nothing" }));
    }
    let line = |at: usize| line(&page.rows[at], page.rows.get(at + 1), phrases);
    // Advice must be read to its end, so a row too long for the list is also written out in full.
    let selected = line(grid.cursor.index.min(page.rows.len() - 1));
    if selected.width() + 2 > usize::from(inside.width) {
        let whole = text::wrap(&selected, inside.width);
        let height = (inside.height / 2).min(whole.len() as u16 + 1);
        let mut below = cut_bottom(&mut inside, height);
        canvas.line(cut_top(&mut below, 1), Line::styled("─".repeat(inside.width.into()), style::FAINT));
        canvas.lines(below, whole);
    }
    let (len, cursor) = (page.rows.len(), Some(&grid.cursor));
    let table = Table { name: "page", columns: &[Column::Fill], header: None, len, cursor, focused: canvas.focused };
    let noted = |row: &&Row| !row.note.is_empty();
    let aligned = page.rows.iter().filter(noted).map(|row| self::line(row, None, phrases).width()).max().unwrap_or(0);
    let longest_note = page.rows.iter().map(|row| text::width(&row.note)).max().unwrap_or(0);
    let aligned = aligned.min(usize::from(inside.width).saturating_sub(longest_note + 3));
    canvas.table(inside, &table, |at| {
        let mut line = line(at);
        let gap = " ".repeat(aligned.saturating_sub(line.width()) + 2);
        line.extend(
            Some(&page.rows[at].note)
                .filter(|note| !note.is_empty())
                .map(|note| Span::styled(gap + note, style::FAINT)),
        );
        draw::Row::new([line])
    });
}

fn line<'a>(row: &'a Row, next: Option<&Row>, phrases: &'a Phrases) -> Line<'a> {
    let wire = |text: &'static str| Span::styled(text, style::FAINT);
    let look = if row.dead { style::FAULT } else { style::PLAIN };
    let mut line = Line::from(match row.shape {
        Shape::Heading => return Line::styled(row.text.as_str(), style::HEADING),
        Shape::Bus => Span::styled("━━ ", look),
        Shape::Bay if next.is_some_and(|next| next.shape == Shape::Bay) => wire(" ├─"),
        Shape::Bay => wire(" └─"),
        Shape::Bar(share) => Span::styled(format!(" {} ", chart::bar(share, BAR_CELLS)), style::WARNING),
        Shape::Plain => Span::raw(" "),
    });
    for (index, (name, kind, state)) in row.switches.iter().enumerate() {
        line.extend((index > 0).then(|| wire(" ─")));
        line.extend(switch(name, *kind, *state, phrases));
    }
    if row.shape == Shape::Bay && !row.text.is_empty() {
        line.push_span(wire(if row.switches.is_empty() { " " } else { " ─ " }));
    }
    line.push_span(Span::styled(
        row.text.as_str(),
        if row.shape == Shape::Bus { look.patch(style::STRONG) } else { look },
    ));
    line.extend(row.dead.then(|| Span::styled(format!(" {}", phrases.get("grid.dead")), style::URGENT)));
    if row.shape == Shape::Bus {
        line.push_span(Span::styled(format!(" {}", "━".repeat(BUS_CELLS.saturating_sub(line.width()))), look));
    }
    line
}

/// Any state but the usual one is also said in words.
fn switch<'a>(name: &'a str, kind: Kind, state: Option<SwitchState>, phrases: &Phrases) -> Vec<Span<'a>> {
    let (closed, open) = if kind.switches_load() { ("■ ", "□ ") } else { ("● ", "○ ") };
    let Some(state) = state else { return vec![Span::styled("? ", style::FAINT), name.into()] };
    let symbol = match (state.unsure, state.open) {
        (true, _) => Span::styled("? ", style::WARNING),
        (_, true) => Span::styled(open, style::WARNING),
        _ => Span::styled(closed, style::GOOD),
    };
    let unusual = state.unsure || kind.switches_load() && state.open || kind == Kind::EarthSwitch && !state.open;
    let words = unusual.then(|| state.phrase()).into_iter().chain(state.tagged.then_some("grid.tagged"));
    [symbol, name.into()]
        .into_iter()
        .chain(words.map(|key| Span::styled(format!(" {}", phrases.get(key)), style::WARNING)))
        .collect()
}
