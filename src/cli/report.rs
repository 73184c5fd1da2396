//! `gridtail report`

use anyhow::Result;

use super::Context;
use super::filter::Extent;
use crate::engine::api::{Query, Reply, Request, Topic};
use crate::event::EventId;

#[derive(clap::Args)]
pub struct Args {
    /// An event's id, as `events` prints it. Without one, the report is a shift handover, by default of the last 12 hours
    #[arg(conflicts_with_all = ["since", "until", "station"])]
    id: Option<EventId>,
    #[command(flatten)]
    extent: Extent,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let client = context.client()?;
    let Query { since, until, stations, .. } = args.extent.query(&client, context)?;
    let topic = args.id.map_or(Topic::Shift { since, until, stations }, Topic::Fault);
    let reply = client.call(Request::Report { topic, lang: context.lang })?;
    let Reply::Report(report) = &reply else { return Err(reply.unexpected()) };
    let mut out = context.output();
    out.row(report, || report.markdown())?;
    out.finish()
}
