//! What is shown with a fault, unasked: the supply lost, the ties, the far end, the plan and past cases.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::plans::Plan;
use super::{Case, Closing, Filter, Graph, Id, Outage, Ranked, Refusal, Refused, Tie};
use crate::alarm::Time;
use crate::event::EventId;
use crate::text::Phrases;

/// The most ties, and the most cases of each cluster.
const SHOWN: usize = 5;
/// The most names in one list.
const NAMED: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {
    pub event: EventId,
    /// The gist, in a line or two.
    pub summary: Vec<String>,
    /// Since when loads have been off, if they still are.
    pub off_since: Option<Time>,
    pub closing: Option<Closing>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub lines: Vec<Line>,
}

impl Section {
    /// As plain text, with a box and a number before each step of a plan.
    pub fn texts(&self) -> Vec<String> {
        let text = |(line, number): (&Line, usize)| match line.step {
            Some((_, done)) => format!("[{}] {number}. {}", if done { 'x' } else { ' ' }, line.text),
            None => line.text.clone(),
        };
        self.lines.iter().zip(1..).map(text).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// The stored event that it is about.
    pub event: Option<EventId>,
    /// For a step of the plan: its own text, and whether it is ticked.
    pub step: Option<(String, bool)>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

pub(super) fn minute(time: Time) -> String {
    if time.is_known() { time.local().format("%Y-%m-%d %H:%M").to_string() } else { "?".to_owned() }
}

/// To the kilowatt, without trailing zeros.
pub fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1000.0).round() / 1000.0
}

impl Graph {
    pub fn push(&self, event: EventId, plan: &Plan, phrases: &Phrases) -> Option<Push> {
        let case = self.case(event)?;
        let outage = self.fault_outage(case);
        let off: Vec<Id> = outage
            .iter()
            .flat_map(|outage| &outage.lost)
            .copied()
            .filter(|&id| self.is_live(id) == Some(false))
            .collect();
        let off = if self.is_standing(case) { off } else { Vec::new() };
        let steps = self.steps(case, plan, phrases);
        let done = steps.iter().filter(|line| line.step.as_ref().is_some_and(|(_, done)| *done)).count();
        let progress = phrases.fill("push.progress", &[("done", &done), ("steps", &plan.steps.len())]);
        let mut supply = self.supply_lines(case, outage.as_ref(), &off, phrases);
        let gist = supply.first().filter(|_| outage.is_some()).map(|line| line.text.clone());
        let tie = outage.iter().filter_map(|outage| outage.ties.first());
        let tie = tie.map(|tie| phrases.fill("push.tie-for", &[("names", &self.loads_text(&tie.restores, phrases))]));
        let gist: Vec<String> = gist.into_iter().chain(tie).chain([progress]).collect();
        let bar = self.bars_retry(case).then(|| self.bar_text(case, phrases));
        supply.extend(bar.clone().map(Line::from));
        let summary = bar.into_iter().chain([gist.join(" · "), self.history(case, phrases)]).collect();
        let advised = outage.iter().filter(|outage| !off.is_empty() || !outage.ties.is_empty());
        let ties = advised.flat_map(|outage| self.advice(outage, phrases)).map(Line::from);
        let closed = case.closing.iter().map(|Closing { cause, handling, by, at }| {
            Line::from(format!("{} ({by} {})", closing_text(cause, handling, phrases), minute(*at)))
        });
        let title =
            phrases.fill(if plan.generic { "push.generic-plan" } else { "push.plan" }, &[("title", &plan.title)]);
        let sections: [(&str, Vec<Line>); 5] = [
            ("push.closed", closed.collect()),
            ("push.supply", supply),
            ("push.ties", ties.collect()),
            ("push.far-end", self.far_end(case).map(|far| self.case_line(far, phrases)).into_iter().collect()),
            (&title, steps),
        ];
        let sections =
            sections.into_iter().chain(self.cluster_lines(case, phrases)).filter(|(_, lines)| !lines.is_empty());
        let sections = sections.map(|(title, lines)| Section { title: phrases.get(title).to_owned(), lines }).collect();
        Some(Push {
            event,
            summary,
            off_since: (!off.is_empty()).then_some(case.time),
            closing: case.closing.clone(),
            sections,
        })
    }

