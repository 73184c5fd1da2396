//! A timing diagram. Each change gets the same width, since milliseconds and seconds both matter.
//!
//! ```text
//! protection ▁╱▔▔▔▔▔╲▁▁▁▁▁▁▁▁╱▔▔▔▔▔
//! 124        ▔▔▔▔╲▁▁▁▁▁▁▁╱▔▔▔▔▔▔╲▁▁ open
//!             0  0.060   1.073  1.153
//! ```

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::alarm::{Role, State};
use crate::engine::api::AlarmRow;
use crate::text::Phrases;
use crate::tui::draw::{Canvas, cut_bottom, cut_left, cut_right, style, text};

/// Signals this close together are one operation of the protection, or one signal reported twice.
const ONE_TRIP_MS: i64 = 150;

/// The line that offsets count from: the first trip or opening.
pub(super) fn origin(alarms: &[AlarmRow]) -> usize {
    let starts = |alarm: &AlarmRow| match alarm.role {
        Role::Breaker => alarm.state == State::Open,
        role => (role.trips() || matches!(role, Role::Earth | Role::AutoTransfer)) && alarm.state == State::On,
    };
    alarms.iter().position(starts).unwrap_or(0)
}

/// Seconds from `origin`, or nothing for lines without times.
pub(super) fn offset(alarm: &AlarmRow, origin: &AlarmRow) -> String {
    let seconds = (alarm.time.millis - origin.time.millis) as f64 / 1000.0;
    if alarm.time.is_known() { format!("{seconds:+.3}") } else { String::new() }
}

struct Trace<'a> {
    name: &'a str,
    is_breaker: bool,
    /// The signals that are on. A breaker is high while closed.
    on: Vec<&'a str>,
    /// The step, and whether it is high from then on.
    changes: Vec<(usize, bool)>,
}

pub(super) struct Timing<'a> {
    traces: Vec<Trace<'a>>,
    /// The index of the line that begins each step.
    steps: Vec<usize>,
    alarms: &'a [AlarmRow],
}

impl<'a> Timing<'a> {
    pub fn new(alarms: &'a [AlarmRow], phrases: &'a Phrases) -> Self {
        let mut timing = Self { traces: Vec::new(), steps: Vec::new(), alarms };
        let mut reclosing = false;
        for (index, alarm) in alarms.iter().enumerate() {
            if alarm.state == State::Open
                || (alarm.state == State::On && (alarm.role.trips() || alarm.role == Role::Reclose))
            {
                reclosing = alarm.role == Role::Reclose;
            }
            let name = match alarm.role {
                // An open contact that drops is drawn as a close only when a reclose explains it.
                Role::Breaker if alarm.state == State::NotOpen && !reclosing => continue,
                Role::Breaker if alarm.breaker.is_empty() => phrases.get("trace.breaker"),
                Role::Breaker => &alarm.breaker,
                Role::Reclose => phrases.get("trace.reclose"),
                Role::AutoTransfer => phrases.get("trace.transfer"),
                Role::Earth => phrases.get("trace.earth"),
                role if role.trips() => phrases.get("trace.protection"),
                _ => continue,
            };
            timing.add(name, index);
        }
        timing.traces.retain(|trace| !trace.changes.is_empty());
        timing.traces.sort_by_key(|trace| trace.is_breaker);
        timing
    }

    fn add(&mut self, name: &'a str, index: usize) {
        let (alarms, known) = (self.alarms, self.traces.iter().position(|trace| trace.name == name));
        let (alarm, at) = (&alarms[index], known.unwrap_or(self.traces.len()));
        if known.is_none() {
            self.traces.push(Trace {
                name,
                is_breaker: alarm.role == Role::Breaker,
                on: Vec::new(),
                changes: Vec::new(),
            });
        }
        let trace = &mut self.traces[at];
        let raised = !matches!(alarm.state, State::Off | State::Open);
        trace.on.retain(|&signal| !trace.is_breaker && signal != alarm.text);
        trace.on.extend(raised.then_some(&*alarm.text));
        let (high, last) = (!trace.on.is_empty(), trace.changes.last().copied());
        let same_time = self.steps.last().is_some_and(|&first| alarms[first].time == alarm.time);
        let in_this_step = same_time && last.is_some_and(|(step, _)| step + 1 == self.steps.len());
        // Protection that acts again before it has reset is a second trip, and must show.
        let is_fresh =
            |&(step, _): &(usize, bool)| alarm.time.millis - alarms[self.steps[step]].time.millis > ONE_TRIP_MS;
        let acts_again = raised && !trace.is_breaker && last.as_ref().is_some_and(is_fresh);
        if last.is_some_and(|(_, was)| was == high) && !acts_again {
            return;
        }
        if !same_time || in_this_step || !alarm.time.is_known() {
            self.steps.push(index);
        }
        trace.changes.push((self.steps.len() - 1, high));
    }

