//! Turns a reading's filters into past events, and says in words which filters those were.

use std::ops::Range;

use anyhow::{Result, bail};
use chrono::NaiveDateTime;

use super::Turn;
use crate::chat::reading::Problem;
use crate::event::EventType::{self, *};
use crate::graph::{Case, Filter, Id, Kind, same_level};
use crate::text::{Period, fold};

pub struct Selection<'a> {
    /// Newest first.
    pub cases: Vec<&'a Case>,
    /// The filters, restated.
    pub scope: String,
    pub within: Option<Range<i64>>,
}

/// The kind of equipment that a type of event happens to, whatever its lines name.
pub fn kind_of(kind: &EventType) -> Option<Kind> {
    Some(match kind {
        LineReclosed | LineRecloseFailed | LineNoReclose => Kind::Line,
        TransformerElectrical | TransformerGas | TapChangerGas => Kind::Transformer,
        CapacitorFault => Kind::Capacitor,
        ReactorFault => Kind::Reactor,
        StationTransformerFault => Kind::StationTransformer,
        BusFault => Kind::Bus,
        _ => return None,
    })
}

impl<'a> Turn<'a> {
    pub(super) fn instants(&self, period: Period) -> Range<i64> {
        let instant = |wall: NaiveDateTime| self.sources.zone.resolve(wall).millis;
        instant(period.from)..instant(period.to)
    }

    /// The question's own period, or the one that 最近 or 现在 stands for.
    pub(super) fn period(&self) -> Result<Option<Period>> {
        let (reading, now) = (&self.reading, self.sources.wall_clock());
        let is_recent =
            reading.has("RECENT") && reading.has_any("COUNT MOST LEAST EACH RATE SHARE OVER ATLEAST REPEATED");
        let implied = is_recent.then_some("30d").or(reading.has("NOW").then_some("24h"));
        let period = reading.period.as_deref().or(implied).and_then(|text| Period::parse(text, now));
        if period.is_some_and(|period| period.from > now && period.from.date() > now.date()) {
            bail!(Problem::Needs("chat.needs.past"));
        }
        Ok(period)
    }

    /// The types that the question names, with 重合 and 备自投 narrowed by 成功 or 失败.
    pub(super) fn types(&self, by_outcome: bool) -> Vec<EventType> {
        let (reading, mut types) = (&self.reading, Vec::new());
        let [success, failure] = ["SUCCESS", "FAIL"].map(|word| by_outcome && reading.has(word));
        for (word, worked, failed) in
            [("RECLOSE", LineReclosed, LineRecloseFailed), ("TRANSFER", AutoTransfer, AutoTransferFailed)]
        {
            if reading.has(word) {
                types.extend(
                    (success || !failure).then_some(worked).into_iter().chain((failure || !success).then_some(failed)),
                );
            }
        }
        let named = &reading.meaning.types;
        if !reading.has("AND") && types.iter().any(|kind| named.contains(kind)) {
            types.retain(|kind| named.contains(kind));
        } else {
            types.extend(named.iter().filter(|kind| !types.contains(kind)).cloned().collect::<Vec<_>>());
        }
        types
    }

