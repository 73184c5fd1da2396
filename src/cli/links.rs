//! `gridtail links`: review the names in dispatch text that could not be linked for certain.

use anyhow::Result;

use super::Context;
use crate::engine::api::{Doubt, Reply, Request};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("answer").requires("name"))]
pub struct Args {
    /// A doubtful name to settle, as the list shows it
    #[arg(requires = "answer")]
    name: Option<String>,
    /// What it means, with its station, such as "城东变 10kV滨河线"
    #[arg(group = "answer")]
    meant: Option<String>,
    /// It means nothing that the graph has yet
    #[arg(long, group = "answer")]
    new: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let request = args.name.map_or(Request::Doubts, |name| Request::Settle { name, meant: args.meant });
    let doubts = match context.client()?.call(request)? {
        Reply::Doubts(doubts) => doubts,
        other => return Err(other.unexpected()),
    };
    let (mut out, phrases) = (context.output(), context.phrases()?);
    for doubt @ Doubt { name, choices, place, text } in &doubts {
        let key = if choices.is_empty() { "links.unplaced" } else { "links.doubt" };
        out.row(doubt, || {
            phrases.fill(key, &[("name", name), ("choices", &choices.join(" | ")), ("place", place), ("text", text)])
        })?;
    }
    if doubts.is_empty() && !context.json {
        out.line(phrases.get("links.none"))?;
    }
    out.finish()
}
