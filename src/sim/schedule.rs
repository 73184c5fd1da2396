//! Decides what happens where: keeps to the mix, and keeps events apart unless they are meant to coincide.

use super::chance::Dice;
use super::play::{Episode, Script};
use super::settings::{Noise, Settings};
use super::signal::Signal;
use super::site::Site;
use crate::event::EventType;

/// Events of one station are this far apart, unless they share their seconds on purpose.
const APART_MS: i64 = 45_000;
/// A bay rests this long after the last line of an episode.
const REST_MS: i64 = 120_000;
const TRIES: usize = 60;

pub struct Schedule {
    noise: Noise,
    weights: [f64; 20],
    /// Events that came unasked, such as a line's far end. The draw skips as many, so that the mix holds.
    ahead: [u32; 20],
    faults: u64,
    shared: u64,
    bay_free_at: Vec<i64>,
    /// The recent and coming events of each station.
    booked: Vec<Vec<i64>>,
}

impl Schedule {
    pub fn new(site: &Site, settings: &Settings) -> Self {
        Self {
            noise: settings.noise,
            weights: settings.mix.weights(),
            ahead: [0; 20],
            faults: 0,
            shared: 0,
            bay_free_at: vec![i64::MIN; site.grid.bays.len()],
            booked: vec![Vec::new(); site.grid.stations.len()],
        }
    }

    /// The next event of the mix, and another in the same station and seconds when one is due.
    pub fn faults(&mut self, site: &Site, dice: &mut Dice, at: i64) -> Vec<Episode> {
        let kind = self.draw(dice);
        let Some(first) = self.place(site, dice, at, |script| script.play(&kind)) else { return Vec::new() };
        let station = site.grid.bays[first.truths[0].bay].station;
        let mut episodes = vec![first];
        if kind.is_fault() && ((self.shared + 1) as f64) < self.noise.shared * self.faults as f64 {
            episodes.extend(self.companion(site, dice, at, station));
            self.shared += 2 * (episodes.len() as u64 - 1);
        }
        for episode in &episodes {
            self.faults +=
                episode.truths.iter().filter(|truth| truth.kind.is_fault() && !truth.consequence).count() as u64;
            for truth in episode.truths.iter().skip(1).filter(|truth| !truth.consequence) {
                self.ahead[index_of(&truth.kind)] += 1;
            }
        }
        episodes
    }

    fn companion(&mut self, site: &Site, dice: &mut Dice, at: i64, station: usize) -> Option<Episode> {
        let at = at + if dice.chance(0.4) { dice.within(0..500) } else { dice.within(500..10_000) };
        (0..TRIES).find_map(|_| {
            let kind = &EventType::BUILT_IN[dice.weighted(self.weights.iter().copied())];
            // Beside another fault, the lines of these would read as one stuck breaker or one scheme.
            let is_clear = kind.is_in_paper() || *kind == EventType::ReactorFault;
            let episode = self.write(site, dice, at, station, |script| script.play(kind).filter(|()| is_clear))?;
            self.book(site, episode, at, Some(station))
        })
    }

    fn draw(&mut self, dice: &mut Dice) -> EventType {
        loop {
            let index = dice.weighted(self.weights.iter().copied());
            match self.ahead[index].checked_sub(1) {
                Some(left) => self.ahead[index] = left,
                None => return EventType::BUILT_IN[index].clone(),
            }
        }
    }

    /// Plays it in some station that has the equipment and is quiet.
    pub fn place(
        &mut self,
        site: &Site,
        dice: &mut Dice,
        at: i64,
        play: impl Fn(&mut Script) -> Option<()>,
    ) -> Option<Episode> {
        (0..TRIES).find_map(|_| {
            let station = dice.below(site.grid.stations.len());
            let episode = self.write(site, dice, at, station, &play)?;
            self.book(site, episode, at, None)
        })
    }

    fn write(
        &self,
        site: &Site,
        dice: &mut Dice,
        at: i64,
        station: usize,
        play: impl Fn(&mut Script) -> Option<()>,
    ) -> Option<Episode> {
        let mut script = Script::new(site, &self.noise, dice, station);
        play(&mut script)?;
        let mut episode = script.episode;
        episode.cues.iter_mut().for_each(|cue| cue.at += at);
        episode.truths.iter_mut().for_each(|truth| truth.at += at);
        Some(episode)
    }

    /// Takes the episode's bays and seconds, unless another has them.
    fn book(&mut self, site: &Site, episode: Episode, now: i64, sharing: Option<usize>) -> Option<Episode> {
        let bays = &site.grid.bays;
        let claims =
            || episode.cues.iter().filter(|cue| cue.signal != Signal::Pickup && bays[cue.bay].kind.has_breaker());
        let moments = || episode.truths.iter().map(|truth| (bays[truth.bay].station, truth.at));
        let is_crowded = |(station, at): (usize, i64)| {
            let is_meant = sharing == Some(station) && at < now + APART_MS;
            !is_meant && self.booked[station].iter().any(|other| (other - at).abs() < APART_MS)
        };
        if claims().any(|cue| self.bay_free_at[cue.bay] > now) || moments().any(is_crowded) {
            return None;
        }
        for cue in claims() {
            self.bay_free_at[cue.bay] = self.bay_free_at[cue.bay].max(cue.at + REST_MS);
        }
        for (station, at) in moments() {
            self.booked[station].retain(|&other| other > now - APART_MS);
            self.booked[station].push(at);
        }
        Some(episode)
    }
}

fn index_of(kind: &EventType) -> usize {
    EventType::BUILT_IN.iter().position(|known| known == kind).unwrap_or_default()
}
