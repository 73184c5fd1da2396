//! What the index has on disk: a sled tree, over the slabs that earlier trees and long jobs have become.
//!
//! Each is a numbered folder or file, and the file `current` names those in use.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sled::IVec;

use super::place::Place;
use super::rows::{Layer, Merged, Row};
use super::slab::{Slab, table_of};
use super::tree::{REMOVED, Tree};
use crate::store::{Folder, write_atomically};

const CURRENT: &str = "current";
const MERGED_AT_ONCE: usize = 4;
/// A removal leaves a mark only if a slab has the row, or a table whose rows come and go would fill with marks.
/// Past this many in one table at once, marking them all is quicker than looking.
const MOST_LOOKED_UP: usize = 32;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Current {
    Layers {
        tree: u64,
        slabs: Vec<u64>,
    },
    /// Format 1 had no slabs. It gave the tree, and a size.
    Tree(u64, u64),
}

pub struct Layers {
    pub tree: Arc<Tree>,
    /// The newest first.
    slabs: Vec<Arc<Slab>>,
}

/// Keys start with a table's name, and so are all in this.
pub fn all_keys() -> Range<Vec<u8>> {
    Vec::new()..vec![u8::MAX]
}

impl Layers {
    pub fn open(index: &Path) -> Result<Self> {
        let current = match fs::read(index.join(CURRENT)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Current::Tree(0, 0),
            bytes => serde_json::from_slice(&bytes?).with_context(|| format!("`{CURRENT}` is damaged"))?,
        };
        let (tree, slabs) = match current {
            Current::Layers { tree, slabs } => (Place::new(index, tree, true), slabs),
            Current::Tree(tree, _) => (Place::new(index, tree, true), Vec::new()),
        };
        let entries = if index.exists() { fs::read_dir(index)?.collect::<Result<_, _>>()? } else { Vec::new() };
        let numbers = Vec::from_iter(entries.iter().filter_map(|entry| entry.file_name().to_str()?.parse().ok()));
        // sled would make an empty one, which would pass for the index, alone or with the slabs.
        let is_new = slabs.is_empty() && numbers.iter().all(|&number| number == tree.number);
        ensure!(is_new || tree.path().join("db").exists(), "{} is missing", tree.path().display());
        let slabs = slabs.into_iter().map(|number| Slab::open(Place::new(index, number, true)).map(Arc::new));
        let layers = Self { slabs: slabs.collect::<Result<_>>()?, tree: Tree::open(tree)?.into() };
        // A move that was cut off leaves what came before it, or what was to come after.
        numbers.into_iter().filter(|&number| !layers.has(number)).for_each(|left| drop(Place::new(index, left, false)));
        Ok(layers)
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.slabs.iter().map(|slab| &slab.place).chain([self.tree.place()])
    }

    fn has(&self, number: u64) -> bool {
        self.places().any(|place| place.number == number)
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<IVec>> {
        self.tree.get(key)?.map_or_else(|| self.get_from_slabs(key), |(_, value)| Ok(value))
    }

    fn get_from_slabs(&self, key: &[u8]) -> Result<Option<IVec>> {
        let found = self.slabs.iter().find_map(|slab| slab.get(key).transpose());
        Ok(found.transpose()?.and_then(|(_, value)| value))
    }

    /// With `top` laid over them.
    pub fn range(&self, top: Layer, keys: &Range<Vec<u8>>) -> Merged {
        self.range_down_to(self.slabs.len(), top, keys)
    }

    fn range_down_to(&self, slabs: usize, top: Layer, keys: &Range<Vec<u8>>) -> Merged {
        let slabs = self.slabs[..slabs].iter().filter_map(|slab| slab.range(keys));
        Merged::new([top, self.tree.range(keys)].into_iter().chain(slabs))
    }

    /// All of them or none. They are in the order of their keys.
    pub fn apply(&self, rows: impl Iterator<Item = Result<Row>>) -> Result<()> {
        let mut rows: Vec<Row> = rows.collect::<Result<_>>()?;
        for table in rows.chunk_by_mut(|a, b| table_of(&a.0) == table_of(&b.0)) {
            let are_many = table.iter().filter(|(_, value)| value.is_none()).count() > MOST_LOOKED_UP;
            for (key, value) in table.iter_mut().filter(|(_, value)| value.is_none()) {
                if self.slabs.iter().any(|slab| slab.may_have(key)) && (are_many || self.get_from_slabs(key)?.is_some())
                {
                    *value = Some(REMOVED.into());
                }
            }
        }
        self.tree.apply(rows)
    }

    /// How many slabs a new one of that size takes in. Those of like size merge, so a row is rewritten only a few times.
    fn to_merge(&self, mut size: u64, folder: &Folder) -> usize {
        let fits = |slab: &&Arc<Slab>| {
            let is_alike = slab.size <= 2 * size;
            size += slab.size;
            is_alike && folder.check_room_for(size).is_ok()
        };
        Some(self.slabs.iter().take_while(fits).count()).filter(|count| count + 1 >= MERGED_AT_ONCE).unwrap_or(0)
    }

    /// The layers to come: `top` and the tree's rows as a slab, under `tree`. `size` is about the size of `top`.
    pub fn next(
        &self,
        (top, size): (Layer, u64),
        (slab, tree): (Place, Arc<Tree>),
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Self> {
        let merged = self.to_merge(size + self.tree.size(), &Folder::new(self.tree.place().path()));
        let below = &self.slabs[merged..];
        let rows = self.range_down_to(merged, top, &all_keys());
        let rows = rows.filter(|row| !below.is_empty() || !matches!(row, Ok((_, None))));
        let slabs = [Slab::write(slab, rows, go_on)?.into()].into_iter().chain(below.iter().cloned()).collect();
        Ok(Self { tree, slabs })
    }

    /// Once this returns, a restart opens these. What only `old` has goes when its last reader has finished.
    pub fn take_over(&self, old: &Self, index: &Path) -> Result<()> {
        self.tree.sync()?;
        File::open(index)?.sync_all()?;
        // Kept from here on, as even a write that fails may have named them.
        self.places().for_each(|place| place.set_in_use(true));
        let slabs = self.slabs.iter().map(|slab| slab.place.number).collect();
        let current = Current::Layers { tree: self.tree.place().number, slabs };
        write_atomically(&index.join(CURRENT), &serde_json::to_vec(&current)?)?;
        old.places().filter(|place| !self.has(place.number)).for_each(|place| place.set_in_use(false));
        Ok(())
    }
}
