//! `gridtail import text`

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;

use super::{Context, output};
use crate::alarm::Zone;
use crate::engine::api::{Reply, Request, TextImported};

const MOST_WARNINGS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Text, CSV, xlsx or docx files, or folders of them; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The zone of their times [default: the first configured source's, or else this machine's]
    #[arg(long, allow_hyphen_values = true)]
    zone: Option<Zone>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let request = Request::ImportText(args.zone.unwrap_or(context.config.zone()));
    let imported = match context.run_job(request, &args.files, &mut std::io::sink())? {
        Reply::TextImported(imported) => imported,
        other => return Err(other.unexpected()),
    };
    let TextImported { orders, outages, faults, notes, known, passed_over, unread_times, doubts } = &imported;
    let (mut out, phrases) = (context.output(), context.phrases()?);
    for (place, time) in unread_times.iter().take(MOST_WARNINGS) {
        output::warn(phrases.fill("import.text-undated", &[("place", place), ("time", time)]));
    }
    let counts: [(&str, &dyn Display); 6] = [
        ("orders", orders),
        ("outages", outages),
        ("faults", faults),
        ("notes", notes),
        ("known", known),
        ("passed", passed_over),
    ];
    out.row(&imported, || phrases.fill("import.text", &counts))?;
    out.finish()?;
    if !doubts.is_empty() {
        output::warn(phrases.fill("import.text-doubts", &[("count", &doubts.len())]));
    }
    Ok(())
}
