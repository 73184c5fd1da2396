//! Reads on from a checkpoint in one open file, a chunk at a time.

use std::io;
use std::time::Duration;

use encoding_rs::Encoding;

use super::Piece;
use super::checkpoint::Checkpoint;
use super::content::Content;
use super::script::{Script, decode};
use crate::alarm::{LONGEST_ALARM_BYTES, Line, Parser};
use crate::text::EncodingGuess;

pub const CHUNK: usize = 256 * 1024;

/// How long a last line may lack its line end when it reads as a whole alarm, and when it does not.
const WHOLE_LINE_WAIT: Duration = Duration::from_secs(1);
const PART_LINE_WAIT: Duration = Duration::from_secs(10);
/// How long NUL bytes get to turn into text. They hold up every line after them.
const HOLE_WAIT: Duration = Duration::from_secs(5);

/// What a source's files share.
pub struct Decoder {
    pub parser: Parser,
    pub guess: EncodingGuess,
    /// What the latest lines were read as.
    pub encoding: &'static Encoding,
}

pub struct Reading {
    pub content: Content,
    pub script: Script,
    pub checkpoint: Checkpoint,
    /// NUL bytes before this offset have had their wait.
    pub holes_until: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    More,
    Done,
    /// Look again soon. The wait starts afresh whenever the offset is another.
    Wait(u64),
    /// The bytes already read are no longer there.
    Rewritten,
}

impl Reading {
    /// `waited` says how long the file has been stuck at an offset.
    pub fn step(
        &mut self,
        decoder: &mut Decoder,
        waited: impl Fn(u64) -> Duration,
        piece: &mut Piece,
    ) -> io::Result<Step> {
        let (start, offset) = (self.checkpoint.window_start(), self.checkpoint.offset);
        let behind = (offset - start) as usize;
        // One read gives the fingerprint and the new lines, so that no truncation falls between the two.
        let bytes = self.content.read(start, behind + CHUNK)?;
        if !self.checkpoint.matches_tail(start, &bytes) {
            return Ok(Step::Rewritten);
        }
        let fresh = &bytes[behind..];
        let at_end = fresh.len() < CHUNK;
        let waited = |at| if self.content.is_packed() { Duration::MAX } else { waited(at) };
        let hole = self.script.hole(fresh).filter(|&at| offset + at as u64 >= self.holes_until);
        let text = &fresh[..hole.unwrap_or(fresh.len())];
        let whole = self.whole_lines(text);
        let step = match hole {
            _ if whole > 0 => {
                let last = at_end && whole == fresh.len();
                self.take_lines(&text[..whole], last, decoder, piece);
                if last { Step::Done } else { Step::More }
            }
            Some(at) if waited(offset + at as u64) < HOLE_WAIT => Step::Wait(offset + at as u64),
            Some(at) => {
                self.holes_until = self.content.end_of_text()?;
                if self.holes_until > offset + at as u64 { Step::More } else { Step::Done }
            }
            None if !at_end => {
                self.take_endless(text, decoder, piece);
                Step::More
            }
            None if self.checkpoint.cut || text.len() <= self.checkpoint.shown as usize => Step::Done,
            None => self.take_open_line(text, waited(offset + text.len() as u64), decoder, piece),
        };
        self.checkpoint.seal(start, &bytes);
        piece.live = self.checkpoint.end() > self.checkpoint.history_until;
        piece.overlaps = offset < self.checkpoint.overlap_until;
        Ok(step)
    }

    /// Stops where history ends, so that a piece is all live or all not.
    fn whole_lines(&self, text: &[u8]) -> usize {
        let history = self.checkpoint.history_until.saturating_sub(self.checkpoint.offset).min(text.len() as u64);
        match self.script.whole_lines(&text[..history as usize]) {
            0 => self.script.whole_lines(text),
            whole => whole,
        }
    }

    fn take_lines(&mut self, bytes: &[u8], last: bool, decoder: &mut Decoder, piece: &mut Piece) {
        let earlier = self.shown(bytes, decoder);
        let (lines, count) = self.parse(bytes, last, decoder);
        give(lines, earlier, piece);
        let checkpoint = &mut self.checkpoint;
        checkpoint.state = decoder.parser.state();
        checkpoint.offset += bytes.len() as u64;
        checkpoint.lines += count;
        (checkpoint.shown, checkpoint.cut) = (0, false);
    }

