//! What the engine does by the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::api::Update;
use super::{Engine, areas, guarded, resident};

const TICK: Duration = Duration::from_secs(1);
/// The longest that a line waits for its block.
const SEAL_EVERY: Duration = Duration::from_secs(60);

/// On a thread of that name, until the engine closes and drops the other end of `stop`.
fn every_tick(
    name: &'static str,
    engine: &Arc<Engine>,
    stop: Receiver<()>,
    mut work: impl FnMut(&Arc<Engine>) -> Result<()> + Send + 'static,
) -> Result<()> {
    let engine = Arc::downgrade(engine);
    std::thread::Builder::new().name(name.into()).spawn(move || {
        while stop.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
            && let Some(engine) = engine.upgrade()
        {
            engine.note_trouble(name, guarded(|| work(&engine))).ok();
        }
    })?;
    Ok(())
}

/// Rewriting blocks can take seconds, so it has a thread of its own.
pub fn start(engine: &Arc<Engine>, stop: Receiver<()>) -> Result<()> {
    let (mut told, mut sealed) = (None, Instant::now());
    every_tick("clock", engine, stop.clone(), move |engine| {
        resident::set_working(!engine.jobs.list().is_empty());
        let status = engine.status().map(|status| {
            if told.replace(status.clone()).as_ref() != Some(&status) {
                engine.publish(Update::Status(status));
            }
        });
        status.and(engine.settle_on_the_clock()).and(areas::on_tick(engine))
    })?;
    every_tick("upkeep", engine, stop, move |engine| {
        if sealed.elapsed() >= SEAL_EVERY {
            sealed = Instant::now();
            engine.following.forget_stored_keys();
            engine.seal()?;
        }
        engine.tidy()
    })
}
