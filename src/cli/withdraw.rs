//! `gridtail withdraw`: remove dispatch records that were imported by mistake, or have been cancelled.

use anyhow::Result;

use super::Context;
use crate::engine::api::{Reply, Request};

#[derive(clap::Args)]
pub struct Args {
    /// The name of the file that they came from, or FILE:LINE as events and answers cite it
    place: String,
    /// Only those whose text has these words
    #[arg(long, value_name = "WORDS")]
    text: Option<String>,
}

pub fn run(Args { place, text }: Args, context: &Context) -> Result<()> {
    let records = match context.client()?.call(Request::Withdraw { place, text })? {
        Reply::Withdrawn(records) => records,
        other => return Err(other.unexpected()),
    };
    let (mut out, phrases) = (context.output(), context.phrases()?);
    for record in &records {
        out.row(record, || phrases.fill("withdraw.record", &[("place", &record.place), ("text", &record.text)]))?;
    }
    out.finish()
}
