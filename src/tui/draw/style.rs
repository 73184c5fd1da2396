//! What each kind of text looks like. Panels name a meaning; the theme picks the colour when the frame is finished.
//! Colour never carries a state alone: there is always a symbol or a word beside it.

use ratatui::style::{Color, Modifier, Style};

use crate::config::Theme;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const FAINT: Style = Style::new().fg(Color::DarkGray);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const WARNING: Style = Style::new().fg(Color::Yellow);
pub const FAULT: Style = Style::new().fg(Color::Red);
pub const URGENT: Style = FAULT.add_modifier(Modifier::BOLD);
pub const HEADING: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const KEY: Style = HEADING;
pub const INVERSE: Style = Style::new().add_modifier(Modifier::REVERSED);
pub const TYPED_IN: Style = Style::new().add_modifier(Modifier::UNDERLINED);
pub const MATCH: Style = WARNING.add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED));

/// From the fixed part of the 256-colour palette, since PuTTY and Xshell make the first sixteen too dark to read.
/// `Auto` has middle tones, which read on either background.
pub(super) fn themed(colour: Color, theme: Theme) -> Color {
    let [either, dark, light] = match colour {
        Color::Red => [196, 203, 160],
        Color::Yellow => [172, 214, 130],
        Color::Green => [35, 78, 28],
        Color::Cyan => [32, 75, 25],
        Color::DarkGray => [244, 246, 242],
        _ => return Color::Reset,
    };
    match theme {
        Theme::Auto => Color::Indexed(either),
        Theme::Dark => Color::Indexed(dark),
        Theme::Light => Color::Indexed(light),
        Theme::None => Color::Reset,
    }
}
