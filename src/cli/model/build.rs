//! `gridtail model build` and `model samples`: a model from nothing, and the simulated events that it learns from.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde_json::json;

use crate::alarm::Lexicon;
use crate::classify::tokens;
use crate::cli::output::warn;
use crate::cli::{Context, input};
use crate::event::{Event, EventType, TypeNames};
use crate::learn::metrics::percent;
use crate::learn::{Corpus, Dataset, Labeller, Part, Recipe, Sample, card, train};
use crate::sim::{Dialect, Mix};
use crate::text::Segmenter;

/// One event in this many decides when to stop.
const HELD_OUT_ONE_IN: usize = 16;
/// For this many simulated events, one more has garbled wording.
const GARBLED_ONE_IN: usize = 3;

#[derive(clap::Args)]
pub struct Source {
    /// How many events to simulate
    #[arg(long, default_value_t = 40_000, value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    events: u32,
    /// A dialect's name or file; may be repeated [default: all but those that are never trained on]
    #[arg(long = "dialect", value_name = "DIALECT")]
    dialects: Vec<String>,
    /// Leave out the dialects that are marked as held out
    #[arg(long, conflicts_with = "dialects")]
    hold_out: bool,
    /// The types' shares [default: two parts even to one part field]
    #[arg(long)]
    mix: Option<Mix>,
}

#[derive(clap::Args)]
pub struct Build {
    /// The ONNX file to write. Its card goes beside it, ending in .md
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Learn from this file of labels, and not from the simulator
    #[arg(long, value_name = "FILE", conflicts_with_all = ["events", "dialects", "hold_out", "mix"])]
    labels: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    recipe: Recipe,
}

#[derive(clap::Args)]
pub struct Samples {
    #[command(flatten)]
    source: Source,
    /// The same seed gives the same events
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Source {
    fn dialects(&self, context: &Context) -> Result<Vec<Dialect>> {
        let named = self.dialects.iter().map(|name| Dialect::load(&context.assets, name));
        let mut dialects: Vec<Dialect> = named.collect::<Result<_>>()?;
        if dialects.is_empty() {
            dialects = Dialect::all(&context.assets)?;
            dialects.retain(|dialect| !(dialect.never_train || self.hold_out && dialect.held_out));
        }
        Ok(dialects)
    }

    fn corpus<'a>(&self, dialects: &'a [Dialect], seed: u64) -> Corpus<'a> {
        Corpus { dialects, events: self.events as usize, mix: self.mix, seed }
    }
}

pub fn samples(args: Samples, context: &Context) -> Result<()> {
    let (dialects, lexicon) = (args.source.dialects(context)?, Arc::new(Lexicon::load(&context.assets)?));
    let mut out = context.output();
    args.source
        .corpus(&dialects, args.seed)
        .each(&lexicon, |event, kind| out.json(&Sample::new(&event, kind, Labeller::Simulator)))?;
    out.finish()
}

pub fn run(args: Build, context: &Context) -> Result<()> {
    let started = Instant::now();
    let (data, source) = gather(&args, context)?;
    let mut seconds = Vec::new();
    let mut model = train(&data, &args.recipe, None, &mut |_, curve| {
        if let Some(epoch) = curve.get(seconds.len()) {
            seconds.push(started.elapsed().as_secs_f32());
            let (accuracy, loss) = (percent(Some(epoch.held_out_accuracy)), epoch.held_out_loss);
            warn(format!(
                "epoch {}: held-out accuracy {accuracy}, loss {loss:.4}, {:.0?}",
                curve.len(),
                started.elapsed()
            ));
        }
        Ok(())
    })?;
    model.name(if args.labels.is_some() { "labels" } else { "sim" })?;

    let arguments: Vec<_> = std::env::args_os().skip(1).map(|argument| argument.display().to_string()).collect();
    let card = card(&model, &source, &format!("gridtail {}", arguments.join(" ")));
    for (path, bytes) in [(args.output.with_extension("md"), card.into_bytes()), (args.output, model.to_bytes()?)] {
        std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let (version, (events, distinct)) = (&model.description.version, data.size());
    let curve = &model.training.curve;
    let result =
        json!({"version": version, "events": events, "distinct": distinct, "curve": curve, "seconds": seconds});
    let mut out = context.output();
    out.row(&result, || format!("{version}: {events} events, {distinct} distinct"))?;
    out.finish()
}

/// The events, and what the card says of them.
fn gather(args: &Build, context: &Context) -> Result<(Dataset, String)> {
    let (segmenter, lexicon) = (Segmenter::load(&context.assets)?, Arc::new(Lexicon::load(&context.assets)?));
    let (mut data, mut count) = (Dataset::default(), 0_usize);
    let mut add = |event: Event, kind: EventType| {
        let part = if count.is_multiple_of(HELD_OUT_ONE_IN) { Part::HeldOut } else { Part::Training(1) };
        data.add(&tokens(&event, &segmenter), &kind, part);
        count += 1;
        Ok(())
    };
    let source = if let Some(path) = &args.labels {
        let types = TypeNames::load(&context.assets, &EventType::BUILT_IN)?;
        let samples = Sample::read_all(&path.display().to_string(), &input::read(path)?, &types)?;
        let mut events = samples.into_iter().filter_map(|sample| Some((sample.event(&lexicon)?, sample.kind)));
        events.try_for_each(|(event, kind)| add(event, kind))?;
        format!("It was trained on the labels in `{}`.", path.display())
    } else {
        let dialects = args.source.dialects(context)?;
        let corpus = args.source.corpus(&dialects, args.recipe.seed);
        corpus.each(&lexicon, &mut add)?;
        Corpus { events: corpus.events / GARBLED_ONE_IN, ..corpus }.each_garbled(&lexicon, add)?;
        let dialects = dialects.iter().map(|dialect| dialect.name.as_str()).collect::<Vec<_>>().join(", ");
        format!("**It was trained on simulated logs alone**, labelled by the simulator, in these dialects: {dialects}.")
    };
    Ok((data, source))
}
