//! Imports alarm logs that a client streams. One thread reads while another stores and groups.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, anyhow, ensure};
use crossbeam_channel::{Sender, bounded};
use rustc_hash::FxHashMap;

use super::overlap::{Claims, Run, drop_known};
use super::unread::{keep_unread, unread_row};
use crate::alarm::{self, Alarm, FileState, Line, Parser};
use crate::engine::api::{Imported, Reading, UnreadRow, Update};
use crate::engine::{Call, Engine, Meter, Progress};
use crate::store::BLOCK_LINES;
use crate::text::EncodingGuess;

/// Storing a chunk holds the writer's lock, so chunks are small while live alarms may be waiting for it.
const LINES_WHILE_FOLLOWING: usize = BLOCK_LINES / 8;
const CHUNK_BYTES: usize = 16 << 20;
/// A file that has shown no alarm after this many lines is not a log.
const MOST_BEFORE_FIRST_ALARM: usize = 10_000;
const MOST_UNREAD_SHOWN: usize = 10;
const MOST_CLAIMS: usize = 1 << 18;

#[derive(Default)]
struct Chunk {
    runs: Vec<Run>,
    unread: Vec<UnreadRow>,
    lines: usize,
    bytes: usize,
}

/// Gathers lines into chunks for the storing thread.
struct Gather<'a> {
    engine: &'a Engine,
    full: Sender<Chunk>,
    chunk: Chunk,
    imported: Imported,
    /// The file in hand has had an alarm. Until then its unread lines are held, in case it is refused.
    is_log: bool,
    unread: Vec<UnreadRow>,
    most_lines: usize,
}

