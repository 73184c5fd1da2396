//! `gridtail import alarms`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Context, output};
use crate::alarm::Zone;
use crate::engine::api::{Imported, Reading, Reply, Request};

const MOST_REFUSALS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Logs, or folders of them; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Their encoding, such as gbk [default: the configured source's, or else a guess]
    #[arg(long)]
    encoding: Option<String>,
    /// The zone of times that name none [default: the configured source's, or else this machine's]
    #[arg(long)]
    zone: Option<Zone>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let reading = |path: &PathBuf| {
        let source = context.config.source_for(path);
        let mut format = source.format();
        format.zone = args.zone.unwrap_or(format.zone);
        Reading {
            format,
            encoding: args.encoding.clone().or(source.encoding.map(|encoding| encoding.name().to_owned())),
        }
    };
    let mut all = Imported::default();
    for files in args.files.chunk_by(|a, b| reading(a) == reading(b)) {
        match context.run_job(Request::ImportAlarms(reading(&files[0])), files, &mut std::io::sink())? {
            Reply::Imported(imported) => all.add(imported),
            other => return Err(other.unexpected()),
        }
    }
    all.unread.iter().for_each(output::warn);
    let Imported { alarms, known, unparsed, events, .. } = &all;
    let counts: [(&str, &dyn std::fmt::Display); 4] =
        [("alarms", alarms), ("known", known), ("unparsed", unparsed), ("events", events)];
    let (mut out, phrases) = (context.output(), context.phrases()?);
    out.row(&all, || phrases.fill("import.alarms", &counts))?;
    out.finish()?;
    all.refused.iter().take(MOST_REFUSALS_SHOWN).for_each(output::warn);
    ensure!(
        all.refused.is_empty(),
        phrases.fill("import.refused", &[("count", &all.refused.len()), ("files", &all.files)])
    );
    Ok(())
}
