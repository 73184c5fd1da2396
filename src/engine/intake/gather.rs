//! Reads an import's files into chunks for the thread that stores them.

use std::io::{self, Read};
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow, ensure};
use crossbeam_channel::{Sender, TrySendError};
use encoding_rs::Encoding;
use rustc_hash::FxHashSet;

use super::overlap::Run;
use super::unread::unread_row;
use crate::alarm::{Alarms, Parser, Purpose, Unread, each_log};
use crate::engine::api::{Imported, Reading, UnreadRow};
use crate::engine::{Engine, Meter, Progress};
use crate::store::{BLOCK_LINES, Drafting};
use crate::tail::{LINES_TO_KNOW_A_SIGNAL, Serial};
use crate::text::{EncodingGuess, Lang, Phrases};

/// Storing a chunk holds the writer's lock, so chunks are small while live alarms may be waiting for it.
const LINES_WHILE_FOLLOWING: usize = 64 * 1024;
/// The storing thread has nothing to do until the first chunk comes, and then has the model to load.
const LINES_AT_FIRST: usize = 100_000;
const MOST_UNREAD_AT_ONCE: usize = 2000;
/// A file that has shown no alarm after this many lines is not a log.
const MOST_BEFORE_FIRST_ALARM: usize = 10_000;
const MOST_UNREAD_SHOWN: usize = 10;

pub struct Chunk {
    pub alarms: Alarms,
    /// Begun by the reading thread in the hope that every line is new.
    pub drafting: Option<Drafting>,
    pub runs: Vec<Run>,
    pub unread: Vec<UnreadRow>,
}

pub struct Gather<'a> {
    engine: &'a Engine,
    phrases: Phrases,
    full: Sender<Chunk>,
    /// The last chunk had lines that were stored already, so the next is likely to.
    overlapping: &'a AtomicBool,
    imported: Imported,
    runs: Vec<Run>,
    /// How many of the parser's alarms are in runs.
    counted: u64,
    unread: Vec<UnreadRow>,
    most_lines: usize,
    /// The last file, if it had one alarm, and what it counts as.
    spool: Option<(String, u64)>,
    /// The files that are long enough to tell, each with its name and encoding, and those that had a known signal.
    long: Vec<(u64, String, &'static str)>,
    understood: FxHashSet<u64>,
}

impl<'a> Gather<'a> {
    pub fn new(engine: &'a Engine, full: Sender<Chunk>, overlapping: &'a AtomicBool) -> Result<Self> {
        let (phrases, most_lines) = (Phrases::load(&engine.assets, Lang::En)?, chunk_lines(engine).min(LINES_AT_FIRST));
        let (imported, runs, counted, unread, spool, long, understood) = Default::default();
        Ok(Self {
            engine,
            phrases,
            full,
            overlapping,
            imported,
            runs,
            counted,
            unread,
            most_lines,
            spool,
            long,
            understood,
        })
    }

    pub fn read_files(mut self, job: &mut Progress, reading: &Reading) -> Result<Imported> {
        let encoding = reading.encoding.as_deref().map(crate::text::encoding_named).transpose()?;
        let mut parser = Parser::meant_for(Purpose::Storing, self.engine.lexicon()?, &reading.format)?;
        let (mut guess, mut done, mut folder) = (EncodingGuess::default(), 0, None);
        while let Some(file) = job.call.next_file()? {
            let (name, total) = (file.name.clone(), file.total);
            // The tiny files of one folder share their evidence. A file that has enough of its own needs none.
            let parent = std::path::Path::new(&name).parent().map(ToOwned::to_owned);
            if std::mem::replace(&mut folder, parent) != folder || !file.in_folder || file.size > 4096 {
                guess = EncodingGuess::default();
            }
            let mut file = Metered { file, meter: &mut job.meter, done: &mut done, total };
            let opened = each_log(name.as_ref(), &mut file, &mut |name, log| {
                self.read_log(&name.to_string_lossy(), &mut parser, |parser, after_line| {
                    parser.read(log, encoding, &mut guess, after_line)
                })
            });
            job.report("", done, total)?;
            if let Err(error) = opened {
                self.imported.files += 1;
                self.refuse(&name, &error, &mut parser)?;
            }
        }
        self.hand_over(&mut parser)?;
        self.long.retain(|(file, ..)| !self.understood.contains(file));
        let not_understood = self.long.into_iter().map(|(_, name, encoding)| (name, encoding.to_owned())).collect();
        Ok(Imported { not_understood, ..self.imported })
    }

    fn read_log(
        &mut self,
        name: &str,
        parser: &mut Parser,
        read: impl FnOnce(&mut Parser, &mut AfterLine) -> Result<&'static Encoding>,
    ) -> Result<()> {
        self.imported.files += 1;
        let before = self.counted;
        let read = self.gather(name, |after_line| read(parser, after_line));
        self.end_file(name, before, parser);
        match read {
            Err(error) => return self.refuse(name, &error, parser),
            Ok(encoding) if self.counted - before >= LINES_TO_KNOW_A_SIGNAL => {
                self.long.push((self.imported.files, name.to_owned(), encoding.name()));
            }
            Ok(_) => {}
        }
        if parser.has_gathered(self.most_lines) { self.hand_over(parser) } else { Ok(()) }
    }

