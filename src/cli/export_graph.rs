//! `gridtail export graph`

use anyhow::Result;

use super::Context;
use crate::engine::api::{GraphRequest, Request};
use crate::graph::export::Format;

#[derive(clap::Args)]
pub struct Args {
    /// GraphML, or a Cypher script for Neo4j
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mut out = context.output();
    context.run_job(Request::Graph(GraphRequest::Export(args.format, context.lang)), &[], &mut out)?;
    out.finish()
}
