//! `gridtail entities`: train and score the models that `extract` uses.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::extract::Method;
use super::output::{columns, warn};
use super::{Context, input};
use crate::extract::{Rules, Sentence, on_all_cores, read_labelled, write_bmes};
use crate::learn::tagger::{self, KindScore, Recipe, Tally};
use crate::sim::dispatch::{self, Split};

/// How many sentences the shipped model learns from.
const SHIPPED_SENTENCES: usize = 150_000;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Train an entity model on labelled files, on generated dispatch text, or on both
    Train {
        /// BIO or BMES files, or text marked as `extract` prints it
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Where to write the model
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
        /// Labelled sentences on which to choose the best epoch
        #[arg(long, value_name = "FILE")]
        dev: Vec<PathBuf>,
        /// Add this many generated sentences [default: none with files, and 150000 without]
        #[arg(long, value_name = "COUNT")]
        generated: Option<usize>,
        #[command(flatten)]
        recipe: Recipe,
    },
    /// Score an entity model on labelled files, overall and by kind
    Eval {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        method: Method,
    },
    /// Print generated dispatch text with BMES tags
    Sample {
        #[arg(long, default_value_t = 1000)]
        count: usize,
        /// Use only the shapes and names that training never sees
        #[arg(long)]
        kept_out: bool,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args {
        Args::Train { files, out, dev, generated, recipe } => {
            let mut sentences = read(&files)?;
            let count = generated.unwrap_or(if files.is_empty() { SHIPPED_SENTENCES } else { 0 });
            sentences.extend(dispatch::sentences(&context.assets, Split::Training, count, recipe.seed)?);
            train(&sentences, &read(&dev)?, &recipe, &out, context)
        }
        Args::Eval { files, method } => eval(&read(&files)?, &method, context),
        Args::Sample { count, kept_out, seed } => {
            let split = if kept_out { Split::KeptOut } else { Split::Training };
            let mut out = context.output();
            for sentence in dispatch::sentences(&context.assets, split, count, seed)? {
                write_bmes(&sentence, &mut out)?;
            }
            out.finish()
        }
    }
}

fn read(paths: &[PathBuf]) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    for path in input::files(paths)? {
        sentences.extend(read_labelled(&input::read_text(&path)?, &path.display().to_string())?);
    }
    Ok(sentences)
}

fn train(sentences: &[Sentence], dev: &[Sentence], recipe: &Recipe, out: &Path, context: &Context) -> Result<()> {
    let cannot_write = || format!("cannot write {}", out.display());
    // Made first, so that a wrong path is known before minutes of training.
    let mut file = tempfile::Builder::new()
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))
        .tempfile_in(std::path::absolute(out)?.parent().with_context(cannot_write)?)
        .with_context(cannot_write)?;
    let phrases = context.phrases()?;
    let model = tagger::train(sentences, dev, &Rules::load(&context.assets)?, recipe, &mut |epoch| {
        let (loss, f1) = (format!("{:.3}", epoch.loss), share(epoch.f1));
        warn(phrases.fill("entities.epoch", &[("number", &epoch.number), ("loss", &loss), ("f1", &f1)]));
    })?;
    file.write_all(&model).with_context(cannot_write)?;
    file.persist(out).with_context(cannot_write)?;
    let (path, count) = (out.display().to_string(), sentences.len());
    let mut output = context.output();
    output.row(&serde_json::json!({ "model": path, "sentences": count, "bytes": model.len() }), || {
        phrases.fill("entities.trained", &[("path", &path), ("count", &count)])
    })?;
    output.finish()
}

fn eval(sentences: &[Sentence], method: &Method, context: &Context) -> Result<()> {
    let extractor = method.load(context)?;
    let mut tally = Tally::default();
    for (sentence, found) in sentences.iter().zip(on_all_cores(sentences, |sentence| extractor.spans(&sentence.text))?)
    {
        tally.add(&sentence.spans, &found);
    }
    let scores: Vec<KindScore> = tally.by_kind().chain([tally.overall()]).collect();
    let mut out = context.output();
    if context.json {
        scores.iter().try_for_each(|score| out.json(score))?;
    } else {
        let mut rows = vec![context.phrases()?.get("entities.columns").split('|').map(str::to_owned).collect()];
        rows.extend(scores.into_iter().map(|KindScore { kind, entities, precision, recall, f1 }| {
            vec![kind, entities.to_string(), share(precision), share(recall), share(Some(f1))]
        }));
        out.line(columns(&rows).join("\n"))?;
    }
    out.finish()
}

fn share(value: Option<f32>) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.4}"))
}
