//! Which switch a position alarm is about, whether it gives a number, a bay's name or only a side.

use super::{Graph, Id, Kind, spelling};
use crate::alarm::{Bay, Equipment, Side};

const SIDES: [(Side, &str); 3] = [(Side::High, "高压侧"), (Side::Middle, "中压侧"), (Side::Low, "低压侧")];

/// The side that `Graph::breaker` put into the name of a transformer's breaker.
pub(super) fn side_in(name: &str) -> Bay {
    let side =
        SIDES.into_iter().find(|(side, zh)| name.contains(zh) || name.contains(&format!(" {} ", side.letters())));
    Bay { side: side.map(|(side, _)| side), kv: spelling::voltage(name).map(|kv| kv as u16), ..Bay::default() }
}

impl Graph {
    pub(super) fn known_breaker(&self, station: Id, bay: &str, number: &str) -> Option<Id> {
        let named = |name: String| self.get(Kind::Breaker, &name, Some(station)).filter(|_| !number.is_empty());
        named(format!("{bay} {number}开关")).or_else(|| named(number.to_owned()))
    }

    /// The bay's breaker, made if it is new. One without a number goes by its equipment and, for a transformer, its side.
    pub(super) fn breaker(&mut self, station: Id, equipment: Option<Id>, bay: &Bay) -> Id {
        let unnumbered = bay.breaker.is_empty().then_some(bay.kind);
        let kv = bay.kv.map(f32::from).filter(|_| unnumbered == Some(Equipment::Tie));
        let known = match (unnumbered, equipment) {
            (Some(Equipment::Transformer), Some(transformer)) => self.breaker_on_side(transformer, bay),
            (Some(Equipment::Tie), _) => self.sole_coupler(station, kv),
            _ => self
                .known_breaker(station, &bay.name, &bay.breaker)
                .or_else(|| self.sole_breaker(equipment?, station, &spelling::key(&bay.breaker))),
        };
        known.unwrap_or_else(|| {
            self.ensure_at(Kind::Breaker, &breaker_name(bay, self[station].name.is_ascii()), Some(station), kv)
        })
    }

    /// The equipment's only breaker in that station, unless both it and `key` have numbers, which then differ.
    pub(super) fn sole_breaker(&self, equipment: Id, station: Id, key: &str) -> Option<Id> {
        let mut breakers = self.breakers_of(equipment);
        breakers.retain(|&id| self[id].station == Some(station));
        // A feeder also has its sectionalisers and ties.
        if breakers.len() > 1 {
            breakers.retain(|&id| self.sides(id).concat().iter().any(|&other| self[other].kind == Kind::Bus));
        }
        let [breaker] = breakers[..] else { return None };
        let unnumbered = self[breaker].wiring.is_some() && spelling::numbered(&self[breaker].key).is_none();
        (unnumbered || spelling::numbered(key).is_none()).then_some(breaker)
    }

    pub(super) fn sole_coupler(&self, station: Id, kv: Option<f32>) -> Option<Id> {
        let mut couplers = self
            .members(station)
            .iter()
            .copied()
            .filter(|&id| spelling::same_level(kv, self[id].kv) && self.is_coupler(id));
        couplers.next().filter(|_| couplers.next().is_none())
    }

    /// The modelled switch that has no number, and whose name is in the text.
    pub(super) fn unnumbered_switch(&self, station: Id, text: &str, admit: fn(Kind) -> bool) -> Option<Id> {
        self.named_in(station, text, |id| admit(self[id].kind) && spelling::numbered(&self[id].key).is_none())
    }

    pub(super) fn isolator(&mut self, station: Id, text: &str) -> Option<Id> {
        if let Some(id) = self.unnumbered_switch(station, text, |kind| kind.is_switch() && !kind.switches_load()) {
            return Some(id);
        }
        let key = spelling::key(text);
        let words = [
            ("地刀", Kind::EarthSwitch, "接地刀闸", "earth switch"),
            ("刀闸", Kind::Disconnector, "刀闸", "disconnector"),
        ];
        let (at, (word, kind, zh, en)) = words.into_iter().find_map(|word| Some((key.find(word.0)?, word)))?;
        let end = key.len() - key[at + word.len()..].trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let Some((before, number)) = spelling::numbered(&key[..end]) else {
            // An earth must be known of, even with no number.
            return (kind == Kind::EarthSwitch).then(|| self.ensure(kind, text, Some(station)));
        };
        let name = if text.is_ascii() { format!("{number} {en}") } else { format!("{number}{zh}") };
        // Some logs call an earth switch plain 刀闸.
        let known = [kind, Kind::EarthSwitch]
            .into_iter()
            .find_map(|kind| self.get(kind, &format!("{before}{name}"), Some(station)));
        Some(known.unwrap_or_else(|| self.ensure(kind, &name, Some(station))))
    }
}

fn breaker_name(bay: &Bay, english: bool) -> String {
    let sided = bay.kind == Equipment::Transformer;
    let name = match (bay.side.filter(|_| sided), bay.kv.filter(|_| sided), english) {
        _ if !bay.breaker.is_empty() => bay.breaker.clone(),
        (Some(side), _, true) => format!("{} {}", bay.name, side.letters()),
        (Some(side), _, false) => format!("{}{}", bay.name, SIDES[side as usize].1),
        (None, Some(kv), true) => format!("{} {kv}kV", bay.name),
        (None, Some(kv), false) => format!("{}{kv}kV侧", bay.name),
        (None, None, _) => bay.name.clone(),
    };
    match (Kind::of_name(&name), english) {
        (Some(Kind::Breaker), _) => name,
        (_, true) => name + " breaker",
        (_, false) => name + "开关",
    }
}
