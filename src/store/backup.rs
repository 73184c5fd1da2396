//! The whole store as one tar archive, taken while it is being written, and put back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::CrcReader;
use tar::{Archive, Builder, Header};
use walkdir::WalkDir;

use super::folder::{ASSETS, BLOCKS, FORMAT_FILE, HEAD, INDEX, JOURNAL, KEPT, MODELS, PARTS};
use super::index::{Index, IndexCopy, Writes};
use super::{Folder, Lock, Store, View};

/// The index's rows. They come last, so an archive that has them is whole.
const ROWS: &str = "index.zst";
/// The CRC-32 of each other file, by name. tar checks only its headers.
const CHECKSUMS: &str = "checksums.json";
const RESTORED_AT_ONCE: usize = 4096;

/// One moment of a store.
pub struct Backup<'a> {
    folder: &'a Folder,
    lines: Arc<View>,
    /// How long the files that grow were.
    ends: [(&'static str, u64); 2],
    index: IndexCopy<'a>,
}

impl Store {
    /// Call it while nothing is being written. It is quick, and writing may go on while the backup is read.
    ///
    /// `None` while the index is being copied for something else.
    pub fn backup(&self, journal_end: u64) -> Result<Option<Backup<'_>>> {
        self.seal()?;
        let ends = [(JOURNAL, journal_end), (KEPT, self.kept.lock().end())];
        Ok(self.index.copy()?.map(|index| Backup { folder: self.folder(), lines: self.lines(), ends, index }))
    }
}

impl Backup<'_> {
    pub fn write(self, to: impl Write) -> Result<()> {
        // A tar header needs its entry's size first.
        let mut encoder = zstd::Encoder::new(tempfile::tempfile_in(self.folder.join(BLOCKS))?, 1)?;
        encoder.include_checksum(true)?;
        let mut rows = BufWriter::new(encoder);
        self.index.read(|key, value| {
            let row = postcard::to_vec(&(key, value))?;
            rows.write_all(&u32::try_from(row.len())?.to_le_bytes())?;
            Ok(rows.write_all(&row)?)
        })?;
        rows.write_all(&[0; 4])?;
        let mut rows = rows.into_inner().map_err(|error| error.into_error())?.finish()?;
        rows.rewind()?;

        let mut archive = Builder::new(to);
        let own = [FORMAT_FILE, JOURNAL, KEPT].map(|name| self.folder.join(name));
        let blocks = self.lines.blocks.iter().map(|block| block.path().to_owned());
        let mut paths: Vec<_> = own.into_iter().chain(blocks).collect();
        for folder in [MODELS, ASSETS].map(|name| self.folder.join(name)).into_iter().filter(|path| path.exists()) {
            for entry in WalkDir::new(folder).follow_links(true) {
                paths.extend(Some(entry?).filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()));
            }
        }
        let mut checksums = BTreeMap::new();
        for path in paths {
            let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let name = path.strip_prefix(self.folder.path())?;
            let end = self.ends.iter().find(|(part, _)| name == *part).map(|&(_, end)| end);
            let size = end.map_or_else(|| file.metadata().map(|file| file.len()), Ok)?;
            checksums.insert(name.to_string_lossy().into_owned(), add(&mut archive, name, file, size)?);
        }
        let (checksums, size) = (serde_json::to_vec(&checksums)?, rows.metadata()?.len());
        add(&mut archive, Path::new(CHECKSUMS), &checksums[..], checksums.len() as u64)?;
        add(&mut archive, Path::new(ROWS), rows, size)?;
        Ok(archive.into_inner()?.flush()?)
    }
}

/// Gives its checksum.
fn add(archive: &mut Builder<impl Write>, name: &Path, file: impl Read, size: u64) -> Result<u32> {
    let (mut header, mut file) = (Header::new_gnu(), CrcReader::new(file.take(size)));
    header.set_mtime(chrono::Utc::now().timestamp().cast_unsigned());
    header.set_mode(0o600);
    header.set_size(size);
    archive.append_data(&mut header, name, &mut file)?;
    Ok(file.crc().sum())
}

