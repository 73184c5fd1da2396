//! A file's bytes by offset, whether it is plain, gzip or a workbook.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::checkpoint::WINDOW;
use crate::alarm;
use crate::text::{EncodingGuess, table};

const AT_REST_MS: i64 = 60_000;

/// What `stat` says. A file whose stamp is unchanged need not be opened, but only its bytes say which file it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub modified_ns: i64,
    changed_ns: i64,
}

impl Stamp {
    /// Whether it was last written so long ago that nothing in it is waited for.
    pub fn is_at_rest(self) -> bool {
        chrono::Utc::now().timestamp_millis() - self.modified_ns / 1_000_000 > AT_REST_MS
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        let nanos = |seconds: i64, nanos| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
        Self {
            inode: file.ino(),
            size: file.size(),
            modified_ns: nanos(file.mtime(), file.mtime_nsec()),
            changed_ns: nanos(file.ctime(), file.ctime_nsec()),
        }
    }
}

pub enum Content {
    /// As far as the size that it had when opened.
    Plain(Arc<File>, u64),
    Gzip(Box<Inflating>),
    /// A workbook's rows, as UTF-8.
    Rows(Vec<u8>),
}

pub struct Inflating {
    file: Arc<File>,
    decoder: MultiGzDecoder<Arc<File>>,
    /// What was inflated last, and its offset, so that a read may step back a little.
    held: Vec<u8>,
    start: u64,
}

impl Content {
    /// Also gives the first [`WINDOW`] bytes.
    pub fn open(file: Arc<File>, size: u64) -> io::Result<(Self, Vec<u8>)> {
        let mut content = Self::Plain(file.clone(), size);
        let head = content.read(0, WINDOW)?;
        if head.starts_with(&[0x1f, 0x8b]) {
            content = Self::Gzip(Box::new(Inflating::new(file)?));
        } else if table::is_zip(&head) || table::is_workbook(&head) {
            let mut rows = Vec::new();
            let mut keep = |_, row: &str| {
                rows.extend(row.bytes().chain(*b"\n"));
                Ok(())
            };
            let read = alarm::each_log("".as_ref(), &mut &*file, &mut |_, log| {
                alarm::lines(log, None, &mut EncodingGuess::default(), |number, line, _| keep(number, line)).map(drop)
            });
            read.map_err(|error| io::Error::new(ErrorKind::InvalidData, format!("{error:#}")))?;
            content = Self::Rows(rows);
        } else {
            return Ok((content, head));
        }
        let head = content.read(0, WINDOW)?;
        Ok((content, head))
    }

    /// Whether it is written once and never appended to.
    pub fn is_packed(&self) -> bool {
        !matches!(self, Self::Plain(..))
    }

    /// Fewer bytes than asked for means the end.
    pub fn read(&mut self, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain(file, size) => {
                let mut bytes = vec![0; size.saturating_sub(offset).min(most as u64) as usize];
                let mut filled = 0;
                while filled < bytes.len() {
                    match file.read_at(&mut bytes[filled..], offset + filled as u64) {
                        Ok(0) => bytes.truncate(filled),
                        Ok(count) => filled += count,
                        Err(error) if error.kind() == ErrorKind::Interrupted => {}
                        Err(error) => return Err(error),
                    }
                }
                Ok(bytes)
            }
            Self::Gzip(inflating) => inflating.read(offset, most),
            Self::Rows(rows) => Ok(rows.iter().skip(offset as usize).take(most).copied().collect()),
        }
    }

    /// Where the NUL bytes at the end begin. A writer that sets the size first will fill them in.
    pub fn end_of_text(&mut self) -> io::Result<u64> {
        let Self::Plain(_, mut end) = *self else { return Ok(u64::MAX) };
        while end > 0 {
            let start = end.saturating_sub(64 * 1024);
            if let Some(last) = self.read(start, (end - start) as usize)?.iter().rposition(|&byte| byte != 0) {
                return Ok(start + last as u64 + 1);
            }
            end = start;
        }
        Ok(0)
    }
}

impl Inflating {
    fn new(mut file: Arc<File>) -> io::Result<Self> {
        file.rewind()?;
        Ok(Self { decoder: MultiGzDecoder::new(file.clone()), file, held: Vec::new(), start: 0 })
    }

    fn read(&mut self, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        if offset < self.start {
            *self = Self::new(self.file.clone())?;
        }
        let dropped = (offset - self.start).min(self.held.len() as u64);
        self.held.drain(..dropped as usize);
        io::copy(&mut (&mut self.decoder).take(offset - self.start - dropped), &mut io::sink())?;
        self.start = offset;
        (&mut self.decoder).take(most.saturating_sub(self.held.len()) as u64).read_to_end(&mut self.held)?;
        Ok(self.held[..most.min(self.held.len())].to_vec())
    }
}
