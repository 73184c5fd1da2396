//! Cuts each bay's lines into episodes: one trip with its reclose, or one opening.

use std::collections::BTreeMap;

use super::bays::Bays;
use crate::alarm::{Alarm, Bay, Equipment, Role, Signal};

/// A breaker that has stayed closed this long has reclosed for good; one that has stayed open will not reclose.
pub const SETTLED_MS: i64 = 6000;
/// No recloser is quicker.
pub const DEAD_TIME_MS: i64 = 400;
/// How far apart the stamps of things that happened together can be.
pub const TOGETHER_MS: i64 = 1000;
/// How many of a bay's lines, or of a station's like bays, are compared. It keeps a flood's cost linear.
pub const MOST_COMPARED: usize = 200;

#[derive(Clone, Debug)]
pub struct Episode {
    pub bay: Bay,
    /// Places in the station's lines.
    pub lines: Vec<usize>,
    pub first: i64,
    pub last: i64,
    /// The roles of its triggers, but for openings.
    pub roles: Vec<Role>,
    pub opened: Option<i64>,
    pub closed_again: bool,
    pub commanded: bool,
}

impl Episode {
    pub fn new(bay: Bay, at: i64) -> Self {
        let (lines, roles) = Default::default();
        Self { bay, lines, first: at, last: at, roles, opened: None, closed_again: false, commanded: false }
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn trips(&self) -> bool {
        self.roles.iter().any(|role| role.trips())
    }

    /// A slow recloser says that it has begun as the breaker opens, and may take longer than [`SETTLED_MS`].
    fn awaits_reclose(&self) -> bool {
        let has_only_begun = self.opened.is_some_and(|opened| self.last - opened < DEAD_TIME_MS);
        self.has(Role::Reclose) && !self.closed_again && has_only_begun
    }

    pub fn absorb(&mut self, other: Self) {
        if self.bay.is_empty() && !self.has(Role::AutoTransfer) && other.bay.kind == Equipment::Transformer {
            self.bay = other.bay;
        }
        self.lines.extend(other.lines);
        // The capacitors that drop out after a trip do not make it a drop-out.
        let trips = self.trips();
        self.roles.extend(other.roles.into_iter().filter(|role| *role != Role::Undervoltage || !trips));
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.opened = self.opened.into_iter().chain(other.opened).min();
        self.closed_again |= other.closed_again;
    }

    fn note(&mut self, signal: &Signal, at: i64) {
        self.last = at;
        if signal.is_opening() {
            self.opened.get_or_insert(at);
            self.commanded |= signal.commanded;
        } else if !self.has(signal.role) {
            self.roles.push(signal.role);
        }
    }
}

/// The episodes, and the lines that belong to none.
pub fn cut(lines: &[Alarm], bays: &Bays, window: i64) -> (Vec<Episode>, Vec<usize>) {
    let station = bays.all.len();
    let mut by_bay = vec![Vec::new(); station + 1];
    let mut transfers = BTreeMap::<Option<u16>, Vec<usize>>::new();
    let mut loose = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match (line.signal().role, bays.of_line[at]) {
            // An auto-transfer is named after a bay, but is no part of that bay's own trip. Each voltage has its own.
            (Role::AutoTransfer, _) => transfers.entry(line.signal().bay.kv).or_default().push(at),
            (_, Some(bay)) => by_bay[bay].push(at),
            _ if line.signal().is_trigger() => by_bay[station].push(at),
            _ => loose.push(at),
        }
    }
    let mut episodes = Vec::new();
    let own = bays.all.iter().cloned().chain([Bay::default()]).zip(by_bay);
    for (bay, places) in own.chain(transfers.into_iter().map(|(kv, places)| (Bay { kv, ..Bay::default() }, places))) {
        let mut starts = starts(lines, &places, &bay, window).into_iter().peekable();
        let mut current = starts.next();
        for (index, &at) in places.iter().enumerate() {
            if let Some(next) = starts.next_if(|(from, _)| *from <= index) {
                episodes.extend(current.replace(next).map(|(_, episode)| episode));
            }
            let time = lines[at].time.millis;
            match &mut current {
                Some((_, episode)) if (episode.first - window..=episode.last + window).contains(&time) => {
                    episode.commanded |= lines[at].signal().acts(Role::Command) && time <= episode.first + TOGETHER_MS;
                    episode.lines.push(at);
                }
                _ => loose.push(at),
            }
        }
        episodes.extend(current.map(|(_, episode)| episode));
    }
    episodes.sort_by_key(|episode| episode.first);
    loose.sort_unstable();
    (episodes, loose)
}

