//! How each message changes the state. No I/O and no clock: time arrives as a message, and requests leave as effects.

mod engine;
mod keyboard;

use super::keys::Screen;
use super::pane::{Context, Input, PaneId, Wish};
use super::state::{Effect, Message, Order, State, Tone};

const REMARK_MS: i64 = 6000;

pub fn update(state: &mut State, message: Message) -> Vec<Effect> {
    let mut step = Step { state, effects: Vec::new() };
    match message {
        Message::Key(key) => step.key(key),
        Message::Paste(text) => step.paste(text),
        Message::Click { pane, spot, double } => step.click(pane, spot, double),
        Message::Wheel { pane, list, up } => step.wheel(pane, list, up),
        Message::Update(update) => step.news(&update),
        Message::Reply(call, reply) => step.reply(*call, reply),
        Message::DrawsWide => step.state.settings.ascii = true,
        Message::Panicked(what) => step.state.panic = Some(what),
        Message::SpeechFailed(error) => {
            let text = step.state.phrases.fill("chat.speech-failed", &[("error", &error)]);
            step.state.say(Tone::Error, text);
        }
        Message::Tick(now) => {
            step.state.watch.now = now;
            step.state.remark.take_if(|said| said.tone != Tone::Error && now.millis - said.since.millis > REMARK_MS);
            step.poll();
            step.tell_visible(Input::Tick);
        }
    }
    step.follow_selection();
    step.effects
}

/// One message being handled.
struct Step<'a> {
    state: &'a mut State,
    effects: Vec<Effect>,
}

impl Step<'_> {
    /// Runs `act` on behalf of a pane, and then does what it wished.
    fn with_context(&mut self, pane: PaneId, act: impl FnOnce(&mut Context)) {
        let State { phrases, keys, watch, .. } = &*self.state;
        let mut cx = Context { phrases, keys, watch, pane, wishes: Vec::new() };
        act(&mut cx);
        for wish in cx.wishes {
            self.grant(pane, wish);
        }
    }

    fn tell(&mut self, id: PaneId, input: Input) {
        let State { phrases, keys, watch, panes, .. } = &mut *self.state;
        let Some((_, pane)) = panes.iter_mut().find(|(known, _)| *known == id) else { return };
        let mut cx = Context { phrases, keys, watch, pane: id, wishes: Vec::new() };
        pane.update(input, &mut cx);
        for wish in cx.wishes {
            self.grant(id, wish);
        }
    }

    fn tell_all(&mut self, input: Input) {
        for index in 0..self.state.panes.len() {
            self.tell(self.state.panes[index].0, input);
        }
    }

    fn tell_visible(&mut self, input: Input) {
        self.tell(PaneId::Screen(self.state.screen), input);
        self.tell(PaneId::Event, input);
        self.tell(PaneId::Push, input);
        if self.state.chat_open {
            self.tell(PaneId::Chat, input);
        }
    }

    fn grant(&mut self, pane: PaneId, wish: Wish) {
        match wish {
            Wish::Effect(effect) => {
                let is_act = matches!(&effect, Effect::Call(call) if matches!(call.order, Order::Act(_)));
                self.state.unanswered += usize::from(is_act);
                self.effects.push(effect);
            }
            Wish::Popup(popup) => self.state.popup = Some(popup),
            Wish::Say(tone, text) => self.state.say(tone, text),
            Wish::Show(screen) => self.show(screen),
            Wish::OpenEvent(Some(id)) => {
                self.tell(PaneId::Event, Input::Told { slot: "open", value: &id.to_string() });
                self.open(PaneId::Event);
            }
            Wish::OpenEvent(None) if self.state.selected.is_some() => self.open(PaneId::Event),
            Wish::OpenEvent(None) => {}
            Wish::OpenAround(alarm) => {
                self.tell(PaneId::Around, Input::Around(&alarm));
                if self.state.opened != Some(PaneId::Around) {
                    self.state.beneath = self.state.opened;
                }
                self.open(PaneId::Around);
            }
            Wish::Close if pane == PaneId::Chat => (self.state.chat_open, self.state.chat_focused) = (false, false),
            Wish::Close if pane == PaneId::Around => self.state.opened = self.state.beneath,
            Wish::Close => self.state.opened = None,
            Wish::Tell(pane, slot, value) => self.tell(pane, Input::Told { slot, value: &value }),
            Wish::Area(stations) => {
                self.state.watch.set_area(stations);
                self.tell(PaneId::Screen(Screen::Monitor), Input::Told { slot: "area", value: "" });
                self.reload();
            }
            Wish::Operator(name) => {
                self.state.settings.operator = name.clone();
                self.effects.push(Effect::Operator(name));
            }
        }
    }

    fn show(&mut self, screen: Screen) {
        if self.state.pane(PaneId::Screen(screen)).is_some() {
            (self.state.screen, self.state.opened, self.state.chat_focused) = (screen, None, false);
            self.tell(PaneId::Screen(screen), Input::Shown);
        }
    }

    fn open(&mut self, pane: PaneId) {
        (self.state.opened, self.state.chat_focused) = (Some(pane), false);
    }

    /// Tells the panes when the selected event is another, or has changed.
    fn follow_selection(&mut self) {
        let front = match self.state.front() {
            PaneId::Around => return,
            PaneId::Push => PaneId::Event,
            front => front,
        };
        let selected = self.state.pane(front).and_then(|pane| pane.selected(&self.state.watch));
        if selected != self.state.selected.as_ref() {
            let selected = selected.cloned();
            self.state.selected = selected.clone();
            self.tell_all(Input::Selected(selected.as_ref()));
        }
    }
}
