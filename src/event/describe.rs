//! What a set of lines is about: its time, equipment and breakers.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::bays::Bays;
use super::{Event, EventId, NoGrid, Topology};
use crate::alarm::{Alarm, Bay, Equipment, Role, Signal};

impl Event {
    /// One event of exactly these lines, which are one station's.
    pub fn from_lines(mut lines: Vec<Alarm>) -> Option<Self> {
        lines.sort_by_key(|line| line.time.millis);
        describe(lines, &NoGrid)
    }
}

/// The lower, the better a line says what the event happened to.
fn rank(signal: &Signal, bay: &Bay) -> u8 {
    match signal.role {
        Role::Gas | Role::TapChangerGas | Role::BusProtection | Role::Scheme if signal.is_trip() => 0,
        Role::Undervoltage if signal.is_trip() => 8,
        // A capacitor's relay may name no element when it drops out with its bus.
        Role::Protection if signal.is_trip() && bay.kind == Equipment::Capacitor => 8,
        _ if signal.is_trip() => 2 - u8::from(bay.kind == Equipment::Transformer),
        Role::AutoTransfer if signal.is_trigger() => 3,
        Role::Earth if signal.is_trigger() => 4 - u8::from(bay.kind == Equipment::Line),
        Role::Unknown if signal.acts(Role::Unknown) && bay.kind == Equipment::Bus => 5,
        _ if signal.is_opening() && bay.kind == Equipment::Transformer => 6,
        _ if signal.is_opening() && bay.kind != Equipment::Capacitor => 7,
        _ => 9 - u8::from(signal.is_trigger()),
    }
}

pub fn describe(lines: Vec<Alarm>, grid: &dyn Topology) -> Option<Event> {
    let bays = Bays::resolve(&lines, grid);
    let placed = || lines.iter().zip(&bays.of_line).filter_map(|(line, bay)| Some((line.signal(), (*bay)?)));
    let trigger = lines.iter().find(|line| line.signal().is_trigger()).or(lines.first())?;
    let opening = lines.iter().find(|line| line.signal().is_opening());

    let (mut breakers, mut seen) = (Vec::new(), FxHashSet::default());
    for (signal, bay) in placed().filter(|(signal, _)| signal.is_opening()) {
        let name = breaker_name(&signal.bay, &bays.all[bay]);
        if seen.insert(name.clone()) {
            breakers.push(name);
        }
    }
    let stuck = stuck_bays(&bays, placed().collect());
    let main = stuck
        .first()
        .copied()
        .or_else(|| placed().min_by_key(|(signal, bay)| rank(signal, &bays.all[*bay])).map(|(_, bay)| bay));
    let mut bay = main.map(|at| bays.all[at].clone()).unwrap_or_default();
    if bay.kind == Equipment::Unknown {
        // Most breakers are feeders'.
        let is_feeders = |line: &Alarm| line.signal().acts(Role::Overcurrent) || line.signal().acts(Role::Protection);
        let is_feeder = !bay.is_unknown_plant() && lines.iter().any(is_feeders);
        bay.kind = implied_kind(&lines).unwrap_or(if is_feeder { Equipment::Line } else { Equipment::Unknown });
    }

    let level =
        bay.kv.filter(|_| bay.kind != Equipment::Transformer).map(|kv| level_name(kv, &lines)).unwrap_or_default();
    let is_english = if bay.name.is_empty() { trigger.point.text.is_ascii() } else { bay.name.is_ascii() };
    let equipment = match (bay.name.as_str(), is_english) {
        ("", _) if bay.breaker.is_empty() => String::new(),
        ("", true) => format!("{level} CB {}", bay.breaker),
        ("", false) => format!("{level}{}开关", bay.breaker),
        (name, true) => format!("{level} {name}"),
        (name, false) => format!("{level}{name}"),
    };
    let equipment_key = match bay.kind {
        _ if bay.key.is_empty() => bay.breaker.clone(),
        Equipment::Bus if !level.is_empty() => format!("{} {}kV", bay.key, bay.kv.unwrap_or_default()),
        _ => bay.key.clone(),
    };
    let point = &trigger.point;
    let pasted =
        if trigger.time.is_known() { String::new() } else { lines.iter().map(|line| &*line.point.text).collect() };
    let id = format!("{}\n{equipment_key}\n{}\n{}\n{pasted}", point.station_key, bay.breaker, trigger.time.millis);
    Some(Event {
        id: EventId(xxh3_64(id.as_bytes())),
        time: opening.unwrap_or(trigger).time,
        station: point.station.clone(),
        station_key: point.station_key.clone(),
        equipment: equipment.trim().to_owned(),
        equipment_key,
        kind: bay.kind,
        kv: bay.kv,
        stuck: stuck.iter().map(|&at| breaker_name(&bays.all[at], &bays.all[at])).collect(),
        breakers,
        chatter: 0,
        alarms: lines,
    })
}

