//! Results on standard output, as text or JSON Lines, and warnings on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use serde::Serialize;

pub use crate::text::columns;
use crate::text::harmless;

/// Buffered standard output. What goes through its [`Write`] is not made harmless.
pub struct Output {
    stdout: BufWriter<Stdout>,
    json: bool,
    reader_left: Arc<AtomicBool>,
}

impl Output {
    pub(super) fn new(json: bool, reader_left: Arc<AtomicBool>) -> Self {
        Self { stdout: BufWriter::with_capacity(64 * 1024, io::stdout()), json, reader_left }
    }

    /// One result: a line of JSON under `--json`, and otherwise its text.
    pub fn row<T: AsRef<str>>(&mut self, value: &impl Serialize, text: impl FnOnce() -> T) -> Result<()> {
        if self.json { self.json(value) } else { self.line(text()) }
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut *self, value)?;
        Ok(self.write_all(b"\n")?)
    }

    /// A result that is JSON already.
    pub fn json_text(&mut self, json: &str) -> Result<()> {
        Ok(writeln!(self, "{json}")?)
    }

    /// One or more lines of text, made harmless.
    pub fn line(&mut self, text: impl AsRef<str>) -> Result<()> {
        Ok(write_harmless(self, text.as_ref())?)
    }

    /// Dropping flushes too, but would hide a full disk.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.flush()?)
    }

    fn note(&self, error: &io::Error) {
        if error.kind() == ErrorKind::BrokenPipe {
            self.reader_left.store(true, Ordering::Relaxed);
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes).inspect_err(|error| self.note(error))
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stdout.write_all(bytes).inspect_err(|error| self.note(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush().inspect_err(|error| self.note(error))
    }
}

fn write_harmless(to: &mut impl Write, text: &str) -> io::Result<()> {
    text.split('\n').try_for_each(|line| writeln!(to, "{}", harmless(line)))
}

/// A warning or error for the user. With standard error closed there is nobody left to tell.
pub fn warn(message: impl Display) {
    write_harmless(&mut io::stderr().lock(), &format!("gridtail: {message}")).ok();
}
