//! A block: one immutable, fsynced file of the lines with a run of ids.
//!
//! It holds zstd pages, their filters, a directory, and then the directory's length and checksum.

mod grams;
mod page;
mod write;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use once_cell::sync::OnceCell;
use serde::{Deserialize, Serialize};

pub use grams::Grams;
pub use page::{Line, Page, Row, Words};
pub use write::{Draft, Drafting};

use super::part::{Part, read_directory};
use super::{Scope, Span, unpack};

/// What is known of a block without opening it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Some of them may have expired.
    pub ids: Range<u64>,
    pub count: u64,
    /// In time order, and between them covering every line.
    pub spans: Vec<Span>,
    /// Of the lines before this time, only those of events are left.
    pub thinned: i64,
}

impl Summary {
    pub fn name(&self) -> String {
        format!("{:012}-{:012}-{}.block", self.ids.start, self.ids.end, self.count)
    }
}

#[derive(Serialize, Deserialize)]
struct Directory {
    summary: Summary,
    pages: Vec<Entry>,
    filters: Part,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    station_key: String,
    from: i64,
    to: i64,
    part: Part,
    filter: Range<usize>,
}

pub struct Block {
    pub summary: Summary,
    path: PathBuf,
    directory: OnceCell<Directory>,
    retired: AtomicBool,
}

impl Drop for Block {
    fn drop(&mut self) {
        if *self.retired.get_mut() {
            // One that is left is removed at the next start.
            fs::remove_file(&self.path).ok();
        }
    }
}

impl Block {
    pub(super) fn new(path: PathBuf, summary: Summary) -> Self {
        Self { summary, path, directory: OnceCell::new(), retired: AtomicBool::new(false) }
    }

    /// For a file that the index does not know.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let directory: Result<Directory> = File::open(path).map_err(Into::into).and_then(|file| read_directory(&file));
        Ok(Self::new(path.to_owned(), directory.with_context(|| damaged(path))?.summary))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The file goes when its last reader has finished.
    pub(super) fn retire(&self) {
        self.retired.store(true, Ordering::Relaxed);
    }

    /// Whether it may have lines at the scope's times.
    pub fn meets(&self, scope: &Scope) -> bool {
        self.summary.spans.iter().any(|span| scope.meets(span.from, span.to))
    }

    /// Gives each page that may have lines in the scope.
    pub fn visit(&self, scope: &Scope, visit: &mut dyn FnMut(&Page) -> Result<()>) -> Result<()> {
        self.inflate(scope, &mut |station_key, bytes| {
            visit(&Page::decode(station_key, self.summary.ids.start, &bytes).with_context(|| damaged(&self.path))?)
        })
    }

    /// Reads all of it, against its checksums.
    pub(super) fn verify(&self) -> Result<()> {
        // One letter has the filters read, and rules out no page.
        self.visit(&Scope { words: Grams::new("a"), ..Scope::default() }, &mut |_| Ok(()))
    }

    /// Their keys.
    pub fn stations(&self) -> Result<BTreeSet<&str>> {
        Ok(self.opened()?.1.pages.iter().map(|entry| entry.station_key.as_str()).collect())
    }

    fn opened(&self) -> Result<(File, &Directory)> {
        let file = File::open(&self.path).with_context(|| damaged(&self.path))?;
        let directory = self.directory.get_or_try_init(|| read_directory(&file));
        Ok((file, directory.with_context(|| damaged(&self.path))?))
    }

    fn inflate<'a>(&'a self, scope: &Scope, give: &mut dyn FnMut(&'a str, Vec<u8>) -> Result<()>) -> Result<()> {
        if !self.meets(scope) {
            return Ok(());
        }
        let (damaged, (file, directory)) = (|| damaged(&self.path), self.opened()?);
        let filters = (!scope.words.is_empty()).then(|| directory.filters.read(&file)).transpose();
        let filters = filters.with_context(damaged)?;
        let wanted = |entry: &&Entry| {
            let filter = filters.as_ref().and_then(|filters| filters.get(entry.filter.clone()));
            scope.has_station(&entry.station_key)
                && scope.meets(entry.from, entry.to)
                && filter.is_none_or(|filter| scope.words.may_be_in(&entry.station_key, filter))
        };
        for entry in directory.pages.iter().filter(wanted) {
            let bytes = entry.part.read(&file).with_context(damaged)?;
            give(&entry.station_key, unpack(&bytes).with_context(damaged)?)?;
        }
        Ok(())
    }
}

fn damaged(path: &Path) -> String {
    format!("cannot read {}; if it is damaged, `gridtail rebuild` sets it aside", path.display())
}
