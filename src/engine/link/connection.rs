//! The engine's end of one connection: a handshake, and then one request or a stream of updates.

use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use crossbeam_channel::RecvTimeoutError;

use super::access::Groups;
use super::wire::{Answer, Ask, Frame, Role, VERSION, Welcome, Wire};
use crate::engine::api::{Update, Who};
use crate::engine::{Call, Engine, guarded, serve};

const PATIENCE: Duration = Duration::from_secs(30);
const CHECK_GONE_EVERY: Duration = Duration::from_secs(2);
const LONGEST_NAME: usize = 100;

/// `is_call` is set while it has a request in hand.
pub fn converse(engine: &Arc<Engine>, groups: &Groups, role: Role, mut wire: Wire, is_call: &AtomicBool) {
    let outcome = guarded(|| answer(engine, groups, role, &mut wire, is_call));
    // A client that hears nothing sends its request to the next engine.
    if let Err(error) = outcome
        && !engine.jobs.is_stopping()
    {
        wire.send(&Answer::Failed(format!("{error:#}"))).ok();
    }
}

fn answer(engine: &Arc<Engine>, groups: &Groups, host: Role, wire: &mut Wire, is_call: &AtomicBool) -> Result<()> {
    wire.stream().set_read_timeout(Some(PATIENCE))?;
    let caller = groups.admit(wire.stream())?;
    let Frame::Message(Ask::Hello { version }) = wire.receive()? else { bail!("not a gridtail client") };
    ensure!(
        version == VERSION,
        "this gridtail is version {version}, and the running engine (process {}) is {VERSION}: restart the older one",
        std::process::id()
    );
    wire.send(&Answer::Welcome(Welcome { access: caller.access, host, pid: std::process::id() }))?;
    let ask = wire.receive()?;
    wire.stream().set_read_timeout(None)?;
    match ask {
        Frame::Message(Ask::Watch) => send_updates(engine, wire),
        Frame::Message(Ask::Call { id, operator, request }) => {
            caller.check(&request)?;
            let operator = operator.map(|name| name.trim().chars().take(LONGEST_NAME).collect::<String>());
            let who = Who { user: caller.user, operator: operator.filter(|name| !name.is_empty()) };
            is_call.store(true, Ordering::SeqCst);
            // The client sends nothing more until it is asked to, so nothing is left in this handle's buffer.
            let reply = serve::serve(engine, &mut Call::new(who, id, Some(wire.try_clone()?)), *request)?;
            Ok(wire.send(&Answer::Done(reply))?)
        }
        _ => bail!("expected a request"),
    }
}

fn send_updates(engine: &Engine, wire: &Wire) -> Result<()> {
    let subscription = engine.subscribers.add();
    wire.send(&Answer::Following(engine.following.paths()))?;
    wire.stream().set_read_timeout(Some(Duration::from_millis(1)))?;
    while !engine.is_broken() && !engine.jobs.is_stopping() {
        match subscription.frames.recv_timeout(CHECK_GONE_EVERY) {
            Ok(frame) => wire.stream().write_all(&frame)?,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => match wire.stream().read(&mut [0]) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => break,
            },
        }
        if subscription.behind.swap(false, Ordering::SeqCst) {
            subscription.frames.try_iter().take(subscription.frames.len()).for_each(drop);
            wire.send(&Answer::Following(engine.following.paths()))?;
            wire.send(&Answer::Update(Update::Stale))?;
        }
    }
    Ok(())
}
