//! `gridtail import grid`

use std::path::PathBuf;

use anyhow::Result;

use super::{Context, output};
use crate::engine::api::{GraphReply, GraphRequest, Reply, Request};
use crate::graph::model::Applied;

const MOST_PROBLEMS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Tables (CSV or xlsx), or CGMES files, folders or zip archives; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let reply = context.run_job(Request::Graph(GraphRequest::Import), &args.files, &mut std::io::sink())?;
    let Reply::Graph(GraphReply::Imported(applied)) = &reply else { return Err(reply.unexpected()) };
    let Applied { stations, equipment, buses, added, changed, removed, linked, problems } = applied;
    let (mut out, phrases) = (context.output(), context.phrases()?);
    for problem in problems.iter().take(MOST_PROBLEMS_SHOWN) {
        let why = phrases.fill(&format!("grid.problem.{}", problem.problem), &[("name", &problem.equipment)]);
        output::warn(format!("{}: {why}", problem.place));
    }
    if problems.len() > MOST_PROBLEMS_SHOWN {
        output::warn(phrases.fill("grid.problems", &[("count", &(problems.len() - MOST_PROBLEMS_SHOWN))]));
    }
    let counts: [(&str, &dyn std::fmt::Display); 7] = [
        ("stations", stations),
        ("equipment", equipment),
        ("buses", buses),
        ("added", added),
        ("changed", changed),
        ("removed", removed),
        ("linked", linked),
    ];
    out.row(applied, || phrases.fill("grid.imported", &counts))?;
    out.finish()
}
