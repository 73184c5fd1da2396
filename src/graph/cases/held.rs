//! All the cases, by id and by place.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Case, Slot};
use crate::event::EventId;
use crate::graph::Id;
use crate::graph::pages::Paged;

#[derive(Default)]
pub struct Cases {
    slots: Paged<Slot>,
    free: Vec<u32>,
    by_id: FxHashMap<EventId, u32>,
    /// By station and by equipment.
    by_place: FxHashMap<Id, Vec<u32>>,
}

impl Cases {
    pub fn new(pages: Vec<Vec<Slot>>) -> Self {
        let mut cases = Self { slots: Paged::new(pages), ..Self::default() };
        cases.by_id.reserve(cases.slots.len());
        (0..cases.slots.len() as u32).for_each(|slot| cases.index(slot));
        cases
    }

    pub fn take_changed(&mut self) -> Vec<(u64, Vec<Slot>)> {
        self.slots.take_changed()
    }

    /// All of them, for one pass that leaves them packed.
    pub fn copies(&self) -> impl Iterator<Item = Case> {
        self.slots.iter().filter_map(Slot::copy)
    }

    pub fn faults(&self) -> impl DoubleEndedIterator<Item = &Case> {
        self.slots.iter().filter(|slot| slot.alerts).filter_map(Slot::get)
    }

    /// Points every case at the entities that took the place of its own.
    pub fn redirect(&mut self, twin: impl Fn(Id) -> Id) {
        let moves = |case: &Case| {
            [&case.equipment].into_iter().chain(&case.breakers).chain(&case.stuck).any(|&id| twin(id) != id)
        };
        for id in self.copies().filter(moves).map(|case| case.id).collect::<Vec<_>>() {
            let Some(mut case) = self.take(id) else { continue };
            [&mut case.equipment]
                .into_iter()
                .chain(&mut case.breakers)
                .chain(&mut case.stuck)
                .for_each(|id| *id = twin(*id));
            self.put(case);
        }
    }

    pub(super) fn get(&self, id: EventId) -> Option<&Case> {
        self.slot(*self.by_id.get(&id)?).get()
    }

    /// For changes that leave its id and equipment alone.
    pub(super) fn edit<T>(&mut self, id: EventId, change: impl FnOnce(&mut Case) -> T) -> Option<T> {
        let slot = self.slots.edit(*self.by_id.get(&id)? as usize);
        let mut case = slot.copy()?;
        let done = change(&mut case);
        *slot = Slot::new(&case);
        Some(done)
    }

    /// Copies of that equipment's, at those times.
    pub(super) fn of(&self, equipment: Id, times: Range<i64>) -> impl Iterator<Item = Case> {
        let slots = self.at(equipment).filter(move |slot| slot.equipment == equipment && times.contains(&slot.millis));
        slots.filter_map(Slot::copy)
    }

    /// With no place, those of everywhere.
    pub(super) fn among(&self, place: Option<Id>, times: Range<i64>, faults_only: bool) -> impl Iterator<Item = &Case> {
        let anywhere = if place.is_none() { &self.slots[..] } else { &[] };
        let slots = place.into_iter().flat_map(|place| self.at(place)).chain(anywhere);
        slots.filter(move |slot| times.contains(&slot.millis) && (slot.alerts || !faults_only)).filter_map(Slot::get)
    }

    pub(super) fn put(&mut self, case: Case) {
        let slot = self.free.pop().unwrap_or_else(|| self.slots.push(Slot::empty()) as u32);
        *self.slots.edit(slot as usize) = Slot::new(&case);
        self.index(slot);
    }

    pub(super) fn take(&mut self, id: EventId) -> Option<Case> {
        let slot = self.by_id.remove(&id)?;
        let taken = std::mem::replace(self.slots.edit(slot as usize), Slot::empty());
        for place in taken.places() {
            self.by_place.entry(place).or_default().retain(|&other| other != slot);
        }
        self.free.push(slot);
        taken.copy()
    }

    fn slot(&self, slot: u32) -> &Slot {
        &self.slots[slot as usize]
    }

    fn at(&self, place: Id) -> impl Iterator<Item = &Slot> {
        self.by_place.get(&place).into_iter().flatten().map(|&slot| self.slot(slot))
    }

    fn index(&mut self, slot: u32) {
        let held = &self.slots[slot as usize];
        if held.is_empty() {
            return self.free.push(slot);
        }
        self.by_id.insert(held.id, slot);
        held.places().for_each(|place| self.by_place.entry(place).or_default().push(slot));
    }
}
