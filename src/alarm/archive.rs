//! The logs in a file: itself, inflated if it is gzip, or each member of a zip or tar.gz.

use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::text::table;

pub const HEAD_BYTES: usize = 64 * 1024;
/// An archive of rotated logs has gzip files in it. Nothing ordinary goes deeper.
const DEEPEST: usize = 3;
const OTHER_PACKERS: [(&str, &[u8]); 5] = [
    ("bzip2", b"BZh9"),
    ("xz", b"\xfd7zXZ"),
    ("7z", b"7z\xbc\xaf"),
    ("RAR", b"Rar!\x1a"),
    ("zstd", b"\x28\xb5\x2f\xfd"),
];

type Take<'a> = dyn FnMut(&Path, &mut dyn Read) -> Result<()> + 'a;

/// A member's name is the archive's with its own joined on.
pub fn each_log(name: &Path, file: &mut dyn Read, take: &mut Take) -> Result<()> {
    open(name, file, DEEPEST, take)
}

fn open(name: &Path, file: &mut dyn Read, depth: usize, take: &mut Take) -> Result<()> {
    let (head, rest) = peek(file);
    if let Some((packer, _)) = OTHER_PACKERS.iter().find(|(_, magic)| head.starts_with(magic)) {
        bail!("it is packed with {packer}; unpack it, or use gzip or zip");
    }
    let (is_gzip, is_tar) = (head.starts_with(&[0x1f, 0x8b]), head.get(257..262) == Some(b"ustar"));
    let (is_zip, mut file) = (table::is_zip(&head), Cursor::new(head).chain(rest));
    if !(is_gzip || is_tar || is_zip) {
        return take(name, &mut file);
    }
    let Some(depth) = depth.checked_sub(1) else { bail!("it is packed more than {DEEPEST} deep; unpack it") };
    let mut member = |inner: &Path, file: &mut dyn Read| match inner.starts_with("__MACOSX") {
        true => Ok(()),
        false => open(&name.join(inner.strip_prefix("/").unwrap_or(inner)), file, depth, take),
    };
    if is_tar {
        for entry in tar::Archive::new(file).entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() {
                let inner = entry.path()?.into_owned();
                member(&inner, &mut entry)?;
            }
        }
        return Ok(());
    }
    if is_gzip {
        return open(name, &mut flate2::read::MultiGzDecoder::new(file), depth, take);
    }
    let bytes = read_whole(file)?;
    if table::is_workbook(&bytes) {
        return take(name, &mut &bytes[..]);
    }
    table::unzip(&bytes)?.into_iter().try_for_each(|(inner, file)| member(inner.as_ref(), &mut &file[..]))
}

/// For what cannot be read in pieces.
pub fn read_whole(input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_whole = input.take(table::MAX_EXPANDED + 1).read_to_end(&mut bytes)? as u64 <= table::MAX_EXPANDED;
    ensure!(
        is_whole,
        "it has to be read whole, and is over {} MB; export it as text or CSV",
        table::MAX_EXPANDED >> 20
    );
    Ok(bytes)
}

/// The start of the input, and the rest. An error waits in the rest, so that what came before it is still read.
pub fn peek(mut input: impl Read) -> (Vec<u8>, impl Read) {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    let error = input.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).err();
    (head, Waiting(error).chain(input))
}

struct Waiting(Option<io::Error>);

impl Read for Waiting {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
