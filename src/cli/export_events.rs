//! `gridtail export events`

use std::io::Write;

use anyhow::Result;

use super::Context;
use super::session::each_piece;
use crate::engine::api::{Deed, EventRow, Reply, Request};
use crate::text::table::inert;
use crate::text::{Phrases, harmless};

pub use super::events::Args;

const HEADER: [&str; 14] = [
    "id",
    "time",
    "zone",
    "station",
    "equipment",
    "breakers",
    "type",
    "type_name",
    "confidence",
    "decided_by",
    "fault",
    "flag",
    "labelled_by",
    "notes",
];

pub fn run(args: Args, context: &Context) -> Result<()> {
    if context.json {
        return super::events::run(args, context);
    }
    let (client, phrases, mut out) = (context.client()?, context.phrases()?, context.output());
    let query = args.query(&client, context)?;
    // Without it, Excel reads UTF-8 as the system's code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    csv.write_record(HEADER)?;
    each_piece(&client, Request::Events(query), |piece| {
        let Reply::Events(rows) = &piece else { return Err(piece.unexpected()) };
        rows.iter().try_for_each(|row| {
            Ok(csv.write_record(cells(row, phrases).map(|cell| inert(&harmless(&cell)).into_owned()))?)
        })
    })?;
    Ok(csv.flush()?)
}

fn cells(row: &EventRow, phrases: &Phrases) -> [String; HEADER.len()] {
    let (verdict, handling, time) = (&row.verdict, &row.handling, row.time.local());
    [
        row.id.to_string(),
        time.format("%F %T%.3f").to_string(),
        time.format("UTC%:z").to_string(),
        row.station.clone(),
        row.equipment.clone(),
        row.breakers.join(" "),
        verdict.kind.to_string(),
        verdict.kind.name(phrases).to_owned(),
        format!("{:.3}", verdict.confidence),
        format!("{:?}", verdict.decided_by).to_lowercase(),
        row.is_fault().to_string(),
        handling.flag.map(|flag| phrases.get(Deed::Flagged(Some(flag)).phrase()).to_owned()).unwrap_or_default(),
        handling.labels.iter().map(|label| label.stamp.who.to_string()).collect::<Vec<_>>().join("; "),
        handling.trail.iter().filter_map(|note| note.text.as_deref()).collect::<Vec<_>>().join("; "),
    ]
}
