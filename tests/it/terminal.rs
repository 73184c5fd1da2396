//! A program in a pseudo-terminal, and the screen that it draws there.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Generous, because it only bounds a failure.
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Seen {
    pub parser: vt100::Parser,
    /// Every byte that the program has written.
    pub bytes: Vec<u8>,
    /// The program has closed the terminal, or the terminal is being hung up.
    ended: bool,
}

impl Seen {
    pub fn text(&self) -> String {
        let screen = self.parser.screen();
        screen.rows(0, screen.size().1.get()).collect::<Vec<_>>().join("\n")
    }

    pub fn count(&self, bytes: &str) -> usize {
        memchr::memmem::find_iter(&self.bytes, bytes).count()
    }
}

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    line: Option<Line>,
    seen: Arc<(Mutex<Seen>, Condvar)>,
}

struct Line {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    reader: JoinHandle<()>,
}

fn size(columns: u16, rows: u16) -> (PtySize, NonZeroU16, NonZeroU16) {
    let at_least_two = |cells: u16| NonZeroU16::new(cells.max(2)).unwrap();
    (PtySize { rows, cols: columns, ..PtySize::default() }, at_least_two(rows), at_least_two(columns))
}

impl Terminal {
    pub fn open(command: &Command, columns: u16, rows: u16) -> Self {
        Self::start(command, columns, rows, true)
    }

    /// Where it is not the `controlling` terminal, hanging up sends no SIGHUP.
    pub fn start(command: &Command, columns: u16, rows: u16, controlling: bool) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env("TERM", "xterm-256color");
        ["NO_COLOR", "COLORFGBG"].into_iter().for_each(|name| builder.env_remove(name));
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        builder.cwd(command.get_current_dir().unwrap_or(&std::env::current_dir().unwrap()));
        builder.set_controlling_tty(controlling);
        let (size, rows, columns) = size(columns, rows);
        let pty = native_pty_system().openpty(size).unwrap();
        let child = pty.slave.spawn_command(builder).unwrap();
        let seen = Seen { parser: vt100::Parser::new(rows, columns, 0), bytes: Vec::new(), ended: false };
        let seen = Arc::new((Mutex::new(seen), Condvar::new()));
        let (output, shared) = (pty.master.try_clone_reader().unwrap(), seen.clone());
        let reader = std::thread::spawn(move || read(output, &shared));
        let line = Line { keyboard: pty.master.take_writer().unwrap(), master: pty.master, reader };
        Self { child, line: Some(line), seen }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.line.as_mut().unwrap().keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, condition: impl Fn(&Seen) -> bool) -> &mut Self {
        let waiting = |seen: &mut Seen| !condition(seen) && !seen.ended;
        let (seen, waited) = self.seen.1.wait_timeout_while(self.seen(), PATIENCE, waiting).unwrap();
        let gave_up = waited.timed_out() || (seen.ended && !condition(&seen));
        assert!(!gave_up, "gave up waiting for {what}:\n{}", seen.text());
        drop(seen);
        self
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        self.until(words, |seen| seen.text().contains(words))
    }

    #[track_caller]
    pub fn hides(&mut self, words: &str) -> &mut Self {
        self.until(&format!("{words} to go"), |seen| !seen.text().contains(words))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        let (size, rows, columns) = size(columns, rows);
        self.seen().parser.set_size(rows, columns);
        self.line.as_ref().unwrap().master.resize(size).unwrap();
    }

    /// Whether the terminal reads whole lines and echoes them, as a shell leaves it.
    pub fn is_cooked(&self) -> bool {
        let modes = self.line.as_ref().unwrap().master.get_termios().unwrap().local_flags.bits();
        let cooked = nix::libc::ICANON | nix::libc::ECHO;
        modes & cooked == cooked
    }

    /// Closes our end, as sshd does when the connection drops.
    pub fn hang_up(&mut self) {
        self.seen().ended = true;
        // A redraw wakes the reader, which holds our end open too.
        self.send("\x0c");
        self.line.take().unwrap().reader.join().unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn read(mut output: impl Read, (seen, changed): &(Mutex<Seen>, Condvar)) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let count = output.read(&mut buffer).unwrap_or(0);
        let Ok(mut seen) = seen.lock() else { return };
        seen.parser.process(&buffer[..count]);
        seen.bytes.extend(&buffer[..count]);
        seen.ended |= count == 0;
        changed.notify_all();
        if seen.ended {
            return;
        }
    }
}
