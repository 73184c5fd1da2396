//! Zip archives, within a limit on what they expand to.

use std::io::{self, Cursor, Read, Write};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

/// The most that one archive's files may add up to, in bytes.
pub const MAX_EXPANDED: u64 = 512 << 20;

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The name and content of each file.
pub fn unzip(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    expand(bytes, Vec::new)
}

/// Refuses an archive that is too large, before a library that has no limit of its own opens it.
pub(super) fn check_size(bytes: &[u8]) -> Result<()> {
    expand(bytes, io::sink).map(drop)
}

pub(super) fn holds(bytes: &[u8], names: &[&str]) -> bool {
    let wanted = |name: &[u8]| names.iter().any(|wanted| name.eq_ignore_ascii_case(wanted.as_bytes()));
    ZipArchive::new(Cursor::new(bytes)).is_ok_and(|archive| archive.file_names_raw().any(wanted))
}

fn expand<W: Write>(bytes: &[u8], new: impl Fn() -> W) -> Result<Vec<(String, W)>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).context("the zip archive is damaged")?;
    let too_large = || format!("the archive expands to more than {} MB", MAX_EXPANDED >> 20);
    ensure!(archive.decompressed_size().is_none_or(|size| size <= MAX_EXPANDED.into()), too_large());
    let (mut files, mut room) = (Vec::new(), MAX_EXPANDED);
    for index in 0..archive.len() {
        let file = archive.by_index(index)?;
        if file.is_dir() {
            continue;
        }
        let (name, mut content) = (file.name()?.into_owned(), new());
        // The sizes that an archive declares can be false.
        let size = io::copy(&mut file.take(room + 1), &mut content).with_context(|| format!("cannot unpack {name}"))?;
        room = room.checked_sub(size).with_context(too_large)?;
        files.push((name, content));
    }
    Ok(files)
}
