//! The sample library: the labelled events, with the samples that were imported, relabelled or removed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Act, save};
use crate::engine::api::{ActId, EventRow, Handle, Learned, Query, Reply, Stamp};
use crate::engine::{Call, Change, Engine};
use crate::event::{EventId, EventType};
use crate::learn::{Labeller, Sample};
use crate::store::{Batch, Key, Table};

const MOST_LISTED: usize = 5000;

/// By the sample's id and the act. None takes it out of the library.
const ENTRIES: Table<Option<Sample>> = Table::new("sample");
/// By event.
const LOGGED: Table<Logged> = Table::new("logged");
/// How many more samples there are than labelled events.
const ADDED: Table<i64> = Table::new("samples-added");

/// What the dispatch log says of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    pub kind: Option<EventType>,
    /// The rules said the same, so it became a sample.
    pub agreed: bool,
}

pub struct Shelved {
    pub sample: Sample,
    /// The stored event whose label it is.
    event: Option<EventId>,
}

/// For each set of lines, a person's word before a rule's, and then the latest. None where it was removed.
pub fn entries(engine: &Engine) -> Result<BTreeMap<EventId, Option<Shelved>>> {
    let mut best = BTreeMap::<EventId, ((Labeller, ActId), Option<Shelved>)>::new();
    let mut offer = |id, act, entry: Option<Shelved>| {
        let rank = (entry.as_ref().map_or(Labeller::Person, |entry| entry.sample.labelled_by), act);
        if best.get(&id).is_none_or(|(known, _)| *known <= rank) {
            best.insert(id, (rank, entry));
        }
    };
    for row in engine.store.scan(&ENTRIES, []) {
        let (key, sample) = row?;
        let id = EventId(Key::last_number(&key[..key.len() / 2]));
        offer(id, Key::last_number(&key), sample.map(|sample| Shelved { sample, event: None }));
    }
    engine.each_event(&Query::default(), |row| {
        if row.handling.flag.is_some() {
            offer(Sample::new(&engine.whole(&row)?, EventType::Unknown, Labeller::Person).id(), ActId::MAX, None);
        } else if let Some(label) = row.handling.label() {
            let sample = Sample {
                was: Some(label.was.clone()),
                model: label.model.clone(),
                who: label.stamp.who.to_string(),
                when: label.stamp.when,
                ..Sample::new(&engine.whole(&row)?, label.kind.clone(), Labeller::Person)
            };
            offer(sample.id(), label.stamp.act, Some(Shelved { sample, event: Some(row.id) }));
        }
        Ok(())
    })?;
    Ok(best.into_iter().map(|(id, (_, entry))| (id, entry)).collect())
}

/// In the order of their events.
pub fn samples(engine: &Engine) -> Result<Vec<Sample>> {
    let mut samples: Vec<Sample> = entries(engine)?.into_values().flatten().map(|entry| entry.sample).collect();
    samples.sort_by_key(Sample::time);
    Ok(samples)
}

pub fn find(engine: &Engine, id: EventId) -> Result<Shelved> {
    entries(engine)?.remove(&id).flatten().context("that sample is not in the library")
}

pub fn latest(engine: &Engine) -> Result<Learned> {
    let mut samples = samples(engine)?;
    samples.sort_by_key(|sample| Reverse((sample.when.millis, sample.time())));
    let total = samples.len();
    let brief = |mut sample: Sample| {
        let id = sample.id();
        sample.alarms.truncate(1);
        (id, sample)
    };
    Ok(Learned::Library { total, latest: samples.into_iter().take(MOST_LISTED).map(brief).collect() })
}

pub fn export(engine: &Engine, call: &mut Call) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, call);
    for sample in samples(engine)? {
        serde_json::to_writer(&mut out, &sample)?;
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

pub fn relabel(engine: &Engine, call: &mut Call, id: EventId, kind: Option<EventType>) -> Result<Reply> {
    if let Some(stamp) = engine.done_before(call)? {
        return Ok(Reply::Saved { act: stamp.act, events: Vec::new() });
    }
    match (find(engine, id)?, kind) {
        (_, None) => save(engine, call, Act::Remove(id)),
        (Shelved { event: Some(event), .. }, Some(kind)) => engine.handle(call, Handle::Label(vec![event], kind), None),
        (Shelved { sample, .. }, Some(kind)) => {
            ensure!(engine.types()?.contains(&kind), "there is no event type {kind}");
            save(engine, call, Act::Relabel(Box::new(Sample { kind, ..sample })))
        }
    }
}

/// What the dispatch log said, by each event's present id.
pub fn logged(engine: &Engine) -> Result<BTreeMap<EventId, Logged>> {
    let mut by_event = BTreeMap::new();
    for row in engine.store.scan(&LOGGED, []) {
        let (key, logged) = row?;
        by_event.extend(engine.event_row(EventId(Key::last_number(&key)))?.map(|row| (row.id, logged)));
    }
    Ok(by_event)
}

pub fn add(samples: &[Sample], logged: &[(EventId, Logged)], stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    for sample in samples {
        let is_new = batch.scan(&ENTRIES, id_key(sample.id()))?.is_empty();
        count(i64::from(is_new), batch)?;
        let signed = if sample.when.is_known() { sample.clone() } else { signed(sample, stamp) };
        batch.put(&ENTRIES, id_key(sample.id()).number(stamp.act), &Some(signed))?;
    }
    logged.iter().try_for_each(|(event, logged)| batch.put(&LOGGED, id_key(*event), logged))
}

pub fn change(id: EventId, sample: Option<&Sample>, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    count(-i64::from(sample.is_none()), batch)?;
    let sample = sample.map(|sample| Sample { labelled_by: Labeller::Person, ..signed(sample, stamp) });
    batch.put(&ENTRIES, id_key(id).number(stamp.act), &sample)
}

pub fn change_back(id: EventId, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    let key = id_key(id).number(stamp.act);
    count(i64::from(matches!(batch.get(&ENTRIES, &key)?, Some(None))), batch)?;
    batch.remove(&ENTRIES, key);
    Ok(())
}

/// An event that a rule labelled is still one sample when a person labels it too.
pub fn on_events(changes: &[Change], batch: &mut Batch) -> Result<()> {
    for Change { before, after } in changes {
        for (row, step) in [(before.as_ref(), 1), (after.as_ref().map(|(row, _)| row), -1)] {
            if let Some(EventRow { id, .. }) = row.filter(|row| row.handling.label().is_some())
                && batch.get(&LOGGED, id_key(*id))?.is_some_and(|logged| logged.agreed)
            {
                count(step, batch)?;
            }
        }
    }
    Ok(())
}

impl Engine {
    /// How many samples the library has, without reading it.
    pub fn labels(&self) -> Result<u64> {
        Ok(self.event_counts()?.labels.saturating_add_signed(self.store.get(&ADDED, [])?.unwrap_or_default()))
    }
}

fn count(more: i64, batch: &mut Batch) -> Result<()> {
    let added = batch.get(&ADDED, [])?.unwrap_or_default();
    batch.put(&ADDED, [], &(added + more))
}

fn signed(sample: &Sample, stamp: &Stamp) -> Sample {
    Sample { who: stamp.who.to_string(), when: stamp.when, ..sample.clone() }
}

fn id_key(id: EventId) -> Key {
    Key::new().number(id.0)
}
