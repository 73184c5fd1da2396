//! `import labels`: another site's samples, or a dispatch log to check the rules against.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::library::{self, Logged};
use super::{Act, save};
use crate::alarm::Zone;
use crate::engine::api::{LabelsImported, Query};
use crate::engine::{Call, Engine};
use crate::event::{EventId, TypeNames};
use crate::learn::{Candidate, DispatchLog, Labeller, Sample};
use crate::text::{decode, table};

const MOST_BYTES: u64 = 256 << 20;
/// Of samples in one act, so that no record of the journal is huge, and live alarms never wait long for the writer.
const PER_ACT: usize = 500;

/// Every file is read before anything is saved.
pub fn run(engine: &Engine, call: &mut Call) -> Result<LabelsImported> {
    let (mut offered, mut log) = (Vec::new(), DispatchLog::new(&engine.assets, &engine.types()?)?);
    let types = TypeNames::load(&engine.assets, &engine.types()?)?;
    for (name, bytes) in call.files(MOST_BYTES)? {
        let opening = (!table::is_workbook(&bytes)).then(|| decode(&bytes).trim_start().chars().next());
        if matches!(opening, Some(None | Some('{' | '['))) {
            offered.extend(Sample::read_all(&name, &bytes, &types)?);
        } else {
            let now = Zone::Local.now().local().naive_local();
            log.read(&name, &bytes, now).map_err(|error| match error.is::<table::NoHeader>() {
                true => error.context("expected a dispatch log, or labels as `export labels` writes them"),
                false => error,
            })?;
        }
    }
    let mut imported = LabelsImported::default();
    let logged = bootstrap(engine, &log, &mut offered, &mut imported)?;

    // What the site has, or has removed, stands, unless the new label outranks it or is its author's later word.
    let standing = library::entries(engine)?.into_iter().map(|(id, entry)| (id, entry.map(|entry| entry.sample)));
    let (mut standing, mut news) = (BTreeMap::from_iter(standing), BTreeMap::new());
    for sample in offered {
        match standing.get(&sample.id()) {
            Some(None) => imported.known += 1,
            Some(Some(known)) if !replaces(&sample, known) => {
                *if known.kind == sample.kind { &mut imported.known } else { &mut imported.disagreed } += 1;
            }
            _ => {
                standing.insert(sample.id(), Some(sample.clone()));
                news.insert(sample.id(), sample);
            }
        }
    }
    let offered: Vec<Sample> = news.into_values().collect();
    imported.samples = offered.len();
    let types: BTreeSet<_> = offered.iter().map(|sample| &sample.kind).collect();
    ensure!(types.len() <= 200, "these labels have {} types, and a site may have 200", types.len());

    // A request that is sent again has less left to save, so its acts must not be taken for the first try's.
    let mut call = Call::on_behalf_of(call);
    for samples in offered.chunks(PER_ACT) {
        save(engine, &mut call, Act::Import { samples: samples.to_vec(), logged: Vec::new() })?;
    }
    if !logged.is_empty() {
        save(engine, &mut call, Act::Import { samples: Vec::new(), logged })?;
    }
    Ok(imported)
}

fn replaces(new: &Sample, known: &Sample) -> bool {
    let is_revised = new.who == known.who && new.kind != known.kind && new.when.millis > known.when.millis;
    new.labelled_by > known.labelled_by || new.labelled_by == known.labelled_by && is_revised
}

/// Where the rules and the log agree, offers a sample. Returns what is new of the log's word on each event.
fn bootstrap(
    engine: &Engine,
    log: &DispatchLog,
    offered: &mut Vec<Sample>,
    imported: &mut LabelsImported,
) -> Result<Vec<(EventId, Logged)>> {
    if log.entries.is_empty() {
        return Ok(Vec::new());
    }
    let rows = engine.events(&Query::default())?;
    ensure!(
        !rows.is_empty(),
        "there are no events to check the dispatch log against: run `gridtail import alarms` first"
    );
    let candidates = rows.iter().map(|row| Candidate {
        wall: row.time.local().naive_local(),
        station_key: &row.station_key,
        equipment_key: &row.equipment_key,
        breakers: &row.breakers,
        alerts: row.verdict.alerts,
    });
    let (before, mut news) = (library::logged(engine)?, Vec::new());
    let lexicon = engine.lexicon()?;
    for (entry, index) in log.entries.iter().zip(log.pair(&candidates.collect::<Vec<_>>(), &lexicon)) {
        let Some(row) = index.map(|index| &rows[index]) else {
            imported.unmatched.push(entry.place.to_string());
            continue;
        };
        let agreed = entry.kind.as_ref().filter(|&kind| row.verdict.rule_type.as_ref() == Some(kind));
        let logged = Logged { kind: entry.kind.clone(), agreed: agreed.is_some() };
        if row.handling.label().is_some() || before.get(&row.id) == Some(&logged) {
            imported.known += 1;
            continue;
        }
        if let Some(kind) = agreed {
            let sample = Sample::new(&engine.whole(row)?, kind.clone(), Labeller::Rule);
            offered.push(Sample { was: Some(row.verdict.kind.clone()), ..sample });
        }
        imported.to_review += usize::from(!logged.agreed);
        news.push((row.id, logged));
    }
    Ok(news)
}
