//! The lines of a whole log, whether it is text, gzip, a workbook or a JSON array.

use std::io::{BufReader, Cursor, Read};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::parser::LONGEST_ALARM_BYTES;
use crate::text::{EncodingGuess, table};

const CHUNK: usize = 64 * 1024;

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
        return text_lines(read_head(&mut inflated)?, &mut inflated, encoding, guess, &mut take);
    }
    if table::is_workbook(&head) || table::is_zip(&head) {
        let mut bytes = head;
        input.read_to_end(&mut bytes)?;
        let cell = |cell: &String| cell.replace(['\t', '\r', '\n', '"'], " ");
        let mut rows = table::sheets(&bytes)?.into_iter().flat_map(|sheet| sheet.rows);
        return rows
            .try_for_each(|(number, cells)| take(number, &cells.iter().map(cell).collect::<Vec<_>>().join("\t")))
            .map(|()| UTF_8);
    }
    if let [b'[', rest @ ..] = head.trim_ascii_start()
        && rest.trim_ascii_start().starts_with(b"{")
    {
        let records: Vec<serde_json::Value> = serde_json::from_reader(BufReader::new(Cursor::new(head).chain(input)))?;
        return records
            .iter()
            .zip(1..)
            .try_for_each(|(record, number)| take(number, &record.to_string()))
            .map(|()| UTF_8);
    }
    text_lines(head, &mut input, encoding, guess, &mut take)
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
