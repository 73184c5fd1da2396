//! Simulated logs, read by the real parser and grouping, and matched to their answers.

use std::sync::Arc;

use anyhow::{Result, bail};

use crate::alarm::{Format, Lexicon, Line, Parser, Zone};
use crate::classify::{Classifier, Memory};
use crate::event::{Event, EventType, Grouping, NoGrid, Windows};
use crate::sim::{self, Answer, Dialect, Found, Mix, Score, Settings};

/// The most events from one simulated city. Each city has its own names, and its stations their own wording.
const EVENTS_PER_CITY: usize = 1000;
const EVENTS_PER_GARBLING: usize = 50;

pub struct Simulated {
    events: Vec<Event>,
    answers: Vec<Answer>,
}

impl Simulated {
    pub fn run(dialect: &Dialect, settings: &Settings, lexicon: &Arc<Lexicon>) -> Result<Self> {
        let log = sim::run(dialect, settings)?;
        // A fixed zone, so that a seed gives the same events on any machine.
        let format = Format { zone: "+08:00".parse::<Zone>()?, day_first: dialect.day_first(), ..Format::default() };
        let mut parser = Parser::new(lexicon.clone(), &format)?;
        let mut alarms = Vec::new();
        let mut keep = |line| {
            if let Line::Alarm(alarm) = line {
                alarms.push(alarm);
            }
        };
        log.lines.iter().zip(1..).for_each(|(line, number)| parser.push(number, line, &mut keep));
        parser.finish(&mut keep);
        if alarms.is_empty() {
            bail!("no line of the dialect {} could be read", dialect.name);
        }
        alarms.sort_by_key(|alarm| alarm.time.millis);
        let mut windows = Windows::new(Grouping::default());
        windows.push(0, alarms.into_iter().collect());
        Ok(Self { events: windows.finish(&NoGrid), answers: log.answers })
    }

    /// The events that have an answer, with their true types.
    pub fn labelled(self) -> Vec<(Event, EventType)> {
        let found: Vec<Found> = self.events.iter().map(|event| found(event, EventType::Unknown, None)).collect();
        let paired = self.events.into_iter().zip(sim::pair(&found, &self.answers));
        let paired = paired.filter_map(|(event, answer)| Some((event, &self.answers[answer?])));
        paired.filter(|(_, answer)| !answer.consequence).map(|(event, answer)| (event, answer.kind.clone())).collect()
    }

    /// Marks the whole pipeline, with no corrections remembered.
    pub fn score(&self, classifier: &Classifier) -> Result<Score> {
        let judged = self.events.iter().map(|event| {
            let verdict = classifier.verdict(event, &Memory::default())?;
            Ok(found(event, verdict.kind, Some(verdict.model_type)))
        });
        Ok(Score::new(&judged.collect::<Result<Vec<_>>>()?, &self.answers))
    }
}

fn found(event: &Event, kind: EventType, model_type: Option<EventType>) -> Found {
    Found {
        time: event.time.local().naive_local(),
        station: event.station.clone(),
        equipment: event.equipment.clone(),
        breakers: event.breakers.clone(),
        kind,
        model_type,
    }
}

/// Labelled events, shared evenly among some dialects.
#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    pub dialects: &'a [Dialect],
    /// About how many: the grouping loses or splits a few.
    pub events: usize,
    /// None gives two parts with every type equally often to one in the field's shares, where line faults rule.
    pub mix: Option<Mix>,
    pub seed: u64,
}

impl Corpus<'_> {
    pub fn each(self, lexicon: &Arc<Lexicon>, mut take: impl FnMut(Event, EventType) -> Result<()>) -> Result<()> {
        let mixes = self.mix.map_or(vec![Mix::Even, Mix::Even, Mix::Field], |mix| vec![mix]);
        for (dialect, settings) in self.cities(&mixes, EVENTS_PER_CITY) {
            let labelled = Simulated::run(dialect, &settings, lexicon)?.labelled();
            labelled.into_iter().try_for_each(|(event, kind)| take(event, kind))?;
        }
        Ok(())
    }

    /// The same with words that nobody knows, so that a network learns what the order and timing of lines say alone,
    /// and how little that sometimes is. Guessing needs true odds, so the shares are the field's, with its switching.
    pub fn each_garbled(
        self,
        lexicon: &Arc<Lexicon>,
        mut take: impl FnMut(Event, EventType) -> Result<()>,
    ) -> Result<()> {
        let faults = Self { events: self.events / 2, ..self };
        for (dialect, settings) in faults.cities(&[Mix::Field], EVENTS_PER_GARBLING) {
            let (dialect, settings) = (dialect.garbled(settings.seed)?, Settings { routine: 1.0, ..settings });
            let labelled = Simulated::run(&dialect, &settings, lexicon)?.labelled();
            labelled.into_iter().try_for_each(|(event, kind)| take(event, kind))?;
        }
        Ok(())
    }

    fn cities(&self, mixes: &[Mix], most_events: usize) -> Vec<(&Dialect, Settings)> {
        let round = self.dialects.len().max(1) * mixes.len();
        let cities = self.events.div_ceil(most_events * round) * round;
        let plan = self.dialects.iter().flat_map(|dialect| mixes.iter().map(move |&mix| (dialect, mix)));
        let settings = plan.cycle().take(cities).enumerate().filter_map(|(city, (dialect, mix))| {
            // Far from the small seeds that people give `simulate` and `eval`.
            let seed = self.seed.wrapping_add(1).wrapping_mul(1 << 20).wrapping_add(city as u64);
            let events = ((self.events + city) / cities) as u64;
            (events > 0).then(|| (dialect, Settings { mix, ..Settings::training(seed, events) }))
        });
        settings.collect()
    }
}
