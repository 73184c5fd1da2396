//! The Monitor screen: events as they happen, the selected one, and the alarm stream.

mod render;
mod stream;

use ratatui::layout::Rect;

use self::stream::Stream;
use super::alarms::AlarmList;
use super::draw::{Canvas, Cursor, Field};
use super::event::title;
use super::keys::{Action, Scope};
use super::pane::{Context, Input, Pane};
use super::watch::Watch;
use crate::config::Config;
use crate::engine::api::{EventRow, Link, Reply, Update};
use crate::event::EventId;
use crate::text::fold;

/// After this long with no key, nobody is about to act on the selected event, and a new fault may take its place.
const UNATTENDED_MS: i64 = 120_000;

pub struct Monitor {
    /// Indexes into `Watch::events` of those that pass the filter.
    shown: Vec<usize>,
    cursor: Cursor,
    selected: Option<EventId>,
    /// When a key last came here.
    touched: Option<i64>,
    stream: Stream,
    alarms: AlarmList,
    /// While paused: how many lines had arrived by then.
    paused: Option<u64>,
    in_alarms: bool,
    filter: Field,
    typing: bool,
}

impl Monitor {
    pub fn new(config: &Config) -> Self {
        Self {
            shown: Vec::new(),
            cursor: Cursor::default(),
            selected: None,
            touched: None,
            stream: Stream::new(config.health.chatter_changes as usize),
            alarms: AlarmList::default(),
            paused: None,
            in_alarms: false,
            filter: Field::default(),
            typing: false,
        }
    }

    /// No filter hides an unacknowledged fault. The cursor stays on its event wherever that has moved.
    fn list_events(&mut self, cx: &Context) {
        let (watch, needles) = (cx.watch, &self.alarms.needles);
        let passes = |event: &EventRow| {
            let kind = &event.verdict.kind;
            let words =
                fold(&format!("{} {} {kind} {}", title(event), event.breakers.join(" "), kind.name(cx.phrases)));
            needles.iter().all(|needle| words.contains(needle))
        };
        let listed =
            |&index: &usize| needles.is_empty() || watch.events[index].is_new() || passes(&watch.events[index]);
        self.shown = (0..watch.events.len()).filter(listed).collect();
        let place = self.shown.iter().position(|&index| Some(watch.events[index].id) == self.selected);
        self.cursor.follow(place.unwrap_or(self.cursor.index));
        self.select(self.cursor.index, watch);
    }

    fn select(&mut self, row: usize, watch: &Watch) {
        self.cursor.index = row.min(self.shown.len().saturating_sub(1));
        self.selected = self.shown.get(self.cursor.index).map(|&index| watch.events[index].id);
    }

    /// An unattended console shows the newest fault. It never leaves one that is waiting to be acknowledged.
    fn attend(&mut self, watch: &Watch) {
        let is_waiting = self.selected.and_then(|id| watch.event(id)).is_some_and(EventRow::is_new);
        let is_left = |touched| watch.now.millis - touched > UNATTENDED_MS && !watch.new_faults().is_empty();
        if !is_waiting && self.touched.is_none_or(is_left) {
            let fault = self.shown.iter().position(|&index| watch.events[index].verdict.alerts);
            self.select(fault.filter(|&row| row < 5).unwrap_or(0), watch);
        }
    }

    fn list_alarms(&mut self, watch: &Watch) {
        let list = &mut self.alarms;
        let shown = self.stream.matching(&list.needles).filter(|entry| {
            !entry.alarm.shelved && entry.alarm.level <= list.level && watch.covers(&entry.alarm.station_key)
        });
        list.entries = shown.cloned().collect();
        list.cursor.index = list.entries.len().saturating_sub(1);
        self.paused = None;
    }

    fn refilter(&mut self, cx: &Context) {
        self.alarms.needles = self.filter.text().split_whitespace().map(fold).collect();
        self.list_events(cx);
        self.list_alarms(cx.watch);
    }

