//! Weighs the network's answer against the rules and past corrections.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::network::Network;
use super::tokens::{tokens, whole_wording};
use super::{DecidedBy, Memory, Verdict};
use crate::alarm::{Alarm, Role};
use crate::assets::Assets;
use crate::event::{Event, EventType, Rules};
use crate::text::Segmenter;

pub static SHIPPED: &[u8] = include_bytes!("../../models/events.onnx");

/// Below this the network's answer is a guess, and the verdict is `unknown`.
const LEAST_CONFIDENCE: f32 = 0.5;
/// Below this an operator should look. It is also what the network needs to name a fault on unknown signals alone.
const SURE: f32 = 0.9;
/// What it needs to call an opening routine after a signal that the lexicon does not know.
const CERTAIN: f32 = 0.99;
/// A rule rests on its signals being read rightly, so it is never certain.
const RULE_CONFIDENCE: f32 = 0.9;
const MOST_CACHED_ANSWERS: usize = 20_000;

pub struct Classifier {
    rules: Rules,
    assets: Assets,
    path: Option<PathBuf>,
    /// Loaded by the first event, as many commands meet none.
    model: OnceCell<(Network, Segmenter)>,
    /// Most events read exactly like an earlier one.
    answers: Mutex<FxHashMap<u128, Arc<[f32]>>>,
}

impl Classifier {
    /// With no path, the shipped model.
    pub fn load(assets: &Assets, model: Option<&Path>) -> Result<Self> {
        let (path, answers) = (model.map(Path::to_owned), Mutex::default());
        Ok(Self { rules: Rules::load(assets)?, assets: assets.clone(), path, model: OnceCell::new(), answers })
    }

    pub fn with_network(assets: &Assets, network: Network) -> Result<Self> {
        Ok(Self { model: with_segmenter(assets, network)?.into(), ..Self::load(assets, None)? })
    }

    /// Loads the model now, and so says whether it is sound.
    pub fn network(&self) -> Result<&Network> {
        Ok(&self.model()?.0)
    }

    pub(super) fn model(&self) -> Result<&(Network, Segmenter)> {
        self.model.get_or_try_init(|| {
            let network = match &self.path {
                None => Network::from_bytes(SHIPPED)?,
                Some(path) => {
                    let read = || Network::from_bytes(&std::fs::read(path)?);
                    read().with_context(|| format!("cannot use the model {}", path.display()))?
                }
            };
            with_segmenter(&self.assets, network)
        })
    }

    pub fn version(&self) -> Result<&str> {
        Ok(self.network()?.version())
    }

    /// The network's input.
    pub fn tokens(&self, event: &Event) -> Result<Vec<Vec<String>>> {
        Ok(tokens(event, &self.model()?.1))
    }

    /// So that the next verdict can be timed from scratch.
    pub fn forget_answers(&self) {
        self.answers.lock().clear();
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn verdict(&self, event: &Event, memory: &Memory) -> Result<Verdict> {
        let (network, segmenter) = self.model()?;
        let shares = self.probabilities(network, &tokens(event, segmenter))?;
        let mut likeliest: Vec<(EventType, f32)> =
            network.types().iter().cloned().zip(shares.iter().copied()).collect();
        likeliest.sort_by(|a, b| b.1.total_cmp(&a.1));
        let share =
            |kind: &EventType| likeliest.iter().find(|(other, _)| other == kind).map_or(0.0, |(_, share)| *share);
        let (model_type, best) = likeliest.first().cloned().context("the model knows no event type")?;
        let rule_type = self.rules.decide(event);
        let (is_proved, shows_trip) = (event.proves_trip(), event.shows_trip());

        let remembered = memory.recall(event);
        let silences = |kind: &EventType| is_proved && kind.is_routine() && rule_type.as_ref() != Some(kind);
        let has_learnt = |wording: &str| whole_wording(wording, segmenter).is_some_and(|token| network.knows(&token));
        // The rules know nothing of a site's own types or plant, and may misread a line that the lexicon half knows.
        // Which line fault it was depends only on what came after the opening.
        let is_about_reclose = model_type.is_line_fault() && rule_type.as_ref().is_some_and(EventType::is_line_fault);
        let may_be_misread = |line: &Alarm| {
            let signal = line.signal();
            let matters = !is_about_reclose || line.time.millis >= event.time.millis && !signal.guessed;
            let is_explained_flag = signal.role == Role::TripFlag && (signal.explicit || signal.guessed);
            matters && !is_explained_flag && signal.is_half_known() && has_learnt(&signal.wording)
        };
        let is_beyond_rules = matches!(model_type, EventType::Site(_))
            || event.unexplained_bay().is_some() && !is_about_reclose
            || event.alarms.iter().any(may_be_misread) && self.rules.can_befall(event, &model_type);
        let outranks_rule = best >= SURE
            && model_type.is_fault()
            && is_beyond_rules
            && rule_type.as_ref().is_some_and(EventType::is_fault);
        let is_credible = if model_type.is_fault() {
            best >= if is_proved { LEAST_CONFIDENCE } else { SURE }
        } else if shows_trip {
            best >= CERTAIN && !is_proved && event.breakers.len() == 1
        } else {
            best >= LEAST_CONFIDENCE
        };
        let (kind, confidence, decided_by) = match (remembered, &rule_type) {
            (Some(kind), _) if !silences(kind) => (kind.clone(), 1.0, DecidedBy::Memory),
            _ if event.is_flimsy() => (EventType::Unknown, 1.0 - best, DecidedBy::Rule),
            (_, Some(kind)) if *kind == model_type => (kind.clone(), best, DecidedBy::Model),
            (_, Some(kind)) if !outranks_rule => (kind.clone(), share(kind).max(RULE_CONFIDENCE), DecidedBy::Rule),
            _ if is_credible => (model_type.clone(), best, DecidedBy::Model),
            _ => (EventType::Unknown, 1.0 - best, DecidedBy::Model),
        };
        let is_doubtful = rule_type.as_ref().is_some_and(|kind| *kind != model_type)
            || confidence < SURE
            || kind == EventType::Unknown;
        likeliest.truncate(3);
        Ok(Verdict {
            alerts: kind.is_fault() || kind == EventType::Unknown && (shows_trip || model_type.is_fault()),
            needs_review: is_doubtful || remembered.is_some_and(|remembered| *remembered != kind),
            kind,
            confidence,
            decided_by,
            model_type,
            likeliest,
            rule_type,
        })
    }

    fn probabilities(&self, network: &Network, lines: &[Vec<String>]) -> Result<Arc<[f32]>> {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        std::hash::Hash::hash(lines, &mut hasher);
        let (key, answers) = (hasher.digest128(), || self.answers.lock());
        if let Some(known) = answers().get(&key) {
            return Ok(known.clone());
        }
        let shares: Arc<[f32]> = network.probabilities(lines)?.into();
        let mut answers = answers();
        if answers.len() >= MOST_CACHED_ANSWERS {
            answers.clear();
        }
        answers.insert(key, shares.clone());
        Ok(shares)
    }
}

fn with_segmenter(assets: &Assets, network: Network) -> Result<(Network, Segmenter)> {
    let segmenter = Segmenter::with_words(assets, network.words())?;
    Ok((network, segmenter))
}
