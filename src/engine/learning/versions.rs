//! The models that a site has trained, which of them is active, and how each scores.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Act, act_key, library, put_in_force, save, wordings};
use crate::alarm::Glossary;
use crate::classify::network::Network;
use crate::classify::{Classifier, SHIPPED};
use crate::engine::api::{ActId, LibraryScore, Query, Reply, ScoredOn, Stamp, Version, VersionState};
use crate::engine::{Call, Engine};
use crate::learn::{Corpus, Evaluation, Labeller, Report, Sample, Training, held_out};
use crate::onnx::ModelFile;
use crate::sim::{Dialect, Mix};
use crate::store::{Batch, Key, Models, Table};

/// With fewer held-out samples than this, a model is scored on the whole library.
const LEAST_HELD_OUT: usize = 30;
const MOST_SCORED: usize = 5000;
const SIMULATED: usize = 600;

/// Both by act.
const RUNS: Table<Run> = Table::new("training");
const CHOICES: Table<Option<String>> = Table::new("model-choice");

#[derive(Serialize, Deserialize)]
struct Run {
    stamp: Stamp,
    labels: u64,
    report: Report,
}

pub fn record(report: &Report, labels: u64, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    batch.put(&RUNS, act_key(stamp.act), &Run { stamp: stamp.clone(), labels, report: report.clone() })
}

pub fn labels_trained_on(engine: &Engine) -> Result<u64> {
    Ok(engine.store.scan(&RUNS, []).next_back().transpose()?.map_or(0, |(_, run)| run.labels))
}

/// With no choice, takes back the one of that act.
pub fn switch(engine: &Engine, choice: Option<Option<&str>>, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    let models = Models::new(engine.folder());
    let glossary =
        |batch: &Batch| Ok(chosen(batch)?.iter().find_map(|one| models.glossary(one).ok()).unwrap_or_default());
    let before: Result<Glossary> = glossary(batch);
    match choice {
        Some(version) => batch.put(&CHOICES, act_key(stamp.act), &version.map(str::to_owned))?,
        None => batch.remove(&CHOICES, act_key(stamp.act)),
    }
    put_in_force(engine, batch)?;
    engine.reload_classifier();
    if before? != glossary(batch)? {
        wordings::change_meaning(engine, stamp, choice.is_none(), batch)?;
    }
    Ok(())
}

/// The latest choice first, back to the last time that the shipped model was chosen.
pub fn chosen(batch: &Batch) -> Result<Vec<String>> {
    Ok(batch.scan(&CHOICES, [])?.into_iter().rev().map_while(|(_, version)| version).collect())
}

/// [`list`] shows a damaged model.
pub fn active_path(engine: &Engine) -> Result<Option<PathBuf>> {
    Ok(Models::new(engine.folder()).active(drop)?.map(|(path, _)| path))
}

/// Of that version, or else of the active model.
pub fn file(engine: &Engine, version: Option<&str>) -> Result<Cow<'static, [u8]>> {
    let path = match version {
        None => active_path(engine)?,
        Some(version) => {
            site_version(engine, version)?.map(|version| Models::new(engine.folder()).path(&version)).transpose()?
        }
    };
    let Some(path) = path else { return Ok(SHIPPED.into()) };
    Ok(std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into())
}

fn shipped_version() -> Result<String> {
    Ok(Network::from_bytes(SHIPPED)?.version().to_owned())
}

/// None for the shipped model.
fn site_version(engine: &Engine, name: &str) -> Result<Option<String>> {
    if name == Models::SHIPPED || name == shipped_version()? {
        return Ok(None);
    }
    match runs(engine)?.into_iter().rfind(|run| run.report.version == name) {
        Some(run) if run.report.trial.objections().is_empty() => Ok(Some(run.report.version)),
        Some(_) => bail!("{name} did not pass its trial, and was not kept"),
        None => bail!("there is no model {name}; `gridtail model list` shows them"),
    }
}

