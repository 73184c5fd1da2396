//! Frames on the socket: a length, a kind, and then JSON or raw bytes.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::api::{Access, Job, Reply, Request, Update};

/// Both ends must have the same. Raise the number whenever a message changes shape within one version.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/2");
pub const LARGEST_REQUEST: usize = 16 << 20;
pub const LARGEST_ANSWER: usize = 512 << 20;
const MESSAGE: u8 = b'j';
const BYTES: u8 = b'b';
const PIECE: usize = 1 << 20;

/// From a client. `Hello` comes first, and must keep its shape in every version.
#[derive(Serialize, Deserialize)]
pub enum Ask {
    Hello {
        version: String,
    },
    Call {
        id: u64,
        operator: Option<String>,
        request: Box<Request>,
    },
    Watch,
    /// Its bytes follow.
    File {
        name: String,
        size: u64,
        total: u64,
        in_folder: bool,
    },
    EndOfFile,
    Unreadable(String),
    NoMoreFiles,
}

/// From the engine. `Failed` must keep its shape in every version.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    Welcome(Welcome),
    Failed(String),
    SendFiles,
    Progress(Job),
    Piece(Reply),
    Done(Reply),
    /// The paths that a console must go on following if it takes over. The first also confirms a `Watch`.
    Following(Vec<PathBuf>),
    Update(Update),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Welcome {
    pub access: Access,
    pub host: Role,
    pub pid: u32,
}

/// What kind of process one is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Command,
    Console,
    Service,
}

pub enum Frame<T> {
    Message(T),
    Bytes(Vec<u8>),
}

fn header(kind: u8, length: usize) -> io::Result<[u8; 5]> {
    let [a, b, c, d] = u32::try_from(length).map_err(io::Error::other)?.to_le_bytes();
    Ok([a, b, c, d, kind])
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; 5];
    serde_json::to_writer(&mut frame, message)?;
    let header = header(MESSAGE, frame.len() - 5)?;
    frame[..5].copy_from_slice(&header);
    Ok(frame)
}

pub fn encode_bytes(bytes: &[u8], to: &mut impl Write) -> io::Result<()> {
    bytes.chunks(PIECE).try_for_each(|piece| {
        to.write_all(&header(BYTES, piece.len())?)?;
        to.write_all(piece)
    })
}

pub struct Wire {
    reader: BufReader<UnixStream>,
    largest: usize,
}

impl Wire {
    pub fn new(stream: UnixStream, largest: usize) -> Self {
        Self { reader: BufReader::new(stream), largest }
    }

    /// Another handle, to write with.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(self.stream().try_clone()?, self.largest))
    }

    pub fn stream(&self) -> &UnixStream {
        self.reader.get_ref()
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        self.stream().write_all(&encode(message)?)
    }

    pub fn send_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        encode_bytes(bytes, &mut self.stream())
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Frame<T>> {
        let invalid = |why: String| io::Error::new(ErrorKind::InvalidData, why);
        let mut header = [0; 5];
        self.reader.read_exact(&mut header)?;
        let [a, b, c, d, kind] = header;
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > self.largest || ![MESSAGE, BYTES].contains(&kind) {
            return Err(invalid(format!("not a gridtail message, or one of over {} MB", self.largest >> 20)));
        }
        let mut bytes = Vec::with_capacity(length.min(PIECE));
        if self.reader.by_ref().take(length as u64).read_to_end(&mut bytes)? < length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if kind == BYTES {
            return Ok(Frame::Bytes(bytes));
        }
        serde_json::from_slice(&bytes)
            .map(Frame::Message)
            .map_err(|error| invalid(format!("not a gridtail message: {error}")))
    }
}