impl Gather<'_> {
    fn take(&mut self, name: &str, line: Line) {
        let alarm = match line {
            Line::Alarm(alarm) => alarm,
            Line::Unread(unread) => return self.unread.push(unread_row(name, &unread)),
        };
        self.is_log = true;
        self.chunk.lines += 1;
        self.chunk.bytes += alarm.point.text.len();
        match self.chunk.runs.last_mut().filter(|run| run.file == self.imported.files) {
            Some(run) => run.alarms.push(alarm),
            None => self.chunk.runs.push(Run { file: self.imported.files, alarms: vec![alarm], overlaps: true }),
        }
    }

    fn after_line(&mut self) -> Result<()> {
        ensure!(self.is_log || self.unread.len() < MOST_BEFORE_FIRST_ALARM, self.refusal());
        if self.is_log && !self.unread.is_empty() {
            let room = MOST_UNREAD_SHOWN - self.imported.unread.len();
            self.imported.unread.extend(self.unread.iter().take(room).cloned());
            self.imported.unparsed += self.unread.len() as u64;
            self.chunk.bytes += self.unread.iter().map(|row| row.text.len() + 1024).sum::<usize>();
            self.chunk.unread.append(&mut self.unread);
        }
        if self.chunk.lines >= self.most_lines || self.chunk.bytes >= CHUNK_BYTES { self.hand_over() } else { Ok(()) }
    }

    fn refusal(&self) -> String {
        let first = self.unread.first().map(|row| format!(" (line {}: {})", row.number, row.why)).unwrap_or_default();
        format!(
            "no line is an alarm{first}. Expected a time, a station, a text and a status on each; try `gridtail doctor`"
        )
    }

    fn hand_over(&mut self) -> Result<()> {
        self.most_lines = chunk_lines(self.engine);
        self.full.send(std::mem::take(&mut self.chunk)).map_err(|_| anyhow!("storing has stopped"))
    }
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
        let outcome = self.job(call, "job.import", |job| {
            let imported = std::thread::scope(|scope| {
                let (full, chunks) = bounded::<Chunk>(0);
                let storing = scope.spawn(|| {
                    let mut claims = FxHashMap::default();
                    chunks.into_iter().try_for_each(|chunk| {
                        read.fetch_add(chunk.lines as u64, Ordering::Relaxed);
                        stored.fetch_add(self.store_chunk(chunk, &mut claims)? as u64, Ordering::Relaxed);
                        Ok(())
                    })
                });
                let imported = self.read_files(job, reading, full);
                storing.join().unwrap_or_else(|_| Err(anyhow!("storing stopped on an internal error"))).and(imported)
            })?;
            self.tidy()?;
            self.store.flush().map(|()| imported)
        });
        self.publish(Update::Stale);
        let (alarms, events) = (stored.into_inner(), self.event_counts()?.events.saturating_sub(events));
        Ok(Imported { alarms, known: read.into_inner() - alarms, events, ..outcome? })
    }

    fn read_files(&self, job: &mut Progress, reading: &Reading, full: Sender<Chunk>) -> Result<Imported> {
        let named = |name: &String| crate::text::encoding_named(name);
        let encoding = reading.encoding.as_ref().map(named).transpose()?;
        let (mut parser, mut guess) = (Parser::new(self.lexicon()?, &reading.format)?, EncodingGuess::default());
        let (chunk, imported, most_lines) = (Chunk::default(), Imported::default(), chunk_lines(self));
        let mut gather = Gather { engine: self, full, chunk, imported, is_log: false, unread: Vec::new(), most_lines };
        let (mut done, mut folder) = (0, None);
        while let Some(file) = job.call.next_file()? {
            let (name, total) = (file.name.clone(), file.total);
            // The tiny files of one folder share their evidence. A file that has enough of its own needs none.
            let parent = std::path::Path::new(&name).parent().map(ToOwned::to_owned);
            if std::mem::replace(&mut folder, parent) != folder || !file.in_folder || file.size > 4096 {
                guess = EncodingGuess::default();
            }
            (gather.is_log, gather.imported.files) = (false, gather.imported.files + 1);
            parser.begin(FileState::default());
            let file = Metered { file, meter: &mut job.meter, done: &mut done, total };
            let read = alarm::lines(file, encoding, &mut guess, |number, line| {
                parser.push(number, line, &mut |line| gather.take(&name, line));
                gather.after_line()
            });
            parser.finish(&mut |line| gather.take(&name, line));
            let read = read.and_then(|_| gather.after_line()).and_then(|()| {
                ensure!(gather.unread.is_empty(), gather.refusal());
                Ok(())
            });
            job.report("", done, total)?;
            if let Err(error) = read {
                // If it is storing that failed, so does this.
                gather.hand_over()?;
                gather.imported.refused.push(format!("{name}: {error:#}"));
                gather.unread.clear();
            }
        }
        gather.hand_over()?;
        Ok(gather.imported)
    }

    /// Gives how many of its lines were new.
    fn store_chunk(&self, Chunk { mut runs, unread, .. }: Chunk, claims: &mut FxHashMap<u64, Claims>) -> Result<usize> {
        let last_file = runs.last().map(|run| run.file);
        let (alarms, block) = self.write_step(|batch| {
            // Blocks hold runs of ids, so the lines before these go first.
            self.store.seal()?;
            *batch = self.batch()?;
            unread.iter().try_for_each(|row| keep_unread(row, true, batch))?;
            drop_known(&batch.lines(), &mut runs, claims)?;
            let alarms: Vec<Alarm> = runs.into_iter().flat_map(|run| run.alarms).collect();
            let block = (!alarms.is_empty()).then(|| self.store.add_as_block(batch, &alarms)).transpose()?;
            Ok((alarms, block))
        })?;
        claims.retain(|file, _| last_file.is_none_or(|last| *file == last));
        claims.values_mut().for_each(|claims| claims.keep_latest(MOST_CLAIMS));
        let count = alarms.len();
        if let Some(block) = block {
            // Left ungrouped, its events would be missing until the engine next starts.
            self.or_break(self.group_new_block(&block, alarms))?;
        }
        Ok(count)
    }
}
