//! Keeps imported dispatch text, files it in the graph, and settles its doubtful links.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::api::{Doubt, EventRow, Explanation, TextImported, Update, Withdrawn};
use super::edition::Edition;
use super::plans::{MOST_TEXT, file_name};
use super::{Act, Call, Engine};
use crate::alarm::Zone;
use crate::extract::Extractor;
use crate::graph::dispatch::{self, Dispatch, Fact, Link, Record};
use crate::store::{Batch, Key, Table};
use crate::text::fold_name;

/// Live alarms wait while an act is applied, so a long import is many short ones.
const RECORDS_PER_ACT: usize = 250;

const RECORDS: Table<Record> = Table::new("dispatch-record");
/// The ids of the records that have a doubtful link.
const DOUBTFUL: Table<u64> = Table::new("dispatch-doubtful");
/// Each folded name that someone has settled, and what it means.
const SETTLED: Table<(String, String)> = Table::new("dispatch-settled");
const EDITION: Edition = Edition(Table::new("dispatch-edition"));

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DispatchAct {
    /// As they were read, not yet linked.
    Import(Vec<Record>),
    /// Whole, so that it can be undone.
    Withdraw(Vec<Record>),
    /// `meant` is empty for equipment that the graph does not have.
    Settle { name: String, meant: String },
}

impl DispatchAct {
    pub fn phrase(&self) -> Option<&'static str> {
        matches!(self, Self::Withdraw(_)).then_some("deed.withdrawn")
    }

    pub fn revert(&self, engine: &Engine, batch: &mut Batch) -> Result<()> {
        let Self::Withdraw(records) = self else { return Ok(()) };
        engine.file_records(records.clone(), batch)
    }

    pub fn apply(&self, engine: &Engine, batch: &mut Batch) -> Result<()> {
        match self {
            Self::Import(records) => engine.file_records(records.clone(), batch),
            Self::Withdraw(records) => engine.unfile_records(records, batch),
            Self::Settle { name, meant } => {
                batch.put(&SETTLED, Key::new().text(&fold_name(name)), &(fold_name(name), meant.clone()))?;
                let mut records = doubtful(batch)?;
                records.retain(|record| record.names().any(|named| fold_name(&named.written()) == fold_name(name)));
                engine.file_records(records, batch)
            }
        }
    }
}

fn doubtful(batch: &Batch) -> Result<Vec<Record>> {
    batch.scan(&DOUBTFUL, [])?.into_iter().filter_map(|(key, _)| batch.get(&RECORDS, key).transpose()).collect()
}

impl Engine {
    pub fn dispatch(&self) -> Result<Arc<Dispatch>> {
        EDITION.current(&self.store, &self.areas.dispatch, || {
            Ok(Dispatch::new(self.store.scan(&RECORDS, []).map(|row| Ok(row?.1)).collect::<Result<_>>()?))
        })
    }

    /// The order or outage plan behind an opening. A fault is never explained away.
    pub fn explanation(&self, row: &EventRow) -> Result<Option<Explanation>> {
        if row.verdict.alerts || row.verdict.kind.is_fault() {
            return Ok(None);
        }
        Ok(self.dispatch()?.explains(&row.station, &row.equipment, &row.breakers, row.time).map(|record| Explanation {
            kind: if matches!(record.fact, Fact::Outage { .. }) { "outage" } else { "order" },
            text: record.text.clone(),
            source: record.place(),
        }))
    }

    /// Tries the doubtful links again, as a grid model may have settled them.
    pub(super) fn relink(&self, batch: &mut Batch) -> Result<()> {
        self.file_records(doubtful(batch)?, batch)
    }

    fn file_records(&self, mut records: Vec<Record>, batch: &mut Batch) -> Result<()> {
        let settled: FxHashMap<String, String> = batch.scan(&SETTLED, [])?.into_iter().map(|(_, pair)| pair).collect();
        self.edit_graph(batch, |graph| {
            graph.file_records(&mut records, |name| settled.get(&fold_name(name)).cloned())
        })?;
        for record in &records {
            let key = Key::new().number(record.id);
            batch.put(&RECORDS, &key, record)?;
            if record.has_doubts() { batch.put(&DOUBTFUL, key, &record.id)? } else { batch.remove(&DOUBTFUL, key) }
        }
        self.announce(Update::Graph);
        EDITION.advance(batch).map(drop)
    }

