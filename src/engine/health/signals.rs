//! The latest state of each breaker, and of each signal that stays on until something is put right.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::supersedes;
use crate::alarm::{Alarm, Bay, Level, Point, Role, State, Time};
use crate::store::{Batch, Key, Store, Table};

const MARKS: Table<Mark> = Table::new("signal");
/// A log whose texts are nearly all different must not fill the memory with ordinary alarms.
const MOST_MARKS: usize = 100_000;

const UNITS: [&str; 10] = ["A", "kA", "V", "kV", "MW", "Mvar", "Hz", "%", "℃", "度"];
/// Words of a link inside a station, or of its time signal, and not of the one that carries its alarms.
const NOT_THE_STATIONS_LINK: [&str; 9] = ["goose", "sv", "对时", "时钟", "保护", "装置", "gps", "clock", "sync"];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Mark {
    /// Of the latest line, and of the latest that showed it off or closed.
    millis: i64,
    off_ms: Option<i64>,
    raised: Option<Box<Raised>>,
}

/// A signal that is on. Light gas is kept after it resets, since what counts is its coming again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Raised {
    pub station: String,
    pub station_key: String,
    pub text: String,
    /// Empty if the line names none.
    pub equipment: String,
    pub kv: Option<u16>,
    pub role: Role,
    pub level: Level,
    pub on: bool,
    pub since: Time,
    /// When it came on the time before.
    pub earlier_ms: Option<i64>,
}

pub struct Signals {
    marks: FxHashMap<u64, Mark>,
    /// Resets of signals that were not on. An import moves each on many times, and saves it once.
    unsaved: FxHashSet<u64>,
}

