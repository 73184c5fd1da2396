//! Alarm lines with a cursor, a least level, wrapping, and lines picked to make an event of.
//!
//! ```text
//!  08:11:02.153 accident 城东变 10kV滨河线124过流Ⅱ段保护 动作
//! >08:11:05.020 position 云湖厂 318开关 分闸 ×537 chattering
//! ```

use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{level_key, look};
use crate::alarm::Level;
use crate::engine::api::{AlarmRow, Handle};
use crate::tui::draw::{Canvas, Cursor, Spot, cut_left, cut_top, style, text};
use crate::tui::keys::Action;
use crate::tui::pane::{Context, Input};
use crate::tui::shift;

#[derive(Clone, Debug)]
pub struct Entry {
    pub alarm: Rc<AlarmRow>,
    /// How many changes of a chattering signal it stands for; 0 for any other line.
    pub chatter: u32,
    /// How many lines just before it the engine left out in a flood.
    pub skipped: u64,
}

impl From<AlarmRow> for Entry {
    fn from(alarm: AlarmRow) -> Self {
        Self { alarm: Rc::new(alarm), chatter: 0, skipped: 0 }
    }
}

#[derive(Default)]
pub struct AlarmList {
    pub entries: Vec<Entry>,
    pub cursor: Cursor,
    /// The owner leaves out lines below this level.
    pub level: Level,
    /// Folded words to pick out.
    pub needles: Vec<String>,
    wrap: bool,
    picked: Vec<Rc<AlarmRow>>,
}

impl AlarmList {
    pub const NAME: &str = "alarms";

    pub fn current(&self) -> Option<&AlarmRow> {
        self.entries.get(self.cursor.index).map(|entry| &*entry.alarm)
    }

    pub fn update(&mut self, input: Input, cx: &mut Context) {
        let current = self.entries.get(self.cursor.index).map(|entry| entry.alarm.clone());
        match (input, current) {
            (Input::Click(_, Some(row)), _) => self.cursor.index = row,
            (Input::Action(Action::Wrap), _) => self.wrap ^= true,
            (Input::Action(Action::Level), _) => self.level = next_level(self.level),
            (Input::Action(Action::Back), _) => self.picked.clear(),
            (Input::Action(Action::Enter), Some(alarm)) => cx.open_around((*alarm).clone()),
            (Input::Action(Action::Shelve), Some(alarm)) => shift::shelve(&alarm.station, &alarm.text, cx),
            (Input::Action(Action::Pick), Some(alarm)) => match self.picked.iter().position(|known| *known == alarm) {
                Some(index) => _ = self.picked.remove(index),
                None => self.picked.push(alarm),
            },
            (Input::Action(Action::Make), _) if self.picked.is_empty() => cx.say("remark.pick-first"),
            (Input::Action(Action::Make), _) => {
                let lines = self.picked.drain(..).map(Rc::unwrap_or_clone).collect();
                cx.handle(Handle::Make(lines), None, cx.phrase("done.made"));
            }
            (Input::Action(action), _) => _ = self.cursor.step(action, self.entries.len()),
            _ => {}
        }
    }

