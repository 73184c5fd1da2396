//! A slab: one immutable, fsynced file of the index's rows, sorted by key.
//!
//! It holds pages of rows and then a directory of their first and last keys, which is all that stays in memory.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sled::IVec;

use super::place::Place;
use super::rows::{Layer, Row};
use crate::store::folder::private_file;
use crate::store::part::{Part, ending, read_directory};

/// A look-up reads one page, and each page costs about 80 bytes of memory.
const PAGE_BYTES: usize = 8 << 10;

pub struct Slab {
    file: File,
    directory: Directory,
    pub size: u64,
    pub place: Place,
}

#[derive(Default, Serialize, Deserialize)]
struct Directory {
    keys: Vec<u8>,
    pages: Vec<Page>,
}

#[derive(Serialize, Deserialize)]
struct Page {
    /// Where its first key starts among the directory's, where its last does, and where that ends.
    bounds: [u32; 3],
    part: Part,
}

impl Directory {
    fn first(&self, page: &Page) -> &[u8] {
        &self.keys[page.bounds[0] as usize..page.bounds[1] as usize]
    }

    fn last(&self, page: &Page) -> &[u8] {
        &self.keys[page.bounds[1] as usize..page.bounds[2] as usize]
    }

    fn pages_before(&self, key: &[u8]) -> usize {
        self.pages.partition_point(|page| self.last(page) < key)
    }

    fn add(&mut self, first: &[u8], last: &[u8], part: Part) -> Result<()> {
        let start = self.keys.len();
        self.keys.extend(first.iter().chain(last));
        let bounds = [start.try_into()?, (start + first.len()).try_into()?, self.keys.len().try_into()?];
        self.pages.push(Page { bounds, part });
        Ok(())
    }
}

/// As postcard would write it, which would go a byte at a time.
fn encode((key, value): &Row, page: &mut Vec<u8>) -> Result<()> {
    postcard::to_extend(&key.len(), page)?;
    page.extend_from_slice(key);
    postcard::to_extend(&value.as_ref().map(|value| value.len()), page)?;
    page.extend_from_slice(value.as_deref().unwrap_or(&[]));
    Ok(())
}

pub fn table_of(key: &[u8]) -> &[u8] {
    &key[..memchr::memchr(0, key).unwrap_or(0)]
}

impl Slab {
    pub fn open(place: Place) -> Result<Self> {
        let read = || -> Result<_> {
            let file = File::open(place.path())?;
            Ok((read_directory(&file)?, file.metadata()?.len(), file))
        };
        let (directory, size, file) = read().with_context(|| format!("cannot read {}", place.path().display()))?;
        Ok(Self { file, directory, size, place })
    }

    /// `go_on` may stop it.
    pub fn write(
        place: Place,
        mut rows: impl Iterator<Item = Result<Row>>,
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<Self> {
        let mut to = BufWriter::with_capacity(1 << 18, private_file(place.path())?);
        let (mut directory, mut page, mut size) = (Directory::default(), Vec::new(), 0);
        let mut next = rows.next().transpose()?;
        while let Some(first) = next.as_ref().map(|(key, _)| key.clone()) {
            let mut last = first.clone();
            page.clear();
            // With one table to a page, asking an empty table reads nothing.
            while let Some(row) = next.take_if(|(key, _)| page.len() < PAGE_BYTES && table_of(key) == table_of(&first))
            {
                encode(&row, &mut page)?;
                (last, next) = (row.0, rows.next().transpose()?);
            }
            if directory.pages.len() % 64 == 0 {
                go_on()?;
            }
            directory.add(&first, &last, Part::new(size, &page)?)?;
            to.write_all(&page)?;
            size += page.len() as u64;
        }
        to.write_all(&ending(&directory)?)?;
        to.into_inner()?.sync_all()?;
        Self::open(place)
    }

    fn read(
        &self,
        page: &Page,
        is_before: impl Fn(&[u8]) -> bool,
        is_past: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<Row>> {
        let read = || -> Result<_> {
            let (bytes, mut rows) = (page.part.read(&self.file)?, Vec::new());
            let mut rest = bytes.as_slice();
            while !rest.is_empty() {
                let ((key, value), after) = postcard::take_from_bytes::<(&[u8], Option<&[u8]>)>(rest)?;
                rest = after;
                if !is_before(key) {
                    if is_past(key) {
                        break;
                    }
                    rows.push((key.into(), value.map(IVec::from)));
                }
            }
            Ok(rows)
        };
        read().with_context(|| format!("{} is damaged; run `gridtail rebuild`", self.place.path().display()))
    }

    fn page_for(&self, key: &[u8]) -> Option<&Page> {
        self.directory.pages.get(self.directory.pages_before(key)).filter(|page| self.directory.first(page) <= key)
    }

    /// It reads nothing.
    pub fn may_have(&self, key: &[u8]) -> bool {
        self.page_for(key).is_some()
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Row>> {
        let Some(page) = self.page_for(key) else { return Ok(None) };
        Ok(self.read(page, |other| other < key, |other| other > key)?.pop())
    }

    /// `None` if it has no page in the range.
    pub fn range(self: &Arc<Self>, keys: &Range<Vec<u8>>) -> Option<Layer> {
        let directory = &self.directory;
        let pages = directory.pages_before(&keys.start)
            ..directory.pages.partition_point(|page| *directory.first(page) < *keys.end);
        if pages.is_empty() {
            return None;
        }
        let (slab, Range { start, end }) = (self.clone(), keys.clone());
        Some(Box::new(pages.flat_map(move |at| {
            let (rows, error) = match slab.read(&slab.directory.pages[at], |key| *key < *start, |key| *key >= *end) {
                Ok(rows) => (rows, None),
                Err(error) => (Vec::new(), Some(Err(error))),
            };
            rows.into_iter().map(Ok).chain(error)
        })))
    }
}
