//! How the matches spread over time, and the bar that the list has jumped to.
//!
//! ```text
//!    ▂  ▅▂   █▁   ▃
//!  24-03-01  ▲ 03-05 08:00 · 12    24-03-09
//! ```

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::alarm::Time;
use crate::engine::api::Histogram;
use crate::tui::draw::{Canvas, Spot, cut_bottom, cut_left, cut_right, style, text};

pub(super) const BARS: usize = 72;

#[derive(Default)]
pub(super) struct Bars {
    pub histogram: Histogram,
    pub chosen: Option<usize>,
}

impl Bars {
    pub const NAME: &str = "bars";

    pub fn total(&self) -> u64 {
        self.histogram.buckets.iter().map(|bucket| bucket.count).sum()
    }

    pub fn span(&self, bar: usize) -> Range<i64> {
        let start = self.histogram.since + bar as i64 * self.histogram.step_ms;
        start..start + self.histogram.step_ms
    }

    pub fn bar_at(&self, millis: i64) -> Option<usize> {
        let bar = millis.checked_sub(self.histogram.since)?.checked_div_euclid(self.histogram.step_ms)?;
        usize::try_from(bar).ok().filter(|&bar| bar < self.histogram.buckets.len())
    }

    /// The nearest bar with anything in it, before or after `from`.
    pub fn neighbour(&self, from: usize, earlier: bool) -> Option<usize> {
        let is_filled = |&bar: &usize| self.histogram.buckets[bar].count > 0;
        let len = self.histogram.buckets.len();
        if earlier { (0..from.min(len)).rfind(is_filled) } else { (from + 1..len).find(is_filled) }
    }

    /// `marked` is the bar of the row under the cursor.
    pub fn render(&self, mut area: Rect, marked: Option<usize>, canvas: &mut Canvas) {
        let (buckets, cells) = (&self.histogram.buckets, usize::from(area.width));
        if buckets.is_empty() || cells == 0 {
            return;
        }
        let mut axis = cut_bottom(&mut area, 1);
        let bars = |cell: usize| {
            let first = cell * buckets.len() / cells;
            first..((cell + 1) * buckets.len() / cells).max(first + 1)
        };
        let heights: Vec<f64> =
            (0..cells).map(|cell| buckets[bars(cell)].iter().map(|b| b.count).max().unwrap_or(0) as f64).collect();
        let is_marked = |cell| marked.is_some_and(|bar| bars(cell).contains(&bar));
        canvas.columns(area, &heights, |cell| if is_marked(cell) { style::ACCENT } else { style::FAINT });
        for (cell, column) in area.columns().enumerate() {
            canvas.spot(column, Spot::List(Self::NAME, Some(bars(cell).start)));
        }
        let now = canvas.watch.now;
        let stamp = |millis| Time { millis, ..now }.local().format("%Y-%m-%d %H:%M").to_string();
        let (start, end) = (stamp(self.span(0).start), stamp(self.span(buckets.len()).start));
        let mut taken = 0..0;
        if let Some((bar, cell)) = marked.zip((0..cells).find(|&cell| is_marked(cell))) {
            let words = format!("{} · {}", stamp(self.span(bar).start), buckets[bar].count);
            let width = text::width(&words) + 2;
            let (label, x) = if cell + width <= cells {
                (format!("▲ {words}"), cell)
            } else {
                (format!("{words} ▲"), (cell + 1).saturating_sub(width))
            };
            canvas.line(
                Rect { x: axis.x + x as u16, width: width as u16, ..axis }.intersection(axis),
                Line::styled(label, style::ACCENT),
            );
            taken = x..x + width;
        }
        if taken.is_empty() || taken.start > start.len() {
            canvas.line(cut_left(&mut axis, start.len() as u16), Line::styled(start, style::FAINT));
        }
        if taken.end + end.len() < cells {
            canvas.line(cut_right(&mut axis, end.len() as u16), Line::styled(end, style::FAINT));
        }
    }
}
