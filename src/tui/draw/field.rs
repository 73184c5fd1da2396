//! One line of text being typed.

use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use tui_input::{Input, InputRequest};
use unicode_segmentation::UnicodeSegmentation;

use super::{Canvas, cut_left, style, text};
use crate::text::harmless;

/// Characters. A whole log pasted by mistake stops here.
const LONGEST: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Key(InputRequest),
    Paste(String),
}

#[derive(Clone, Debug, Default)]
pub struct Field(Input);

impl Field {
    /// With the caret at the end.
    pub fn new(text: &str) -> Self {
        Self(Input::new(harmless(text).into_owned()))
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    /// Says whether the text changed.
    pub fn edit(&mut self, edit: &Edit) -> bool {
        let room = LONGEST.saturating_sub(self.text().chars().count());
        let mut apply = |request| self.0.handle(request).is_some_and(|changed| changed.value);
        match edit {
            Edit::Key(InputRequest::InsertChar(_)) if room == 0 => false,
            Edit::Key(request) => apply(*request),
            Edit::Paste(pasted) => {
                let pasted = harmless(pasted.trim());
                pasted.chars().take(room).filter(|&c| apply(InputRequest::InsertChar(c))).count() > 0
            }
        }
    }
}

impl Canvas<'_> {
    /// Draws `prompt` and the text, or `hint` if there is none. While `typing`, the terminal's cursor is at the caret.
    pub fn field(&mut self, mut area: Rect, prompt: &str, field: &Field, hint: &str, typing: bool) {
        self.line(cut_left(&mut area, text::width(prompt) as u16), Line::styled(prompt, style::KEY));
        if area.is_empty() {
            return;
        }
        let (mut shown, mut caret) = (field.text(), field.0.visual_cursor());
        for grapheme in field.text().graphemes(true) {
            // Two cells are kept for the caret and the `…` after it.
            if caret + 2 <= usize::from(area.width) || caret == 0 {
                break;
            }
            shown = &shown[grapheme.len()..];
            caret = caret.saturating_sub(text::width(grapheme));
        }
        self.line(area, if field.text().is_empty() { Line::styled(hint, style::FAINT) } else { Line::raw(shown) });
        if typing {
            self.caret(Position::new(area.x + caret as u16, area.y));
        }
    }
}
