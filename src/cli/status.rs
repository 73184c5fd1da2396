//! `gridtail status`

use anyhow::Result;

use super::{Context, output};
use crate::engine::api::{Reply, Request, Status};
use crate::tail::SourceState;
use crate::text::Phrases;

#[derive(clap::Args)]
pub struct Args {
    /// List the latest N lines that could not be read, instead
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "20")]
    unparsed: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (mut out, phrases) = (context.output(), context.phrases()?);
    match context.client()?.call(args.unparsed.map_or(Request::Status, |limit| Request::Unread { limit }))? {
        Reply::Status(status) if context.json => out.json(&status)?,
        Reply::Status(status) => out.line(describe(&status, phrases))?,
        Reply::Unread(rows) => rows.iter().rev().try_for_each(|row| out.row(row, || row.describe(phrases)))?,
        other => return Err(other.unexpected()),
    }
    out.finish()
}

pub fn describe(status: &Status, phrases: &Phrases) -> String {
    let counts = [
        ("status.alarms", status.alarms),
        ("status.unparsed", status.unparsed),
        ("status.events", status.events),
        ("status.labels", status.labels),
        ("status.unacknowledged", status.unacknowledged),
        ("status.conflicts", status.conflicts),
        ("status.consoles", status.consoles as u64),
    ];
    let rows =
        counts.map(|(key, count)| (key, count.to_string())).into_iter().chain([("status.model", status.model.clone())]);
    let source =
        |(path, state): &(String, SourceState)| ("status.source", format!("{path}: {}", state.describe(phrases)));
    let rows = rows.chain(status.sources.iter().map(source));
    let rows = rows.chain(status.trouble.clone().map(|trouble| ("status.trouble", trouble)));
    output::columns(&rows.map(|(key, value)| vec![phrases.get(key).to_owned(), value]).collect::<Vec<_>>()).join("\n")
}
