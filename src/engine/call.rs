//! One request in hand: who asked, the files that they stream, and the way back to them.

use std::io::{self, Read};

use anyhow::{Result, bail, ensure};

use super::Part;
use super::api::Who;
use super::link::{Answer, Ask, Frame, Wire};

pub struct Call {
    pub who: Who,
    /// The same when a client sends its request again.
    pub(super) id: u64,
    acts: u64,
    pub(super) wire: Option<Wire>,
    files: Files,
}

#[derive(PartialEq)]
enum Files {
    NotAskedFor,
    Between,
    Inside,
    Ended,
}

/// A file that the client reads with its own rights.
pub struct Upload<'a> {
    pub name: String,
    /// 0 when it is not known.
    pub size: u64,
    /// The size of all the request's files.
    pub total: u64,
    /// It was found in a folder that the user named.
    pub in_folder: bool,
    call: &'a mut Call,
    piece: io::Cursor<Vec<u8>>,
}

impl Call {
    /// For what the engine does unasked, in the name of `user`.
    pub fn internal(user: &str) -> Self {
        Self::new(Who { user: user.to_owned(), operator: None }, rand::random(), None)
    }

    /// For acts in the caller's name that a retry must make afresh.
    pub fn on_behalf_of(call: &Self) -> Self {
        Self::new(call.who.clone(), rand::random(), None)
    }

    pub(super) fn new(who: Who, id: u64, wire: Option<Wire>) -> Self {
        Self { who, id, acts: 0, wire, files: Files::NotAskedFor }
    }

    pub(super) fn next_act(&mut self) -> (u64, u64) {
        self.acts += 1;
        (self.id, self.acts - 1)
    }

    pub(super) fn has_done_nothing(&self) -> bool {
        self.acts == 0
    }

    /// It waits for a slow client, so no lock may be held.
    pub fn send(&mut self, part: Part) -> Result<()> {
        let Some(wire) = &self.wire else { return Ok(()) };
        Ok(match part {
            Part::Progress(job) => wire.send(&Answer::Progress(job)),
            Part::Reply(reply) => wire.send(&Answer::Piece(reply)),
            Part::Bytes(bytes) => wire.send_bytes(&bytes),
        }?)
    }

    pub fn next_file(&mut self) -> Result<Option<Upload<'_>>> {
        let Some(wire) = self.wire.as_mut().filter(|_| self.files != Files::Ended) else { return Ok(None) };
        if self.files == Files::NotAskedFor {
            wire.send(&Answer::SendFiles)?;
        }
        loop {
            match wire.receive()? {
                Frame::Message(Ask::File { name, size, total, in_folder }) => {
                    self.files = Files::Inside;
                    return Ok(Some(Upload { name, size, total, in_folder, call: self, piece: io::Cursor::default() }));
                }
                Frame::Message(Ask::NoMoreFiles) => {
                    self.files = Files::Ended;
                    return Ok(None);
                }
                Frame::Message(Ask::Unreadable(why)) => bail!(why),
                // The rest of a file that was not read to its end.
                _ => {}
            }
        }
    }

    /// The name and bytes of each file, refusing more than `limit` bytes in all.
    pub fn files(&mut self, limit: u64) -> Result<Vec<(String, Vec<u8>)>> {
        let (mut files, mut left) = (Vec::new(), limit);
        while let Some(mut file) = self.next_file()? {
            let mut bytes = Vec::new();
            let size =
                if file.size > left { file.size } else { (&mut file).take(left + 1).read_to_end(&mut bytes)? as u64 };
            ensure!(size <= left, "{}: more than {} MB at once is too much", file.name, limit >> 20);
            left -= size;
            files.push((file.name, bytes));
        }
        Ok(files)
    }
}

impl Read for Upload<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.piece.read(buffer)?;
            let more = count == 0 && !buffer.is_empty() && self.call.files == Files::Inside;
            let Some(wire) = self.call.wire.as_mut().filter(|_| more) else { return Ok(count) };
            match wire.receive()? {
                Frame::Bytes(bytes) => self.piece = io::Cursor::new(bytes),
                Frame::Message(Ask::Unreadable(why)) => return Err(io::Error::other(why)),
                Frame::Message(_) => self.call.files = Files::Between,
            }
        }
    }
}

/// Bytes for the client, such as an export.
impl io::Write for Call {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wire.as_ref().map_or(Ok(()), |wire| wire.send_bytes(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