    /// With the row of offsets.
    pub fn height(&self) -> u16 {
        if self.traces.is_empty() { 0 } else { self.traces.len().min(12) as u16 + 1 }
    }

    /// Draws what the first `shown` lines say.
    pub fn render(&self, mut area: Rect, shown: usize, canvas: &mut Canvas) {
        let names = self.traces.iter().map(|trace| text::width(trace.name)).max().unwrap_or(0).min(12) as u16;
        area.height = area.height.min(self.height());
        let (mut labels, states) = (cut_left(&mut area, names + 1), cut_right(&mut area, 7));
        cut_right(&mut labels, 1);
        let has_axis = usize::from(area.height) > self.traces.len().min(5);
        let axis = cut_bottom(&mut area, has_axis.into());
        let (cells, count) = (usize::from(area.width).saturating_sub(2), self.steps.len().max(1));
        let cells = cells.min(count * 9);
        let column = |step: usize| 1 + step * cells / count;
        let steps = self.steps.partition_point(|&index| index < shown);
        let end = if steps < self.steps.len() { column(steps) } else { cells + 2 };
        for (((trace, row), label), state) in self.traces.iter().zip(area.rows()).zip(labels.rows()).zip(states.rows())
        {
            let changes: Vec<_> =
                trace.changes.iter().filter(|(step, _)| *step < steps).map(|&(s, high)| (column(s), high)).collect();
            let (wave, high) = wave(!trace.changes[0].1, &changes, end);
            let look = if trace.is_breaker { style::ACCENT } else { style::FAULT };
            canvas.line(label, Line::styled(trace.name, style::FAINT));
            // A low trace lies against the high one under it, and only colour parts them.
            let cell = |c: char| Span::styled(c.to_string(), if c == '▁' { style::FAINT } else { look });
            canvas.line(row, Line::from_iter(wave.chars().map(cell)));
            if trace.is_breaker {
                let (key, look): (_, Style) =
                    if high { ("trace.closed", style::GOOD) } else { ("trace.open", style::URGENT) };
                let after = Rect { x: row.x + (cells as u16 + 3).min(row.width + 1), width: 6, ..state };
                canvas.line(after, Span::styled(canvas.phrases.get(key), look));
            }
        }
        let (mut offsets, origin) = (String::new(), &self.alarms[origin(self.alarms)]);
        for (step, &index) in self.steps[..steps].iter().enumerate() {
            let label = offset(&self.alarms[index], origin).replace('+', "");
            if offsets.len() < column(step) && column(step) + label.len() <= cells + 9 {
                offsets = text::pad(&offsets, column(step)) + &label;
            }
        }
        canvas.line(Rect { width: axis.width + states.width, ..axis }, Line::styled(offsets, style::FAINT));
    }
}

/// The trace, and whether it ends high.
fn wave(mut high: bool, changes: &[(usize, bool)], cells: usize) -> (String, bool) {
    let mut changes = changes.iter().peekable();
    let cell = |x| {
        let (was, mut count) = (high, 0);
        while let Some(&(_, to)) = changes.next_if(|&&(column, _)| column <= x) {
            (high, count) = (to, count + 1);
        }
        match (was, high, count) {
            (false, true, _) => '╱',
            (true, false, _) => '╲',
            (true, true, 0) => '▔',
            (false, false, 0) => '▁',
            (true, true, 1) => '↑',
            _ => '╳',
        }
    };
    let wave = (0..cells).map(cell).collect();
    (wave, high)
}
