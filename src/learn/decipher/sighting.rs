//! Where each unknown wording falls against the movements of its bay's breaker.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use crate::alarm::{Alarm, Bay, Equipment, Role, Signal, State};
use crate::event::{DEAD_TIME_MS, Event, Fact, LEAD_MS, SETTLED_MS};
use crate::learn::Names;

/// From a relay's order to its breaker's movement, unless the site is slow to report positions.
const PROMPT_MS: RangeInclusive<i64> = 20..=300;
/// From a trip to the drop-out of the capacitors on the bus that it killed.
const DROPOUT_MS: RangeInclusive<i64> = 200..=3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Where a protection acts.
    BeforeOpening,
    /// Too close to the opening to have caused it, or just after.
    WithOpening,
    /// Too long before it to be a relay.
    Earlier,
    BeforeReclose,
    AfterReclose,
    BeforeSecondOpening,
    /// While a reclose might still come.
    DeadTime,
    Elsewhere,
}

/// The first time that a wording acted in an event.
pub struct Sighting<'a> {
    pub case: usize,
    /// Its place among the event's lines.
    pub at: usize,
    pub line: &'a Alarm,
    pub place: Place,
    /// It came when an order to open is given. At a slow site, so does a protection.
    pub is_early: bool,
    /// The wording of the next signal before the opening that may be a protection.
    pub next: Option<&'a str>,
    /// Its breaker opened a moment after a transformer's, or after several.
    pub follows_wide_trip: bool,
}

#[derive(Default)]
pub struct Sightings<'a> {
    pub all: Vec<Sighting<'a>>,
    /// Of the latest lines, how many have it acting, and how many of those are in no event.
    recent: usize,
    alone: usize,
}

impl Sightings<'_> {
    pub fn share(&self, test: impl Fn(&Sighting) -> bool) -> f32 {
        self.all.iter().filter(|one| test(one)).count() as f32 / self.all.len() as f32
    }

    pub fn share_at(&self, places: &[Place]) -> f32 {
        self.share(|one| places.contains(&one.place))
    }

    /// The lexicon knows a word in it for gas. Only whose gas is left to guess.
    pub fn is_gas(&self) -> bool {
        self.all.iter().all(|one| one.line.signal().role == Role::Gas)
    }

    /// Whether it hardly acts unless a breaker opens. The log may have lost an opening or two.
    pub fn needs_opening(&self) -> bool {
        self.alone <= 1 + self.recent / 5
    }
}

/// The lexicon has no word for it, or has only guessed at one.
fn is_open_to_guess(signal: &Signal) -> bool {
    let is_settled = signal.role.is_position()
        || signal.role == Role::Pickup
        || signal.is_trigger() && !matches!(signal.role, Role::Protection | Role::Gas);
    signal.state == State::On && signal.partly_unknown && !signal.wording.is_empty() && (!is_settled || signal.guessed)
}

/// By wording, without any name in front.
pub fn survey<'a>(cases: &'a [Case], lines: &[Alarm]) -> BTreeMap<&'a str, Sightings<'a>> {
    let unknown =
        |case: &'a Case| case.event.alarms.iter().enumerate().filter(|(_, line)| is_open_to_guess(line.signal()));
    let names = Names::among(cases.iter().flat_map(unknown).map(|(_, line)| line.signal().wording.as_str()));
    let mut wide = FxHashMap::<&str, Vec<&Event>>::default();
    for Case { event, .. } in cases {
        if event.has_opened(Equipment::Transformer) || event.shows(Fact::SeveralOpened) {
            wide.entry(&event.station_key).or_default().push(event);
        }
    }
    let delay = longest_delay(cases);
    let (mut found, mut in_events) = (BTreeMap::<&str, Sightings>::new(), FxHashSet::default());
    for (index, case @ Case { event, .. }) in cases.iter().enumerate() {
        let mut firsts = BTreeMap::<&str, Sighting>::new();
        for (at, line) in unknown(case) {
            in_events.insert((line.time.millis, line.signal().wording.as_str()));
            let mut earlier = wide.get(event.station_key.as_str()).into_iter().flatten();
            let follows_wide_trip = earlier.any(|trip| may_drop_out(line, trip));
            let (place, is_early) = (place(event, at, delay), place(event, at, *PROMPT_MS.end()) == Place::Earlier);
            let later = event.alarms[at + 1..].iter().map(Alarm::signal).take_while(|signal| !signal.is_opening());
            let next = later.filter(|signal| may_trip(signal)).map(|signal| signal.wording.as_str()).next();
            let sighting = Sighting { case: index, at, line, place, is_early, next, follows_wide_trip };
            let wording = if line.signal().role == Role::Unknown {
                names.strip(&line.signal().wording)
            } else {
                &line.signal().wording
            };
            if firsts.get(wording).is_none_or(|first| first.place == Place::Elsewhere) {
                firsts.insert(wording, sighting);
            }
        }
        firsts.into_iter().for_each(|(wording, first)| found.entry(wording).or_default().all.push(first));
    }
    let unlabelled = cases.iter().filter(|case| case.label.is_none());
    let since = unlabelled.map(|case| case.event.time.millis).min().unwrap_or(i64::MIN);
    for line in lines.iter().filter(|line| line.time.millis >= since && is_open_to_guess(line.signal())) {
        let wording = line.signal().wording.as_str();
        let known = if found.contains_key(wording) { wording } else { names.strip(wording) };
        if let Some(sightings) = found.get_mut(known) {
            sightings.recent += 1;
            sightings.alone += usize::from(!in_events.contains(&(line.time.millis, wording)));
        }
    }
    found
}

