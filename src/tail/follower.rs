//! A thread for each source, so that a share that hangs stops no other, and one that gathers what they read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded, select};
use rustc_hash::FxHashSet;

use super::feed::Feed;
use super::ledger::{Ledger, SharedLedger};
use super::watch::{self, Watch};
use super::{Batch, Source, SourceState, SourceStatus};
use crate::alarm::Lexicon;

/// The least time between two looks once caught up, so that a flood arrives in batches and not line by line.
const BREATH: Duration = Duration::from_millis(5);
/// A source reports twice a second, unless a call to its file system has not come back.
const HUNG_AFTER: Duration = Duration::from_secs(10);

/// Dropping it stops the threads.
pub struct Follower {
    lexicon: Arc<Lexicon>,
    left_out: PathBuf,
    ledger: SharedLedger,
    reports: Sender<Report>,
    /// Each source's id, and what keeps its thread going.
    feeds: Vec<(u64, Sender<()>)>,
}

struct Report {
    nth: usize,
    status: SourceStatus,
    has_looked: bool,
}

impl Follower {
    /// `left_out` is the data folder: in a followed folder that holds it, we would read what we write.
    /// `deliver` may block, which holds the reading back, and ends it by returning false.
    pub fn start(
        lexicon: Arc<Lexicon>,
        left_out: PathBuf,
        saved: impl IntoIterator<Item = Result<(u64, Vec<u8>)>>,
        deliver: impl FnMut(Batch) -> bool + Send + 'static,
    ) -> Result<Self> {
        // A source reads its next lines while its last are being stored, and no further.
        let (ledger, (reports, heard)) = (SharedLedger::new(Ledger::load(saved)?), bounded(0));
        let follower = Self { lexicon, left_out, ledger: ledger.clone(), reports, feeds: Vec::new() };
        thread::Builder::new().name("deliver".into()).spawn(move || gather(&heard, &ledger, deliver))?;
        Ok(follower)
    }

    /// A path that is followed already is ignored.
    pub fn add(&mut self, source: Source) -> Result<()> {
        let feed = Feed::new(source, self.lexicon.clone(), self.left_out.clone(), self.ledger.clone())?;
        if self.feeds.iter().all(|(id, _)| *id != feed.id) {
            let (id, nth, reports, (running, stop)) = (feed.id, self.feeds.len(), self.reports.clone(), bounded(0));
            thread::Builder::new().name("tail".into()).spawn(move || follow(feed, nth, &reports, &stop))?;
            self.feeds.push((id, running));
        }
        Ok(())
    }
}

fn follow(mut feed: Feed, nth: usize, reports: &Sender<Report>, stop: &Receiver<()>) {
    let report = |status, has_looked| reports.send(Report { nth, status, has_looked }).is_ok();
    let (mut watch, mut changed) = (Watch::new(), FxHashSet::default());
    let mut is_heard = report(feed.status(Instant::now()), false);
    while is_heard && stop.try_recv() == Err(TryRecvError::Empty) {
        let now = Instant::now();
        changed.extend(watch.changed.try_iter().take(watch::QUEUE));
        changed.drain().for_each(|path| feed.notice(&path, now));
        if watch.take_overflow() {
            feed.list_soon(now);
        }
        feed.turn(now, &mut |folder| watch.cover(folder));
        is_heard = report(feed.status(now), true);
        if feed.is_busy() {
            continue;
        }
        thread::sleep(BREATH.saturating_sub(now.elapsed()));
        select! {
            recv(stop) -> _ => {}
            recv(watch.changed) -> path => match path {
                Ok(path) => drop(changed.insert(path)),
                Err(_) => watch = Watch::new(),
            },
            recv(crossbeam_channel::at(feed.next_due())) -> _ => {}
        }
    }
}

fn gather(heard: &Receiver<Report>, ledger: &SharedLedger, mut deliver: impl FnMut(Batch) -> bool) {
    let (mut latest, mut told) = (BTreeMap::new(), Vec::new());
    loop {
        let first = match heard.recv_timeout(HUNG_AFTER / 10) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        let reports = first.into_iter().chain(heard.try_iter().take(latest.len().saturating_sub(1)));
        latest.extend(reports.map(|report| (report.nth, (report, Instant::now()))));
        let sources = latest.values().filter_map(|(report, when)| report.shown(when.elapsed())).collect();
        let batch = Batch { sources, ..ledger.lock().take_unsaved() };
        if !batch.is_empty() || batch.sources != told {
            told.clone_from(&batch.sources);
            if !deliver(batch) {
                return;
            }
        }
    }
}

impl Report {
    fn shown(&self, age: Duration) -> Option<SourceStatus> {
        if age < HUNG_AFTER {
            return self.has_looked.then(|| self.status.clone());
        }
        let state = SourceState::Unreadable("its file system does not answer".into());
        Some(SourceStatus { state, ..self.status.clone() })
    }
}
