//! `gridtail backup`

use std::fs::File;
use std::io::{IsTerminal, stdout};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use super::Context;
use crate::engine::api::Request;

#[derive(clap::Args)]
pub struct Args {
    /// The archive to write, or a folder to write one in; `-` is standard output
    file: PathBuf,
}

pub fn run(Args { mut file }: Args, context: &Context) -> Result<()> {
    let mut out = context.output();
    ensure!(context.data_dir.exists(), "there is no store in {}", context.data_dir.display());
    if file == Path::new("-") {
        ensure!(!stdout().is_terminal(), "a backup is not text: name a file, or pipe it");
        context.run_job(Request::Backup, &[], &mut out)?;
        return out.finish();
    }
    if file.is_dir() {
        file.push(chrono::Local::now().format("gridtail-%Y%m%d-%H%M%S.tar").to_string());
    }
    let (file, data_dir) = (std::path::absolute(file)?, &context.data_dir);
    ensure!(!file.starts_with(data_dir), "write the backup outside {}", data_dir.display());
    ensure!(!file.exists() || file.is_file(), "{} is not a file; use `-` for a pipe or a device", file.display());
    ensure!(is_replaceable(&file), "{} exists and is not a backup; choose another name", file.display());
    // An earlier backup of that name stays until this one is whole.
    let cannot = || format!("cannot write {}", file.display());
    let mut archive = tempfile::NamedTempFile::new_in(file.with_file_name("")).with_context(cannot)?;
    context.run_job(Request::Backup, &[], &mut archive)?;
    archive.as_file().sync_all().with_context(cannot)?;
    let bytes = archive.persist(&file).with_context(cannot)?.metadata()?.len();
    let (phrases, name) = (context.phrases()?, file.display().to_string());
    out.row(&json!({"file": name, "bytes": bytes}), || {
        phrases.fill("backup.done", &[("file", &name), ("bytes", &bytes)])
    })?;
    out.finish()
}

/// Whether it is absent, empty or a tar archive, and so not a log named by a slip.
fn is_replaceable(path: &Path) -> bool {
    let mut magic = [0; 5];
    path.metadata().map_or(true, |found| found.len() == 0)
        || File::open(path).and_then(|file| file.read_exact_at(&mut magic, 257)).is_ok() && &magic == b"ustar"
}
