//! A place in a list, and the part of the list that is in view.

use std::cell::Cell;
use std::ops::Range;

use crate::tui::keys::Action;

#[derive(Clone, Debug, Default)]
pub struct Cursor {
    pub index: usize,
    // Only drawing knows how many rows fit, so it leaves these for the next key and the next frame.
    top: Cell<usize>,
    page: Cell<usize>,
    last_top: Cell<usize>,
    centring: Cell<bool>,
}

impl Cursor {
    /// On that row, with as much as possible of what follows it in view.
    pub fn at(index: usize) -> Self {
        Self { index, top: index.into(), ..Self::default() }
    }

    /// Moves through a list of `len` rows, and says whether the action was a movement.
    pub fn step(&mut self, action: Action, len: usize) -> bool {
        let (page, last) = (self.page.get().max(1), len.saturating_sub(1));
        let index = self.index.min(last);
        self.index = match action {
            Action::Up => index.saturating_sub(1),
            Action::Down => index + 1,
            Action::PageUp => index.saturating_sub(page),
            Action::PageDown => index + page,
            Action::Top => 0,
            Action::Bottom => last,
            _ => return false,
        }
        .min(last);
        true
    }

    /// Moves the text that `Canvas::scrolled` last drew, and says whether the action was a movement.
    pub fn scroll(&mut self, action: Action) -> bool {
        self.step(action, self.last_top.get() + 1)
    }

    /// Goes with its row to a new index, keeping its place on the screen unless the list's top is in view.
    pub fn follow(&mut self, index: usize) {
        if self.top.get() > 0 {
            self.top.set((self.top.get() + index).saturating_sub(self.index));
        }
        self.index = index;
    }

    pub fn centre_on(&mut self, index: usize) {
        self.index = index;
        self.centring.set(true);
    }

    /// The rows to draw so that the cursor is in view.
    pub fn window(&self, len: usize, height: u16) -> Range<usize> {
        let (height, index) = (usize::from(height), self.index.min(len.saturating_sub(1)));
        let top = if self.centring.take() { index.saturating_sub(height / 2) } else { self.top.get() };
        let top = top.max((index + 1).saturating_sub(height)).min(index).min(len.saturating_sub(height));
        self.top.set(top);
        self.page.set(height);
        top..len.min(top + height)
    }

    /// The rows to draw when the cursor is the first row in view.
    pub(super) fn window_from(&self, len: usize, height: u16) -> Range<usize> {
        let height = usize::from(height);
        self.page.set(height);
        self.last_top.set(len.saturating_sub(height));
        let top = self.index.min(self.last_top.get());
        top..len.min(top + height)
    }
}