    fn next_fault(&mut self, cx: &mut Context) {
        let (count, next) = (cx.watch.new_faults().len(), self.cursor.index + usize::from(!self.in_alarms));
        match count {
            0 => cx.say("banner.clear"),
            _ => self.select(if next < count { next } else { 0 }, cx.watch),
        }
        self.in_alarms = false;
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        match action {
            Action::Filter => self.typing = true,
            Action::Enter if self.typing => self.typing = false,
            Action::Back if self.typing || !self.filter.text().is_empty() => {
                (self.filter, self.typing) = (Field::default(), false);
                self.refilter(cx);
            }
            Action::NextFault => self.next_fault(cx),
            Action::NextPane | Action::PreviousPane => self.in_alarms ^= true,
            Action::Follow if self.paused.is_none() => self.paused = Some(self.stream.arrived),
            Action::Follow => self.list_alarms(cx.watch),
            Action::Bottom if self.in_alarms => self.list_alarms(cx.watch),
            Action::Wrap => self.alarms.update(Input::Action(action), cx),
            Action::Level | Action::Back => {
                self.alarms.update(Input::Action(action), cx);
                self.list_alarms(cx.watch);
            }
            _ if self.in_alarms => self.in_stream(Input::Action(action), cx),
            Action::Shelve | Action::Pick | Action::Make => cx.say("remark.alarms-first"),
            Action::Enter => cx.open_selected(),
            _ => {
                self.cursor.step(action, self.shown.len());
                self.select(self.cursor.index, cx.watch);
            }
        }
    }

    /// Moving off the newest line pauses the stream, so that nothing shifts under the cursor.
    fn in_stream(&mut self, input: Input, cx: &mut Context) {
        let was_last = self.alarms.cursor.index + 1 >= self.alarms.entries.len();
        self.alarms.update(input, cx);
        if self.alarms.cursor.index + 1 < self.alarms.entries.len() {
            self.paused.get_or_insert(self.stream.arrived);
        } else if was_last && matches!(input, Input::Action(Action::Down | Action::PageDown)) {
            self.list_alarms(cx.watch);
        }
    }
}

impl Pane for Monitor {
    fn update(&mut self, input: Input, cx: &mut Context) {
        if matches!(input, Input::Action(_) | Input::Edit(_) | Input::Click(..) | Input::Told { .. }) {
            self.touched = Some(cx.watch.now.millis);
        }
        match input {
            Input::Action(action) => self.act(action, cx),
            Input::Edit(edit) if self.filter.edit(edit) => self.refilter(cx),
            Input::Wheel(list) => self.in_alarms = list == AlarmList::NAME,
            Input::Click(list, row) => {
                (self.in_alarms, self.typing) = (list == AlarmList::NAME, false);
                match row {
                    Some(_) if self.in_alarms => self.in_stream(input, cx),
                    Some(row) => self.select(row, cx.watch),
                    None => {}
                }
            }
            Input::Shown => self.list_events(cx),
            // The snapshot that follows refills it. Another engine may number its lines differently.
            Input::Told { slot: "area", .. } | Input::Update(Update::Link(Link::Up { .. })) => {
                self.stream.clear();
                self.list_events(cx);
            }
            Input::Reply { reply: Reply::Monitor(snapshot), .. } => {
                self.stream.backfill(&snapshot.alarms);
                self.list_events(cx);
                self.attend(cx.watch);
                if self.paused.is_none() {
                    self.list_alarms(cx.watch);
                }
            }
            Input::Update(Update::Events { removed, .. }) => {
                if let Some(&(_, Some(heir))) = removed.iter().find(|(old, _)| Some(*old) == self.selected) {
                    self.selected = Some(heir);
                }
                self.list_events(cx);
                self.attend(cx.watch);
            }
            Input::Update(Update::Alarms { rows, skipped }) => {
                self.stream.extend(rows.iter().filter(|alarm| cx.watch.covers(&alarm.station_key)), *skipped);
                if self.paused.is_none() {
                    self.list_alarms(cx.watch);
                }
            }
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Alarms]
    }

    fn hints(&self) -> Vec<Action> {
        use Action::*;
        match self.in_alarms {
            true => vec![Follow, Filter, Enter, Level, Wrap, Shelve, NextPane, Pick, Make, Ask, Quit],
            false => vec![
                Acknowledge,
                Verify,
                Correct,
                Enter,
                NextPane,
                Filter,
                Ask,
                Undo,
                NextFault,
                Note,
                Mark,
                Copy,
                Quit,
            ],
        }
    }

    fn hint_name(&self, action: Action) -> Option<&'static str> {
        match action {
            Action::NextPane => Some(if self.in_alarms { "hint.to-events" } else { "hint.to-alarms" }),
            Action::Enter if self.in_alarms => Some("hint.around"),
            Action::Follow if self.paused.is_some() => Some("hint.follow"),
            _ => None,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        self.typing.then_some("hint.filter")
    }

    fn is_typing(&self) -> bool {
        self.typing
    }

    fn selected<'a>(&'a self, watch: &'a Watch) -> Option<&'a EventRow> {
        watch.event(self.selected?)
    }
}
