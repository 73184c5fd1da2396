//! Long work that every console can see and cancel.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::api::{Job, JobId, JobState, Update};
use super::link::{Answer, Wire};
use super::{Call, Engine};

const REPORT_EVERY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Jobs {
    /// Each with whether it has been cancelled.
    running: Mutex<BTreeMap<JobId, (Job, bool)>>,
    started: AtomicU64,
    stopping: AtomicBool,
}

pub struct Progress<'a> {
    pub call: &'a mut Call,
    pub meter: Meter<'a>,
}

/// The reporting half of [`Progress`], for use while its call is borrowed.
pub struct Meter<'a> {
    engine: &'a Engine,
    job: Job,
    caller: Option<Wire>,
    told: Instant,
}

impl Progress<'_> {
    pub fn report(&mut self, stage: &str, done: u64, total: u64) -> Result<()> {
        self.meter.report(stage, done, total)
    }
}

impl Meter<'_> {
    /// Fails once the job is cancelled, its caller has gone, or the engine is stopping.
    pub fn report(&mut self, stage: &str, done: u64, total: u64) -> Result<()> {
        let is_due = self.job.stage != stage || self.told.elapsed() >= REPORT_EVERY;
        self.job = Job { stage: stage.to_owned(), done, total, ..self.job.clone() };
        ensure!(!self.engine.jobs.is_stopping(), "the engine is stopping");
        if let Some((job, cancelled)) = self.engine.jobs.running.lock().get_mut(&self.job.id) {
            ensure!(!*cancelled, "cancelled");
            job.clone_from(&self.job);
        }
        if is_due {
            self.told = Instant::now();
            self.engine.publish(Update::Job(self.job.clone()));
            let told = self.caller.as_ref().map(|wire| wire.send(&Answer::Progress(self.job.clone())));
            told.transpose().context("its caller has gone")?;
        }
        Ok(())
    }
}

/// Also after a panic, so that no job is shown as running for ever.
impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.engine.jobs.running.lock().remove(&self.job.id);
        if self.job.state == JobState::Running {
            self.job.state = JobState::Failed("it stopped on an internal error".into());
        }
        self.engine.publish(Update::Job(self.job.clone()));
    }
}

impl Jobs {
    pub fn list(&self) -> Vec<Job> {
        self.running.lock().values().map(|(job, _)| job.clone()).collect()
    }

    pub fn cancel(&self, id: JobId) -> Result<()> {
        self.running.lock().get_mut(&id).context("that job has ended")?.1 = true;
        Ok(())
    }

    pub fn stop(&self) {
        self.stopping.store(true, Ordering::SeqCst);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }
}

impl Engine {
    /// Runs `work` on this thread. `name` is the key of a phrase.
    pub fn job<T>(&self, call: &mut Call, name: &str, work: impl FnOnce(&mut Progress) -> Result<T>) -> Result<T> {
        let id = self.jobs.started.fetch_add(1, Ordering::Relaxed) + 1;
        let job = Job { id, name: name.to_owned(), stage: String::new(), done: 0, total: 0, state: JobState::Running };
        let caller = call.wire.as_ref().map(Wire::try_clone).transpose()?;
        self.jobs.running.lock().insert(id, (job.clone(), false));
        self.publish(Update::Job(job.clone()));
        let mut progress = Progress { call, meter: Meter { engine: self, job, caller, told: Instant::now() } };
        let outcome = work(&mut progress);
        progress.meter.job.state = match &outcome {
            Ok(_) => JobState::Finished,
            Err(error) => JobState::Failed(format!("{error:#}")),
        };
        outcome
    }
}
