//! The graph as pages to walk through: each row of a page leads to another page or to an event.

mod entity;
mod station;
mod weak;

use serde::{Deserialize, Serialize};

use super::push::Line;
use super::{Filter, Graph, Id, Kind, SwitchState};
use crate::event::EventId;
use crate::text::Phrases;

/// The most rows under one heading.
const ROWS: usize = 500;
const LATEST_CASES: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Stations,
    Entity(Id),
    /// The entity of that name, or a list of those that it may be.
    Named(String),
    /// Over the faults since that time, in milliseconds.
    WeakPoints(Option<i64>),
    /// Has no page: a client opens it.
    Event(EventId),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub title: String,
    /// Short statements about the page's subject.
    pub facts: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub shape: Shape,
    /// Drawn in series before the text, each with its name.
    pub switches: Vec<(String, Kind, Option<SwitchState>)>,
    pub text: String,
    pub note: String,
    /// It is in the grid model and has no supply.
    pub dead: bool,
    pub to: Option<Place>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Plain,
    Heading,
    Bus,
    Bay,
    /// With a bar of this share of the longest.
    Bar(f32),
}

impl From<Line> for Row {
    fn from(line: Line) -> Self {
        Self { text: line.text, to: line.event.map(Place::Event), ..Self::default() }
    }
}

/// What every part of a page is made with.
struct Writer<'a> {
    graph: &'a Graph,
    phrases: &'a Phrases,
    page: Page,
}

impl Graph {
    pub fn page(&self, place: &Place, phrases: &Phrases) -> Page {
        let mut writer = Writer { graph: self, phrases, page: Page::default() };
        match place {
            Place::Entity(id) if self.contains(*id) => writer.entity(*id),
            Place::Named(name) => writer.named(name),
            Place::WeakPoints(since) => writer.weak_points(*since),
            _ => writer.stations(),
        }
        writer.page
    }
}

impl Writer<'_> {
    fn named(&mut self, name: &str) {
        let (graph, found) = (self.graph, self.graph.find(name, None));
        if let ([id], true) = (&found.ids[..], found.likeness < super::Likeness::Near) {
            return self.entity(*id);
        }
        let key = super::spelling::key(name);
        let partial =
            graph.ids().filter(|id| !key.is_empty() && graph[*id].key.contains(&key) && !found.ids.contains(id));
        let rows =
            found.ids.iter().copied().chain(partial).map(|id| self.row(id, graph.label(id))).take(ROWS + 1).collect();
        self.page.title = self.phrases.fill("grid.found", &[("name", &name)]);
        self.section("", rows);
    }

    fn row(&self, id: Id, text: String) -> Row {
        let entity = &self.graph[id];
        let (note, to) = (entity.kind.name(self.phrases), Some(Place::Entity(id)));
        match entity.kind.is_switch() {
            true => Row { switches: vec![(text, entity.kind, entity.state())], note, to, ..Row::default() },
            false => Row { text, note, dead: self.graph.is_live(id) == Some(false), to, ..Row::default() },
        }
    }

    /// `heading` is a phrase's key, or the text itself. A section with no rows is left out.
    fn section(&mut self, heading: &str, mut rows: Vec<Row>) {
        if !rows.is_empty() && !heading.is_empty() {
            self.page.rows.push(Row {
                shape: Shape::Heading,
                text: self.phrases.get(heading).to_owned(),
                ..Row::default()
            });
        }
        if rows.len() > ROWS {
            rows.truncate(ROWS);
            rows.push(Row { text: self.phrases.get("grid.cut").to_owned(), ..Row::default() });
        }
        self.page.rows.extend(rows);
    }

    /// The latest faults and, for equipment, the clusters around the last of them.
    fn cases(&mut self, id: Id) {
        let (graph, phrases) = (self.graph, self.phrases);
        let cases = graph.cases(&Filter { about: vec![id], faults_only: true, ..Filter::default() });
        let rows = cases.iter().take(LATEST_CASES).map(|case| graph.case_line(case, phrases).into()).collect();
        self.section(&phrases.fill("grid.faults", &[("count", &cases.len())]), rows);
        if let Some(latest) = cases.first().filter(|case| case.equipment == id) {
            for (heading, lines) in graph.cluster_lines(latest, phrases).into_iter().skip(1) {
                self.section(heading, lines.into_iter().map(Row::from).collect());
            }
        }
    }
}
