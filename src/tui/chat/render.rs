//! ```text
//! ┌ Chat ──────────────────────────────────┐
//! │> 今年哪条线路跳闸最多                  │
//! │最多的是城东变 10kV滨河线，7 起。       │
//! │ 城东变 10kV滨河线  7  58% ■■■■■■■■■■   │
//! │ 北郊变 10kV北苑线  5  42% ■■■■■■■      │
//! │> _                                     │
//! └────────────────────────────────────────┘
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::Chat;
use crate::chat::{self, Answer, Shape};
use crate::tui::draw::{Canvas, Column, Row, Spot, Table, chart, cut_bottom, style, text};
use crate::tui::event::type_name;

const BAR_CELLS: usize = 12;

pub fn render(chat: &Chat, area: Rect, canvas: &mut Canvas) {
    let (phrases, focused) = (canvas.phrases, canvas.focused);
    let mut inside = canvas.panel(area, phrases.get("chat.title"), true);
    canvas.spot(inside, Spot::List("transcript", None));
    canvas.field(cut_bottom(&mut inside, 1), "> ", &chat.field, phrases.get("chat.hint"), focused && !chat.in_rows);
    if chat.completions.len() > 1 {
        let names = chat.completions.iter().enumerate().map(|(index, (_, name))| {
            Span::styled(format!(" {name} "), if index == 0 { style::INVERSE } else { style::FAINT })
        });
        canvas.line(cut_bottom(&mut inside, 1), Line::from_iter(names));
    }
    if chat.exchanges.is_empty() {
        return canvas.notice(inside, phrases.get("chat.empty"));
    }
    let (lines, latest_at) = transcript(chat, inside.width, canvas);
    if let Some(answer) = chat.latest().filter(|_| chat.choices() > 0) {
        // The words come first, but the rows always get a share, and more while they have the keys.
        let height = usize::from(inside.height);
        let least = if chat.in_rows { height * 2 / 3 } else { height / 3 };
        let wanted = chat.choices() + usize::from(has_header(answer));
        let rows = wanted.min(height.saturating_sub(lines.len() - latest_at).max(least));
        table(chat, answer, cut_bottom(&mut inside, rows as u16), canvas);
        if chat.choices() > rows.saturating_sub(usize::from(has_header(answer))) {
            canvas.footnote(area, format!("{}/{}", chat.cursor.index + 1, answer.total.max(chat.choices())));
        }
    }
    let last_top = lines.len().saturating_sub(inside.height.into());
    let anchor = latest_at.min(last_top);
    let top = anchor.saturating_add_signed(chat.scroll.get()).min(last_top);
    chat.scroll.set(top as isize - anchor as isize);
    canvas.scroll_bar(inside, top..lines.len().min(top + usize::from(inside.height)), lines.len());
    // A short transcript sits down by its rows and the field.
    let inside = cut_bottom(&mut inside, lines.len().min(u16::MAX.into()) as u16);
    canvas.lines(inside, lines.into_iter().skip(top));
}

/// Its lines, and the index of the first that belongs to the latest question.
fn transcript(chat: &Chat, width: u16, canvas: &Canvas) -> (Vec<Line<'static>>, usize) {
    let (mut lines, mut latest_at) = (Vec::new(), 0);
    for exchange in &chat.exchanges {
        latest_at = lines.len();
        let mut add = |words: &str, look| {
            lines.extend(words.lines().flat_map(|line| text::wrap(&Line::from(Span::styled(line, look)), width)));
        };
        add(&format!("> {}", exchange.question), style::HEADING);
        let Some(answer) = &exchange.answer else {
            add(canvas.phrases.get("chat.waiting"), style::FAINT);
            continue;
        };
        add(&answer.text, if answer.intent.is_some() { style::PLAIN } else { style::WARNING });
        // A step is too long for a row, and must not be cut.
        for (row, number) in answer.rows.iter().zip(1..).filter(|_| answer.shape == Shape::Steps) {
            add(&format!("{number}. {}", row.name), style::PLAIN);
        }
        answer.notes.iter().for_each(|note| add(note, style::ACCENT));
    }
    (lines, latest_at)
}

fn has_header(answer: &Answer) -> bool {
    answer.shape == Shape::Table && answer.suggestions.is_empty()
}

fn table(chat: &Chat, answer: &Answer, area: Rect, canvas: &mut Canvas) {
    let (cells, phrases) = (answer.headings.len(), canvas.phrases);
    let columns = match answer.shape {
        _ if !answer.suggestions.is_empty() => vec![Column::Fill],
        Shape::Bars => [Column::Text]
            .into_iter()
            .chain(vec![Column::Number; cells.saturating_sub(1)])
            .chain([Column::Fit])
            .collect(),
        Shape::Path => vec![Column::Fit, Column::Text, Column::Text, Column::Text],
        Shape::Table | Shape::Steps => {
            let keys = answer.rows.iter().take(1).flat_map(|row| &row.cells);
            keys.map(|(key, _)| if key == "time" { Column::Fit } else { Column::Text }).collect()
        }
    };
    let (header, most) = (answer.headings.join("|"), answer.rows.iter().map(chat::Row::count).max().unwrap_or(0));
    let table = Table {
        name: "rows",
        columns: &columns,
        header: has_header(answer).then_some(&header),
        len: chat.choices(),
        cursor: Some(&chat.cursor),
        focused: chat.in_rows && canvas.focused,
    };
    canvas.table(area, &table, |index| {
        let Some(row) = answer.rows.get(index) else {
            return Row::new(answer.suggestions.get(index).map(String::as_str));
        };
        let mut cells: Vec<Line> = row.cells.iter().map(|(_, text)| Line::raw(text.as_str())).collect();
        if let Some(kind) =
            row.fields.get("type").and_then(|kind| kind.as_str()).filter(|_| answer.shape == Shape::Table)
        {
            // The pane is narrow: an event gives up its seconds, and its type goes by its short name.
            for (cell, (key, text)) in cells.iter_mut().zip(&row.cells) {
                match key.as_str() {
                    "time" => *cell = Line::raw(text.rsplit_once(':').map_or(text.as_str(), |(minute, _)| minute)),
                    "type" => *cell = Line::raw(type_name(&kind.into(), area.width, phrases).to_owned()),
                    _ => {}
                }
            }
        }
        match answer.shape {
            Shape::Bars => {
                cells.push(Line::styled(chart::bar(row.count() as f32 / most.max(1) as f32, BAR_CELLS), style::ACCENT))
            }
            Shape::Path => {
                // The symbol says what kind it is.
                cells.retain({
                    let mut keys = row.cells.iter();
                    move |_| keys.next().is_some_and(|(key, _)| key != "kind")
                });
                cells.insert(0, Line::styled(symbol(row), style::ACCENT));
            }
            Shape::Table | Shape::Steps => {}
        }
        Row::new(cells)
    });
}

/// A path runs down the page, as on a single-line diagram.
fn symbol(row: &chat::Row) -> &'static str {
    let field = |key: &str| row.fields.get(key).and_then(|value| value.as_str());
    match field("kind").unwrap_or_default() {
        _ if field("state") == Some("open") => " □ ",
        "source" | "generator" | "injection" => "(~)",
        "bus" => "━┿━",
        "transformer" | "station-transformer" => "(8)",
        "breaker" | "load-switch" => " ■ ",
        "disconnector" => " ┼ ",
        "load" => " ▼ ",
        _ => " │ ",
    }
}
