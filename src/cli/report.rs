//! `gridtail report`

use anyhow::Result;

use super::Context;
use super::filter::{period, warn_of_unknown};
use crate::engine::api::{Reply, Request, Topic};
use crate::event::EventId;

#[derive(clap::Args)]
pub struct Args {
    /// An event's id, as `events` prints it. Without one, the report is a shift handover
    #[arg(conflicts_with_all = ["since", "until", "station"])]
    id: Option<EventId>,
    /// When the shift began: "2024-03-05 08:00", yesterday, 8h [default: 12 hours before its end]
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// When the shift ended [default: now, or the last line's time if that is over 12 hours ago]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only this station, in any spelling; may be repeated
    #[arg(long, value_name = "NAME")]
    station: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let client = context.client()?;
    let (since, until) = period(args.since, args.until, context)?;
    warn_of_unknown(&args.station, &client, context)?;
    let topic = args.id.map_or(Topic::Shift { since, until, stations: args.station }, Topic::Fault);
    let reply = client.call(Request::Report { topic, lang: context.lang })?;
    let Reply::Report(report) = &reply else { return Err(reply.unexpected()) };
    let mut out = context.output();
    out.row(report, || report.markdown())?;
    out.finish()
}
