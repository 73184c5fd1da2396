//! `gridtail export`

use anyhow::Result;

use super::{Context, export_events, export_graph, learning};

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
    /// Print the sample library as JSON Lines, for `import labels` at another site
    Labels,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.what {
        What::Labels => learning::export(context),
        What::Events(args) => export_events::run(args, context),
        What::Graph(args) => export_graph::run(args, context),
    }
}
