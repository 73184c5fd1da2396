//! A network's raw scores on held-out events, and the temperature that makes its confidence honest.

use crate::classify::network::softmax;

struct Answer {
    scores: Vec<f32>,
    target: usize,
    weight: f32,
}

pub(super) struct Answers {
    all: Vec<Answer>,
    /// Added to each label's chance, so that a few wrong labels do not make every verdict look unsure.
    doubt: f32,
}

impl Answers {
    pub fn doubting(doubt: f32) -> Self {
        Self { all: Vec::new(), doubt }
    }

    pub fn push(&mut self, scores: &[f32], target: usize, weight: f32) {
        self.all.push(Answer { scores: scores.to_vec(), target, weight });
    }

    fn mean(&self, of: impl Fn(&Answer) -> f32) -> f32 {
        let total: f32 = self.all.iter().map(|answer| answer.weight).sum();
        self.all.iter().map(|answer| answer.weight * of(answer)).sum::<f32>() / total
    }

    pub fn accuracy(&self) -> f32 {
        self.mean(|answer| f32::from(answer.scores.iter().all(|&score| score <= answer.scores[answer.target])))
    }

    pub fn loss(&self, temperature: f32) -> f32 {
        self.mean(|answer| {
            let chance = softmax(&answer.scores, temperature)[answer.target];
            -((chance + self.doubt) / (1.0 + self.doubt)).max(1e-9).ln()
        })
    }

    pub fn is_as_good_as(&self, other: &Self) -> bool {
        (self.accuracy(), other.loss(1.0)) >= (other.accuracy(), self.loss(1.0))
    }

    /// From 0.7 to 4. With no mistake to learn from, the loss would fall all the way to a temperature of 0.
    pub fn temperature(&self) -> f32 {
        let tried = (0..37).map(|step| 0.7 * 1.05_f32.powi(step)).map(|heat| (heat, self.loss(heat)));
        tried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |(heat, _)| heat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_that_is_right_nine_times_in_ten_says_so() {
        let mut answers = Answers::doubting(0.0);
        answers.push(&[6.0, 0.0], 0, 9.0);
        answers.push(&[6.0, 0.0], 1, 1.0);
        assert!((softmax(&[6.0, 0.0], answers.temperature())[0] - 0.9).abs() < 0.01);
    }
}
