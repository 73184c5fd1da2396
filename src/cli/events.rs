//! `gridtail events`

use anyhow::Result;

use super::Context;
use super::filter::Filter;
use super::session::each_piece;
use crate::alarm::Time;
use crate::classify::{DecidedBy, Verdict};
use crate::engine::Client;
use crate::engine::api::{Deed, EventRow, Query, Reply, Request};
use crate::event::EventId;
use crate::text::{Phrases, harmless, percent};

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
    let EventRow { id, time, station, equipment, verdict, chatter, handling, .. } = row;
    let marks = [
        (row.provisional, "events.provisional"),
        (handling.in_conflict(), "events.conflict"),
        (handling.flag.is_some(), Deed::Flagged(handling.flag).phrase()),
    ];
    let labels = handling.labels.iter().map(|label| format!("[{}: {}]", label.stamp.who, label.kind));
    let marks = marks.iter().filter(|(shown, _)| *shown).map(|(_, key)| phrases.get(key).to_owned());
    line(*id, *time, [station, equipment], verdict, *chatter, phrases, labels.chain(marks))
}

/// An event as `events` and `classify` print it, and then what people did about it.
pub fn line(
    id: EventId,
    time: Time,
    [station, equipment]: [&str; 2],
    verdict: &Verdict,
    chatter: u32,
    phrases: &Phrases,
    marks: impl Iterator<Item = String>,
) -> String {
    let mut parts = vec![id.to_string()];
    parts.extend(time.is_known().then(|| time.local().format("%F %T%.3f").to_string()));
    parts.extend([format!("{station} {equipment}"), verdict.kind.name(phrases).to_owned()]);
    parts.extend((verdict.decided_by != DecidedBy::Operator).then(|| percent(verdict.confidence)));
    parts.extend((chatter > 0).then(|| format!("×{chatter}")));
    parts.extend(marks);
    harmless(&parts.join("  ")).into_owned()
}