fn may_drop_out(line: &Alarm, wide_trip: &Event) -> bool {
    let (gap, bay) = (line.time.millis - wide_trip.time.millis, &line.signal().bay);
    let is_same_second = gap == 0 && line.time.millis % 1000 == 0 && wide_trip.has_opened(Equipment::Transformer);
    let is_branch = !bay.is_empty() && !matches!(bay.kind, Equipment::Transformer | Equipment::Bus);
    is_branch && (DROPOUT_MS.contains(&gap) || is_same_second)
}

fn may_trip(signal: &Signal) -> bool {
    !signal.bay.is_empty() && (signal.is_trip() || signal.acts(Role::Unknown))
}

/// The milliseconds from that line to each such movement of its bay's breaker.
fn moves(event: &Event, at: usize, test: fn(&Signal) -> bool) -> impl Iterator<Item = i64> {
    let (lines, line) = (&event.alarms, &event.alarms[at]);
    // In a log of whole seconds, only the order of the lines tells cause from effect.
    let is_coarse = lines.iter().all(|line| line.time.millis % 1000 == 0);
    let until = move |other: usize| match lines[other].time.millis - line.time.millis {
        gap @ (0 | 1000) if is_coarse && (other > at || gap > 0) => *PROMPT_MS.start(),
        gap => gap,
    };
    let is_own = move |other: &Signal| test(other) && governs(&line.signal().bay, &other.bay);
    (0..lines.len()).filter(move |&other| is_own(lines[other].signal())).map(until)
}

/// How long after a relay's order this site may show the opening. Lines that reclosed have certainly tripped.
fn longest_delay(cases: &[Case]) -> i64 {
    let delay = |Case { event, .. }: &Case| {
        let relays = (0..event.alarms.len()).filter(|&at| may_trip(event.alarms[at].signal()));
        let gaps = relays.filter_map(|at| moves(event, at, Signal::is_opening).next());
        gaps.filter(|gap| gap >= PROMPT_MS.start()).min()
    };
    let mut delays = Vec::from_iter(cases.iter().filter(|case| case.event.has_reclosed()).filter_map(delay));
    delays.sort_unstable();
    let usual = delays.get(delays.len() * 4 / 5).copied().unwrap_or_default();
    (usual * 3 / 2).clamp(*PROMPT_MS.end(), LEAD_MS)
}

fn place(event: &Event, at: usize, delay: i64) -> Place {
    let moves = |test| moves(event, at, test);
    let Some(opening) = moves(Signal::is_opening).next() else { return Place::Elsewhere };
    let is_prompt = |gap: i64| (1..=delay).contains(&gap);
    match opening {
        _ if (*PROMPT_MS.start()..=delay).contains(&opening) => Place::BeforeOpening,
        0..=3000 if opening > delay => Place::Earlier,
        _ if (1 - DEAD_TIME_MS..*PROMPT_MS.start()).contains(&opening) => Place::WithOpening,
        _ if !(-SETTLED_MS..0).contains(&opening) => Place::Elsewhere,
        _ if moves(Signal::is_closing).any(is_prompt) => Place::BeforeReclose,
        _ if moves(Signal::is_opening).any(is_prompt) => Place::BeforeSecondOpening,
        _ if moves(Signal::is_closing).any(|gap| is_prompt(1 - gap)) => Place::AfterReclose,
        _ => Place::DeadTime,
    }
}

/// Whether a signal of one bay can be about the other's breaker.
fn governs(signal: &Bay, breaker: &Bay) -> bool {
    let is_wide = signal.is_empty() || signal.kind == Equipment::Bus;
    let is_same = |a: &str, b: &str| !a.is_empty() && a == b;
    // A transformer's breakers may go by their numbers alone, and its bay by its name.
    let cannot_tell =
        signal.breaker.is_empty() && breaker.key.is_empty() || signal.key.is_empty() && breaker.breaker.is_empty();
    is_wide || is_same(&signal.key, &breaker.key) || is_same(&signal.breaker, &breaker.breaker) || cannot_tell
}
