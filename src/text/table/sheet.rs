//! Rows of cells, before any header is known.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, Reader, Sheets, open_workbook_auto_from_rs};

use super::{MAX_EXPANDED, archive, cell, markup};

/// The most cells that a workbook's rows may span, empty ones included.
const MAX_CELLS: usize = 20_000_000;

/// The rows that hold anything, each with its number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    pub name: String,
    pub rows: Vec<(u64, Vec<String>)>,
}

/// A workbook's cells as they are read, within the limits. One shared string may stand in a million of them.
#[derive(Default)]
pub(super) struct Filling {
    rows: Vec<(u64, Vec<String>)>,
    spanned: usize,
    bytes: u64,
}

impl Filling {
    pub(super) fn put(&mut self, line: u64, column: usize, text: &str) -> Result<()> {
        let text = cell::plain(text);
        if !text.is_empty() && self.rows.last().is_none_or(|(last, _)| *last != line) {
            self.rows.push((line, Vec::new()));
        }
        let Some((_, cells)) = self.rows.last_mut().filter(|_| !text.is_empty()) else { return Ok(()) };
        let wider = (column + 1).saturating_sub(cells.len());
        (self.spanned, self.bytes) = (self.spanned + wider, self.bytes + text.len() as u64);
        ensure!(self.spanned <= MAX_CELLS, "the workbook has more than {MAX_CELLS} cells; save it as CSV");
        ensure!(self.bytes <= MAX_EXPANDED, "the workbook has more than {} MB of text", MAX_EXPANDED >> 20);
        cells.resize(cells.len() + wider, String::new());
        cells[column] = text;
        Ok(())
    }

    pub(super) fn take(&mut self, name: String) -> Sheet {
        Sheet { name, rows: std::mem::take(&mut self.rows) }
    }
}

/// Whether the bytes are an xlsx, xlsb, xls or ods file, or a table in HTML or XML.
pub fn is_workbook(bytes: &[u8]) -> bool {
    is_old_office(bytes)
        || markup::is_markup(bytes)
        || archive::is_zip(bytes) && archive::holds(bytes, &["xl/workbook.xml", "xl/workbook.bin", "content.xml"])
}

fn is_old_office(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Every sheet of a workbook as text, with dates written `2024-03-05 08:11:02.153`.
pub fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    if archive::is_zip(bytes) {
        archive::check_size(bytes)?;
    } else if !is_old_office(bytes) {
        return markup::read(bytes);
    }
    // calamine slices past the end of some damaged records.
    std::panic::catch_unwind(|| read_sheets(bytes)).unwrap_or_else(|_| bail!("the workbook is damaged"))
}

fn read_sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes))
        .context("it is no workbook, or is damaged or locked with a password; save an old .doc as .docx")?;
    let (mut sheets, mut filling) = (Vec::new(), Filling::default());
    for name in workbook.sheet_names() {
        let mut put = |row: u32, column: usize, value: &Data| filling.put(u64::from(row) + 1, column, &text_of(value));
        if let Sheets::Xlsx(xlsx) = &mut workbook {
            // Cell by cell, as a range would be filled out to a stray cell in the far corner.
            let mut reader = match xlsx.worksheet_cells_reader(&name) {
                Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
                reader => reader?,
            };
            while let Some(cell) = reader.next_cell()? {
                let (row, column) = cell.get_position();
                put(row, column as usize, &cell.get_value().clone().into())?;
            }
        } else {
            let range = workbook.worksheet_range(&name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                put(top + row as u32, left as usize + column, value)?;
            }
        }
        sheets.push(filling.take(name));
    }
    Ok(sheets)
}

fn text_of(value: &Data) -> String {
    match value {
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
            let clock = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
            match time.as_f64() {
                ..1.0 => clock,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {clock}"),
            }
        }
        other => other.to_string(),
    }
}

/// The rows of delimited text that hold anything, each with the line that it starts on.
pub(super) fn split(text: &str, separator: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let mut lines = Lines { text: text.as_bytes(), counted: 0, line: 1 };
    let rows = records(text, separator).map(move |record| {
        let line = lines.of(&record);
        (line, record.iter().map(cell::plain).collect::<Vec<_>>())
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

/// The line of a row whose open quotation mark would swallow all the rows after it.
pub(super) fn unclosed_quote(text: &str, separator: u8) -> Option<u64> {
    if !text.contains('"') {
        return None;
    }
    let ended = format!("{text}\nend");
    let last = records(&ended, separator).last().filter(|last| last.get(0) != Some("end"))?;
    Some(Lines { text: ended.as_bytes(), counted: 0, line: 1 }.of(&last))
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Valid UTF-8 in memory, with rows of any length, leaves the reader nothing to fail on.
    reader.into_records().map_while(Result::ok)
}

/// The csv crate places a record before the empty lines above it, and counts only line feeds.
struct Lines<'a> {
    text: &'a [u8],
    counted: usize,
    line: u64,
}

impl Lines<'_> {
    fn of(&mut self, record: &csv::StringRecord) -> u64 {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        while let Some(&byte) =
            self.text.get(self.counted).filter(|byte| self.counted < start || b"\r\n".contains(byte))
        {
            self.counted += 1;
            self.line += u64::from(byte == b'\n' || byte == b'\r' && self.text.get(self.counted) != Some(&b'\n'));
        }
        self.line
    }
}
