//! The logs that a command is given, and reading them without the engine.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use encoding_rs::Encoding;
use tempfile::NamedTempFile;

use super::{Context, input};
use crate::alarm::{Parser, Unread, Zone, each_log};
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

impl Log {
    /// Gives each of its files, and each member of an archive, to be read with [`Member::read`].
    pub fn each_member(&self, mut take: impl FnMut(Member) -> Result<()>) -> Result<()> {
        let (guess, encoding) = (&mut EncodingGuess::default(), self.source.encoding);
        for path in &self.files {
            let cannot = || format!("cannot read {}", path.display());
            let mut file = File::open(self.copy.as_ref().map_or(&**path, NamedTempFile::path)).with_context(cannot)?;
            each_log(path, &mut file, &mut |path, file| take(Member { path, file, encoding, guess }))
                .with_context(cannot)?;
        }
        Ok(())
    }
}

pub struct Member<'a> {
    pub path: &'a Path,
    file: &'a mut dyn Read,
    encoding: Option<&'static Encoding>,
    guess: &'a mut EncodingGuess,
}

impl Member<'_> {
    /// As [`Parser::read`] does.
    pub fn read(
        self,
        parser: &mut Parser,
        after_line: impl FnMut(&mut Parser, &mut Vec<Unread>) -> Result<()>,
    ) -> Result<&'static Encoding> {
        parser.read(self.file, self.encoding, self.guess, after_line)
    }
}
