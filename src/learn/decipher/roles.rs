//! Gives an unknown wording the role that its sightings show, where they leave no doubt.

use std::collections::BTreeMap;

use super::Case;
use super::sighting::{Place, Sighting, Sightings, survey};
use crate::alarm::{Alarm, Bay, Equipment, Role};
use crate::event::{Event, EventType, Fact};

/// With no label to go by, fewer sightings than this may be chance.
const LEAST_SIGHTINGS: usize = 3;
/// With fewer openings than this that show no trip, a history cannot tell what comes with trips alone.
const MANY: usize = 20;
/// And with fewer lines than this, what acts with no opening at all.
const LEAST_LINES: usize = 500;
const MOST: f32 = 0.6;
const NEARLY_ALL: f32 = 0.9;

pub fn guess(cases: &[Case], lines: &[Alarm]) -> BTreeMap<String, Role> {
    let wordings = survey(cases, lines);
    let mut guessing = Guessing { cases, trips: cases.iter().map(is_trip).collect(), roles: BTreeMap::new() };
    for (&wording, sightings) in &wordings {
        guessing.roles.extend(around_reclose(sightings, cases).map(|role| (wording, role)));
    }
    guessing.find_trips(&wordings, lines.len() >= LEAST_LINES);
    guessing.name_elements(&wordings);
    guessing.find_routine(&wordings);
    guessing.roles.retain(|wording, role| wordings[wording].all.iter().any(|one| one.line.signal().role != *role));
    guessing.roles.into_iter().map(|(wording, role)| (wording.to_owned(), role)).collect()
}

/// By its label, or by what no controller does: close again within seconds, or open several breakers at once.
fn is_trip(case: &Case) -> bool {
    match &case.label {
        Some(label) => *label != EventType::Switching,
        None => case.event.proves_trip() || case.event.has_reclosed() || case.event.shows(Fact::SeveralOpened),
    }
}

fn around_reclose(sightings: &Sightings, cases: &[Case]) -> Option<Role> {
    let is_mostly = |place| sightings.all.len() >= LEAST_SIGHTINGS && sightings.share_at(&[place]) >= 0.5;
    // A breaker's poles may also open one after another.
    let recloses = sightings.share(|one| cases[one.case].event.has_reclosed()) >= 0.5;
    match () {
        () if !recloses => None,
        () if is_mostly(Place::BeforeReclose) && sightings.needs_opening() => Some(Role::Reclose),
        () if is_mostly(Place::BeforeSecondOpening) && sightings.needs_opening() => Some(Role::Accelerated),
        () => is_mostly(Place::AfterReclose).then_some(Role::Mechanism),
    }
}

/// Gas is often slower than the breakers that the differential opens, so this asks little.
fn leads(sightings: &Sightings) -> bool {
    sightings.share_at(&[Place::BeforeOpening]) >= 0.15
}

/// It comes first in many trips, before one protection or another, and hardly ever without one.
fn is_pickup(sightings: &Sightings, trips: usize) -> bool {
    let mut followers = BTreeMap::<&str, usize>::new();
    sightings.all.iter().filter_map(|one| one.next).for_each(|next| *followers.entry(next).or_default() += 1);
    let count = sightings.all.len();
    count >= MANY.max(trips / 4)
        && sightings.share(|one| one.next.is_some()) >= NEARLY_ALL
        && followers.values().all(|&times| (times as f32) < MOST * count as f32)
}

struct Guessing<'a> {
    cases: &'a [Case],
    /// For each case, whether anything shows that it was a trip, the guesses so far included.
    trips: Vec<bool>,
    roles: BTreeMap<&'a str, Role>,
}

impl<'a> Guessing<'a> {
    fn labels(&self, sightings: &Sightings, test: impl Fn(&EventType) -> bool) -> usize {
        let near = sightings.all.iter().filter(|one| one.place != Place::Elsewhere);
        near.filter(|one| self.cases[one.case].label.as_ref().is_some_and(&test)).count()
    }

