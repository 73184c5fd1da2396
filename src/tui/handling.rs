//! What the keys for the selected event ask of the engine.

use super::draw::text;
use super::event::{deed, title};
use super::keys::Action;
use super::pane::Context;
use super::popup::Choice;
use crate::alarm::HOUR_MS;
use crate::engine::api::{EventRow, Flag, Handle, Query, Request};
use crate::event::EventType;

/// How far apart two events may be and still be offered for merging.
const MERGE_MS: i64 = HOUR_MS;

pub fn of(action: Action) -> Option<fn(&EventRow, &mut Context)> {
    Some(match action {
        Action::Acknowledge => |event, cx| acknowledge(event, None, cx),
        Action::Verify => |event, cx| verify(event, None, cx),
        Action::Correct => |event, cx| correct(event, None, cx),
        Action::Equipment => rename_equipment,
        Action::Mark => flag,
        Action::Note => note,
        _ => return None,
    })
}

/// A phrase about one event.
fn about(key: &str, event: &EventRow, cx: &Context) -> String {
    cx.phrases.fill(key, &[("event", &title(event)), ("type", &event.verdict.kind.name(cx.phrases))])
}

fn acknowledge(event: &EventRow, note: Option<String>, cx: &mut Context) {
    match (&event.handling.acknowledged, &note) {
        (Some(_), None) => cx.say("remark.already-acknowledged"),
        (Some(_), Some(_)) => cx.handle(Handle::Note(event.id), note, about("done.noted", event, cx)),
        (None, _) => cx.handle(Handle::Acknowledge(vec![event.id]), note, cx.phrase("done.acknowledged")),
    }
}

/// Only the faults that are listed when it asks: one that arrives meanwhile stays new.
pub fn acknowledge_all(cx: &mut Context) {
    let ids: Vec<_> = cx.watch.new_faults().iter().map(|event| event.id).collect();
    if ids.is_empty() {
        return cx.say("banner.clear");
    }
    let choice = Choice::new(cx.phrases.fill("ask.acknowledge-all", &[("count", &ids.len())]));
    cx.pick(cx.phrase("help.acknowledge-all"), [(choice, ids)], |ids, cx| {
        cx.handle(Handle::Acknowledge(ids), None, cx.phrase("done.acknowledged"));
    });
}

fn verify(event: &EventRow, note: Option<String>, cx: &mut Context) {
    match &event.verdict.kind {
        // There is nothing to agree with yet.
        EventType::Unknown => correct(event, note, cx),
        kind => cx.handle(Handle::Label(vec![event.id], kind.clone()), note, about("done.verified", event, cx)),
    }
}

/// The types keep their order, and so their keys, from one event to the next.
fn correct(event: &EventRow, note: Option<String>, cx: &mut Context) {
    let verdict = &event.verdict;
    let runner_up = verdict.likeliest.iter().map(|(kind, _)| kind).find(|&kind| *kind != verdict.kind);
    let choice = |kind: &EventType| {
        let share = verdict.likeliest.iter().find(|(likely, share)| likely == kind && *share >= 0.01);
        let note =
            if *kind == verdict.kind { Some(cx.phrase("ask.current")) } else { share.map(|s| text::percent(s.1)) };
        (
            Choice::new(kind.name(cx.phrases)).note(note.unwrap_or_default()).preferred(Some(kind) == runner_up),
            kind.clone(),
        )
    };
    let (choices, id): (Vec<_>, _) = (cx.watch.types.iter().map(choice).collect(), event.id);
    cx.pick(about("ask.correct", event, cx), choices, move |kind, cx| {
        let done = cx.phrases.fill("done.corrected", &[("type", &kind.name(cx.phrases))]);
        cx.handle(Handle::Label(vec![id], kind), note, done);
    });
}

