//! `gridtail words`: terms and names in a site's text that the dictionary lacks.

use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{Context, input};
use crate::extract::Rules;
use crate::text::{Discovery, Segmenter, discover, document};

#[derive(clap::Args)]
pub struct Args {
    /// Text, CSV, xlsx or docx files, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The fewest times that a word must occur
    #[arg(long, default_value_t = Discovery::default().min_count)]
    min_count: u32,
    /// The least pointwise mutual information between a word's parts, in nats
    #[arg(long, default_value_t = Discovery::default().min_cohesion)]
    min_cohesion: f32,
    /// The least entropy of the characters on each side of a word, in nats
    #[arg(long, default_value_t = Discovery::default().min_entropy)]
    min_entropy: f32,
    /// List the words that the dictionary already has, too
    #[arg(long)]
    all: bool,
    /// Print only the best this many
    #[arg(long)]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mut lines = Vec::new();
    for path in input::files(&args.files)? {
        lines.extend(document::lines(&path.display().to_string(), &input::read(&path)?)?);
    }
    let segmenter = Segmenter::load(&context.assets)?;
    let terms: FxHashSet<String> = Rules::terms(&context.assets)?.into_iter().map(|(_, word)| word).collect();
    let known = |word: &str| !args.all && (terms.contains(word) || segmenter.knows(word));
    let Args { min_count, min_cohesion, min_entropy, .. } = args;
    let limits = Discovery { min_count, min_cohesion, min_entropy, ..Discovery::default() };
    let words = discover(lines.iter().map(|line| line.text.as_str()), &limits, known);
    let mut out = context.output();
    for new in words.iter().take(args.limit.unwrap_or(usize::MAX)) {
        out.row(new, || new.word.clone())?;
    }
    out.finish()
}