    pub(super) fn select(&self) -> Result<Selection<'a>> {
        self.select_types(self.types(true))
    }

    pub(super) fn select_types(&self, mut types: Vec<EventType>) -> Result<Selection<'a>> {
        let (graph, reading, meaning) = (self.graph, &self.reading, &self.reading.meaning);
        let (about, place) = self.about()?;
        let period = self.period()?;
        let within = period.map(|period| self.instants(period));
        let is_filter = |kind: &Kind| !matches!(kind, Kind::Station | Kind::Load) && !kind.switches_load();
        let is_switch = meaning.kinds.contains(&Kind::Breaker);
        let mut kinds: Vec<Kind> =
            meaning.kinds.iter().copied().filter(|kind| is_filter(kind) && !(is_switch && kind.is_switch())).collect();
        // "Transformer and capacitor faults" are either, and no event is both.
        let is_apart = |kind: &EventType| !kinds.is_empty() && kind_of(kind).is_some_and(|kind| !kinds.contains(&kind));
        if let Some(apart) = types.iter().find(|kind| reading.has("AND") && is_apart(kind)) {
            if !types
                .iter()
                .all(|kind| matches!(kind, CapacitorFault | ReactorFault | StationTransformerFault | BusFault))
            {
                bail!(Problem::Unclear(apart.name(self.phrases).to_owned()));
            }
            kinds.extend(types.drain(..).filter_map(|kind| kind_of(&kind)));
        }
        let is_other = |id: &Id| {
            graph[*id].kind.is_equipment() && !graph[*id].kind.is_switch() && !kinds.contains(&graph[*id].kind)
        };
        if let Some(kind) = kinds.first().filter(|_| self.named().iter().any(is_other)) {
            bail!(Problem::Unclear(kind.name(self.phrases)));
        }
        let is_fault = reading.has_any("FAULT OUT") || !reading.has_any("EVENT OPEN OPENED");
        let faults_only = is_fault && types.is_empty();
        let filter = Filter {
            about,
            since: within.as_ref().map(|within| within.start),
            until: within.as_ref().map(|within| within.end),
            kv: reading.kv.filter(|_| !self.is_station_level()),
            faults_only,
            types: types.clone(),
            ..Filter::default()
        };
        let reviewed =
            meaning.reviewed.or((reading.has("VERIFY") && reading.has_any("COUNT WHICH LIST")).then_some(true));
        let [signs, causes] = [&meaning.signs, &meaning.causes].map(|wanted| self.entities_like(wanted));
        let needs_opening = types.is_empty() && reading.has_any("TRIP OPEN OPENED OUT");
        let cases = graph.cases_where(&filter, |case| {
            // A maloperation or a false signal keeps its type, and is no fault.
            (case.alerts || !case.kind.is_fault() || !is_fault)
                // A record with no date may be of an event that is counted already.
                && (case.time.is_known() || reading.has_any("CAUSE HANDLED") || causes.is_some())
                && (!needs_opening || case.kind != EarthFault)
                && (kinds.is_empty() || kinds.contains(&kind_of(&case.kind).unwrap_or_else(|| graph[case.equipment].kind)))
                && reviewed.is_none_or(|reviewed| case.reviewed == reviewed)
                && signs.as_ref().is_none_or(|signs| case.phenomena.iter().any(|id| signs.contains(id)))
                && causes.as_ref().is_none_or(|causes| case.cause.is_some_and(|id| causes.contains(&id)))
        });

        let noun = if needs_opening && faults_only {
            "trips"
        } else if faults_only {
            "faults"
        } else {
            "events"
        };
        let what = self.list(types.iter().map(|kind| kind.name(self.phrases).to_owned()), types.len());
        let first_names = |wanted: &[Vec<String>]| {
            let name = |names: &Vec<String>| {
                names.iter().find(|name| name.is_ascii() == self.phrases.lang.pick(false, true)).cloned()
            };
            self.list(wanted.iter().filter_map(name), 0)
        };
        let scope = [
            Some(place),
            Some(period.map_or_else(|| self.say("any-time", &[]), |period| period.to_string())),
            filter.kv.map(|kv| format!("{kv}kV")),
            (!kinds.is_empty()).then(|| self.list(kinds.iter().map(|kind| kind.name(self.phrases)), 0)),
            Some(if types.is_empty() { self.say(noun, &[]) } else { what }),
            signs.map(|_| self.say("with-sign", &[("names", &first_names(&meaning.signs))])),
            causes.map(|_| self.say("with-cause", &[("names", &first_names(&meaning.causes))])),
            reviewed.map(|reviewed| self.say(if reviewed { "reviewed" } else { "unreviewed" }, &[])),
        ];
        Ok(Selection { cases, scope: scope.into_iter().flatten().collect::<Vec<_>>().join(" · "), within })
    }

    /// Whether the voltage is that of the stations, as in 220站, and not of the faulted equipment.
    pub(super) fn is_station_level(&self) -> bool {
        self.reading.kv.is_some()
            && !self.reading.kv_narrows
            && self.reading.names.is_empty()
            && self.reading.meaning.kinds.first() == Some(&Kind::Station)
    }

    /// A station's highest voltage.
    pub(super) fn level(&self, id: Id) -> Option<f32> {
        let members = self.graph.members(id).iter().filter_map(|&member| self.graph[member].kv);
        members.chain(self.graph[id].kv).reduce(f32::max)
    }

    /// The entities whose events are meant, and their names.
    fn about(&self) -> Result<(Vec<Id>, String)> {
        let graph = self.graph;
        if let Some(kv) = self.reading.kv.filter(|_| self.is_station_level()) {
            let is_level = |&id: &Id| self.level(id).is_some_and(|level| same_level(Some(kv), Some(level)));
            let (stations, name) = (
                graph.all(Kind::Station).filter(is_level).collect::<Vec<_>>(),
                self.say("stations-of", &[("kv", &kv)]),
            );
            if stations.is_empty() {
                bail!(Problem::UnknownName { written: name, near: Vec::new() });
            }
            return Ok((stations, name));
        }
        let (mut about, mut names) = (self.named(), Vec::new());
        for id in self.named() {
            // Nothing happens to a load: it goes off with the feeder that it hangs on.
            let path = graph.supply_path(id).filter(|_| graph[id].kind == Kind::Load).unwrap_or_default().steps;
            let feeder: Vec<Id> = path.into_iter().rev().take_while(|&step| graph[step].kind != Kind::Bus).collect();
            // One that is off has no path, and still has its line.
            let feeder = if feeder.is_empty() && graph[id].kind == Kind::Load { graph.joined_to(id) } else { feeder };
            let lines: Vec<Id> = feeder.into_iter().filter(|&step| graph[step].kind == Kind::Line).collect();
            names.push(match lines[..] {
                [] => graph.label(id),
                _ => self.say("on-feeder", &[("name", &graph.label(id)), ("lines", &self.titles(&lines))]),
            });
            about.extend(lines);
        }
        Ok((about, if names.is_empty() { self.say("everywhere", &[]) } else { self.list(names, 0) }))
    }

    /// The protections, signals and causes whose names hold any of these pieces. `None` if there are no pieces.
    fn entities_like(&self, wanted: &[Vec<String>]) -> Option<Vec<Id>> {
        let is_like = |&id: &Id| {
            matches!(self.graph[id].kind, Kind::Protection | Kind::Phenomenon | Kind::Cause)
                && wanted.iter().flatten().any(|piece| fold(&self.graph[id].name).contains(piece))
        };
        (!wanted.is_empty()).then(|| self.graph.ids().filter(is_like).collect())
    }
}
