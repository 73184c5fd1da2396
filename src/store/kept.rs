//! A second copy of the few rows that neither the journal nor the blocks could make again.
//!
//! Each record is one batch's writes to the [`Table::kept`] tables. It is read only to fill an index made afresh.

use anyhow::Result;

use super::folder::KEPT;
use super::index::Writes;
use super::journal::{Packed, read_records};
use super::table::KEPT_KEYS;
use super::{Store, Table};

/// Only an index that has been filled has this row.
const FILLED: Table<()> = Table::new("filled");

impl Store {
    /// Before the index has them. If it then never does, the same writes are made again after the restart.
    /// Says whether there were any.
    pub(super) fn keep(&self, writes: &Writes) -> Result<bool> {
        let rows: Vec<_> = writes.range(vec![KEPT_KEYS]..vec![KEPT_KEYS + 1]).collect();
        if rows.is_empty() { Ok(false) } else { self.kept.lock().append(&Packed::new(&rows)?).map(|()| true) }
    }

    pub(super) fn is_index_fresh(&self) -> Result<bool> {
        Ok(self.get(&FILLED, [])?.is_none())
    }

    /// A damaged record costs only its own rows, and `rebuild` counts it.
    pub(super) fn fill_index(&self) -> Result<()> {
        for record in read_records::<Packed>(self.folder(), KEPT, 0)? {
            if let Ok(rows) = record?.entry {
                self.index.apply(postcard::from_bytes(&rows.unpack()?)?)?;
            }
        }
        let mut batch = self.batch();
        batch.put(&FILLED, [], &())?;
        self.commit(batch)?;
        self.flush()
    }
}
