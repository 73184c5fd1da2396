//! What gives lines and events their meaning. Each part loads when it is first needed, and can be swapped.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::api::{ActId, EventRow};
use super::{Change, Engine, areas};
use crate::alarm::{Lexicon, Point};
use crate::classify::{Classifier, Memory, Verdict};
use crate::event::{Event, EventType};
use crate::store::{Batch, Held, Key, Table, Words};

const CACHED_POINTS: usize = 1 << 13;

/// By pattern, act and event, so that the last for a pattern is the latest.
const CORRECTIONS: Table<EventType> = Table::new("correction");

#[derive(Default)]
pub struct Meaning {
    lexicon: Mutex<Option<Arc<Lexicon>>>,
    classifier: Mutex<Option<Arc<Classifier>>>,
    points: Mutex<FxHashMap<u64, Arc<Point>>>,
}

fn cached<T>(slot: &Mutex<Option<Arc<T>>>, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    match &mut *slot.held() {
        Some(loaded) => Ok(loaded.clone()),
        empty => Ok(empty.insert(Arc::new(load()?)).clone()),
    }
}

impl Engine {
    pub fn lexicon(&self) -> Result<Arc<Lexicon>> {
        cached(&self.meaning.lexicon, || {
            let mut lexicon = Lexicon::load(&self.assets)?;
            areas::teach(self, &mut lexicon)?;
            Ok(lexicon)
        })
    }

    pub fn reload_lexicon(&self) {
        let mut points = self.meaning.points.held();
        *self.meaning.lexicon.held() = None;
        points.clear();
    }

    pub fn classifier(&self) -> Result<Arc<Classifier>> {
        cached(&self.meaning.classifier, || Classifier::load(&self.assets, areas::model(self)?.as_deref()))
    }

    pub fn reload_classifier(&self) {
        *self.meaning.classifier.held() = None;
    }

    /// What stored words mean now.
    pub fn point(&self, words: &Words) -> Result<Arc<Point>> {
        let key = words.fingerprint(words.station);
        let mut points = self.meaning.points.held();
        if let Some(point) = points.get(&key).filter(|point| Words::of(point) == *words) {
            return Ok(point.clone());
        }
        if points.len() >= CACHED_POINTS {
            points.clear();
        }
        let point = Arc::new(self.lexicon()?.point(words.station, words.text, words.status));
        points.insert(key, point.clone());
        Ok(point)
    }

    pub(super) fn judge(&self, event: &Event, pattern: u64, batch: &Batch) -> Result<Verdict> {
        let mut memory = Memory::default();
        if let Some((_, kind)) = batch.scan(&CORRECTIONS, Key::new().number(pattern))?.pop() {
            memory.remember(pattern, kind);
        }
        self.classifier()?.verdict(event, &memory)
    }

    /// Later events of that pattern get this type, until a later act says otherwise.
    pub fn remember(&self, batch: &mut Batch, pattern: u64, act: ActId, kind: &EventType) -> Result<()> {
        batch.put(&CORRECTIONS, Key::new().number(pattern).number(act), kind)
    }

    pub fn forget(&self, batch: &mut Batch, pattern: u64, act: ActId) {
        batch.remove(&CORRECTIONS, Key::new().number(pattern).number(act));
    }

    pub(super) fn remember_corrections(&self, changes: &[Change], batch: &mut Batch) -> Result<()> {
        let correction = |row: &EventRow| {
            let label = row.handling.label().filter(|label| label.kind != label.was && row.handling.flag.is_none())?;
            Some((Key::new().number(row.pattern).number(label.stamp.act).number(row.id.0), label.kind.clone()))
        };
        for Change { before, after } in changes {
            if let Some((key, _)) = before.as_ref().and_then(correction) {
                batch.remove(&CORRECTIONS, key);
            }
            if let Some((key, kind)) = after.as_ref().and_then(|(row, _)| correction(row)) {
                batch.put(&CORRECTIONS, key, &kind)?;
            }
        }
        Ok(())
    }
}
