//! What the next shift needs to know.

use anyhow::{Result, ensure};

use super::{deed, standing, table, when};
use crate::alarm::{HOUR_MS, Time, Zone, station_key};
use crate::engine::api::{EventRow, Query, Report, Section};
use crate::engine::health::Activity;
use crate::engine::search::station_keys;
use crate::engine::{Engine, now_ms};
use crate::text::Phrases;

const SHIFT_MS: i64 = 12 * HOUR_MS;
/// Signals are counted minute by minute in memory, so a longer period has no list of floods or talkers.
const MOST_COUNTED_LINES: u64 = 1_000_000;
const TALKERS: usize = 10;

pub fn report(
    engine: &Engine,
    since: Option<i64>,
    until: Option<i64>,
    stations: Vec<String>,
    phrases: &Phrases,
) -> Result<Report> {
    // From 1970 to the year 9999, so that no sum of times overflows.
    let [since, until] = [since, until].map(|bound| bound.map(|millis| millis.clamp(0, 253_402_300_800_000)));
    let now = now_ms();
    let latest = Query { until: Some(now + SHIFT_MS), newest_first: true, limit: Some(1), ..Query::default() };
    let last_line = engine.alarms(&latest)?.first().map_or(Zone::Local.at(now), |alarm| alarm.time);
    let is_current = last_line.millis > now - SHIFT_MS || since.is_some();
    let until = until.unwrap_or(if is_current { now.max(last_line.millis) } else { last_line.millis } + 1);
    let since = since.unwrap_or(until - SHIFT_MS);
    ensure!(since < until, "the period ends before it starts");
    let at = |millis| when(Time { millis, ..last_line });

    let keys = station_keys(&stations);
    let wanted = |key: &String| keys.is_empty() || keys.contains(key);
    let query = Query { since: Some(since), until: Some(until), stations: stations.clone(), ..Query::default() };
    let (mut faults, mut others, mut notes) = (Vec::new(), 0, Vec::new());
    engine.each_event(&query, |row| {
        notes.extend(notes_on(&row, phrases));
        if row.verdict.alerts || row.handling.flag.is_some() {
            faults.push(row)
        } else {
            others += 1
        }
        Ok(())
    })?;
    let (mut activity, mut lines) = (Activity::default(), 0);
    engine.each_alarm(&query, |_, alarm| {
        lines += 1;
        if lines <= MOST_COUNTED_LINES {
            activity.count(&alarm, alarm.time.millis);
        }
        Ok(())
    })?;
    let mut still_out = engine.still_out()?;
    still_out.retain(|row| wanted(&row.station_key));
    let mut unacknowledged = engine.current_events(&keys)?;
    unacknowledged.retain(EventRow::is_new);

    let summary = [
        phrases.fill("report.period", &[("from", &at(since)), ("to", &at(until))]),
        phrases.fill(
            "report.counts",
            &[("faults", &faults.iter().filter(|row| row.is_fault()).count()), ("others", &others), ("lines", &lines)],
        ),
        phrases.fill("report.open", &[("out", &still_out.len()), ("new", &unacknowledged.len()), ("now", &at(now))]),
    ];
    let area = (!stations.is_empty()).then(|| phrases.fill("report.stations", &[("stations", &stations.join(", "))]));
    let out = still_out.into_iter().map(|row| {
        vec![when(row.since), row.station, row.equipment, row.what.name(phrases).to_owned(), row.breakers.join(" ")]
    });
    let mut sections = vec![
        Section::list(phrases.get("report.summary"), summary.into_iter().chain(area)),
        table("still-out", out, phrases),
        table("faults", faults.iter().map(|row| event_cells(row, phrases)), phrases),
    ];
    unacknowledged.retain(|row| !(since..until).contains(&row.time.millis));
    if !unacknowledged.is_empty() {
        sections.push(table("earlier", unacknowledged.iter().map(|row| event_cells(row, phrases)), phrases));
    }
    sections.push(table("notes", notes, phrases));
    if lines <= MOST_COUNTED_LINES {
        let floods = activity.floods(engine.config.health.flood_alarms).into_iter();
        sections.push(table(
            "floods",
            floods.map(|flood| vec![at(flood.during.start), at(flood.during.end), flood.peak.to_string()]),
            phrases,
        ));
        let talkers = activity.busiest(since - HOUR_MS..until, TALKERS).into_iter();
        sections.push(table("talkers", talkers.map(|row| vec![row.station, row.text, row.count.to_string()]), phrases));
    }
    sections.extend(watch_list(engine, &wanted, phrases)?);
    Ok(Report { title: phrases.get("report.handover").to_owned(), sections })
}

fn event_cells(row: &EventRow, phrases: &Phrases) -> Vec<String> {
    let kind = row.verdict.kind.name(phrases).to_owned();
    vec![when(row.time), row.station.clone(), row.equipment.clone(), kind, standing(row, phrases), row.id.to_string()]
}

fn notes_on(row: &EventRow, phrases: &Phrases) -> Vec<Vec<String>> {
    let written = row.handling.trail.iter().filter_map(|note| Some((note, note.text.clone()?)));
    let about = format!("{} {}", row.station, row.equipment);
    written
        .map(|(note, text)| {
            vec![when(note.stamp.when), note.stamp.who.to_string(), about.clone(), deed(note, phrases), text]
        })
        .collect()
}

/// What is not being seen, or no longer noticed, as things stand now.
fn watch_list(engine: &Engine, wanted: &impl Fn(&String) -> bool, phrases: &Phrases) -> Result<[Section; 3]> {
    let watched = engine.watched()?;
    let (standing, count) = watched.standing(engine.config.health.standing_hours, now_ms(), wanted);
    let stations = watched.station_health();
    drop(watched);
    let more = (count > standing.len()).then(|| {
        vec![String::new(), String::new(), phrases.fill("report.more", &[("count", &(count - standing.len()))])]
    });
    let standing = standing.into_iter().map(|row| vec![when(row.since), row.station, row.text]).chain(more);

    let shelves = engine.shelves()?.into_iter().filter(|shelf| wanted(&station_key(&shelf.station)));
    let shelves = shelves.map(|shelf| {
        vec![shelf.station, shelf.text, when(shelf.until), shelf.stamp.who.to_string(), shelf.note.unwrap_or_default()]
    });

    let mut blind = Vec::new();
    for source in engine.sources() {
        if !source.state.is_well() {
            blind.push(vec![source.path, phrases.get(source.state.phrase()).to_owned()]);
        }
        let gap = |(path, millis)| vec![path, phrases.fill("report.gap", &[("time", &when(Zone::Local.at(millis)))])];
        blind.extend(source.gap.map(gap));
    }
    for station in stations.into_iter().filter(|station| wanted(&station_key(&station.name))) {
        blind.extend(
            station
                .lost_since
                .map(|since| vec![station.name, phrases.fill("report.cut-off", &[("time", &when(since))])]),
        );
    }
    blind.extend(engine.areas.paging.trouble().map(|trouble| vec!["on_event".to_owned(), trouble]));
    Ok([table("standing", standing, phrases), table("shelved", shelves, phrases), table("blind", blind, phrases)])
}
