//! The bytes that turn one frame into the next.
//!
//! ratatui's backend moves the cursor after every wide character, which triples the cost of Chinese text, and writes
//! even when nothing changed.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::style::{Color, Modifier};

use crate::tui::draw::Frame;

const ATTRIBUTES: [(Modifier, &str); 3] =
    [(Modifier::BOLD, ";1"), (Modifier::UNDERLINED, ";4"), (Modifier::REVERSED, ";7")];

/// Empty when the frames are the same.
pub(super) fn changes(old: &Frame, new: &Frame) -> String {
    let mut out = String::new();
    let blank = (old.cells.area != new.cells.area).then(|| Buffer::empty(new.cells.area));
    if blank.is_some() {
        out += "\x1b[0m\x1b[2J";
    }
    let (mut cursor, mut pen) = (None, &Cell::EMPTY);
    for (x, y, cell) in blank.as_ref().unwrap_or(&old.cells).diff(&new.cells) {
        let _ = match cursor {
            Some(at) if at == (x, y) => Ok(()),
            Some((_, row)) if row == y => write!(out, "\x1b[{}G", x + 1),
            _ => write!(out, "\x1b[{};{}H", y + 1, x + 1),
        };
        if (cell.fg, cell.modifier) != (pen.fg, pen.modifier) {
            set_pen(&mut out, cell);
            pen = cell;
        }
        out += cell.symbol();
        cursor = Some((x + cell.cell_width(), y));
    }
    if (pen.fg, pen.modifier) != (Color::Reset, Modifier::empty()) {
        out += "\x1b[0m";
    }
    if out.is_empty() && old.caret == new.caret {
        return out;
    }
    if old.caret.is_some() {
        out.insert_str(0, "\x1b[?25l");
    }
    if let Some(caret) = new.caret {
        let _ = write!(out, "\x1b[{};{}H\x1b[?25h", caret.y + 1, caret.x + 1);
    }
    out
}

fn set_pen(out: &mut String, cell: &Cell) {
    *out += "\x1b[0";
    out.extend(ATTRIBUTES.iter().filter(|(attribute, _)| cell.modifier.contains(*attribute)).map(|(_, code)| *code));
    if let Color::Indexed(colour) = cell.fg {
        let _ = write!(out, ";38;5;{colour}");
    }
    out.push('m');
}
