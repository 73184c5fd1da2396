//! `gridtail model`

mod build;
mod vectors;

use anyhow::Result;

use super::Context;
use super::output::columns;
use crate::engine::api::{Learn, Learned, Request};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// List the shipped model and those that this site has trained
    List,
    /// Make a version the active one: approve it, or roll back to it
    Use {
        /// As `model list` prints it, or "shipped"
        version: String,
    },
    /// Add an event type of this site's own
    AddType {
        /// Letters, digits and hyphens
        id: String,
    },
    /// Train a model from nothing, on simulated logs or a file of labels
    Build(build::Build),
    /// Print simulated events as labels
    Samples(build::Samples),
    /// Train Word2vec alone on segmented text, and print each word's vector
    Vectors(vectors::Args),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.what {
        What::List => list(context),
        What::Use { version } => context.change_meaning(Learn::Use(version)).and_then(|()| list(context)),
        What::AddType { id } => context.client()?.call(Request::Learn(Learn::AddType(id))).map(drop),
        What::Build(args) => build::run(args, context),
        What::Samples(args) => build::samples(args, context),
        What::Vectors(args) => vectors::run(args, context),
    }
}

fn list(context: &Context) -> Result<()> {
    let Learned::Versions(versions) = context.learn(Learn::Versions, &[])? else { return Err(Learned::unexpected()) };
    let (phrases, mut out) = (context.phrases()?, context.output());
    if context.json {
        versions.iter().try_for_each(|version| out.json(&version.json()))?;
    } else {
        let mut rows = vec![phrases.get("model.header").split('|').map(str::to_owned).collect()];
        rows.extend(versions.iter().map(|one| one.cells(phrases, |time| time.local().format("%F %R").to_string())));
        out.line(columns(&rows).join("\n"))?;
    }
    out.finish()
}
