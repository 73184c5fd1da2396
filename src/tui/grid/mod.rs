//! The Grid screen: a walk through the graph, a page at a time.

mod render;

use ratatui::layout::Rect;

use super::draw::{Canvas, Cursor};
use super::keys::{Action, Scope, Screen};
use super::pane::{Context, Input, Pane, PaneId};
use super::popup::Choice;
use crate::alarm::DAY_MS;
use crate::engine::api::{GraphReply, GraphRequest, Reply, Request, Update};
use crate::graph::view::{Page, Place};

const HERE: PaneId = PaneId::Screen(Screen::Grid);
const PERIODS: [(&str, i64); 4] = [("grid.all-time", 0), ("grid.year", 365), ("grid.quarter", 90), ("grid.month", 30)];

#[derive(Default)]
pub struct Grid {
    place: Place,
    /// `None` while it is on its way.
    page: Option<Page>,
    cursor: Cursor,
    /// The pages that led here, each with its row.
    trail: Vec<(Place, usize)>,
    /// A switch has moved or an event has come since the page was asked for.
    stale: bool,
}

impl Grid {
    fn load(&mut self, cx: &mut Context) {
        self.stale = false;
        cx.ask("page", Request::Graph(GraphRequest::Page(self.place.clone(), cx.phrases.lang)));
    }

    fn visit(&mut self, place: Place, row: usize, cx: &mut Context) {
        (self.place, self.page, self.cursor) = (place, None, Cursor::default());
        self.cursor.index = row;
        self.load(cx);
    }

    fn go(&mut self, place: Place, cx: &mut Context) {
        match (&self.place, &place) {
            (_, Place::Event(id)) => return cx.open_event(*id),
            (Place::WeakPoints(_), Place::WeakPoints(_)) => {}
            _ => self.trail.push((self.place.clone(), self.cursor.index)),
        }
        self.visit(place, 0, cx);
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let rows = self.page.as_ref().map_or(&[][..], |page| &page.rows);
        match action {
            Action::Enter | Action::Right => {
                if let Some(place) = rows.get(self.cursor.index).and_then(|row| row.to.clone()) {
                    self.go(place, cx);
                }
            }
            Action::Back | Action::Left => {
                if let Some((place, row)) = self.trail.pop() {
                    self.visit(place, row, cx);
                }
            }
            Action::Filter => cx.prompt(cx.phrase("grid.find"), "", |name, cx| cx.tell(HERE, "entity", name)),
            Action::Stations => self.go(Place::Stations, cx),
            Action::WeakPoints => self.go(Place::WeakPoints(None), cx),
            Action::Period => {
                let choices = PERIODS.map(|(key, days)| (Choice::new(cx.phrase(key)), days));
                cx.pick(cx.phrase("grid.weak-points"), choices, |days, cx| cx.tell(HERE, "days", days.to_string()));
            }
            _ => drop(self.cursor.step(action, rows.len())),
        }
    }
}

/// Whether an update can change what the graph shows.
pub fn moves_grid(update: &Update) -> bool {
    match update {
        Update::Alarms { rows, skipped } => *skipped > 0 || rows.iter().any(|row| row.role.is_position()),
        Update::Events { .. } | Update::Graph | Update::Stale => true,
        _ => false,
    }
}

impl Pane for Grid {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Shown => self.load(cx),
            Input::Tick if self.stale => self.load(cx),
            Input::Update(update) => self.stale |= moves_grid(update),
            Input::Reply {
                request: Request::Graph(GraphRequest::Page(place, _)),
                reply: Reply::Graph(GraphReply::Page(page)),
                ..
            } if *place == self.place => {
                let followed = self.page.as_ref().and_then(|old| old.rows.get(self.cursor.index)?.to.as_ref());
                let leads = |at: &usize| {
                    page.rows[*at].to.is_some() && (followed.is_none() || page.rows[*at].to.as_ref() == followed)
                };
                let row = (0..page.rows.len()).filter(leads).min_by_key(|at| at.abs_diff(self.cursor.index));
                if let Some(row) = row.filter(|_| followed.is_some() || self.page.is_none()) {
                    self.cursor.follow(row);
                }
                self.page = Some(page.clone());
            }
            Input::Told { slot: "entity", value } if !value.is_empty() => self.go(Place::Named(value.to_owned()), cx),
            Input::Told { slot: "entity-id", value } if let Ok(id) = value.parse() => {
                self.go(Place::Entity(crate::graph::Id(id)), cx);
            }
            Input::Told { slot: "days", value } => {
                let days = value.parse().ok().filter(|&days: &i64| days > 0);
                self.go(Place::WeakPoints(days.map(|days| cx.watch.now.millis - days * DAY_MS)), cx);
            }
            Input::Click(_, Some(row)) => self.cursor.index = row,
            Input::Action(action) => self.act(action, cx),
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Grid]
    }

    fn hints(&self) -> Vec<Action> {
        let back = (!self.trail.is_empty()).then_some(Action::Back);
        let weak = if matches!(self.place, Place::WeakPoints(_)) { Action::Period } else { Action::WeakPoints };
        [Action::Enter].into_iter().chain(back).chain([Action::Filter, weak, Action::Stations]).collect()
    }
}
