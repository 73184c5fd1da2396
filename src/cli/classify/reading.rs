//! Reads every file into batches of alarms, and keeps account of what could not be read.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::alarm::{Alarm, Alarms, Lexicon, Parser, Purpose, Role, Unread, Why};
use crate::cli::logs::{Log, Member};
use crate::text::{Phrases, half_width};

const BATCH_LINES: usize = 8192;
const MOST_WARNINGS: usize = 10;
/// A longer file with no times is a log in a layout that was not recognised.
const MOST_PASTED_LINES: usize = 5000;

#[derive(Default)]
pub struct Outcome {
    /// The lines of each file that has no times.
    pub pasted: Vec<Vec<Alarm>>,
    pub warnings: Vec<String>,
    pub refusals: Vec<String>,
}

/// Gives each batch with the number of its file.
pub fn read(
    logs: &[Log],
    lexicon: &Arc<Lexicon>,
    phrases: &Phrases,
    take: impl FnMut(u32, Alarms) -> Result<()>,
) -> Result<Outcome> {
    let mut reading =
        Reading { take, phrases, file: 0, encoding: "", outcome: Outcome::default(), unread: 0, knows_a_signal: false };
    for alike in logs.chunk_by(|a, b| a.source.format() == b.source.format()) {
        let mut parser = Parser::meant_for(Purpose::Grouping, lexicon.clone(), &alike[0].source.format())?;
        alike.iter().try_for_each(|log| reading.log(log, logs.len() == 1, &mut parser))?;
    }
    let Reading { mut outcome, unread, .. } = reading;
    outcome.warnings.extend((unread > 0).then(|| phrases.fill("unread.count", &[("count", &unread)])));
    Ok(outcome)
}

struct Reading<'a, F> {
    take: F,
    phrases: &'a Phrases,
    file: u32,
    /// Of the last file.
    encoding: &'static str,
    outcome: Outcome,
    unread: usize,
    /// Of the log in hand.
    knows_a_signal: bool,
}

impl<F: FnMut(u32, Alarms) -> Result<()>> Reading<'_, F> {
    fn hand_over(&mut self, parser: &mut Parser) -> Result<()> {
        let alarms = parser.take_alarms();
        let is_known = |row| alarms.point(row).is_understood();
        self.knows_a_signal = self.knows_a_signal || alarms.rows.iter().any(is_known);
        if alarms.rows.is_empty() { Ok(()) } else { (self.take)(self.file, alarms) }
    }

    fn log(&mut self, log: &Log, is_alone: bool, parser: &mut Parser) -> Result<()> {
        let (before, pasted, mut refusals) = (parser.count(), self.outcome.pasted.len(), Vec::new());
        self.knows_a_signal = false;
        log.each_member(|member| self.file(member, parser).map(|refusal| refusals.extend(refusal)))?;
        self.hand_over(parser)?;
        let name = log.files.first().filter(|_| log.files.len() == 1).unwrap_or(&log.source.path).display();
        let (has_alarms, outcome, phrases) = (parser.count() > before, &mut self.outcome, self.phrases);
        if !has_alarms && outcome.pasted.len() == pasted && refusals.is_empty() {
            let told = if is_alone { &mut outcome.refusals } else { &mut outcome.warnings };
            told.push(phrases.fill("unread.empty", &[("name", &name), ("expected", &phrases.get("unread.expected"))]));
        } else if has_alarms && !self.knows_a_signal {
            outcome.warnings.push(phrases.fill("unread.no-signal", &[("name", &name), ("encoding", &self.encoding)]));
        }
        outcome.refusals.extend(refusals.into_iter().take(MOST_WARNINGS));
        Ok(())
    }

    /// Says why, if the file is refused.
    fn file(&mut self, member: Member, parser: &mut Parser) -> Result<Option<String>> {
        let (before, mut count, mut unread) = (parser.count(), 0, Vec::new());
        let path = member.path;
        let encoding = member.read(parser, |parser, lines| {
            if !lines.is_empty() {
                count += lines.len();
                unread.extend(lines.drain(..).take(MOST_PASTED_LINES - unread.len()));
            }
            if parser.has_gathered(BATCH_LINES) { self.hand_over(parser) } else { Ok(()) }
        })?;
        self.encoding = encoding.name();
        // A spool's one-alarm files count as one file, so their repeats are kept.
        if parser.count() > before + 1 {
            self.hand_over(parser)?;
            self.file += 1;
        }
        let has_alarms = parser.count() > before;
        if !has_alarms
            && count <= MOST_PASTED_LINES
            && let Some(lines) = pasted(&unread, parser)
        {
            self.outcome.pasted.push(lines);
            return Ok(None);
        }
        // Half a log's days read and half not would look like a quiet month.
        let ambiguous = unread.iter().find(|line| line.why == Why::AmbiguousDate);
        if let Some(line) = ambiguous.or(unread.first().filter(|_| !has_alarms)) {
            return Ok(Some(refusal(path, line, self.phrases)));
        }
        self.unread += count;
        let room = MOST_WARNINGS.saturating_sub(self.outcome.warnings.len());
        self.outcome.warnings.extend(unread.iter().take(room).map(|line| place(path, line, self.phrases)));
        Ok(None)
    }
}

/// The lines as alarms, if none has a time and they speak of breakers or protection.
fn pasted(lines: &[Unread], parser: &mut Parser) -> Option<Vec<Alarm>> {
    let alarms: Vec<_> = lines.iter().filter_map(|line| parser.untimed(&line.text)).collect();
    let is_alarms = alarms.iter().map(Alarm::signal).any(|signal| signal.is_trigger() || signal.role == Role::Breaker);
    // Clock times with no date are a layout to describe, as one window would merge a whole day.
    let has_clock = |line: &Unread| {
        half_width(&line.text)
            .as_bytes()
            .windows(4)
            .any(|it| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit))
    };
    let is_wide_table = |line: &Unread| line.text.matches([',', ';']).count() > 5;
    let is_untimed = parser.family() == "text"
        && lines.iter().all(|line| line.why == Why::NoTime)
        && 2 * lines.iter().filter(|line| has_clock(line) || is_wide_table(line)).count() < lines.len();
    (is_alarms && is_untimed).then_some(alarms)
}

fn place(path: &Path, line: &Unread, phrases: &Phrases) -> String {
    format!("{}:{}: {}: {:.80}", path.display(), line.number, line.why.describe(phrases), line.text)
}

fn refusal(path: &Path, line: &Unread, phrases: &Phrases) -> String {
    let first = place(path, line, phrases);
    match line.why {
        Why::AmbiguousDate | Why::NoSeconds => first,
        _ => phrases.fill("unread.all", &[("first", &first), ("expected", &phrases.get("unread.expected"))]),
    }
}
