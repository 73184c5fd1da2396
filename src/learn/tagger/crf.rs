//! The CRF's loss and its gradient, by the forward-backward algorithm.

/// Sums over the sentences added. Each gradient is what the model expects to see, less what the labels show.
pub struct Gradient {
    pub loss: f32,
    /// A row for each character, sentence after sentence.
    pub of_scores: Vec<f32>,
    pub of_transitions: Vec<f32>,
    count: usize,
    /// The steps that may be taken: from, to and the exponent of the score.
    steps: Vec<(usize, usize, f64)>,
    transitions: Vec<f32>,
}

impl Gradient {
    pub fn new(transitions: &[f32], count: usize) -> Self {
        let allowed = transitions.iter().enumerate().filter(|(_, score)| score.is_finite());
        let steps = allowed.map(|(i, &score)| (i / count, i % count, f64::from(score).exp())).collect();
        let of_transitions = vec![0.0; transitions.len()];
        Self { loss: 0.0, of_scores: Vec::new(), of_transitions, count, steps, transitions: transitions.to_vec() }
    }

    pub fn add(&mut self, scores: &[f32], tags: &[usize]) {
        let (count, length) = (self.count, tags.len());
        // A row before the sentence and one after it can only be tag 0.
        let edge = || (0..count).map(|tag| f64::from(tag == 0));
        let weights: Vec<f64> = edge().chain(scores.iter().map(|&s| f64::from(s).exp())).chain(edge()).collect();

        // Each row is scaled to sum to 1, and the scales multiply to the partition function.
        let mut forward: Vec<f64> = edge().collect();
        let mut scales = vec![1.0];
        for at in 1..length + 2 {
            let mut row = vec![0.0; count];
            let before = &forward[(at - 1) * count..];
            self.steps.iter().for_each(|&(from, to, step)| row[to] += before[from] * step);
            row.iter_mut().zip(&weights[at * count..]).for_each(|(value, weight)| *value *= weight);
            let scale: f64 = row.iter().sum();
            forward.extend(row.iter().map(|value| value / scale));
            scales.push(scale);
        }

        let first = self.of_scores.len();
        self.of_scores.resize(first + scores.len(), 0.0);
        let mut backward = vec![1.0; count];
        for at in (0..=length).rev() {
            let after = backward.iter().zip(&weights[(at + 1) * count..]);
            let after: Vec<f64> = after.map(|(value, weight)| value * weight / scales[at + 1]).collect();
            let here = &forward[at * count..][..count];
            backward.fill(0.0);
            for &(from, to, step) in &self.steps {
                backward[from] += step * after[to];
                self.of_transitions[from * count + to] += (here[from] * step * after[to]) as f32;
            }
            if at > 0 {
                let row = &mut self.of_scores[first + (at - 1) * count..][..count];
                (0..count).for_each(|tag| row[tag] = (here[tag] * backward[tag]) as f32);
            }
        }

        self.loss += scales.iter().map(|scale| scale.ln()).sum::<f64>() as f32;
        for (at, tag) in tags.iter().enumerate() {
            self.of_scores[first + at * count + tag] -= 1.0;
            self.loss -= scores[at * count + tag];
        }
        for step in [&[0], tags, &[0]].concat().windows(2) {
            self.of_transitions[step[0] * count + step[1]] -= 1.0;
            self.loss -= self.transitions[step[0] * count + step[1]];
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::Gradient;
    use crate::extract::Tags;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let (tags, mut rng) = ([1, 2, 3, 0, 4], StdRng::seed_from_u64(1));
        let values: Vec<f32> = (0..50).map(|_| rng.random_range(-1.0..1.0)).collect();
        let at = |values: &[f32]| {
            let mut crf = Gradient::new(&Tags(&["a"]).constrain(&values[25..]), 5);
            crf.add(&values[..25], &tags);
            (crf.loss, [crf.of_scores, crf.of_transitions].concat())
        };
        let (loss, gradient) = at(&values);
        assert!(loss > 0.0);
        for (index, expected) in gradient.into_iter().enumerate() {
            let mut moved = values.clone();
            moved[index] += 0.01;
            assert!(((at(&moved).0 - loss) / 0.01 - expected).abs() < 0.02, "value {index}");
        }
    }
}
