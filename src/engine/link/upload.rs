//! A client streams its files to the engine, which never opens another user's path with its own rights.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::wire::{Ask, encode, encode_bytes};
use crate::text::input;

const BUFFER: usize = 1 << 17;

#[derive(Clone)]
pub struct Upload {
    path: PathBuf,
    size: u64,
    in_folder: bool,
}

impl Upload {
    pub fn can_be_sent_again(&self) -> bool {
        !input::is_stdin(&self.path) && self.path.is_file()
    }
}

pub fn uploads(paths: &[PathBuf]) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    for named in paths {
        for path in input::files(std::slice::from_ref(named))? {
            let size = if input::is_stdin(&path) { Ok(0) } else { path.metadata().map(|file| file.len()) };
            let size = size.with_context(|| format!("cannot read {}", path.display()))?;
            uploads.push(Upload { in_folder: path != *named, path, size });
        }
    }
    Ok(uploads)
}

pub fn send_files(stream: UnixStream, uploads: &[Upload]) -> io::Result<()> {
    let (mut to, mut buffer) = (BufWriter::with_capacity(BUFFER / 2, stream), vec![0; BUFFER]);
    let total = uploads.iter().map(|upload| upload.size).sum();
    for Upload { path, size, in_folder } in uploads {
        to.write_all(&encode(&Ask::File {
            name: path.display().to_string(),
            size: *size,
            total,
            in_folder: *in_folder,
        })?)?;
        let mut file = input::open(path).map_err(|error| error.root_cause().to_string());
        let end = loop {
            match file
                .as_mut()
                .map_err(|why| why.clone())
                .and_then(|file| file.read(&mut buffer).map_err(|error| error.to_string()))
            {
                Ok(0) => break Ask::EndOfFile,
                Ok(count) => encode_bytes(&buffer[..count], &mut to)?,
                Err(why) => break Ask::Unreadable(format!("cannot read {}: {why}", path.display())),
            }
        };
        to.write_all(&encode(&end)?)?;
    }
    to.write_all(&encode(&Ask::NoMoreFiles)?)?;
    to.flush()
}
