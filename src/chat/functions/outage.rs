//! What is off supply or would be, and the ties that could restore it.

use anyhow::Result;

use super::Turn;
use crate::chat::{Answer, Row, Shape, Target};
use crate::graph::push::rounded;
use crate::graph::{Cause, Id, Kind, Outage};

/// The most ties, and refusals, that are spelt out.
const SPELT: usize = 5;

impl Turn<'_> {
    /// What goes out, and what the question only asks after: in 124开关断开后滨河小区会停电吗, the load.
    fn cause_and_concern(&mut self) -> Result<(Vec<Id>, Vec<Id>)> {
        let (graph, ids) = (self.graph, self.parts()?);
        let (mut out, mut concern): (Vec<Id>, Vec<Id>) = ids.iter().partition(|&&id| graph[id].kind != Kind::Load);
        // In "A fails while B is out" each has a failure of its own.
        let failures = |words: &str| {
            let said = self.reading.said.iter().filter(|(word, _)| words.split(' ').any(|known| known == word));
            let implied =
                usize::from(self.reading.has("FAULT") && self.reading.written("FAULT") == self.reading.written("FAIL"));
            said.count().saturating_sub(implied)
        };
        let both_go = failures("FAULT FAIL OPEN OPENED MAINTENANCE") > 1
            || failures("FAULT FAIL OPEN OPENED MAINTENANCE OUT LOSE") > 1
                && !self.reading.has("WHETHER")
                && self.reading.has_any("WHICH WHO HAPPEN");
        if out.len() == 2 && !self.reading.has("AND") && !both_go {
            // The one that is named next to the failure.
            let said: Vec<&str> = self.reading.said.iter().map(|(word, _)| word.as_str()).collect();
            let first_name = said.iter().position(|&word| word == "NAME");
            let is_second = said.iter().position(|&word| word == "IF") > first_name
                && self.reading.written("IF").is_ascii()
                || graph[out[1]].kind.is_switch() && !graph[out[0]].kind.is_switch();
            concern.push(out.remove(usize::from(!is_second)));
        }
        Ok(if out.is_empty() { (concern, Vec::new()) } else { (out, concern) })
    }

    /// A switch that trips has opened. Anything else that trips has failed.
    fn manner(&self, out: &[Id]) -> Cause {
        let are_switches = out.iter().all(|&id| self.graph[id].kind.is_switch());
        if self.reading.has("FAULT") && !(are_switches && self.reading.has("TRIP")) {
            Cause::Fails
        } else {
            Cause::Opens
        }
    }

    fn supposing(&self, out: &[Id]) -> String {
        self.say(if self.manner(out) == Cause::Fails { "if-fails" } else { "if-opens" }, &[("name", &self.labels(out))])
    }

    fn loss_lines(&self, outage: &Outage) -> Vec<String> {
        let lists = [("lost", &outage.lost), ("islanded", &outage.islanded), ("de-energised", &outage.dead)];
        let lists = lists.into_iter().filter(|(_, ids)| !ids.is_empty());
        let lines = lists.map(|(key, ids)| self.say(key, &[("count", &ids.len()), ("names", &self.loads_text(ids))]));
        let unharmed = outage.lost.is_empty() && outage.islanded.is_empty();
        unharmed.then(|| self.say("nothing-lost", &[])).into_iter().chain(lines).collect()
    }

    /// The rows are the loads, unless the question asks for other kinds.
    fn loss_table(&self, mut lines: Vec<String>, outage: &Outage, kinds: &[Kind]) -> Answer {
        let graph = self.graph;
        let mut ids: Vec<Id> = outage.lost.iter().chain(&outage.islanded).copied().collect();
        if self.reading.has("EQUIPMENT") || kinds.iter().any(|&kind| kind != Kind::Load) {
            let mut stations: Vec<Id> = ids.iter().chain(&outage.dead).filter_map(|&id| graph[id].station).collect();
            stations.sort_unstable();
            stations.dedup();
            ids.extend(
                outage.dead.iter().copied().chain(stations.into_iter().filter(|_| kinds.contains(&Kind::Station))),
            );
        }
        let filters = self.sift(&mut ids, kinds);
        if self.reading.kv.is_some() || kinds.iter().any(|&kind| kind != Kind::Load) {
            lines.push(self.say(
                "among-them",
                &[("scope", &filters.join(" ")), ("count", &ids.len()), ("names", &self.titles(&ids))],
            ));
        }
        let row = |&id: &Id| self.entity_row(id).field("islanded", outage.islanded.contains(&id));
        Answer::new(lines.join("\n"), Shape::Table, ids.iter().map(row).collect())
    }

    fn tie_table(&mut self, mut lines: Vec<String>, outage: &Outage) -> Answer {
        let (graph, phrases) = (self.graph, self.phrases);
        let needs_ties = !(outage.lost.is_empty() && outage.dead.is_empty());
        lines.extend(needs_ties.then(|| {
            self.say(if outage.ties.is_empty() { "no-tie" } else { "ties" }, &[("count", &outage.ties.len())])
        }));
        lines.extend(
            outage
                .ties
                .iter()
                .take(SPELT)
                .zip(1..)
                .map(|(tie, number)| format!("{number}. {}", graph.tie_text(tie, phrases))),
        );
        lines.extend(outage.refused.iter().take(SPELT).map(|refused| graph.refusal_text(refused, phrases)));
        if !outage.ties.is_empty() {
            self.note("advice-only", &[]);
        }
        let names = |ids: &[Id]| ids.iter().map(|&id| graph[id].name.clone()).collect::<Vec<_>>();
        let rows = outage.ties.iter().filter_map(|tie| {
            let switch = *tie.close.last()?;
            let row = Row::new(&graph[switch].name, Some(Target::Entity(switch)))
                .field("station", graph[switch].station.map(|station| graph[station].name.as_str()))
                .field("open_first", names(&tie.open_first))
                .field("keep_open", names(&tie.keep_open))
                .field("check_first", names(&tie.check_first))
                .field("close", names(&tie.close))
                .field("restores", names(&tie.restores))
                .field("load_mw", rounded(tie.mw))
                .field("headroom_mw", tie.headroom_mw.map(rounded));
            Some(
                row.shown("tie", graph.label(switch))
                    .shown("open-first", self.titles(&tie.open_first))
                    .shown("restores", self.loads_text(&tie.restores)),
            )
        });
        Answer::new(lines.join("\n"), Shape::Table, rows.collect())
    }
}

