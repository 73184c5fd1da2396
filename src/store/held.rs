//! Locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub trait Held<T> {
    /// One request's panic must not take the lock, and so the engine, from everyone else.
    fn held(&self) -> MutexGuard<'_, T>;
}

impl<T> Held<T> for Mutex<T> {
    fn held(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
