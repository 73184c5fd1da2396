//! Reads a file line by line, telling alarms from headers, titles and comments.

use std::io::Read;
use std::sync::Arc;

use anyhow::Result;
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::columns::{Cells, Header};
use super::format::Pattern;
use super::keyed::{self, Pairs};
use super::lexicon::Part;
use super::noise::{is_frame, without_padding_or_colour};
use super::reader::Reader;
use super::{Alarm, Alarms, Format, Lexicon, Purpose, Role, Row, Unread, Why};
use crate::text::{EncodingGuess, fold_name};

/// How many lines above a header can be its title.
const MOST_TITLE_LINES: usize = 8;
/// How far a quoted cell may run on over line ends.
const LONGEST_ROW_BYTES: usize = 4096;
const MOST_KEY_LISTS: usize = 64;
/// An alarm is a sentence; anything longer is not worth understanding.
pub const LONGEST_ALARM_BYTES: usize = 8192;

#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Alarm(Alarm),
    Unread(Unread),
}

/// What a file's earlier lines said about its later ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileState {
    header: Option<Header>,
    day_first: Option<bool>,
    /// Whether a header or an alarm has been seen.
    begun: bool,
    /// Lines that are a title if a header follows.
    title: Vec<Unread>,
    /// A row whose quoted cell has not ended, and its first line's number.
    open_row: Option<(u64, String)>,
    /// The last one named in its column. A merged cell is saved in its first row only.
    station: String,
}

pub struct Parser {
    reader: Reader,
    count: u64,
    pattern: Option<Pattern>,
    configured_day_first: Option<bool>,
    file: FileState,
    cells: Cells,
    saw_json: bool,
    /// For each list of keys that lines have had, which is which.
    keys: Vec<(Vec<String>, Header)>,
    /// The last header and its line, which each file of a spool repeats.
    last_header: Option<(String, Header)>,
}

impl Parser {
    pub fn new(lexicon: Arc<Lexicon>, format: &Format) -> Result<Self> {
        Self::meant_for(Purpose::Following, lexicon, format)
    }

    pub fn meant_for(purpose: Purpose, lexicon: Arc<Lexicon>, format: &Format) -> Result<Self> {
        Ok(Self {
            reader: Reader::new(lexicon, format, purpose),
            count: 0,
            pattern: format.layout.as_ref().map(Pattern::new).transpose()?,
            configured_day_first: format.day_first,
            file: FileState::default(),
            cells: Cells::default(),
            saw_json: false,
            keys: Vec::new(),
            last_header: None,
        })
    }

    /// Turns to another file: a new one, or one that [`Parser::state`] was taken from.
    pub fn begin(&mut self, file: FileState) {
        self.reader.day_first = self.configured_day_first.or(file.day_first);
        self.file = file;
    }

    pub fn state(&self) -> FileState {
        FileState { day_first: self.reader.day_first, ..self.file.clone() }
    }

    pub fn push(&mut self, number: u64, line: &str, sink: &mut impl FnMut(Line)) {
        self.skim(number, line, &mut |unread| sink(Line::Unread(unread)));
        self.reader.skimmer.drain(|alarm| sink(Line::Alarm(alarm)));
    }

    /// Gives up the lines that were waiting for the next. More may still be pushed.
    pub fn finish(&mut self, sink: &mut impl FnMut(Line)) {
        self.end(&mut |unread| sink(Line::Unread(unread)));
        self.reader.skimmer.drain(|alarm| sink(Line::Alarm(alarm)));
    }

