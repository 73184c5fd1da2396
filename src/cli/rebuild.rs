//! `gridtail rebuild`

use anyhow::Result;

use super::session::ProgressLine;
use super::{Context, status};
use crate::engine::rebuild;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let (mut out, phrases, mut line) = (context.output(), context.phrases()?, ProgressLine::default());
    let rebuilt = rebuild(&context.setup(), &mut |done, total| {
        line.show(phrases.get("job.regroup"), done, total);
        Ok(())
    })?;
    drop(line);
    out.row(&rebuilt, || {
        let mut lines = vec![status::describe(&rebuilt.status, phrases)];
        lines.push(phrases.fill("store.set-aside", &[("folder", &rebuilt.set_aside.display())]));
        lines.extend(
            rebuilt.damaged_blocks.iter().map(|file| phrases.fill("rebuild.block", &[("file", &file.display())])),
        );
        lines
            .extend((rebuilt.lost_lines > 0).then(|| phrases.fill("rebuild.lines", &[("count", &rebuilt.lost_lines)])));
        lines.extend(rebuilt.lost_acts.iter().map(|why| phrases.fill("rebuild.act", &[("why", why)])));
        lines.extend(rebuilt.lost_records.iter().map(|why| phrases.fill("rebuild.record", &[("why", why)])));
        lines.join("\n")
    })?;
    out.finish()
}
