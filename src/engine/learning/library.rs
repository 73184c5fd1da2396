//! The sample library: the labelled events, with the samples that were imported, relabelled or removed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Act, save};
use crate::engine::api::{ActId, EventRow, Handle, Learned, Reply, Stamp};
use crate::engine::{Call, Change, Engine};
use crate::event::{Event, EventId, EventType};
use crate::learn::{Labeller, Sample};
use crate::store::{Batch, Key, Table};

const MOST_LISTED: usize = 5000;

/// By the sample's id and the act. None takes it out of the library.
const ENTRIES: Table<Option<Sample>> = Table::new("sample");
/// By event.
const LOGGED: Table<Logged> = Table::new("logged");
/// The labelled and the flagged events, by their sample's id and their own.
const HANDLED: Table<Handled> = Table::new("sample-event");
/// By event, its sample's id.
const SAMPLE_IDS: Table<EventId> = Table::new("event-sample");
const COUNT: Table<u64> = Table::new("sample-count");

#[derive(Serialize, Deserialize)]
struct Handled {
    event: EventId,
    /// None for a flagged event, which is kept out of the library.
    labelled: Option<ActId>,
}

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

/// What stands for one set of lines.
enum Standing {
    Removed,
    Kept(Box<Sample>),
    LabelOf(EventId),
}

/// Of all that has been said of one set of lines, a person's word before a rule's, and then the latest.
fn standing(entries: Vec<(ActId, Option<Sample>)>, handled: Vec<Handled>) -> Option<Standing> {
    let entries = entries.into_iter().map(|(act, sample)| match sample {
        Some(sample) => ((sample.labelled_by, act), Standing::Kept(sample.into())),
        None => ((Labeller::Person, act), Standing::Removed),
    });
    let handled = handled.into_iter().map(|Handled { event, labelled }| match labelled {
        Some(act) => ((Labeller::Person, act), Standing::LabelOf(event)),
        None => ((Labeller::Person, ActId::MAX), Standing::Removed),
    });
    entries.chain(handled).max_by_key(|(rank, _)| *rank).map(|(_, standing)| standing)
}

/// By sample, those whose keys start with `prefix`. None where it was removed.
fn shelved(engine: &Engine, prefix: Key) -> Result<BTreeMap<EventId, Option<Shelved>>> {
    let mut said = BTreeMap::<EventId, (Vec<_>, Vec<_>)>::new();
    let id = |key: &[u8]| EventId(Key::last_number(&key[..key.len() / 2]));
    for row in engine.store.scan(&ENTRIES, &prefix) {
        let (key, sample) = row?;
        said.entry(id(&key)).or_default().0.push((Key::last_number(&key), sample));
    }
    for row in engine.store.scan(&HANDLED, &prefix) {
        let (key, handled) = row?;
        said.entry(id(&key)).or_default().1.push(handled);
    }
    let shelve = |(id, (entries, handled))| {
        Ok(match standing(entries, handled) {
            Some(Standing::Kept(sample)) => (id, Some(Shelved { sample: *sample, event: None })),
            Some(Standing::LabelOf(event)) => (id, label_of(engine, event)?),
            Some(Standing::Removed) | None => (id, None),
        })
    };
    said.into_iter().map(shelve).collect()
}

/// A label speaks only for the evidence that its author saw.
fn as_seen(row: &EventRow, event: &Event, kind: EventType) -> Sample {
    let (mut sample, mut places) = (Sample::new(event, kind, Labeller::Person), 0..);
    let unseen = row.handling.label().map_or(&[][..], |label| &label.unseen);
    sample.alarms.retain(|_| places.next().is_some_and(|at| unseen.binary_search(&at).is_err()));
    sample
}

fn label_of(engine: &Engine, id: EventId) -> Result<Option<Shelved>> {
    Ok(engine.event(id)?.and_then(|(row, event)| {
        let label = row.handling.label()?;
        let sample = Sample {
            was: Some(label.was.clone()),
            model: label.model.clone(),
            who: label.stamp.who.to_string(),
            when: label.stamp.when,
            ..as_seen(&row, &event, label.kind.clone())
        };
        Some(Shelved { sample, event: Some(row.id) })
    }))
}

