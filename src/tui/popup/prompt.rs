//! Asks for one line of text.

use super::Then;
use crate::tui::draw::{Canvas, Field, text};
use crate::tui::keys::Action;
use crate::tui::pane::{Context, Input};

pub struct Prompt {
    title: String,
    field: Field,
    then: Then<String>,
}

impl Prompt {
    pub fn new(title: String, text: &str, then: Then<String>) -> Self {
        Self { title, field: Field::new(text), then }
    }

    /// Says whether it has been answered.
    pub(super) fn update(&mut self, input: Input) -> bool {
        if let Input::Edit(edit) = input {
            self.field.edit(edit);
        }
        matches!(input, Input::Action(Action::Enter))
    }

    pub(super) fn finish(self, cx: &mut Context) {
        (self.then)(self.field.text().trim().to_owned(), cx);
    }

    pub(super) fn view(&self, canvas: &mut Canvas) {
        let area = canvas.popup(text::width(&self.title).clamp(60, 120) as u16, 1, &*self.title);
        canvas.field(area, "> ", &self.field, "", true);
    }
}