    /// Reads a whole file, and gives its encoding. Its alarms gather until they are taken.
    /// `after_line` has the lines so far that could not be read, and takes out those that it has dealt with.
    pub fn read(
        &mut self,
        file: impl Read,
        encoding: Option<&'static Encoding>,
        guess: &mut EncodingGuess,
        mut after_line: impl FnMut(&mut Self, &mut Vec<Unread>) -> Result<()>,
    ) -> Result<&'static Encoding> {
        let mut unread = Vec::new();
        self.begin(FileState::default());
        let encoding = super::lines(file, encoding, guess, |number, line, coming| {
            self.reader.expect(coming);
            self.skim(number, line, &mut |line| unread.push(line));
            after_line(self, &mut unread)
        });
        self.end(&mut |line| unread.push(line));
        let ended = after_line(self, &mut unread);
        encoding.and_then(|encoding| ended.map(|()| encoding))
    }

    /// How many alarms it has read in all.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether that many alarms have gathered, or as many distinct ones as memory should hold.
    pub fn has_gathered(&self, lines: usize) -> bool {
        self.reader.skimmer.rows.len() >= lines || self.reader.skimmer.is_full()
    }

    pub fn take_alarms(&mut self) -> Alarms {
        self.reader.skimmer.take()
    }

    fn skim(&mut self, number: u64, line: &str, sink: &mut impl FnMut(Unread)) {
        let line = without_padding_or_colour(line);
        let line = line.trim_end_matches(['\r', '\n']).trim_start_matches(['\u{feff}', ' ']);
        if let Some((first, row)) = self.file.open_row.take() {
            // A stray quote must not swallow the alarms after it.
            let stands_alone = self.row(line).is_some_and(|alarm| alarm.is_ok());
            if !stands_alone && row.len() + line.len() <= LONGEST_ROW_BYTES {
                return self.take(first, &format!("{row} {line}"), true, sink);
            }
            self.take(first, &row, false, sink);
        }
        self.take(number, line, true, sink);
    }

    fn end(&mut self, sink: &mut impl FnMut(Unread)) {
        if let Some((number, row)) = self.file.open_row.take() {
            self.take(number, &row, false, sink);
        }
        self.file.title.drain(..).for_each(sink);
    }

    /// How the lines so far were laid out.
    pub fn family(&self) -> &'static str {
        match &self.file.header {
            _ if self.pattern.is_some() => "layout",
            Some(header) if header.is_cime => "cime",
            Some(header) if header.separator != b' ' => "table",
            _ if self.saw_json => "json",
            _ => "text",
        }
    }

    /// A pasted line that has no time.
    pub fn untimed(&mut self, line: &str) -> Option<Alarm> {
        self.reader.row("", line, "").ok().map(|row| self.reader.skimmer.alarm(&row))
    }

    fn take(&mut self, number: u64, line: &str, may_wait: bool, sink: &mut impl FnMut(Unread)) {
        if is_frame(line) {
            return;
        }
        if let Some(header) = self.file.header.as_ref().filter(|_| may_wait && line.contains('"'))
            && !self.cells.split(line, header.separator)
        {
            self.file.open_row = Some((number, line.to_owned()));
            return;
        }
        let why = match self.alarm(line) {
            Ok(row) => {
                if !std::mem::replace(&mut self.file.begun, true) {
                    self.file.title.drain(..).for_each(&mut *sink);
                }
                self.count += 1;
                return self.reader.skimmer.rows.push(row);
            }
            Err(why) => why,
        };
        if matches!(why, Why::NoTime | Why::NoText | Why::NotLayout)
            && !line.starts_with('{')
            && let Some(header) = self.header_in(line)
        {
            (self.file.header, self.file.begun) = (Some(header), true);
            self.file.station.clear();
            return self.file.title.clear();
        }
        if self.file.header.is_some() && self.is_total(line) {
            return;
        }
        let unread = Unread { number, text: line.to_owned(), why };
        if !self.file.begun && self.file.title.len() < MOST_TITLE_LINES {
            return self.file.title.push(unread);
        }
        self.file.begun = true;
        self.file.title.drain(..).chain([unread]).for_each(sink);
    }

    fn alarm(&mut self, line: &str) -> Result<Row, Why> {
        if line.len() > LONGEST_ALARM_BYTES {
            return Err(Why::TooLong);
        }
        if let Some(pattern) = &self.pattern {
            return self.reader.fields(pattern.fields(line).ok_or(Why::NotLayout)?, line);
        }
        if line.starts_with('{') {
            self.saw_json = true;
            return self.keyed(&keyed::json(line).ok_or(Why::BadJson)?, line);
        }
        match self.row(line) {
            Some(Err(Why::NoTime)) | None => {}
            Some(alarm) => return alarm,
        }
        if memchr::memchr(b'=', line.as_bytes()).is_some()
            && let Some(Ok(alarm)) = keyed::assignments(line).map(|pairs| self.keyed(&pairs, line))
        {
            return Ok(alarm);
        }
        if line.starts_with('#') && line.ends_with('\'') {
            // A CIM/E row away from its header: the last cell repeats the others.
            self.cells.split(line, b' ');
            if let Some(Ok(alarm)) = self.cells.iter().last().map(|last| self.reader.free(last)) {
                return Ok(alarm);
            }
        }
        let row = self.reader.free(line)?;
        // "Exported 2024-03-05 09:00:00" above a header is no alarm.
        let is_title = |Alarm { point, .. }| {
            let is_a_period = point.signal.role == Role::Unknown && line.contains("时间");
            is_a_period || point.status.is_empty() && point.signal.bay.is_empty() && point.signal.partly_unknown
        };
        if !self.file.begun && is_title(self.reader.skimmer.alarm(&row)) { Err(Why::NoText) } else { Ok(row) }
    }

    fn row(&mut self, line: &str) -> Option<Result<Row, Why>> {
        let header = self.file.header.as_mut()?;
        let is_cime = header.is_cime && line.starts_with('#');
        // Without CIM/E's quotes, spaces do not say where a cell ends.
        if header.separator == b' ' && !is_cime {
            return None;
        }
        self.cells.split(if is_cime { &line[1..] } else { line }, header.separator);
        header.learn(&self.reader.lexicon, |at| self.cells.get(at));
        let mut fields = header.fields(|at| self.cells.get(at));
        let (row, station) = (self.reader.fields(fields, ""), &mut fields[Part::Station as usize]);
        let Ok(read) = &row else { return Some(row) };
        if !station.is_empty() {
            (*station).clone_into(&mut self.file.station);
        } else if !self.file.station.is_empty() {
            let point = self.reader.skimmer.alarm(read).point;
            if point.station.is_empty() && (point.signal.role != Role::Unknown || !point.signal.bay.is_empty()) {
                *station = &self.file.station;
                return Some(self.reader.fields(fields, ""));
            }
        }
        Some(row)
    }

    fn keyed(&mut self, pairs: &Pairs, line: &str) -> Result<Row, Why> {
        let names = || pairs.iter().map(|(key, _)| &**key);
        let known = self.keys.iter().position(|(keys, _)| keys.len() == pairs.len() && keys.iter().eq(names()));
        let place = known.unwrap_or_else(|| {
            self.keys.truncate(MOST_KEY_LISTS - 1);
            let header = Header::of_names(&self.reader.lexicon, &Vec::from_iter(names()), b',');
            self.keys.insert(0, (names().map(str::to_owned).collect(), header));
            0
        });
        let header = &mut self.keys[place].1;
        let cell = |at: usize| pairs.get(at).map_or("", |(_, value)| value.trim());
        header.learn(&self.reader.lexicon, cell);
        let fields = header.fields(cell);
        // A gateway may wrap the whole line in one field.
        self.reader.fields(fields, line)
    }

    fn header_in(&mut self, line: &str) -> Option<Header> {
        if self.last_header.as_ref().is_none_or(|(known, _)| known != line) {
            self.last_header = Some((line.to_owned(), Header::read(&self.reader.lexicon, line, &mut self.cells)?));
        }
        self.last_header.as_ref().map(|(_, header)| header.clone())
    }

    fn is_total(&self, line: &str) -> bool {
        let line = fold_name(line);
        self.reader.lexicon.names(Part::Total).any(|total| line.starts_with(total))
    }
}
