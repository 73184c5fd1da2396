//! The surface that panels draw on. All text passes through `line`, which makes it harmless and cuts it to fit.

use std::borrow::Cow;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Alignment, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use super::{ascii, style, text};
use crate::config::Theme;
use crate::text::{Phrases, harmless};
use crate::tui::keys::{Action, Keymap};
use crate::tui::pane::PaneId;
use crate::tui::watch::Watch;

pub const HEADER_ROWS: u16 = 2;

/// What a click or the wheel at some place means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Key(Action),
    /// A named list, and the row of it if there is one there.
    List(&'static str, Option<usize>),
}

/// A finished picture of the screen.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub cells: Buffer,
    pub caret: Option<Position>,
    spots: Vec<(Rect, PaneId, Spot)>,
}

impl Frame {
    pub fn spot_at(&self, position: Position) -> Option<(PaneId, Spot)> {
        self.spots.iter().rev().find(|(area, ..)| area.contains(position)).map(|&(_, pane, spot)| (pane, spot))
    }

    /// The characters of each row, as a terminal would show them.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        self.cells.content.chunks(usize::from(self.cells.area.width.max(1))).map(|cells| {
            let (mut row, mut x) = (String::new(), 0);
            while let Some(cell) = cells.get(x) {
                row += cell.symbol();
                x += usize::from(cell.cell_width().max(1));
            }
            row
        })
    }
}

pub struct Canvas<'a> {
    pub phrases: &'a Phrases,
    pub keys: &'a Keymap,
    pub watch: &'a Watch,
    /// Whether the pane being drawn has the keyboard.
    pub focused: bool,
    /// Whether it is being drawn inside another's layout.
    pub is_inset: bool,
    /// The pane being drawn, which hears of clicks on its spots.
    pub(in crate::tui) pane: PaneId,
    pub(in crate::tui) insets: Vec<(PaneId, Rect)>,
    frame: Frame,
}

impl<'a> Canvas<'a> {
    pub fn new(area: Rect, phrases: &'a Phrases, keys: &'a Keymap, watch: &'a Watch) -> Self {
        let frame = Frame { cells: Buffer::empty(area), ..Frame::default() };
        Self { phrases, keys, watch, focused: true, is_inset: false, pane: PaneId::Frame, insets: Vec::new(), frame }
    }

    pub fn area(&self) -> Rect {
        self.frame.cells.area
    }

    /// A phrase, with each `{action-id}` in it replaced by that action's key.
    pub fn say(&self, key: &'a str) -> Cow<'a, str> {
        self.keys.fill(self.phrases.get(key))
    }

    /// Draws on the first row of `area`, ending in `…` if the line is too long.
    pub fn line<'l>(&mut self, area: Rect, line: impl Into<Line<'l>>) {
        let (area, mut line) = (area.intersection(self.area()), line.into());
        if area.is_empty() {
            return;
        }
        for span in &mut line.spans {
            if let Cow::Owned(plain) = harmless(&span.content) {
                span.content = plain.into();
            }
        }
        let width = line.spans.iter().map(|span| text::width(&span.content)).sum::<usize>();
        let spare = usize::from(area.width).checked_sub(width).map(|spare| spare as u16);
        let mut x = match line.alignment {
            Some(Alignment::Right) => area.x + spare.unwrap_or(0),
            Some(Alignment::Center) => area.x + spare.unwrap_or(0) / 2,
            _ => area.x,
        };
        let end = area.right() - u16::from(spare.is_none());
        for span in &line.spans {
            let (look, room) = (line.style.patch(span.style), usize::from(end - x));
            x = self.frame.cells.set_stringn(x, area.y, &span.content, room, look).0;
            if text::width(&span.content) > room {
                self.frame.cells.set_stringn(x, area.y, "…", 1, look);
                break;
            }
        }
    }

