//! Alarm lines: before an event, around it, and of a place in a period.

use anyhow::Result;

use super::Turn;
use super::rows::{MOST_ROWS, alarm_row, second};
use crate::alarm::{Alarm, DAY_MS, Level, MINUTE_MS, State};
use crate::chat::{Answer, Shape, Target};
use crate::graph::{Case, Filter, Id, Kind};

const BEFORE_MINUTES: i64 = 30 * 24 * 60;
const AROUND_MINUTES: i64 = 5;
/// What 最近的告警 lists.
const RECENT: usize = 20;

impl Turn<'_> {
    fn span_text(&self, minutes: i64) -> String {
        let (key, count) = [("days", 24 * 60), ("hours", 60)]
            .into_iter()
            .find(|(_, unit)| minutes % unit == 0)
            .map_or(("minutes", minutes), |(key, unit)| (key, minutes / unit));
        self.say(key, &[("count", &count)])
    }

    /// A station's lines, or those that name a piece of equipment or its breakers. Newest first.
    fn alarms_of(
        &self,
        station: Option<Id>,
        item: Option<Id>,
        within: std::ops::Range<i64>,
        limit: usize,
    ) -> Result<Vec<Alarm>> {
        let (graph, logs, words) = (self.graph, self.sources.logs, self.reading.line.as_deref().unwrap_or_default());
        let station = station.map(|id| graph[id].name.as_str());
        let Some(item) = item.filter(|&id| graph[id].kind != Kind::Station) else {
            return logs.alarms(station, &[], words, within, limit);
        };
        let items = [item].into_iter().chain(graph.breakers_of(item));
        let names: Vec<&str> = items.map(|id| graph[id].name.as_str()).collect();
        logs.alarms(station, &names, words, within, limit)
    }

    fn with_words(&self, subject: String) -> String {
        self.reading
            .line
            .iter()
            .fold(subject, |subject, words| self.say("with-words", &[("name", &subject), ("words", words)]))
    }

    /// A count that may have been cut short says so.
    fn count_text(&self, count: usize, limit: usize) -> String {
        if count >= limit { self.say("or-more", &[("count", &count)]) } else { count.to_string() }
    }
}

pub fn precursors(turn: &mut Turn) -> Result<Answer> {
    turn.about_event(turn.types(true), precursors_of)
}

pub fn precursors_of(turn: &mut Turn, case: &Case) -> Result<Answer> {
    let minutes = turn.reading.minutes.unwrap_or(BEFORE_MINUTES);
    let own = turn.sources.logs.event(case.id)?.map(|logged| logged.event.alarms).unwrap_or_default();
    let within = case.time.millis - minutes * MINUTE_MS..case.time.millis;
    let mut alarms = turn.alarms_of(Some(case.station), Some(case.equipment), within.clone(), MOST_ROWS + own.len())?;
    alarms.retain(|alarm| !own.contains(alarm));
    alarms.truncate(MOST_ROWS);
    turn.disclose_gaps(Some(case.station), Some(within))?;
    let mut warnings: Vec<String> = Vec::new();
    for alarm in alarms.iter().filter(|alarm| matches!(alarm.signal().level, Level::Abnormal | Level::Limit)) {
        if alarm.signal().state == State::On && !warnings.contains(&alarm.point.text) {
            warnings.push(alarm.point.text.clone());
        }
    }
    let (name, span, count) = (
        turn.with_words(turn.graph[case.equipment].title()),
        turn.span_text(minutes),
        turn.count_text(alarms.len(), MOST_ROWS),
    );
    let mut text = turn.say("before", &[("name", &name), ("span", &span), ("count", &count)]);
    if !warnings.is_empty() {
        text += &turn.say("warnings", &[("names", &turn.list(warnings.clone(), warnings.len()))]);
    }
    Ok(Answer::new(text, Shape::Table, alarms.iter().map(|alarm| alarm_row(alarm, None)).collect()))
}

/// The other events anywhere, and its own station's lines.
pub fn around(turn: &mut Turn) -> Result<Answer> {
    turn.about_event(turn.types(true), |turn, case| {
        let minutes = turn.reading.minutes.unwrap_or(AROUND_MINUTES);
        let within = case.time.millis - minutes * MINUTE_MS..case.time.millis + minutes * MINUTE_MS;
        let mut others =
            turn.graph.cases(&Filter { since: Some(within.start), until: Some(within.end), ..Filter::default() });
        others.retain(|other| other.id != case.id);
        others.reverse();
        let alarms = turn.alarms_of(Some(case.station), None, within, MOST_ROWS)?;
        let (span, lines) = (turn.span_text(minutes), turn.count_text(alarms.len(), MOST_ROWS));
        let station = &turn.graph[case.station].name;
        let summary =
            turn.say("around", &[("span", &span), ("events", &others.len()), ("station", station), ("lines", &lines)]);
        let text = [summary].into_iter().chain(others.iter().take(5).map(|other| turn.case_text(other)));
        let event_row = |other: &&Case| {
            let mut row = turn.case_row(other);
            row.cells = [("time", second(other.time)), ("station", turn.graph[other.station].name.clone())]
                .into_iter()
                .chain([
                    ("text", turn.graph[other.equipment].title()),
                    ("status", other.kind.name(turn.phrases).into()),
                ])
                .map(|(key, text)| (key.to_owned(), text))
                .collect();
            row
        };
        let target = case.logged.then_some(Target::Event(case.id));
        let rows = others
            .iter()
            .take(MOST_ROWS)
            .map(event_row)
            .chain(alarms.iter().rev().map(|alarm| alarm_row(alarm, target)));
        Ok(Answer::new(text.collect::<Vec<_>>().join("\n"), Shape::Table, rows.collect()))
    })
}

pub fn alarms(turn: &mut Turn) -> Result<Answer> {
    let (item, period) = (turn.named().first().copied(), turn.period()?);
    let station = item.and_then(|id| turn.graph[id].station.or((turn.graph[id].kind == Kind::Station).then_some(id)));
    let within = period.map(|period| turn.instants(period));
    let latest =
        turn.reading.has("LATEST").then_some(1).or((period.is_none() && !turn.reading.has("COUNT")).then_some(RECENT));
    let asked = turn.reading.number.map(|number| number as usize).or(latest).map(|number| number.min(MOST_ROWS));
    let always = i64::MIN / 2..turn.sources.now.millis + DAY_MS;
    let alarms = turn.alarms_of(station, item, within.clone().unwrap_or(always), asked.unwrap_or(MOST_ROWS))?;
    turn.disclose_gaps(station, within)?;
    let place = turn.with_words(item.map_or_else(|| turn.say("everywhere", &[]), |id| turn.graph.label(id)));
    let scope = format!("{place} · {}", period.map_or_else(|| turn.say("any-time", &[]), |period| period.to_string()));
    let key = if asked == Some(alarms.len()) { "latest-alarms" } else { "alarms" };
    let text = turn.say(key, &[("scope", &scope), ("count", &turn.count_text(alarms.len(), MOST_ROWS))]);
    Ok(Answer::new(text, Shape::Table, alarms.iter().map(|alarm| alarm_row(alarm, None)).collect()))
}
