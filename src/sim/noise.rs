//! The way from a relay to the log: lines are lost, doubled, delayed, and stamped by a clock that is off.

use super::chance::{Dice, stable};
use super::settings::Noise;
use super::signal::{Cue, Mark};
use super::site::Site;

/// A cue as its station stamped it, and when it reaches the log.
pub type Delivery = (i64, Cue);

pub fn clock_error(site: &Site, noise: &Noise, station: usize) -> i64 {
    let share = (stable(!site.grid.seed, station as u64) % 2001) as f64 / 1000.0 - 1.0;
    // Cubed, since most clocks are nearly right.
    (share.powi(3) * noise.skew * 1000.0) as i64
}

pub fn deliver(site: &Site, noise: &Noise, dice: &mut Dice, mut cue: Cue, out: &mut Vec<Delivery>) {
    if dice.chance(noise.lost) {
        return;
    }
    let mut arrival = cue.at;
    if dice.chance(noise.late) {
        arrival += dice.within(2000..60_000);
    } else if dice.chance(noise.reordered) {
        arrival += dice.within(0..2000);
    }
    cue.at += clock_error(site, noise, site.grid.bays[cue.bay].station);
    let is_plain = cue.mark == Mark::None;
    if is_plain && cue.signal.is_position() && dice.chance(0.06) {
        cue.mark = Mark::Remark;
    }
    out.push((arrival, cue));
    if dice.chance(noise.repeated) {
        out.push((arrival + dice.within(0..300), cue));
    }
    // The sequence-of-events copy has the relay's own stamp, a little earlier, and arrives after the scan's.
    if is_plain && matches!(cue.signal.level(), 1 | 4) && dice.chance(site.dialect.soe_share) {
        let at = cue.at - 5 - (stable(site.grid.seed, cue.bay as u64) % 400) as i64;
        out.push((arrival + dice.within(100..1500), Cue { at, mark: Mark::Soe, ..cue }));
    }
}
