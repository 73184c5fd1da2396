//! The top row: the screens, who is on shift, and the clock.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::draw::{Canvas, Spot, cut_left, cut_right, style, text};
use crate::tui::keys::{Action, Screen};
use crate::tui::pane::PaneId;
use crate::tui::state::State;

const NAME: &str = " gridtail ";

pub(super) fn render(state: &State, mut area: Rect, canvas: &mut Canvas) {
    canvas.clear(area);
    let screens =
        state.panes.iter().filter_map(|(id, _)| if let PaneId::Screen(screen) = id { Some(*screen) } else { None });
    let screens: Vec<_> = screens.collect();
    let width = |named: bool, gap: usize| screens.iter().map(|&s| tab(state, s, named).width() + gap).sum::<usize>();
    let room = usize::from(area.width);
    // In a narrow window the program's name goes first, then the gaps, then the other screens' names.
    if width(true, 2) + NAME.len() + 7 <= room {
        canvas.line(cut_left(&mut area, NAME.len() as u16), Line::styled(NAME, style::STRONG));
    }
    let (gap, named) = (1 + usize::from(width(true, 2) <= room), width(true, 1) <= room);
    for &screen in &screens {
        let mut line = tab(state, screen, named);
        line.spans.insert(0, Span::raw(" "));
        let place = cut_left(&mut area, (line.width() + gap - 1) as u16);
        canvas.line(place, line);
        canvas.spot(place, Spot::Key(Action::Show(screen)));
        if screen == state.screen {
            canvas.tint(place, style::INVERSE.patch(style::HEADING));
        }
    }
    // No seconds: an idle console sends nothing.
    let clock = state.watch.now.local().format(" %H:%M ").to_string();
    for (part, look) in [(Some(clock), style::STRONG), (state.settings.operator.clone(), style::FAINT)] {
        if let Some(part) = part.filter(|part| text::width(part) <= usize::from(area.width)) {
            canvas.line(cut_right(&mut area, text::width(&part) as u16), Line::styled(part, look));
        }
    }
}

fn tab(state: &State, screen: Screen, named: bool) -> Line<'_> {
    let action = Action::Show(screen);
    let mut line = Line::from(Span::styled(state.keys.label(action), style::KEY));
    if named || screen == state.screen {
        line.push_span(format!(" {}", state.keys.name(action, &state.phrases)));
    }
    line
}
