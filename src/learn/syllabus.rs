//! Puts groups of events in the order in which their labels teach most. By size alone, fifty decisions never reach the
//! rare types.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Names;
use crate::alarm::{Equipment, State};
use crate::classify::Verdict;
use crate::event::{Event, Fact};

/// From an opening, when the signals come that tell its type: the protection, and the reclose.
const NEAR_MS: RangeInclusive<i64> = -1000..=4000;
const PROMPT_MS: i64 = 1000;
/// What is left to learn of a cause after each label on an event that has it.
const LEFT_TO_LEARN: f32 = 0.3;
/// What a label adds where lines reclose, as their breakers' movements tell both the type and what a wording means.
const LEFT_ON_A_LINE: f32 = 0.1;
/// How much more a decision is worth where it is about trips, and not routine switching.
const TRIP: f32 = 10.0;
/// A network can be sure and wrong.
const LEAST_DOUBT: f32 = 0.1;

/// What the lexicon cannot explain of an event, and a label may: wordings near its opening, and its kind of plant.
pub fn causes(event: &Event, names: &Names) -> BTreeSet<String> {
    let near = unknown_lines(event, names).filter(|(_, is_near)| *is_near).map(|(wording, _)| wording.to_owned());
    near.chain(event.unknown_plant()).collect()
}

fn unknown_lines<'a>(event: &'a Event, names: &Names) -> impl Iterator<Item = (&'a str, bool)> {
    let lines = event.alarms.iter().filter(|line| line.signal().partly_unknown && line.signal().state != State::Off);
    lines.map(|line| (names.strip(&line.signal().wording), NEAR_MS.contains(&(line.time.millis - event.time.millis))))
}

pub struct Syllabus<'a> {
    names: &'a Names,
    sightings: FxHashMap<String, Sightings>,
    /// A lesson is a cause in one setting: the same wording may mean another type on a capacitor than on a line.
    numbers: FxHashMap<(String, String), usize>,
    lessons: Vec<Lesson>,
    groups: Vec<Group>,
}

/// How many events have a wording near their opening, how many elsewhere, and how many of the former reclosed.
#[derive(Default)]
struct Sightings {
    near: f32,
    far: f32,
    reclosed: f32,
}

struct Lesson {
    cause: String,
    events: f32,
    left: f32,
    is_on_line: bool,
}

struct Group {
    events: f32,
    urgency: f32,
    lessons: Vec<usize>,
}

impl<'a> Syllabus<'a> {
    pub fn new(names: &'a Names) -> Self {
        let (sightings, numbers, lessons, groups) = Default::default();
        Self { names, sightings, numbers, lessons, groups }
    }

    /// `plant` is the history's word for its equipment, where the event alone does not show that it is no feeder.
    fn lessons_of(&mut self, event: &Event, plant: Option<String>) -> Vec<usize> {
        let facts = [Fact::Reclosed, Fact::TrippedAgain, Fact::SeveralOpened, Fact::AllTagged];
        // A label on two of a transformer's protections does not say which made its type.
        let in_tank = event.alarms.iter().filter(|line| {
            let (signal, bay) = (line.signal(), &line.signal().bay);
            let is_prompt = (line.time.millis - event.time.millis).abs() <= PROMPT_MS;
            bay.kind == Equipment::Transformer && bay.breaker.is_empty() && is_prompt && signal.state == State::On
        });
        let is_alone = BTreeSet::from_iter(in_tank.map(|line| &line.signal().wording)).len() == 1;
        let setting =
            format!("{:?}", (event.kind, event.unknown_plant(), &plant, is_alone, facts.map(|fact| event.shows(fact))));
        let is_on_line = event.kind == Equipment::Line && event.unexplained_bay().is_none();
        let number = |cause: String| {
            *self.numbers.entry((cause.clone(), setting.clone())).or_insert_with(|| {
                self.lessons.push(Lesson { cause, events: 0.0, left: 1.0, is_on_line });
                self.lessons.len() - 1
            })
        };
        causes(event, self.names)
            .into_iter()
            .chain(plant.filter(|_| event.unknown_plant().is_none()))
            .map(number)
            .collect()
    }

