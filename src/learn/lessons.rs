//! What is most worth asking an operator about: which wordings, and which events first.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::alarm::State;
use crate::event::Event;

/// A beginning is a name once it stands before this many wordings that also occur alone.
const LEAST_ENDINGS: usize = 4;
/// How far from an opening the protection that caused it may be logged.
const NEAR_MS: u64 = 1000;
/// What is left to learn of a wording after each label on an event that has it.
const LEFT_TO_LEARN: f32 = 0.25;

/// Names that the lexicon did not recognise, and so left on the front of wordings.
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn among<'a>(wordings: impl Iterator<Item = &'a str>) -> Self {
        let alone: FxHashSet<&str> = wordings.collect();
        let mut endings = FxHashMap::<&str, usize>::default();
        for (name, ending) in alone.iter().flat_map(|wording| cuts(wording)) {
            *endings.entry(name).or_default() += usize::from(alone.contains(ending));
        }
        Self(
            endings.into_iter().filter(|&(_, count)| count >= LEAST_ENDINGS).map(|(name, _)| name.to_owned()).collect(),
        )
    }

    /// The wording without its name. A lesson on that holds whatever is in front.
    pub fn strip<'a>(&self, wording: &'a str) -> &'a str {
        cuts(wording).filter(|(name, _)| self.0.contains(*name)).last().map_or(wording, |(_, ending)| ending)
    }
}

/// The pieces of the unknown wordings around an event's opening: English words, and pairs of Chinese characters.
pub fn causes(event: &Event) -> Vec<&str> {
    let near = event.alarms.iter().filter(|line| line.time.millis.abs_diff(event.time.millis) <= NEAR_MS);
    let unknown = near.map(|line| line.signal()).filter(|signal| signal.partly_unknown && signal.state != State::Off);
    let mut pieces = BTreeSet::new();
    for word in unknown.flat_map(|signal| signal.wording.split(' ')) {
        let bounds: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        match word.is_ascii() {
            true => pieces.extend([word]),
            false => pieces.extend(bounds.windows(3).map(|pair| &word[pair[0]..pair[2]])),
        }
    }
    pieces.into_iter().collect()
}

fn cuts(wording: &str) -> impl Iterator<Item = (&str, &str)> {
    crate::alarm::endings(wording).map(|ending| (&wording[..wording.len() - ending.len()], ending))
}

/// Puts groups of events in the order in which their labels teach most: by size, and by how many other events share
/// a cause that no label has covered yet. By size alone, fifty decisions never reach the rare types.
#[derive(Default)]
pub struct Syllabus {
    numbers: FxHashMap<String, usize>,
    /// For each cause, the events that have it, and the share that is left to learn.
    causes: Vec<(f32, f32)>,
    /// For each group, its events, its urgency and its causes.
    groups: Vec<(f32, f32, Vec<usize>)>,
}

impl Syllabus {
    fn number(&mut self, cause: &str) -> usize {
        *self.numbers.entry(cause.to_owned()).or_insert_with(|| {
            self.causes.push((0.0, 1.0));
            self.causes.len() - 1
        })
    }

    pub fn add_labelled(&mut self, causes: &[&str]) {
        for cause in causes {
            let number = self.number(cause);
            self.causes[number].1 *= LEFT_TO_LEARN;
        }
    }

    /// `urgency` multiplies what the group is worth.
    pub fn add_group(&mut self, events: usize, urgency: f32, causes: &[&str]) {
        let causes: Vec<usize> = causes.iter().map(|cause| self.number(cause)).collect();
        causes.iter().for_each(|&cause| self.causes[cause].0 += events as f32);
        self.groups.push((events as f32, urgency, causes));
    }

    /// The groups' places in the order of adding, best first.
    pub fn order(self) -> impl Iterator<Item = usize> {
        let Self { mut causes, groups, .. } = self;
        let mut left: Vec<_> = groups.into_iter().enumerate().collect();
        std::iter::from_fn(move || {
            let worth = |(events, urgency, own): &(f32, f32, Vec<usize>)| {
                urgency * (events + own.iter().map(|&cause| causes[cause].0 * causes[cause].1).fold(0.0, f32::max))
            };
            let best = left.iter().map(|(_, group)| -worth(group)).enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?.0;
            let (place, (.., own)) = left.remove(best);
            own.into_iter().for_each(|cause| causes[cause].1 *= LEFT_TO_LEARN);
            Some(place)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beginning_that_many_wordings_share_is_a_name() {
        let alone = ["甲种灯", "乙种灯", "丙种灯", "丁种灯"];
        let named = alone.map(|wording| format!("东区柜{wording}"));
        let names = Names::among(alone.into_iter().chain(named.iter().map(String::as_str)).chain(["有载甲种灯"]));
        assert_eq!(["东区柜戊种卡", "有载甲种灯"].map(|wording| names.strip(wording)), ["戊种卡", "有载甲种灯"]);
    }

    #[test]
    fn a_small_group_with_a_new_cause_comes_before_more_of_the_same() {
        let mut syllabus = Syllabus::default();
        (0..4).for_each(|_| syllabus.add_labelled(&["common"]));
        syllabus.add_group(5, 1.0, &["common"]);
        syllabus.add_group(200, 1.0, &["common"]);
        (0..8).for_each(|_| syllabus.add_group(1, 1.0, &["rare"]));
        assert_eq!(syllabus.order().take(4).collect::<Vec<_>>(), [1, 2, 0, 3]);
    }
}
