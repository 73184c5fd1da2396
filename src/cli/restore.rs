//! `gridtail restore`

use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Result;

use super::{Context, input, output, status};
use crate::engine::restore;

#[derive(clap::Args)]
pub struct Args {
    /// An archive from `gridtail backup`; `-` is standard input
    file: PathBuf,
    /// Set aside the store that the data folder holds. Nothing is deleted
    #[arg(long)]
    replace: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (status, aside) = restore(&context.setup(), BufReader::new(input::open(&args.file)?), args.replace)?;
    let (mut out, phrases) = (context.output(), context.phrases()?);
    if let Some(aside) = aside {
        output::warn(phrases.fill("store.set-aside", &[("folder", &aside.display())]));
    }
    out.row(&status, || status::describe(&status, phrases))?;
    out.finish()
}
