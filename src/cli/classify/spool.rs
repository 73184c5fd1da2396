//! Holds printed events until all are known, since stations finish theirs out of step and a late line can change one.

use std::io::{BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use tempfile::SpooledTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::event::Event;

const IN_MEMORY_BYTES: usize = 1 << 20;

pub struct Spool {
    text: BufWriter<SpooledTempFile>,
    length: u64,
    entries: Vec<Entry>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    time: i64,
    station: u64,
    start: u64,
    length: u32,
}

impl Default for Spool {
    fn default() -> Self {
        Self {
            text: BufWriter::with_capacity(1 << 16, SpooledTempFile::new(IN_MEMORY_BYTES)),
            length: 0,
            entries: Vec::new(),
        }
    }
}

impl Spool {
    pub fn add(&mut self, event: &Event, text: &[u8]) -> Result<()> {
        let station = xxh3_64(event.station_key.as_bytes());
        self.entries.push(Entry { time: event.time.millis, station, start: self.length, length: text.len() as u32 });
        self.length += text.len() as u64;
        self.text.write_all(text).context("cannot write to the temporary folder")
    }

    pub fn drop_stations<'a>(&mut self, keys: impl Iterator<Item = &'a String>) {
        let stations: FxHashSet<u64> = keys.map(|key| xxh3_64(key.as_bytes())).collect();
        self.entries.retain(|entry| !stations.contains(&entry.station));
    }

    pub fn write_in_order(mut self, out: &mut impl Write) -> Result<()> {
        self.entries.sort_unstable();
        let mut text = BufReader::with_capacity(4096, self.text.into_inner()?);
        text.rewind()?;
        let (mut at, mut line) = (0, Vec::new());
        for entry in self.entries {
            text.seek_relative(entry.start as i64 - at)?;
            line.resize(entry.length as usize, 0);
            text.read_exact(&mut line)?;
            out.write_all(&line)?;
            at = entry.start as i64 + i64::from(entry.length);
        }
        Ok(())
    }
}