/// Checks all of the archive before it touches the store. Gives the folder that what was there before is now in.
pub fn restore(lock: &Lock, archive: impl Read, replace: bool) -> Result<Option<std::path::PathBuf>> {
    let folder = lock.folder();
    let has_data = |name: &str| match fs::read_dir(folder.join(name)) {
        Ok(mut files) => files.next().is_some(),
        Err(_) => fs::metadata(folder.join(name)).is_ok_and(|file| file.len() > 0),
    };
    ensure!(
        replace || ![JOURNAL, BLOCKS, HEAD, KEPT].into_iter().any(has_data),
        "{} holds a store already. Restore into another folder, or give --replace to set this one aside",
        folder.path().display()
    );
    let staging = tempfile::tempdir_in(folder.path())?;
    let staged = Folder::new(staging.path().join("store"));
    unpack(archive, &staged).context("this is not a whole gridtail backup")?;

    let parts = PARTS.into_iter().filter(|name| staged.join(name).exists());
    let old: Vec<&str> = parts.clone().filter(|name| folder.join(name).exists()).collect();
    let aside = (!old.is_empty()).then(|| folder.aside()).transpose()?;
    if let Some(aside) = &aside {
        old.iter().try_for_each(|name| fs::rename(folder.join(name), aside.join(name)))?;
    }
    for name in parts {
        fs::rename(staged.join(name), folder.join(name))?;
    }
    nix::unistd::syncfs(File::open(folder.path())?)?;
    Ok(aside)
}

fn unpack(archive: impl Read, into: &Folder) -> Result<()> {
    into.prepare()?;
    let (mut whole, mut checksums, mut found) = (false, BTreeMap::<String, u32>::new(), BTreeMap::new());
    for entry in Archive::new(archive).entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        ensure!(entry.header().entry_type().is_file(), "{} is not a file", name.display());
        if name == Path::new(ROWS) {
            ensure!(into.check_format()?.is_some(), "it names no format");
            load_rows(entry, &Index::open(into)?)?;
            whole = true;
        } else if name == Path::new(CHECKSUMS) {
            checksums = serde_json::from_reader(BufReader::new(entry))?;
        } else {
            let ours = PARTS.iter().any(|part| name.starts_with(part)) && !name.starts_with(INDEX);
            ensure!(ours && entry.unpack_in(into.path())?, "{} is no part of a store", name.display());
            let mut file = CrcReader::new(File::open(into.join(&name))?);
            std::io::copy(&mut file, &mut std::io::sink())?;
            found.insert(name.to_string_lossy().into_owned(), file.crc().sum());
        }
    }
    ensure!(whole, "it is cut short");
    // What was damaged before the backup is no reason to refuse everything else.
    let damaged = checksums.keys().chain(found.keys()).find(|&name| checksums.get(name) != found.get(name));
    damaged.map_or(Ok(()), |name| Err(anyhow!("{name} is damaged")))
}

fn load_rows(compressed: impl Read, index: &Index) -> Result<()> {
    let mut rows = BufReader::new(zstd::Decoder::new(compressed)?);
    let (mut writes, mut length, mut row) = (Writes::new(), [0; 4], Vec::new());
    loop {
        rows.read_exact(&mut length)?;
        if length == [0; 4] {
            // Reading on to the end checks the checksum.
            ensure!(rows.read(&mut length)? == 0, "its index runs on past its end");
            index.apply(writes)?;
            return index.sync();
        }
        row.clear();
        rows.by_ref().take(u32::from_le_bytes(length).into()).read_to_end(&mut row)?;
        writes.extend([postcard::from_bytes::<(Vec<u8>, Option<Vec<u8>>)>(&row)?]);
        if writes.len() >= RESTORED_AT_ONCE {
            index.put_off(std::mem::take(&mut writes))?;
        }
    }
}
