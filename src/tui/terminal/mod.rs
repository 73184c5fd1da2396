//! The real terminal: taking it over, giving it back on every exit, reading it and painting it.

mod input;
mod pace;
mod paint;
mod watchdog;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crossbeam_channel::Sender;
use ratatui::layout::{Position, Rect};
use signal_hook::consts::SIGTSTP;

pub use pace::Pace;

use super::draw::Frame;
use super::keys::Key;

/// The other screen, no wrapping at the margin, bracketed paste, no cursor.
const ENTER: &str = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?25l";
const LEAVE: &str = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h";
/// Clicks and the wheel only: crossterm's own command also asks for every movement, which an idle line can do without.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

/// A static, since the panic hook and the watchdog must be able to give the terminal back too.
static TAKEN: AtomicBool = AtomicBool::new(false);

#[derive(Debug, PartialEq, Eq)]
pub enum TerminalEvent {
    Key(Key),
    Paste(String),
    Click(Position),
    Wheel {
        at: Position,
        up: bool,
    },
    Resized,
    /// It draws `─` and `Ⅱ` two cells wide.
    DrawsWide,
    Suspend,
    /// It is ours again after someone else stopped the process.
    Continued,
    Quit,
    /// Another thread panicked, with this message.
    Panicked(String),
}

pub struct Terminal {
    /// Unbuffered and unlocked, so that each frame is one write and a stalled one holds no lock.
    out: File,
    mouse: bool,
    shown: Frame,
}

impl Terminal {
    pub fn require() -> Result<()> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "the console needs a terminal (over SSH, use `ssh -t`); to print a log's events, use `gridtail classify`"
        );
        Ok(())
    }

    /// Takes the terminal, and sends what happens on it to `events` until the process ends.
    pub fn open(events: Sender<TerminalEvent>, mouse: bool) -> Result<Self> {
        let mut terminal = Self { out: output()?, mouse, shown: Frame::default() };
        restore_on_panic(events.clone());
        watchdog::start(events.clone())?;
        terminal.take().context("cannot set up the terminal")?;
        terminal.out.write_all(input::WIDTH_PROBE.as_bytes())?;
        thread::Builder::new().name("keys".into()).spawn(move || input::read(&events))?;
        Ok(terminal)
    }

    /// Also after a stop, when the shell has put its own modes back.
    pub fn take(&mut self) -> io::Result<()> {
        crossterm::terminal::disable_raw_mode()?;
        crossterm::terminal::enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        self.out.write_all(ENTER.as_bytes())?;
        self.forget();
        self.set_mouse(self.mouse);
        Ok(())
    }

    pub fn area(&self) -> Rect {
        // A serial line or a bare pseudo-terminal reports no size at all.
        let size = crossterm::terminal::window_size().ok().filter(|size| size.columns > 0 || size.rows > 0);
        size.map_or(Rect::new(0, 0, 80, 24), |size| Rect::new(0, 0, size.columns.min(1000), size.rows.min(500)))
    }

    pub fn shown(&self) -> &Frame {
        &self.shown
    }

    /// Sends what differs from the last frame, and gives the number of bytes.
    pub fn paint(&mut self, frame: Frame) -> io::Result<usize> {
        let bytes = paint::changes(&self.shown, &frame);
        self.shown = frame;
        self.out.write_all(bytes.as_bytes())?;
        Ok(bytes.len())
    }

    /// Makes the next frame paint everything.
    pub fn forget(&mut self) {
        self.shown = Frame::default();
    }

    pub fn set_mouse(&mut self, on: bool) {
        self.mouse = on;
        self.signal(if on { MOUSE_ON } else { MOUSE_OFF });
    }

    pub fn ring(&mut self) {
        self.signal("\x07");
    }

    /// OSC 52 reaches the clipboard at the user's end of an SSH connection.
    pub fn copy(&mut self, text: &str) {
        self.signal(&format!("\x1b]52;c;{}\x1b\\", BASE64_STANDARD.encode(text)));
    }

    /// If the terminal is gone, the watchdog or the next frame finds that out.
    fn signal(&mut self, codes: &str) {
        let _ = self.out.write_all(codes.as_bytes());
    }

    /// Returns to the shell until `fg`.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        signal_hook::low_level::emulate_default_handler(SIGTSTP)?;
        self.take()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn output() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Errors are dropped: the terminal may be gone, and there is nowhere else to report that.
fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = output().and_then(|mut out| out.write_all([MOUSE_OFF, LEAVE].concat().as_bytes()));
        let _ = crossterm::terminal::disable_raw_mode();
    }
}

/// A panic of the console's own thread gives the terminal back before it prints. Any other is shown on the screen.
fn restore_on_panic(events: Sender<TerminalEvent>) {
    let (console, print) = (thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == console {
            restore();
        }
        if !TAKEN.load(Ordering::SeqCst) || events.try_send(TerminalEvent::Panicked(panic.to_string())).is_err() {
            print(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    #[test]
    fn a_panic_gives_the_terminal_back_and_stays_readable() {
        // The test runs itself in a pseudo-terminal, and that copy panics.
        if std::env::var_os("GRIDTAIL_TEST_PANIC").is_some() {
            let (events, _kept) = crossbeam_channel::bounded(8);
            let _terminal = Terminal::open(events, true).unwrap();
            panic!("on purpose");
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = pty.master.get_termios();
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["a_panic_gives_the_terminal_back", "--nocapture"]);
        command.env("GRIDTAIL_TEST_PANIC", "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut bytes = Vec::new();
        pty.master.try_clone_reader().unwrap().read_to_end(&mut bytes).unwrap();
        assert!(!child.wait().unwrap().success());
        let output = String::from_utf8_lossy(&bytes);
        let (before, after) = output.split_once(LEAVE).unwrap();
        assert!(before.contains(ENTER) && after.contains("on purpose"), "{output:?}");
        assert_eq!(pty.master.get_termios(), modes);
    }
}
