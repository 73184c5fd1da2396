//! Puts groups of events in the order in which their labels teach most. By size alone, fifty decisions never reach the
//! rare types.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Names;
use crate::alarm::State;
use crate::classify::Verdict;
use crate::event::{Event, Fact};

/// From an opening, when the signals come that tell its type: the protection, and the reclose.
const NEAR_MS: RangeInclusive<i64> = -1000..=4000;
/// What is left to learn of a cause after each label on an event that has it.
const LEFT_TO_LEARN: f32 = 0.3;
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
    /// How many events have each wording near their opening, and how many elsewhere.
    sightings: FxHashMap<String, (f32, f32)>,
    /// A lesson is a cause in one setting: the same wording may mean another type on a capacitor than on a line.
    numbers: FxHashMap<(String, String), usize>,
    lessons: Vec<Lesson>,
    groups: Vec<Group>,
}

struct Lesson {
    cause: String,
    events: f32,
    left: f32,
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

    fn lessons_of(&mut self, event: &Event) -> Vec<usize> {
        let facts = [Fact::Reclosed, Fact::TrippedAgain, Fact::SeveralOpened, Fact::AllTagged];
        let setting = format!("{:?}", (event.kind, event.unknown_plant(), facts.map(|fact| event.shows(fact))));
        let number = |cause: String| {
            *self.numbers.entry((cause.clone(), setting.clone())).or_insert_with(|| {
                self.lessons.push(Lesson { cause, events: 0.0, left: 1.0 });
                self.lessons.len() - 1
            })
        };
        causes(event, self.names).into_iter().map(number).collect()
    }

    pub fn add_labelled(&mut self, event: &Event) {
        self.lessons_of(event).into_iter().for_each(|lesson| self.lessons[lesson].left *= LEFT_TO_LEARN);
    }

    pub fn add_group(&mut self, example: &Event, events: usize, verdict: &Verdict) {
        let (events, lessons) = (events as f32, self.lessons_of(example));
        lessons.iter().for_each(|&lesson| self.lessons[lesson].events += events);
        for (wording, is_near) in unknown_lines(example, self.names) {
            let (near, far) = self.sightings.entry(wording.to_owned()).or_default();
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
            // A stray alarm falls anywhere in the window, and teaches nothing.
            lesson.events *= sightings.get(&lesson.cause).map_or(1.0, |(near, far)| (near / (near + far)).powi(2));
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
        (0..4).for_each(|_| syllabus.add_labelled(&common));
        for (example, events) in [(&common, 20), (&stray, 4), (&far_stray, 16), (&rare, 3), (&rare, 2)] {
            syllabus.add_group(example, events, &verdict);
        }
        assert_eq!(syllabus.order().take(3).collect::<Vec<_>>(), [3, 0, 2]);
    }
}
