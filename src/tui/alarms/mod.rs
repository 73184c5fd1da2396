//! Lists of alarm lines, as the Monitor, History and the view around a line all show them.

mod around;
mod list;

use ratatui::style::Style;

pub use around::Around;
pub use list::{AlarmList, Entry};

use super::draw::style;
use crate::alarm::{Level, State};
use crate::engine::api::AlarmRow;

/// A reset is faint whatever its level.
pub fn look(alarm: &AlarmRow) -> Style {
    match alarm.level {
        _ if alarm.state == State::Off || alarm.shelved => style::FAINT,
        Level::Accident => style::FAULT,
        Level::Abnormal | Level::Limit => style::WARNING,
        Level::Position => style::ACCENT,
        Level::Notice => style::PLAIN,
    }
}

pub fn level_key(level: Level) -> &'static str {
    match level {
        Level::Accident => "level.accident",
        Level::Abnormal => "level.abnormal",
        Level::Limit => "level.limit",
        Level::Position => "level.position",
        Level::Notice => "level.notice",
    }
}
