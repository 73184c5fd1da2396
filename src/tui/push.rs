//! The selected fault's push: what it cut off, the ties, its plan to tick, and past cases.
//!
//! ```text
//! ┌ Handling · off supply for 3 min ─────────────────────┐
//! │Off supply: 2.5 MW (滨河小区)                         │
//! │Plan: line fault, no reclose                          │
//! │>[x] Confirm that the breaker is open (op 08:14)      │
//! │ [ ] Send a patrol along the line                     │
//! └────────────── Fault 3 of 2024 · last cause: tree ────┘
//! ```

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::draw::{Canvas, Column, Cursor, Row, Table, style, text};
use super::grid::moves_grid;
use super::keys::{Action, Scope};
use super::pane::{Context, Input, Pane};
use crate::engine::api::{GraphReply, GraphRequest, Reply, Request};
use crate::event::EventId;
use crate::graph::push::{self, Push};

#[derive(Default)]
pub struct PushPane {
    event: Option<EventId>,
    push: Option<Push>,
    /// Which of the push's lines is selected.
    index: usize,
    /// For each row as it was last drawn, the line that it is part of; and where the rows were scrolled to.
    drawn: std::cell::RefCell<(Vec<Option<usize>>, Cursor)>,
    stale: bool,
}

impl PushPane {
    fn load(&mut self, cx: &mut Context) {
        self.stale = false;
        if let Some(event) = self.event {
            cx.ask("push", Request::Graph(GraphRequest::Push(event, cx.phrases.lang)));
        }
    }

    fn lines(&self) -> impl Iterator<Item = &push::Line> {
        self.push.iter().flat_map(|push| &push.sections).flat_map(|section| &section.lines)
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let Some(push) = &self.push else { return };
        let (event, line) = (push.event, self.lines().nth(self.index).cloned().unwrap_or_default());
        match (action, line.step, line.event) {
            (Action::Tick | Action::Enter, Some((step, done)), _) => {
                let said = cx.phrase(if done { "deed.unticked" } else { "deed.ticked" });
                cx.act(Request::Graph(GraphRequest::Tick { event, step, done: !done }), said);
            }
            (Action::Tick, ..) => {
                let next = self.lines().position(|line| matches!(line.step, Some((_, false))));
                self.index = next.unwrap_or(self.index);
            }
            (Action::Enter, _, Some(other)) => cx.open_event(other),
            (Action::CloseCase, ..) => {
                let (cause, handling) =
                    push.closing.clone().map(|closing| (closing.cause, closing.handling)).unwrap_or_default();
                cx.prompt(cx.phrase("push.ask-cause"), &cause, move |cause, cx| {
                    cx.prompt(cx.phrase("push.ask-handling"), &handling, move |handling, cx| {
                        let said = cx.phrase(if cause.is_empty() && handling.is_empty() {
                            "deed.reopened"
                        } else {
                            "deed.closed"
                        });
                        cx.act(Request::Graph(GraphRequest::Close { event, cause, handling }), said);
                    });
                });
            }
            (Action::PageUp, ..) => self.index = self.index.saturating_sub(5),
            (Action::PageDown, ..) => self.index = (self.index + 5).min(self.lines().count().saturating_sub(1)),
            _ => {
                let mut cursor = Cursor::at(self.index);
                cursor.step(action, self.lines().count());
                self.index = cursor.index;
            }
        }
    }

    /// Wrapped, as advice must never be cut short. Each row comes with the line that it is part of.
    fn rows(&self, width: u16) -> Vec<(Option<usize>, Line<'static>)> {
        let (mut rows, mut index) = (Vec::new(), 0);
        for section in self.push.iter().flat_map(|push| &push.sections) {
            rows.push((None, Line::styled(section.title.clone(), style::HEADING)));
            for line in &section.lines {
                let (mark, look) = match line.step {
                    Some((_, true)) => ("[x] ", style::FAINT),
                    Some((_, false)) => ("[ ] ", style::PLAIN),
                    None => ("- ", style::PLAIN),
                };
                let wrapped = text::wrap(&Line::raw(line.text.as_str()), width.saturating_sub(3 + mark.len() as u16));
                for (row, mut wrapped) in wrapped.into_iter().enumerate() {
                    wrapped.spans.insert(0, Span::raw(if row == 0 { mark.to_owned() } else { " ".repeat(mark.len()) }));
                    rows.push((Some(index), wrapped.style(look)));
                }
                index += 1;
            }
        }
        rows
    }
}

