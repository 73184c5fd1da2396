//! Draws the Model screen.
//!
//! ```text
//! ┌ Versions ─────────────────────────────────────┐┌ Training ──────────────┐
//! │>site-3fa2c1d0 waiting 03-05 08:11  812  -     ││ 91.2% → 99.1%  ▂▅▇█    │
//! │ sim-90c41e77  active                    93.0% ││                        │
//! └───────────────────────────────────────────────┘└────────────────────────┘
//! ┌ Scores ───────────────────────────────────────┐┌ Confusion ─────────────┐
//! └───────────────────────────────────────────────┘└────────────────────────┘
//! ```

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{ModelScreen, PAGES, Page};
use crate::engine::api::{LibraryScore, TRAINING, VersionState};
use crate::learn::metrics::percent;
use crate::text::{Phrases, columns};
use crate::tui::draw::Column::{Fill, Fit, Number, Text};
use crate::tui::draw::{Canvas, Row, Table, chart, cut_bottom, cut_left, cut_right, cut_top, style, text};

/// From this size all three pages show at once.
const ROOMY: (u16, u16) = (150, 28);

pub fn screen(screen: &ModelScreen, mut area: Rect, canvas: &mut Canvas) {
    let Rect { width, height, .. } = area;
    if let Some(job) = canvas.watch.jobs.iter().find(|job| job.name == TRAINING) {
        let share = job.done as f32 / job.total.max(1) as f32;
        let words = format!(" {} {} {}", chart::gauge(share, 30), text::percent(share), canvas.phrases.get(&job.stage));
        canvas.line(cut_bottom(&mut area, 1), Line::styled(words, style::ACCENT));
    }
    if width >= ROOMY.0 && height >= ROOMY.1 {
        let mut top = cut_top(&mut area, 11);
        page(screen, Page::Training, cut_right(&mut top, width / 2), canvas);
        versions(screen, top, canvas);
        page(screen, Page::Scores, cut_left(&mut area, 70), canvas);
        page(screen, Page::Confusion, area, canvas);
    } else {
        versions(screen, cut_top(&mut area, (screen.versions.len().min(5) as u16 + 3).max(5).min(height / 2)), canvas);
        page(screen, screen.page, area, canvas);
        canvas.footnote(area, format!("{}/{}", screen.page as usize + 1, PAGES.len()));
    }
}

fn versions(screen: &ModelScreen, area: Rect, canvas: &mut Canvas) {
    let (phrases, now) = (canvas.phrases, canvas.watch.now);
    let inside = canvas.panel(area, phrases.get("model.versions"), true);
    let (len, cursor) = (screen.versions.len(), Some(&screen.cursor));
    let columns = &[Fit, Text, Fill, Number, Number, Number];
    canvas.table(
        inside,
        &Table { name: "versions", columns, header: Some("model.header"), len, cursor, focused: true },
        |row| {
            let one = &screen.versions[row];
            Row::new(one.cells(phrases, |time| text::when(time, now))).style(match one.state {
                VersionState::Active => style::GOOD,
                VersionState::Waiting => style::WARNING,
                VersionState::Kept => style::PLAIN,
                VersionState::Refused => style::FAINT,
                VersionState::Damaged => style::URGENT,
            })
        },
    );
}

fn page(screen: &ModelScreen, page: Page, area: Rect, canvas: &mut Canvas) {
    let phrases = canvas.phrases;
    let title = ["model.scores", "model.confusion", "model.training"][page as usize];
    let inside = canvas.panel(area, phrases.get(title), false);
    let wrapped = |words: Vec<String>| words.into_iter().flat_map(|line| text::wrap(&Line::raw(line), inside.width));
    let table = |rows: Vec<String>| {
        let look = |index| if index == 0 { style::FAINT } else { style::PLAIN };
        rows.into_iter().enumerate().map(move |(index, line)| Line::styled(line, look(index)))
    };
    let report = screen.version().and_then(|one| one.report.as_ref());
    let trial = report.map(|report| report.describe(phrases)).unwrap_or_default();
    let lines: Vec<Line> = match (page, screen.score()) {
        (Page::Scores, Some(score)) => wrapped(vec![score.headline(phrases)])
            .chain(table(columns(&score.evaluation.network.score_table(phrases))))
            .collect(),
        (Page::Confusion, Some(score)) => table(score.evaluation.network.matrix(phrases)).collect(),
        (Page::Training, Some(score)) => wrapped([trial, curve(score, phrases)].concat()).collect(),
        (_, None) if !trial.is_empty() => wrapped(trial).collect(),
        (_, None) => return canvas.notice(inside, phrases.get("loading")),
    };
    canvas.scrolled(inside, "page", &screen.scroll, lines);
}

fn curve(score: &LibraryScore, phrases: &Phrases) -> Vec<String> {
    let epochs = &score.training.curve;
    let Some((first, last)) = epochs.first().zip(epochs.last()) else { return Vec::new() };
    let line = |key, value: fn(&crate::learn::Epoch) -> f32, show: fn(f32) -> String| {
        let chart = chart::sparkline(epochs.iter().flat_map(|epoch| [f64::from(value(epoch)); 2]));
        format!("{chart} {} {} → {}", phrases.get(key), show(value(first)), show(value(last)))
    };
    vec![
        line("model.loss", |epoch| epoch.loss, |loss| format!("{loss:.3}")),
        line("model.held-out-loss", |epoch| epoch.held_out_loss, |loss| format!("{loss:.3}")),
        line("model.held-out-accuracy", |epoch| epoch.held_out_accuracy, |share| percent(Some(share))),
    ]
}
