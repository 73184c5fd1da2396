//! What to do and what was done: plans, signals, causes and like faults.

use anyhow::Result;

use super::Turn;
use super::rows::step_row;
use super::selection::kind_of;
use crate::chat::reading::Problem;
use crate::chat::{Answer, Row, Shape};
use crate::event::EventType::{self, *};
use crate::graph::push::closing_text;
use crate::graph::{Case, Filter, Id, Kind};
use crate::text::capitalised;

/// The type whose plan stands for "a fault" on each kind of equipment.
const USUAL: [EventType; 6] =
    [LineRecloseFailed, TransformerElectrical, BusFault, CapacitorFault, ReactorFault, StationTransformerFault];

impl Turn<'_> {
    pub(super) fn closing_text(&self, case: &Case) -> Option<String> {
        let closing = case.closing.as_ref()?;
        Some(capitalised(&closing_text(&closing.cause, &closing.handling, self.phrases)))
            .filter(|text| !text.is_empty())
    }

    fn note_source(&mut self, generic: bool, source: &str) {
        self.note(if generic { "generic" } else { "source" }, &[("file", &source)]);
    }

    fn steps(&mut self, kind: &EventType, station: Option<Id>, item: Option<Id>) -> Answer {
        let name = |id: Option<Id>| id.map_or("", |id| self.graph[id].name.as_str());
        let plan = self.sources.plans.plan(kind, name(station), name(item), self.phrases);
        self.note_source(plan.generic, &plan.source);
        let text = self.say("plan", &[("title", &plan.title), ("count", &plan.steps.len())]);
        Answer::new(text, Shape::Steps, plan.steps.iter().map(|step| step_row(step)).collect())
    }

    /// How the likest past faults were dealt with.
    fn precedents(&self, case: &Case) -> Vec<String> {
        let ways = self.graph.clusters(case).handling.into_iter().take(3);
        ways.map(|way| {
            self.say("precedent", &[("cause", &way.cause), ("handling", &way.handling), ("count", &way.count)])
        })
        .collect()
    }
}

pub fn plan(turn: &mut Turn) -> Result<Answer> {
    let (graph, reading, types) = (turn.graph, &turn.reading, turn.types(true));
    let named = turn.named().first().copied();
    let item = named.filter(|&id| graph[id].kind != Kind::Station);
    let station = named.and_then(|id| graph[id].station).or(named.filter(|_| item.is_none()));
    let bay = item.map(|id| graph.equipment_of(id).filter(|_| graph[id].kind.is_switch()).unwrap_or(id));
    let kind = bay
        .map(|id| graph[id].kind)
        .or_else(|| reading.meaning.kinds.iter().copied().find(|&kind| kind != Kind::Station));
    let is_of_event = reading.has_any("THIS LATEST") || reading.period.is_some() || reading.event.is_some();
    let has_happened = || Ok::<_, anyhow::Error>(!reading.has("IF") && !turn.select()?.cases.is_empty());
    let is_general = !is_of_event && (!types.is_empty() || kind.is_some() && (item.is_none() || !has_happened()?));
    if !is_general {
        return turn.about_event(types, |turn, case| {
            let answer = turn.steps(&case.kind, Some(case.station), Some(case.equipment));
            let lines: Vec<String> = [answer.text.clone()].into_iter().chain(turn.precedents(case)).collect();
            Ok(Answer { text: lines.join("\n"), ..answer })
        });
    }
    let usual = USUAL.into_iter().find(|usual| kind_of(usual) == kind).unwrap_or(Unknown);
    let chosen = types.first().cloned().unwrap_or(usual);
    let answer = turn.steps(&chosen, station, bay);
    let others: Vec<String> = types.iter().skip(1).map(|kind| kind.name(turn.phrases).to_owned()).collect();
    if !others.is_empty() {
        turn.note("other-plans", &[("names", &turn.list(others, 0))]);
    }
    let scope = named.map(|id| graph.label(id)).into_iter().chain([chosen.name(turn.phrases).to_owned()]);
    Ok(Answer { text: format!("{}\n{}", scope.collect::<Vec<_>>().join(" · "), answer.text), ..answer })
}