    /// What is hidden or picked, for the panel's title.
    pub fn remarks(&self, canvas: &Canvas) -> Vec<Span<'static>> {
        let phrases = canvas.phrases;
        let level = phrases.fill("alarms.level", &[("level", &phrases.get(level_key(self.level)))]);
        let picked = phrases.fill("alarms.picked", &[("count", &self.picked.len())]);
        let remarks = [(self.level != Level::Notice, level), (!self.picked.is_empty(), picked)];
        remarks
            .into_iter()
            .filter(|(on, _)| *on)
            .map(|(_, words)| Span::styled(format!(" · {words}"), style::WARNING))
            .collect()
    }

    pub fn view(&self, area: Rect, focused: bool, canvas: &mut Canvas) {
        canvas.spot(area, Spot::List(Self::NAME, None));
        let mut window = self.cursor.window(self.entries.len(), area.height);
        let in_view = &self.entries[window.clone()];
        let widest =
            |part: &dyn Fn(&AlarmRow) -> usize| in_view.iter().map(|entry| part(&entry.alarm)).max().unwrap_or(0);
        let time = widest(&|alarm| stamp(alarm, area.width, canvas).len());
        let level = widest(&|alarm| text::width(canvas.phrases.get(level_key(alarm.level))));
        let station = widest(&|alarm| text::width(&alarm.station)).min(usize::from(area.width) / 5);
        let margin = (time + level + station + 4) as u16;
        let body = |entry| self.body(entry, area.width.saturating_sub(margin), canvas);
        let mut bodies: Vec<_> = in_view.iter().map(body).collect();
        // Wrapped lines push earlier ones off the top until the cursor's is in view.
        let rows_to_cursor = |bodies: &[Vec<Line>], start| {
            bodies.iter().take((self.cursor.index + 1).saturating_sub(start)).map(Vec::len).sum::<usize>()
        };
        while window.start < self.cursor.index && rows_to_cursor(&bodies, window.start) > usize::from(area.height) {
            bodies.remove(0);
            window.start += 1;
        }
        let mut rest = area;
        for (index, body) in window.clone().zip(bodies) {
            let (alarm, place) = (&self.entries[index].alarm, cut_top(&mut rest, body.len() as u16));
            let mut cells = place;
            cut_left(&mut cells, 1);
            canvas.line(
                cut_left(&mut cells, time as u16 + 1),
                Line::styled(stamp(alarm, area.width, canvas), style::FAINT),
            );
            let name = Line::styled(canvas.phrases.get(level_key(alarm.level)), look(alarm));
            canvas.line(cut_left(&mut cells, level as u16 + 1), name);
            canvas.line(cut_left(&mut cells, station as u16), text::mark(&alarm.station, &self.needles, style::PLAIN));
            cut_left(&mut cells, 1);
            canvas.lines(cells, body);
            canvas.spot(place, Spot::List(Self::NAME, Some(index)));
            if focused && index == self.cursor.index {
                canvas.select(place, look(alarm), true);
            }
            if self.picked.contains(alarm) {
                canvas.line(place, Line::styled("+", style::STRONG));
            }
        }
        canvas.scroll_bar(area, window, self.entries.len());
    }

    fn body(&self, entry: &Entry, width: u16, canvas: &Canvas) -> Vec<Line<'static>> {
        let (alarm, phrases) = (&entry.alarm, canvas.phrases);
        let mut tail = vec![Span::raw(" ")];
        tail.extend(text::mark(&alarm.status, &self.needles, look(alarm).patch(style::STRONG)));
        if entry.chatter > 0 {
            tail.push(Span::styled(
                format!(" {}", phrases.fill("chatter", &[("count", &entry.chatter)])),
                style::WARNING,
            ));
        }
        // The status matters most and comes last, so it is the name that gives way.
        let room = usize::from(width).saturating_sub(tail.iter().map(|span| text::width(&span.content)).sum());
        let name = text::shorten(&alarm.text, if self.wrap { usize::MAX } else { room });
        let mut line = Line::from(text::mark(&name, &self.needles, look(alarm)));
        line.extend(tail);
        if entry.skipped > 0 {
            line.push_span(Span::styled(
                format!(" {}", phrases.fill("alarms.skipped", &[("count", &entry.skipped)])),
                style::FAINT,
            ));
        }
        if self.wrap { text::wrap(&line, width) } else { vec![line] }
    }
}

fn next_level(level: Level) -> Level {
    match level {
        Level::Notice => Level::Position,
        Level::Position => Level::Limit,
        Level::Limit => Level::Abnormal,
        Level::Abnormal => Level::Accident,
        Level::Accident => Level::Notice,
    }
}

/// With milliseconds where there is room.
fn stamp(alarm: &AlarmRow, width: u16, canvas: &Canvas) -> String {
    let when = text::when(alarm.time, canvas.watch.now);
    if width >= 90 { format!("{when}.{:03}", alarm.time.millis.rem_euclid(1000)) } else { when }
}
