//! `gridtail eval`

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::columns;
use super::{Context, input};
use crate::alarm::Lexicon;
use crate::classify::Classifier;
use crate::engine::api::{Learn, Learned};
use crate::event::{EventType, TypeNames};
use crate::learn::{Evaluation, Sample, Simulated};
use crate::sim::{Dialect, Mix, Settings};
use crate::store::Models;
use crate::text::Phrases;

#[derive(clap::Args)]
pub struct Args {
    /// A version, "shipped", or with --labels or --simulated an ONNX file [default: the active model]
    #[arg(long)]
    model: Option<String>,
    /// Score on this file of labels, and not on the sample library
    #[arg(long, value_name = "FILE", conflicts_with_all = ["simulated", "dialects"])]
    labels: Option<PathBuf>,
    /// Score the whole pipeline on a simulated log of every dialect
    #[arg(long)]
    simulated: bool,
    /// The same for this dialect only; may be repeated
    #[arg(long = "dialect", value_name = "DIALECT")]
    dialects: Vec<String>,
    /// How many faults each simulated log has
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=200_000))]
    faults: u64,
    /// The types' shares in each simulated log
    #[arg(long, value_enum, default_value_t)]
    mix: Mix,
    /// The same seed gives the same logs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.simulated || !args.dialects.is_empty() {
        return on_simulated(&args, context);
    }
    let phrases = context.phrases()?;
    let (evaluation, on, headline) = if let Some(path) = &args.labels {
        let (lexicon, classifier) = load(&args, context)?;
        let types: BTreeSet<_> = EventType::BUILT_IN.iter().chain(classifier.network()?.types()).cloned().collect();
        let types = TypeNames::load(&context.assets, &Vec::from_iter(types))?;
        let samples = Sample::read_all(&path.display().to_string(), &input::read(path)?, &types)?;
        ensure!(!samples.is_empty(), "{} has no labels", path.display());
        let evaluation = Evaluation::new(&samples, &lexicon, &classifier)?;
        let headline = evaluation.headline(&path.display().to_string(), phrases);
        (evaluation, json!("file"), headline)
    } else {
        let Learned::Evaluation(score) = context.learn(Learn::Evaluate(args.model), &[])? else {
            return Err(Learned::unexpected());
        };
        let headline = score.headline(phrases);
        (score.evaluation, json!(score.on), headline)
    };
    let Evaluation { model, verdicts, network, seconds, network_seconds } = &evaluation;
    let mut result = verdicts.json();
    (result["model"], result["on"], result["network"]) = (json!(model), on, network.json());
    (result["seconds"], result["network_seconds"]) = (json!(seconds), json!(network_seconds));
    let mut out = context.output();
    out.row(&result, || tables(&headline, &evaluation, phrases))?;
    out.finish()
}

fn tables(headline: &str, Evaluation { network, .. }: &Evaluation, phrases: &Phrases) -> String {
    let [scores, matrix] =
        [columns(&network.score_table(phrases)), network.matrix(phrases)].map(|lines| lines.join("\n"));
    format!("{headline}\n\n{}\n{scores}\n\n{}\n{matrix}", phrases.get("model.scores"), phrases.get("model.confusion"))
}

fn on_simulated(args: &Args, context: &Context) -> Result<()> {
    let named: Vec<Dialect> =
        args.dialects.iter().map(|name| Dialect::load(&context.assets, name)).collect::<Result<_>>()?;
    let dialects = if named.is_empty() { Dialect::all(&context.assets)? } else { named };
    let (lexicon, classifier) = load(args, context)?;
    let (lexicon, mut out) = (Arc::new(lexicon), context.output());
    for dialect in &dialects {
        let settings = Settings { mix: args.mix, ..Settings::trial(args.seed, args.faults) };
        let score = Simulated::run(dialect, &settings, &lexicon)?.score(&classifier)?;
        let mut result = json!(score);
        (result["dialect"], result["model"]) = (json!(dialect.name), json!(classifier.version()?));
        let table = score.to_string();
        let totals = table.lines().last().unwrap_or_default();
        out.row(
            &result,
            || if dialects.len() == 1 { table.clone() } else { format!("{:<14} {totals}", dialect.name) },
        )?;
    }
    out.finish()
}

/// As `classify` would load them, without the engine.
fn load(args: &Args, context: &Context) -> Result<(Lexicon, Classifier)> {
    let (lexicon, active) = context.understanding()?;
    let Some(name) = args.model.as_deref() else { return Ok((lexicon, active)) };
    let mut named = Classifier::load(&context.assets, None)?;
    if name != Models::SHIPPED && name != named.version()? {
        let path = if name.ends_with(".onnx") { name.into() } else { Models::new(&context.data_dir).path(name)? };
        named = Classifier::load(&context.assets, Some(&path))?;
    }
    Ok((lexicon.with_glossary(named.network()?.glossary().clone()), named))
}