fn rename_equipment(event: &EventRow, cx: &mut Context) {
    let (id, old) = (event.id, event.equipment.clone());
    cx.prompt(about("ask.equipment", event, cx), &event.equipment, move |name, cx| {
        if !name.is_empty() && name != old {
            cx.handle(Handle::Equipment(id, name), None, cx.phrase("done.equipment"));
        }
    });
}

fn flag(event: &EventRow, cx: &mut Context) {
    let flags = [
        ("ask.maloperation", Some(Flag::Maloperation)),
        ("ask.false-signal", Some(Flag::FalseSignal)),
        ("ask.real", None),
    ];
    let offered = flags.into_iter().filter(|(_, flag)| flag.is_some() || event.handling.flag.is_some());
    let (choices, id): (Vec<_>, _) =
        (offered.map(|(key, flag)| (Choice::new(cx.phrase(key)), flag)).collect(), event.id);
    cx.pick(about("ask.mark", event, cx), choices, move |flag, cx| {
        cx.handle(
            Handle::Flag(id, flag),
            None,
            cx.phrase(if flag.is_some() { "done.marked" } else { "done.unmarked" }),
        );
    });
}

/// A note stands alone, or goes with an acknowledgement, a verification or a correction.
fn note(event: &EventRow, cx: &mut Context) {
    type Deed = fn(&EventRow, Option<String>, &mut Context);
    let deeds: [(&str, Deed); 4] = [
        ("ask.note-only", |event, note, cx| cx.handle(Handle::Note(event.id), note, about("done.noted", event, cx))),
        ("ask.note-acknowledge", acknowledge),
        ("ask.note-verify", verify),
        ("ask.note-correct", correct),
    ];
    let event = event.clone();
    cx.prompt(about("ask.note", &event, cx), "", move |note, cx| {
        if !note.is_empty() {
            let choices = deeds.map(|(key, deed)| (Choice::new(cx.phrase(key)), deed));
            cx.pick(note.clone(), choices, move |deed, cx| deed(&event, Some(note), cx));
        }
    });
}

/// The events that `event` could be merged with.
pub fn neighbours(event: &EventRow) -> Request {
    let (since, until) = (Some(event.time.millis - MERGE_MS), Some(event.time.millis + MERGE_MS));
    Request::Events(Query { since, until, stations: vec![event.station.clone()], ..Query::default() })
}

pub fn merge(event: &EventRow, neighbours: &[EventRow], cx: &mut Context) {
    let mut others: Vec<_> = neighbours.iter().filter(|other| other.id != event.id).collect();
    if others.is_empty() {
        return cx.say("remark.no-neighbours");
    }
    others.sort_by_key(|other| other.time.millis.abs_diff(event.time.millis));
    let choice = |other: &EventRow| {
        let label = format!("{}  {}", text::when(other.time, cx.watch.now), other.equipment);
        (Choice::new(label).note(other.verdict.kind.name(cx.phrases)), other.id)
    };
    let (choices, id): (Vec<_>, _) = (others.into_iter().map(choice).collect(), event.id);
    cx.pick(about("ask.merge", event, cx), choices, move |other, cx| {
        cx.handle(Handle::Merge(id, other), None, cx.phrase("done.merged"));
    });
}

/// With none of its own acts left, a console offers those on the selected event, and never takes one back unasked.
pub fn undo_earlier(event: Option<&EventRow>, cx: &mut Context) {
    let Some(event) = event.filter(|event| !event.handling.trail.is_empty()) else {
        return cx.say("remark.nothing-to-undo");
    };
    let choices: Vec<_> = (event.handling.trail.iter().rev())
        .map(|note| {
            let stamp = format!("{} {}", note.stamp.who, text::when(note.stamp.when, cx.watch.now));
            (Choice::new(deed(&note.deed, cx.phrases)).note(stamp), note.stamp.act)
        })
        .collect();
    cx.pick(about("ask.undo", event, cx), choices, |act, cx| cx.act(Request::Undo(Some(act)), ""));
}
