//! `gridtail import`

use anyhow::Result;

use super::{Context, import_alarms, import_grid, import_plans, import_text, learning};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Store and classify alarm logs. Lines that are stored already are passed over
    Alarms(import_alarms::Args),
    /// Store switching orders, outage plans and fault records, linked to the grid's equipment
    Text(import_text::Args),
    /// Add the site's own handling plans and signal guidance. A file replaces its earlier edition
    Plans(import_plans::Args),
    /// Load a grid model, and say what could not be connected
    Grid(import_grid::Args),
    /// Add to the sample library: exported labels, or the events on which a dispatch log and the rules agree
    Labels(learning::Import),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.what {
        What::Labels(args) => learning::import(args, context),
        What::Alarms(args) => import_alarms::run(args, context),
        What::Text(args) => import_text::run(args, context),
        What::Plans(args) => import_plans::run(args, context),
        What::Grid(args) => import_grid::run(args, context),
    }
}
