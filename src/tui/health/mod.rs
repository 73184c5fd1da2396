//! The Health screen: whether alarms are getting here, and which signals make the noise.

mod lists;
mod render;

use ratatui::layout::Rect;

use self::lists::List;
use super::draw::{Canvas, Cursor};
use super::keys::{Action, Scope};
use super::pane::{Context, Input, Pane};
use super::{history, shift};
use crate::engine::api::{Reply, Request, UnreadRow};

pub struct HealthScreen {
    focus: List,
    cursor: Cursor,
    unread: Vec<UnreadRow>,
    /// How many lines were unread when `unread` was asked for.
    unread_asked_at: Option<u64>,
}

impl Default for HealthScreen {
    fn default() -> Self {
        Self { focus: List::Stations, cursor: Cursor::default(), unread: Vec::new(), unread_asked_at: None }
    }
}

impl HealthScreen {
    fn focus_on(&mut self, list: List) {
        if list != self.focus {
            (self.focus, self.cursor) = (list, Cursor::default());
        }
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let (count, at) = (List::ALL.len(), self.focus as usize);
        match (action, self.focus.subject(self.cursor.index, cx.watch)) {
            (Action::NextPane | Action::Right, _) => self.focus_on(List::ALL[(at + 1) % count]),
            (Action::PreviousPane | Action::Left, _) => self.focus_on(List::ALL[(at + count - 1) % count]),
            (Action::Enter, Some((station, signal))) => history::look_up(station, signal, cx),
            (Action::Enter, None) => {
                let trouble = self.focus.trouble(self.cursor.index, cx.watch, &self.unread, cx.phrases);
                trouble.into_iter().for_each(|trouble| cx.complain(trouble));
            }
            (Action::Shelve, Some((station, signal))) if !signal.is_empty() => shift::shelve(station, signal, cx),
            _ => _ = self.cursor.step(action, self.focus.len(cx.watch, &self.unread)),
        }
    }
}

impl Pane for HealthScreen {
    fn update(&mut self, input: Input, cx: &mut Context) {
        let named = |name| List::ALL.into_iter().find(|list| list.key() == name).unwrap_or(self.focus);
        match input {
            Input::Action(action) => self.act(action, cx),
            Input::Wheel(name) => self.focus_on(named(name)),
            Input::Click(name, row) => {
                self.focus_on(named(name));
                self.cursor.index = row.unwrap_or(self.cursor.index);
            }
            Input::Shown | Input::Tick if self.unread_asked_at != Some(cx.watch.status.unparsed) => {
                self.unread_asked_at = Some(cx.watch.status.unparsed);
                cx.ask("unread", Request::Unread { limit: 200 });
            }
            Input::Reply { reply: Reply::Unread(lines), .. } => self.unread = lines.clone(),
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Health]
    }

    fn hints(&self) -> Vec<Action> {
        vec![Action::NextPane, Action::Enter, Action::Shelve, Action::Shelf, Action::Ask, Action::Quit]
    }
}