    fn refuse(&mut self, name: &str, error: &anyhow::Error, parser: &mut Parser) -> Result<()> {
        self.imported.refused.push(format!("{name}: {error:#}"));
        // If it is storing that failed, so does this.
        self.hand_over(parser)
    }

    /// Says why, if the file is refused. What is read of it before an error is kept.
    fn gather<T>(&mut self, name: &str, read: impl FnOnce(&mut AfterLine) -> Result<T>) -> Result<T> {
        let (before, mut refusal) = (self.counted, None);
        let read = read(&mut |parser, unread| {
            // Until the file shows an alarm, its unread lines wait, in case it is no log.
            if parser.count() == before {
                refusal = refusal.take().or_else(|| unread.first().map(|line| not_a_log(line, &self.phrases)));
                ensure!(unread.len() < MOST_BEFORE_FIRST_ALARM, refusal.clone().unwrap_or_default());
                return Ok(());
            }
            refusal = None;
            for line in unread.drain(..).map(|line| unread_row(name, &line)) {
                self.imported.unread.extend((self.imported.unread.len() < MOST_UNREAD_SHOWN).then(|| line.clone()));
                self.imported.unparsed += 1;
                self.unread.push(line);
            }
            // Not after a file's first alarm, which may be its only one.
            let has_gathered = parser.has_gathered(self.most_lines) && parser.count() > before + 1;
            let is_full = has_gathered || self.unread.len() >= MOST_UNREAD_AT_ONCE;
            if is_full { self.hand_over(parser) } else { Ok(()) }
        })?;
        refusal.map_or(Ok(read), |why| Err(anyhow!(why)))
    }

    fn end_run(&mut self, parser: &Parser) {
        let lines = (parser.count() - std::mem::replace(&mut self.counted, parser.count())) as usize;
        self.runs.extend((lines > 0).then_some(Run { file: self.imported.files, lines, overlaps: true }));
    }

    /// A spool's one-alarm files count as one file, so their repeats are kept. Their names rise, unless one comes twice.
    fn end_file(&mut self, name: &str, before: u64, parser: &Parser) {
        self.end_run(parser);
        let earlier = self.spool.take().filter(|(last, _)| {
            last.as_str() < name && Serial::of(last.as_ref()).is_sibling_of(Serial::of(name.as_ref()))
        });
        if let Some(run) =
            self.runs.last_mut().filter(|run| self.counted - before == 1 && run.file == self.imported.files)
        {
            run.file = earlier.map_or(run.file, |(_, file)| file);
            self.spool = Some((name.to_owned(), run.file));
        }
    }

    fn hand_over(&mut self, parser: &mut Parser) -> Result<()> {
        self.end_run(parser);
        self.most_lines = chunk_lines(self.engine);
        let (alarms, runs, unread) = (parser.take_alarms(), take(&mut self.runs), take(&mut self.unread));
        let mut rows = alarms.rows.as_slice();
        for run in &runs {
            let is_known = |row| alarms.alarm(row).point.is_understood();
            self.understood.extend(rows.split_off(..run.lines).into_iter().flatten().any(is_known).then_some(run.file));
        }
        let drafting = (!self.overlapping.load(Ordering::Relaxed)).then(|| Drafting::new(&alarms));
        self.send(Chunk { alarms, drafting, runs, unread })
    }

    /// Works on its block for as long as the other thread is busy, so that neither waits, whichever has more to do.
    fn send(&self, mut chunk: Chunk) -> Result<()> {
        while chunk.drafting.as_mut().map_or(Ok(false), |drafting| drafting.step(&chunk.alarms))? {
            chunk = match self.full.try_send(chunk) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Full(chunk) | TrySendError::Disconnected(chunk)) => chunk,
            };
        }
        self.full.send(chunk).map_err(|_| anyhow!("storing has stopped"))
    }
}

type AfterLine<'a> = dyn FnMut(&mut Parser, &mut Vec<Unread>) -> Result<()> + 'a;

fn not_a_log(Unread { number, why, .. }: &Unread, phrases: &Phrases) -> String {
    let why = why.describe(phrases);
    format!(
        "no line is an alarm (line {number}: {why}). Expected a time, a station, a text and a status on each; \
         try `gridtail doctor`"
    )
}

fn chunk_lines(engine: &Engine) -> usize {
    if engine.following.is_on() { LINES_WHILE_FOLLOWING } else { BLOCK_LINES }
}

/// Reports progress as bytes are read, and so stops when the job is cancelled.
struct Metered<'a, 'b, R> {
    file: R,
    meter: &'a mut Meter<'b>,
    done: &'a mut u64,
    total: u64,
}

impl<R: Read> Read for Metered<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        *self.done += count as u64;
        self.meter.report("", *self.done, self.total).map_err(io::Error::other)?;
        Ok(count)
    }
}