fn runs(engine: &Engine) -> Result<Vec<Run>> {
    engine.store.scan(&RUNS, []).map(|row| Ok(row?.1)).collect()
}

pub fn choose(engine: &Engine, call: &mut Call, name: &str) -> Result<Reply> {
    Network::from_bytes(&file(engine, Some(name))?).with_context(|| format!("cannot use {name}"))?;
    save(engine, call, Act::Use(site_version(engine, name)?))
}

fn last_choice(engine: &Engine) -> Result<(ActId, Option<String>)> {
    let last = engine.store.scan(&CHOICES, []).next_back().transpose()?;
    Ok(last.map_or((0, None), |(key, version)| (Key::last_number(&key), version)))
}

/// The newest version that passed, unless someone has chosen a model since.
pub fn waiting(engine: &Engine) -> Result<Option<String>> {
    let (since, end) = (act_key(last_choice(engine)?.0 + 1), act_key(ActId::MAX));
    let runs: Vec<_> = engine.store.range(&RUNS, since, end).collect::<Result<_>>()?;
    Ok(runs.into_iter().rfind(|(_, run)| run.report.trial.objections().is_empty()).map(|(_, run)| run.report.version))
}

pub fn list(engine: &Engine) -> Result<Vec<Version>> {
    let mut agreement = FxHashMap::<String, (usize, usize)>::default();
    engine.each_event(&Query::default(), |row| {
        if let Some(label) = row.handling.label() {
            let (labelled, agreed) = agreement.entry(label.model.clone()).or_default();
            *labelled += 1;
            *agreed += usize::from(label.kind == label.was);
        }
        Ok(())
    })?;
    let active = engine.classifier()?.version()?.to_owned();
    let (chosen, waiting, runs) = (last_choice(engine)?.1, waiting(engine)?, runs(engine)?);

    let version = |version: String, run: Option<Run>| {
        let state = match &run {
            _ if version == active => VersionState::Active,
            _ if chosen.as_ref() == Some(&version) => VersionState::Damaged,
            Some(run) if !run.report.trial.objections().is_empty() => VersionState::Refused,
            _ if waiting.as_ref() == Some(&version) => VersionState::Waiting,
            _ => VersionState::Kept,
        };
        let (labelled, agreed) = agreement.get(&version).copied().unwrap_or_default();
        let (made, report) = run.map(|run| (run.stamp, run.report)).unzip();
        Version { version, state, made, report, labelled, agreed }
    };
    let shipped = version(shipped_version()?, None);
    Ok([shipped]
        .into_iter()
        .chain(runs.into_iter().map(|run| version(run.report.version.clone(), Some(run))))
        .collect())
}

pub fn evaluate(engine: &Engine, version: Option<&str>) -> Result<LibraryScore> {
    let file = file(engine, version)?;
    let training: Training = ModelFile::from_bytes(&file)?.metadata(Training::KEY)?;
    let classifier = Classifier::with_network(&engine.assets, Network::from_bytes(&file)?)?;
    let lexicon = Arc::new(engine.lexicon()?.with_glossary(classifier.network()?.glossary().clone()));
    let mut samples = library::samples(engine)?;
    let held_out: Vec<_> =
        held_out(&samples, &lexicon, classifier.rules()).into_iter().rev().take(MOST_SCORED).collect();
    let on = if samples.is_empty() {
        let dialects = [Dialect::load(&engine.assets, Dialect::DEFAULT)?];
        Corpus { dialects: &dialects, events: SIMULATED, mix: Some(Mix::Field), seed: 104 }.each(
            &lexicon,
            |event, kind| {
                samples.push(Sample::new(&event, kind, Labeller::Simulator));
                Ok(())
            },
        )?;
        ScoredOn::Simulated
    } else if held_out.len() < LEAST_HELD_OUT {
        ScoredOn::Library
    } else {
        samples = held_out;
        ScoredOn::HeldOut
    };
    Ok(LibraryScore { on, evaluation: Evaluation::new(&samples, &lexicon, &classifier)?, training })
}
