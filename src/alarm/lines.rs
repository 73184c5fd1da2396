//! The lines of a whole log, whether it is text, a workbook or a JSON document.

use std::io::{Cursor, Read};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::archive::{HEAD_BYTES, peek, read_whole};
use super::containers;
use super::parser::LONGEST_ALARM_BYTES;
use crate::text::{EncodingGuess, decode, table};

/// How many lines are announced at a time.
const AHEAD: usize = 64;

/// Calls `take` with each line and its number, and gives their encoding. A line too long to be an alarm is cut, and ends in `…`.
/// Now and then it also shows `take` the lines that are about to come.
pub fn lines(
    input: impl Read,
    encoding: Option<&'static Encoding>,
    guess: &mut EncodingGuess,
    mut take: impl FnMut(u64, &str, &[&str]) -> Result<()>,
) -> Result<&'static Encoding> {
    let (head, mut rest) = peek(input);
    let is_json = head.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|first| b"[{".contains(first))
        && containers::is_json_document(&decode(&head));
    if !is_json && !table::is_zip(&head) && !table::is_workbook(&head) {
        return text_lines(head, &mut rest, encoding, guess, &mut take);
    }
    let bytes = read_whole(Cursor::new(head).chain(rest))?;
    let take = |number, line: &str| take(number, line, &[]);
    if !is_json {
        return containers::workbook(&bytes, take).map(|()| UTF_8);
    }
    let (text, encoding, _) = encoding.unwrap_or_else(|| guess.feed(&bytes)).decode(&bytes);
    containers::json_document(&text, take).map(|()| encoding)
}

fn text_lines(
    head: Vec<u8>,
    rest: &mut dyn Read,
    encoding: Option<&'static Encoding>,
    guess: &mut EncodingGuess,
    take: &mut impl FnMut(u64, &str, &[&str]) -> Result<()>,
) -> Result<&'static Encoding> {
    let encoding = Encoding::for_bom(&head).map(|(marked, _)| marked).or(encoding).unwrap_or_else(|| guess.feed(&head));
    let size = if head.len() < HEAD_BYTES { head.len() * 2 + 16 } else { HEAD_BYTES };
    // UTF-8 is checked below, once.
    let mut decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .build_with_buffer(Cursor::new(head).chain(rest), vec![0; size])?;
    let (mut buffer, mut number) = (Vec::with_capacity(size), 0);
    loop {
        let read = decoded.by_ref().take(size as u64).read_to_end(&mut buffer);
        let has_ended = matches!(read, Ok(0));
        // A crash leaves a hole of NULs, which must not make the line after it too long.
        if memchr::memchr(0, &buffer).is_some() {
            buffer.dedup_by(|a, b| (*a, *b) == (0, 0));
        }
        // A carriage return may yet be followed by its line feed.
        let last_end = memchr::memrchr2(b'\n', b'\r', buffer.strip_suffix(b"\r").unwrap_or(&buffer));
        let whole = if has_ended { buffer.len() } else { last_end.map_or(0, |at| at + 1) };
        let text = UTF_8.decode_without_bom_handling(&buffer[..whole]).0;
        for mut coming in Vec::from_iter(split(&text)).chunks(AHEAD) {
            for line in coming {
                number += 1;
                let coming = std::mem::take(&mut coming);
                match line.len() > LONGEST_ALARM_BYTES {
                    true => take(
                        number,
                        &format!("{}…", &line[..line.floor_char_boundary(LONGEST_ALARM_BYTES + 1)]),
                        coming,
                    )?,
                    false => take(number, line, coming)?,
                }
            }
        }
        if read? == 0 {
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
