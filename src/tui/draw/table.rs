//! Lists in columns, and text that scrolls. Only the rows in view are built.

use std::ops::Range;

use ratatui::layout::{Alignment, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Line;

use super::{Canvas, Cursor, Spot, cut_left, cut_top, style, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// As wide as its widest cell, and never cut while a `Text` column can give way.
    Fit,
    /// The same, set to the right.
    Number,
    /// As wide as its widest cell; the widest of these give way first.
    Text,
    /// Like `Text`, and takes any room that is left.
    Fill,
}

pub struct Row<'a> {
    pub cells: Vec<Line<'a>>,
    pub style: Style,
}

impl<'a> Row<'a> {
    pub fn new<C: Into<Line<'a>>>(cells: impl IntoIterator<Item = C>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), style: style::PLAIN }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

pub struct Table<'a> {
    /// What `Input::Click` calls it.
    pub name: &'static str,
    pub columns: &'a [Column],
    /// A phrase key, whose phrase is the headings separated by `|`.
    pub header: Option<&'a str>,
    pub len: usize,
    /// Without one, the first rows show and none is selected.
    pub cursor: Option<&'a Cursor>,
    pub focused: bool,
}

impl Canvas<'_> {
    /// `area` is the inside of a panel: the scroll bar goes on the border to its right.
    pub fn table<'r>(&mut self, mut area: Rect, table: &Table, row: impl Fn(usize) -> Row<'r>) {
        self.spot(area, Spot::List(table.name, None));
        let phrases = self.phrases;
        let header = table.header.filter(|_| area.height > 1).map(|key| Row::new(phrases.get(key).split('|')));
        let header_area = cut_top(&mut area, u16::from(header.is_some()));
        let window = table.cursor.unwrap_or(&Cursor::default()).window(table.len, area.height);
        let rows: Vec<Row> = window.clone().map(row).collect();
        let widths = widths(table.columns, header.iter().chain(&rows), area.width.saturating_sub(1));
        if let Some(header) = header {
            self.row(header_area, table.columns, &widths, header.style(style::FAINT));
        }
        let selected = table.cursor.map(|cursor| cursor.index.min(table.len.saturating_sub(1)));
        for ((index, row), place) in window.clone().zip(rows).zip(area.rows()) {
            let look = row.style;
            self.row(place, table.columns, &widths, row);
            self.spot(place, Spot::List(table.name, Some(index)));
            if selected == Some(index) {
                self.select(place, look, table.focused);
            }
        }
        self.scroll_bar(area, window, table.len);
    }

    /// Marks a row whose first cell was left blank as the selected one.
    pub fn select(&mut self, row: Rect, look: Style, focused: bool) {
        self.line(row, Line::styled(">", style::STRONG));
        if focused && self.focused {
            self.tint(row, style::INVERSE.fg(look.fg.unwrap_or(Color::Reset)));
        }
    }

    /// Lines of text from the cursor on; `Cursor::scroll` moves it.
    pub fn scrolled(&mut self, area: Rect, name: &'static str, cursor: &Cursor, lines: Vec<Line>) {
        let (window, len) = (cursor.window_from(lines.len(), area.height), lines.len());
        self.spot(area, Spot::List(name, None));
        self.lines(area, lines.into_iter().skip(window.start));
        self.scroll_bar(area, window, len);
    }

    fn row(&mut self, mut area: Rect, columns: &[Column], widths: &[u16], row: Row) {
        cut_left(&mut area, 1);
        for ((mut cell, &column), &width) in row.cells.into_iter().zip(columns).zip(widths) {
            cell.style = row.style.patch(cell.style);
            cell.alignment = (column == Column::Number).then_some(Alignment::Right);
            self.line(cut_left(&mut area, width), cell);
            cut_left(&mut area, u16::from(width > 0));
        }
    }

    pub fn scroll_bar(&mut self, area: Rect, window: Range<usize>, len: usize) {
        let height = usize::from(area.height);
        if window.len() >= len || area.is_empty() {
            return;
        }
        let size = (window.len() * height / len).max(1);
        let start = (window.start * (height - size)).div_ceil(len - window.len());
        for y in (area.y..area.bottom()).skip(start).take(size) {
            self.line(Rect::new(area.right(), y, 1, 1), "┃");
        }
    }
}

fn widths<'r>(columns: &[Column], rows: impl Iterator<Item = &'r Row<'r>>, room: u16) -> Vec<u16> {
    let mut widths = vec![0; columns.len()];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(&row.cells) {
            let needs: usize = cell.spans.iter().map(|span| text::width(&span.content)).sum();
            *width = needs.min(usize::from(room)).max(*width);
        }
    }
    let gaps = widths.iter().filter(|&&width| width > 0).count().saturating_sub(1);
    let (needs, room) = (widths.iter().sum::<usize>() + gaps, usize::from(room));
    for _ in room..needs {
        let yielding = widths.iter_mut().zip(columns).filter(|(_, kind)| matches!(kind, Column::Text | Column::Fill));
        if let Some((width, _)) = yielding.max_by_key(|(width, _)| **width) {
            *width = width.saturating_sub(1);
        }
    }
    if let Some(fill) = columns.iter().position(|&column| column == Column::Fill) {
        widths[fill] += room.saturating_sub(needs + usize::from(widths[fill] == 0));
    }
    widths.into_iter().map(|width| width as u16).collect()
}
