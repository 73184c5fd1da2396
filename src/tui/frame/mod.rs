//! Draws the whole screen.
//!
//! ```text
//!  gridtail  1 Monitor  2 Review  3 History …                08:11   tabs
//!  ! 2 unacknowledged  城东变 10kV滨河线 …      2 sources · 41/min   banner
//! ┌ the screen, or what is opened over it ───┐┌ Chat ────────────┐
//! └──────────────────────────────────────────┘└──────────────────┘
//!  a acknowledge  v verify  c correct                      ? help   footer
//! ```

mod banner;
mod footer;
mod help;
mod tabs;

use ratatui::layout::Rect;

use super::draw::{Canvas, Frame, HEADER_ROWS, cut_bottom, cut_right, cut_top};
use super::pane::PaneId;
use super::state::State;

/// From this width the chat goes beside the screen, and not under it.
const CHAT_BESIDE: u16 = 120;

pub fn view(state: &State, mut area: Rect) -> Frame {
    let canvas = &mut Canvas::new(area, &state.phrases, &state.keys, &state.watch);
    let header = cut_top(&mut area, HEADER_ROWS);
    let footer = cut_bottom(&mut area, footer::height(state, header.width));
    if state.chat_open {
        let (width, height) = (area.width, area.height);
        let chat = if width >= CHAT_BESIDE {
            cut_right(&mut area, width * 2 / 5)
        } else {
            cut_bottom(&mut area, if state.chat_focused { height * 2 / 3 } else { height / 3 })
        };
        pane(state, PaneId::Chat, chat, canvas);
    }
    match state.front() {
        PaneId::Event | PaneId::Push => event(state, area, canvas),
        front => pane(state, front, area, canvas),
    }
    canvas.is_inset = true;
    for (id, area) in std::mem::take(&mut canvas.insets) {
        if id == PaneId::Event { event(state, area, canvas) } else { pane(state, id, area, canvas) }
    }
    (canvas.pane, canvas.focused) = (PaneId::Frame, true);
    footer::render(state, footer, canvas);
    if let Some(cursor) = &state.help {
        help::render(state, cursor, canvas);
    }
    if let Some(popup) = &state.popup {
        popup.view(canvas);
    }
    let mut rows = header;
    tabs::render(state, cut_top(&mut rows, 1), canvas);
    banner::render(state, rows, canvas);
    canvas.finish(state.settings.theme, state.settings.ascii)
}

fn pane(state: &State, id: PaneId, area: Rect, canvas: &mut Canvas) {
    if let Some(pane) = state.pane(id).filter(|_| !area.is_empty()) {
        (canvas.pane, canvas.focused) = (id, id == state.focus());
        pane.view(area, canvas);
    }
}

/// The selected event and its push panel, which shrinks to one line where there is little room.
fn event(state: &State, mut area: Rect, canvas: &mut Canvas) {
    let wanted = |id| state.pane(id).map_or(0, |pane| pane.height(area.width, canvas));
    let spare = area.height.saturating_sub(wanted(PaneId::Event));
    let (width, height) = (area.width, area.height);
    let push = match wanted(PaneId::Push) {
        0 => Rect::ZERO,
        _ if width >= 150 => cut_right(&mut area, width * 9 / 20),
        rows if height >= if canvas.is_inset { 17 } else { 30 } => {
            cut_bottom(&mut area, rows.min(spare.max(height * 2 / 5)))
        }
        _ if state.front() == PaneId::Push => cut_bottom(&mut area, height),
        _ => cut_bottom(&mut area, 1),
    };
    pane(state, PaneId::Event, area, canvas);
    pane(state, PaneId::Push, push, canvas);
}
