//! Health's layout. Where there is room every list shows; otherwise they share one panel.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::HealthScreen;
use super::lists::List;
use crate::tui::draw::{Canvas, Spot, Table, cut_left, cut_top, style};

pub(super) fn render(screen: &HealthScreen, mut area: Rect, canvas: &mut Canvas) {
    let (watch, width, height) = (canvas.watch, area.width, area.height);
    canvas.line(cut_top(&mut area, 1), engine(canvas));
    if let Some(why) = &watch.health.hook_trouble {
        let words = format!(" ! {}", canvas.phrases.fill("health.hook", &[("why", why)]));
        canvas.line(cut_top(&mut area, 1), Line::styled(words, style::URGENT));
    }
    let sources = watch.health.sources.len().clamp(1, usize::from(height / 6).max(1)) as u16;
    list(screen, List::Sources, cut_top(&mut area, sources + 3), canvas);
    rate(cut_top(&mut area, (height / 6).max(4)), canvas);
    let lists = &List::ALL[1..];
    if width >= 130 && height >= 32 {
        let across = if width >= 180 { 3 } else { 2 };
        let rows_high = area.height.div_ceil((lists.len() / across) as u16);
        for row in lists.chunks(across) {
            let mut places = cut_top(&mut area, rows_high);
            row.iter().for_each(|&one| list(screen, one, cut_left(&mut places, width.div_ceil(across as u16)), canvas));
        }
        return;
    }
    let shown = if screen.focus == List::Sources { List::Stations } else { screen.focus };
    let mut tabs = cut_top(&mut area, 1);
    for &one in lists {
        let look = if one == shown { style::HEADING } else { style::FAINT };
        let tab = Line::styled(format!(" {} ", title(screen, one, canvas)), look);
        let place = cut_left(&mut tabs, tab.width() as u16);
        canvas.line(place, tab);
        canvas.spot(place, Spot::List(one.key(), None));
    }
    list(screen, shown, area, canvas);
}

fn title(screen: &HealthScreen, list: List, canvas: &Canvas) -> String {
    format!("{} {}", canvas.phrases.get(list.key()), list.total(canvas.watch, &screen.unread))
}

fn engine(canvas: &Canvas) -> Line<'static> {
    let status = &canvas.watch.status;
    let words = canvas.phrases.fill(
        "health.engine",
        &[
            ("alarms", &status.alarms),
            ("events", &status.events),
            ("labels", &status.labels),
            ("consoles", &status.consoles),
            ("pid", &status.pid),
        ],
    );
    Line::styled(format!(" {words}"), style::FAINT)
}

fn rate(area: Rect, canvas: &mut Canvas) {
    let (health, phrases) = (&canvas.watch.health, canvas.phrases);
    let most = health.per_minute.iter().max().copied().unwrap_or(0);
    let mut title = Line::raw(phrases.fill("health.rate", &[("most", &most)]));
    let (key, look) = if health.flood { ("health.flood", style::WARNING) } else { ("health.calm", style::FAINT) };
    title.push_span(Span::styled(format!(" · {}", phrases.fill(key, &[("count", &health.new_alarms)])), look));
    let inside = canvas.panel(area, title, false);
    let (cells, minutes) = (usize::from(inside.width), &health.per_minute);
    let stretched = (0..cells).filter_map(|cell| minutes.get(((cell + 1) * minutes.len()).saturating_sub(1) / cells));
    canvas.columns(inside, &stretched.map(|&count| f64::from(count)).collect::<Vec<_>>(), |_| style::ACCENT);
}

fn list(screen: &HealthScreen, list: List, area: Rect, canvas: &mut Canvas) {
    let (watch, phrases, focused) = (canvas.watch, canvas.phrases, screen.focus == list);
    let inside = canvas.panel(area, title(screen, list, canvas), focused);
    let (len, header) = (list.len(watch, &screen.unread), format!("{}.columns", list.key()));
    if len == 0 {
        canvas.spot(inside, Spot::List(list.key(), None));
        return canvas.notice(inside, &canvas.keys.fill(phrases.get(&format!("{}.none", list.key()))));
    }
    let cursor = focused.then_some(&screen.cursor);
    let table = Table { name: list.key(), columns: list.columns(), header: Some(&header), len, cursor, focused };
    canvas.table(inside, &table, |index| list.row(index, watch, &screen.unread, phrases));
}
