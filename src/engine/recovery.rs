//! Backups, and recovery: from one, or by making the index again from the journal and the blocks.

use std::io::{BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::api::Status;
use super::{Call, Engine, Setup};
use crate::store::{self, Folder, set_aside_index};

#[derive(Serialize)]
pub struct Rebuilt {
    #[serde(flatten)]
    pub status: Status,
    /// How many of the journal's acts were applied.
    pub acts: u64,
    pub set_aside: PathBuf,
    pub damaged_blocks: Vec<PathBuf>,
    pub lost_lines: u64,
    /// Why each of the other acts could not be.
    pub lost_acts: Vec<String>,
    pub lost_records: Vec<String>,
}

/// `progress` hears how many blocks are done, and of how many.
pub fn rebuild(setup: &Setup, progress: &mut dyn FnMut(u64, u64) -> Result<()>) -> Result<Rebuilt> {
    let lock = Folder::new(&setup.data_dir).lock_alone()?;
    let losses = set_aside_index(&lock)?;
    let engine = Engine::new(lock, setup)?;
    // A broken asset would otherwise pass for a fault in every act.
    engine.lexicon()?;
    engine.classifier()?.network()?;
    let mut lost_acts = Vec::new();
    let mut pass_over = |error: anyhow::Error| {
        lost_acts.push(error.chain().skip(1).map(ToString::to_string).collect::<Vec<_>>().join(": "));
        Ok(())
    };
    let acts = engine.catching_up(|| {
        let acts = engine.replay(&mut pass_over)?;
        engine.group_ungrouped(progress).map(|()| acts)
    })?;
    super::learning::on_open(&engine)?;
    engine.store.compact(&|| Ok(()))?;
    let (status, set_aside, damaged_blocks) = (engine.status()?, losses.aside, losses.damaged_blocks);
    engine.close();
    Ok(Rebuilt {
        status,
        acts,
        set_aside,
        damaged_blocks,
        lost_lines: losses.lines,
        lost_acts,
        lost_records: losses.records,
    })
}

/// Gives what the store now holds, and the folder that its old contents are in.
pub fn restore(setup: &Setup, archive: impl Read, replace: bool) -> Result<(Status, Option<PathBuf>)> {
    let lock = Folder::new(&setup.data_dir).lock_alone()?;
    let aside = store::restore(&lock, archive, replace)?;
    Ok((Engine::open(lock, setup)?.status()?, aside))
}

impl Engine {
    pub(super) fn backup(&self, call: &mut Call) -> Result<()> {
        self.job(call, "job.backup", |job| {
            let backup = loop {
                if let Some(backup) = self.lock().and_then(|journal| self.store.backup(journal.end()))? {
                    break backup;
                }
                job.report("", 0, 0)?;
                std::thread::sleep(std::time::Duration::from_millis(200));
            };
            let mut archive = BufWriter::with_capacity(1 << 18, &mut *job.call);
            backup.write(&mut archive)?;
            Ok(archive.flush()?)
        })
    }
}
