//! The logs that a command is given, and reading them without the engine.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use encoding_rs::Encoding;
use tempfile::NamedTempFile;

use super::{Context, input};
use crate::alarm::{Format, Lexicon, Parser, Purpose, Unread, Zone};
use crate::tail::Source;
use crate::text::{EncodingGuess, encoding_named};

/// The logs, and what a file cannot say of itself. Each option outranks the config's source for that file.
#[derive(clap::Args)]
#[group(id = "logs")]
pub struct Args {
    /// Logs, or folders of them; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Their encoding, such as gbk [default: a guess]
    #[arg(long, value_parser = encoding_named)]
    encoding: Option<&'static Encoding>,
    /// The zone of times that name none [default: this machine's]
    #[arg(long, allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// Whether 05/03/2024 is in March
    #[arg(long, value_name = "true|false")]
    day_first: Option<bool>,
}

impl Args {
    pub fn source_for(&self, path: &Path, context: &Context) -> Source {
        let source = context.config.source_for(path);
        Source {
            encoding: self.encoding.or(source.encoding),
            zone: self.zone.unwrap_or(source.zone),
            day_first: self.day_first.or(source.day_first),
            ..source
        }
    }

    /// Each argument as a log that can be read more than once.
    pub fn open(&self, context: &Context) -> Result<Vec<Log>> {
        let open = |path: &PathBuf| {
            let is_stream = input::is_stdin(path) || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
            let mut copy = is_stream.then(NamedTempFile::new).transpose()?;
            if let Some(copy) = &mut copy {
                std::io::copy(&mut input::open(path)?, copy).context("cannot keep a copy of the input")?;
            }
            Ok(Log { files: input::files(std::slice::from_ref(path))?, source: self.source_for(path, context), copy })
        };
        self.files.iter().map(open).collect()
    }
}

/// A file, or the files of a folder.
pub struct Log {
    pub files: Vec<PathBuf>,
    pub source: Source,
    copy: Option<NamedTempFile>,
}

/// Reads one log after another. What it has learnt of their points carries over.
pub struct LogReader {
    pub parser: Parser,
    guess: EncodingGuess,
}

impl LogReader {
    pub fn new(purpose: Purpose, lexicon: &Arc<Lexicon>, format: &Format) -> Result<Self> {
        Ok(Self { parser: Parser::meant_for(purpose, lexicon.clone(), format)?, guess: EncodingGuess::default() })
    }

    /// One of the log's files, as [`Parser::read`] reads it.
    pub fn read(
        &mut self,
        log: &Log,
        path: &Path,
        after_line: impl FnMut(&mut Parser, &mut Vec<Unread>) -> Result<()>,
    ) -> Result<&'static Encoding> {
        if log.files.first().is_some_and(|first| first == path) {
            self.guess = EncodingGuess::default();
        }
        let cannot = || format!("cannot read {}", path.display());
        let file = File::open(log.copy.as_ref().map_or(path, NamedTempFile::path)).with_context(cannot)?;
        self.parser.read(file, log.source.encoding, &mut self.guess, after_line).with_context(cannot)
    }
}
