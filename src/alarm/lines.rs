//! The lines of a whole log, whether it is text, gzip, a zip or tar.gz of logs, a workbook or a JSON document.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::containers;
use super::parser::LONGEST_ALARM_BYTES;
use crate::text::{EncodingGuess, decode, table};

const CHUNK: usize = 64 * 1024;
const OTHER_PACKERS: [(&str, &[u8]); 5] = [
    ("bzip2", b"BZh9"),
    ("xz", b"\xfd7zXZ"),
    ("7z", b"7z\xbc\xaf"),
    ("RAR", b"Rar!\x1a"),
    ("zstd", b"\x28\xb5\x2f\xfd"),
];

/// Calls `take` with each line and its number, and gives their encoding. A line too long to be an alarm is cut, and ends in `…`.
pub fn lines(
    mut input: impl Read,
    encoding: Option<&'static Encoding>,
    guess: &mut EncodingGuess,
    mut take: impl FnMut(u64, &str) -> Result<()>,
) -> Result<&'static Encoding> {
    let head = read_head(&mut input)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        let mut inflated = flate2::read::MultiGzDecoder::new(Cursor::new(head).chain(input));
        let head = read_head(&mut inflated)?;
        if head.get(257..262) != Some(b"ustar") {
            return text_lines(head, &mut inflated, encoding, guess, &mut take);
        }
        return tar::Archive::new(Cursor::new(head).chain(inflated)).entries()?.try_fold(UTF_8, |_, file| {
            let file = &mut file?;
            text_lines(read_head(file)?, file, encoding, guess, &mut take)
        });
    }
    if let Some((packer, _)) = OTHER_PACKERS.iter().find(|(_, magic)| head.starts_with(magic)) {
        bail!("it is packed with {packer}; unpack it, or use gzip or zip");
    }
    let is_json = head.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|first| b"[{".contains(first))
        && containers::is_json_document(&decode(&head));
    if !is_json && !table::is_zip(&head) && !table::is_workbook(&head) {
        return text_lines(head, &mut input, encoding, guess, &mut take);
    }
    let mut bytes = head;
    input.read_to_end(&mut bytes)?;
    if is_json {
        let (text, encoding, _) = encoding.unwrap_or_else(|| guess.feed(&bytes)).decode(&bytes);
        return containers::json_document(&text, take).map(|()| encoding);
    }
    if table::is_workbook(&bytes) {
        return containers::workbook(&bytes, take).map(|()| UTF_8);
    }
    let mut last = UTF_8;
    for (name, file) in table::unzip(&bytes)?.into_iter().filter(|(name, _)| !name.starts_with("__MACOSX")) {
        let read = match table::is_workbook(&file) {
            true => containers::workbook(&file, &mut take).map(|()| UTF_8),
            false => {
                let rest = &mut &file[..];
                text_lines(read_head(rest)?, rest, encoding, guess, &mut take)
            }
        };
        last = read.with_context(|| format!("cannot read {name}"))?;
    }
    Ok(last)
}

fn read_head(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::with_capacity(CHUNK);
    input.take(CHUNK as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn text_lines(
    head: Vec<u8>,
    rest: &mut dyn Read,
    encoding: Option<&'static Encoding>,
    guess: &mut EncodingGuess,
    take: &mut impl FnMut(u64, &str) -> Result<()>,
) -> Result<&'static Encoding> {
    let encoding = Encoding::for_bom(&head).map(|(marked, _)| marked).or(encoding).unwrap_or_else(|| guess.feed(&head));
    let size = if head.len() < CHUNK { head.len() * 2 + 16 } else { CHUNK };
    // UTF-8 is checked below, once.
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .build_with_buffer(Cursor::new(head).chain(rest), vec![0; size])?;
    let (mut buffer, mut number) = (Vec::with_capacity(size), 0);
    loop {
        let has_ended = decoded.by_ref().take(size as u64).read_to_end(&mut buffer)? == 0;
        // A carriage return may yet be followed by its line feed.
        let last_end = memchr::memrchr2(b'\n', b'\r', buffer.strip_suffix(b"\r").unwrap_or(&buffer));
        let whole = if has_ended { buffer.len() } else { last_end.map_or(0, |at| at + 1) };
        for line in split(&UTF_8.decode_without_bom_handling(&buffer[..whole]).0) {
            number += 1;
            match line.len() > LONGEST_ALARM_BYTES {
                true => take(number, &format!("{}…", &line[..line.floor_char_boundary(LONGEST_ALARM_BYTES + 1)]))?,
                false => take(number, line)?,
            }
        }
        if has_ended {
            return Ok(encoding);
        }
        buffer.drain(..whole);
        if buffer.len() > 2 * LONGEST_ALARM_BYTES {
            buffer.drain(LONGEST_ALARM_BYTES + 4..buffer.len() - 1);
        }
    }
}

/// A line ends in a line feed, a carriage return or both.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    memchr::memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]).filter_map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        let is_none = line.is_empty() && (end == bytes.len() || end > 0 && bytes[end - 1..=end] == *b"\r\n");
        (!is_none).then_some(line)
    })
}
