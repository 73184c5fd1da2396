//! Ends the process when its terminal hangs up or a signal asks.
//!
//! On a dropped connection crossterm's reader spins and SIGHUP may never come, so nothing here depends on either.

use std::io;
use std::os::fd::AsFd;
use std::thread;
use std::time::Duration;

use crossbeam_channel::Sender;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use super::TerminalEvent;

/// How long an orderly exit may take. Cutting it short loses nothing: the store is made to survive a kill.
const GRACE: Duration = Duration::from_millis(1500);

pub(super) fn start(events: Sender<TerminalEvent>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH])?;
    let on_signal = events.clone();
    thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in &mut signals {
            let _ = on_signal.try_send(match signal {
                SIGTSTP => TerminalEvent::Suspend,
                // crossterm would miss one that came before its first read.
                SIGWINCH => TerminalEvent::Resized,
                SIGCONT => TerminalEvent::Continued,
                _ => end(&on_signal),
            });
        }
    })?;
    thread::Builder::new().name("hang-up".into()).spawn(move || {
        // Asking for no events leaves only a hang-up or an error to end the wait.
        let stdin = io::stdin();
        while poll(&mut [PollFd::new(stdin.as_fd(), PollFlags::empty())], PollTimeout::NONE) == Err(Errno::EINTR) {}
        end(&events)
    })?;
    Ok(())
}

fn end(events: &Sender<TerminalEvent>) -> ! {
    let _ = events.try_send(TerminalEvent::Quit);
    thread::sleep(GRACE);
    // The console is stuck, most likely in a write that nobody reads, so writing to restore would stick too.
    let _ = crossterm::terminal::disable_raw_mode();
    std::process::exit(1)
}
