//! Signal wordings that the lexicon does not know, and what operators have said that they mean.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::{Act, act_key, put_in_force, save};
use crate::alarm::{Alarm, Point, Role};
use crate::engine::api::{ActId, Reply, Stamp, Wording};
use crate::engine::{Call, Engine};
use crate::learn::Names;
use crate::store::{Batch, Key, Table};

/// The commonest in each batch of lines are counted, so that a log of free text cannot fill the index.
const MOST_COUNTED: usize = 1000;
const MOST_LISTED: usize = 500;

const UNKNOWN: Table<Wording> = Table::new("wording");
/// By act.
const TAUGHT: Table<(String, Role)> = Table::new("taught");
/// By the act that made it due, and whether that was undone.
const REGROUP_DUE: Table<()> = Table::new("regroup-due");

/// The [`READING`] by which the stored events were made.
const READ_BY: Table<u64> = Table::new("read-by");
/// Raised when a release reads or groups some lines otherwise, as stored patterns would no longer match new events.
const READING: u64 = 1;

/// Each alarm stands for so many lines.
pub fn on_alarms<'a>(alarms: impl Iterator<Item = (&'a Alarm, u64)>, batch: &mut Batch) -> Result<()> {
    let mut counts = FxHashMap::<&str, (u64, &Point)>::default();
    for (Alarm { point, .. }, lines) in alarms.filter(|(alarm, _)| alarm.signal().partly_unknown) {
        counts.entry(&point.signal.wording).or_insert((0, point)).0 += lines;
    }
    let mut counts: Vec<_> = counts.into_values().filter(|(_, point)| !point.signal.wording.is_empty()).collect();
    counts.sort_unstable_by_key(|&(lines, point)| (Reverse(lines), &point.signal.wording));
    for (lines, Point { text, status, signal, .. }) in counts.into_iter().take(MOST_COUNTED) {
        let key = Key::new().text(&signal.wording);
        let lines = lines + batch.get(&UNKNOWN, &key)?.map_or(0, |known| known.lines);
        let (wording, text, status) = (signal.wording.clone(), text.clone(), status.clone());
        batch.put(&UNKNOWN, key, &Wording { wording, lines, text, status, role: signal.role })?;
    }
    Ok(())
}

/// Those that are still unknown, the most frequent first, and the names that were taken off their fronts.
pub fn unknown(engine: &Engine) -> Result<(Vec<Wording>, Names)> {
    let lexicon = engine.lexicon()?;
    let all: Vec<Wording> = engine.store.scan(&UNKNOWN, []).map(|row| Ok(row?.1)).collect::<Result<_>>()?;
    let names = Names::among(all.iter().map(|known| known.wording.as_str()));
    let mut merged = BTreeMap::<String, Wording>::new();
    for known in all {
        let (signal, bare) = (lexicon.point("", &known.text, &known.status).signal, names.strip(&known.wording));
        // Where all but the name is known, there is nothing to ask.
        if signal.role == Role::Unknown || signal.guessed || signal.partly_unknown && bare == known.wording {
            let shown = |lines| Wording { wording: bare.to_owned(), lines, role: signal.role, ..known.clone() };
            let listed = merged.entry(bare.to_owned()).or_insert_with(|| shown(0));
            listed.lines += known.lines;
            // A guess may not reach it with a name in front.
            if bare == known.wording {
                *listed = shown(listed.lines);
            }
        }
    }
    let mut merged: Vec<Wording> = merged.into_values().collect();
    merged.sort_by_key(|known| Reverse(known.lines));
    merged.truncate(MOST_LISTED);
    Ok((merged, names))
}

/// `words` is a wording as it is listed, or the text of a line that has it.
pub fn explain(engine: &Engine, call: &mut Call, words: &str, role: Role) -> Result<Reply> {
    let is_listed = engine.store.scan(&UNKNOWN, []).flatten().any(|(_, known)| known.wording.ends_with(words));
    let wording = if is_listed { words.to_owned() } else { engine.lexicon()?.point("", words, "").signal.wording };
    if wording.is_empty() || words.len() > crate::alarm::LONGEST_ALARM_BYTES {
        bail!("expected a signal's wording, as `gridtail review --wordings` lists them");
    }
    save(engine, call, Act::Teach { wording, role })
}

/// With no lesson, takes back the one of that act.
pub fn teach(engine: &Engine, lesson: Option<(&str, Role)>, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
    match lesson {
        Some((wording, role)) => batch.put(&TAUGHT, act_key(stamp.act), &(wording.to_owned(), role))?,
        None => batch.remove(&TAUGHT, act_key(stamp.act)),
    }
    put_in_force(engine, batch)?;
    change_meaning(engine, stamp, lesson.is_none(), batch)
}

/// After that act, or its undoing, has put other meanings in force.
pub fn change_meaning(engine: &Engine, stamp: &Stamp, is_undone: bool, batch: &mut Batch) -> Result<()> {
    engine.reload_lexicon();
    batch.put(&REGROUP_DUE, act_key(stamp.act).number(ActId::from(is_undone)), &())
}

/// The latest word on each wording.
pub fn taught(batch: &Batch) -> Result<BTreeMap<String, Role>> {
    let mut taught = BTreeMap::new();
    taught.extend(batch.scan(&TAUGHT, [])?.into_iter().map(|(_, lesson)| lesson));
    Ok(taught)
}

/// Makes a regrouping due in a store that an earlier release filled.
pub fn on_open(engine: &Engine) -> Result<()> {
    // On a full disk the store must still open, and the next start sees to this.
    if engine.store.get(&READ_BY, [])? == Some(READING) || engine.store.folder().check_room().is_err() {
        return Ok(());
    }
    engine.write(|batch| {
        if !engine.store.began_empty() {
            batch.put(&REGROUP_DUE, act_key(0), &())?;
        }
        batch.put(&READ_BY, [], &READING)
    })
}

fn due(engine: &Engine) -> Result<Vec<Vec<u8>>> {
    engine.store.scan(&REGROUP_DUE, []).map(|row| Ok(row?.0)).collect()
}

/// One that has failed or been cancelled waits for another change of meaning, or for the engine's next start.
pub fn is_regroup_due(engine: &Engine) -> Result<bool> {
    let due = due(engine)?;
    Ok(!due.is_empty() && engine.areas.learning.regrouping.try_lock().is_some_and(|tried| *tried != due))
}

/// Before an import, as no engine may have stayed long enough, and corrections would not match its events.
pub fn regroup_if_due(engine: &Engine) -> Result<()> {
    if is_regroup_due(engine)? {
        // Consoles hear of a failure through its job, and the lines are stored all the same.
        regroup(engine, &mut Call::internal("gridtail")).ok();
    }
    Ok(())
}

/// Reads the stored lines again if their meaning has changed.
pub fn regroup(engine: &Engine, call: &mut Call) -> Result<()> {
    let mut tried = engine.areas.learning.regrouping.lock();
    *tried = due(engine)?;
    if tried.is_empty() {
        return Ok(());
    }
    engine.regroup_history(call)?;
    engine.write(|batch| std::mem::take(&mut *tried).iter().try_for_each(|key| batch.clear(&REGROUP_DUE, key)))
}
