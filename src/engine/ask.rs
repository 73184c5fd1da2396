//! Gives the chat the graph and the store, and keeps track of what time the logs cover.

use std::ops::Range;

use anyhow::{Context, Result};
use chrono::FixedOffset;
use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::api::{Label, Query, Questions, Reply};
use super::{Call, Engine, Part};
use crate::alarm::{Alarm, Alarms, DAY_MS, Zone, station_key};
use crate::chat::{Chat, Logged, Logs, Review, Sources, completions};
use crate::event::EventId;
use crate::store::{Batch, Key, Table};
use crate::text::{Lang, Phrases};

/// By the station's key. The empty key is for all stations together.
const COVERAGE: Table<Coverage> = Table::new("coverage");

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Coverage {
    /// In order, and more than a day apart.
    spans: Vec<Range<i64>>,
    /// From UTC, of the lines stored last.
    offset: i32,
}

#[derive(Default)]
pub struct State {
    chat: OnceCell<Chat>,
    phrases: [OnceCell<Phrases>; 2],
}

impl Engine {
    pub(super) fn ask(&self, call: &mut Call, Questions { texts, mut conversation }: Questions) -> Result<Reply> {
        let state = &self.areas.chat;
        let chat = state.chat.get_or_try_init(|| Chat::load(&self.assets))?;
        let (plans, dispatch, zone) = (self.plans()?, self.dispatch()?, self.zone_of_logs()?);
        let mut answer = |(text, lang): &(String, Lang)| {
            let phrases = state.phrases[lang.pick(0, 1)].get_or_try_init(|| Phrases::load(&self.assets, *lang))?;
            let (graph, now) = (self.graph()?, zone.now());
            let sources = Sources { graph: &graph, plans: &plans, dispatch: &dispatch, logs: self, phrases, zone, now };
            Ok(Reply::Answer(Box::new((chat.ask(text, &mut conversation, &sources)?, conversation.clone()))))
        };
        let (last, others) = texts.split_last().context("there is no question")?;
        others.iter().try_for_each(|text| call.send(Part::Reply(answer(text)?)))?;
        answer(last)
    }

    pub(super) fn complete(&self, typed: &str) -> Result<Reply> {
        Ok(Reply::Completions(completions(typed, &*self.graph()?)))
    }

    /// The configured zone, unless the logs state another: a server on UTC still means the grid's yesterday.
    fn zone_of_logs(&self) -> Result<Zone> {
        let zone = self.config.zone();
        let differs = |all: &Coverage| all.spans.last().is_some_and(|last| zone.at(last.end).offset != all.offset);
        let all = self.store.get(&COVERAGE, Key::new().text(""))?.filter(|all| zone == Zone::Local && differs(all));
        Ok(all.and_then(|all| FixedOffset::east_opt(all.offset)).map_or(zone, Zone::Fixed))
    }

    pub(super) fn note_coverage(&self, alarms: &Alarms, batch: &mut Batch) -> Result<()> {
        let mut stations = FxHashMap::<usize, Coverage>::default();
        for row in alarms.rows.iter().filter(|row| row.time().is_known()) {
            let (seen, at) = (stations.entry(row.station()).or_default(), row.millis);
            seen.offset = row.time().offset;
            match seen.spans.last_mut().filter(|last| (last.start - DAY_MS..=last.end + DAY_MS).contains(&at)) {
                Some(last) => *last = last.start.min(at)..last.end.max(at),
                None => seen.spans.push(at..at),
            }
        }
        let spans = stations.values().flat_map(|seen| seen.spans.clone()).collect();
        let all = stations.values().next().map(|seen| ("", Coverage { spans, offset: seen.offset }));
        let stations = stations.into_iter().map(|(station, seen)| (alarms.stations()[station].as_str(), seen));
        for (station, mut seen) in stations.filter(|(station, _)| !station.is_empty()).chain(all) {
            let stored = batch.get(&COVERAGE, Key::new().text(station))?.unwrap_or_default();
            seen.spans.extend(stored.spans.iter().cloned());
            seen.spans.sort_unstable_by_key(|span| span.start);
            seen.spans.dedup_by(|next, last| {
                let joins = next.start <= last.end + DAY_MS;
                last.end = if joins { last.end.max(next.end) } else { last.end };
                joins
            });
            if seen != stored {
                batch.put(&COVERAGE, Key::new().text(station), &seen)?;
            }
        }
        Ok(())
    }
}

impl Logs for Engine {
    fn event(&self, id: EventId) -> Result<Option<Logged>> {
        let review =
            |Label { stamp, kind, was, .. }| Review { who: stamp.who.to_string(), when: stamp.when, kind, was };
        Ok(Engine::event(self, id)?.map(|(row, event)| Logged {
            event,
            reviews: row.handling.labels.into_iter().map(review).collect(),
            acknowledged: row.handling.acknowledged.map(|stamp| (stamp.who.to_string(), stamp.when)),
        }))
    }

    fn alarms(
        &self,
        station: Option<&str>,
        equipment: &[&str],
        words: &str,
        within: Range<i64>,
        limit: usize,
    ) -> Result<Vec<Alarm>> {
        let query = Query {
            since: Some(within.start),
            until: Some(within.end),
            stations: station.map(str::to_owned).into_iter().collect(),
            text: Some(words.to_owned()),
            newest_first: true,
            limit: Some(limit),
            ..Query::default()
        };
        if equipment.is_empty() {
            return Engine::alarms(self, &query);
        }
        let (lexicon, mut found) = (self.lexicon()?, Vec::new());
        for name in equipment {
            let bay = lexicon.point("", name, "").signal.bay;
            let text =
                [&bay.breaker, &bay.name].into_iter().find(|text| !text.is_empty()).map_or(*name, String::as_str);
            // Searching finds 101 in 1101 too.
            let is_its = |alarm: &Alarm| match (bay.breaker.as_str(), alarm.signal().bay.breaker.as_str()) {
                ("", _) => {
                    bay.key.is_empty()
                        || alarm.signal().bay.name == bay.name
                        || alarm.signal().bay.key.starts_with(&bay.key)
                }
                (ours, theirs) => ours == theirs,
            };
            let lines = self.numbered_alarms(&Query { text: Some(format!("{text} {words}")), ..query.clone() })?;
            found.extend(lines.into_iter().filter(|(_, alarm)| is_its(alarm)));
        }
        found.sort_unstable_by_key(|(line, alarm)| std::cmp::Reverse((alarm.time.millis, *line)));
        found.dedup_by_key(|(line, _)| *line);
        Ok(found.into_iter().take(limit).map(|(_, alarm)| alarm).collect())
    }

    fn coverage(&self, station: Option<&str>) -> Result<Vec<Range<i64>>> {
        let key = Key::new().text(&station.map(station_key).unwrap_or_default());
        Ok(self.store.get(&COVERAGE, key)?.unwrap_or_default().spans)
    }
}
