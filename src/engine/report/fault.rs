//! One event: what happened, on what evidence, and what was done.

use anyhow::Result;

use super::{deed, standing, table, when};
use crate::classify::DecidedBy;
use crate::engine::Engine;
use crate::engine::api::{EventDetail, Report, Section};
use crate::event::EventId;
use crate::text::Phrases;

pub fn report(engine: &Engine, id: EventId, phrases: &Phrases) -> Result<Report> {
    let detail = engine.detail(id)?;
    let row = &detail.row;
    let sequence = detail.alarms.iter().map(|alarm| {
        let offset = format!("{:+.3}", (alarm.time.millis - row.time.millis) as f64 / 1000.0);
        vec![alarm.time.local().format("%H:%M:%S%.3f").to_string(), offset, alarm.text.clone(), alarm.status.clone()]
    });
    let yes_or_no = |yes| phrases.get(if yes { "report.yes" } else { "report.no" }).to_owned();
    let expected = detail.expected.iter();
    let expected = expected.map(|signal| {
        vec![phrases.get(&signal.signal).to_owned(), yes_or_no(signal.necessary), yes_or_no(signal.seen)]
    });
    let related = engine.related(row.id)?.into_iter().filter(|other| other.id != row.id).map(|other| {
        vec![
            when(other.time),
            other.equipment.clone(),
            other.verdict.kind.name(phrases).to_owned(),
            other.id.to_string(),
        ]
    });
    let trail = row.handling.trail.iter().map(|note| {
        vec![
            when(note.stamp.when),
            note.stamp.who.to_string(),
            deed(note, phrases),
            note.text.clone().unwrap_or_default(),
        ]
    });
    let mut sections = vec![
        Section::list(phrases.get("report.summary"), facts(engine, &detail, phrases)?),
        table("sequence", sequence, phrases),
        table("expected", expected, phrases),
        table("related", related, phrases),
        table("handling", trail, phrases),
    ];
    let push = if row.verdict.alerts { engine.push(row.id, phrases.lang)? } else { None };
    let pushed = push.into_iter().flat_map(|push| push.sections);
    sections.extend(pushed.map(|section| Section::list(&section.title, section.texts())));
    Ok(Report { title: format!("{} {}: {}", row.station, row.equipment, row.verdict.kind.name(phrases)), sections })
}

fn facts(engine: &Engine, detail: &EventDetail, phrases: &Phrases) -> Result<Vec<String>> {
    let (row, verdict) = (&detail.row, &detail.row.verdict);
    let by = phrases.get(match verdict.decided_by {
        DecidedBy::Model => "report.by-model",
        DecidedBy::Rule => "report.by-rule",
        DecidedBy::Memory => "report.by-memory",
        DecidedBy::Operator => "report.by-operator",
    });
    let percent = (verdict.confidence * 100.0).floor();
    let breakers =
        |key, numbers: &[String]| (!numbers.is_empty()).then(|| phrases.fill(key, &[("breakers", &numbers.join(" "))]));
    let out = engine.still_out()?.into_iter().find(|out| out.event == Some(row.id));
    let facts = [
        Some(phrases.fill("report.time", &[("time", &row.time.local().format("%Y-%m-%d %H:%M:%S%.3f %:z"))])),
        Some(
            phrases
                .fill("report.verdict", &[("type", &verdict.kind.name(phrases)), ("by", &by), ("percent", &percent)]),
        ),
        (detail.machine_type != verdict.kind)
            .then(|| phrases.fill("report.was", &[("type", &detail.machine_type.name(phrases))])),
        breakers("report.opened", &row.breakers),
        breakers("report.stuck", &row.stuck),
        out.map(|out| phrases.fill("report.out-since", &[("time", &when(out.since))])),
        Some(phrases.fill("report.standing-now", &[("state", &standing(row, phrases))])),
        Some(phrases.fill("report.id", &[("id", &row.id)])),
    ];
    Ok(facts.into_iter().flatten().collect())
}
