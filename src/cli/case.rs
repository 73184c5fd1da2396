//! `gridtail case`

use anyhow::{Context as _, Result, ensure};

use super::Context;
use crate::engine::api::{GraphReply, GraphRequest, Reply, Request};
use crate::event::EventId;

#[derive(clap::Args)]
pub struct Args {
    /// The event's id, as `gridtail events` prints it
    id: EventId,
    /// Tick this step of the plan, counting from 1
    #[arg(long, value_name = "STEP")]
    tick: Vec<usize>,
    /// Close the case with this cause
    #[arg(long)]
    cause: Option<String>,
    /// Close the case with this handling
    #[arg(long)]
    handling: Option<String>,
}

pub fn run(Args { id: event, tick, cause, handling }: Args, context: &Context) -> Result<()> {
    let client = context.client()?;
    let push = || match client.call(Request::Graph(GraphRequest::Push(event, context.lang)))? {
        Reply::Graph(GraphReply::Push(push)) => push.with_context(|| format!("there is no event {event}")),
        other => Err(other.unexpected()),
    };
    let before = push()?;
    let steps: Vec<_> =
        before.sections.iter().flat_map(|section| &section.lines).filter_map(|line| line.step.clone()).collect();
    ensure!(tick.iter().all(|number| (1..=steps.len()).contains(number)), "the plan has steps 1 to {}", steps.len());
    let ticks = steps.into_iter().zip(1..).filter(|((_, done), number)| !done && tick.contains(number));
    let mut requests: Vec<_> = ticks.map(|((step, _), _)| GraphRequest::Tick { event, step, done: true }).collect();
    if cause.is_some() || handling.is_some() {
        let known = before.closing.clone().map(|closing| (closing.cause, closing.handling)).unwrap_or_default();
        requests.push(GraphRequest::Close {
            event,
            cause: cause.unwrap_or(known.0),
            handling: handling.unwrap_or(known.1),
        });
    }
    let changed = !requests.is_empty();
    requests.into_iter().try_for_each(|request| client.call(Request::Graph(request)).map(drop))?;
    let (push, mut out) = (if changed { push()? } else { before }, context.output());
    if context.json {
        out.row(&push, String::new)?;
        return out.finish();
    }
    push.summary.iter().try_for_each(|line| out.line(line))?;
    for section in &push.sections {
        out.line("").and(out.line(&section.title))?;
        section.texts().iter().try_for_each(|text| out.line(format!("  {text}")))?;
    }
    out.finish()
}
