//! Owns the store and the pipeline, behind one API of requests, replies and updates.
//!
//! One writer at a time changes the store, in batches (`write`, `acts`). Readers never wait for it.
//! `intake` brings lines in, `events` keeps the events in step with them, `areas` is where each further
//! feature plugs in, and `link` carries the API between processes.

pub mod api;

mod acts;
mod areas;
mod ask;
mod call;
mod corrections;
mod dispatch;
mod edition;
mod events;
mod graph;
mod health;
mod histogram;
mod intake;
mod jobs;
mod learning;
mod link;
mod meaning;
mod outstanding;
mod owed;
mod paging;
mod plans;
mod recovery;
mod report;
mod resident;
mod search;
mod serve;
mod shelves;
mod status;
mod subscribers;
mod tidy;
mod upkeep;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use crossbeam_channel::Receiver;
use parking_lot::Mutex;

pub use areas::Act;
pub use call::{Call, Upload};
pub use events::Change;
pub use jobs::{Meter, Progress};
pub use link::{Client, Part, run_service};
pub use recovery::{Rebuilt, rebuild, restore};

use crate::assets::Assets;
use crate::config::Config;
use crate::store::{Lock, Store};

/// Where a client finds its engine, and what it starts one with.
#[derive(Clone, Debug)]
pub struct Setup {
    pub data_dir: PathBuf,
    pub config: Config,
    pub assets: Assets,
    pub operator: Option<String>,
}

pub struct Engine {
    pub config: Config,
    pub assets: Assets,
    pub areas: areas::Areas,
    /// Has a message whenever more is owed to the `on_event` hook.
    pub hook_wake: Receiver<()>,
    hook_waker: crossbeam_channel::Sender<()>,
    meaning: meaning::Meaning,
    writer: write::Writer,
    following: intake::Following,
    jobs: jobs::Jobs,
    /// Held while blocks are being rewritten.
    rewriting: Mutex<()>,
    subscribers: subscribers::Subscribers,
    // Last, as dropping it lets the next host in.
    pub store: Store,
}

impl Engine {
    /// Finishes whatever the last host was stopped in the middle of.
    fn open(lock: Lock, setup: &Setup) -> Result<Arc<Self>> {
        let engine = Self::new(lock, setup)?;
        engine.catching_up(|| engine.replay(&mut Err).and_then(|_| engine.group_ungrouped(&mut |_, _| Ok(()))))?;
        learning::on_open(&engine)?;
        Ok(engine)
    }

    fn new(lock: Lock, setup: &Setup) -> Result<Arc<Self>> {
        let store = Store::open(lock)?;
        let (hook_waker, hook_wake) = crossbeam_channel::bounded(1);
        Ok(Arc::new(Self {
            config: setup.config.clone(),
            assets: setup.assets.clone(),
            areas: Default::default(),
            hook_wake,
            hook_waker,
            meaning: Default::default(),
            writer: write::Writer::open(&store)?,
            following: Default::default(),
            jobs: Default::default(),
            rewriting: Default::default(),
            subscribers: Default::default(),
            store,
        }))
    }

    pub fn folder(&self) -> &Path {
        self.store.folder().path()
    }
}

/// A panic must cost only the work in hand, and show: a thread that it ended would stop following with no sign.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("the engine met an internal error")))
}

fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}
