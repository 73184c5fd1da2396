//! Accuracy, precision, recall and F1, from a count of what each true type was called.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::event::EventType;
use crate::text::Phrases;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    /// The true type, the type given, and how often; in order.
    cells: Vec<(EventType, EventType, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TypeScore {
    #[serde(rename = "type")]
    pub kind: EventType,
    /// How many events truly are of this type.
    pub events: usize,
    /// None if no event was given this type.
    pub precision: Option<f32>,
    /// None if no event is of this type.
    pub recall: Option<f32>,
    pub f1: f32,
}

impl Confusion {
    pub fn add(&mut self, truth: &EventType, given: &EventType) {
        match self.cells.binary_search_by(|cell| (&cell.0, &cell.1).cmp(&(truth, given))) {
            Ok(place) => self.cells[place].2 += 1,
            Err(place) => self.cells.insert(place, (truth.clone(), given.clone(), 1)),
        }
    }

    /// How many events pass a test of their true and their given type.
    pub fn count(&self, test: impl Fn(&EventType, &EventType) -> bool) -> usize {
        self.cells.iter().filter(|(truth, given, _)| test(truth, given)).map(|cell| cell.2).sum()
    }

    pub fn total(&self) -> usize {
        self.count(|_, _| true)
    }

    pub fn right(&self) -> usize {
        self.count(|truth, given| truth == given)
    }

    pub fn accuracy(&self) -> Option<f32> {
        ratio(self.right(), self.total())
    }

    /// One for each type that is either true of an event or was given to one.
    pub fn scores(&self) -> Vec<TypeScore> {
        let types: BTreeSet<_> = self.cells.iter().flat_map(|(truth, given, _)| [truth, given]).collect();
        types.into_iter().map(|kind| self.score(kind)).collect()
    }

    pub fn json(&self) -> Value {
        let cells =
            self.cells.iter().map(|(truth, given, events)| json!({"type": truth, "given": given, "events": events}));
        json!({"events": self.total(), "accuracy": self.accuracy(), "types": self.scores(), "confusion": Vec::from_iter(cells)})
    }

    /// A heading, and a row for each type.
    pub fn score_table(&self, phrases: &Phrases) -> Vec<Vec<String>> {
        let rows = self.scores().into_iter().map(|TypeScore { kind, events, precision, recall, f1 }| {
            let shares = [precision, recall, Some(f1)].map(|share| format!("{:>6}", percent(share)));
            [kind.name(phrases).to_owned(), format!("{events:>5}")].into_iter().chain(shares).collect()
        });
        [phrases.get("model.score-header").split('|').map(str::to_owned).collect()].into_iter().chain(rows).collect()
    }

    /// Types are numbered, and named at the end of their rows, where a narrow screen can best spare them.
    pub fn matrix(&self, phrases: &Phrases) -> Vec<String> {
        let types: Vec<EventType> = self.scores().into_iter().map(|score| score.kind).collect();
        let cell = |row: usize, column: usize| match (row.checked_sub(1), column.checked_sub(1)) {
            (None, None) => String::new(),
            (None, _) | (_, None) => row.max(column).to_string(),
            (Some(row), Some(column)) => {
                match self.count(|truth, given| (truth, given) == (&types[row], &types[column])) {
                    0 => ".".to_owned(),
                    count => count.to_string(),
                }
            }
        };
        let places = || 0..=types.len();
        let widths: Vec<usize> =
            places().map(|column| places().map(|row| cell(row, column).len()).fold(2, usize::max)).collect();
        let names = [""].into_iter().chain(types.iter().map(|kind| kind.name(phrases)));
        let lines = names.enumerate().map(|(row, name)| {
            let cells = widths.iter().enumerate().map(|(column, &width)| format!("{:>width$} ", cell(row, column)));
            (cells.collect::<String>() + name).trim_end().to_owned()
        });
        lines.collect()
    }

    pub fn score(&self, kind: &EventType) -> TypeScore {
        let right = self.count(|truth, given| truth == kind && given == kind);
        let (events, given) = (self.count(|truth, _| truth == kind), self.count(|_, given| given == kind));
        let f1 = ratio(2 * right, events + given).unwrap_or_default();
        TypeScore { kind: kind.clone(), events, precision: ratio(right, given), recall: ratio(right, events), f1 }
    }
}

pub fn ratio(part: usize, whole: usize) -> Option<f32> {
    (whole > 0).then(|| part as f32 / whole as f32)
}

/// `98.3%`, or a dash where there was nothing to count.
pub fn percent(share: Option<f32>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_their_definitions() {
        use EventType::{BusFault, Switching, Unknown};
        let mut confusion = Confusion::default();
        let answers = [(BusFault, BusFault), (BusFault, Unknown), (BusFault, Unknown), (Switching, BusFault)];
        answers.iter().for_each(|(truth, given)| confusion.add(truth, given));
        assert_eq!(confusion.accuracy(), Some(0.25));
        let scores: Vec<_> = confusion.scores().iter().map(|score| (score.precision, score.recall, score.f1)).collect();
        assert_eq!(scores, [(Some(0.5), Some(1.0 / 3.0), 0.4), (None, Some(0.0), 0.0), (Some(0.0), None, 0.0)]);
    }
}
