//! The review queue: the unlabelled events, grouped by pattern, so that one decision settles many.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::{library, wordings};
use crate::classify::DecidedBy;
use crate::engine::api::{EventRow, Group, Handle, Query, Reason, Reply, Review};
use crate::engine::{Call, Engine};
use crate::event::{EventId, EventType};

const MOST_GROUPS: usize = 500;
/// By one decision. Each label's lines go into the journal while live alarms wait.
const MOST_SETTLED: usize = 1000;

fn is_open(row: &EventRow) -> bool {
    row.handling.label().is_none() && row.handling.flag.is_none() && !row.provisional
}

/// The log is about single events, so those that it disputes are grouped apart from their pattern, by its word.
type Likeness = (u64, Option<Option<EventType>>);

/// Gives each open event, newest first. Returns how many others there are.
fn each_open(engine: &Engine, mut give: impl FnMut(Likeness, EventRow)) -> Result<usize> {
    let (mut logged, mut settled) = (library::logged(engine)?, 0);
    engine.each_event(&Query { newest_first: true, ..Query::default() }, |row| {
        match logged.remove(&row.id) {
            logged if !is_open(&row) || logged.as_ref().is_some_and(|logged| logged.agreed) => {
                settled += usize::from(!row.provisional);
            }
            logged => give((row.pattern, logged.map(|logged| logged.kind)), row),
        }
        Ok(())
    })?;
    Ok(settled)
}

pub fn queue(engine: &Engine) -> Result<Review> {
    let mut groups = FxHashMap::<Likeness, Group>::default();
    let settled = each_open(engine, |likeness, row| {
        let reason = likeness.1.clone().map(Reason::DispatchLog).or_else(|| reason(&row));
        let new = || Group { example: row.clone(), events: 0, reason: None, unknown_wordings: Vec::new() };
        let group = groups.entry(likeness).or_insert_with(new);
        group.events += 1;
        if group.reason.is_none() && reason.is_some() {
            (group.example, group.reason) = (row, reason);
        }
    })?;
    let mut groups: Vec<Group> = groups.into_values().collect();
    for group in &mut groups {
        let event = engine.whole(&group.example)?;
        group.unknown_wordings = event.unknown_wordings().into_iter().map(str::to_owned).collect();
        let is_strange = !group.unknown_wordings.is_empty() && group.example.verdict.decided_by != DecidedBy::Memory;
        if is_strange && matches!(group.reason, None | Some(Reason::LowConfidence)) {
            group.reason = Some(Reason::UnknownWording);
        }
    }
    let open = groups.iter().map(|group| group.events).sum();
    groups.sort_by_key(|group| {
        let in_doubt = group.example.verdict.needs_review || matches!(group.reason, Some(Reason::DispatchLog(_)));
        Reverse((in_doubt, group.reason.is_some(), group.events, group.example.cursor()))
    });
    groups.truncate(MOST_GROUPS);
    Ok(Review { groups, wordings: wordings::unknown(engine)?, settled, open })
}

fn reason(EventRow { verdict, .. }: &EventRow) -> Option<Reason> {
    let disputed = verdict.rule_type.as_ref().is_some_and(|kind| *kind != verdict.model_type);
    verdict.needs_review.then_some(if disputed { Reason::Disagreement } else { Reason::LowConfidence })
}

pub fn settle(engine: &Engine, call: &mut Call, like: EventId, kind: EventType) -> Result<Reply> {
    if let Some(stamp) = engine.done_before(call)? {
        return Ok(Reply::Saved { act: stamp.act, events: Vec::new() });
    }
    let example = engine.event_row(like)?.with_context(|| format!("there is no event {like}"))?;
    let disputed = library::logged(engine)?.remove(&example.id).filter(|logged| !logged.agreed);
    let (wanted, mut ids) = ((example.pattern, disputed.map(|logged| logged.kind)), vec![example.id]);
    each_open(engine, |likeness, row| ids.extend((likeness == wanted && row.id != example.id).then_some(row.id)))?;
    ids.truncate(MOST_SETTLED);
    // One key must not clear trips that nobody has looked at.
    let silences = !kind.is_fault() && kind != EventType::Unknown && example.verdict.alerts;
    let is_at_once = ids.len() > 1 && silences && engine.whole(&example)?.proves_trip();
    ensure!(!is_at_once, "these {} events show a trip: open each one to call it {kind}", ids.len());
    engine.handle(call, Handle::Label(ids, kind), None)
}
