//! Imports alarm logs that a client streams. One thread reads while another stores and groups.

use std::io::{self, Read};
use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Result, anyhow, ensure};
use crossbeam_channel::{Sender, bounded};
use rustc_hash::FxHashMap;

use super::overlap::{Claims, Run, find_new};
use super::unread::{keep_unread, unread_row};
use crate::alarm::{Alarms, Parser, Purpose, Unread};
use crate::engine::api::{Imported, Reading, UnreadRow, Update};
use crate::engine::{Call, Engine, Meter, Progress};
use crate::store::{BLOCK_LINES, Draft};
use crate::tail::Serial;
use crate::text::{EncodingGuess, Lang, Phrases};

/// Storing a chunk holds the writer's lock, so chunks are small while live alarms may be waiting for it.
const LINES_WHILE_FOLLOWING: usize = 64 * 1024;
const MOST_UNREAD_AT_ONCE: usize = 2000;
/// A file that has shown no alarm after this many lines is not a log.
const MOST_BEFORE_FIRST_ALARM: usize = 10_000;
const MOST_UNREAD_SHOWN: usize = 10;
const MOST_CLAIMS: usize = 1 << 18;

struct Chunk {
    alarms: Alarms,
    /// Made by the reading thread in the hope that every line is new.
    draft: Option<Draft>,
    runs: Vec<Run>,
    unread: Vec<UnreadRow>,
}

/// Gathers lines into chunks for the storing thread.
struct Gather<'a> {
    engine: &'a Engine,
    phrases: &'a Phrases,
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
}

impl Gather<'_> {
    /// Says why, if the file is refused. What is read of it before an error is kept.
    fn read(&mut self, name: &str, read: impl FnOnce(&mut AfterLine) -> Result<()>) -> Result<()> {
        let (before, mut refusal) = (self.counted, None);
        read(&mut |parser, unread| {
            // Until the file shows an alarm, its unread lines wait, in case it is no log.
            if parser.count() == before {
                refusal = refusal.take().or_else(|| unread.first().map(|line| not_a_log(line, self.phrases)));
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
        refusal.map_or(Ok(()), |why| Err(anyhow!(why)))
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
        let draft = (!self.overlapping.load(Ordering::Relaxed)).then(|| Draft::of(&alarms)).transpose()?;
        self.full.send(Chunk { alarms, draft, runs, unread }).map_err(|_| anyhow!("storing has stopped"))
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

impl Engine {
    pub(in crate::engine) fn import_alarms(&self, call: &mut Call, reading: &Reading) -> Result<Imported> {
        self.store.folder().check_room()?;
        let (events, stored, read) = (self.event_counts()?.events, AtomicU64::new(0), AtomicU64::new(0));
        let overlapping = AtomicBool::new(false);
        let outcome = self.job(call, "job.import", |job| {
            let imported = std::thread::scope(|scope| {
                let (full, chunks) = bounded::<Chunk>(0);
                let storing = scope.spawn(|| {
                    let mut claims = FxHashMap::default();
                    chunks.into_iter().try_for_each(|chunk| {
                        let (lines, new) = (chunk.alarms.rows.len(), self.store_chunk(chunk, &mut claims)?);
                        read.fetch_add(lines as u64, Ordering::Relaxed);
                        stored.fetch_add(new as u64, Ordering::Relaxed);
                        overlapping.store(new < lines, Ordering::Relaxed);
                        Ok(())
                    })
                });
                let (imported, runs, counted, unread, spool) = Default::default();
                let (overlapping, most_lines) = (&overlapping, chunk_lines(self));
                let phrases = &Phrases::load(&self.assets, Lang::En)?;
                let gather = Gather {
                    engine: self,
                    phrases,
                    full,
                    overlapping,
                    imported,
                    runs,
                    counted,
                    unread,
                    most_lines,
                    spool,
                };
                let imported = self.read_files(job, reading, gather);
                storing.join().unwrap_or_else(|_| Err(anyhow!("storing stopped on an internal error"))).and(imported)
            });
            let saved = self.write_step(|batch| self.save_signals(batch));
            let imported = imported.and_then(|imported| saved.map(|()| imported))?;
            self.tidy()?;
            self.store.flush().map(|()| imported)
        });
        self.publish(Update::Stale);
        let (alarms, events) = (stored.into_inner(), self.event_counts()?.events.saturating_sub(events));
        Ok(Imported { alarms, known: read.into_inner() - alarms, events, ..outcome? })
    }

    fn read_files(&self, job: &mut Progress, reading: &Reading, mut gather: Gather) -> Result<Imported> {
        let encoding = reading.encoding.as_deref().map(crate::text::encoding_named).transpose()?;
        let mut parser = Parser::meant_for(Purpose::Storing, self.lexicon()?, &reading.format)?;
        let (mut guess, mut done, mut folder) = (EncodingGuess::default(), 0, None);
        while let Some(file) = job.call.next_file()? {
            let (name, total) = (file.name.clone(), file.total);
            // The tiny files of one folder share their evidence. A file that has enough of its own needs none.
            let parent = std::path::Path::new(&name).parent().map(ToOwned::to_owned);
            if std::mem::replace(&mut folder, parent) != folder || !file.in_folder || file.size > 4096 {
                guess = EncodingGuess::default();
            }
            gather.imported.files += 1;
            let before = gather.counted;
            let file = Metered { file, meter: &mut job.meter, done: &mut done, total };
            let read = gather.read(&name, |after_line| parser.read(file, encoding, &mut guess, after_line).map(drop));
            gather.end_file(&name, before, &parser);
            job.report("", done, total)?;
            if let Err(error) = read {
                // If it is storing that failed, so does this.
                gather.hand_over(&mut parser)?;
                gather.imported.refused.push(format!("{name}: {error:#}"));
            } else if parser.has_gathered(gather.most_lines) {
                gather.hand_over(&mut parser)?;
            }
        }
        gather.hand_over(&mut parser)?;
        Ok(gather.imported)
    }

    /// Gives how many of its lines were new.
    fn store_chunk(&self, chunk: Chunk, claims: &mut FxHashMap<u64, Claims>) -> Result<usize> {
        let Chunk { mut alarms, draft, runs, unread } = chunk;
        let block = self.write_step(|batch| {
            // Blocks hold runs of ids, so the lines before these go first.
            self.store.seal()?;
            *batch = self.batch()?;
            unread.iter().try_for_each(|row| keep_unread(row, true, batch))?;
            let mut is_new = find_new(&batch.lines(), &alarms, &runs, claims)?.into_iter();
            alarms.rows.retain(|_| is_new.next() == Some(true));
            let draft = draft.filter(|draft| draft.count() == alarms.rows.len() as u64);
            let draft = draft.map_or_else(|| Draft::of(&alarms), Ok)?;
            (draft.count() > 0).then(|| self.store.add_as_block(batch, draft)).transpose()
        })?;
        claims.retain(|file, _| runs.last().is_none_or(|last| *file == last.file));
        claims.values_mut().for_each(|claims| claims.keep_latest(MOST_CLAIMS));
        if let Some(block) = block {
            // Left ungrouped, its events would be missing until the engine next starts.
            self.or_break(self.group_new_block(&block, &alarms))?;
        }
        Ok(alarms.rows.len())
    }
}
