//! Pop-ups that ask one question.

mod picker;
mod prompt;

pub use picker::{Choice, Picker};
pub use prompt::Prompt;

use super::draw::Canvas;
use super::keys::{Action, Key};
use super::pane::{Context, Input};

/// What to do with the answer. It holds whatever the question was about, so news that moves the selection while the
/// pop-up is open cannot turn the answer on another event.
type Then<T> = Box<dyn FnOnce(T, &mut Context)>;

pub enum Popup {
    Picker(Picker),
    Prompt(Prompt),
}

impl Popup {
    pub fn is_typing(&self) -> bool {
        match self {
            Self::Picker(picker) => picker.is_typing(),
            Self::Prompt(_) => true,
        }
    }

    /// The choice that this key picks.
    pub fn row_of(&self, key: Key) -> Option<usize> {
        match self {
            Self::Picker(picker) => picker.row_of(key),
            Self::Prompt(_) => None,
        }
    }

    /// Once it is over, says whether it was answered.
    pub fn update(&mut self, input: Input) -> Option<bool> {
        match (self, input) {
            (_, Input::Action(Action::Back)) => Some(false),
            (Self::Picker(picker), _) => picker.update(input).then_some(true),
            (Self::Prompt(prompt), _) => prompt.update(input).then_some(true),
        }
    }

    pub fn finish(self, cx: &mut Context) {
        match self {
            Self::Picker(picker) => picker.finish(cx),
            Self::Prompt(prompt) => prompt.finish(cx),
        }
    }

    pub fn view(&self, canvas: &mut Canvas) {
        match self {
            Self::Picker(picker) => picker.view(canvas),
            Self::Prompt(prompt) => prompt.view(canvas),
        }
    }

    pub fn hint(&self) -> &'static str {
        match self {
            Self::Picker(picker) if picker.is_typing() => "hint.pick-many",
            Self::Picker(_) => "hint.pick",
            Self::Prompt(_) => "hint.prompt",
        }
    }
}