    fn unfile_records(&self, records: &[Record], batch: &mut Batch) -> Result<()> {
        self.edit_graph(batch, |graph| graph.unfile_records(records))?;
        for record in records {
            batch.remove(&RECORDS, Key::new().number(record.id));
            batch.remove(&DOUBTFUL, Key::new().number(record.id));
        }
        self.announce(Update::Graph);
        EDITION.advance(batch).map(drop)
    }

    /// `place` is a file, with or without its folder, and maybe a line.
    pub(super) fn withdraw_records(&self, call: &mut Call, place: &str, text: &str) -> Result<Vec<Withdrawn>> {
        let (place, dispatch) = (file_name(place), self.dispatch()?);
        let is_meant = |record: &&Record| {
            (record.source == place || record.place() == place)
                && text.split_whitespace().all(|word| fold_name(&record.text).contains(&fold_name(word)))
        };
        let records: Vec<Record> = dispatch.records().iter().filter(is_meant).cloned().collect();
        let withdrawn = records.iter().map(|record| Withdrawn { place: record.place(), text: record.text.clone() });
        let withdrawn = withdrawn.collect();
        if self.done_before(call)?.is_none() {
            ensure!(!records.is_empty(), "no stored record from {place} matches");
            self.commit(call, Act::Dispatch(DispatchAct::Withdraw(records)))?;
        }
        Ok(withdrawn)
    }

    /// Nothing is stored unless every file can be read.
    pub(super) fn import_text(&self, call: &mut Call, zone: Zone) -> Result<TextImported> {
        self.job(call, "job.import-text", |job| {
            let (files, extractor) = (job.call.files(MOST_TEXT)?, Extractor::load(&self.assets, None)?);
            let (mut imported, mut records, mut seen) = (TextImported::default(), Vec::new(), FxHashSet::default());
            for (done, (path, bytes)) in (0..).zip(&files) {
                job.report("stage.read-text", done, files.len() as u64)?;
                let reading =
                    dispatch::read(&file_name(path), bytes, &extractor, zone, zone.now().local().naive_local())?;
                imported.passed_over += reading.passed_over;
                imported
                    .unread_times
                    .extend(reading.unread_times.into_iter().map(|(line, time)| (format!("{path}:{line}"), time)));
                for record in reading.records {
                    let is_new =
                        seen.insert(record.id) && self.store.get(&RECORDS, Key::new().number(record.id))?.is_none();
                    *match record.fact {
                        _ if !is_new => &mut imported.known,
                        Fact::Order { .. } => &mut imported.orders,
                        Fact::Outage { .. } => &mut imported.outages,
                        Fact::Fault { .. } => &mut imported.faults,
                        Fact::Note => &mut imported.notes,
                    } += 1;
                    records.extend(is_new.then_some(record));
                }
            }
            for (done, some) in (0..).step_by(RECORDS_PER_ACT).zip(records.chunks(RECORDS_PER_ACT)) {
                job.report("stage.file-text", done, records.len() as u64)?;
                self.commit(job.call, Act::Dispatch(DispatchAct::Import(some.to_vec())))?;
            }
            Ok(TextImported { doubts: self.doubts()?, ..imported })
        })
    }

    pub(super) fn doubts(&self) -> Result<Vec<Doubt>> {
        let mut doubts = BTreeMap::new();
        for row in self.store.scan(&DOUBTFUL, []) {
            let Some(record) = self.store.get(&RECORDS, row?.0)? else { continue };
            for named in record.names() {
                if let Link::Doubtful(choices) = &named.link {
                    let (name, place) = (named.written(), record.place());
                    doubts.insert(
                        fold_name(&name),
                        Doubt { name, choices: choices.clone(), place, text: record.text.clone() },
                    );
                }
            }
        }
        Ok(doubts.into_values().collect())
    }

    /// Gives the doubts that are left.
    pub(super) fn settle_link(&self, call: &mut Call, name: String, meant: Option<String>) -> Result<Vec<Doubt>> {
        if self.done_before(call)?.is_none() {
            let is_doubted = self.doubts()?.iter().any(|doubt| fold_name(&doubt.name) == fold_name(&name));
            ensure!(is_doubted, "no link named {name} awaits review; `gridtail links` lists those that do");
            if let Some(meant) = &meant {
                self.graph()?.only(meant).with_context(|| {
                    format!("{meant} is not the name of one thing in the graph; put its station before it")
                })?;
            }
            self.commit(call, Act::Dispatch(DispatchAct::Settle { name, meant: meant.unwrap_or_default() }))?;
        }
        self.doubts()
    }
}
