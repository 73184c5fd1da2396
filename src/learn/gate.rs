//! Decides whether a newly trained model may replace the active one.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::metrics::{Confusion, percent};
use crate::classify::{Classifier, Memory};
use crate::event::{Event, EventType};
use crate::text::Phrases;

/// How much accuracy on simulated events a site's model may give up.
const FORGIVEN: f32 = 0.005;
/// A type's recall has collapsed when it falls by this much, and by more than one event.
const COLLAPSE: f32 = 0.1;

/// What two networks made of the same events, which neither was trained on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub active: Confusion,
    pub candidate: Confusion,
    /// Trips that only the candidate calls routine.
    pub silenced: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objection {
    WorseOnSamples,
    WorseOnSimulated,
    RecallCollapsed(EventType),
    TripsSilenced(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// On the library's held-out samples.
    pub samples: Comparison,
    pub simulated: Comparison,
}

impl Comparison {
    /// Each model comes with the event as its glossary reads it.
    pub(super) fn add(&mut self, truth: &EventType, [active, candidate]: [(&Classifier, &Event); 2]) -> Result<()> {
        let answer = |(classifier, event): (&Classifier, &Event)| classifier.verdict(event, &Memory::default());
        let (before, after) = (answer(active)?, answer(candidate)?);
        // A glossary acts through the rules, so it can silence a trip whatever the network says.
        let by_network = active.1.shows_trip() && !before.model_type.is_routine() && after.model_type.is_routine();
        self.count(by_network || before.alerts && !after.alerts, truth, &before.model_type, &after.model_type);
        Ok(())
    }

    fn count(&mut self, is_silenced: bool, truth: &EventType, active: &EventType, candidate: &EventType) {
        self.active.add(truth, active);
        self.candidate.add(truth, candidate);
        self.silenced += usize::from(is_silenced && truth.is_fault());
    }

    fn collapsed(&self) -> impl Iterator<Item = EventType> {
        self.active.scores().into_iter().filter(|score| score.kind.is_fault()).filter_map(|before| {
            let fall = before.recall? - self.candidate.score(&before.kind).recall?;
            (fall > COLLAPSE && fall * before.events as f32 > 1.5).then_some(before.kind)
        })
    }

    pub fn describe(&self, key: &str, phrases: &Phrases) -> String {
        let (before, after) = (percent(self.active.accuracy()), percent(self.candidate.accuracy()));
        phrases.fill(key, &[("count", &self.active.total()), ("before", &before), ("after", &after)])
    }
}

impl Trial {
    /// None if the candidate passes.
    pub fn objections(&self) -> Vec<Objection> {
        let Self { samples, simulated } = self;
        let mut objections = Vec::new();
        if samples.candidate.right() < samples.active.right() {
            objections.push(Objection::WorseOnSamples);
        }
        if simulated.candidate.accuracy() < simulated.active.accuracy().map(|before| before - FORGIVEN) {
            objections.push(Objection::WorseOnSimulated);
        }
        let collapsed: std::collections::BTreeSet<_> = samples.collapsed().chain(simulated.collapsed()).collect();
        objections.extend(collapsed.into_iter().map(Objection::RecallCollapsed));
        let silenced = samples.silenced + simulated.silenced;
        objections.extend((silenced > 0).then_some(Objection::TripsSilenced(silenced)));
        objections
    }

    /// The scores, and then any objections, one to a line.
    pub fn describe(&self, phrases: &Phrases) -> Vec<String> {
        let scores = [(&self.samples, "trial.samples"), (&self.simulated, "trial.simulated")];
        let objections = self.objections().into_iter().map(|objection| match objection {
            Objection::WorseOnSamples => phrases.get("trial.worse-on-samples").to_owned(),
            Objection::WorseOnSimulated => phrases.get("trial.worse-on-simulated").to_owned(),
            Objection::RecallCollapsed(kind) => phrases.fill("trial.collapsed", &[("type", &kind.name(phrases))]),
            Objection::TripsSilenced(count) => phrases.fill("trial.silenced", &[("count", &count)]),
        });
        scores.into_iter().map(|(comparison, key)| comparison.describe(key, phrases)).chain(objections).collect()
    }
}

#[cfg(test)]
mod tests {
    use EventType::{BusFault as Bus, LineReclosed as Line, Switching, Unknown};

    use super::*;

    /// Rows of how many trips, their true type, and the two networks' answers.
    fn compared(rows: &[(usize, EventType, EventType, EventType)]) -> Comparison {
        let mut comparison = Comparison::default();
        for (times, truth, active, candidate) in rows {
            (0..*times).for_each(|_| comparison.count(candidate.is_routine(), truth, active, candidate));
        }
        comparison
    }

    #[test]
    fn each_way_of_being_worse_is_refused() {
        let on_samples = |rows: &[_]| Trial { samples: compared(rows), ..Trial::default() }.objections();
        let gain = (50, Line, Unknown, Line);
        assert_eq!(on_samples(&[gain.clone(), (1, Bus, Bus, Line)]), []);
        assert_eq!(on_samples(&[(50, Line, Line, Line), (1, Line, Line, Bus)]), [Objection::WorseOnSamples]);
        assert_eq!(on_samples(&[gain.clone(), (3, Bus, Bus, Line)]), [Objection::RecallCollapsed(Bus)]);
        assert_eq!(on_samples(&[gain, (1, Line, Unknown, Switching)]), [Objection::TripsSilenced(1)]);
    }

    #[test]
    fn half_a_point_of_forgetting_is_allowed() {
        let losing = |lost| {
            let simulated = compared(&[(1000 - lost, Line, Line, Line), (lost, Line, Line, Bus)]);
            Trial { simulated, ..Trial::default() }.objections()
        };
        assert_eq!(losing(4), []);
        assert_eq!(losing(6), [Objection::WorseOnSimulated]);
    }
}
