//! The lines that could not be read. They are kept, and counted once however often their file is read.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::alarm::Unread;
use crate::engine::Engine;
use crate::engine::api::UnreadRow;
use crate::store::{Batch, Key, Table};

const MOST_LISTED: usize = 10_000;

/// Numbered from 1.
const UNREAD: Table<UnreadRow> = Table::kept("unread");
const SEEN: Table<()> = Table::kept("unread-seen");
const COUNT: Table<u64> = Table::kept("unread-count");

pub fn unread_row(file: &str, Unread { number, text, why }: &Unread) -> UnreadRow {
    UnreadRow { file: file.to_owned(), number: *number, text: text.clone(), why: *why }
}

/// Where the file may overlap another, the same text on the same line is taken for the same line.
pub fn keep_unread(row: &UnreadRow, overlaps: bool, batch: &mut Batch) -> Result<()> {
    let seen = Key::new().number(xxh3_64_with_seed(row.text.as_bytes(), row.number));
    if overlaps && batch.get(&SEEN, &seen)?.is_some() {
        return Ok(());
    }
    let count = batch.get(&COUNT, [])?.unwrap_or(0) + 1;
    batch.put(&SEEN, seen, &())?;
    batch.put(&UNREAD, Key::new().number(count), row)?;
    batch.put(&COUNT, [], &count)
}

impl Engine {
    pub fn unread_count(&self) -> Result<u64> {
        Ok(self.store.get(&COUNT, [])?.unwrap_or(0))
    }

    /// The latest first.
    pub fn unread(&self, limit: usize) -> Result<Vec<UnreadRow>> {
        self.store.scan(&UNREAD, []).rev().take(limit.min(MOST_LISTED)).map(|row| Ok(row?.1)).collect()
    }
}
