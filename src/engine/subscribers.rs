//! Updates to every console, without ever waiting for one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::Mutex;

use super::Engine;
use super::api::Update;
use super::link::{Answer, encode};

const QUEUE: usize = 128;

/// An update, encoded once for all of them.
type Encoded = Arc<Vec<u8>>;

#[derive(Default)]
pub struct Subscribers(Mutex<Vec<(Sender<Encoded>, Arc<AtomicBool>)>>);

pub struct Subscription {
    pub frames: Receiver<Encoded>,
    /// Set when a frame was left out because the queue was full.
    pub behind: Arc<AtomicBool>,
}

impl Subscribers {
    pub fn add(&self) -> Subscription {
        let ((sender, frames), behind) = (bounded(QUEUE), Arc::<AtomicBool>::default());
        self.0.lock().push((sender, behind.clone()));
        Subscription { frames, behind }
    }

    pub fn count(&self) -> usize {
        let mut all = self.0.lock();
        all.retain(|(_, behind)| Arc::strong_count(behind) > 1);
        all.len()
    }

    pub fn send(&self, answer: &Answer) {
        if self.count() == 0 {
            return;
        }
        let frame = encode(answer).map(Arc::new);
        for (sender, behind) in self.0.lock().iter() {
            if !frame.as_ref().is_ok_and(|frame| sender.try_send(frame.clone()).is_ok()) {
                behind.store(true, Ordering::SeqCst);
            }
        }
    }

    /// Their connections end, so they look for another engine.
    pub fn dismiss(&self) {
        self.0.lock().clear();
    }
}

impl Engine {
    pub fn publish(&self, update: Update) {
        self.subscribers.send(&Answer::Update(update));
    }
}
