//! A checksummed part of an immutable file. The file's last part says where the others are.

use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Part {
    start: u64,
    length: u32,
    checksum: u32,
}

impl Part {
    pub fn new(start: u64, bytes: &[u8]) -> Result<Self> {
        Ok(Self { start, length: bytes.len().try_into()?, checksum: crc32fast::hash(bytes) })
    }

    pub fn read(&self, file: &File) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.start)?;
        ensure!(crc32fast::hash(&bytes) == self.checksum, "a checksum is wrong");
        Ok(bytes)
    }
}

/// What a file ends in: the directory, and then its length and checksum.
pub fn ending(directory: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_vec(directory)?;
    let Part { length, checksum, .. } = Part::new(0, &bytes)?;
    bytes.extend((u64::from(length) | u64::from(checksum) << 32).to_le_bytes());
    Ok(bytes)
}

pub fn read_directory<T: DeserializeOwned>(file: &File) -> Result<T> {
    let end = file.metadata()?.len().checked_sub(8).context("it is cut short")?;
    let mut footer = [0; 8];
    file.read_exact_at(&mut footer, end)?;
    let footer = u64::from_le_bytes(footer);
    let (length, checksum) = (footer as u32, (footer >> 32) as u32);
    let start = end.checked_sub(length.into()).context("it is cut short")?;
    Ok(postcard::from_bytes(&Part { start, length, checksum }.read(file)?)?)
}
