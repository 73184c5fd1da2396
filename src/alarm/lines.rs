//! The lines of a whole log, whether it is text, gzip, a workbook or a JSON array.

use std::io::{BufRead, BufReader, Cursor, Read};

use anyhow::Result;
use encoding_rs::Encoding;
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
            .map(|()| encoding_rs::UTF_8);
    }
    if let [b'[', rest @ ..] = head.trim_ascii_start()
        && rest.trim_ascii_start().starts_with(b"{")
    {
        let records: Vec<serde_json::Value> = serde_json::from_reader(BufReader::new(Cursor::new(head).chain(input)))?;
        return records
            .iter()
            .zip(1..)
            .try_for_each(|(record, number)| take(number, &record.to_string()))
            .map(|()| encoding_rs::UTF_8);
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
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .build_with_buffer(Cursor::new(head).chain(rest), vec![0; size])?;
    let mut reader = BufReader::with_capacity(size, decoded);
    let mut number = 0;
    let mut give = |bytes: &[u8]| {
        number += 1;
        if bytes.len() > LONGEST_ALARM_BYTES {
            return take(number, &format!("{}…", String::from_utf8_lossy(&bytes[..LONGEST_ALARM_BYTES])));
        }
        take(number, &encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
    };
    // The start of a line that the last chunk ended in.
    let mut carried = Vec::new();
    let mut after_return = false;
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return if carried.is_empty() { Ok(encoding) } else { give(&carried).map(|()| encoding) };
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let ends_pair = after_return && chunk[end] == b'\n' && end == start && carried.is_empty();
            if !carried.is_empty() {
                carried.extend(&chunk[start..end]);
                give(&carried)?;
                carried.clear();
            } else if !ends_pair {
                give(&chunk[start..end])?;
            }
            (start, after_return) = (end + 1, chunk[end] == b'\r');
        }
        if carried.len() <= LONGEST_ALARM_BYTES {
            carried.extend(&chunk[start..]);
        }
        let length = chunk.len();
        reader.consume(length);
    }
}
