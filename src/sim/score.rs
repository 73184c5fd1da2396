//! Marks a classifier's events against the simulator's answers.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::answer::{Answer, Found};
use super::pairing::pair;
use crate::event::EventType;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    /// The answers that are faults.
    pub faults: usize,
    /// The share of them given the right type. `unknown`, or no event, is wrong.
    pub accuracy: f64,
    /// The same for what the network alone said.
    pub network_accuracy: f64,
    /// Events called a fault where there was none, or where the fault already has its event.
    pub false_faults: usize,
    /// Faults and unexplained trips with no event.
    pub missed: usize,
    /// Those shown as switching or a test.
    pub hidden: usize,
    pub types: BTreeMap<EventType, TypeScore>,
    /// Each mistake, with the answer's index if there is one and the event's if there is one.
    #[serde(skip)]
    pub mistakes: Vec<(Option<usize>, Option<usize>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TypeScore {
    pub answers: usize,
    pub found: usize,
    pub right: usize,
    pub precision: f64,
    pub recall: f64,
}

impl Score {
    pub fn new(events: &[Found], answers: &[Answer]) -> Self {
        let mut score = Self::default();
        let mut event_of = vec![None; answers.len()];
        for (index, answer) in pair(events, answers).into_iter().enumerate() {
            if let Some(answer) = answer {
                event_of[answer] = Some(index);
            }
            if answer.is_none_or(|answer| !answers[answer].consequence) {
                score.count_event(index, &events[index], answer.map(|answer| &answers[answer]));
            }
        }
        let (mut right, mut network_right) = (0, 0);
        for (index, answer) in answers.iter().enumerate().filter(|(_, answer)| !answer.consequence) {
            let event = event_of[index].map(|event| &events[event]);
            let is_right = event.is_some_and(|event| event.kind == answer.kind);
            let counts = score.types.entry(answer.kind.clone()).or_default();
            counts.answers += 1;
            counts.right += usize::from(is_right);
            if !is_right {
                score.mistakes.push((Some(index), event_of[index]));
            }
            if answer.kind.is_fault() {
                score.faults += 1;
                right += usize::from(is_right);
                network_right +=
                    usize::from(event.is_some_and(|event| event.model_type.as_ref() == Some(&answer.kind)));
            }
            if !answer.kind.is_routine() {
                score.missed += usize::from(event.is_none());
                score.hidden += usize::from(event.is_some_and(|event| event.kind.is_routine()));
            }
        }
        score.accuracy = share(right, score.faults);
        score.network_accuracy = share(network_right, score.faults);
        for counts in score.types.values_mut() {
            counts.precision = share(counts.right, counts.found);
            counts.recall = share(counts.right, counts.answers);
        }
        score
    }

    fn count_event(&mut self, index: usize, event: &Found, answer: Option<&Answer>) {
        self.types.entry(event.kind.clone()).or_default().found += 1;
        if event.kind.is_fault() && answer.is_none_or(|answer| answer.kind.is_routine()) {
            self.false_faults += 1;
            if answer.is_none() {
                self.mistakes.push((None, Some(index)));
            }
        }
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:<26} {:>8} {:>8} {:>10} {:>8}", "type", "answers", "found", "precision", "recall")?;
        for (kind, counts) in &self.types {
            let (precision, recall) = (100.0 * counts.precision, 100.0 * counts.recall);
            writeln!(f, "{kind:<26} {:>8} {:>8} {precision:>9.1}% {recall:>7.1}%", counts.answers, counts.found)?;
        }
        write!(
            f,
            "{} faults: {:.2}% right, {:.2}% by the network alone; {} false ({:.2}%), {} missed, {} shown as no fault",
            self.faults,
            100.0 * self.accuracy,
            100.0 * self.network_accuracy,
            self.false_faults,
            100.0 * share(self.false_faults, self.faults),
            self.missed,
            self.hidden,
        )
    }
}
