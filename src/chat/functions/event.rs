//! One event in full. Every answer tells the whole of it, with what was asked first.

use anyhow::Result;

use super::Turn;
use super::rows::{MOST_ROWS, alarm_row, second};
use crate::alarm::{Alarm, Role, Side};
use crate::chat::{Answer, Logged, Row, Shape, Target};
use crate::event::EventType::{self, *};
use crate::graph::{Case, Filter, Kind};

/// Auto-transfer acts within seconds of the trip that calls for it.
const TRANSFER_MS: i64 = 60_000;

#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Protection,
    Openings,
    Reclose,
    Transfer,
    FarEnd,
    Cause,
    Review,
}

const ASPECTS: [Aspect; 7] = [
    Aspect::Protection,
    Aspect::Openings,
    Aspect::Reclose,
    Aspect::Transfer,
    Aspect::FarEnd,
    Aspect::Cause,
    Aspect::Review,
];

pub fn whole(turn: &mut Turn) -> Result<Answer> {
    // 上个月的故障明细 is a list, however short.
    if turn.reading.has("LIST") && turn.reading.period.is_some() && !turn.reading.has_any("THIS LATEST FIRST ALARM") {
        return super::faults::list(turn);
    }
    tell(turn, turn.types(true), None)
}

pub fn protection(turn: &mut Turn) -> Result<Answer> {
    tell(turn, turn.types(true), Some(Aspect::Protection))
}

pub fn openings(turn: &mut Turn) -> Result<Answer> {
    turn.reading.meaning.add_word("FAULT");
    tell(turn, turn.types(true), Some(Aspect::Openings))
}

pub fn reclose(turn: &mut Turn) -> Result<Answer> {
    let named = turn.reading.meaning.types.clone();
    let is_bare = named.is_empty() && turn.named().iter().all(|&id| turn.graph[id].kind == Kind::Station);
    tell(
        turn,
        if is_bare { vec![LineReclosed, LineRecloseFailed, LineNoReclose] } else { named },
        Some(Aspect::Reclose),
    )
}

/// After a fault, if the question speaks of one. Otherwise the latest transfer.
pub fn transfer(turn: &mut Turn) -> Result<Answer> {
    let after_fault = turn.reading.has("FAULT") || turn.named().iter().any(|&id| turn.graph[id].kind != Kind::Station);
    let types = if after_fault { turn.reading.meaning.types.clone() } else { turn.types(false) };
    tell(turn, types, Some(Aspect::Transfer))
}

pub fn far_end(turn: &mut Turn) -> Result<Answer> {
    tell(turn, turn.types(true), Some(Aspect::FarEnd))
}

pub fn verified_by(turn: &mut Turn) -> Result<Answer> {
    // It asks about the review, and does not ask for reviewed events.
    turn.reading.meaning.words.retain(|word| !matches!(word.as_str(), "WHICH" | "LIST"));
    tell(turn, turn.types(true), Some(Aspect::Review))
}

fn tell(turn: &mut Turn, types: Vec<EventType>, asked: Option<Aspect>) -> Result<Answer> {
    if turn.is_about_several(types.clone())? {
        return super::faults::list(turn);
    }
    turn.about_event(types, |turn, case| {
        let logged = turn.sources.logs.event(case.id)?;
        let story = Story { turn, case, logged: logged.as_ref() };
        let mut lines = story.lines(asked);
        let rows = story.rows(asked);
        if asked.is_none() && case.logged {
            lines.push(super::lines::precursors_of(turn, case)?.text);
        }
        Ok(Answer::new(lines.join("\n"), Shape::Table, rows))
    })
}

/// What is known of an event, a line for each aspect.
pub fn outline(turn: &Turn, case: &Case) -> Result<Vec<String>> {
    Ok(Story { turn, case, logged: turn.sources.logs.event(case.id)?.as_ref() }.lines(None))
}

struct Story<'a> {
    turn: &'a Turn<'a>,
    case: &'a Case,
    /// `None` for a fault that is known only from a written record.
    logged: Option<&'a Logged>,
}

