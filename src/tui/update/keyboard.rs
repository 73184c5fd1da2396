//! Where keys, pastes and clicks go.

use super::Step;
use crate::engine::api::Request;
use crate::tui::draw::{Cursor, Edit, Spot};
use crate::tui::keys::{Action, Key, Scope, Screen};
use crate::tui::pane::{Input, PaneId};
use crate::tui::state::{Effect, Tone};
use crate::tui::{handling, shift};

impl Step<'_> {
    pub(super) fn key(&mut self, key: Key) {
        self.state.remark = None;
        if let Some(edit) = key.edit().filter(|_| self.state.is_typing()) {
            return self.edit(&Edit::Key(edit));
        }
        if let Some(row) = self.state.popup.as_ref().and_then(|popup| popup.row_of(key)) {
            return self.in_popup(Input::Click("choices", Some(row)));
        }
        let modal = self.state.popup.is_some() || self.state.help.is_some();
        let scopes =
            if modal || self.state.is_typing() { vec![Scope::Move, Scope::Global] } else { self.state.scopes() };
        match self.state.keys.action(key, &scopes) {
            // In a pop-up or a half-typed line, quitting backs out first.
            Some(Action::Quit) if modal || self.state.is_typing() => self.action(Action::Back),
            Some(action) => self.action(action),
            None => {}
        }
    }

    pub(super) fn paste(&mut self, text: String) {
        match self.state.is_typing() {
            true => self.edit(&Edit::Paste(text)),
            false => self.with_context(PaneId::Frame, |cx| cx.say("remark.paste")),
        }
    }

    pub(super) fn click(&mut self, pane: PaneId, spot: Spot, double: bool) {
        self.state.remark = None;
        match spot {
            Spot::Key(action) => self.action(action),
            Spot::List(list, row) if self.state.popup.is_some() => self.in_popup(Input::Click(list, row)),
            Spot::List(..) if pane == PaneId::Frame => {}
            Spot::List(list, row) => {
                match pane {
                    PaneId::Chat => self.state.chat_focused = true,
                    PaneId::Screen(screen) if screen != self.state.screen => self.show(screen),
                    PaneId::Screen(_) => self.state.chat_focused = false,
                    _ => self.open(pane),
                }
                self.tell(pane, Input::Click(list, row));
                if double && row.is_some() {
                    self.action(Action::Enter);
                }
            }
        }
    }

    pub(super) fn wheel(&mut self, pane: PaneId, list: &'static str, up: bool) {
        let action = if up { Action::Up } else { Action::Down };
        if pane == PaneId::Frame {
            return self.action(action);
        }
        self.tell(pane, Input::Wheel(list));
        self.tell(pane, Input::Action(action));
    }

    fn edit(&mut self, edit: &Edit) {
        match self.state.popup {
            Some(_) => self.in_popup(Input::Edit(edit)),
            None => self.tell(self.state.focus(), Input::Edit(edit)),
        }
    }

    fn in_popup(&mut self, input: Input) {
        let Some(mut popup) = self.state.popup.take() else { return };
        match popup.update(input) {
            Some(true) => self.with_context(self.state.focus(), |cx| popup.finish(cx)),
            Some(false) => {}
            None => self.state.popup = Some(popup),
        }
    }

    fn action(&mut self, action: Action) {
        match action {
            Action::Redraw => self.effects.push(Effect::Redraw),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Language => {
                std::mem::swap(&mut self.state.phrases, &mut self.state.other_phrases);
                self.tell_visible(Input::Shown);
            }
            Action::Ascii => self.state.settings.ascii ^= true,
            _ if self.state.popup.is_some() => self.in_popup(Input::Action(action)),
            Action::Help | Action::Back | Action::Enter if self.state.help.is_some() => self.state.help = None,
            _ if self.state.help.is_some() => _ = self.state.help.as_mut().map(|help| help.scroll(action)),
            _ => self.unhindered(action),
        }
    }

    /// An action with no pop-up in its way.
    fn unhindered(&mut self, action: Action) {
        match action {
            Action::Quit => self.effects.push(Effect::Quit),
            Action::Help => self.state.help = Some(Cursor::default()),
            Action::Show(screen) => self.show(screen),
            Action::Undo => self.undo(),
            Action::Mouse => self.toggle_mouse(),
            Action::Area => self.with_context(PaneId::Frame, |cx| cx.ask(shift::AREA, Request::Stations)),
            Action::Shelf => self.with_context(PaneId::Frame, shift::list_shelves),
            Action::AcknowledgeAll => self.with_context(PaneId::Frame, handling::acknowledge_all),
            Action::Operator => {
                let name = self.state.settings.operator.clone().unwrap_or_default();
                self.with_context(PaneId::Frame, |cx| shift::name_operator(&name, cx));
            }
            Action::NextFault => {
                self.show(Screen::Monitor);
                self.tell(self.state.front(), Input::Action(action));
            }
            Action::Ask => {
                (self.state.chat_open, self.state.chat_focused) = (true, true);
                self.tell(PaneId::Chat, Input::Shown);
            }
            Action::PreviousPane if self.state.chat_focused => self.state.chat_focused = false,
            Action::NextPane | Action::PreviousPane if !self.state.chat_focused && self.switch_event_pane() => {}
            Action::Back if self.state.focus() == PaneId::Push && !self.state.is_typing() => self.open(PaneId::Event),
            Action::Copy | Action::Merge => self.tell(PaneId::Event, Input::Action(action)),
            _ => match self.state.selected.clone().zip(handling::of(action)) {
                Some((event, handle)) => {
                    self.tell(PaneId::Screen(self.state.screen), Input::Told { slot: "handled", value: "" });
                    self.with_context(self.state.front(), |cx| handle(&event, cx));
                }
                None => self.tell(self.state.focus(), Input::Action(action)),
            },
        }
    }

    /// Goes between an opened event and its push panel, and says whether it did.
    fn switch_event_pane(&mut self) -> bool {
        let pushed = self.state.selected.as_ref().is_some_and(|event| event.verdict.alerts);
        self.state.opened = match self.state.opened {
            Some(PaneId::Event) if pushed && self.state.pane(PaneId::Push).is_some() => Some(PaneId::Push),
            Some(PaneId::Push) => Some(PaneId::Event),
            _ => return false,
        };
        true
    }

    fn toggle_mouse(&mut self) {
        self.state.settings.mouse ^= true;
        self.effects.push(Effect::Mouse(self.state.settings.mouse));
        let key = if self.state.settings.mouse { "remark.mouse-on" } else { "remark.mouse-off" };
        self.state.say(Tone::Note, self.state.phrases.get(key).to_owned());
    }
}
