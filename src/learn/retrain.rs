//! Fine-tunes the active model on a site's samples and history, with simulated events so that nothing is forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::decipher::decipher;
use super::gate::Trial;
use super::library::{Labelled, drop_outvoted, is_held_out, prepare};
use super::simulated::Corpus;
use super::unlabelled::{line_faults, unexplained};
use super::{Dataset, Labeller, Model, Outcome, Part, Recipe, Report, Sample, train};
use crate::alarm::{Alarm, Glossary, Lexicon, Role};
use crate::assets::Assets;
use crate::classify::network::Network;
use crate::classify::{Classifier, line_tokens, tokens};
use crate::event::{Event, EventType, Rules};
use crate::sim::Dialect;
use crate::text::{Discovery, Segmenter, discover};

/// How many simulated events are trained on, decide when to stop, and judge the candidate.
const REPLAYED: usize = 6000;
const GARBLED: usize = 1000;
const WATCHED: usize = 600;
const TRIED: usize = 2400;
/// A type with few samples has them read several times an epoch, to make up about this many.
const EVENTS_PER_TYPE: usize = 150;
const MOST_REPEATS: usize = 30;
const MOST_SHOWN: usize = 10;
/// Of names, and of discovered words. Every command that classifies loads them.
const MOST_WORDS: usize = 2000;

pub struct Retraining<'a> {
    pub assets: &'a Assets,
    pub lexicon: Arc<Lexicon>,
    /// The active model's file.
    pub active: &'a [u8],
    pub samples: &'a [Sample],
    /// Unlabelled events that share a corrected one's pattern. They are learned from, and never judge.
    pub remembered: &'a [Sample],
    /// The latest events, labelled or not. Their types here mean nothing.
    pub latest: &'a [Sample],
    pub history: &'a [Alarm],
}

/// Told the key of the stage's phrase, and the share of the whole that is done. An error from it ends the run.
pub type Stages<'a> = dyn FnMut(&'static str, f32) -> Result<()> + 'a;

impl<'a> Retraining<'a> {
    /// Returns the candidate's file.
    pub fn run(&self, report: &mut Stages) -> Result<(Vec<u8>, Outcome)> {
        let rules = Rules::load(self.assets)?;
        let library = prepare(self.samples, &self.lexicon, &rules);
        ensure!(!library.is_empty(), "the sample library has nothing to learn from: verify or correct some events");
        report("stage.words", 0.0)?;
        let mut model = Model::from_bytes(self.active)?;
        let lessons: Vec<&Sample> = library.iter().filter(|one| !one.held_out).map(|one| one.sample).collect();
        let plain = self.lexicon.with_glossary(Glossary::default());
        model.description.glossary = decipher(&lessons, self.latest, self.history, &plain);
        let lexicon = Arc::new(plain.with_glossary(model.description.glossary.clone()));
        let reread = |one: Labelled<'a>| {
            // A held-out sample stays, as it may be what refutes a guess.
            match one.held_out {
                true => Some(Labelled { event: one.sample.event(&lexicon)?, ..one }),
                false => Some(Labelled { held_out: false, ..Labelled::read(one.sample, &lexicon, &rules)? }),
            }
        };
        // A correction that is set aside takes its like with it.
        let believed = BTreeSet::from_iter(library.iter().map(|one| (&one.sample.kind, one.event.kind)));
        let mut remembered = prepare(self.remembered, &plain, &rules);
        remembered.retain(|one| believed.contains(&(&one.sample.kind, one.event.kind)));
        let [library, remembered] =
            [library, remembered].map(|labelled| labelled.into_iter().filter_map(reread).collect::<Vec<_>>());
        // Lessons that differed only in their jargon may now share a pattern, and show a label to be a slip.
        let (held_out, mut library): (Vec<_>, Vec<_>) = library.into_iter().partition(|one| one.held_out);
        drop_outvoted(&mut library);
        library.extend(held_out);
        let (parent, known_words) = (model.description.version.clone(), model.description.words.len());
        let segmenter = self.learn_words(&mut model.description.words)?;
        let new_words = model.description.words.len() - known_words;

        let mut data = self.site_data(&library, &remembered, &rules, &segmenter);
        for (event, kind) in line_faults(self.latest.iter().filter_map(|one| one.event(&lexicon)), &library, &rules) {
            data.add(&tokens(&event, &segmenter), &kind, Part::Training(1));
        }
        let mut done = 0.0;
        for (seed, events, part) in [(101, WATCHED, Part::HeldOut), (102, REPLAYED, Part::Training(1))] {
            self.simulate(&library, &lexicon, seed, events, |event, kind| {
                data.add(&tokens(event, &segmenter), kind, part);
                done += 0.1 / (WATCHED + REPLAYED) as f32;
                report("stage.simulating", done)
            })?;
        }
        let dialects = self.dialects()?;
        Corpus { dialects: &dialects, events: GARBLED, mix: None, seed: 105 }.each_garbled(
            &lexicon,
            |event, kind| {
                data.add(&tokens(&event, &segmenter), &kind, Part::Training(1));
                report("stage.simulating", done)
            },
        )?;
        let recipe = Recipe { epochs: 5, patience: 5, rate: 0.0015, doubt: 0.03, ..Recipe::default() };
        let mut model = train(&data, &recipe, Some(model), &mut |done, _| report("stage.training", 0.1 + 0.8 * done))?;
        model.name("site")?;
        let file = model.to_bytes()?;

