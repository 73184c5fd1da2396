//! `gridtail search`

use anyhow::Result;
use serde::Serialize;

use super::Context;
use super::filter::Filter;
use super::session::each_piece;
use crate::alarm::Level;
use crate::engine::api::{Found, Reply, Request};
use crate::text::harmless;

#[derive(clap::Args)]
pub struct Args {
    /// Words that must all be in a line, in any spelling. With none, every line matches
    text: Vec<String>,
    /// Also print this many of the station's lines before and after each match
    #[arg(short = 'C', long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1000))]
    context: u16,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Serialize)]
struct LineJson<'a> {
    time: Option<String>,
    station: &'a str,
    text: &'a str,
    status: &'a str,
    level: Level,
    /// False for a line of context.
    matched: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (client, mut out) = (context.client()?, context.output());
    let query = args.filter.query(Some(args.text.join(" ")), &client, context)?;
    each_piece(&client, Request::Search { query, context: args.context.into() }, |piece| {
        let Reply::Alarms(found) = &piece else { return Err(piece.unexpected()) };
        found.iter().try_for_each(|&Found { ref alarm, matched }| {
            let (station, text, status) = (&alarm.station, &alarm.text, &alarm.status);
            out.row(
                &LineJson { time: alarm.time.rfc3339(), station, text, status, level: alarm.level, matched },
                || {
                    let mark = if args.context == 0 {
                        ""
                    } else if matched {
                        "> "
                    } else {
                        "  "
                    };
                    harmless(&format!("{mark}{} {station} {text} {status}", alarm.time.local().format("%F %T%.3f")))
                        .into_owned()
                },
            )
        })
    })?;
    out.finish()
}