    /// Draws as many lines as fit, from the top.
    pub fn lines<'l>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'l>>) {
        area.rows().zip(lines).for_each(|(row, line)| self.line(row, line));
    }

    /// Draws a titled border and gives the area inside it.
    pub fn panel<'l>(&mut self, area: Rect, title: impl Into<Line<'l>>, focused: bool) -> Rect {
        let area = area.intersection(self.area());
        let (border, heading) =
            if focused && self.focused { (style::ACCENT, style::HEADING) } else { (style::FAINT, style::STRONG) };
        Block::bordered().border_type(BorderType::Plain).border_style(border).render(area, &mut self.frame.cells);
        let title: Line = title.into();
        let look = heading.patch(title.style);
        self.on_border(area, title.style(look));
        area.inner(Margin::new(1, 1))
    }

    /// A remark at the right of a panel's lower border, such as a count.
    pub fn footnote<'l>(&mut self, panel: Rect, note: impl Into<Line<'l>>) {
        let mut panel = panel;
        self.on_border(cut_bottom(&mut panel, 1), note.into().right_aligned());
    }

    fn on_border(&mut self, row: Rect, mut line: Line) {
        if line.width() > 0 {
            line.spans.insert(0, Span::raw(" "));
            line.spans.push(Span::raw(" "));
            line.style = Style::reset().patch(line.style);
            self.line(row.inner(Margin::new(1, 0)), line);
        }
    }

    /// A panel over the middle of the screen, with this much room inside if it can have it. It leaves the header in
    /// view, since a new fault must show even now.
    pub fn popup<'l>(&mut self, width: u16, height: u16, title: impl Into<Line<'l>>) -> Rect {
        let mut screen = self.area();
        cut_top(&mut screen, HEADER_ROWS);
        let (width, height) = (width.saturating_add(4).min(screen.width), height.saturating_add(2).min(screen.height));
        let area = Rect::new((screen.width - width) / 2, screen.y + (screen.height - height) / 2, width, height);
        self.frame.spots.clear();
        self.spot(screen, Spot::Key(Action::Back));
        self.spot(area, Spot::List("popup", None));
        self.frame.caret = None;
        self.clear(area);
        if area.bottom() == screen.bottom() {
            // Half a footer reads worse than none.
            self.clear(cut_bottom(&mut screen, 1));
        }
        self.panel(area, title, true).inner(Margin::new(1, 0))
    }

    /// Blanks an area, and any wide character that reaches into it from the left.
    pub fn clear(&mut self, area: Rect) {
        for position in area.intersection(self.area()).positions() {
            self.frame.cells[position].reset();
            if position.x == area.x && area.x > 0 && self.frame.cells[(area.x - 1, position.y)].cell_width() > 1 {
                self.frame.cells[(area.x - 1, position.y)].set_symbol(" ");
            }
        }
    }

    /// What an empty panel says: wrapped, and in the middle.
    pub fn notice(&mut self, mut area: Rect, notice: &str) {
        let width = area.width.saturating_sub(2);
        let lines: Vec<_> = notice.lines().flat_map(|line| text::wrap(&Line::raw(line), width)).collect();
        let above = area.height.saturating_sub(lines.len() as u16) / 2;
        cut_top(&mut area, above);
        self.lines(area, lines.into_iter().map(|line| line.centered().style(style::FAINT)));
    }

    /// Restyles what is already drawn.
    pub fn tint(&mut self, area: Rect, look: Style) {
        self.frame.cells.set_style(area, look);
    }

    /// Makes an area answer to the mouse. Later spots lie over earlier ones.
    pub fn spot(&mut self, area: Rect, spot: Spot) {
        self.frame.spots.push((area, self.pane, spot));
    }

    /// Leaves an area for another pane to fill. `PaneId::Event` shows the event that this pane has selected.
    pub fn inset(&mut self, pane: PaneId, area: Rect) {
        self.insets.push((pane, area));
    }

    /// Puts the terminal's own cursor here, which is where an input method shows its candidates.
    pub(super) fn caret(&mut self, position: Position) {
        if self.focused && self.area().contains(position) {
            self.frame.caret = Some(position);
        }
    }

    pub fn finish(&mut self, theme: Theme, ascii: bool) -> Frame {
        for cell in &mut self.frame.cells.content {
            cell.fg = style::themed(cell.fg, theme);
            if ascii && !cell.symbol().is_ascii() && cell.cell_width() == 1 {
                cell.set_char(cell.symbol().chars().next().map_or(' ', ascii::stand_in));
            }
        }
        std::mem::take(&mut self.frame)
    }
}

/// Takes up to `rows` off the top of `area`, and gives them.
pub fn cut_top(area: &mut Rect, rows: u16) -> Rect {
    let cut = Rect { height: rows.min(area.height), ..*area };
    *area = Rect { y: cut.bottom(), height: area.height - cut.height, ..*area };
    cut
}

pub fn cut_bottom(area: &mut Rect, rows: u16) -> Rect {
    let kept = cut_top(area, area.height.saturating_sub(rows));
    std::mem::replace(area, kept)
}

pub fn cut_left(area: &mut Rect, columns: u16) -> Rect {
    let cut = Rect { width: columns.min(area.width), ..*area };
    *area = Rect { x: cut.right(), width: area.width - cut.width, ..*area };
    cut
}

pub fn cut_right(area: &mut Rect, columns: u16) -> Rect {
    let kept = cut_left(area, area.width.saturating_sub(columns));
    std::mem::replace(area, kept)
}
