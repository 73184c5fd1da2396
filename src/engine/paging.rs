//! Hands the faults that are owed to the `on_event` hook.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::Engine;
use crate::event::EventId;
use crate::hook::Hook;

#[derive(Default)]
pub struct State {
    /// With the hook now.
    handed: Mutex<FxHashSet<EventId>>,
    trouble: Mutex<Option<String>>,
}

impl State {
    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().clone()
    }
}

/// Only an engine that follows sources pages: a short command's would end with the hook half run.
pub fn start(engine: &Arc<Engine>) -> Result<()> {
    let (weak, weak_too, wake) = (Arc::downgrade(engine), Arc::downgrade(engine), engine.hook_wake.clone());
    let Some(hook) = Hook::start(&engine.config.hook, move |id, outcome| done(&weak_too, id, outcome))? else {
        return Ok(());
    };
    std::thread::Builder::new().name("paging".into()).spawn(move || {
        while let Some(engine) = weak.upgrade() {
            if let Err(error) = hand_over(&engine, &hook) {
                *engine.areas.paging.trouble.lock() = Some(format!("{error:#}"));
            }
            drop(engine);
            wake.recv_timeout(Duration::from_secs(1)).ok();
        }
    })?;
    Ok(())
}

fn hand_over(engine: &Engine, hook: &Hook) -> Result<()> {
    let mut handed = engine.areas.paging.handed.lock();
    for (id, json) in engine.pending_hooks()? {
        if !handed.contains(&id) && hook.fire(id, json) {
            handed.insert(id);
        }
    }
    Ok(())
}

fn done(engine: &Weak<Engine>, id: EventId, outcome: Result<(), String>) {
    let Some(engine) = engine.upgrade() else { return };
    let paging = &engine.areas.paging;
    *paging.trouble.lock() = outcome.err();
    // If that cannot be stored, the next engine pages again, and this one does not page over and over.
    if engine.hook_done(id).is_ok() {
        paging.handed.lock().remove(&id);
    }
}
