//! Every key, from the key table, with those that apply just now first; and what the marks mean.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::draw::{Canvas, Cursor, style, text};
use crate::tui::keys::Scope;
use crate::tui::state::State;

const KEY_CELLS: usize = 20;

pub(super) fn render(state: &State, cursor: &Cursor, canvas: &mut Canvas) {
    let (phrases, mut scopes) = (&state.phrases, state.scopes());
    scopes.sort_by_key(|&scope| scope != Scope::Event);
    let mut sections: Vec<_> = state.keys.bindings.chunk_by(|a, b| a.scope == b.scope).collect();
    sections.sort_by_key(|section| scopes.iter().position(|&scope| scope == section[0].scope).unwrap_or(usize::MAX));
    let row = |key: &str, help| Line::from(vec![Span::styled(text::pad(key, KEY_CELLS), style::KEY), Span::raw(help)]);
    let mut lines = Vec::new();
    for section in sections {
        lines.push(Line::styled(phrases.get(section[0].section), style::STRONG));
        lines.extend(section.iter().map(|binding| row(&format!(" {}", binding.label()), binding.help(phrases))));
        lines.push(Line::default());
    }
    lines.push(Line::styled(phrases.get("legend"), style::STRONG));
    let marks = phrases.get("legend.marks").lines().filter_map(|mark| mark.split_once('|'));
    lines.extend(marks.map(|(mark, meaning)| row(&format!(" {mark}"), meaning)));
    let width = lines.iter().map(Line::width).max().unwrap_or(0);
    let height = canvas.area().height.saturating_sub(6).max(3).min(lines.len() as u16);
    let area = canvas.popup(width as u16, height, phrases.get("keys"));
    canvas.scrolled(Rect { width: area.width + 1, ..area }, "help", cursor, lines);
}
