//! Keeps a site's imported plans.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::api::PlansImported;
use super::edition::Edition;
use super::{Act, Call, Engine};
use crate::graph::plans::{self, Book, Plans};
use crate::store::{Batch, Key, Table};

/// The most bytes of plans, or of dispatch text, in one import.
pub(super) const MOST_TEXT: u64 = 64 << 20;

/// By the file's path, with the edition that brought it.
const BOOKS: Table<(u64, Book)> = Table::new("plan-book");
const EDITION: Edition = Edition(Table::new("plan-edition"));

/// Files of plans, each after its path. One replaces what an earlier file at that path gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Books(Vec<(String, Book)>);

impl Books {
    pub fn apply(&self, batch: &mut Batch) -> Result<()> {
        for (path, book) in &self.0 {
            let edition = EDITION.advance(batch)?;
            batch.put(&BOOKS, Key::new().text(path), &(edition, book.clone()))?;
        }
        Ok(())
    }
}

pub(super) fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.to_owned(), |name| name.display().to_string())
}

impl Engine {
    pub fn plans(&self) -> Result<Arc<Plans>> {
        EDITION.current(&self.store, &self.areas.plans, || {
            let mut books: Vec<_> = self.store.scan(&BOOKS, []).map(|row| Ok(row?.1)).collect::<Result<_>>()?;
            books.sort_by_key(|&(edition, _)| edition);
            let mut plans = Plans::load(&self.assets)?;
            books.into_iter().for_each(|(_, book)| plans.add(book));
            Ok(plans)
        })
    }

    /// Nothing is stored unless every file can be read.
    pub(super) fn import_plans(&self, call: &mut Call) -> Result<PlansImported> {
        let (mut imported, mut books, types) = (PlansImported::default(), Vec::new(), self.types()?);
        for (path, bytes) in call.files(MOST_TEXT)? {
            let book = plans::read(&file_name(&path), &bytes, &self.assets, &types)?;
            // What is piped in has no path by which to replace an earlier edition.
            let path =
                if Path::new(&path).is_absolute() { path } else { xxhash_rust::xxh3::xxh3_64(&bytes).to_string() };
            imported.plans += book.plans.len();
            imported.signals += book.signals.len();
            if self.store.get(&BOOKS, Key::new().text(&path))?.is_none_or(|(_, known)| known != book) {
                books.push((path, book));
            }
        }
        imported.changed = !books.is_empty();
        if imported.changed {
            self.commit(call, Act::Plans(Books(books)))?;
        }
        Ok(imported)
    }
}
