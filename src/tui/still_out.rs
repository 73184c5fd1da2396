//! The Still out screen: what has tripped and not come back, worst first, with the events that followed from it.
//!
//! ```text
//! >! 1 h 05 min 08:11:02 城东变 #1主变     transformer heavy gas  101, 901
//!               08:11:05        ↳ 10kV分段 auto-transfer
//!  ~     12 min 09:04:40 北郊变 直流消失   DC supply lost
//! ```

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::draw::{Canvas, Column, Cursor, Row, Table, cut_bottom, cut_right, style, text};
use super::event::type_name;
use super::history;
use super::keys::Action;
use super::pane::{Context, Input, Pane, PaneId};
use super::watch::Watch;
use crate::engine::api::{EventRow, Outstanding, Reply, Request, Trouble, Update};
use crate::event::EventId;
use crate::text::Phrases;

const WIDE: u16 = 100;

/// A row of the board, or one of the related events under it.
#[derive(Clone, PartialEq)]
struct Place {
    out: Outstanding,
    related: Option<EventId>,
}

impl Place {
    fn event(&self) -> Option<EventId> {
        self.related.or(self.out.event)
    }

    fn is_same(&self, other: &Self) -> bool {
        (&self.out.station_key, &self.out.equipment, self.related)
            == (&other.out.station_key, &other.out.equipment, other.related)
    }
}

#[derive(Default)]
pub struct StillOut {
    places: Vec<Place>,
    cursor: Cursor,
    /// The selected row's events, which may be older than any that the Monitor keeps.
    chain: Vec<EventRow>,
}

impl StillOut {
    fn event<'a>(&'a self, id: EventId, watch: &'a Watch) -> Option<&'a EventRow> {
        watch.event(id).or_else(|| self.chain.iter().find(|event| event.id == id))
    }

    fn list(&mut self, watch: &Watch) {
        let selected = self.places.get(self.cursor.index).cloned();
        let mut places = Vec::new();
        for out in &watch.still_out {
            let related = out.related.iter().copied().filter(|&id| self.event(id, watch).is_some());
            places
                .extend([None].into_iter().chain(related.map(Some)).map(|related| Place { out: out.clone(), related }));
        }
        let row = selected.and_then(|selected| places.iter().position(|place| place.is_same(&selected)));
        self.cursor.follow(row.unwrap_or(self.cursor.index.min(places.len().saturating_sub(1))));
        self.places = places;
    }

    fn ask_for_chain(&self, cx: &mut Context) {
        let id = self.places.get(self.cursor.index).and_then(|place| place.out.event);
        id.into_iter().for_each(|id| cx.ask("chain", Request::Related(id)));
    }

    fn row(&self, place: &Place, width: u16, watch: &Watch, phrases: &Phrases) -> Row<'static> {
        // In a narrow board the equipment's name matters more than the time of day or every breaker's number.
        let (out, is_wide) = (&place.out, width >= WIDE);
        let event = place.event().and_then(|id| self.event(id, watch));
        if let Some(event) = event.filter(|_| place.related.is_some()) {
            let station = if event.station_key == out.station_key { "" } else { &event.station };
            let (time, what) = (text::when_briefly(event.time, watch.now), format!("↳ {}", event.equipment));
            let (first, second) = if is_wide { ("", &*time) } else { (&*time, "") };
            let cells = ["", first, second, station, &what, type_name(&event.verdict.kind, width, phrases), ""];
            return Row::new(cells.map(str::to_owned)).style(style::FAINT);
        }
        let what = match &out.what {
            Trouble::Tripped(kind) => type_name(kind, width, phrases),
            other => other.name(phrases),
        };
        let (mark, look) = match &out.what {
            _ if event.is_some_and(EventRow::is_new) => ("!", style::URGENT),
            Trouble::Warning(_) => ("~", style::WARNING),
            _ => ("*", style::FAULT),
        };
        let (lasted, since) =
            (text::lasted(watch.now.millis - out.since.millis, phrases), text::when_briefly(out.since, watch.now));
        let (since, breakers) = (if is_wide { &*since } else { "" }, out.breakers.join(","));
        let breakers = text::shorten(&breakers, if is_wide { 24 } else { 8 });
        let cells = [mark, &lasted, since, &out.station, &out.equipment, what, &breakers];
        Row::new(cells.map(str::to_owned)).style(look)
    }
}

impl Pane for StillOut {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match (input, self.places.get(self.cursor.index)) {
            (Input::Action(Action::Enter), Some(place)) => match place.event() {
                Some(id) => cx.open_event(id),
                None => history::look_up(&place.out.station, &place.out.equipment, cx),
            },
            (Input::Action(action), _) if self.cursor.step(action, self.places.len()) => self.ask_for_chain(cx),
            (Input::Click(_, Some(row)), _) => {
                self.cursor.index = row;
                self.ask_for_chain(cx);
            }
            (Input::Shown, _) => self.ask_for_chain(cx),
            (Input::Reply { reply, .. }, _) => {
                if let Reply::Events(chain) = reply {
                    self.chain = chain.clone();
                }
                self.list(cx.watch);
            }
            (Input::Update(Update::Events { changed, .. }), _) => {
                let is_stale = changed.iter().any(|new| self.chain.iter().any(|old| old.id == new.id));
                if is_stale {
                    self.ask_for_chain(cx);
                }
            }
            _ => {}
        }
    }

    fn view(&self, mut area: Rect, canvas: &mut Canvas) {
        use Column::{Fill, Fit, Number, Text};
        let (len, is_screen) = (self.places.len(), !canvas.is_inset);
        match (area.width, area.height) {
            _ if !is_screen || len == 0 => {}
            (width @ 160.., _) => canvas.inset(PaneId::Event, cut_right(&mut area, width * 9 / 20)),
            (_, height @ 30..) => canvas.inset(PaneId::Event, cut_bottom(&mut area, height / 2)),
            _ => {}
        }
        let count = canvas.watch.still_out.len();
        let inside = canvas.panel(area, canvas.phrases.fill("still-out.title", &[("count", &count)]), true);
        if len == 0 {
            return canvas.notice(inside, &canvas.say("still-out.none"));
        }
        if is_screen {
            canvas.footnote(area, Line::styled(canvas.say("still-out.clears"), style::FAINT));
        }
        let headings = if inside.width >= WIDE { "still-out.columns" } else { "still-out.narrow-columns" };
        let (columns, header) = (&[Fit, Number, Number, Text, Text, Fit, Fill], is_screen.then_some(headings));
        let table =
            Table { name: "still-out", columns, header, len, cursor: is_screen.then_some(&self.cursor), focused: true };
        let (watch, phrases) = (canvas.watch, canvas.phrases);
        canvas.table(inside, &table, |index| self.row(&self.places[index], inside.width, watch, phrases));
    }

    fn hints(&self) -> Vec<Action> {
        use Action::*;
        vec![Enter, Acknowledge, Verify, Correct, Note, Copy, Area, Ask, Quit]
    }

    fn selected<'a>(&'a self, watch: &'a Watch) -> Option<&'a EventRow> {
        self.event(self.places.get(self.cursor.index)?.event()?, watch)
    }
}
