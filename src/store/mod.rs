//! Everything on disk: the journal and the alarm blocks, which are the record, and their index.

mod backup;
mod block;
mod blocks;
mod folder;
mod head;
mod index;
mod journal;
mod kept;
mod models;
mod packed;
mod part;
mod rebuild;
mod table;
mod view;

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

pub use backup::restore;
pub use block::{Block, Draft, Drafting, Grams, Line, Page, Row, Words};
pub use blocks::BLOCK_LINES;
pub use folder::{Folder, Lock, write_atomically};
pub use journal::{Journal, Record, read_journal};
pub use models::{InForce, Models};
pub use packed::{pack, unpack};
pub use rebuild::{Losses, set_aside_index};
pub use table::{Batch, Key, Table};
pub use view::{Scope, Span, View, spans_of};

use index::Index;

/// Any thread may read. The caller sees to it that one thread writes at a time.
pub struct Store {
    index: Arc<Index>,
    head: Mutex<Journal>,
    kept: Mutex<Journal>,
    began_empty: bool,
    view: Mutex<Arc<View>>,
    // Last, so that the next host finds sled closed.
    lock: Lock,
}

impl Store {
    pub fn open(lock: Lock) -> Result<Self> {
        lock.folder().prepare()?;
        let index = Arc::new(Index::open(lock.folder())?);
        let [head, kept] = [folder::HEAD, folder::KEPT].map(|name| Journal::named(lock.folder(), name).map(Mutex::new));
        let mut store = Self { began_empty: false, head: head?, kept: kept?, index, view: Mutex::default(), lock };
        store.began_empty = store.is_index_fresh()?;
        store.recover_blocks()?;
        store.recover_head(store.began_empty)?;
        if store.began_empty {
            store.fill_index()?;
        }
        Ok(store)
    }

    /// Whether the index was made afresh when this was opened.
    pub fn began_empty(&self) -> bool {
        self.began_empty
    }

    pub fn folder(&self) -> &Folder {
        self.lock.folder()
    }

    /// The lines stored so far. Later writes do not change it.
    pub fn lines(&self) -> Arc<View> {
        self.view.lock().clone()
    }

    pub fn get<V: DeserializeOwned>(&self, table: &Table<V>, key: impl AsRef<[u8]>) -> Result<Option<V>> {
        self.index.get(&table.key(key))?.map(|value| table.decode(&value)).transpose()
    }

    pub fn scan<V: DeserializeOwned, K: AsRef<[u8]>>(
        &self,
        table: &Table<V>,
        prefix: K,
    ) -> impl DoubleEndedIterator<Item = Result<(Vec<u8>, V)>> + use<V, K> {
        table.rows(self.index.range(table.prefixed(prefix)))
    }

    /// `to` is not included.
    pub fn range<V: DeserializeOwned, K: AsRef<[u8]>, L: AsRef<[u8]>>(
        &self,
        table: &Table<V>,
        from: K,
        to: L,
    ) -> impl DoubleEndedIterator<Item = Result<(Vec<u8>, V)>> + use<V, K, L> {
        table.rows(self.index.range(table.between(from, to)))
    }

    pub fn batch(&self) -> Batch {
        Batch::new(self.index.clone(), self.lines())
    }

    /// All of it or none. It outlives the process once [`Self::flush`] returns, and the machine within a second.
    pub fn commit(&self, batch: Batch) -> Result<()> {
        let Batch { writes, lines, head, retired, may_wait, .. } = batch;
        // In this order: a rebuild that found the lines, and not that their events were live, would raise no alarm.
        let has_kept = self.keep(&writes)?;
        head.iter().try_for_each(|lines| self.head.lock().append(lines))?;
        match may_wait && !has_kept && head.is_empty() && retired.is_empty() {
            true => self.index.put_off(writes)?,
            false => self.index.apply(writes)?,
        }
        *self.view.lock() = lines;
        retired.iter().for_each(|block| block.retire());
        Ok(())
    }

    /// Gives back the space that sled has kept, if that is worth doing and there is room to. `go_on` may stop it.
    pub fn compact(&self, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
        match self.index.bloat() {
            Some(size) if self.folder().check_room_for(size).is_ok() => self.index.compact(go_on),
            _ => Ok(()),
        }
    }

    pub fn flush(&self) -> Result<()> {
        self.index.flush()
    }
}