fn key_of(parts: &[&str]) -> u64 {
    parts.iter().fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

/// The same for an alarm and its reset.
pub fn signal_key(point: &Point) -> u64 {
    let (before, after) = around_value(&point.text);
    key_of(&[&point.station_key, before, after])
}

/// Names a breaker by its number, or else by its bay.
pub fn position_key(station_key: &str, bay: &Bay) -> u64 {
    key_of(&[station_key, "position", if bay.breaker.is_empty() { &bay.key } else { &bay.breaker }])
}

/// Whether the board or the station list shows it. Its resets are stored too, as files may be imported in any order.
fn is_vital(role: Role) -> bool {
    matches!(
        role,
        Role::Earth | Role::Lockout | Role::ControlCircuit | Role::DcLoss | Role::LightGas | Role::Communication
    )
}

impl Signals {
    pub fn load(store: &Store) -> Result<Self> {
        let marks = store.scan(&MARKS, []).map(|row| row.map(|(key, mark)| (Key::last_number(&key), mark)));
        Ok(Self { marks: marks.collect::<Result<_>>()?, unsaved: FxHashSet::default() })
    }

    pub fn raised(&self) -> impl Iterator<Item = &Raised> {
        self.marks.values().filter_map(|mark| mark.raised.as_deref())
    }

    /// When the breaker with that [`position_key`] last closed.
    pub fn closed_ms(&self, position: u64) -> Option<i64> {
        self.marks.get(&position)?.off_ms
    }

    /// Doing it again with the same lines, after a failed commit, writes the same rows.
    pub fn note(&mut self, alarms: &[Alarm], now: i64, batch: &mut Batch) -> Result<()> {
        for alarm in alarms {
            let signal = alarm.signal();
            if signal.is_opening() || signal.is_closing() {
                self.note_position(alarm, now, batch)?;
            } else if matches!(signal.state, State::On | State::Off) && !signal.role.trips() {
                self.note_signal(alarm, now, batch)?;
            }
        }
        if self.marks.len() >= MOST_MARKS {
            self.marks.retain(|_, mark| mark.raised.is_some() || mark.off_ms.is_some());
        }
        Ok(())
    }

    pub fn save(&mut self, batch: &mut Batch) -> Result<()> {
        let mut unsaved = self.unsaved.drain().filter_map(|key| Some((key, self.marks.get(&key)?)));
        unsaved.try_for_each(|(key, mark)| batch.put(&MARKS, Key::new().number(key), mark))
    }

    fn note_position(&mut self, alarm: &Alarm, now: i64, batch: &mut Batch) -> Result<()> {
        let (station, signal, millis) = (&alarm.point.station_key, alarm.signal(), alarm.time.millis);
        // A protection's line may name the bay and not its breaker.
        let by_name = (!signal.bay.key.is_empty()).then(|| key_of(&[station, "position", &signal.bay.key]));
        for key in [position_key(station, &signal.bay)].into_iter().chain(by_name) {
            let closed = self.closed_ms(key);
            let off_ms = match closed {
                Some(closed) if !supersedes(millis, closed, now) => continue,
                _ if signal.is_closing() => Some(millis),
                // A closing stamped in the future would hide this trip.
                Some(closed) if closed > millis => None,
                _ => continue,
            };
            let mark = Mark { millis, off_ms, raised: None };
            batch.put(&MARKS, Key::new().number(key), &mark)?;
            self.marks.insert(key, mark);
        }
        Ok(())
    }

    fn note_signal(&mut self, alarm: &Alarm, now: i64, batch: &mut Batch) -> Result<()> {
        let (point, signal, millis) = (&*alarm.point, alarm.signal(), alarm.time.millis);
        let role = role_of(point);
        let is_alarm = matches!(signal.level, Level::Abnormal | Level::Limit);
        let is_on = signal.state == State::On;
        // A reset may not read as the kind of signal that it resets.
        let may_be_reset = !is_on && matches!(role, Role::Notice | Role::Command | Role::Unknown);
        if is_on && signal.under_test || !is_alarm && !may_be_reset {
            return Ok(());
        }
        let key = signal_key(point);
        let is_full = self.marks.len() >= MOST_MARKS;
        let old = match self.marks.get_mut(&key) {
            Some(old) if !supersedes(millis, old.millis, now) => return Ok(()),
            None if !is_vital(role) && (is_full || !is_alarm) => return Ok(()),
            old => old.and_then(|old| old.raised.take()),
        };
        let was_stored = old.is_some();
        let raised = match old {
            Some(old) if is_on && old.on => Some(old),
            old if is_on => {
                Some(Box::new(Raised::new(alarm, role, old.map(|old| old.since.millis).filter(|&ms| ms < millis))))
            }
            Some(old) if role == Role::LightGas => Some(Box::new(Raised { on: false, ..*old })),
            _ => None,
        };
        let mark = Mark { millis, off_ms: (is_vital(role) && !is_on).then_some(millis), raised };
        if is_vital(role) && !is_on && !was_stored {
            self.unsaved.insert(key);
        } else if is_on || is_vital(role) {
            batch.put(&MARKS, Key::new().number(key), &mark)?;
        } else if was_stored {
            batch.remove(&MARKS, Key::new().number(key));
        }
        self.marks.insert(key, mark);
        Ok(())
    }
}

/// The text either side of the measured value in it, which differs between an alarm and its reset.
///
/// It is bolder than `around_reading`, whose lines must mean the same: a whole number with a unit counts here.
fn around_value(text: &str) -> (&str, &str) {
    let after = &text[text.bytes().rposition(|byte| byte.is_ascii_digit()).map_or(text.len(), |last| last + 1)..];
    let before = text[..text.len() - after.len()].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = text[before.len()..text.len() - after.len()].trim_start_matches('.');
    let has_unit =
        UNITS.contains(&after.trim_matches([' ', ')', '）'])) && !before.ends_with(|c: char| c.is_ascii_alphabetic());
    // 10.5kV母线 names a voltage level.
    let is_reading = number.contains('.') && !after.starts_with("kV")
        || has_unit
        || before.trim_end().ends_with(['值', '=', ':', '：']) && after.is_empty();
    if is_reading { (before.trim_end_matches('-'), after) } else { (text, "") }
}

/// Only the loss of the whole station's link counts as `Communication` here.
fn role_of(point: &Point) -> Role {
    let signal = &point.signal;
    let is_inside = || !signal.bay.is_empty() || NOT_THE_STATIONS_LINK.iter().any(|word| signal.wording.contains(word));
    if signal.role == Role::Communication && is_inside() { Role::Abnormal } else { signal.role }
}

impl Raised {
    fn new(alarm: &Alarm, role: Role, earlier_ms: Option<i64>) -> Self {
        let (point, bay) = (&alarm.point, &alarm.signal().bay);
        let gap = if bay.name.is_ascii() { " " } else { "" };
        let voltage = bay.kv.filter(|_| !bay.name.is_empty()).map(|kv| format!("{kv}kV{gap}")).unwrap_or_default();
        Self {
            station: point.station.clone(),
            station_key: point.station_key.clone(),
            text: point.text.clone(),
            equipment: voltage + &bay.name,
            kv: bay.kv,
            role,
            level: point.signal.level,
            on: true,
            since: alarm.time,
            earlier_ms,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::around_value;

    #[test]
    fn readings_do_not_tell_signals_apart_and_other_numbers_do() {
        for (a, b) in [
            ("313A相电流值401.749", "313A相电流值338"),
            ("母线电压38.8kV", "母线电压36kV"),
            ("有功(-5.2)越限", "有功(3.0)越限"),
        ] {
            assert_eq!(around_value(a), around_value(b));
        }
        for (a, b) in [
            ("#1主变油温85.5", "#2主变油温85.5"),
            ("35kV.318开关", "35kV.319开关"),
            ("TCS CB124A", "TCS CB125A"),
            ("6.3kV母线接地", "10.5kV母线接地"),
        ] {
            assert_ne!(around_value(a), around_value(b));
        }
    }
}
