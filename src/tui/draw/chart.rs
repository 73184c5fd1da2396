//! Bars and sparklines.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Canvas;

const HEIGHTS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// `share` (0 to 1) of `cells`, filled from the left and padded with spaces.
pub fn bar(share: f32, cells: usize) -> String {
    let filled = (share.clamp(0.0, 1.0) * cells as f32).round() as usize;
    "■".repeat(filled) + &" ".repeat(cells - filled)
}

/// How far a job has got.
pub fn gauge(share: f32, cells: usize) -> String {
    bar(share, cells).replace(' ', "·")
}

/// One character a value, scaled to the largest.
pub fn sparkline(values: impl IntoIterator<Item = f64> + Clone) -> String {
    let most = values.clone().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    values.into_iter().map(|value| HEIGHTS[1 + (value.max(0.0) / most * 7.0).ceil() as usize]).collect()
}

impl Canvas<'_> {
    /// Upright bars, one cell wide and scaled to the largest. Any value above zero shows.
    pub fn columns(&mut self, area: Rect, values: &[f64], look: impl Fn(usize) -> Style) {
        let most = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for (row, below) in area.rows().zip((0..usize::from(area.height)).rev()) {
            let cells = values.iter().take(usize::from(area.width)).enumerate().map(|(index, value)| {
                let eighths = (value / most * f64::from(area.height) * 8.0).ceil() as usize;
                Span::styled(HEIGHTS[eighths.saturating_sub(below * 8).min(8)].to_string(), look(index))
            });
            self.line(row, Line::from_iter(cells));
        }
    }
}