    /// Each guess shows more events to be trips, which vouch for more wordings: a line's protection for the flag that
    /// all bays share, and that flag for a capacitor's protection. Those go first that are well vouched for, and
    /// often act alone.
    fn find_trips(&mut self, wordings: &BTreeMap<&'a str, Sightings>, has_lines: bool) {
        let mut explained: Vec<bool> = self.cases.iter().map(|case| case.event.shows(Fact::AnyProtection)).collect();
        let at_trip = [Place::BeforeOpening, Place::WithOpening, Place::BeforeSecondOpening];
        let (mut left, trips) = (Vec::from_iter(wordings), self.trips.iter().filter(|is_trip| **is_trip).count());
        left.retain(|(wording, sightings)| {
            let (faults, routine) = (
                self.labels(sightings, EventType::is_fault),
                self.labels(sightings, |kind| *kind == EventType::Switching),
            );
            let is_enough = sightings.all.len() >= LEAST_SIGHTINGS || faults > 0;
            let is_bound = sightings.needs_opening() && sightings.share_at(&at_trip) >= 0.75;
            let is_free = !self.roles.contains_key(*wording) && !is_pickup(sightings, trips) && !sightings.is_gas();
            is_enough && is_bound && 4 * routine <= faults && is_free
        });
        let mut leaders = vec![0; self.cases.len()];
        let leading = left.iter().flat_map(|(_, sightings)| &sightings.all);
        leading.for_each(|one| leaders[one.case] += usize::from(one.place == Place::BeforeOpening));
        let is_alone = |one: &Sighting| one.place == Place::BeforeOpening && leaders[one.case] == 1;
        loop {
            let is_tested = has_lines && self.trips.iter().filter(|is_trip| !**is_trip).count() >= MANY;
            let judged = left.iter().enumerate().filter_map(|(at, (_, sightings))| {
                let support = sightings.share(|one| self.trips[one.case]);
                let role = self.trip_role(sightings, support, is_tested, &explained)?;
                Some((support + sightings.share(is_alone), at, role))
            });
            let Some((_, at, role)) = judged.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
            let (wording, sightings) = left.remove(at);
            self.roles.insert(wording, role);
            for one in sightings.all.iter().filter(|one| at_trip.contains(&one.place)) {
                self.trips[one.case] = true;
                explained[one.case] |= role.trips();
            }
        }
    }

    /// A relay's pickup, or a contact that blinks as any breaker moves, is also seen at trips. Unless the history
    /// `is_tested` and would have shown it elsewhere, a wording must be all that explains most of its trips.
    fn trip_role(&self, sightings: &Sightings, support: f32, is_tested: bool, explained: &[bool]) -> Option<Role> {
        let case = |one: &Sighting| &self.cases[one.case];
        if !leads(sightings) {
            let on_lines = sightings.share(|one| case(one).event.kind == Equipment::Line);
            let vouched = sightings.share(|one| case(one).event.kind == Equipment::Line && self.trips[one.case]);
            let is_common = sightings.all.len() * 4 >= self.trips.iter().filter(|is_trip| **is_trip).count();
            return (is_tested && is_common && on_lines > 0.0 && vouched >= NEARLY_ALL * on_lines)
                .then_some(Role::TripFlag);
        }
        let is_certain = |one: &Sighting| is_trip(case(one));
        let is_needed =
            2.0 * sightings.share(|one| is_certain(one) && !explained[one.case]) > sightings.share(is_certain);
        let is_labelled = self.labels(sightings, EventType::is_fault) > 0;
        let is_believed = is_tested && support >= MOST || is_needed && (support >= 0.3 || is_labelled);
        // A bus also loses its voltage as a transformer trips, but only its protection opens its lines.
        let clears_bus = |one: &Sighting| {
            let event = &case(one).event;
            one.place == Place::BeforeOpening && event.shows(Fact::SeveralOpened) && event.has_opened(Equipment::Line)
        };
        match () {
            () if sightings.share(|one| one.follows_wide_trip) >= MOST => Some(Role::Undervoltage),
            () if sightings.share(|one| one.line.signal().bay.kind == Equipment::Bus) >= MOST => {
                (is_believed && sightings.share(clears_bus) >= 0.5).then_some(Role::BusProtection)
            }
            () => is_believed.then_some(Role::Protection),
        }
    }

