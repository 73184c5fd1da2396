//! The review queue: the unlabelled events, grouped by pattern, so that one decision settles many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::{library, wordings};
use crate::classify::DecidedBy;
use crate::engine::api::{EventRow, Group, Handle, Query, Reason, Reply, Review};
use crate::engine::{Call, Engine};
use crate::event::{EventId, EventType};
use crate::learn::{PlantNames, Syllabus};

const MOST_GROUPS: usize = 500;
/// By one decision. Each label's lines go into the journal while live alarms wait.
const MOST_SETTLED: usize = 1000;

/// What the events of a group share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    pattern: u64,
    /// One event cannot show that `Mill Lane Kettle` is plant and no feeder, so its pattern is that of any such name.
    plant: Option<String>,
    /// The rules call it routine and the network a fault. A decision on those few must not label all that are alike.
    may_be_trip: bool,
    /// The dispatch log is about single events, so those that it disputes are grouped apart, by its word.
    logged: Option<Option<EventType>>,
}

/// Each closed event, newest first, with its likeness and whether it is settled.
fn each_event(engine: &Engine, mut give: impl FnMut(Likeness, bool, EventRow)) -> Result<()> {
    let (mut logged, lexicon) = (library::logged(engine)?, engine.lexicon()?);
    let mut plant = PlantNames::new(&lexicon);
    engine.each_event(&Query::default(), |row| {
        plant.add(&row.station_key, &row.equipment, &row.verdict.kind);
        Ok(())
    })?;
    engine.each_event(&Query { newest_first: true, ..Query::default() }, |row| {
        let logged = logged.remove(&row.id);
        let is_handled =
            row.handling.label().is_some_and(|label| label.unseen.is_empty()) || row.handling.flag.is_some();
        let is_settled = is_handled || logged.as_ref().is_some_and(|logged| logged.agreed);
        let logged = logged.filter(|logged| !logged.agreed).map(|logged| logged.kind);
        if !row.provisional {
            let is_routine = row.verdict.rule_type.as_ref().is_some_and(EventType::is_routine);
            let may_be_trip = is_routine && row.verdict.model_type.is_fault();
            give(
                Likeness { pattern: row.pattern, plant: plant.word(&row.equipment), may_be_trip, logged },
                is_settled,
                row,
            );
        }
        Ok(())
    })
}

pub fn queue(engine: &Engine) -> Result<Review> {
    let (mut groups, mut labelled, mut settled) = (BTreeMap::<Likeness, Group>::new(), BTreeMap::new(), 0);
    each_event(engine, |likeness, is_settled, row| {
        if is_settled {
            settled += 1;
            labelled.entry(likeness).or_insert(row);
            return;
        }
        let reason = likeness.logged.clone().map(Reason::DispatchLog).or_else(|| reason(&row));
        let new = || Group { example: row.clone(), events: 0, reason: None, unknown_wordings: Vec::new() };
        let group = groups.entry(likeness).or_insert_with(new);
        group.events += 1;
        if group.reason.is_none() && reason.is_some() {
            (group.example, group.reason) = (row, reason);
        }
    })?;
    let (wordings, names) = wordings::unknown(engine)?;
    let mut syllabus = Syllabus::new(&names);
    for (likeness, row) in labelled {
        syllabus.add_labelled(&engine.whole(&row)?, likeness.plant);
    }
    let (mut pressing, mut rest) = (Vec::new(), Vec::new());
    for (Likeness { plant, .. }, mut group) in groups {
        let event = engine.whole(&group.example)?;
        group.unknown_wordings = names.strip_all(event.unknown_wordings());
        let has_unknown = !group.unknown_wordings.is_empty() || event.unknown_plant().is_some() || plant.is_some();
        let is_strange = has_unknown && group.example.verdict.decided_by != DecidedBy::Memory;
        if is_strange && matches!(group.reason, None | Some(Reason::LowConfidence)) {
            group.reason = Some(Reason::UnknownWording);
        }
        if group.reason.is_some() {
            syllabus.add_group(&event, plant, group.events, &group.example.verdict);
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
    let (mut wanted, mut alike) = (None, Vec::new());
    each_event(engine, |likeness, is_settled, row| match row.id == example.id {
        true => wanted = Some(likeness),
        false => alike.extend((!is_settled && row.pattern == example.pattern).then_some((likeness, row.id))),
    })?;
    let others = alike.into_iter().filter(|(likeness, _)| wanted.as_ref() == Some(likeness)).map(|(_, id)| id);
    let mut ids: Vec<EventId> = [example.id].into_iter().chain(others).collect();
    ids.truncate(MOST_SETTLED);
    // One key must not clear trips that nobody has looked at.
    let silences = kind.is_routine() && example.verdict.alerts;
    let is_at_once = ids.len() > 1 && silences && engine.whole(&example)?.proves_trip();
    ensure!(!is_at_once, "these {} events show a trip: open each one to call it {kind}", ids.len());
    engine.handle(call, Handle::Label(ids, kind), None)
}
