//! Typed tables inside the index, their keys, and batches of writes to them.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sled::IVec;

use super::index::{Index, Writes};
use super::journal::Packed;
use super::{Block, View};

/// The first byte of the keys of every kept table.
pub(super) const KEPT_KEYS: u8 = b'!';

/// Most rows fit, and so are written without growing.
const ROW_BYTES: usize = 256;

/// Rows are stored with postcard, which cannot read serde's `flatten`, `untagged` or `skip_serializing_if`.
pub struct Table<V> {
    name: &'static str,
    mark: &'static [u8],
    rows: PhantomData<fn() -> V>,
}

impl<V> Table<V> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, mark: &[], rows: PhantomData }
    }

    /// One whose rows outlive the index. A batch that writes to it costs an fsync, and what it wrote stays for ever.
    pub const fn kept(name: &'static str) -> Self {
        Self { name, mark: &[KEPT_KEYS], rows: PhantomData }
    }

    fn own_part<'a>(&self, key: &'a [u8]) -> &'a [u8] {
        &key[self.mark.len() + self.name.len() + 1..]
    }

    pub(super) fn key(&self, key: impl AsRef<[u8]>) -> Vec<u8> {
        [self.mark, self.name.as_bytes(), b"\0", key.as_ref()].concat()
    }

    pub(super) fn between(&self, from: impl AsRef<[u8]>, to: impl AsRef<[u8]>) -> Range<Vec<u8>> {
        let from = self.key(from);
        let to = self.key(to).max(from.clone());
        from..to
    }

    pub(super) fn prefixed(&self, prefix: impl AsRef<[u8]>) -> Range<Vec<u8>> {
        let from = self.key(prefix);
        let mut to = from.clone();
        while let Some(last) = to.pop() {
            if let Some(next) = last.checked_add(1) {
                to.push(next);
                break;
            }
        }
        from..to
    }
}

impl<V: DeserializeOwned> Table<V> {
    pub(super) fn decode(&self, bytes: &[u8]) -> Result<V> {
        postcard::from_bytes(bytes)
            .with_context(|| format!("a row of `{}` is damaged; run `gridtail rebuild`", self.name))
    }

    fn row(&self, key: &[u8], value: &[u8]) -> Result<(Vec<u8>, V)> {
        Ok((self.own_part(key).to_vec(), self.decode(value)?))
    }

    pub(super) fn rows<R>(&self, rows: R) -> impl DoubleEndedIterator<Item = Result<(Vec<u8>, V)>> + use<V, R>
    where
        R: DoubleEndedIterator<Item = Result<(IVec, IVec)>>,
    {
        let table = Self { ..*self };
        rows.map(move |row| {
            let (key, value) = row?;
            table.row(&key, &value)
        })
    }
}

/// Parts joined so that keys sort as their parts do.
#[derive(Clone, Debug, Default)]
pub struct Key(Vec<u8>);

impl Key {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn text(mut self, text: &str) -> Self {
        self.0.extend(text.bytes().filter(|&byte| byte != 0).chain([0]));
        self
    }

    pub fn number(mut self, number: u64) -> Self {
        self.0.extend(number.to_be_bytes());
        self
    }

    pub fn time(self, millis: i64) -> Self {
        self.number(millis.cast_unsigned() ^ (1 << 63))
    }

    /// The number that a key ends with.
    pub fn last_number(key: &[u8]) -> u64 {
        key.last_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes))
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Writes that are committed together. Its reads see them already.
pub struct Batch {
    index: Arc<Index>,
    pub(super) writes: Writes,
    pub(super) lines: Arc<View>,
    /// New lines, by the id of the first.
    pub(super) head: Vec<(u64, Packed)>,
    /// Blocks that others have replaced.
    pub(super) retired: Vec<Arc<Block>>,
    /// Its rows may wait in memory for others, which is far quicker. Whoever sets it must flush the store in the end.
    pub may_wait: bool,
}

impl Batch {
    pub(super) fn new(index: Arc<Index>, lines: Arc<View>) -> Self {
        Self { index, writes: Writes::new(), lines, head: Vec::new(), retired: Vec::new(), may_wait: false }
    }

    pub fn lines(&self) -> Arc<View> {
        self.lines.clone()
    }

    pub fn put<V: Serialize>(&mut self, table: &Table<V>, key: impl AsRef<[u8]>, value: &V) -> Result<()> {
        let mut row = Vec::with_capacity(ROW_BYTES);
        postcard::to_extend(value, &mut row)?;
        self.writes.insert(table.key(key), Some(row));
        Ok(())
    }

    pub fn remove<V>(&mut self, table: &Table<V>, key: impl AsRef<[u8]>) {
        self.writes.insert(table.key(key), None);
    }

    /// Removes every row whose key starts with `prefix`.
    pub fn clear<V>(&mut self, table: &Table<V>, prefix: impl AsRef<[u8]>) -> Result<()> {
        let keys = table.prefixed(prefix);
        self.writes.range_mut(keys.clone()).for_each(|(_, value)| *value = None);
        for row in self.index.range(keys) {
            self.writes.insert(row?.0.to_vec(), None);
        }
        Ok(())
    }

    pub fn get<V: DeserializeOwned>(&self, table: &Table<V>, key: impl AsRef<[u8]>) -> Result<Option<V>> {
        let key = table.key(key);
        match self.writes.get(&key) {
            Some(written) => written.as_ref().map(|value| table.decode(value)).transpose(),
            None => self.index.get(&key)?.map(|value| table.decode(&value)).transpose(),
        }
    }

    pub fn scan<V: DeserializeOwned>(&self, table: &Table<V>, prefix: impl AsRef<[u8]>) -> Result<Vec<(Vec<u8>, V)>> {
        self.read(table, table.prefixed(prefix))
    }

    /// `to` is not included.
    pub fn range<V: DeserializeOwned>(
        &self,
        table: &Table<V>,
        from: impl AsRef<[u8]>,
        to: impl AsRef<[u8]>,
    ) -> Result<Vec<(Vec<u8>, V)>> {
        self.read(table, table.between(from, to))
    }

    fn read<V: DeserializeOwned>(&self, table: &Table<V>, keys: Range<Vec<u8>>) -> Result<Vec<(Vec<u8>, V)>> {
        let mut rows: BTreeMap<Vec<u8>, V> = table.rows(self.index.range(keys.clone())).collect::<Result<_>>()?;
        for (key, value) in self.writes.range(keys) {
            match value {
                Some(value) => rows.extend([table.row(key, value)?]),
                None => drop(rows.remove(table.own_part(key))),
            }
        }
        Ok(rows.into_iter().collect())
    }
}
