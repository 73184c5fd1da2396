//! The alarms that fill a log and mean no event.

use super::{MINUTE, SECOND};
use crate::sim::chance::Dice;
use crate::sim::grid::Kind;
use crate::sim::signal::{Cue, Signal};
use crate::sim::site::Site;

/// Signals that look like a part of an event, and that a healthy bay also raises.
const LOOKALIKES: [Signal; 6] = [
    Signal::Spring,
    Signal::ControlCircuit,
    Signal::Motor,
    Signal::Pickup,
    Signal::MiniatureBreaker,
    Signal::RecloseBlocked,
];

/// An alarm of `bay` and its reset, if the dialect has words for the one that the dice chose.
pub fn background(site: &Site, dice: &mut Dice, bay: usize, at: i64, measured: f64) -> Option<[Cue; 2]> {
    let kind = site.grid.bays[bay].kind;
    let is_lookalike = dice.chance(0.15);
    let (signal, points) = match kind {
        _ if dice.chance(measured) => match kind {
            Kind::Bus => (Signal::VoltageLimit, 4),
            Kind::Transformer => (Signal::TemperatureLimit, 4),
            Kind::Station => return None,
            _ => (Signal::CurrentLimit, 4),
        },
        Kind::Station if is_lookalike => (Signal::Recorder, 1),
        Kind::Station => (Signal::StationAlarm, 64),
        Kind::Transformer if dice.chance(0.002) => (Signal::LightGas, 2),
        Kind::Transformer => (Signal::TransformerAlarm, 48),
        Kind::Bus => (Signal::BusAlarm, 24),
        Kind::Line if is_lookalike => (dice.pick(&LOOKALIKES)?, 1),
        _ if is_lookalike => (dice.pick(&LOOKALIKES[..5])?, 1),
        _ => (Signal::BayAlarm, 24),
    };
    let raised = Cue { variant: dice.any() % points, ..Cue::new(at, bay, signal, !signal.is_position()) };
    let longest = if dice.chance(0.7) { 30 * SECOND } else { 10 * MINUTE };
    site.dialect.has(signal).then(|| [raised, Cue { at: at + dice.within(200..longest), on: !raised.on, ..raised }])
}