impl Pane for PushPane {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Selected(row) => {
                let event = row.filter(|row| row.verdict.alerts).map(|row| row.id);
                if event != self.event {
                    *self = Self { event, ..Self::default() };
                }
                self.load(cx);
            }
            Input::Shown => self.load(cx),
            Input::Tick if self.stale => self.load(cx),
            Input::Update(update) => self.stale |= moves_grid(update),
            Input::Reply { slot: "act", .. } => self.load(cx),
            Input::Reply {
                request: Request::Graph(GraphRequest::Push(event, _)),
                reply: Reply::Graph(GraphReply::Push(push)),
                ..
            } if Some(*event) == self.event => {
                // Sections come and go as supply is restored, and the selection must not slip to another step.
                let step = self.lines().nth(self.index).and_then(|line| line.step.clone()).map(|(step, _)| step);
                self.push.clone_from(push);
                let same =
                    |line: &push::Line| line.step.as_ref().is_some_and(|(known, _)| Some(known) == step.as_ref());
                let index = self.lines().position(same).unwrap_or(self.index);
                self.index = index.min(self.lines().count().saturating_sub(1));
            }
            Input::Click(_, Some(row)) => {
                self.index = self.drawn.borrow().0.get(row).copied().flatten().unwrap_or(self.index)
            }
            Input::Action(action) => self.act(action, cx),
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        let Some(push) = &self.push else { return };
        let lasted = push.off_since.map(|since| text::lasted(canvas.watch.now.millis - since.millis, canvas.phrases));
        let off =
            lasted.map(|lasted| Span::styled(canvas.phrases.fill("push.off-for", &[("time", &lasted)]), style::URGENT));
        if area.height < 3 {
            let look = if off.is_some() { style::FAULT } else { style::PLAIN };
            return canvas.line(area, Line::styled(format!(" {}", push.summary.join(" · ")), look));
        }
        let title = Line::from_iter(
            [canvas.say("push.title").into()]
                .into_iter()
                .chain(off.into_iter().flat_map(|off| [Span::raw(" · "), off])),
        );
        let inside = canvas.panel(area, title, canvas.focused);
        canvas.footnote(area, push.summary.last().map_or("", String::as_str));
        let rows = self.rows(area.width);
        let (owners, cursor) = &mut *self.drawn.borrow_mut();
        *owners = rows.iter().map(|(owner, _)| *owner).collect();
        let first = owners.iter().position(|owner| *owner == Some(self.index)).unwrap_or(0);
        let last = owners.iter().rposition(|owner| *owner == Some(self.index)).unwrap_or(0);
        // Brings all of the selected line into view, and the row above it, which may be its heading.
        for row in [first.saturating_sub(1), last, first] {
            cursor.index = row;
            cursor.window(rows.len(), inside.height);
        }
        let cursor = canvas.focused.then_some(&*cursor);
        let table = Table {
            name: "push",
            columns: &[Column::Fill],
            header: None,
            len: rows.len(),
            cursor,
            focused: canvas.focused,
        };
        canvas.table(inside, &table, |row| Row::new([rows[row].1.clone()]));
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Push]
    }

    fn hints(&self) -> Vec<Action> {
        vec![Action::Tick, Action::CloseCase, Action::Enter, Action::Undo, Action::NextPane, Action::Back]
    }

    fn height(&self, width: u16, _canvas: &Canvas) -> u16 {
        self.push.as_ref().map_or(0, |_| u16::try_from(self.rows(width).len() + 2).unwrap_or(u16::MAX))
    }
}
