//! The chat pane: questions typed beside any screen, and answers whose rows lead to events and entities.

mod render;
pub mod speech;

use std::cell::Cell;

use ratatui::layout::Rect;

use super::draw::{Canvas, Cursor, Field};
use super::keys::{Action, Screen};
use super::pane::{Context, Input, Pane, PaneId};
use crate::chat::{Answer, Conversation, Shape, Target};
use crate::config::Config;
use crate::engine::api::{Questions, Reply, Request};
use crate::event::EventId;

const REMEMBERED: usize = 100;
/// How far a page key moves the transcript.
const PAGE: isize = 5;

struct Exchange {
    question: String,
    /// `None` until it comes. Only the latest keeps its table.
    answer: Option<Answer>,
}

#[derive(Default)]
pub struct Chat {
    speech: Option<String>,
    conversation: Conversation,
    exchanges: Vec<Exchange>,
    field: Field,
    /// While going through earlier questions: which one, and what was being typed.
    recalled: Option<(usize, String)>,
    /// What stays of the text and the name after it, with the one that is in the field first.
    completions: Vec<(String, String)>,
    /// The keys are in the latest answer's rows, and not in the field.
    in_rows: bool,
    cursor: Cursor,
    /// The list that the wheel is over, until its Up or Down comes.
    wheeled: Option<&'static str>,
    /// Lines from where the latest answer begins. Drawing keeps it within the transcript.
    scroll: Cell<isize>,
    /// The screen's selection, and what it was at the last question.
    selected: Option<EventId>,
    told: Option<EventId>,
}

impl Chat {
    pub fn new(config: &Config) -> Self {
        Self { speech: config.console.speak.clone(), ..Self::default() }
    }

    fn latest(&self) -> Option<&Answer> {
        self.exchanges.last()?.answer.as_ref()
    }

    /// The latest answer's rows, or else its suggestions.
    fn choices(&self) -> usize {
        let shown = |answer: &Answer| answer.rows.iter().filter(|row| !row.cells.is_empty()).count();
        let answer = self.latest().filter(|answer| answer.shape != Shape::Steps);
        answer.map_or(0, |answer| shown(answer).max(answer.suggestions.len()))
    }

    fn ask(&mut self, question: String, cx: &mut Context) {
        let is_idle = self.exchanges.last().is_none_or(|last| last.answer.is_some());
        for answer in self.exchanges.iter_mut().filter_map(|exchange| exchange.answer.as_mut()) {
            answer.rows.retain(|_| answer.shape == Shape::Steps);
        }
        self.exchanges.push(Exchange { question, answer: None });
        if is_idle && self.exchanges.len() > REMEMBERED {
            self.exchanges.remove(0);
        }
        (self.field, self.recalled, self.in_rows, self.scroll) = <_>::default();
        if is_idle {
            self.send_next(cx);
        }
    }

    /// One at a time, as each question takes the conversation from the answer before it.
    fn send_next(&mut self, cx: &mut Context) {
        let Some(next) = self.exchanges.iter().find(|exchange| exchange.answer.is_none()) else { return };
        if let Some(event) = self.selected.filter(|_| self.selected != self.told) {
            self.conversation.select(event);
        }
        self.told = self.selected;
        let texts = vec![(next.question.clone(), cx.phrases.lang)];
        cx.send("ask", Request::Ask(Box::new(Questions { texts, conversation: self.conversation.clone() })));
    }

    fn receive(&mut self, answer: Answer, cx: &mut Context) {
        if let Some(exchange) = self.exchanges.iter_mut().find(|exchange| exchange.answer.is_none()) {
            exchange.answer = Some(answer);
        }
        (self.cursor, self.scroll) = <_>::default();
        self.send_next(cx);
    }

    fn recall(&mut self, earlier: bool) {
        let (at, draft) = self.recalled.take().unwrap_or_else(|| (self.exchanges.len(), self.field.text().to_owned()));
        let at = if earlier { at.saturating_sub(1) } else { at + 1 };
        let exchange = self.exchanges.get(at);
        self.field = Field::new(exchange.map_or(&draft, |exchange| &exchange.question));
        self.recalled = exchange.map(|_| (at, draft));
    }

