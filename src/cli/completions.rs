//! `gridtail completions`

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Context};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    // `generate` panics on a failed write, so it gets memory to write to.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gridtail", &mut script);
    let mut out = context.output();
    out.write_all(&script)?;
    out.finish()
}
