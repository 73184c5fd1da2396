//! Runs a retraining as a job, at low priority, when asked or when enough labels have come.

use std::time::Duration;

use anyhow::{Result, anyhow};
use parking_lot::MutexGuard;
use rustc_hash::{FxHashMap, FxHashSet};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use super::{Act, library, save, versions, wordings};
use crate::alarm::Alarm;
use crate::classify::line_tokens;
use crate::engine::api::{Learned, Query, TRAINING, Update};
use crate::engine::{Call, Engine, Progress};
use crate::event::EventType;
use crate::learn::{Labeller, Outcome, Retraining, Sample};
use crate::store::{Models, write_atomically};
use crate::text::Segmenter;

/// The latest lines, for new words and Word2vec.
const HISTORY_LINES: usize = 300_000;
/// The latest events, for what unknown wordings mean.
const HISTORY_EVENTS: usize = 5000;
/// Of the events that one correction decided, and of the doubtful verdicts that a new model gives again.
const MOST_REMEMBERED: usize = 20;
const MOST_REJUDGED: usize = 2000;
const STEPS: u64 = 1000;
/// On `thread_priority`'s scale. At nice 19, a run on a busy server gets 1% of a core and never ends.
const NICE_10: u8 = 22;

pub fn is_due(engine: &Engine) -> Result<bool> {
    let after = engine.config.learn.retrain_after;
    let tried = match engine.areas.learning.training.try_lock() {
        Some(tried) if after > 0 => *tried,
        _ => return Ok(false),
    };
    Ok(engine.labels()? >= tried.max(versions::labels_trained_on(engine)?).saturating_add(after))
}

/// With `activate`, a candidate that passes replaces the active model; without, it waits for approval.
pub fn run(engine: &Engine, call: &mut Call, activate: bool) -> Result<Learned> {
    engine.job(call, TRAINING, |job| {
        let mut tried = wait_for_turn(engine, job)?;
        wordings::regroup(engine, job.call)?;
        let labels = engine.labels()?;
        *tried = labels;
        let (file, outcome) = retrain(engine, job)?;
        let report = &outcome.report;
        let passed = report.trial.objections().is_empty();
        if passed {
            write_atomically(&Models::new(engine.folder()).path(&report.version)?, &file)?;
        }
        // Someone may have rolled back meanwhile, and this candidate was not tried against their choice.
        let activate = activate && passed && engine.classifier()?.version()? == report.parent;
        save(engine, job.call, Act::Trained { report: Box::new(report.clone()), labels, activate })?;
        if activate {
            wordings::regroup(engine, job.call)?;
            rejudge_doubtful(engine)?;
        }
        Ok(Learned::Trained(outcome))
    })
}

fn wait_for_turn<'a>(engine: &'a Engine, job: &mut Progress) -> Result<MutexGuard<'a, u64>> {
    loop {
        if let Some(turn) = engine.areas.learning.training.try_lock_for(Duration::from_millis(100)) {
            return Ok(turn);
        }
        job.report("stage.waiting", 0, STEPS)?;
    }
}

/// The slow thread touches none of the engine's locks, so a live verdict never waits for it to be scheduled.
fn retrain(engine: &Engine, job: &mut Progress) -> Result<(Vec<u8>, Outcome)> {
    job.report("stage.reading", 0, STEPS)?;
    let history = history(engine)?;
    let (samples, remembered) = (library::samples(engine)?, remembered(engine)?);
    let (active, lexicon) = (versions::file(engine, None)?, engine.lexicon()?);
    let assets = &engine.assets;
    let (samples, remembered, latest, history) = (&samples, &remembered, &latest(engine)?, &history);
    let retraining = Retraining { assets, lexicon, active: &active, samples, remembered, latest, history };
    std::thread::scope(|scope| {
        let (tell, told) = crossbeam_channel::bounded(64);
        let worker = scope.spawn(move || {
            // Where that is not allowed, it is better to train at the usual priority than not at all.
            NICE_10.try_into().map(|low| set_current_thread_priority(ThreadPriority::Crossplatform(low))).ok();
            retraining.run(&mut |stage, done| Ok(tell.send((stage, done))?))
        });
        // Dropping the receiver on a cancel fails the worker's next report.
        told.into_iter().try_for_each(|(stage, done)| job.report(stage, (done * STEPS as f32) as u64, STEPS))?;
        worker.join().map_err(|_| anyhow!("training stopped on an internal error"))?
    })
}

/// Lines that read alike to the network share one point, but for the first of each bay, which brings its names.
/// A point for each would take more memory than all the rest of the engine.
fn history(engine: &Engine) -> Result<Vec<Alarm>> {
    let segmenter = Segmenter::load(&engine.assets)?;
    let (mut history, mut bays, mut alike) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    engine.each_alarm(&Query { newest_first: true, limit: Some(HISTORY_LINES), ..Query::default() }, |_, alarm| {
        let (signal, point) = (alarm.signal(), &alarm.point);
        let shared = alike.entry((signal.wording.clone(), line_tokens(signal, &segmenter))).or_insert(point.clone());
        let is_new_bay = bays.insert((point.station_key.clone(), signal.bay.key.clone()));
        history.push(if is_new_bay { alarm } else { Alarm { point: shared.clone(), ..alarm } });
        Ok(())
    })?;
    Ok(history)
}

fn latest(engine: &Engine) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    engine.each_event(&Query { newest_first: true, limit: Some(HISTORY_EVENTS), ..Query::default() }, |row| {
        if row.handling.flag.is_none() && row.chatter == 0 && !row.provisional {
            samples.push(Sample::new(&engine.whole(&row)?, EventType::Unknown, Labeller::Rule));
        }
        Ok(())
    })?;
    Ok(samples)
}

/// Other events of the patterns that operators have corrected, which show what may vary in one.
fn remembered(engine: &Engine) -> Result<Vec<Sample>> {
    let (mut corrected, mut alike) = (FxHashMap::default(), FxHashMap::<u64, Vec<_>>::default());
    engine.each_event(&Query::default(), |row| {
        match row.handling.label() {
            _ if row.handling.flag.is_some() => {}
            Some(label) if !label.unseen.is_empty() => {}
            Some(label) => corrected.extend((label.kind != label.was).then(|| (row.pattern, label.kind.clone()))),
            None => {
                let ids = alike.entry(row.pattern).or_default();
                ids.extend((ids.len() < MOST_REMEMBERED).then_some(row.id));
            }
        }
        Ok(())
    })?;
    let mut samples = Vec::new();
    for (pattern, kind) in corrected {
        for &id in alike.get(&pattern).into_iter().flatten() {
            samples.extend(engine.event(id)?.map(|(_, event)| Sample::new(&event, kind.clone(), Labeller::Rule)));
        }
    }
    Ok(samples)
}

/// So that the review queue loses the doubts that the new model does not have.
fn rejudge_doubtful(engine: &Engine) -> Result<()> {
    let mut ids = Vec::new();
    engine.each_event(&Query { newest_first: true, ..Query::default() }, |row| {
        let is_open = row.verdict.needs_review && row.handling.label().is_none() && !row.is_new();
        ids.extend((is_open && ids.len() < MOST_REJUDGED).then_some(row.id));
        Ok(())
    })?;
    engine.rejudge(&ids)?;
    engine.publish(Update::Stale);
    Ok(())
}
