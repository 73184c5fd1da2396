//! What a retraining has to say for itself.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Sample;
use super::gate::{Comparison, Trial};
use crate::alarm::Glossary;
use crate::text::Phrases;

/// What came of a run, whether or not its model passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: String,
    /// The version that it started from, and was tried against.
    pub parent: String,
    pub samples: usize,
    /// Samples left out: outvoted by others of their pattern, slips, or calling a trip routine.
    pub set_aside: usize,
    pub new_words: usize,
    pub trial: Trial,
}

impl Report {
    pub fn describe(&self, phrases: &Phrases) -> Vec<String> {
        let (samples, aside, words) = (&self.samples, &self.set_aside, &self.new_words);
        let learned = phrases.fill("trial.learned", &[("samples", samples), ("aside", aside), ("words", words)]);
        [learned].into_iter().chain(self.trial.describe(phrases)).collect()
    }

    pub fn json(&self) -> Value {
        let scores = |Comparison { active, candidate, .. }: &Comparison| json!({"events": active.total(), "before": active.accuracy(), "after": candidate.accuracy()});
        let objections = self.trial.objections();
        json!({
            "version": self.version, "parent": self.parent, "passed": objections.is_empty(), "objections": objections,
            "samples": self.samples, "set_aside": self.set_aside, "new_words": self.new_words,
            "held_out": scores(&self.trial.samples), "simulated": scores(&self.trial.simulated),
        })
    }
}

/// All that is told to whoever waited for it. Only the report is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub report: Report,
    pub glossary: Glossary,
    /// The first few held-out trips that the candidate would silence. One wrong label can be all that refuses it.
    pub silenced: Vec<Sample>,
}

impl Outcome {
    pub fn describe(&self, phrases: &Phrases) -> Vec<String> {
        let Self { report, glossary, silenced } = self;
        let mut lines = report.describe(phrases);
        for Sample { kind, station, equipment, alarms, .. } in silenced {
            let time = alarms.first().and_then(|line| line.time.rfc3339()).unwrap_or_default();
            let event = format!("{time} {station} {equipment}");
            lines.push(phrases.fill("trial.check-label", &[("event", &event), ("type", &kind.name(phrases))]));
        }
        if !glossary.wordings.is_empty() {
            lines.push(phrases.fill("trial.wordings", &[("count", &glossary.wordings.len())]));
        }
        for (words, role) in glossary.wordings.iter().filter(|(_, role)| Glossary::is_quiet(**role)) {
            lines.push(phrases.fill("trial.quiet", &[("words", words), ("role", &role.name(phrases))]));
        }
        for (words, kind) in &glossary.plant {
            let key = format!("trial.plant.{}", json!(kind).as_str().unwrap_or_default());
            lines.push(phrases.fill("trial.plant", &[("words", words), ("kind", &phrases.get(&key))]));
        }
        lines
    }

    pub fn json(&self) -> Value {
        let mut json = self.report.json();
        (json["glossary"], json["silenced"]) = (json!(self.glossary), json!(self.silenced));
        json
    }
}
