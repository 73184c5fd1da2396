//! A value that is built from the store, and built again once the store has a newer edition of it.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use crate::store::{Batch, Store, Table};

/// Counts the changes to what a value is built from.
pub struct Edition(pub Table<u64>);

pub struct Built<T>(Mutex<Option<(u64, Arc<T>)>>);

impl<T> Default for Built<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl Edition {
    pub fn advance(&self, batch: &mut Batch) -> Result<u64> {
        let next = batch.get(&self.0, [])?.unwrap_or(0) + 1;
        batch.put(&self.0, [], &next)?;
        Ok(next)
    }

    pub fn current<T>(&self, store: &Store, built: &Built<T>, build: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut built = built.0.lock();
        let edition = store.get(&self.0, [])?.unwrap_or(0);
        match &*built {
            Some((known, value)) if *known == edition => Ok(value.clone()),
            _ => Ok(built.insert((edition, Arc::new(build()?))).1.clone()),
        }
    }
}
