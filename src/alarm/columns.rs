//! Rows under a header: CSV, TSV and CIM/E.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::lexicon::{Lexicon, Part};
use super::status::is_plain_state;
use super::{Role, split};
use crate::text::fold_name;

/// How many rows may be looked at for a station, text or status whose heading is not known.
const TELLING_ROWS: u8 = 30;

/// The parts that a column can hold, in the order of [`Fields`].
pub const PARTS: [Part; 10] = {
    use Part::*;
    [Time, Date, Millis, Station, Voltage, Bay, Device, Text, Status, Mark]
};

/// A row's cell for each of [`PARTS`]; empty where it has none.
pub type Fields<'a> = [&'a str; PARTS.len()];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// A space stands for any white space, with CIM/E's single quotes.
    pub separator: u8,
    pub is_cime: bool,
    columns: [Option<u16>; PARTS.len()],
    /// A bit for each column that may yet prove to hold one of those.
    spare: u64,
    rows_left: u8,
}

impl Header {
    /// The header that this line is, if it names a time and a text.
    pub fn read(lexicon: &Lexicon, line: &str, cells: &mut Cells) -> Option<Self> {
        let is_cime = line.starts_with('@');
        let marks: &[u8] = if is_cime { b" " } else { b"\t,;| " };
        marks.iter().find_map(|&separator| {
            let line = line.strip_prefix('@').unwrap_or(line);
            cells.split(&if separator == b' ' { line.replace('，', " ") } else { line.to_owned() }, separator);
            let header = Self::of_names(lexicon, &cells.iter().collect::<Vec<_>>(), separator);
            let has = |part| header.has(part);
            let is_whole =
                (has(Part::Time) || has(Part::Date)) && [Part::Text, Part::Device, Part::Bay].into_iter().any(has);
            // "Time sync alarm" is prose, not three columns.
            let is_prose = separator == b' ' && !is_cime && header.columns.iter().flatten().count() < 3;
            (is_whole && !is_prose).then_some(Self { is_cime, ..header })
        })
    }

    pub fn of_names(lexicon: &Lexicon, names: &[&str], separator: u8) -> Self {
        let names: Vec<String> =
            names.iter().map(|name| fold_name(name.split(['(', '（']).next().unwrap_or(name))).collect();
        let mut columns = [None; PARTS.len()];
        for (column, part) in columns.iter_mut().zip(PARTS) {
            *column =
                lexicon.names(part).find_map(|known| names.iter().position(|name| name == known)).map(|at| at as u16);
        }
        // 告警发生时间 or "EventDescription" ends in a name that is known.
        for part in [Part::Time, Part::Station, Part::Text, Part::Status] {
            let is_free = |at: &usize| !columns.contains(&Some(*at as u16)) && !is_about_handling(&names[*at]);
            let found = lexicon.names(part).filter(|known| known.len() > 3).find_map(|known| {
                (0..names.len())
                    .filter(is_free)
                    .find(|&at| names[at].ends_with(known) && names[at].len() < known.len() + 13)
            });
            columns[part as usize] = columns[part as usize].or(found.map(|at| at as u16));
        }
        let spare: Vec<usize> = (0..names.len().min(64))
            .filter(|&at| !columns.contains(&Some(at as u16)) && !is_about_handling(&names[at]))
            .collect();
        let station = &mut columns[Part::Station as usize];
        *station = station.or(spare.iter().find(|&&at| is_about_a_station(&names[at])).map(|&at| at as u16));
        let lacks = |part: Part| columns[part as usize].is_none();
        let rows_left = if lacks(Part::Station) || lacks(Part::Text) || lacks(Part::Status) { TELLING_ROWS } else { 0 };
        Self { separator, is_cime: false, columns, spare: spare.iter().map(|at| 1 << at).sum(), rows_left }
    }

