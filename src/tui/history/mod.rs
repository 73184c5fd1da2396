//! The History screen: searches stored events and alarms as you type.

mod form;
mod histogram;
mod render;
mod search;

use std::ops::Range;

use ratatui::layout::Rect;

use self::form::{Form, STATION, TEXT, TIME, Types};
use self::histogram::{BARS, Bars};
use super::alarms::AlarmList;
use super::draw::{Canvas, Cursor, Field};
use super::keys::{Action, Scope, Screen};
use super::pane::{Context, Input, Pane, PaneId};
use super::popup::Choice;
use super::watch::Watch;
use crate::engine::api::{EventRow, Query, Reply, Request, Subject, Update};

const PAGE: usize = 300;
const ME: PaneId = PaneId::Screen(Screen::History);

pub struct History {
    form: Form,
    subject: Subject,
    /// `None` while the form's time is not understood.
    query: Option<Query>,
    /// Each narrower than the one before.
    zooms: Vec<Range<i64>>,
    bars: Bars,
    events: Vec<EventRow>,
    cursor: Cursor,
    alarms: AlarmList,
    /// The page that is on its way. Any other reply is to a search that has been replaced.
    awaited: Option<Request>,
    counting: bool,
    has_more: bool,
}

impl Default for History {
    fn default() -> Self {
        let (form, zooms, bars, events, cursor, alarms) = Default::default();
        let (subject, query) = (Subject::Events, Some(Query::default()));
        Self {
            form,
            subject,
            query,
            zooms,
            bars,
            events,
            cursor,
            alarms,
            awaited: None,
            counting: false,
            has_more: false,
        }
    }
}

/// Shows History's alarms for one station's signal, or all of the station's if `signal` is empty.
pub fn look_up(station: &str, signal: &str, cx: &mut Context) {
    cx.tell(ME, "signal", format!("{station}\n{signal}"));
    cx.show(Screen::History);
}

impl History {
    fn while_typing(&mut self, field: usize, action: Action) {
        let count = self.form.fields.len();
        self.form.typing = match action {
            Action::NextPane => Some((field + 1) % count),
            Action::PreviousPane => Some((field + count - 1) % count),
            _ => None,
        };
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        match action {
            Action::Filter => {
                self.form.typing = Some(TEXT);
                cx.ask("stations", Request::Stations);
            }
            Action::Period => self.form.typing = Some(TIME),
            Action::Kind => choose_type(cx),
            Action::Left | Action::Right => {
                self.jump(self.bars.neighbour(self.marked_bar().unwrap_or(BARS), action == Action::Left), cx);
            }
            Action::NextPane | Action::PreviousPane => {
                self.subject = if self.subject == Subject::Events { Subject::Alarms } else { Subject::Events };
                self.search(cx);
            }
            Action::ZoomIn => {
                // The bars either side come too, so that nothing at the edge of the marked one is cut off.
                let zoom = self.marked_bar().map(|bar| {
                    self.bars.span(bar.saturating_sub(2)).start..self.bars.span((bar + 2).min(BARS - 1)).end
                });
                self.zooms.extend(zoom.filter(|zoom| zoom.end - zoom.start > 1000));
                self.search(cx);
            }
            Action::ZoomOut | Action::Back => {
                if self.zooms.pop().is_none() && action == Action::Back {
                    self.form = Form::default();
                }
                self.search(cx);
            }
            Action::Top if self.bars.chosen.is_some() => self.search(cx),
            Action::Level if self.subject == Subject::Alarms => {
                self.alarms.update(Input::Action(action), cx);
                self.search(cx);
            }
            _ if self.subject == Subject::Alarms => self.alarms.update(Input::Action(action), cx),
            Action::Enter => cx.open_selected(),
            _ => _ = self.cursor.step(action, self.events.len()),
        }
        if self.has_more && self.awaited.is_none() && self.row() + PAGE / 3 > self.len() {
            self.fetch(self.place(self.len().saturating_sub(1)), cx);
        }
    }