    fn take_completion(&mut self) {
        if let Some((kept, name)) = self.completions.first() {
            self.field = Field::new(&format!("{kept}{name}"));
        }
    }

    fn follow_row(&mut self, cx: &mut Context) {
        let Some(answer) = self.latest() else { return };
        if let Some(suggestion) = answer.suggestions.get(self.cursor.index) {
            return self.ask(suggestion.clone(), cx);
        }
        match answer.rows.get(self.cursor.index).and_then(|row| row.target.as_ref()) {
            Some(Target::Event(id)) => cx.open_event(*id),
            Some(Target::Entity(id)) => {
                cx.tell(PaneId::Screen(Screen::Grid), "entity-id", id.0.to_string());
                cx.show(Screen::Grid);
            }
            None => {}
        }
    }

    fn action(&mut self, action: Action, cx: &mut Context) {
        let (typed, choices) = (self.field.text().trim().to_owned(), self.choices());
        let by = if matches!(action, Action::Up | Action::PageUp) { -1 } else { 1 };
        if action != Action::NextPane {
            self.completions.clear();
        }
        match (self.wheeled.take(), action) {
            (Some("rows"), _) => _ = self.cursor.step(action, choices),
            (Some(_), _) => self.scroll.set(self.scroll.get() + by),
            (_, Action::Back) if !self.in_rows => cx.close(),
            (_, Action::Back | Action::NextPane) if self.in_rows => self.in_rows = false,
            (_, Action::Enter) if self.in_rows => self.follow_row(cx),
            _ if self.in_rows => _ = self.cursor.step(action, choices),
            (_, Action::Enter) if !typed.is_empty() => self.ask(typed, cx),
            (_, Action::Up | Action::Down) => self.recall(by < 0),
            (_, Action::PageUp | Action::PageDown) => self.scroll.set(self.scroll.get() + by * PAGE),
            (_, Action::NextPane) if !self.completions.is_empty() => {
                self.completions.rotate_left(1);
                self.take_completion();
            }
            (_, Action::NextPane) if !typed.is_empty() => {
                cx.ask("complete", Request::Complete(self.field.text().into()))
            }
            (_, Action::NextPane) => self.in_rows = choices > 0,
            _ => {}
        }
    }
}

impl Pane for Chat {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Action(action) => self.action(action, cx),
            Input::Edit(edit) => {
                self.field.edit(edit);
                self.completions.clear();
            }
            Input::Wheel(list) => self.wheeled = Some(list),
            Input::Click(list, row) => {
                self.in_rows = list == "rows" && row.is_some();
                self.cursor.index = row.filter(|_| self.in_rows).unwrap_or(self.cursor.index);
            }
            Input::Shown => self.in_rows = false,
            Input::Selected(event) => self.selected = event.map(|event| event.id).or(self.selected),
            Input::Reply { reply: Reply::Answer(reply), .. } => {
                let (answer, conversation) = (**reply).clone();
                self.conversation = conversation;
                if let Some(command) = &self.speech {
                    cx.speak(command.clone(), answer.text.clone());
                }
                self.receive(answer, cx);
            }
            Input::Failed { slot: "ask", error } => {
                self.receive(Answer { text: error.into(), ..Answer::default() }, cx)
            }
            Input::Reply { request: Request::Complete(typed), reply: Reply::Completions(found), .. }
                if typed == self.field.text() =>
            {
                self.completions.clone_from(found);
                self.take_completion();
            }
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::render(self, area, canvas);
    }

    fn hints(&self) -> Vec<Action> {
        vec![Action::Back]
    }

    fn advice(&self) -> Option<&'static str> {
        Some(if self.in_rows { "chat.advice.rows" } else { "chat.advice.typing" })
    }

    fn is_typing(&self) -> bool {
        !self.in_rows
    }
}
