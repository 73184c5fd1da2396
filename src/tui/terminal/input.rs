//! Reads keys, pastes and the mouse, and mends the escape sequences that a slow line splits.

use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use nix::poll::{PollFd, PollFlags, poll};
use ratatui::layout::Position;

use super::TerminalEvent;
use crate::tui::keys::Key;

/// Prints `─` in the corner and asks where the cursor went.
pub(super) const WIDTH_PROBE: &str = "\x1b[H─\x1b[6n";
const PROBE_WAIT: Duration = Duration::from_secs(2);
/// The longest pause between the parts of one escape sequence.
const SPLIT: Duration = Duration::from_millis(700);

pub(super) fn read(events: &Sender<TerminalEvent>) {
    let mut mender = Mender::default();
    let mut pass_on = || {
        let read = mender.translate(event::read()?, Instant::now());
        read.into_iter().try_for_each(|event| events.send(event)).map_err(io::Error::other)
    };
    if draws_wide(&mut pass_on).unwrap_or(false) {
        let _ = events.send(TerminalEvent::DrawsWide);
    }
    while pass_on().is_ok() {}
    let _ = events.send(TerminalEvent::Quit);
}

/// Waits for the answer to the probe, passing keys on meanwhile. crossterm's `position` would hold them back for
/// seconds on a terminal that never answers, so it is called only once input has come that was no event.
fn draws_wide(pass_on: &mut impl FnMut() -> io::Result<()>) -> io::Result<bool> {
    let (stdin, start) = (io::stdin(), Instant::now());
    while start.elapsed() < PROBE_WAIT {
        let arrived = poll(&mut [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)], 50u8) == Ok(1);
        if arrived && !event::poll(Duration::ZERO)? {
            return Ok(matches!(crossterm::cursor::position()?, (2 | 3, 0)));
        }
        while arrived && event::poll(Duration::ZERO)? {
            pass_on()?;
        }
    }
    Ok(false)
}

#[derive(Default)]
struct Mender {
    /// What has followed a recent Esc, and when the last of it came.
    after_escape: Option<(String, Instant)>,
}

impl Mender {
    fn translate(&mut self, event: Event, now: Instant) -> Vec<TerminalEvent> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                // Esc and a quick key after it read as Alt and that key. Nothing is bound to Alt.
                let escape = key.modifiers.contains(KeyModifiers::ALT).then_some(Key::plain(KeyCode::Esc));
                let keys = escape.into_iter().chain([key.into()]);
                keys.filter_map(|key| self.mend(key, now)).map(TerminalEvent::Key).collect()
            }
            Event::Mouse(mouse) => {
                let at = Position::new(mouse.column, mouse.row);
                match mouse.kind {
                    MouseEventKind::Down(MouseButton::Left) => vec![TerminalEvent::Click(at)],
                    MouseEventKind::ScrollUp => vec![TerminalEvent::Wheel { at, up: true }],
                    MouseEventKind::ScrollDown => vec![TerminalEvent::Wheel { at, up: false }],
                    _ => Vec::new(),
                }
            }
            Event::Paste(text) => vec![TerminalEvent::Paste(text)],
            _ => Vec::new(),
        }
    }

    /// Esc goes through at once. If the rest of a sequence follows, it becomes its key or is dropped, never typed.
    fn mend(&mut self, key: Key, now: Instant) -> Option<Key> {
        let begun = self.after_escape.take().filter(|(_, last)| now - *last < SPLIT);
        if key.code == KeyCode::Esc {
            self.after_escape = Some((String::new(), now));
        }
        let (Some((mut sequence, _)), Some(c)) = (begun, key.char()) else { return Some(key) };
        if sequence.is_empty() && !matches!(c, '[' | 'O') {
            return Some(key);
        }
        sequence.push(c);
        if sequence.len() == 1 || ('0'..='?').contains(&c) {
            self.after_escape = Some((sequence, now));
            return None;
        }
        let code = match &sequence[1..] {
            "A" => KeyCode::Up,
            "B" => KeyCode::Down,
            "C" => KeyCode::Right,
            "D" => KeyCode::Left,
            "H" | "1~" => KeyCode::Home,
            "F" | "4~" => KeyCode::End,
            "5~" => KeyCode::PageUp,
            "6~" => KeyCode::PageDown,
            _ => return None,
        };
        Some(Key::plain(code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(typed: &str, gap: Duration) -> Vec<KeyCode> {
        let (mut mender, start) = (Mender::default(), Instant::now());
        let keys = typed.chars().map(|c| Key::plain(if c == '\x1b' { KeyCode::Esc } else { KeyCode::Char(c) }));
        keys.zip(0..).filter_map(|(key, n)| mender.mend(key, start + gap * n)).map(|key| key.code).collect()
    }

    #[test]
    fn the_rest_of_a_split_sequence_is_never_typed() {
        use KeyCode::{Char, Esc, PageUp, Up};
        let quick = Duration::from_millis(100);
        assert_eq!(mended("\x1b[A\x1b[5~", quick), [Esc, Up, Esc, PageUp]);
        assert_eq!(mended("\x1b[<0;12;5Mv", quick), [Esc, Char('v')]);
        assert_eq!(mended("\x1bv", quick), [Esc, Char('v')]);
        assert_eq!(mended("\x1b[", SPLIT), [Esc, Char('[')]);
    }
}