    fn told(&mut self, slot: &str, value: &str, cx: &mut Context) {
        match (slot, value) {
            ("all", _) => self.form.types = Types::All,
            ("faults", _) => self.form.types = Types::Faults,
            ("type", id) => self.form.types = Types::One(id.into()),
            ("signal", _) => {
                let (station, signal) = value.split_once('\n').unwrap_or_default();
                *self = Self { subject: Subject::Alarms, ..Self::default() };
                (self.form.fields[STATION], self.form.fields[TEXT]) = (Field::new(station), Field::new(signal));
            }
            _ => return,
        }
        self.search(cx);
    }
}

fn choose_type(cx: &mut Context) {
    let wide = [("history.all-types", "all"), ("history.faults", "faults")];
    let wide = wide.map(|(key, slot)| (Choice::new(cx.phrases.get(key)), (slot, String::new())));
    let one = cx.watch.types.iter().map(|kind| (Choice::new(kind.name(cx.phrases)), ("type", kind.to_string())));
    let choices: Vec<_> = wide.into_iter().chain(one).collect();
    cx.pick(cx.phrase("history.type"), choices, |(slot, id), cx| cx.tell(ME, slot, id));
}

impl Pane for History {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match (input, self.form.typing) {
            (Input::Action(action), Some(field)) => self.while_typing(field, action),
            (Input::Action(action), None) => self.act(action, cx),
            (Input::Edit(edit), Some(field)) if self.form.fields[field].edit(edit) => {
                if field == TIME {
                    self.zooms.clear();
                }
                self.search(cx);
            }
            (Input::Click(Form::NAME, field), _) => self.form.typing = field,
            (Input::Click(Bars::NAME, bar), _) => self.jump(bar, cx),
            (Input::Click(_, Some(row)), _) => {
                self.form.typing = None;
                *if self.subject == Subject::Events { &mut self.cursor.index } else { &mut self.alarms.cursor.index } =
                    row;
            }
            // Someone who has gone back through time keeps their place.
            (Input::Shown, _) if self.bars.chosen.is_none() && self.alarms.cursor.index == 0 && self.len() <= PAGE => {
                self.search(cx)
            }
            (Input::Told { slot, value }, _) => self.told(slot, value, cx),
            (Input::Reply { request, reply, .. }, _) if self.awaited.as_ref() == Some(request) => {
                self.take_page(request, reply)
            }
            (Input::Reply { request, reply: Reply::Histogram(histogram), .. }, _)
                if self.histogram().as_ref() == Some(request) =>
            {
                (self.bars.histogram, self.counting) = (histogram.clone(), false);
            }
            (Input::Failed { slot: "histogram", .. }, _) => (self.bars, self.counting) = Default::default(),
            (Input::Failed { slot: "page", .. }, _) => {
                (self.events, self.alarms.entries, self.awaited) = Default::default()
            }
            (Input::Update(Update::Events { changed, removed }), _) => {
                let selected = self.events.get(self.cursor.index).map(|event| event.id);
                self.events.retain(|event| removed.iter().all(|&(old, _)| old != event.id));
                for event in &mut self.events {
                    if let Some(new) = changed.iter().find(|new| new.id == event.id) {
                        *event = new.clone();
                    }
                }
                let row = self.events.iter().position(|event| Some(event.id) == selected);
                self.cursor.follow(row.unwrap_or(self.cursor.index.min(self.events.len().saturating_sub(1))));
            }
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        if self.subject == Subject::Events { &[Scope::History] } else { &[Scope::History, Scope::Alarms] }
    }

    fn hints(&self) -> Vec<Action> {
        use Action::*;
        vec![Filter, Period, Kind, NextPane, Enter, ZoomIn, ZoomOut, Verify, Correct, Copy, Level, Wrap, Ask]
    }

    fn hint_name(&self, action: Action) -> Option<&'static str> {
        match (action, self.subject) {
            (Action::Filter, _) => Some("hint.search"),
            (Action::NextPane, Subject::Events) => Some("hint.to-alarms"),
            (Action::NextPane, Subject::Alarms) => Some("hint.to-events"),
            (Action::Enter, Subject::Alarms) => Some("hint.around"),
            _ => None,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        self.form.typing.and(Some("hint.form"))
    }

    fn is_typing(&self) -> bool {
        self.form.typing.is_some()
    }

    fn selected<'a>(&'a self, _: &'a Watch) -> Option<&'a EventRow> {
        self.events.get(self.cursor.index).filter(|_| self.subject == Subject::Events)
    }
}
