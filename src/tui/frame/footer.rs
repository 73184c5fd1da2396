//! The bottom row: the keys that apply just now, or what the last one did.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::draw::{Canvas, Spot, cut_left, cut_right, style, text};
use crate::tui::keys::Action;
use crate::tui::pane::Pane;
use crate::tui::state::{State, Tone};

/// An error is worth reading whole, so it may take more than one row.
pub(super) fn height(state: &State, width: u16) -> u16 {
    let error = state.remark.as_ref().filter(|remark| remark.tone == Tone::Error);
    error.map_or(1, |error| text::wrap(&Line::raw(&error.text), width.saturating_sub(3)).len().min(4) as u16)
}

pub(super) fn render(state: &State, mut area: Rect, canvas: &mut Canvas) {
    canvas.clear(area);
    cut_left(&mut area, 1);
    let modal = state.popup.as_ref().map(|popup| popup.hint()).or(state.help.as_ref().map(|_| "hint.help"));
    match (&state.remark, modal.or(state.pane(state.focus()).and_then(Pane::advice))) {
        (Some(remark), _) if remark.tone == Tone::Error => {
            canvas.line(cut_left(&mut area, 2), Line::styled("!", style::URGENT));
            canvas.lines(area, text::wrap(&Line::styled(&remark.text, style::URGENT), area.width));
        }
        (Some(remark), _) if remark.tone == Tone::Saved => {
            hint(state, Action::Undo, &mut area, cut_right, canvas);
            canvas.line(area, Line::styled(format!("✓ {}", remark.text), style::GOOD));
        }
        (Some(remark), _) => canvas.line(area, Line::styled(&remark.text, style::STRONG)),
        (None, Some(key)) => canvas.line(area, canvas.say(key)),
        (None, None) => {
            if !state.is_typing() {
                hint(state, Action::Help, &mut area, cut_right, canvas);
            }
            let scopes = state.scopes();
            let mut hints = state.pane(state.focus()).map(Pane::hints).unwrap_or_default();
            if !hints.contains(&Action::Ask) && !state.chat_focused && !state.is_typing() {
                hints.push(Action::Ask);
            }
            for action in hints {
                let applies =
                    state.keys.bindings.iter().any(|bound| bound.action == action && scopes.contains(&bound.scope));
                if applies && !hint(state, action, &mut area, cut_left, canvas) {
                    break;
                }
            }
        }
    }
}

/// Says whether there was room.
fn hint(state: &State, action: Action, area: &mut Rect, cut: fn(&mut Rect, u16) -> Rect, canvas: &mut Canvas) -> bool {
    let own = state.pane(state.focus()).and_then(|pane| pane.hint_name(action));
    let name = own.map_or(state.keys.name(action, &state.phrases), |key| state.phrases.get(key));
    let key = state.keys.label(action);
    let width = text::width(&key) + text::width(name) + 3;
    let fits = width <= usize::from(area.width);
    if fits && !key.is_empty() {
        let place = cut(area, width as u16);
        canvas.line(place, vec![Span::styled(key, style::KEY), Span::raw(" "), Span::raw(name)]);
        canvas.spot(place, Spot::Key(action));
    }
    fits
}
