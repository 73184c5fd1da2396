//! One key press, and its name in the config file and on the screen.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::InputRequest;

use crate::text::half_width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub ctrl: bool,
}

/// The name in the config file, the label on the screen, and the key.
const NAMED: [(&str, &str, KeyCode); 16] = [
    ("up", "↑", KeyCode::Up),
    ("down", "↓", KeyCode::Down),
    ("left", "←", KeyCode::Left),
    ("right", "→", KeyCode::Right),
    ("pageup", "PgUp", KeyCode::PageUp),
    ("pagedown", "PgDn", KeyCode::PageDown),
    ("home", "Home", KeyCode::Home),
    ("end", "End", KeyCode::End),
    ("enter", "Enter", KeyCode::Enter),
    ("esc", "Esc", KeyCode::Esc),
    ("tab", "Tab", KeyCode::Tab),
    ("backtab", "Shift-Tab", KeyCode::BackTab),
    ("space", "Space", KeyCode::Char(' ')),
    ("backspace", "Backspace", KeyCode::Backspace),
    ("delete", "Del", KeyCode::Delete),
    ("insert", "Ins", KeyCode::Insert),
];

impl Key {
    pub const fn plain(code: KeyCode) -> Self {
        Self { code, ctrl: false }
    }

    /// The character that it types, if any.
    pub fn char(self) -> Option<char> {
        self.code.as_char().filter(|_| !self.ctrl)
    }

    /// The key that was meant, when a Chinese input method turned it into a full-width character.
    pub(super) fn half_width(self) -> Self {
        let narrow = self.char().and_then(|c| match c {
            '、' => Some('/'),
            '。' => Some('.'),
            _ => half_width(&c.to_string()).parse().ok(),
        });
        narrow.map_or(self, |c| Self::plain(KeyCode::Char(c)))
    }

    /// What it does in a text field: the usual keys of a shell.
    pub fn edit(self) -> Option<InputRequest> {
        Some(match (self.ctrl, self.code) {
            (false, KeyCode::Char(c)) if !c.is_control() => InputRequest::InsertChar(c),
            (_, KeyCode::Backspace) => InputRequest::DeletePrevChar,
            (_, KeyCode::Delete) | (true, KeyCode::Char('d')) => InputRequest::DeleteNextChar,
            (false, KeyCode::Left) | (true, KeyCode::Char('b')) => InputRequest::GoToPrevChar,
            (false, KeyCode::Right) | (true, KeyCode::Char('f')) => InputRequest::GoToNextChar,
            (true, KeyCode::Left) => InputRequest::GoToPrevWord,
            (true, KeyCode::Right) => InputRequest::GoToNextWord,
            (_, KeyCode::Home) | (true, KeyCode::Char('a')) => InputRequest::GoToStart,
            (_, KeyCode::End) | (true, KeyCode::Char('e')) => InputRequest::GoToEnd,
            (true, KeyCode::Char('w')) => InputRequest::DeletePrevWord,
            (true, KeyCode::Char('u')) => InputRequest::DeleteFromStart,
            (true, KeyCode::Char('k')) => InputRequest::DeleteTillEnd,
            (true, KeyCode::Char('y')) => InputRequest::Yank,
            _ => return None,
        })
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        match (event.modifiers.contains(KeyModifiers::CONTROL), event.code) {
            // Xshell and SecureCRT send 0x08 for Backspace, and some clients a line feed for Enter.
            (true, KeyCode::Char('h')) => Self::plain(KeyCode::Backspace),
            (true, KeyCode::Char('j')) => Self::plain(KeyCode::Enter),
            (ctrl, code) => Self { code, ctrl },
        }
    }
}

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let bare = lower.strip_prefix("ctrl-").or(lower.strip_prefix("ctrl+"));
        let (ctrl, bare) = (bare.is_some(), bare.unwrap_or(name));
        let named = NAMED.iter().find(|(id, label, _)| [id, label].iter().any(|n| n.eq_ignore_ascii_case(bare)));
        let function = bare.strip_prefix(['f', 'F']).and_then(|number| number.parse().ok());
        let code = match (bare.parse::<char>(), named, function) {
            (_, Some(&(_, _, code)), _) => code,
            (Ok('h' | 'i' | 'j' | 'm'), ..) if ctrl => bail!("a terminal sends {name} as Backspace, Tab or Enter"),
            (Ok(c), ..) => KeyCode::Char(c),
            (_, _, Some(number @ 1..=12)) => KeyCode::F(number),
            _ => bail!(
                "there is no key named {name:?}; write one character, ctrl-x, f1 to f12, or one of {}",
                NAMED.map(|(id, ..)| id).join(", ")
            ),
        };
        Ok(Self { code, ctrl })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.ctrl { "Ctrl-" } else { "" })?;
        match (NAMED.iter().find(|(.., code)| *code == self.code), self.code) {
            (Some((_, label, _)), _) => f.write_str(label),
            (_, KeyCode::Char(c)) if self.ctrl => c.to_ascii_uppercase().fmt(f),
            (_, code) => code.fmt(f),
        }
    }
}
