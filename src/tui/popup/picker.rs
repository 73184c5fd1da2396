//! Asks for one choice by its key, or for several from a list that typing narrows.

use ratatui::text::Line;
use tui_input::InputRequest;

use super::Then;
use crate::text::fold;
use crate::tui::draw::{Canvas, Column, Cursor, Edit, Field, Row, Table, cut_top, style, text};
use crate::tui::keys::{Action, Key, Keymap, Scope};
use crate::tui::pane::{Context, Input};

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub label: String,
    /// Shown faintly at the right.
    pub note: String,
    /// The cursor starts on it. Where several may be chosen, it starts ticked.
    pub preferred: bool,
}

impl Choice {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn preferred(self, preferred: bool) -> Self {
        Self { preferred, ..self }
    }
}

pub struct Picker {
    title: String,
    choices: Vec<Choice>,
    /// Indexes into `choices`.
    shown: Vec<usize>,
    cursor: Cursor,
    keys: Vec<char>,
    /// Only where several may be chosen.
    filter: Option<Field>,
    has_ticked: bool,
    then: Then<Vec<usize>>,
}

impl Picker {
    pub fn one<T: 'static>(
        title: String,
        choices: impl IntoIterator<Item = (Choice, T)>,
        keymap: &Keymap,
        then: impl FnOnce(T, &mut Context) + 'static,
    ) -> Self {
        let (choices, mut values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
        let is_free = |&c: &char| {
            let key = Key::plain(crossterm::event::KeyCode::Char(c));
            keymap.action(key, &[Scope::Move]).is_none() && keymap.action(key, &[Scope::Global]) != Some(Action::Quit)
        };
        let mut cursor = Cursor::default();
        cursor.index = choices.iter().position(|choice| choice.preferred).unwrap_or(0);
        let keys = ('1'..='9').chain('a'..='z').chain('E'..='Z').filter(is_free).take(choices.len()).collect();
        let then = move |picked: Vec<usize>, cx: &mut Context| {
            if let Some(&index) = picked.first() {
                then(values.swap_remove(index), cx);
            }
        };
        Self {
            title,
            shown: (0..choices.len()).collect(),
            choices,
            cursor,
            keys,
            filter: None,
            has_ticked: false,
            then: Box::new(then),
        }
    }

    /// The answer is the ticked choices, or the one under the cursor if the ticks were left alone or cleared.
    pub fn many(title: String, choices: Vec<Choice>, then: Then<Vec<usize>>) -> Self {
        let (shown, filter) = ((0..choices.len()).collect(), Some(Field::default()));
        Self { title, choices, shown, cursor: Cursor::default(), keys: Vec::new(), filter, has_ticked: false, then }
    }

    pub(super) fn is_typing(&self) -> bool {
        self.filter.is_some()
    }

    pub(super) fn row_of(&self, key: Key) -> Option<usize> {
        self.keys.iter().position(|&c| key.char() == Some(c))
    }

    /// Says whether it has been answered.
    pub(super) fn update(&mut self, input: Input) -> bool {
        match (input, &mut self.filter) {
            (Input::Action(Action::Enter), _) => return !self.shown.is_empty(),
            (Input::Click(_, Some(row)), None) => {
                self.cursor.index = row;
                return true;
            }
            (Input::Click(_, Some(row)), Some(_)) => {
                self.cursor.index = row;
                self.tick();
            }
            (Input::Edit(Edit::Key(InputRequest::InsertChar(' '))), _) => self.tick(),
            (Input::Edit(edit), Some(filter)) => {
                filter.edit(edit);
                let wanted = fold(filter.text());
                self.shown =
                    (0..self.choices.len()).filter(|&i| fold(&self.choices[i].label).contains(&wanted)).collect();
                self.cursor.index = 0;
            }
            (Input::Action(action), _) => _ = self.cursor.step(action, self.shown.len()),
            _ => {}
        }
        false
    }

    fn tick(&mut self) {
        if let Some(&index) = self.shown.get(self.cursor.index) {
            self.choices[index].preferred ^= true;
            self.has_ticked = true;
        }
    }

    pub(super) fn finish(self, cx: &mut Context) {
        let is_ticked = |&index: &usize| self.has_ticked && self.choices[index].preferred;
        let mut picked: Vec<usize> = (0..self.choices.len()).filter(is_ticked).collect();
        if picked.is_empty() {
            picked.extend(self.shown.get(self.cursor.index));
        }
        (self.then)(picked, cx);
    }

    pub(super) fn view(&self, canvas: &mut Canvas) {
        let widest = |part: fn(&Choice) -> &str| self.choices.iter().map(|c| text::width(part(c))).max().unwrap_or(0);
        let width = (widest(|choice| &choice.label) + widest(|choice| &choice.note) + 7).max(text::width(&self.title));
        // A list that can be narrowed leaves the footer in view, as that says how to use it.
        let room = if self.is_typing() { canvas.area().height.saturating_sub(6).max(3) } else { u16::MAX };
        let height = (self.choices.len() + usize::from(self.is_typing())).min(room.into());
        let mut area = canvas.popup(width.clamp(30, 160) as u16, height as u16, &*self.title);
        if let Some(filter) = &self.filter {
            canvas.field(cut_top(&mut area, 1), "/ ", filter, &canvas.say("picker.narrow"), true);
        }
        area.width += 1;
        let (columns, cursor) = (&[Column::Fit, Column::Fill, Column::Number], Some(&self.cursor));
        let table = Table { name: "choices", columns, header: None, len: self.shown.len(), cursor, focused: true };
        canvas.table(area, &table, |row| {
            let choice = &self.choices[self.shown[row]];
            let key = match self.filter {
                Some(_) => if choice.preferred { "[x]" } else { "[ ]" }.to_owned(),
                None => self.keys.get(row).map(|key| format!(" {key}")).unwrap_or_default(),
            };
            Row::new([
                Line::styled(key, style::KEY),
                Line::raw(&choice.label),
                Line::styled(&choice.note, style::FAINT),
            ])
        });
    }
}
