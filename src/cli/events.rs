//! `gridtail events`

use anyhow::Result;

use super::Context;
use super::filter::Filter;
use super::session::each_piece;
use crate::engine::Client;
use crate::engine::api::{Deed, EventRow, Query, Reply, Request};
use crate::text::{Phrases, harmless};

#[derive(clap::Args)]
pub struct Args {
    /// Only events with a line that has all these words
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    filter: Filter,
}

impl Args {
    pub fn query(self, client: &Client, context: &Context) -> Result<Query> {
        self.filter.query(self.text, client, context)
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (client, mut out) = (context.client()?, context.output());
    let query = args.query(&client, context)?;
    let request = if context.json { Request::EventsJson(query) } else { Request::Events(query) };
    each_piece(&client, request, |piece| match piece {
        Reply::EventsJson(events) => events.iter().try_for_each(|(_, json)| out.json_text(json)),
        Reply::Events(rows) => rows.iter().try_for_each(|row| out.line(describe(row, context.phrases()?))),
        other => Err(other.unexpected()),
    })?;
    out.finish()
}

pub fn describe(row: &EventRow, phrases: &Phrases) -> String {
    let EventRow { id, station, equipment, verdict, handling, .. } = row;
    let time = row.time.local().format("%F %T%.3f");
    let mut parts = vec![format!("{id}  {time}  {station} {equipment}  {}", verdict.kind.name(phrases))];
    if handling.labels.is_empty() {
        parts.push(format!("{:.0}%", verdict.confidence * 100.0));
    }
    parts.extend(handling.labels.iter().map(|label| format!("[{}: {}]", label.stamp.who, label.kind)));
    let marks = [
        (row.provisional, "events.provisional"),
        (handling.in_conflict(), "events.conflict"),
        (handling.flag.is_some(), Deed::Flagged(handling.flag).phrase()),
    ];
    parts.extend(marks.iter().filter(|(shown, _)| *shown).map(|(_, key)| phrases.get(key).to_owned()));
    parts.extend((row.chatter > 0).then(|| format!("×{}", row.chatter)));
    harmless(&parts.join("  ")).into_owned()
}
