//! `gridtail export`

use anyhow::Result;

use super::{Context, export_events, export_graph};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print stored events as CSV for a spreadsheet
    Events(export_events::Args),
    /// Print the knowledge graph as GraphML or Cypher
    Graph(export_graph::Args),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.what {
        What::Events(args) => export_events::run(args, context),
        What::Graph(args) => export_graph::run(args, context),
    }
}