    pub fn add_labelled(&mut self, event: &Event, plant: Option<String>) {
        self.lessons_of(event, plant).into_iter().for_each(|lesson| self.lessons[lesson].left *= LEFT_TO_LEARN);
    }

    pub fn add_group(&mut self, example: &Event, plant: Option<String>, events: usize, verdict: &Verdict) {
        let (events, lessons) = (events as f32, self.lessons_of(example, plant));
        lessons.iter().for_each(|&lesson| self.lessons[lesson].events += events);
        for (wording, is_near) in unknown_lines(example, self.names) {
            let Sightings { near, far, reclosed } = self.sightings.entry(wording.to_owned()).or_default();
            *reclosed += if is_near && example.has_reclosed() { events } else { 0.0 };
            *(if is_near { near } else { far }) += events;
        }
        let is_disputed = verdict.rule_type.as_ref().is_some_and(|kind| *kind != verdict.model_type);
        let sureness = verdict.likeliest.first().filter(|_| !is_disputed).map_or(0.0, |(_, share)| *share);
        let stake = if verdict.alerts || example.shows_trip() { TRIP } else { 1.0 };
        self.groups.push(Group { events, urgency: stake * (LEAST_DOUBT + 1.0 - sureness), lessons });
    }

    /// The groups' places in the order of adding, best first.
    pub fn order(self) -> impl Iterator<Item = usize> {
        let Self { sightings, mut lessons, groups, .. } = self;
        for lesson in &mut lessons {
            let Some(&Sightings { near, far, reclosed }) = sightings.get(&lesson.cause) else { continue };
            // A stray alarm falls anywhere in the window, and teaches nothing.
            lesson.events *= (near / (near + far)).powi(2);
            lesson.left *= if lesson.is_on_line && 3.0 * reclosed > near { LEFT_ON_A_LINE } else { 1.0 };
        }
        let mut left: Vec<_> = groups.into_iter().enumerate().collect();
        std::iter::from_fn(move || {
            let worth = |group: &Group| {
                let taught: f32 = group.lessons.iter().map(|&at| lessons[at].events.sqrt() * lessons[at].left).sum();
                group.urgency * (taught + 0.3 * group.events.sqrt())
            };
            let best = left.iter().map(|(_, group)| -worth(group)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?.0;
            let (place, group) = left.remove(best);
            group.lessons.into_iter().for_each(|at| lessons[at].left *= LEFT_TO_LEARN);
            Some(place)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alarm::{Alarm, Lexicon, Time};
    use crate::assets::Assets;
    use crate::classify::{Classifier, Memory};

    #[test]
    fn small_groups_with_a_new_cause_come_before_more_of_the_same_and_before_a_stray() {
        let (assets, names) = (Assets::default(), Names::default());
        let (lexicon, classifier) = (Lexicon::load(&assets).unwrap(), Classifier::load(&assets, None).unwrap());
        let event = |signals: &[(i64, &str)]| {
            let line = |millis, text: &str, status| Alarm {
                time: Time { millis, offset: 0 },
                point: lexicon.point("城东变", &format!("滨河线124{text}"), status).into(),
            };
            let lines = signals.iter().map(|&(millis, text)| line(millis, text, "动作"));
            Event::from_lines(lines.chain([line(0, "开关", "分闸")]).collect()).unwrap()
        };
        let (common, rare) = (event(&[(-50, "甲乙")]), event(&[(-50, "丙丁")]));
        let (stray, far_stray) = (event(&[(-50, "甲乙"), (900, "戊己")]), event(&[(-50, "甲乙"), (9000, "戊己")]));
        let verdict = classifier.verdict(&common, &Memory::default()).unwrap();

        let mut syllabus = Syllabus::new(&names);
        (0..4).for_each(|_| syllabus.add_labelled(&common, None));
        for (example, events) in [(&common, 20), (&stray, 4), (&far_stray, 16), (&rare, 3), (&rare, 2)] {
            syllabus.add_group(example, None, events, &verdict);
        }
        assert_eq!(syllabus.order().take(3).collect::<Vec<_>>(), [3, 0, 2]);
    }
}