    /// Where the headings leave it open, a column is taken for what its cell plainly is.
    #[inline]
    pub fn learn<'a>(&mut self, lexicon: &Lexicon, cell: impl Fn(usize) -> &'a str) {
        if self.rows_left == 0 {
            return;
        }
        self.rows_left -= 1;
        let [.., station, _, _, _, text, status, _] = &mut self.columns;
        let find = |is: &dyn Fn(&str) -> bool| (0..64).find(|&at| self.spare >> at & 1 == 1 && is(cell(at.into())));
        let signal = || {
            find(&|cell| lexicon.point("", cell, "1").signal.role != Role::Unknown && !is_plain_state(lexicon, cell))
        };
        *station = station.or_else(|| find(&|cell| split::is_station(lexicon, cell)));
        *text = text.or_else(signal);
        let words = text.map_or("", |at| cell(at.into()));
        if status.is_some() || split::has_status(lexicon, words) {
            return;
        }
        // Beside a point's name, a "description" may be only what it did.
        match is_plain_state(lexicon, words).then(signal).flatten() {
            Some(name) => *status = text.replace(name),
            None => *status = find(&|cell| is_plain_state(lexicon, cell)),
        }
    }

    pub fn has(&self, part: Part) -> bool {
        self.columns[part as usize].is_some()
    }

    pub fn fields<'a>(&self, cell: impl Fn(usize) -> &'a str) -> Fields<'a> {
        self.columns.map(|column| column.map_or("", |at| cell(at.into())))
    }
}

/// Or about the state before the change, or the usual one.
fn is_about_handling(name: &str) -> bool {
    ["确认", "处理", "前状态", "前值"].iter().any(|word| name.contains(word) && !name.starts_with('当'))
        || name.contains("ack")
        || ["原", "旧", "正常", "old", "prev", "from", "normal"].iter().any(|word| name.starts_with(word))
}

fn is_about_a_station(name: &str) -> bool {
    ["站", "厂名", "变电所", "station", "site"].iter().any(|word| name.contains(word))
        && !["id", "no", "号", "码", "址", "型", "主站", "workstation", "工作站"].iter().any(|word| name.contains(word))
}

/// The cells of one row, reusing its memory for the next.
#[derive(Default)]
pub struct Cells {
    text: String,
    spans: Vec<Range<usize>>,
    csv: Option<(u8, Box<csv_core::Reader>)>,
}

impl Cells {
    /// Returns false where a quoted cell runs on past the end of the line.
    pub fn split(&mut self, line: &str, separator: u8) -> bool {
        self.text.clear();
        self.spans.clear();
        if separator != b' ' && line.contains('"') {
            return self.split_quoted(line, separator);
        }
        self.text.push_str(line);
        if separator == b' ' {
            self.split_cime();
            return true;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(separator, line.as_bytes()).chain([line.len()]) {
            self.spans.push(start..end);
            start = end + 1;
        }
        true
    }

    fn split_cime(&mut self) {
        let bytes = self.text.as_bytes();
        let mut at = 0;
        while let Some(&first) = bytes.get(at) {
            let rest = &bytes[at + 1..];
            at += 1 + match first {
                b' ' | b'\t' => 0,
                b'\'' | b'"' => {
                    let length = memchr::memchr(first, rest).unwrap_or(rest.len());
                    self.spans.push(at + 1..at + 1 + length);
                    length + 1
                }
                _ => {
                    let length = memchr::memchr2(b' ', b'\t', rest).unwrap_or(rest.len());
                    self.spans.push(at..at + 1 + length);
                    length
                }
            };
        }
    }

    fn split_quoted(&mut self, line: &str, separator: u8) -> bool {
        self.csv.take_if(|(known, _)| *known != separator);
        let build = || (separator, Box::new(csv_core::ReaderBuilder::new().delimiter(separator).build()));
        let (_, reader) = self.csv.get_or_insert_with(build);
        reader.reset();
        let mut text = std::mem::take(&mut self.text).into_bytes();
        text.resize(line.len() + 1, 0);
        let mut ends = [0; 256];
        let (_, _, written, ended) = reader.read_record(line.as_bytes(), &mut text, &mut ends);
        let (result, _, _, last) = reader.read_record(b"\n", &mut text[written..], &mut ends[ended..]);
        text.truncate(written);
        self.text = String::from_utf8(text).unwrap_or_default();
        let is_whole = last > 0 || result == csv_core::ReadRecordResult::OutputEndsFull;
        let mut start = 0;
        for &end in ends[..ended].iter().chain([&written]) {
            self.spans.push(start..end);
            start = end;
        }
        is_whole
    }

    pub fn get(&self, at: usize) -> &str {
        let cell = self.spans.get(at).and_then(|span| self.text.get(span.clone())).unwrap_or_default().trim_ascii();
        // `="007"` keeps a spreadsheet from reformatting it. The others are quotes that CSV does not count as such.
        let inside = match cell.as_bytes() {
            [b'=', b'"', .., b'"'] => &cell[2..cell.len() - 1],
            [b'"', .., b'"'] | [b'\'', .., b'\''] => &cell[1..cell.len() - 1],
            _ => return cell,
        };
        if inside.contains(['"', '\'']) { cell } else { inside }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.spans.len()).map(|at| self.get(at))
    }
}