/// Each episode of one bay, with the index in `places` at which its lines begin.
fn starts(lines: &[Alarm], places: &[usize], bay: &Bay, window: i64) -> Vec<(usize, Episode)> {
    let line = |index: usize| &lines[places[index]];
    let mut found: Vec<(usize, Episode)> = Vec::new();
    // The index of the close that the breaker has kept since, and of the last trigger.
    let (mut closed, mut previous): (Option<usize>, usize) = (None, 0);
    for index in 0..places.len() {
        let (signal, at) = (line(index).signal(), line(index).time.millis);
        if !signal.is_trigger() {
            if let Some((_, episode)) = found.last_mut().filter(|_| signal.is_closing()) {
                if episode.awaits_reclose() && !signal.commanded && at - episode.last <= window {
                    episode.last = at;
                }
                episode.closed_again |= episode.opened.is_some() && at - episode.last <= SETTLED_MS;
                closed.get_or_insert(index);
            }
            continue;
        }
        let begins = match found.last() {
            None => Some(0),
            Some((from, episode)) => {
                let since = |index: usize| at - line(index).time.millis;
                let is_trial = closed.filter(|&close| {
                    let close = line(close);
                    close.signal().commanded || close.time.millis - episode.last > SETTLED_MS
                });
                // A phase's own line, or the SOE, may tell of the first opening seconds late.
                let is_new =
                    || (*from..index).rev().take(MOST_COMPARED).any(|earlier| line(earlier).point == line(index).point);
                let is_late_copy = signal.is_opening() && since(previous) <= window && !is_new();
                let reclosed = Some(previous).filter(|&last| line(last).signal().role == Role::Reclose);
                let has_settled = closed.or(reclosed).is_some_and(|close| since(close) > SETTLED_MS);
                let is_bare = episode.roles.is_empty() && bay.kind != Equipment::Transformer;
                let ends_chatter =
                    signal.is_trip() && is_bare && episode.closed_again && at - episode.first > TOGETHER_MS;
                let lead_in = |ms: i64| (previous + 1..index).find(|&near| since(near) <= ms).unwrap_or(index);
                match () {
                    () if since(previous) > window => Some(is_trial.unwrap_or(index).min(lead_in(since(previous) / 2))),
                    () if signal.role == Role::Reclose || is_late_copy => None,
                    () if is_trial.is_some() && episode.opened.is_some() => {
                        is_trial.map(|close| close.min(lead_in(2000)))
                    }
                    // Relays that name no bay may be any bay's.
                    () if bay.is_empty() && episode.opened.is_none() && signal.is_trip() && since(previous) > 2000 => {
                        Some(index)
                    }
                    () if has_settled => Some(lead_in(TOGETHER_MS)),
                    // The opening may be stamped just ahead of its protection.
                    () if ends_chatter && closed.is_none() && since(previous) <= TOGETHER_MS => Some(previous),
                    () if ends_chatter => Some(lead_in(0)),
                    () => None,
                }
            }
        };
        if let Some(from) = begins {
            let mut episode = Episode::new(bay.clone(), at);
            if from <= previous && !found.is_empty() {
                episode.first = line(previous).time.millis;
                episode.opened = Some(episode.first);
            }
            found.push((from, episode));
        }
        if let Some((_, episode)) = found.last_mut() {
            episode.note(signal, at);
        }
        if begins.is_some() || signal.is_opening() {
            closed = None;
        }
        previous = index;
    }
    found
}
