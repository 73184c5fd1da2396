//! The stored lines either side of one line, whatever filter found it.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{AlarmList, Entry};
use crate::engine::api::{AlarmRow, Reply, Request};
use crate::tui::draw::Canvas;
use crate::tui::keys::{Action, Scope};
use crate::tui::pane::{Context, Input, Pane};

const EITHER_SIDE: usize = 200;

#[derive(Default)]
pub struct Around {
    centre: Option<AlarmRow>,
    every_station: bool,
    list: AlarmList,
}

impl Around {
    fn request(&self) -> Option<Request> {
        let centre = self.centre.as_ref()?;
        let station = (!self.every_station).then(|| centre.station.clone());
        Some(Request::Context { around: centre.cursor(), station, lines: EITHER_SIDE })
    }

    fn load(&mut self, cx: &mut Context) {
        self.request().into_iter().for_each(|request| cx.ask("around", request));
    }
}

impl Pane for Around {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Around(alarm) => {
                if self.list.current() != Some(alarm) {
                    *self = Self::default();
                    self.list.entries = vec![alarm.clone().into()];
                }
                self.centre = Some(alarm.clone());
                self.load(cx);
            }
            Input::Reply { request, reply: Reply::Alarms(found), .. } if self.request().as_ref() == Some(request) => {
                let centre = self.centre.as_ref().map(AlarmRow::cursor);
                let lines = found.iter().map(|found| &found.alarm);
                let lines = lines.filter(|alarm| alarm.level <= self.list.level || Some(alarm.cursor()) == centre);
                self.list.entries = lines.cloned().map(Entry::from).collect();
                self.list
                    .cursor
                    .centre_on(self.list.entries.partition_point(|entry| Some(entry.alarm.cursor()) < centre));
            }
            Input::Action(Action::NextPane | Action::PreviousPane) => {
                self.every_station ^= true;
                self.load(cx);
            }
            Input::Action(Action::Level) => {
                self.list.update(input, cx);
                self.load(cx);
            }
            Input::Action(Action::Back) => cx.close(),
            _ => self.list.update(input, cx),
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        let Some(centre) = &self.centre else { return };
        let key = if self.every_station { "around.all" } else { "around.station" };
        let mut title = Line::raw(canvas.phrases.fill(key, &[("station", &centre.station), ("signal", &centre.text)]));
        title.extend(self.list.remarks(canvas));
        let inside = canvas.panel(area, title, true);
        canvas.footnote(area, canvas.say("around.hint"));
        self.list.view(inside, true, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Alarms]
    }

    fn hints(&self) -> Vec<Action> {
        vec![Action::Back, Action::Pick, Action::Make, Action::Shelve, Action::Wrap, Action::Level]
    }
}
