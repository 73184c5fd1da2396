//! An append-only file, such as the record of every human act. Each line is a CRC-32 in hex, a space and JSON.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::{JOURNAL, private_file};
use super::{Folder, pack, unpack};

pub struct Journal {
    path: PathBuf,
    file: File,
    end: u64,
}

/// One line, and the bytes that it takes up.
pub struct Record<T> {
    pub start: u64,
    pub end: u64,
    pub entry: Result<T>,
}

/// An entry that only gridtail reads, compressed.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed(String);

impl Packed {
    pub fn new(value: &impl Serialize) -> Result<Self> {
        Ok(Self(BASE64_STANDARD.encode(pack(value)?)))
    }

    /// Gives postcard's bytes.
    pub fn unpack(&self) -> Result<Vec<u8>> {
        unpack(&BASE64_STANDARD.decode(&self.0)?)
    }
}

impl Journal {
    /// The journal of acts.
    pub fn open(folder: &Folder) -> Result<Self> {
        Self::named(folder, JOURNAL)
    }

    /// A last line with no end was being written at a crash. Nobody was told that it was saved, so it is dropped.
    pub(super) fn named(folder: &Folder, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let file = private_file(&path)?;
        let length = file.metadata()?.len();
        let (mut end, mut buffer) = (length, [0; 4096]);
        while end > 0 {
            let start = end.saturating_sub(buffer.len() as u64);
            let piece = &mut buffer[..(end - start) as usize];
            file.read_exact_at(piece, start)?;
            let line_end = memchr::memrchr(b'\n', piece);
            end = start + line_end.map_or(0, |at| at as u64 + 1);
            if line_end.is_some() {
                break;
            }
        }
        if end < length {
            file.set_len(end)?;
        }
        Ok(Self { path, file, end })
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// The entry is on disk when this returns `Ok`, and not in the journal at all otherwise.
    pub fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(entry)?;
        let line = format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes()));
        if let Err(error) = self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data()) {
            self.file.set_len(self.end).ok();
            return Err(error).with_context(|| format!("not saved: cannot write {}", self.path.display()));
        }
        self.end += line.len() as u64;
        Ok(())
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        if self.end > 0 {
            self.file.set_len(0)?;
            self.end = 0;
        }
        Ok(())
    }
}

/// The acts from byte `at`. A damaged line is one whose entry is an error; those after it still come.
pub fn read_journal<T: DeserializeOwned>(
    folder: &Folder,
    at: u64,
) -> Result<impl Iterator<Item = Result<Record<T>>> + use<T>> {
    read_records(folder, JOURNAL, at)
}

pub(super) fn read_records<T: DeserializeOwned>(
    folder: &Folder,
    name: &str,
    mut at: u64,
) -> Result<impl Iterator<Item = Result<Record<T>>> + use<T>> {
    let path = folder.join(name);
    let mut file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    file.seek(SeekFrom::Start(at))?;
    Ok(BufReader::new(file).split(b'\n').map(move |line| {
        let (line, start) = (line?, at);
        at += line.len() as u64 + 1;
        let entry = parse(&line).with_context(|| format!("{} is damaged at byte {start}", path.display()));
        Ok(Record { start, end: at, entry })
    }))
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    let checked =
        line.split_at_checked(9).filter(|(sum, json)| *sum == format!("{:08x} ", crc32fast::hash(json)).as_bytes());
    let (_, json) = checked.ok_or_else(|| anyhow!("its checksum is wrong"))?;
    Ok(serde_json::from_slice(json)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_end_is_dropped_and_a_damaged_line_costs_only_itself() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        let mut journal = Journal::open(&folder).unwrap();
        ["one", "two", "three"].iter().for_each(|entry| journal.append(entry).unwrap());
        let text = std::fs::read_to_string(folder.join(JOURNAL)).unwrap();
        std::fs::write(folder.join(JOURNAL), text.replace("two", "twa") + &"torn".repeat(3000)).unwrap();

        let mut journal = Journal::open(&folder).unwrap();
        journal.append(&"four").unwrap();
        let read: Vec<Option<String>> =
            read_journal(&folder, 0).unwrap().map(|record| record.unwrap().entry.ok()).collect();
        assert_eq!(read, [Some("one".into()), None, Some("three".into()), Some("four".into())]);
    }
}