    /// Where a label's type needs one element, it is the last protection to act of those that other labels do not claim.
    /// The events with the fewest to choose from go first, and may settle the others.
    fn name_elements(&mut self, wordings: &BTreeMap<&'a str, Sightings>) {
        let mut choices = BTreeMap::<usize, Vec<((bool, usize), &str, Role)>>::new();
        for (&wording, sightings) in wordings {
            // A breaker that closes after a transformer's trip is a transfer.
            let is_reclose = |event: &Event| event.has_reclosed() && !event.has_opened(Equipment::Transformer);
            let recloses = sightings.share(|one| is_reclose(&self.cases[one.case].event)) > 1.0 - NEARLY_ALL;
            let is_gas = sightings.is_gas();
            if recloses || !is_gas && !matches!(self.roles.get(wording), Some(Role::Protection | Role::BusProtection)) {
                continue;
            }
            let all = self.labels(sightings, EventType::is_fault);
            for one in &sightings.all {
                let Case { event, label: Some(label) } = &self.cases[one.case] else { continue };
                let Some(role) = element(label, &one.line.signal().bay) else { continue };
                let alike = self.labels(sightings, |kind| kind == label);
                // The differential also acts in gas trips, but gas never acts in an electrical one.
                let others = match role {
                    Role::Differential => self.labels(sightings, |kind| kind.is_fault() && !is_in_transformer(kind)),
                    _ => all - alike,
                };
                let is_possible = !is_gas || role == Role::TapChangerGas;
                if is_possible && !event.shows(Fact::Acted(role)) && alike >= 2 * others {
                    choices.entry(one.case).or_default().push(((is_gas, one.at), wording, role));
                }
            }
        }
        let mut choices: Vec<_> = choices.into_values().collect();
        choices.sort_by_key(|choices| (choices.len(), choices.iter().all(|(.., role)| *role != Role::Differential)));
        let mut named = BTreeMap::new();
        for choices in choices {
            if !choices.iter().any(|(_, wording, role)| named.get(wording) == Some(role)) {
                let free = choices.into_iter().filter(|(_, wording, _)| !named.contains_key(wording));
                named.extend(free.max().map(|(_, wording, role)| (wording, role)));
            }
        }
        self.roles.extend(named);
    }

    /// These guesses can make an opening routine, so they need more than the want of a trip's signs.
    fn find_routine(&mut self, wordings: &BTreeMap<&'a str, Sightings>) {
        let mut commanded: Vec<bool> = self.cases.iter().map(|case| case.event.shows(Fact::Commanded)).collect();
        let left: Vec<_> = wordings.iter().filter(|(wording, _)| !self.roles.contains_key(*wording)).collect();
        for &(wording, sightings) in &left {
            // One label may be a slip.
            let is_labelled = self.labels(sightings, |kind| *kind == EventType::Switching)
                > 1 + 2 * self.labels(sightings, EventType::is_fault);
            let is_like_order = sightings.share(|one| one.is_early) >= 0.5
                && sightings.share(|one| !self.trips[one.case]) >= NEARLY_ALL;
            if is_like_order && sightings.all.len() >= if is_labelled { LEAST_SIGHTINGS } else { MANY } {
                sightings.all.iter().for_each(|one| commanded[one.case] = true);
                // Only a person can tell an order from a slow protection that nothing else bears out.
                self.roles.extend(is_labelled.then_some((*wording, Role::Command)));
            }
        }
        // A bay's contact that blinks whenever the breaker moves, on an order as in a trip, and at other times too.
        for (wording, sightings) in left {
            let is_own = |one: &Sighting| {
                matches!(one.place, Place::BeforeOpening | Place::WithOpening) && !one.line.signal().bay.is_empty()
            };
            let on_orders = sightings.share(|one| commanded[one.case] && !self.trips[one.case]);
            let is_harmless =
                !sightings.needs_opening() || self.labels(sightings, |kind| *kind == EventType::Switching) > 1;
            if sightings.all.len() >= MANY
                && sightings.share(is_own) >= MOST
                && on_orders >= 0.1
                && is_harmless
                && sightings.share(|one| self.trips[one.case]) >= 0.1
            {
                self.roles.entry(wording).or_insert(Role::ControlCircuit);
            }
        }
    }
}

fn is_in_transformer(label: &EventType) -> bool {
    matches!(label, EventType::TransformerElectrical | EventType::TransformerGas | EventType::TapChangerGas)
}

fn element(label: &EventType, bay: &Bay) -> Option<Role> {
    Some(match label {
        _ if is_in_transformer(label) && bay.kind != Equipment::Transformer && !bay.is_empty() => return None,
        EventType::TransformerElectrical if bay.side.is_none() => Role::Differential,
        EventType::TransformerGas => Role::Gas,
        EventType::TapChangerGas => Role::TapChangerGas,
        EventType::BackupTrip => Role::Backup,
        EventType::BreakerFailure if bay.kind == Equipment::Transformer => Role::Backup,
        EventType::BreakerFailure => Role::BreakerFailure,
        EventType::SchemeTrip => Role::Scheme,
        EventType::OtherTrip => Role::OtherProtection,
        _ => return None,
    })
}
