//! `gridtail label`

use anyhow::{Context as _, Result};

use super::Context;
use super::events::describe;
use super::filter::event_type;
use crate::engine::api::{Handle, Query, Reply, Request};
use crate::event::EventId;

#[derive(clap::Args)]
pub struct Args {
    /// The event's id, as `gridtail events` prints it
    id: String,
    /// What it was, such as line-reclosed
    #[arg(value_name = "TYPE")]
    kind: String,
    /// A note to keep with the label
    #[arg(long)]
    note: Option<String>,
    /// Your name, to record beside the Unix user
    #[arg(long, value_name = "NAME", env = "GRIDTAIL_OPERATOR", hide_env_values = true)]
    operator: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let id: EventId =
        args.id.parse().ok().with_context(|| format!("there is no event {}; an id has 16 hex digits", args.id))?;
    let (client, mut out) = (context.client()?, context.output());
    if args.operator.is_some() {
        client.set_operator(args.operator);
    }
    let handle = Handle::Label(vec![id], event_type(&args.kind, &client, context)?);
    let reply = client.call(Request::Handle { handle, note: args.note })?;
    let Reply::Saved { events, .. } = &reply else { return Err(reply.unexpected()) };
    for row in events {
        if !context.json {
            out.line(describe(row, context.phrases()?))?;
            continue;
        }
        let (since, until) = (Some(row.time.millis), Some(row.time.millis + 1));
        if let Reply::EventsJson(found) =
            client.call(Request::EventsJson(Query { since, until, ..Query::default() }))?
        {
            found.iter().filter(|(cursor, _)| *cursor == row.cursor()).try_for_each(|(_, json)| out.json_text(json))?;
        }
    }
    out.finish()
}
