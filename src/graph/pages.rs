//! A list that is saved a page at a time, so that loading takes few reads and a change rewrites little.

use std::collections::BTreeSet;
use std::ops::Deref;

use super::{Entity, Slot};

const PAGE: usize = 16;

/// Whole pages, each with its number.
pub struct Changes {
    pub entities: Vec<(u64, Vec<Entity>)>,
    pub cases: Vec<(u64, Vec<Slot>)>,
}

pub(super) struct Paged<T> {
    items: Vec<T>,
    changed: BTreeSet<usize>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), changed: BTreeSet::new() }
    }
}

impl<T> Deref for Paged<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Clone> Paged<T> {
    pub fn new(pages: Vec<Vec<T>>) -> Self {
        let mut items = Vec::with_capacity(pages.len() * PAGE);
        items.extend(pages.into_iter().flatten());
        Self { items, changed: BTreeSet::new() }
    }

    pub fn push(&mut self, item: T) -> usize {
        self.changed.insert(self.items.len() / PAGE);
        self.items.push(item);
        self.items.len() - 1
    }

    pub fn edit(&mut self, index: usize) -> &mut T {
        self.changed.insert(index / PAGE);
        &mut self.items[index]
    }

    pub fn take_changed(&mut self) -> Vec<(u64, Vec<T>)> {
        let page = |number: usize| self.items[number * PAGE..].iter().take(PAGE).cloned().collect();
        std::mem::take(&mut self.changed).into_iter().map(|number| (number as u64, page(number))).collect()
    }
}
