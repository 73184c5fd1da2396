//! What gives lines and events their meaning. Each part loads when it is first needed, and can be swapped.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Engine, areas};
use crate::alarm::{Lexicon, Point, Signal, around_reading};
use crate::classify::Classifier;
use crate::store::Words;

const CACHED_POINTS: usize = 1 << 13;

#[derive(Default)]
pub struct Meaning {
    lexicon: Mutex<Option<Arc<Lexicon>>>,
    classifier: Mutex<Option<Arc<Classifier>>>,
    points: Mutex<FxHashMap<u64, Arc<Point>>>,
}

fn cached<T>(slot: &Mutex<Option<Arc<T>>>, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    match &mut *slot.lock() {
        Some(loaded) => Ok(loaded.clone()),
        empty => Ok(empty.insert(Arc::new(load()?)).clone()),
    }
}

/// A decimal number that is part of a name or of a wording is no reading. A trigger is always read for itself.
fn differs_only_in_reading(point: &Point, words: &Words) -> bool {
    let Signal { bay, wording, .. } = &point.signal;
    (point.station.as_str(), point.status.as_str()) == (words.station, words.status)
        && around_reading(&point.text) == around_reading(words.text)
        && [point.text.as_str(), words.text].iter().all(|&text| around_reading(text).0 != text)
        && ![&bay.name, &bay.breaker, wording].iter().any(|name| name.contains('.'))
        && !point.signal.is_trigger()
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
        let mut points = self.meaning.points.lock();
        *self.meaning.lexicon.lock() = None;
        points.clear();
    }

    pub fn classifier(&self) -> Result<Arc<Classifier>> {
        cached(&self.meaning.classifier, || Classifier::load(&self.assets, areas::model(self)?.as_deref()))
    }

    pub fn reload_classifier(&self) {
        *self.meaning.classifier.lock() = None;
    }

    /// What stored words mean now.
    pub fn point(&self, words: &Words) -> Result<Arc<Point>> {
        let key = words.fingerprint_without_reading(words.station);
        let mut points = self.meaning.points.lock();
        match points.get(&key) {
            Some(point) if Words::of(point) == *words => return Ok(point.clone()),
            Some(point) if differs_only_in_reading(point, words) => {
                return Ok(Point { text: words.text.to_owned(), ..Point::clone(point) }.into());
            }
            _ => {}
        }
        if points.len() >= CACHED_POINTS {
            points.clear();
        }
        let point = Arc::new(self.lexicon()?.point(words.station, words.text, words.status));
        points.insert(key, point.clone());
        Ok(point)
    }
}
