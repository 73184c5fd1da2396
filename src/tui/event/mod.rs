//! The selected event: its lines, their timing, the evidence for its verdict, and what people did about it.

mod evidence;
mod render;
mod row;
mod timing;

use std::collections::BTreeSet;

use ratatui::layout::Rect;

pub use row::{deed, list, title, type_name};

use super::draw::{Canvas, Cursor};
use super::handling;
use super::keys::{Action, Scope};
use super::pane::{Context, Input, Pane};
use super::watch::Watch;
use crate::engine::api::{AlarmRow, EventDetail, EventRow, Handle, Reply, Request, Update};
use crate::event::EventId;

#[derive(Default)]
pub struct EventPane {
    wanted: Option<EventId>,
    /// Known at once, while `detail` is on its way.
    event: Option<EventRow>,
    detail: Option<Box<EventDetail>>,
    /// The others of its chain: the trip before it, an auto-transfer, a trial close, the far end.
    related: Vec<EventRow>,
    cursor: Cursor,
    /// Lines to split off.
    picked: BTreeSet<usize>,
    replay: Option<Replay>,
}

/// Either way, only the lines up to the cursor show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Replay {
    Playing,
    Stepping,
}

impl EventPane {
    fn alarms(&self) -> &[AlarmRow] {
        self.detail.as_ref().map_or(&[], |detail| &detail.alarms)
    }

    /// Whether a change to `other` may change what is shown: the same event, or one that may be related to it.
    fn is_about(&self, other: &EventRow) -> bool {
        Some(other.id) == self.wanted || self.event.as_ref().is_some_and(|event| event.station_key == other.station_key)
    }

    fn want(&mut self, id: Option<EventId>, cx: &mut Context) {
        if id != self.wanted {
            *self = Self { wanted: id, ..Self::default() };
        }
        if let Some(id) = id {
            cx.ask("event", Request::Event(id));
            cx.ask("related", Request::Related(id));
        }
    }

    fn take_in(&mut self, detail: &EventDetail) {
        if self.detail.is_none() {
            self.cursor = Cursor::at(timing::origin(&detail.alarms));
        }
        if self.alarms() != detail.alarms {
            self.picked.clear();
        }
        (self.wanted, self.event) = (Some(detail.row.id), Some(detail.row.clone()));
        self.detail = Some(Box::new(detail.clone()));
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let len = self.alarms().len();
        match (action, &self.event) {
            (Action::Back | Action::Replay, _) if self.replay.is_some() => self.replay = None,
            (Action::Back, _) => cx.close(),
            (Action::Replay, _) => (self.replay, self.cursor) = (Some(Replay::Playing), Cursor::default()),
            (Action::Pick, _) if len > 0 => {
                self.picked = &self.picked ^ &BTreeSet::from([self.cursor.index.min(len - 1)]);
                self.cursor.step(Action::Down, len);
            }
            (Action::Split, _) if self.picked.is_empty() || self.picked.len() == len => cx.say("remark.pick-some"),
            (Action::Split, Some(event)) => {
                let lines = self.picked.iter().map(|&index| self.alarms()[index].clone()).collect();
                cx.handle(Handle::Split(event.id, lines), None, cx.phrase("done.split"));
            }
            (Action::Merge, Some(event)) => cx.ask("neighbours", handling::neighbours(event)),
            (Action::Copy, Some(event)) => cx.copy(evidence::summary(event, self.alarms(), cx.phrases)),
            (Action::Enter, _) => {
                self.alarms().get(self.cursor.index).into_iter().for_each(|a| cx.open_around(a.clone()))
            }
            _ if self.cursor.step(action, len) => self.replay = self.replay.and(Some(Replay::Stepping)),
            _ => {}
        }
    }
}

impl Pane for EventPane {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Action(action) => self.act(action, cx),
            Input::Click(_, Some(row)) => self.cursor.index = row,
            Input::Told { value, .. } => self.want(value.parse().ok(), cx),
            Input::Shown => self.want(self.wanted, cx),
            // An event opened by its id has no row until the engine answers.
            Input::Selected(event) if event != self.event.as_ref() => {
                self.want(event.map(|event| event.id), cx);
                self.event = event.cloned();
            }
            Input::Update(Update::Events { changed, removed }) => {
                let heir = removed.iter().find(|(old, _)| Some(*old) == self.wanted).map(|&(_, heir)| heir);
                self.wanted = heir.unwrap_or(self.wanted);
                if heir.is_some() && self.wanted.is_none() {
                    *self = Self::default();
                } else if heir.is_some() || changed.iter().any(|event| self.is_about(event)) {
                    self.want(self.wanted, cx);
                }
            }
            Input::Reply { request: &Request::Event(id), reply: Reply::Event(detail), .. }
                if Some(id) == self.wanted =>
            {
                self.take_in(detail);
            }
            Input::Reply { request: &Request::Related(id), reply: Reply::Events(chain), .. }
                if Some(id) == self.wanted =>
            {
                self.related = chain.iter().filter(|event| event.id != id).cloned().collect();
            }
            Input::Reply { request, reply: Reply::Events(others), .. } => {
                let asked_about = self.event.as_ref().filter(|event| handling::neighbours(event) == *request);
                asked_about.into_iter().for_each(|event| handling::merge(event, others, cx));
            }
            Input::Tick if self.replay == Some(Replay::Playing) => {
                _ = self.cursor.step(Action::Down, self.alarms().len())
            }
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn height(&self, width: u16, canvas: &Canvas) -> u16 {
        render::height(self, width, canvas)
    }

    fn hint_name(&self, action: Action) -> Option<&'static str> {
        match action {
            Action::NextPane => Some("hint.to-push"),
            Action::Enter => Some("hint.around"),
            _ => None,
        }
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Lines]
    }

    fn hints(&self) -> Vec<Action> {
        use Action::*;
        if !self.picked.is_empty() {
            return vec![Pick, Split, Back];
        }
        let is_fault = self.event.as_ref().is_some_and(|event| event.verdict.alerts);
        let hints =
            [Back, Acknowledge, Verify, Correct, NextPane, Replay, Copy, Note, Mark, Equipment, Pick, Merge, Enter];
        hints.into_iter().filter(|&action| is_fault || action != NextPane).collect()
    }

    fn selected<'a>(&'a self, _: &'a Watch) -> Option<&'a EventRow> {
        self.event.as_ref()
    }
}