pub fn signal(turn: &mut Turn) -> Result<Answer> {
    let asked = turn.reading.signal.as_deref().unwrap_or_default();
    let guidance = turn.sources.plans.guidance(asked, turn.phrases.lang).ok_or(Problem::Needs("chat.needs.signal"))?;
    turn.note_source(guidance.generic, &guidance.source);
    let mut lines = vec![turn.say("signal", &[("name", &guidance.signal), ("meaning", &guidance.meaning)])];
    for (key, items) in [("causes", &guidance.causes), ("risks", &guidance.risks), ("first-steps", &guidance.steps)] {
        let items: Vec<&str> = items.iter().map(|item| item.trim_end_matches(['。', '；', '.', ';'])).collect();
        lines.extend(
            (!items.is_empty()).then(|| turn.say(key, &[("text", &items.join(turn.phrases.lang.pick("；", "; ")))])),
        );
    }
    let row = Row::new(&guidance.signal, None)
        .field("meaning", guidance.meaning)
        .field("causes", guidance.causes)
        .field("risks", guidance.risks)
        .field("steps", guidance.steps)
        .field("generic", guidance.generic);
    Ok(Answer::new(lines.join("\n"), Shape::Table, vec![row]))
}

pub fn cause(turn: &mut Turn) -> Result<Answer> {
    let (graph, conversation) = (turn.graph, turn.conversation);
    if turn.is_about_several(turn.types(true))? {
        return super::faults::list(turn);
    }
    let earlier = |case: &Case| {
        graph.cases(&Filter {
            about: vec![case.equipment],
            until: Some(case.time.millis),
            faults_only: true,
            ..Filter::default()
        })
    };
    // With a fault on the screen, 上次 is the one before it.
    let on_screen = conversation.selected.filter(|_| conversation.shown.is_none() && conversation.dwells_on_event());
    if let Some(case) =
        on_screen.and_then(|id| graph.case(id)).filter(|_| turn.reading.has("LATEST") && !turn.has_filters())
    {
        let Some(before) = earlier(case).first().copied() else {
            return Ok(Answer::plain(turn.say("none-before", &[("case", &turn.case_text(case))])));
        };
        turn.note("before-selected", &[("case", &turn.case_text(case))]);
        turn.reading.event = Some(before.id);
    }
    turn.about_event(turn.types(true), |turn, case| {
        let (mut cases, own) = (vec![case], turn.closing_text(case));
        let mut lines = vec![own.clone().unwrap_or_else(|| turn.say("no-cause", &[]))];
        let known = earlier(case).into_iter().find_map(|other| Some((other, turn.closing_text(other)?)));
        if let Some((other, text)) = known.filter(|_| own.is_none()) {
            lines.extend([turn.say("last-known", &[("case", &turn.case_text(other))]), text]);
            cases.push(other);
        }
        let acted = turn.protections(case);
        lines.extend((!acted.is_empty()).then(|| turn.say("protection", &[("names", &turn.titles(&acted))])));
        turn.reading.meaning.add_word("CAUSE");
        Ok(turn.case_table(lines.join("\n"), &cases))
    })
}

pub fn similar(turn: &mut Turn) -> Result<Answer> {
    turn.about_event(turn.types(true), |turn, case| {
        let clusters = turn.graph.clusters(case);
        let summary = turn.say("similar", &[("same", &clusters.same.len()), ("alike", &clusters.alike.len())]);
        let row = |ranked: &crate::graph::Ranked| {
            let closing = ranked.case.closing.as_ref();
            (turn.case_row(ranked.case))
                .cell("cause", closing.map_or("", |closing| &closing.cause))
                .field("handling", closing.map_or("", |closing| &closing.handling))
                .cell("reason", turn.graph.reason(ranked, turn.phrases))
        };
        let lines: Vec<String> = [summary].into_iter().chain(turn.precedents(case)).collect();
        Ok(Answer::new(lines.join("\n"), Shape::Table, clusters.same.iter().chain(&clusters.alike).map(row).collect()))
    })
}