impl<'a> Story<'a> {
    fn alarms(&self) -> impl Iterator<Item = &'a Alarm> + use<'a> {
        self.logged.into_iter().flat_map(|logged| &logged.event.alarms)
    }

    fn lines(&self, asked: Option<Aspect>) -> Vec<String> {
        let first = asked.map(|aspect| self.line(aspect).unwrap_or_else(|absence| absence));
        let others = ASPECTS.into_iter().filter(|&aspect| Some(aspect) != asked);
        first.into_iter().chain(others.filter_map(|aspect| self.line(aspect).ok())).collect()
    }

    /// The first line of each protection that tripped.
    fn trips(&self) -> Vec<&'a Alarm> {
        let mut trips: Vec<&Alarm> = Vec::new();
        for alarm in self.alarms().filter(|alarm| alarm.signal().is_trip()).take(MOST_ROWS) {
            if trips.iter().all(|known| known.point.text != alarm.point.text) {
                trips.push(alarm);
            }
        }
        trips
    }

    /// A breaker with its voltage and, on a transformer, its side.
    fn opening(&self, breaker: crate::graph::Id) -> String {
        let (turn, entity) = (self.turn, &self.turn.graph[breaker]);
        let is_its = |alarm: &&Alarm| {
            !alarm.signal().bay.breaker.is_empty() && entity.name.contains(&alarm.signal().bay.breaker)
        };
        let side = self.alarms().filter(is_its).find_map(|alarm| alarm.signal().bay.side).or_else(|| {
            let transformer = Some(self.case.equipment).filter(|&id| turn.graph[id].kind == Kind::Transformer)?;
            let sides = turn.graph.breakers_of(transformer);
            let levels = || sides.iter().filter_map(|&id| turn.graph[id].kv);
            let kv = entity.kv.filter(|_| sides.contains(&breaker))?;
            match (levels().any(|other| other > kv), levels().any(|other| other < kv)) {
                (false, true) => Some(Side::High),
                (true, true) => Some(Side::Middle),
                (true, false) => Some(Side::Low),
                (false, false) => None,
            }
        });
        let side = side.map(|side| turn.say(["side-high", "side-middle", "side-low"][side as usize], &[]));
        let about: Vec<String> = entity.kv.map(|kv| format!("{kv}kV")).into_iter().chain(side).collect();
        if about.is_empty() { entity.name.clone() } else { format!("{} ({})", entity.name, about.join(" ")) }
    }

    /// The event itself, if it is a transfer, or the one that followed it in its station.
    fn transfer(&self) -> Option<&'a Case> {
        let (types, at) = (vec![AutoTransfer, AutoTransferFailed], self.case.time.millis);
        let (since, until) = (Some(at - 1000), Some(at + TRANSFER_MS));
        let own = types.contains(&self.case.kind).then_some(self.case);
        own.or_else(|| {
            self.turn
                .graph
                .cases(&Filter { about: vec![self.case.station], since, until, types, ..Filter::default() })
                .pop()
        })
    }

    /// `Err` says that there is nothing of the kind, which is worth saying only to someone who asked.
    fn line(&self, aspect: Aspect) -> Result<String, String> {
        let (turn, case) = (self.turn, self.case);
        let listed = |key, names: Vec<String>| turn.say(key, &[("names", &turn.list(names.clone(), names.len()))]);
        let absent = |key| Err(turn.say(key, &[]));
        let acted = |role| self.alarms().any(|alarm| alarm.signal().acts(role));
        match aspect {
            Aspect::Protection => match self.trips() {
                trips if trips.is_empty() => absent("no-protection"),
                trips => Ok(listed("protection", trips.iter().map(|alarm| alarm.point.text.clone()).collect())),
            },
            Aspect::Openings if case.breakers.is_empty() && case.stuck.is_empty() => absent("no-opening"),
            Aspect::Openings => {
                let lists =
                    [("opened", &case.breakers), ("stuck", &case.stuck)].into_iter().filter(|(_, ids)| !ids.is_empty());
                let lines = lists.map(|(key, ids)| listed(key, ids.iter().map(|&id| self.opening(id)).collect()));
                Ok(lines.collect::<Vec<_>>().join("\n"))
            }
            Aspect::Reclose => match case.kind {
                LineReclosed => Ok(turn.say("reclose-worked", &[])),
                LineRecloseFailed => Ok(turn.say("reclose-failed", &[])),
                LineNoReclose => Ok(turn.say("no-reclose", &[])),
                _ => absent("no-reclose"),
            },
            Aspect::Transfer => match self.transfer() {
                Some(transfer) => {
                    let key = if transfer.kind == AutoTransfer { "transfer-worked" } else { "transfer-failed" };
                    Ok(turn.say(key, &[("time", &second(transfer.time))]))
                }
                None if acted(Role::AutoTransfer) => {
                    let after = self.alarms().skip_while(|alarm| !alarm.signal().acts(Role::AutoTransfer));
                    match after.filter(|alarm| alarm.signal().is_closing()).last() {
                        Some(closing) => Ok(turn.say("transfer-worked", &[("time", &second(closing.time))])),
                        None => Ok(turn.say("transfer-unproven", &[])),
                    }
                }
                None => absent("no-transfer"),
            },
            Aspect::FarEnd => match turn.graph.far_end(case) {
                Some(far) => Ok(turn.say("far-end", &[("case", &turn.case_text(far))])),
                None => absent("no-far-end"),
            },
            Aspect::Cause => turn.closing_text(case).map_or_else(|| absent("no-cause"), Ok),
            Aspect::Review => {
                let reviews = self.logged.into_iter().flat_map(|logged| &logged.reviews).map(|review| {
                    let (kind, was) = (review.kind.name(turn.phrases), review.was.name(turn.phrases));
                    let key = if review.kind == review.was { "verified" } else { "corrected" };
                    turn.say(
                        key,
                        &[("who", &review.who), ("time", &second(review.when)), ("type", &kind), ("was", &was)],
                    )
                });
                let seen = self.logged.and_then(|logged| logged.acknowledged.as_ref());
                let seen = seen.map(|(who, when)| turn.say("acknowledged", &[("who", who), ("time", &second(*when))]));
                let mut lines: Vec<String> = reviews.collect();
                let is_reviewed = !lines.is_empty();
                lines.extend((!is_reviewed).then(|| turn.say("no-review", &[])).into_iter().chain(seen));
                if is_reviewed { Ok(lines.join("\n")) } else { Err(lines.join("\n")) }
            }
        }
    }

    fn rows(&self, asked: Option<Aspect>) -> Vec<Row> {
        let (turn, target) = (self.turn, self.case.logged.then_some(Target::Event(self.case.id)));
        match asked {
            None if self.logged.is_some() => {
                self.alarms().take(MOST_ROWS).map(|alarm| alarm_row(alarm, target)).collect()
            }
            Some(Aspect::Protection) => self.trips().into_iter().map(|alarm| alarm_row(alarm, target)).collect(),
            Some(Aspect::Openings) => self.case.breakers.iter().map(|&id| turn.entity_row(id)).collect(),
            Some(Aspect::Transfer) => vec![turn.case_row(self.transfer().unwrap_or(self.case))],
            Some(Aspect::FarEnd) => turn.graph.far_end(self.case).map(|far| turn.case_row(far)).into_iter().collect(),
            Some(Aspect::Review) => {
                let row = |review: &crate::chat::Review| {
                    Row::new(&review.who, target)
                        .field("time", review.when.rfc3339())
                        .field("type", review.kind.id())
                        .shown("time", second(review.when))
                        .shown("who", &review.who)
                        .shown("type", review.kind.name(turn.phrases))
                };
                self.logged.into_iter().flat_map(|logged| &logged.reviews).map(row).collect()
            }
            _ => vec![turn.case_row(self.case)],
        }
    }
}
