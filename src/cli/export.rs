//! `gridtail export`

use anyhow::Result;

use super::{Context, export_events};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print stored events as CSV for a spreadsheet
    Events(export_events::Args),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.what {
        What::Events(args) => export_events::run(args, context),
    }
}