pub fn what_if(turn: &mut Turn) -> Result<Answer> {
    let (out, concern) = turn.cause_and_concern()?;
    let Some(outage) = turn.graph.outage_of_all(&out, turn.manner(&out)) else { return Ok(turn.unmodelled(&out)) };
    let mut lines = vec![turn.supposing(&out)];
    for id in concern {
        let hit = |&other: &Id| other == id || turn.graph[other].station == Some(id);
        let is_hit = outage.lost.iter().chain(&outage.islanded).chain(&outage.dead).any(hit);
        lines.push(turn.say(if is_hit { "is-hit" } else { "is-spared" }, &[("name", &turn.graph.label(id))]));
    }
    lines.extend(turn.loss_lines(&outage));
    for (id, by) in turn.graph.overloads_without(&out).into_iter().take(SPELT) {
        lines.push(turn.say("overloaded", &[("name", &turn.graph.label(id)), ("mw", &rounded(by))]));
    }
    if turn.graph.is_live(out[0]) == Some(false) {
        turn.note("already-dead", &[("name", &turn.graph.label(out[0]))]);
    }
    Ok(turn.loss_table(lines, &outage, &turn.reading.meaning.kinds))
}

pub fn of_event(turn: &mut Turn) -> Result<Answer> {
    turn.about_event(turn.types(true), |turn, case| {
        let Some(outage) = turn.graph.fault_outage(case) else { return Ok(turn.unmodelled(&[case.equipment])) };
        turn.note("as-wired-now", &[]);
        Ok(turn.loss_table(turn.loss_lines(&outage), &outage, &[]))
    })
}

