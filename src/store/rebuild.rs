//! Puts a damaged index and damaged blocks out of the way, so that opening the store makes the index again.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;

use super::blocks::{block_files, current};
use super::folder::{HEAD, INDEX, JOURNAL, KEPT};
use super::journal::read_records;
use super::{Block, Lock};

pub struct Losses {
    /// Where the old index and the damaged blocks now are.
    pub aside: PathBuf,
    pub damaged_blocks: Vec<PathBuf>,
    /// Lines of blocks that are damaged or gone, as far as the other blocks' ids and the files' names tell.
    pub lines: u64,
    /// What is wrong with the files of the latest lines and of the kept rows.
    pub records: Vec<String>,
}

pub fn set_aside_index(lock: &Lock) -> Result<Losses> {
    let folder = lock.folder();
    ensure!(
        folder.join(JOURNAL).exists() || folder.check_format()?.is_some(),
        "{} holds no store",
        folder.path().display()
    );
    folder.prepare()?;
    folder.check_room()?;
    let aside = folder.aside()?;
    fs::rename(folder.join(INDEX), aside.join(INDEX))?;

    let (mut sound, mut damaged_blocks, mut end) = (Vec::new(), Vec::new(), 1_u64);
    for path in block_files(folder)? {
        let name = path.file_name().unwrap_or_default();
        end = end.max(name.to_string_lossy().split('-').nth(1).and_then(|end| end.parse().ok()).unwrap_or(0));
        match Block::open(&path).and_then(|block| block.verify().map(|()| block)) {
            Ok(block) => sound.push(block),
            Err(_) => {
                fs::rename(&path, aside.join(name))?;
                damaged_blocks.push(aside.join(name));
            }
        }
    }
    let kept: u64 = current(sound).iter().map(|block| block.summary.ids.end - block.summary.ids.start).sum();
    let mut records = Vec::new();
    for name in [HEAD, KEPT] {
        let errors =
            read_records::<IgnoredAny>(folder, name, 0).map(|all| all.flatten().map(|record| record.entry.err()));
        let errors: Vec<_> = errors.map_or_else(|error| vec![error], |errors| errors.flatten().collect());
        if !errors.is_empty() {
            fs::copy(folder.join(name), aside.join(name)).ok();
        }
        records.extend(errors.iter().map(|error| format!("{error:#}")));
    }
    Ok(Losses { aside, records, damaged_blocks, lines: (end - 1).saturating_sub(kept) })
}
