//! What a screen or pane is given, and what it may ask for.

use ratatui::layout::Rect;

use super::draw::{Canvas, Edit};
use super::keys::{Action, Keymap, Scope, Screen};
use super::popup::{Choice, Picker, Popup, Prompt};
use super::state::{Call, Effect, Order, Tone};
use super::watch::Watch;
use crate::engine::api::{AlarmRow, EventRow, Handle, Reply, Request, Update};
use crate::event::EventId;
use crate::text::Phrases;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaneId {
    /// The header, the footer and the pop-ups.
    Frame,
    Screen(Screen),
    /// The selected event: beside a list of events, or opened from it.
    Event,
    /// Under the event: what it cut off, its plan and its past cases.
    Push,
    /// The lines around one line.
    Around,
    Chat,
}

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Action(Action),
    /// Only while `Pane::is_typing`. Enter, Esc, Tab, Up and Down still come as actions.
    Edit(&'a Edit),
    /// On a row of a named list, or on its empty part. A double click also sends `Action::Enter`.
    Click(&'static str, Option<usize>),
    /// The wheel is over this list; `Action::Up` or `Action::Down` follows.
    Wheel(&'static str),
    /// It has come into view, or what it shows may be out of date: ask again.
    Shown,
    /// Once a second while it is in view.
    Tick,
    /// To a request that this pane made.
    Reply {
        slot: &'static str,
        request: &'a Request,
        reply: &'a Reply,
    },
    /// That request failed, and the footer has said why.
    Failed {
        slot: &'static str,
        error: &'a str,
    },
    /// To every pane, in view or not, after `Watch` has taken it in.
    Update(&'a Update),
    /// To every pane: another event is selected, or the selected one has changed.
    Selected(Option<&'a EventRow>),
    /// From `Context::tell`.
    Told {
        slot: &'static str,
        value: &'a str,
    },
    /// To `PaneId::Around`.
    Around(&'a AlarmRow),
}

pub trait Pane {
    fn update(&mut self, input: Input, cx: &mut Context);

    fn view(&self, area: Rect, canvas: &mut Canvas);

    /// The sections of the key table that apply here, before the event's and the global ones.
    fn scopes(&self) -> &'static [Scope] {
        &[]
    }

    /// The actions for the footer, most useful first.
    fn hints(&self) -> Vec<Action>;

    /// The phrase key of a better name for an action here than the key table's.
    fn hint_name(&self, _action: Action) -> Option<&'static str> {
        None
    }

    /// The phrase key of a sentence for the footer, in place of the hints.
    fn advice(&self) -> Option<&'static str> {
        None
    }

    fn is_typing(&self) -> bool {
        false
    }

    /// The event that acknowledge, verify, correct and the like apply to, and that Enter opens.
    fn selected<'a>(&'a self, _watch: &'a Watch) -> Option<&'a EventRow> {
        None
    }

    /// For a pane that shares its area: the rows that it could fill at this width, borders included.
    fn height(&self, _width: u16, _canvas: &Canvas) -> u16 {
        0
    }
}

/// What a pane wants of the rest of the console.
pub(super) enum Wish {
    Effect(Effect),
    Popup(Popup),
    Say(Tone, String),
    Show(Screen),
    OpenEvent(Option<EventId>),
    OpenAround(Box<AlarmRow>),
    Close,
    Tell(PaneId, &'static str, String),
    Area(Vec<String>),
    Operator(Option<String>),
}

pub struct Context<'a> {
    pub phrases: &'a Phrases,
    pub keys: &'a Keymap,
    pub watch: &'a Watch,
    pub(super) pane: PaneId,
    pub(super) wishes: Vec<Wish>,
}

impl Context<'_> {
    /// A read. While one is under way, a newer one in the same slot replaces any that is waiting.
    pub fn ask(&mut self, slot: &'static str, request: Request) {
        self.call(slot, Order::Latest, request);
    }

    /// Like `ask`, but every request is made, in order. It may take minutes.
    pub fn send(&mut self, slot: &'static str, request: Request) {
        self.call(slot, Order::Each, request);
    }

    /// A change, in order with every other. Once it is saved the footer says `done`, and if the engine answers
    /// `Reply::Saved` the undo key takes it back.
    pub fn act(&mut self, request: Request, done: impl Into<String>) {
        self.call("act", Order::Act(done.into()), request);
    }

    pub fn handle(&mut self, handle: Handle, note: Option<String>, done: impl Into<String>) {
        self.act(Request::Handle { handle, note }, done);
    }

    fn call(&mut self, slot: &'static str, order: Order, request: Request) {
        self.wishes.push(Wish::Effect(Effect::Call(Box::new(Call { pane: self.pane, slot, order, request }))));
    }

    /// A phrase, with each `{action-id}` in it replaced by that action's key.
    pub fn phrase(&self, key: &str) -> String {
        self.keys.fill(self.phrases.get(key)).into_owned()
    }

    /// Shows a phrase in the footer for a few seconds.
    pub fn say(&mut self, key: &str) {
        self.wishes.push(Wish::Say(Tone::Note, self.phrase(key)));
    }

    /// Shows a text in the footer until the next key.
    pub fn complain(&mut self, text: impl Into<String>) {
        self.wishes.push(Wish::Say(Tone::Error, text.into()));
    }

    pub fn copy(&mut self, text: String) {
        self.wishes.push(Wish::Effect(Effect::Copy(text)));
        self.say("done.copied");
    }

    pub fn speak(&mut self, command: String, text: String) {
        self.wishes.push(Wish::Effect(Effect::Speak { command, text }));
    }

    /// A pop-up list in which each choice has a key. `then` is not called if it is cancelled.
    pub fn pick<T: 'static>(
        &mut self,
        title: impl Into<String>,
        choices: impl IntoIterator<Item = (Choice, T)>,
        then: impl FnOnce(T, &mut Context) + 'static,
    ) {
        let picker = Picker::one(title.into(), choices, self.keys, then);
        self.wishes.push(Wish::Popup(Popup::Picker(picker)));
    }

    /// A pop-up for one line of text, which `then` gets trimmed.
    pub fn prompt(&mut self, title: impl Into<String>, text: &str, then: impl FnOnce(String, &mut Context) + 'static) {
        self.wishes.push(Wish::Popup(Popup::Prompt(Prompt::new(title.into(), text, Box::new(then)))));
    }

    /// Sends `Input::Told` to a pane. It is how a pop-up's `then` reaches the state of the pane that opened it.
    pub fn tell(&mut self, pane: PaneId, slot: &'static str, value: impl Into<String>) {
        self.wishes.push(Wish::Tell(pane, slot, value.into()));
    }

    pub fn show(&mut self, screen: Screen) {
        self.wishes.push(Wish::Show(screen));
    }

    pub fn open_event(&mut self, id: EventId) {
        self.wishes.push(Wish::OpenEvent(Some(id)));
    }

    pub fn open_selected(&mut self) {
        self.wishes.push(Wish::OpenEvent(None));
    }

    pub fn open_around(&mut self, alarm: AlarmRow) {
        self.wishes.push(Wish::OpenAround(Box::new(alarm)));
    }

    /// Closes this pane, if it is the chat or was opened over a screen.
    pub fn close(&mut self) {
        self.wishes.push(Wish::Close);
    }
}