pub fn off_now(turn: &mut Turn) -> Result<Answer> {
    let (graph, named) = (turn.graph, turn.named());
    if !graph.has_model() {
        return Ok(turn.unmodelled(&named));
    }
    let mut kinds = turn.reading.meaning.kinds.clone();
    if kinds.is_empty() {
        kinds.push(Kind::Load);
        kinds.extend([Kind::Bus, Kind::Line, Kind::Transformer].into_iter().filter(|_| turn.reading.has("EQUIPMENT")));
    }
    let mut ids: Vec<Id> =
        named.first().map_or_else(|| graph.ids().collect(), |&station| graph.members(station).to_vec());
    let place = if named.is_empty() { turn.say("everywhere", &[]) } else { turn.labels(&named) };
    let scope: Vec<String> = [place].into_iter().chain(turn.sift(&mut ids, &kinds)).collect();
    ids.retain(|&id| graph.is_live(id) == Some(false));
    let key = if ids.is_empty() { "none-off" } else { "off" };
    let text =
        turn.say(key, &[("scope", &scope.join(" · ")), ("count", &ids.len()), ("names", &turn.loads_text(&ids))]);
    Ok(turn.entity_table(text, &ids))
}

pub fn restore(turn: &mut Turn) -> Result<Answer> {
    let (graph, reading) = (turn.graph, &turn.reading);
    let is_unnamed = reading.names.is_empty() && (turn.conversation.dwells_on_event() || reading.has("THIS"));
    if is_unnamed || reading.has("LATEST") || reading.period.is_some() || reading.event.is_some() {
        return turn.about_event(turn.types(true), |turn, case| {
            let Some(outage) = graph.fault_outage(case) else { return Ok(turn.unmodelled(&[case.equipment])) };
            let lines = turn.loss_lines(&outage);
            Ok(match graph.is_standing(case) {
                true => turn.tie_table(lines, &outage),
                false => Answer::plain(turn.say("not-standing", &[])),
            })
        });
    }
    let (mut out, mut concern) = turn.cause_and_concern()?;
    // In 滨河小区能否由学府线转供 nothing fails: the other name is where supply would come from.
    let is_in_need = |&id: &Id| graph[id].kind == Kind::Load || graph.is_live(id) == Some(false);
    if concern.iter().any(is_in_need)
        && graph.is_live(out[0]) == Some(true)
        && !turn.reading.has_any("FAULT IF LOSE OUT OPEN OPENED MAINTENANCE")
    {
        out = std::mem::take(&mut concern);
    }
    let is_off = graph.is_live(out[0]) == Some(false) && out.len() == 1;
    // Whatever is said to have failed stays isolated, whether or not the alarms have shown it.
    let is_faulted = turn.reading.has("FAULT") && graph[out[0]].kind != Kind::Load;
    let (heading, outage) = if is_off {
        (turn.say("is-off", &[("name", &turn.labels(&out))]), graph.restore(out[0]))
    } else if is_faulted
        || out.len() > 1
        || !graph[out[0]].kind.is_switch() && turn.reading.has_any("OUT OPEN MAINTENANCE")
    {
        (turn.supposing(&out), graph.outage_of_all(&out, turn.manner(&out)))
    } else {
        (turn.say("if-lost", &[("name", &turn.labels(&out))]), graph.restore(out[0]))
    };
    let Some(mut outage) = outage else { return Ok(turn.unmodelled(&out)) };
    outage.ties.retain(|tie| {
        concern
            .iter()
            .chain(out.iter().filter(|_| is_off))
            .all(|id| graph[*id].kind != Kind::Load || tie.restores.contains(id))
    });
    let lines = [heading].into_iter().chain(turn.loss_lines(&outage)).collect();
    Ok(turn.tie_table(lines, &outage))
}
