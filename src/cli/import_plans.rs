//! `gridtail import plans`

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::{Context, input};
use crate::engine::api::{Reply, Request};

#[derive(clap::Args)]
pub struct Args {
    /// Tables (CSV, xlsx) or written guides (text, docx), or folders of them; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    // A file replaces its earlier edition, so it must have one name from any folder.
    let whole = |path: PathBuf| match input::is_stdin(&path) {
        true => Ok(path),
        false => std::path::absolute(&path).with_context(|| format!("cannot read {}", path.display())),
    };
    let files = args.files.into_iter().map(whole).collect::<Result<Vec<_>>>()?;
    let imported = match context.run_job(Request::ImportPlans, &files, &mut std::io::sink())? {
        Reply::PlansImported(imported) => imported,
        other => return Err(other.unexpected()),
    };
    let key = if imported.changed { "import.plans" } else { "import.plans-known" };
    let (mut out, phrases) = (context.output(), context.phrases()?);
    out.row(&imported, || phrases.fill(key, &[("plans", &imported.plans), ("signals", &imported.signals)]))?;
    out.finish()
}
