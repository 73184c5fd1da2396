//! History's layout: the form, the histogram, the matches and, where there is room, the selected event.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::History;
use crate::engine::api::Subject;
use crate::tui::draw::{Canvas, Spot, cut_bottom, cut_right, cut_top, style};
use crate::tui::event;
use crate::tui::keys::Action;
use crate::tui::pane::PaneId;

pub(super) fn render(history: &History, mut area: Rect, canvas: &mut Canvas) {
    let (width, height, phrases) = (area.width, area.height, canvas.phrases);
    history.form.render(cut_top(&mut area, 2), canvas);
    if height >= 16 {
        let title = if history.zooms.is_empty() { "history.bars" } else { "history.zoomed" };
        let inside = canvas.panel(cut_top(&mut area, (height / 6).max(5)), canvas.say(title), false);
        history.bars.render(inside, history.marked_bar(), canvas);
    }
    if history.subject == Subject::Events && !history.events.is_empty() {
        match (width, height) {
            (140.., _) => canvas.inset(PaneId::Event, cut_right(&mut area, width * 12 / 25)),
            (_, 36..) => canvas.inset(PaneId::Event, cut_bottom(&mut area, height * 2 / 5)),
            _ => {}
        }
    }
    let tab = |subject, key| match history.subject == subject {
        true => Span::raw(format!("[{}]", phrases.get(key))),
        false => Span::styled(format!(" {} ", phrases.get(key)), style::FAINT),
    };
    let mut title = Line::from(vec![tab(Subject::Events, "events"), tab(Subject::Alarms, "alarms")]);
    title.extend(history.alarms.remarks(canvas).into_iter().filter(|_| history.subject == Subject::Alarms));
    let focused = history.form.typing.is_none();
    let inside = canvas.panel(area, title, focused);
    canvas.spot(Rect { height: 1, ..area }, Spot::Key(Action::NextPane));
    match history.subject {
        Subject::Events => {
            event::list(inside, history.len(), |row| &history.events[row], &history.cursor, focused, canvas)
        }
        Subject::Alarms => history.alarms.view(inside, focused, canvas),
    }
    let searching = history.awaited.is_some();
    let count = phrases.fill("history.count", &[("count", &history.bars.total())]);
    canvas.footnote(
        area,
        Line::styled(
            if searching || history.counting { phrases.get("history.searching") } else { &count },
            style::FAINT,
        ),
    );
    if history.len() == 0 {
        let notice = match &history.query {
            None => "history.bad-time",
            _ if searching => "history.searching",
            _ if canvas.watch.status.alarms == 0 => "history.empty",
            _ if history.subject == Subject::Events => "history.no-events",
            _ => "history.no-alarms",
        };
        canvas.notice(inside, &canvas.say(notice));
    }
}
