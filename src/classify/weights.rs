//! How much each line of an event counted in the network's answer.

use anyhow::Result;

use super::Classifier;
use super::tokens::placed_tokens;
use crate::alarm::Role;
use crate::event::{Event, EventType};

impl Classifier {
    /// For each of the event's lines, from 0 to 1, how far the odds of `kind` fall without it and its like.
    pub fn weights(&self, event: &Event, kind: &EventType) -> Result<Vec<f32>> {
        let (network, segmenter) = self.model()?;
        let mut weights = vec![0.0; event.alarms.len()];
        let Some(output) = network.types().iter().position(|known| known == kind) else { return Ok(weights) };
        let lines = placed_tokens(event, segmenter);
        let log_odds = |left_out: Option<usize>| -> Result<f32> {
            // Protections stand in for one another, so leaving out one alone would change nothing.
            let meaning = |at: usize| {
                let signal = event.alarms[at].signal();
                let is_alike =
                    signal.is_trip() && !matches!(signal.role, Role::Accelerated | Role::Gas | Role::TapChangerGas);
                (
                    if is_alike { Role::Protection } else { signal.role },
                    signal.state,
                    (signal.role == Role::Unknown).then_some(&signal.wording),
                )
            };
            let kept = lines.iter().filter(|(at, _)| Some(meaning(*at)) != left_out.map(meaning));
            let shares = network.probabilities(&kept.map(|(_, bag)| bag.clone()).collect::<Vec<_>>())?;
            let others: f32 = shares.iter().enumerate().filter(|(at, _)| *at != output).map(|(_, share)| share).sum();
            Ok((shares[output].max(1e-12) / others.max(1e-12)).ln())
        };
        let whole = log_odds(None)?;
        for (at, _) in &lines {
            weights[*at] = (whole - log_odds(Some(*at))?).max(0.0);
        }
        let heaviest = weights.iter().copied().fold(f32::EPSILON, f32::max);
        Ok(weights.into_iter().map(|weight| weight / heaviest).collect())
    }
}
