//! `gridtail export graph`

use anyhow::Result;

use super::Context;
use crate::engine::api::{GraphRequest, Request};
use crate::graph::export::Format;

#[derive(clap::Args)]
pub struct Args {
    /// GraphML, a Cypher script for Neo4j, or JSON Lines [default: graphml, or json with --json]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let format = args.format.unwrap_or(if context.json { Format::Json } else { Format::Graphml });
    anyhow::ensure!(format == Format::Json || !context.json, "--json does not go with another --format");
    let mut out = context.output();
    context.run_job(Request::Graph(GraphRequest::Export(format, context.lang)), &[], &mut out)?;
    out.finish()
}
