//! Self-learning: the review queue, taught wordings, the sample library, retraining and the site's models.

mod import;
mod library;
mod review;
mod training;
mod versions;
mod wordings;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use library::on_events;
pub use versions::{active_path, waiting};
pub use wordings::{on_alarms, on_open, regroup_if_due};

use super::api::{ActId, Learn, Learned, Reply, Stamp, Update};
use super::{Call, Engine};
use crate::alarm::Role;
use crate::event::{EventId, EventType};
use crate::learn::{Report, Sample, type_named};
use crate::store::{Batch, InForce, Key, Models, Table};

/// By act, so that they keep their order and undoing one takes only its own.
const TYPES: Table<EventType> = Table::new("site-type");

#[derive(Default)]
pub struct State {
    /// Held for a whole training run. It holds the number of labels at the last try, so that a failure is not retried.
    training: Mutex<u64>,
    /// Likewise for a regrouping, with what had made the last one due.
    regrouping: Mutex<Vec<Vec<u8>>>,
    in_background: AtomicBool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Import {
        samples: Vec<Sample>,
        logged: Vec<(EventId, library::Logged)>,
    },
    Relabel(Box<Sample>),
    Remove(EventId),
    AddType(EventType),
    Teach {
        wording: String,
        role: Role,
    },
    /// `labels` is how many the site had when the run began.
    Trained {
        report: Box<Report>,
        labels: u64,
        activate: bool,
    },
    /// None is the shipped model.
    Use(Option<String>),
}

impl Act {
    pub fn phrase(&self) -> Option<&'static str> {
        match self {
            Self::Relabel(_) => Some("deed.relabelled"),
            Self::Remove(_) => Some("deed.sample-removed"),
            Self::Teach { .. } => Some("deed.taught"),
            Self::Use(_) => Some("deed.model-used"),
            Self::AddType(_) => Some("deed.type-added"),
            Self::Import { .. } | Self::Trained { .. } => None,
        }
    }

    pub fn apply(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        match self {
            Self::Import { samples, logged } => {
                let own = samples.iter().map(|sample| &sample.kind).filter(|kind| matches!(kind, EventType::Site(_)));
                own.into_iter().try_for_each(|kind| batch.put(&TYPES, act_key(stamp.act).text(kind.id()), kind))?;
                library::add(samples, logged, stamp, batch)
            }
            Self::Relabel(sample) => library::change(sample.id(), Some(sample), stamp, batch),
            Self::Remove(id) => library::change(*id, None, stamp, batch),
            Self::AddType(kind) => batch.put(&TYPES, act_key(stamp.act), kind),
            Self::Teach { wording, role } => wordings::teach(engine, Some((wording, *role)), stamp, batch),
            Self::Trained { report, labels, activate } => {
                versions::record(report, *labels, stamp, batch)?;
                if *activate { versions::switch(engine, Some(Some(&report.version)), stamp, batch) } else { Ok(()) }
            }
            Self::Use(version) => versions::switch(engine, Some(version.as_deref()), stamp, batch),
        }
    }

    pub fn revert(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        engine.announce(Update::Stale);
        match self {
            Self::Relabel(sample) => library::change_back(sample.id(), stamp, batch),
            Self::Remove(id) => library::change_back(*id, stamp, batch),
            Self::AddType(_) => batch.clear(&TYPES, act_key(stamp.act)),
            Self::Teach { .. } => wordings::teach(engine, None, stamp, batch),
            Self::Use(_) => versions::switch(engine, None, stamp, batch),
            Self::Import { .. } | Self::Trained { .. } => Ok(()),
        }
    }
}

pub fn serve(engine: &Arc<Engine>, call: &mut Call, request: Learn) -> Result<Reply> {
    let learned = match request {
        Learn::Settle { like, kind } => return review::settle(engine, call, like, kind),
        Learn::Teach { wording, role } => return wordings::explain(engine, call, &wording, role),
        Learn::Reread => return wordings::regroup(engine, call).map(|()| Reply::Done),
        Learn::AddType(id) => return add_type(engine, call, &id),
        Learn::Relabel(id, kind) => return library::relabel(engine, call, id, kind),
        Learn::Export => return library::export(engine, call).map(|()| Reply::Done),
        Learn::Use(version) => return versions::choose(engine, call, &version),
        Learn::Review => Learned::Review(review::queue(engine)?),
        Learn::Library => library::latest(engine)?,
        Learn::Sample(id) => Learned::Sample(library::find(engine, id)?.sample),
        Learn::Import => Learned::Imported(import::run(engine, call)?),
        Learn::Train => training::run(engine, call, true)?,
        Learn::Versions => Learned::Versions(versions::list(engine)?),
        Learn::Evaluate(version) => Learned::Evaluation(versions::evaluate(engine, version.as_deref())?),
    };
    Ok(Reply::Learned(Box::new(learned)))
}

/// Starts the work that is due, one piece at a time. Consoles hear of a failure through its job.
pub fn on_tick(engine: &Arc<Engine>) -> Result<()> {
    let busy = &engine.areas.learning.in_background;
    if busy.load(Ordering::SeqCst) {
        return Ok(());
    }
    let work: fn(&Engine, &mut Call) -> Result<()> = match () {
        () if wordings::is_regroup_due(engine)? => wordings::regroup,
        () if training::is_due(engine)? => {
            |engine, call| training::run(engine, call, !engine.config.learn.approve).map(drop)
        }
        () => return Ok(()),
    };
    busy.store(true, Ordering::SeqCst);
    let engine = engine.clone();
    std::thread::Builder::new().name("learning".into()).spawn(move || {
        work(&engine, &mut Call::internal("gridtail")).ok();
        engine.areas.learning.in_background.store(false, Ordering::SeqCst);
    })?;
    Ok(())
}

pub fn site_types(engine: &Engine) -> Result<Vec<EventType>> {
    let mut types = Vec::new();
    for row in engine.store.scan(&TYPES, []) {
        types.extend(Some(row?.1).filter(|kind| !types.contains(kind)));
    }
    Ok(types)
}

fn add_type(engine: &Engine, call: &mut Call, id: &str) -> Result<Reply> {
    let kind = type_named(id)?;
    ensure!(engine.done_before(call)?.is_some() || !engine.types()?.contains(&kind), "{kind} is a type already");
    save(engine, call, Act::AddType(kind))
}

fn save(engine: &Engine, call: &mut Call, act: Act) -> Result<Reply> {
    Ok(Reply::Saved { act: engine.commit(call, super::Act::Learn(act))?.act, events: Vec::new() })
}

fn act_key(act: ActId) -> Key {
    Key::new().number(act)
}

/// Writes the file that the lexicon and the classifier are loaded by, here and in `classify`.
fn put_in_force(engine: &Engine, batch: &Batch) -> Result<()> {
    let in_force = InForce { versions: versions::chosen(batch)?, wordings: wordings::taught(batch)? };
    Models::new(engine.folder()).put_in_force(&in_force)
}