/// A bay holds whole kilovolts, but 13.8kV is shown as the log spells it.
fn level_name(kv: u16, lines: &[Alarm]) -> String {
    let whole = format!("{kv}.");
    let tenth = |line: &Alarm| match line.point.text.split_once(&whole)?.1.as_bytes() {
        [tenth @ b'1'..=b'9', b'k' | b'K', ..] | [tenth @ b'1'..=b'9', b' ', b'k' | b'K', ..] => {
            Some(char::from(*tenth))
        }
        _ => None,
    };
    let tenth = lines.iter().filter(|line| line.signal().bay.kv == Some(kv)).find_map(tenth);
    tenth.map_or_else(|| format!("{kv}kV"), |tenth| format!("{whole}{tenth}kV"))
}

/// Its number, from the line or from its bay; failing that, the bay's name and the side.
fn breaker_name(said: &Bay, bay: &Bay) -> String {
    match (said.breaker.as_str(), bay.kind) {
        ("", Equipment::Transformer) => {
            let side = said.kv.map(|kv| format!(" {kv}kV")).or(said.side.map(|side| format!(" {}", side.letters())));
            format!("{}{}", bay.name, side.unwrap_or_default())
        }
        ("", _) if bay.breaker.is_empty() => bay.name.clone(),
        ("", _) => bay.breaker.clone(),
        (number, _) => number.to_owned(),
    }
}

/// The bays whose protection acted and whose breaker stayed closed while another protection opened others.
fn stuck_bays(bays: &Bays, signals: Vec<(&Signal, usize)>) -> Vec<usize> {
    let any = |test: &dyn Fn(&Signal, usize) -> bool| signals.iter().any(|(signal, bay)| test(signal, *bay));
    let is_above = |bay: usize| matches!(bays.all[bay].kind, Equipment::Transformer | Equipment::Tie);
    let is_cleared = any(&|signal, bay| signal.acts(Role::BreakerFailure) || signal.is_trip() && is_above(bay));
    if !is_cleared || !any(&|signal, _| signal.is_opening()) {
        return Vec::new();
    }
    let (mut acted, mut moved) = (vec![false; bays.all.len()], vec![false; bays.all.len()]);
    for &(signal, bay) in &signals {
        acted[bay] |= signal.is_trip();
        moved[bay] |= signal.is_opening() || signal.acts(Role::Undervoltage);
    }
    let is_stuck = |&at: &usize| {
        let is_named_apart = bays.all[at].breaker.is_empty() && is_above(at);
        acted[at]
            && !moved[at]
            && !matches!(bays.all[at].kind, Equipment::Bus | Equipment::Transformer)
            && !is_named_apart
    };
    (0..bays.all.len()).filter(is_stuck).collect()
}

/// What the protection says of equipment that no line names.
fn implied_kind(lines: &[Alarm]) -> Option<Equipment> {
    let implied = |line: &Alarm| match line.signal().role {
        Role::Gas | Role::TapChangerGas => Some(Equipment::Transformer),
        Role::Backup => line.signal().bay.side.map(|_| Equipment::Transformer),
        Role::BusProtection => Some(Equipment::Bus),
        Role::Unbalance => Some(Equipment::Capacitor),
        Role::Reclose | Role::Distance | Role::Accelerated => Some(Equipment::Line),
        _ => Some(line.signal().bay.kind).filter(|kind| *kind != Equipment::Unknown && line.signal().is_trip()),
    };
    lines.iter().find_map(implied)
}
