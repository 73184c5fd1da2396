//! Reads every file into batches of alarms, and keeps account of what could not be read.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::alarm::{Alarm, Lexicon, Line, Parser, Role, Time, Unread, Why};
use crate::cli::logs::Log;

const BATCH_LINES: usize = 4096;
const MOST_WARNINGS: usize = 10;
/// A longer file with no times is a log in a layout that was not recognised.
const MOST_PASTED_LINES: usize = 5000;

const EXPECTED: &str = "expected a time, a station, a text and a status, as in
  2024-03-05 08:11:02.153 城东变 10kV滨河线124开关 分闸
`gridtail doctor` shows how to describe another layout";

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    Stations(&'a FxHashSet<String>),
}

#[derive(Default)]
pub struct Outcome {
    /// The lines of each file that has no times.
    pub pasted: Vec<Vec<Alarm>>,
    pub warnings: Vec<String>,
    pub refusals: Vec<String>,
}

pub fn read(
    logs: &[Log],
    lexicon: &Arc<Lexicon>,
    wanted: Wanted,
    mut take: impl FnMut(Vec<Alarm>) -> Result<()>,
) -> Result<Outcome> {
    let (mut outcome, mut unread_count) = (Outcome::default(), 0);
    let mut batch = Vec::with_capacity(BATCH_LINES);
    for log in logs {
        let mut reader = log.reader(lexicon)?;
        let (mut log_lines, mut understood, mut refusals) = (0, false, Vec::new());
        for path in &log.files {
            let (mut alarms, mut count, mut unread) = (0, 0, Vec::new());
            reader.read(path, |line| {
                match line {
                    Line::Alarm(alarm) => {
                        alarms += 1;
                        understood = understood || alarm.signal().role != Role::Unknown;
                        if !matches!(wanted, Wanted::Stations(keys) if !keys.contains(&alarm.point.station_key)) {
                            batch.push(alarm);
                        }
                    }
                    Line::Unread(line) => {
                        count += 1;
                        unread.extend(Some(line).filter(|_| count <= MOST_PASTED_LINES));
                    }
                }
                if batch.len() < BATCH_LINES {
                    return Ok(());
                }
                take(std::mem::replace(&mut batch, Vec::with_capacity(BATCH_LINES)))
            })?;
            if alarms == 0
                && count <= MOST_PASTED_LINES
                && let Some(lines) = pasted(&unread, &mut reader.parser)
            {
                (log_lines, understood) = (log_lines + lines.len(), true);
                outcome.pasted.push(lines);
                continue;
            }
            log_lines += alarms;
            // Half a log's days read and half not would look like a quiet month.
            let ambiguous = unread.iter().find(|line| line.why == Why::AmbiguousDate);
            if let Some(line) = ambiguous.or(unread.first().filter(|_| alarms == 0)) {
                refusals.push(refusal(path, line));
                continue;
            }
            unread_count += count;
            let room = MOST_WARNINGS.saturating_sub(outcome.warnings.len());
            outcome.warnings.extend(unread.iter().take(room).map(|line| place(path, line)));
        }
        let name = log.files.first().filter(|_| log.files.len() == 1).unwrap_or(&log.source.path).display();
        if log_lines == 0 && refusals.is_empty() {
            let told = if logs.len() == 1 { &mut outcome.refusals } else { &mut outcome.warnings };
            told.push(format!("{name}: no alarm lines; {EXPECTED}"));
        } else if log_lines > 0 && !understood {
            outcome.warnings.push(format!("{name}: no signal in it is known; see `gridtail doctor`"));
        }
        outcome.refusals.extend(refusals.into_iter().take(MOST_WARNINGS));
    }
    if unread_count > 0 {
        outcome.warnings.push(format!("lines not read: {unread_count}"));
    }
    take(batch)?;
    Ok(outcome)
}

/// The lines as alarms, if none has a time and they speak of breakers or protection.
fn pasted(lines: &[Unread], parser: &mut Parser) -> Option<Vec<Alarm>> {
    let points: Vec<_> = lines.iter().filter_map(|line| parser.untimed(&line.text)).collect();
    let is_alarms = points.iter().any(|point| point.signal.is_trigger() || point.signal.role == Role::Breaker);
    // Clock times with no date are a layout to describe, as one window would merge a whole day.
    let has_clock = |line: &Unread| {
        line.text.as_bytes().windows(4).any(|it| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit))
    };
    let is_untimed = lines.iter().all(|line| line.why == Why::NoTime)
        && 2 * lines.iter().filter(|line| has_clock(line)).count() < lines.len();
    (is_alarms && is_untimed).then(|| points.into_iter().map(|point| Alarm { time: Time::NONE, point }).collect())
}

fn place(path: &Path, line: &Unread) -> String {
    let text: String = line.text.chars().take(80).collect();
    format!("{}:{}: {}: {text}", path.display(), line.number, line.why)
}

fn refusal(path: &Path, line: &Unread) -> String {
    match line.why {
        Why::AmbiguousDate | Why::NoSeconds => place(path, line),
        _ => format!("{}\nno line of this file could be read; {EXPECTED}", place(path, line)),
    }
}
