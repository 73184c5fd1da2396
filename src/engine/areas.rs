//! Where each area of the product plugs into the engine. Its requests are routed in `serve`.
//!
//! The hooks that take a batch run while the writer's lock is held: they must be quick, and must not write otherwise.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::api::{ActId, Stamp};
use super::dispatch::DispatchAct;
use super::edition::Built;
use super::events::Handled;
use super::graph::{GraphAct, SharedGraph};
use super::plans::Books;
use super::shelves::Shelving;
use super::{Change, Engine, learning};
use crate::alarm::{Alarms, Lexicon};
use crate::event::{EventType, Topology};
use crate::graph::dispatch::Dispatch;
use crate::graph::plans::Plans;
use crate::store::{Batch, Models};

/// What the areas keep in memory. Every command opens the engine, so each loads only when it is first used.
#[derive(Default)]
pub struct Areas {
    pub(super) chat: super::ask::State,
    pub(super) corrections: super::corrections::State,
    pub(super) plans: Built<Plans>,
    pub(super) dispatch: Built<Dispatch>,
    pub graph: SharedGraph,
    pub health: super::health::State,
    pub paging: super::paging::State,
    pub learning: learning::State,
}

/// What the journal records. An act holds all that is needed to apply it to an index made afresh.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Undo(ActId),
    Handle(Handled),
    Shelve(Shelving),
    Plans(Books),
    Dispatch(DispatchAct),
    Graph(GraphAct),
    Learn(learning::Act),
}

impl Act {
    /// The key of the phrase that names it, if it can be undone.
    pub fn undo_phrase(&self) -> Option<&str> {
        match self {
            Self::Undo(_) | Self::Plans(_) => None,
            Self::Dispatch(act) => act.phrase(),
            Self::Learn(act) => act.phrase(),
            Self::Handle(handled) => handled.phrase(),
            Self::Shelve(shelving) => Some(shelving.phrase()),
            Self::Graph(act) => act.phrase(),
        }
    }
}

/// Runs when the act is made, and again whenever the journal is replayed.
pub fn apply(engine: &Engine, stamp: &Stamp, act: &Act, batch: &mut Batch) -> Result<()> {
    match act {
        Act::Undo(undone) => engine.take_back(*undone, batch),
        Act::Learn(act) => act.apply(engine, stamp, batch),
        Act::Handle(handled) => handled.apply(engine, stamp, batch),
        Act::Shelve(shelving) => shelving.apply(engine, stamp, batch),
        Act::Plans(books) => books.apply(batch),
        Act::Dispatch(act) => act.apply(engine, batch),
        Act::Graph(act) => act.apply(engine, stamp, batch),
    }
}

/// `stamp` is that of the act that is undone.
pub fn revert(engine: &Engine, stamp: &Stamp, act: &Act, batch: &mut Batch) -> Result<()> {
    match act {
        Act::Learn(act) => act.revert(engine, stamp, batch),
        Act::Handle(handled) => handled.revert(engine, stamp, batch),
        Act::Shelve(shelving) => shelving.revert(engine, stamp, batch),
        Act::Graph(act) => act.revert(engine, batch),
        Act::Dispatch(act) => act.revert(engine, batch),
        Act::Undo(_) | Act::Plans(_) => Ok(()),
    }
}

/// Newly stored lines, after the events that they changed. After a crash in an import, some may come again.
pub fn on_alarms(engine: &Engine, alarms: &Alarms, live: bool, batch: &mut Batch) -> Result<()> {
    let (telling, counts) = super::health::telling(alarms);
    engine.graph_alarms(&telling, batch)?;
    engine.watch_alarms(alarms, &telling, live, batch)?;
    learning::on_alarms(telling.iter().zip(counts), batch)?;
    engine.note_coverage(alarms, batch)?;
    engine.note_stations(&telling, batch)
}

pub fn on_events(engine: &Engine, changes: &[Change], batch: &mut Batch) -> Result<()> {
    engine.remember_corrections(changes, batch)?;
    engine.graph_events(changes, batch)?;
    learning::on_events(changes, batch)?;
    super::outstanding::on_events(changes, batch)?;
    Ok(())
}

/// Once a second while sources are followed, with no lock held.
pub fn on_tick(engine: &Arc<Engine>) -> Result<()> {
    engine.expire_shelves()?;
    learning::on_tick(engine)?;
    Ok(())
}

pub fn topology(engine: &Engine) -> Result<Arc<dyn Topology + Send + Sync>> {
    engine.topology()
}

/// The active model's file, or `None` for the shipped one.
pub fn model(engine: &Engine) -> Result<Option<PathBuf>> {
    learning::active_path(engine)
}

pub fn teach(engine: &Engine, lexicon: &mut Lexicon) -> Result<()> {
    Models::new(engine.folder()).teach(lexicon)
}

pub fn site_types(engine: &Engine) -> Result<Vec<EventType>> {
    learning::site_types(engine)
}
