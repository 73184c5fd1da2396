//! Runs a site's `on_event` command, for paging or speech, without ever holding up the caller.

use std::io::{self, Seek, Write};
use std::num::NonZeroU32;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::{Sender, bounded};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde::Deserialize;

use crate::event::EventId;

/// So that one hung page does not delay the next fault's.
const WORKERS: usize = 4;
const QUEUE: usize = 1024;
const LONGEST_SPEECH: Duration = Duration::from_secs(120);
const TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(500);

/// `[hook]`
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    pub on_event: Option<String>,
    pub timeout_s: NonZeroU32,
}

impl Default for HookSettings {
    fn default() -> Self {
        Self { on_event: None, timeout_s: const { NonZeroU32::new(30).expect("30 is not zero") } }
    }
}

pub struct Hook {
    queue: Sender<(EventId, String)>,
}

impl Hook {
    /// `None` when no command is configured. `done` hears of each event once, after its last try.
    pub fn start(
        settings: &HookSettings,
        done: impl Fn(EventId, Result<(), String>) + Send + Sync + 'static,
    ) -> Result<Option<Self>> {
        let Some(command) = &settings.on_event else { return Ok(None) };
        let timeout = Duration::from_secs(settings.timeout_s.get().into());
        let (queue, waiting) = bounded::<(EventId, String)>(QUEUE);
        let done = Arc::new(done);
        for _ in 0..WORKERS {
            let (command, waiting, done) = (command.clone(), waiting.clone(), done.clone());
            thread::Builder::new().name("hook".into()).spawn(move || {
                for (id, json) in waiting {
                    done(id, persist(&command, &json, timeout).map_err(|error| format!("on_event: {error}")));
                }
            })?;
        }
        Ok(Some(Self { queue }))
    }

    /// False when the queue is full, and the event must be offered again.
    pub fn fire(&self, id: EventId, json: String) -> bool {
        self.queue.try_send((id, json)).is_ok()
    }
}

/// Gives `text` to a speech command, and waits until it has been said.
pub fn speak(command: &str, text: &str) -> io::Result<()> {
    run(command, text, LONGEST_SPEECH)
}

fn persist(command: &str, json: &str, timeout: Duration) -> io::Result<()> {
    for tried in 1..TRIES {
        if run(command, json, timeout).is_ok() {
            return Ok(());
        }
        thread::sleep(PAUSE * tried);
    }
    run(command, json, timeout)
}

fn run(command: &str, json: &str, timeout: Duration) -> io::Result<()> {
    // A pipe would block us on a large event that the command never reads, and a file needs a disk with room.
    let mut input = std::fs::File::from(memfd_create("event", MFdFlags::MFD_CLOEXEC)?);
    writeln!(input, "{json}")?;
    input.rewind()?;
    // The engine may be inside a console, whose screen the command must not write on.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let mut child = shell.spawn()?;
    let deadline = Instant::now() + timeout;
    while Instant::now() < deadline {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(io::Error::other(format!("the command failed ({status})"))),
            None => thread::sleep(Duration::from_millis(10)),
        }
    }
    killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL)?;
    child.wait()?;
    Err(io::Error::other(format!("the command was killed after {} s", timeout.as_secs())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(command: String, json: String, timeout_s: u32) -> Result<(), String> {
        let settings = HookSettings { on_event: Some(command), timeout_s: NonZeroU32::new(timeout_s).unwrap() };
        let (send, heard) = bounded(1);
        let hook = Hook::start(&settings, move |_, outcome| send.send(outcome).unwrap()).unwrap().unwrap();
        assert!(hook.fire(EventId(1), json));
        heard.recv().unwrap()
    }

    #[test]
    fn a_command_that_fails_once_gets_the_event_on_its_next_try() {
        let folder = tempfile::tempdir().unwrap();
        let command = format!("cd {}; mkdir tried && exit 1; cat > event", folder.path().display());
        let json = r#"{"station":"城东变 $(false)"}"#;
        assert_eq!(outcome(command, json.into(), 60), Ok(()));
        assert_eq!(std::fs::read_to_string(folder.path().join("event")).unwrap().trim_end(), json);
    }

    #[test]
    fn a_command_that_hangs_without_reading_is_killed() {
        let error = outcome("sleep 600".into(), "x".repeat(1 << 20), 1).unwrap_err();
        assert!(error.contains("killed after 1 s"), "{error}");
    }
}
