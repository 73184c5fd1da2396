//! The review queue: the unlabelled events, grouped by pattern, so that one decision settles many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::{library, wordings};
use crate::classify::DecidedBy;
use crate::engine::api::{EventRow, Group, Handle, Query, Reason, Reply, Review};
use crate::engine::{Call, Engine};
use crate::event::{EventId, EventType};
use crate::learn::Syllabus;

const MOST_GROUPS: usize = 500;
/// By one decision. Each label's lines go into the journal while live alarms wait.
const MOST_SETTLED: usize = 1000;

/// The log is about single events, so those that it disputes are grouped apart from their pattern, by its word.
type Likeness = (u64, Option<Option<EventType>>);

/// Gives each closed event, newest first, with its likeness unless it is settled.
fn each_event(engine: &Engine, mut give: impl FnMut(Option<Likeness>, EventRow)) -> Result<()> {
    let mut logged = library::logged(engine)?;
    engine.each_event(&Query { newest_first: true, ..Query::default() }, |row| {
        let logged = logged.remove(&row.id);
        let is_handled =
            row.handling.label().is_some_and(|label| label.unseen.is_empty()) || row.handling.flag.is_some();
        let is_settled = is_handled || logged.as_ref().is_some_and(|logged| logged.agreed);
        if !row.provisional {
            give((!is_settled).then(|| (row.pattern, logged.map(|logged| logged.kind))), row);
        }
        Ok(())
    })
}

pub fn queue(engine: &Engine) -> Result<Review> {
    let (mut groups, mut labelled, mut settled) = (BTreeMap::<Likeness, Group>::new(), BTreeMap::new(), 0);
    each_event(engine, |likeness, row| {
        let Some(likeness) = likeness else {
            settled += 1;
            labelled.entry(row.pattern).or_insert(row);
            return;
        };
        let reason = likeness.1.clone().map(Reason::DispatchLog).or_else(|| reason(&row));
        let new = || Group { example: row.clone(), events: 0, reason: None, unknown_wordings: Vec::new() };
        let group = groups.entry(likeness).or_insert_with(new);
        group.events += 1;
        if group.reason.is_none() && reason.is_some() {
            (group.example, group.reason) = (row, reason);
        }
    })?;
    let (wordings, names) = wordings::unknown(engine)?;
    let mut syllabus = Syllabus::new(&names);
    for row in labelled.values() {
        syllabus.add_labelled(&engine.whole(row)?);
    }
    let (mut pressing, mut rest) = (Vec::new(), Vec::new());
    for mut group in groups.into_values() {
        let event = engine.whole(&group.example)?;
        group.unknown_wordings = names.strip_all(event.unknown_wordings());
        let has_unknown = !group.unknown_wordings.is_empty() || event.unknown_plant().is_some();
        let is_strange = has_unknown && group.example.verdict.decided_by != DecidedBy::Memory;
        if is_strange && matches!(group.reason, None | Some(Reason::LowConfidence)) {
            group.reason = Some(Reason::UnknownWording);
        }
        if group.reason.is_some() {
            syllabus.add_group(&event, group.events, &group.example.verdict);
            pressing.push(group);
        } else {
            rest.push(group);
        }
    }
    let open = pressing.iter().chain(&rest).map(|group| group.events).sum();
    rest.sort_by_key(|group| Reverse((group.events, group.example.cursor())));
    let groups = syllabus.order().map(|place| pressing[place].clone()).chain(rest).take(MOST_GROUPS).collect();
    Ok(Review { groups, wordings, settled, open })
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
    each_event(engine, |likeness, row| {
        ids.extend((likeness.as_ref() == Some(&wanted) && row.id != example.id).then_some(row.id))
    })?;
    ids.truncate(MOST_SETTLED);
    // One key must not clear trips that nobody has looked at.
    let silences = kind.is_routine() && example.verdict.alerts;
    let is_at_once = ids.len() > 1 && silences && engine.whole(&example)?.proves_trip();
    ensure!(!is_at_once, "these {} events show a trip: open each one to call it {kind}", ids.len());
    engine.handle(call, Handle::Label(ids, kind), None)
}
