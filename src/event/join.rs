//! Joins the episodes of different bays that are one fault, and keeps apart those that only share their seconds.

use super::Topology;
use super::bays::{Bays, is_vague, levels_agree};
use super::episode::{Episode, SETTLED_MS, TOGETHER_MS};
use crate::alarm::{Alarm, Equipment, Role, State};

/// How long a backup protection or an auto-transfer takes, at the most.
const BACKUP_MS: i64 = 5000;

/// How many episodes either side one is compared with, besides the wide ones. It keeps a flood's cost linear.
const MOST_NEIGHBOURS: usize = 100;

pub struct Joining<'a> {
    pub lines: &'a [Alarm],
    pub bays: &'a Bays,
    pub grid: &'a dyn Topology,
    pub window: i64,
}

impl Joining<'_> {
    /// The places of each event's lines.
    pub fn join(&self, mut episodes: Vec<Episode>, loose: &[usize]) -> Vec<Vec<usize>> {
        self.pass(&mut episodes, Self::is_same_action);
        self.pass(&mut episodes, Self::has_failed);
        self.pass(&mut episodes, Self::is_own_breaker);
        self.pass(&mut episodes, Self::is_stuck);
        self.pass(&mut episodes, Self::is_opened_by);
        self.pass(&mut episodes, Self::is_second_breaker);
        self.pass(&mut episodes, Self::is_consequence);
        self.pass(&mut episodes, Self::opened_together);
        let trips: Vec<i64> = episodes.iter().filter(|e| !e.roles.is_empty()).map(|episode| episode.first).collect();
        let with_context = |episode: Episode| {
            let time = |at: &usize| self.lines[*at].time.millis;
            let from = loose.partition_point(|at| time(at) < episode.first - self.window);
            let near = loose[from..].iter().take_while(|at| time(at) <= episode.last + self.window);
            let context: Vec<usize> = near.copied().filter(|&at| self.is_context(&episode, at, &trips)).collect();
            let mut places = episode.lines;
            places.extend(context);
            places.sort_unstable();
            places
        };
        episodes.into_iter().map(with_context).collect()
    }

    /// Moves each episode into the one that `cost` finds fittest for it, if any.
    fn pass(&self, episodes: &mut Vec<Episode>, cost: fn(&Self, &Episode, &Episode) -> Option<i64>) {
        let mut slots: Vec<Option<Episode>> = episodes.drain(..).map(Some).collect();
        let starts: Vec<i64> = slots.iter().flatten().map(|episode| episode.first).collect();
        let wide: Vec<usize> = (0..slots.len()).filter(|&at| slots[at].as_ref().is_some_and(is_wide)).collect();
        for at in (0..slots.len()).rev() {
            let Some(part) = slots[at].take() else { continue };
            let in_reach = |other: &usize| (-2 * self.window..=self.window).contains(&(starts[*other] - starts[at]));
            let from = wide.partition_point(|&other| starts[other] < starts[at] - 2 * self.window);
            let neighbours =
                (at.saturating_sub(MOST_NEIGHBOURS)..slots.len().min(at + MOST_NEIGHBOURS)).filter(in_reach);
            let near = neighbours.chain(wide[from..].iter().copied().take(MOST_NEIGHBOURS).take_while(in_reach));
            let best = near.filter_map(|other| Some((cost(self, slots[other].as_ref()?, &part)?, other))).min();
            match best.and_then(|(_, other)| slots[other].as_mut()) {
                Some(whole) => whole.absorb(part),
                None => slots[at] = Some(part),
            }
        }
        episodes.extend(slots.into_iter().flatten());
        episodes.sort_by_key(|episode| episode.first);
    }

    /// One protection or scheme, reported under several names.
    fn is_same_action(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let gap = (part.first - whole.first).abs();
        let both = |test: fn(&Episode) -> bool| test(whole) && test(part);
        let same_level = levels_agree(whole.bay.kv, part.bay.kv);
        let is_earth = |e: &Episode| e.roles == [Role::Earth] && (e.opened.is_none() || e.commanded);
        let is_same = both(|e| e.has(Role::BusProtection) || e.has(Role::BreakerFailure)) && same_level && gap <= 2000
            || both(|e| e.has(Role::AutoTransfer)) && same_level && gap <= self.window
            || both(|e| e.has(Role::Scheme)) && gap <= self.window
            || both(is_earth) && same_level && gap <= self.window && !both(|e| e.bay.kind == Equipment::Line);
        is_same.then_some(gap + i64::from(whole.bay.kind != Equipment::Bus) * SETTLED_MS)
    }

    /// Before a relay known by name can claim one of the breakers that its own breaker's failure opened.
    fn has_failed(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let is_prompt = whole.has(Role::BreakerFailure) && (0..=TOGETHER_MS).contains(&(whole.first - part.first));
        self.is_stuck(whole, part).filter(|_| is_prompt)
    }

    /// A protection that is known by name only, and an opening that is known by number only, or the other way round.
    fn is_own_breaker(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let (a, b) = (&whole.bay, &part.bay);
        let lacks_opening = whole.trips() && whole.opened.is_none() && !is_wide(whole);
        let lacks_protection = !part.trips() && !part.commanded && !part.has(Role::AutoTransfer);
        let kinds_agree = a.kind == b.kind || [a.kind, b.kind].contains(&Equipment::Unknown);
        let names_agree = (is_vague(a) || is_vague(b)) && (a.breaker.is_empty() || b.breaker.is_empty());
        let gap = part.opened? - whole.first;
        let fits = lacks_opening && lacks_protection && levels_agree(a.kv, b.kv);
        // A breaker's own time after a relay outweighs two spellings that seem to differ.
        let is_prompt = (20..=150).contains(&gap) && (a.breaker.is_empty() || b.breaker.is_empty());
        let doubt = if kinds_agree && names_agree { 0 } else { is_prompt.then_some(SETTLED_MS)? };
        (fits && (-BACKUP_MS..=BACKUP_MS).contains(&gap)).then_some(gap.abs() + doubt)
    }

    /// A protection whose breaker stayed closed, and what cleared the fault instead.
    fn is_stuck(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let gap = whole.first - part.first;
        let stayed_closed = part.opened.is_none() && !part.closed_again && !part.has(Role::Reclose);
        let clears = if whole.has(Role::BreakerFailure) {
            let is_transformer = part.bay.kind == Equipment::Transformer;
            // One of a transformer's breakers can stick while the others open.
            is_transformer && gap <= 2000 && whole.bay.kind != Equipment::Line
                || stayed_closed && (is_transformer || levels_agree(whole.bay.kv, part.bay.kv))
        } else {
            let only_backup =
                whole.roles.iter().all(|role| !matches!(role, Role::Differential | Role::Gas | Role::TapChangerGas));
            let is_above = matches!(whole.bay.kind, Equipment::Transformer | Equipment::Tie);
            let is_below = !matches!(part.bay.kind, Equipment::Transformer | Equipment::Bus);
            stayed_closed && is_above && is_below && whole.trips() && only_backup && gap >= 0
        };
        let acted = part.roles.iter().any(|role| role.trips() && !matches!(role, Role::Undervoltage | Role::Scheme));
        (acted && clears && (-TOGETHER_MS..=BACKUP_MS).contains(&gap))
            .then_some(gap.abs() + i64::from(!stayed_closed) * BACKUP_MS)
    }

    /// An opening with no protection of its own, and the protection that opens many breakers.
    fn is_opened_by(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let on_bus = whole.has(Role::BusProtection) || whole.has(Role::BreakerFailure);
        let is_passive = |role: &Role| match role {
            Role::TripFlag => true,
            // The standby closed onto the fault.
            Role::Accelerated => whole.has(Role::AutoTransfer) && part.first > whole.first && !part.has(Role::Reclose),
            // Bus protection and schemes trip through each bay's own relay.
            Role::Protection | Role::OtherProtection => {
                (on_bus || whole.has(Role::Scheme) || part.bay.kind == Equipment::Unknown)
                    && part.first >= whole.first
                    && part.first - whole.first < 300
            }
            _ => false,
        };
        if !is_wide(whole) || part.commanded || part.closed_again && part.trips() || !part.roles.iter().all(is_passive)
        {
            return None;
        }
        let at = part.opened.unwrap_or(part.first);
        let station = &self.lines.first()?.point.station_key;
        let modelled = self.grid.is_on(station, &part.bay.breaker, &whole.bay.key);
        let is_feeder = !matches!(part.bay.kind, Equipment::Unknown | Equipment::Tie | Equipment::Transformer);
        let (fits, lead, lag) = if whole.has(Role::AutoTransfer) {
            (part.bay.kind != Equipment::Capacitor, BACKUP_MS, 2 * BACKUP_MS)
        } else if whole.has(Role::Scheme) {
            (true, TOGETHER_MS, BACKUP_MS)
        } else if on_bus {
            let is_elsewhere = whole.bay.kind != Equipment::Transformer && part.bay.kind != Equipment::Transformer;
            (!is_elsewhere || levels_agree(whole.bay.kv, part.bay.kv), TOGETHER_MS, BACKUP_MS)
        } else {
            let is_other_unit =
                part.bay.kind == Equipment::Transformer && !is_vague(&part.bay) && !is_vague(&whole.bay);
            // A transformer fed straight from a line trips that line's breaker with its own.
            let is_at_once =
                whole.opened.is_some_and(|opened| (at - opened).abs() <= 100) && part.bay.kv >= whole.bay.kv;
            let is_own = modelled.unwrap_or(!is_feeder || is_at_once && !part.closed_again || whole.bay.is_empty());
            (is_own && (!is_other_unit || part.bay.key == whole.bay.key), TOGETHER_MS, BACKUP_MS)
        };
        let is_near = (whole.first - lead..=whole.last + lag).contains(&at);
        let doubt = i64::from(modelled != Some(true)) + i64::from(whole.has(Role::AutoTransfer) && at < whole.first);
        (fits && is_near).then_some((at - whole.first).abs() + doubt * BACKUP_MS)
    }

    /// A breaker that another bay's protection opens with its own: an earthing transformer's trips the winding that it
    /// earths, a line on a ring or a breaker-and-a-half scheme has two, and a line's reactor has none.
    fn is_second_breaker(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let is_passive = part.roles.iter().all(|role| matches!(role, Role::TripFlag | Role::Reclose));
        let is_major = whole.bay.kv >= Some(220);
        let fits = match whole.bay.kind {
            Equipment::StationTransformer => part.bay.kind == Equipment::Transformer,
            Equipment::Line => (is_major || whole.bay.breaker.is_empty()) && part.bay.key.is_empty(),
            Equipment::Reactor => is_major && part.bay.kind == Equipment::Line,
            _ => false,
        };
        let gap = (whole.opened? - part.opened?).abs();
        let is_one = whole.trips() && is_passive && !part.commanded && levels_agree(whole.bay.kv, part.bay.kv);
        (is_one && fits && gap <= 100).then_some(gap)
    }

    /// A capacitor that drops out with its bus, an earth alarm that a trip cleared, or a line that names no bay.
    fn is_consequence(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let gap = part.first - whole.first;
        let only = |role: Role| {
            part.has(role) && part.roles.iter().all(|other| [role, Role::TripFlag, Role::Protection].contains(other))
        };
        let cleared = || {
            part.lines
                .iter()
                .any(|&at| self.lines[at].signal().role == Role::Earth && self.lines[at].signal().state == State::Off)
        };
        let is_dropout = whole.bay.kind == Equipment::Capacitor && whole.has(Role::Undervoltage);
        let is_unknown = |&at: &usize| self.lines[at].signal().acts(Role::Unknown);
        let may_have_tripped = whole.bay.kind == Equipment::Transformer
            && !whole.commanded
            && (whole.has(Role::TripFlag) || whole.lines.iter().any(is_unknown));
        let is_cause = whole.trips() && !is_dropout || may_have_tripped || whole.has(Role::AutoTransfer);
        let follows = if only(Role::Undervoltage) {
            let lead = if whole.has(Role::AutoTransfer) { self.window } else { TOGETHER_MS };
            is_cause && (-lead..=self.window).contains(&gap) || is_dropout && gap.abs() <= BACKUP_MS
        } else if only(Role::Protection) && part.bay.kind == Equipment::Capacitor {
            // Its relay does not say which element, and its bus has just gone dead.
            let kills_bus =
                whole.opened.is_some() && is_wide(whole) && !whole.has(Role::AutoTransfer) && !whole.has(Role::Scheme);
            kills_bus && (0..=2000).contains(&gap)
        } else if part.roles == [Role::Earth] && part.opened.is_none() {
            is_cause && levels_agree(whole.bay.kv, part.bay.kv) && gap.abs() <= 2000 && cleared()
        } else if only(Role::Reclose) && part.opened.is_none() && !part.trips() {
            whole.opened.is_some() && (is_vague(&part.bay) || is_vague(&whole.bay)) && (0..=SETTLED_MS).contains(&gap)
        } else {
            let names_nothing = part.bay.is_empty() && part.opened.is_none() && !part.has(Role::AutoTransfer);
            names_nothing && whole.opened.is_some() && (-TOGETHER_MS..=SETTLED_MS).contains(&gap)
        };
        let is_unlikely = !is_wide(whole) && only(Role::Undervoltage) || whole.has(Role::AutoTransfer);
        follows.then_some(gap.abs() + i64::from(is_unlikely) * self.window + i64::from(!is_cause) * 2 * self.window)
    }

    /// Breakers that opened at once for no reason that the lexicon knows had one reason, if an unknown signal led them.
    fn opened_together(&self, whole: &Episode, part: &Episode) -> Option<i64> {
        let is_unexplained =
            |e: &Episode| !e.commanded && !e.closed_again && e.roles.iter().all(|role| *role == Role::TripFlag);
        let gap = (whole.opened? - part.opened?).abs();
        let is_led = || {
            let from = self.lines.partition_point(|line| line.time.millis < whole.first - 2000);
            let mut before = (from..self.lines.len()).take_while(|&at| self.lines[at].time.millis <= whole.first);
            before.any(|at| {
                [Role::Unknown, Role::Abnormal].iter().any(|role| self.lines[at].signal().acts(*role))
                    && self.is_wide_bay(at)
            })
        };
        let is_one = is_unexplained(whole) && is_unexplained(part) && gap <= TOGETHER_MS && is_led();
        is_one.then_some(gap)
    }

    fn is_wide_bay(&self, at: usize) -> bool {
        self.bays.of_line[at]
            .is_none_or(|bay| matches!(self.bays.all[bay].kind, Equipment::Bus | Equipment::Transformer))
    }

    /// Whether a line that is in no episode helps to tell this one.
    fn is_context(&self, episode: &Episode, at: usize, trips: &[i64]) -> bool {
        let (signal, time) = (self.lines[at].signal(), self.lines[at].time.millis);
        let Some(bay) = self.bays.of_line[at].map(|bay| &self.bays.all[bay]) else {
            // The station's 事故总 is no sign against an opening when a trip explains it.
            let from = trips.partition_point(|&trip| trip < time - BACKUP_MS);
            let is_explained = trips.get(from).is_some_and(|&trip| trip <= time + BACKUP_MS);
            let is_far = (time - episode.first).abs() > BACKUP_MS && signal.state == State::On;
            return signal.role != Role::TripFlag || !episode.roles.is_empty() || !is_explained && !is_far;
        };
        let leads = signal.acts(Role::Unknown) && (0..=2000).contains(&(episode.first - time)) && !episode.trips();
        let is_standby = signal.is_closing()
            && time >= episode.first - TOGETHER_MS
            && episode.has(Role::AutoTransfer)
            && (!episode.bay.is_empty() || levels_agree(episode.bay.kv, signal.bay.kv));
        let is_unexplained = !episode.trips() && !episode.commanded && (0..=300).contains(&(episode.first - time));
        let is_affected = bay.kind == Equipment::Bus && (is_wide(episode) || episode.has(Role::Earth))
            || is_unexplained && self.is_wide_bay(at);
        is_standby || is_affected || leads && self.is_wide_bay(at) && !episode.commanded
    }
}

/// Whether what acted can open the breakers of other bays.
fn is_wide(episode: &Episode) -> bool {
    let roles = [Role::BusProtection, Role::BreakerFailure, Role::Scheme, Role::AutoTransfer];
    let guards_transformer = [Role::Gas, Role::TapChangerGas, Role::Backup].iter().any(|role| episode.has(*role));
    roles.iter().any(|role| episode.has(*role))
        || episode.trips()
            && (episode.bay.kind == Equipment::Transformer || episode.bay.is_empty() && guards_transformer)
}