    pub fn bar_text(&self, case: &Case, phrases: &Phrases) -> String {
        phrases.fill("push.no-retry", &[("name", &self.label(case.equipment))])
    }

    /// The best ties, and why others must stay open.
    pub(super) fn advice(&self, outage: &Outage, phrases: &Phrases) -> Vec<String> {
        let refused = outage.refused.iter().take(SHOWN).map(|refused| self.refusal_text(refused, phrases));
        let none = (outage.ties.is_empty() && !outage.lost.is_empty()).then(|| phrases.get("push.no-tie").to_owned());
        outage.ties.iter().take(SHOWN).map(|tie| self.tie_text(tie, phrases)).chain(none).chain(refused).collect()
    }

    /// The whole instruction in order, with how old the switch states are that it rests on.
    pub fn tie_text(&self, tie: &Tie, phrases: &Phrases) -> String {
        let steps = [
            ("tie.open-first", &tie.open_first),
            ("tie.keep-open", &tie.keep_open),
            ("tie.check-first", &tie.check_first),
            ("tie.close", &tie.close),
        ];
        let steps = steps.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(key, ids)| {
            let labels: Vec<String> = ids.iter().map(|&id| self.label(id)).collect();
            phrases.fill(key, &[("names", &labels.join(phrases.lang.pick("、", ", ")))])
        });
        let restores = phrases.fill("tie.restores", &[("names", &self.loads_text(&tie.restores, phrases))]);
        let room = match tie.headroom_mw {
            Some(mw) => phrases.fill("tie.headroom", &[("mw", &rounded(mw))]),
            None => phrases.get("tie.unrated").to_owned(),
        };
        let reported = tie.oldest_state.map(|time| phrases.fill("tie.as-of", &[("time", &minute(time))]));
        let unreported = (tie.unreported > 0).then(|| phrases.fill("tie.unreported", &[("count", &tie.unreported)]));
        steps
            .chain([restores, room])
            .chain(reported)
            .chain(unreported)
            .collect::<Vec<_>>()
            .join(phrases.lang.pick("；", "; "))
    }

    pub fn refusal_text(&self, refused: &Refused, phrases: &Phrases) -> String {
        let (key, id, mw) = match refused.why {
            Refusal::Faulted(id) => ("refused.faulted", id, 0.0),
            Refusal::Unlocated(id) => ("refused.unlocated", id, 0.0),
            Refusal::Earthed(id) => ("refused.earthed", id, 0.0),
            Refusal::EarthUnplaced(id) => ("refused.earth-unplaced", id, 0.0),
            Refusal::EarthFault(id) => ("refused.earth-fault", id, 0.0),
            Refusal::LockedOut(id) => ("refused.locked-out", id, 0.0),
            Refusal::Tagged(id) => ("refused.tagged", id, 0.0),
            Refusal::NoBreaker => ("refused.no-breaker", refused.switch, 0.0),
            Refusal::Overload { equipment, by_mw } => ("refused.overload", equipment, by_mw),
        };
        let why = phrases.fill(key, &[("name", &self.label(id)), ("mw", &rounded(mw))]);
        phrases.fill("refused", &[("switch", &self.label(refused.switch)), ("why", &why)])
    }

    /// The three clusters, each under the key of its title.
    pub(super) fn cluster_lines(&self, case: &Case, phrases: &Phrases) -> [(&'static str, Vec<Line>); 3] {
        let clusters = self.clusters(case);
        let ranked = |cluster: &[Ranked]| {
            let line = |ranked: &Ranked| {
                let line = self.case_line(ranked.case, phrases);
                Line { text: format!("{} {}", line.text, self.reason(ranked, phrases)), ..line }
            };
            cluster.iter().take(SHOWN).map(line).collect()
        };
        let handling = clusters.handling.iter().take(SHOWN).map(|way| {
            let text = closing_text(&way.cause, &way.handling, phrases);
            let text = phrases.fill("push.handled", &[("text", &text), ("count", &way.count), ("here", &way.here)]);
            Line { text, event: self.case(way.example).filter(|case| case.logged).map(|case| case.id), step: None }
        });
        [
            ("push.same", ranked(&clusters.same)),
            ("push.alike", ranked(&clusters.alike)),
            ("push.handling", handling.collect()),
        ]
    }

    /// When, where and what, and the cause if it is known.
    pub(super) fn case_line(&self, case: &Case, phrases: &Phrases) -> Line {
        let place = [case.station, case.equipment].map(|id| self[id].title());
        let place = if case.station == case.equipment { place[0].clone() } else { place.join(" ") };
        let cause = case.cause.map(|cause| format!(" · {}", self[cause].name)).unwrap_or_default();
        let text = format!("{} {place} {}{cause}", minute(case.time), case.kind.name(phrases));
        Line { text, event: case.logged.then_some(case.id), step: None }
    }

    fn supply_lines(&self, case: &Case, outage: Option<&Outage>, off: &[Id], phrases: &Phrases) -> Vec<Line> {
        let Some(outage) = outage else {
            let unknown = case.lasts() && !case.breakers.is_empty();
            return unknown.then(|| phrases.get("push.no-model").to_owned().into()).into_iter().collect();
        };
        let restored: Vec<Id> = outage.lost.iter().copied().filter(|id| !off.contains(id)).collect();
        let lists = [
            ("push.off", off),
            ("push.was-off", &restored),
            ("push.islanded", &outage.islanded),
            ("push.dead", &outage.dead),
        ];
        let lists = lists.into_iter().filter(|(_, ids)| !ids.is_empty());
        let mut lines: Vec<Line> =
            lists.map(|(key, ids)| phrases.fill(key, &[("names", &self.loads_text(ids, phrases))]).into()).collect();
        if outage.lost.is_empty() && outage.islanded.is_empty() {
            lines.insert(0, phrases.get("push.nothing-lost").to_owned().into());
        }
        lines
    }

    pub fn loads_text(&self, ids: &[Id], phrases: &Phrases) -> String {
        let names: Vec<String> = ids.iter().take(NAMED).map(|&id| self[id].title()).collect();
        let mut text = names.join(phrases.lang.pick("、", ", "));
        if ids.len() > NAMED {
            text = phrases.fill("graph.more", &[("names", &text), ("count", &(ids.len() - NAMED))]);
        }
        match self.megawatts(ids) {
            0.0 => text,
            mw => phrases.fill("graph.loads", &[("mw", &rounded(mw)), ("names", &text)]),
        }
    }

    /// The plan's steps, and after them any that were ticked in another language or edition of it.
    fn steps(&self, case: &Case, plan: &Plan, phrases: &Phrases) -> Vec<Line> {
        let others = case.ticks.iter().map(|tick| &tick.step).filter(|step| !plan.steps.contains(step));
        let line = |step: &String| {
            let tick = case.ticks.iter().find(|tick| tick.step == *step);
            let signed = |tick: &super::Tick| {
                phrases.fill("push.ticked", &[("step", step), ("by", &tick.by), ("time", &minute(tick.at))])
            };
            Line {
                text: tick.map_or_else(|| step.clone(), signed),
                event: None,
                step: Some((step.clone(), tick.is_some())),
            }
        };
        plan.steps.iter().chain(others).map(line).collect()
    }

    /// `Fault 3 this year · last cause: tree contact`.
    fn history(&self, case: &Case, phrases: &Phrases) -> String {
        let filter = Filter {
            about: vec![case.equipment],
            until: Some(case.time.millis),
            faults_only: true,
            ..Filter::default()
        };
        let earlier = self.cases(&filter);
        let year = case.time.local().year();
        let count =
            earlier.iter().filter(|other| other.station == case.station && other.time.local().year() == year).count();
        let cause = earlier.iter().find_map(|other| other.cause);
        let cause = cause.map(|cause| phrases.fill("push.last-cause", &[("cause", &self[cause].name)]));
        let key = if case.alerts { "push.nth" } else { "push.faults" };
        let count = phrases.fill(key, &[("count", &(count + usize::from(case.alerts))), ("year", &year)]);
        [count].into_iter().chain(cause).collect::<Vec<_>>().join(" · ")
    }
}

pub fn closing_text(cause: &str, handling: &str, phrases: &Phrases) -> String {
    let parts = [("push.cause", cause), ("push.way", handling)].into_iter().filter(|(_, text)| !text.is_empty());
    parts
        .map(|(key, text)| phrases.fill(key, &[("text", &text)]))
        .collect::<Vec<_>>()
        .join(phrases.lang.pick("；", "; "))
}
