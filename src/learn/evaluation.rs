//! Scores a model on labelled samples, with no corrections remembered.

use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Sample;
use super::metrics::{Confusion, percent};
use crate::alarm::Lexicon;
use crate::classify::{Classifier, Memory};
use crate::text::Phrases;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub model: String,
    /// The network and the rules together.
    pub verdicts: Confusion,
    /// The network alone.
    pub network: Confusion,
    /// From each sample's text to its verdict with no cached answer, in all, and the network's part of that.
    pub seconds: f64,
    pub network_seconds: f64,
}

impl Evaluation {
    pub fn new(samples: &[Sample], lexicon: &Lexicon, classifier: &Classifier) -> Result<Self> {
        let mut evaluation = Self { model: classifier.version()?.to_owned(), ..Self::default() };
        for sample in samples {
            classifier.forget_answers();
            let started = Instant::now();
            let Some(event) = sample.event(lexicon) else { continue };
            let verdict = classifier.verdict(&event, &Memory::default())?;
            evaluation.seconds += started.elapsed().as_secs_f64();
            evaluation.verdicts.add(&sample.kind, &verdict.kind);
            evaluation.network.add(&sample.kind, &verdict.model_type);

            let (lines, started) = (classifier.tokens(&event)?, Instant::now());
            classifier.network()?.probabilities(&lines)?;
            evaluation.network_seconds += started.elapsed().as_secs_f64();
        }
        Ok(evaluation)
    }

    /// `on` says where the samples came from.
    pub fn headline(&self, on: &str, phrases: &Phrases) -> String {
        let [verdicts, network] = [&self.verdicts, &self.network].map(|answers| percent(answers.accuracy()));
        let (model, count) = (&self.model, self.network.total());
        phrases.fill(
            "scored.headline",
            &[("model", model), ("count", &count), ("on", &on), ("verdicts", &verdicts), ("network", &network)],
        )
    }
}
