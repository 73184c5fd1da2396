//! Tells a site's own words for plant from the names of its feeders, with no label: many bays share one, and none recloses.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::alarm::Lexicon;
use crate::event::EventType;

const LEAST_BAYS: usize = 3;

pub struct PlantNames<'a> {
    lexicon: &'a Lexicon,
    /// By equipment. None where the lexicon knows its kind.
    endings: FxHashMap<String, Option<String>>,
    uses: FxHashMap<String, Uses>,
}

#[derive(Default)]
struct Uses {
    bays: FxHashSet<(String, String)>,
    events: usize,
    reclosed: usize,
}

impl<'a> PlantNames<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, endings: FxHashMap::default(), uses: FxHashMap::default() }
    }

    pub fn add(&mut self, station_key: &str, equipment: &str, verdict: &EventType) {
        // A bare name is read as one only before a breaker.
        let ending = || self.lexicon.point("", &format!("{equipment} CB 100"), "").signal.bay.name_ending();
        let Some(ending) = self.endings.entry(equipment.to_owned()).or_insert_with(ending) else { return };
        let uses = self.uses.entry(ending.clone()).or_default();
        uses.bays.insert((station_key.to_owned(), equipment.to_owned()));
        uses.events += 1;
        uses.reclosed += usize::from(matches!(verdict, EventType::LineReclosed | EventType::LineRecloseFailed));
    }

    pub fn word(&self, equipment: &str) -> Option<String> {
        let ending = self.endings.get(equipment)?.as_ref()?;
        let Uses { bays, events, reclosed } = &self.uses[ending];
        (bays.len() >= LEAST_BAYS && 20 * reclosed <= *events).then(|| ending.clone())
    }
}