    /// A chunk with no line end: NUL bytes that never became text, or part of an enormous line.
    fn take_endless(&mut self, bytes: &[u8], decoder: &mut Decoder, piece: &mut Piece) {
        // Rounded down so as to keep UTF-16 aligned.
        let blank = bytes.iter().take_while(|&&byte| byte == 0).count() & !1;
        if blank > 0 {
            self.checkpoint.offset += blank as u64;
        } else {
            let number = self.checkpoint.lines;
            self.take_lines(bytes, true, decoder, piece);
            (self.checkpoint.lines, self.checkpoint.cut) = (number, true);
        }
    }

    /// The offset stays at the line's start, and the line is read again when more of it comes.
    fn take_open_line(&mut self, bytes: &[u8], waited: Duration, decoder: &mut Decoder, piece: &mut Piece) -> Step {
        let wait = Step::Wait(self.checkpoint.offset + bytes.len() as u64);
        if waited < WHOLE_LINE_WAIT {
            return wait;
        }
        let (lines, _) = self.parse(bytes, true, decoder);
        let is_whole = |line: &Line| match line {
            Line::Alarm(alarm) => !alarm.point.status.is_empty() && !alarm.point.status.contains('\u{fffd}'),
            Line::Unread(_) => false,
        };
        if waited < PART_LINE_WAIT && !lines.last().is_none_or(is_whole) {
            return wait;
        }
        give(lines, self.shown(bytes, decoder), piece);
        self.checkpoint.shown = bytes.len() as u32;
        Step::Done
    }

    /// What was given out for the first line while it had no end.
    fn shown(&mut self, bytes: &[u8], decoder: &mut Decoder) -> Vec<Line> {
        match bytes.get(..self.checkpoint.shown as usize) {
            Some([]) | None => Vec::new(),
            Some(shown) => self.parse(shown, true, decoder).0,
        }
    }

    /// The lines that `bytes` hold if they come next, and how many line numbers they take.
    fn parse(&mut self, bytes: &[u8], last: bool, decoder: &mut Decoder) -> (Vec<Line>, u64) {
        let Decoder { parser, guess, encoding } = decoder;
        let checkpoint = &mut self.checkpoint;
        *encoding = self.script.encoding(bytes, &mut checkpoint.utf8, guess);
        let text = decode(bytes, encoding);
        let (mut lines, mut count) = (Vec::new(), 0);
        let mut sink = |line| lines.push(line);
        parser.begin(checkpoint.state.clone());
        for line in text.lines().flat_map(|line| line.split('\r')) {
            count += 1;
            if checkpoint.cut && count == 1 {
                continue;
            }
            if line.len() > LONGEST_ALARM_BYTES {
                let kept = &line[..line.ceil_char_boundary(LONGEST_ALARM_BYTES)];
                parser.push(checkpoint.lines + count, &format!("{kept}…"), &mut sink);
            } else {
                parser.push(checkpoint.lines + count, line, &mut sink);
            }
        }
        if last {
            parser.finish(&mut sink);
        }
        (lines, count)
    }
}

/// Adds `lines` to the piece, less those that went out `earlier`.
fn give(mut lines: Vec<Line>, earlier: Vec<Line>, piece: &mut Piece) {
    for (at, old) in earlier.into_iter().enumerate().rev() {
        match (old, lines.get(at)) {
            (Line::Alarm(old), Some(Line::Alarm(new))) if old == *new => drop(lines.remove(at)),
            (Line::Unread(old), Some(Line::Unread(new))) if old.number == new.number => drop(lines.remove(at)),
            (Line::Alarm(old), _) => piece.replaces = Some(old),
            (Line::Unread(_), _) => {}
        }
    }
    for line in lines {
        match line {
            Line::Alarm(alarm) => piece.alarms.push(alarm),
            Line::Unread(unread) => piece.unread.push(unread),
        }
    }
}
