//! `gridtail import alarms`

use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use super::logs::Args;
use super::{Context, output};
use crate::engine::api::{Imported, Reading, Reply, Request};

const MOST_REFUSALS_SHOWN: usize = 10;

pub fn run(args: Args, context: &Context) -> Result<()> {
    let reading = |path: &PathBuf| {
        let source = args.source_for(path, context);
        Reading { format: source.format(), encoding: source.encoding.map(|encoding| encoding.name().to_owned()) }
    };
    let mut all = Imported::default();
    for files in args.files.chunk_by(|a, b| reading(a) == reading(b)) {
        match context.run_job(Request::ImportAlarms(reading(&files[0])), files, &mut std::io::sink())? {
            Reply::Imported(imported) => all.add(imported),
            other => return Err(other.unexpected()),
        }
    }
    let (mut out, phrases) = (context.output(), context.phrases()?);
    all.unread.iter().for_each(|line| output::warn(line.describe(phrases)));
    for (name, encoding) in all.not_understood.iter().take(MOST_REFUSALS_SHOWN) {
        output::warn(phrases.fill("unread.no-signal", &[("name", name), ("encoding", encoding)]));
    }
    let Imported { alarms, known, unparsed, events, .. } = &all;
    let counts: [(&str, &dyn std::fmt::Display); 4] =
        [("alarms", alarms), ("known", known), ("unparsed", unparsed), ("events", events)];
    out.row(&all, || phrases.fill("import.alarms", &counts))?;
    out.finish()?;
    all.refused.iter().take(MOST_REFUSALS_SHOWN).for_each(output::warn);
    ensure!(
        all.refused.is_empty(),
        phrases.fill("import.refused", &[("count", &all.refused.len()), ("files", &all.files)])
    );
    Ok(())
}