pub fn entries(engine: &Engine) -> Result<BTreeMap<EventId, Option<Shelved>>> {
    shelved(engine, Key::new())
}

/// In the order of their events.
pub fn samples(engine: &Engine) -> Result<Vec<Sample>> {
    let mut samples: Vec<Sample> = entries(engine)?.into_values().flatten().map(|entry| entry.sample).collect();
    samples.sort_by_key(Sample::time);
    Ok(samples)
}

pub fn find(engine: &Engine, id: EventId) -> Result<Shelved> {
    shelved(engine, id_key(id))?.remove(&id).flatten().context("that sample is not in the library")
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
        serde_json::to_writer(&mut out, &sample.into_line())?;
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
        let (id, signed) = (sample.id(), if sample.when.is_known() { sample.clone() } else { signed(sample, stamp) });
        counting(id, batch, |batch| batch.put(&ENTRIES, id_key(id).number(stamp.act), &Some(signed)))?;
    }
    logged.iter().try_for_each(|(event, logged)| batch.put(&LOGGED, id_key(*event), logged))
}

pub fn change(id: EventId, sample: Option<&Sample>, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    let sample = sample.map(|sample| Sample { labelled_by: Labeller::Person, ..signed(sample, stamp) });
    counting(id, batch, |batch| batch.put(&ENTRIES, id_key(id).number(stamp.act), &sample))
}

pub fn change_back(id: EventId, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    counting(id, batch, |batch| batch.clear(&ENTRIES, id_key(id).number(stamp.act)))
}

pub fn on_events(changes: &[Change], batch: &mut Batch) -> Result<()> {
    let is_handled = |row: &EventRow| row.handling.label().is_some() || row.handling.flag.is_some();
    // All that go before any that come, as regrouping can pass an id from one event to another.
    for row in changes.iter().filter_map(|change| change.before.as_ref()).filter(|row| is_handled(row)) {
        if let Some(id) = batch.get(&SAMPLE_IDS, id_key(row.id))? {
            batch.remove(&SAMPLE_IDS, id_key(row.id));
            counting(id, batch, |batch| batch.clear(&HANDLED, id_key(id).number(row.id.0)))?;
        }
    }
    for (row, event) in changes.iter().filter_map(|change| change.after.as_ref()).filter(|(row, _)| is_handled(row)) {
        let id = as_seen(row, event, EventType::Unknown).id();
        let labelled = row.handling.label().filter(|_| row.handling.flag.is_none()).map(|label| label.stamp.act);
        batch.put(&SAMPLE_IDS, id_key(row.id), &id)?;
        let handled = Handled { event: row.id, labelled };
        counting(id, batch, |batch| batch.put(&HANDLED, id_key(id).number(row.id.0), &handled))?;
    }
    Ok(())
}

impl Engine {
    /// How many samples the library has, without reading it.
    pub fn labels(&self) -> Result<u64> {
        Ok(self.store.get(&COUNT, [])?.unwrap_or_default())
    }
}

/// Makes a change to what is said of one sample, and keeps the count.
fn counting(id: EventId, batch: &mut Batch, change: impl FnOnce(&mut Batch) -> Result<()>) -> Result<()> {
    let is_in = |batch: &Batch| -> Result<u64> {
        let entries = batch.scan(&ENTRIES, id_key(id))?.into_iter().map(|(key, one)| (Key::last_number(&key), one));
        let handled = batch.scan(&HANDLED, id_key(id))?.into_iter().map(|(_, handled)| handled);
        Ok(u64::from(!matches!(standing(entries.collect(), handled.collect()), None | Some(Standing::Removed))))
    };
    let others = batch.get(&COUNT, [])?.unwrap_or_default().saturating_sub(is_in(batch)?);
    change(batch)?;
    let count = others + is_in(batch)?;
    batch.put(&COUNT, [], &count)
}

fn signed(sample: &Sample, stamp: &Stamp) -> Sample {
    Sample { who: stamp.who.to_string(), when: stamp.when, ..sample.clone() }
}

fn id_key(id: EventId) -> Key {
    Key::new().number(id.0)
}
