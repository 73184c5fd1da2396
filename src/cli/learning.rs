//! `gridtail train`, `review`, `teach`, `import labels` and `export labels`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use serde_json::json;

use super::Context;
use super::filter::event_type;
use super::output::{columns, warn};
use crate::alarm::Role;
use crate::engine::api::{Learn, Learned, Reply, Request};
use crate::event::EventId;

/// Of the dispatch log's rows that match no event.
const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Import {
    /// Labels from `export labels`, or a dispatch log as CSV or xlsx
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Review {
    /// List the wordings that gridtail does not know, and not the events
    #[arg(long, conflicts_with = "id")]
    wordings: bool,
    /// Settle the group of this event
    #[arg(requires = "kind")]
    id: Option<String>,
    /// The type of every event in that group
    #[arg(value_name = "TYPE")]
    kind: Option<String>,
}

#[derive(clap::Args)]
pub struct Teach {
    /// As `review --wordings` prints it, or the text of a line that has it
    wording: String,
    /// What it is. "unknown" takes a lesson back
    #[arg(ignore_case = true)]
    role: Role,
}

impl Context {
    pub(super) fn learn(&self, request: Learn, files: &[PathBuf]) -> Result<Learned> {
        match self.run_job(Request::Learn(request), files, &mut std::io::sink())? {
            Reply::Learned(learned) => Ok(*learned),
            reply => Err(reply.unexpected()),
        }
    }

    /// Waits for the stored events to follow, as no engine may stay to see to that.
    pub(super) fn change_meaning(&self, request: Learn) -> Result<()> {
        self.client()?.call(Request::Learn(request))?;
        self.run_job(Request::Learn(Learn::Reread), &[], &mut std::io::sink()).map(drop)
    }
}

/// A candidate that does not pass is an outcome, and no error.
pub fn train(context: &Context) -> Result<()> {
    let Learned::Trained(outcome) = context.learn(Learn::Train, &[])? else { return Err(Learned::unexpected()) };
    let (phrases, mut out, report) = (context.phrases()?, context.output(), &outcome.report);
    let fate = if report.trial.objections().is_empty() { "model.now-active" } else { "model.refused" };
    let fate = phrases.fill(fate, &[("version", &report.version), ("parent", &report.parent)]);
    out.row(&outcome.json(), || format!("{}\n{fate}", outcome.describe(phrases).join("\n")))?;
    out.finish()
}

pub fn import(args: Import, context: &Context) -> Result<()> {
    let Learned::Imported(imported) = context.learn(Learn::Import, &args.files)? else {
        return Err(Learned::unexpected());
    };
    let (phrases, mut out) = (context.phrases()?, context.output());
    imported
        .unmatched
        .iter()
        .take(MOST_NAMED)
        .for_each(|place| warn(phrases.fill("labels.unmatched", &[("place", place)])));
    if imported.disagreed > 0 {
        warn(phrases.fill("labels.disagreed", &[("count", &imported.disagreed)]));
    }
    let counts = [imported.samples, imported.known, imported.to_review, imported.unmatched.len()];
    let values: [(&str, &dyn std::fmt::Display); 4] =
        [("samples", &counts[0]), ("known", &counts[1]), ("review", &counts[2]), ("unmatched", &counts[3])];
    out.row(&imported, || phrases.fill("labels.imported", &values))?;
    out.finish()
}

pub fn export(context: &Context) -> Result<()> {
    let mut out = context.output();
    context.run_job(Request::Learn(Learn::Export), &[], &mut out)?;
    out.finish()
}

pub fn teach(Teach { wording, role }: Teach, context: &Context) -> Result<()> {
    context.change_meaning(Learn::Teach { wording, role })
}

pub fn review(args: Review, context: &Context) -> Result<()> {
    if let Some((id, kind)) = args.id.zip(args.kind) {
        return settle(&id, &kind, context);
    }
    let Learned::Review(review) = context.learn(Learn::Review, &[])? else { return Err(Learned::unexpected()) };
    let (phrases, mut out) = (context.phrases()?, context.output());
    let rows: Vec<_> = if args.wordings {
        let rows = review.wordings.iter().map(|known| {
            (
                json!(known),
                vec![
                    known.lines.to_string(),
                    known.wording.clone(),
                    known.role.name(phrases).to_owned(),
                    format!("{} {}", known.text, known.status),
                ],
            )
        });
        rows.collect()
    } else {
        let rows = review.groups.iter().map(|group| {
            let (row, reason) = (&group.example, group.reason.as_ref().map(|reason| reason.phrase()));
            let json = json!({
                "id": row.id.to_string(), "time": row.time.rfc3339(), "station": row.station, "equipment": row.equipment,
                "breakers": row.breakers, "type": row.verdict.kind, "model_type": row.verdict.model_type,
                "events": group.events, "reason": reason.and_then(|key| key.strip_prefix("reason.")),
                "unknown_wordings": group.unknown_wordings,
            });
            let (why, kind) = (reason.map_or("", |key| phrases.get(key)), row.verdict.kind.name(phrases));
            (json, [&row.id.to_string(), &group.events.to_string(), why, kind, &row.station, &row.equipment].map(str::to_owned).into())
        });
        rows.collect()
    };
    let (objects, cells): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    objects.iter().zip(columns(&cells)).try_for_each(|(object, line)| out.row(object, || line))?;
    out.finish()
}

fn settle(id: &str, kind: &str, context: &Context) -> Result<()> {
    let like: EventId = id.parse().ok().with_context(|| format!("there is no event {id}"))?;
    let (client, phrases, mut out) = (context.client()?, context.phrases()?, context.output());
    let kind = event_type(kind, &client, context)?;
    let Reply::Saved { events, .. } = client.call(Request::Learn(Learn::Settle { like, kind: kind.clone() }))? else {
        bail!(Learned::unexpected())
    };
    let done = || phrases.fill("done.settled", &[("count", &events.len()), ("type", &kind.name(phrases))]);
    out.row(&json!({"type": kind, "events": events.len()}), done)?;
    out.finish()
}