        let (trial, silenced) = self.try_out(&file, &library, &lexicon, report)?;
        let (version, samples) = (model.description.version, self.samples.len());
        let report = Report { version, parent, samples, set_aside: samples - library.len(), new_words, trial };
        Ok((file, Outcome { report, glossary: model.description.glossary, silenced }))
    }

    /// Adds the history's station and equipment names, and the words of its unknown signals, to `words`.
    fn learn_words(&self, words: &mut Vec<String>) -> Result<Segmenter> {
        let mut segmenter = Segmenter::with_words(self.assets, words)?;
        let is_new = |word: &str| word.chars().nth(1).is_some() && !segmenter.knows(word);
        let points = self.history.iter().map(|alarm| &alarm.point);
        let names: BTreeSet<&String> = points.flat_map(|point| [&point.station_key, &point.signal.bay.key]).collect();
        let names = names.into_iter().filter(|name| name.chars().all(crate::text::is_han) && is_new(name));
        let unknown = self.history.iter().map(Alarm::signal).filter(|signal| signal.role == Role::Unknown);
        let found =
            discover(unknown.map(|signal| signal.wording.as_str()), &Discovery::default(), |word| !is_new(word));
        let mut new: BTreeSet<String> = names.take(MOST_WORDS).cloned().collect();
        new.extend(found.into_iter().take(MOST_WORDS).map(|found| found.word));
        words.iter().for_each(|word| _ = new.remove(word));
        new.iter().for_each(|word| segmenter.add_word(word));
        words.extend(new);
        Ok(segmenter)
    }

    fn site_data(
        &self,
        library: &[Labelled],
        remembered: &[Labelled],
        rules: &Rules,
        segmenter: &Segmenter,
    ) -> Dataset {
        let mut data = Dataset::default();
        let (held_out, lessons): (Vec<_>, Vec<_>) = library.iter().partition(|one| one.held_out);
        // The held-out ones first, so that any twin of theirs is held out too.
        held_out.iter().for_each(|one| data.add(&tokens(&one.event, segmenter), &one.sample.kind, Part::HeldOut));
        let mut counts = BTreeMap::<&EventType, usize>::new();
        lessons.iter().for_each(|one| *counts.entry(&one.sample.kind).or_default() += 1);
        for one in &lessons {
            let repeats = (EVENTS_PER_TYPE / counts[&one.sample.kind]).clamp(1, MOST_REPEATS);
            data.add(&tokens(&one.event, segmenter), &one.sample.kind, Part::Training(repeats as u8));
        }
        for one in remembered.iter().filter(|one| !is_held_out(&one.event)) {
            data.add(&tokens(&one.event, segmenter), &one.sample.kind, Part::Training(1));
        }
        let sampled: FxHashSet<_> = self.samples.iter().map(Sample::id).collect();
        let has_history = self.latest.iter().any(|event| !sampled.contains(&event.id()));
        for event in unexplained(library, rules).iter().filter(|_| !has_history) {
            data.add(&tokens(event, segmenter), &EventType::Unknown, Part::Training(8));
        }
        for alarm in self.history {
            data.add_text(&line_tokens(alarm.signal(), segmenter));
        }
        data
    }

    fn dialects(&self) -> Result<Vec<Dialect>> {
        Ok(Dialect::all(self.assets)?.into_iter().filter(|dialect| !dialect.never_train).collect())
    }

    /// Leaves out the patterns that the site has given to a type of its own.
    fn simulate(
        &self,
        library: &[Labelled],
        lexicon: &Arc<Lexicon>,
        seed: u64,
        events: usize,
        mut take: impl FnMut(&Event, &EventType) -> Result<()>,
    ) -> Result<()> {
        let own = library.iter().filter(|one| matches!(one.sample.kind, EventType::Site(_)));
        let claimed: FxHashSet<u64> = own.map(|one| one.event.pattern()).collect();
        Corpus { dialects: &self.dialects()?, events, mix: None, seed }
            .each(lexicon, |event, kind| if claimed.contains(&event.pattern()) { Ok(()) } else { take(&event, &kind) })
    }

    /// Scores the candidate as it would run: from its file, through tract.
    fn try_out(
        &self,
        candidate: &[u8],
        library: &[Labelled],
        lexicon: &Arc<Lexicon>,
        report: &mut Stages,
    ) -> Result<(Trial, Vec<Sample>)> {
        let load = |file| Classifier::with_network(self.assets, Network::from_bytes(file)?);
        let (active, candidate) = (load(self.active)?, load(candidate)?);
        let (mut trial, mut silenced) = (Trial::default(), Vec::new());
        for one in library.iter().filter(|one| one.held_out) {
            report("stage.trying", 0.9)?;
            let Some(before) = one.sample.event(&self.lexicon) else { continue };
            trial.samples.add(&one.sample.kind, [(&active, &before), (&candidate, &one.event)])?;
            if silenced.len() < trial.samples.silenced.min(MOST_SHOWN) {
                silenced.push(one.sample.clone());
            }
        }
        let mut done = 0.9;
        self.simulate(library, lexicon, 103, TRIED, |event, kind| {
            done += 0.1 / TRIED as f32;
            report("stage.trying", done)?;
            let before = Sample::new(event, kind.clone(), Labeller::Rule).event(&self.lexicon);
            trial.simulated.add(kind, [(&active, before.as_ref().unwrap_or(event)), (&candidate, event)])
        })?;
        Ok((trial, silenced))
    }
}
