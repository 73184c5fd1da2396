//! The loop: wait for something, take in all that is pending, and draw once.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::{Receiver, at, bounded, never, select_biased};
use ratatui::layout::Position;

use super::calls::{Answer, Calls};
use super::chat::speech::Speaker;
use super::draw::Spot;
use super::frame::view;
use super::state::{Effect, Message, Order, State};
use super::terminal::{Pace, Terminal, TerminalEvent};
use super::update::update;
use crate::alarm::Zone;
use crate::engine::api::Update;
use crate::engine::{Client, Setup};
use crate::text::Lang;

const TICK: Duration = Duration::from_secs(1);
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// How long leaving waits for changes to be saved.
const ACT_PATIENCE: Duration = Duration::from_secs(10);
/// The most time spent taking in news before keys are looked at again.
const NEWS_SLICE: Duration = Duration::from_millis(10);

/// Runs the console until it is quit, following `follow` and the configured sources.
pub fn run(setup: Setup, follow: Vec<PathBuf>, lang: Lang) -> Result<()> {
    Terminal::require()?;
    let zone = setup.config.zone();
    let mut state = State::new(&setup.config, &setup.assets, lang, zone.now())?;
    state.settings.operator = setup.operator.clone();
    state.watch.expects_sources = !(follow.is_empty() && setup.config.sources.is_empty());
    let (client, updates) = Client::console(setup, follow)?;
    let outcome = Console::new(state, zone, client.clone(), updates).and_then(Console::run);
    client.close();
    outcome
}

struct Console {
    terminal: Terminal,
    events: Receiver<TerminalEvent>,
    state: State,
    /// The logs' own, so that the clock agrees with the times beside it.
    zone: Zone,
    client: Client,
    updates: Receiver<Update>,
    calls: Calls,
    pace: Pace,
    speaker: Speaker,
    last_click: Option<(Position, Instant)>,
    /// `Quit` or `Suspend`.
    leaving: Option<Effect>,
}

impl Console {
    fn new(state: State, zone: Zone, client: Client, updates: Receiver<Update>) -> Result<Self> {
        let (sender, events) = bounded(1024);
        let terminal = Terminal::open(sender, state.settings.mouse)?;
        let (calls, pace) = (Calls::new(), Pace::new(Instant::now()));
        Ok(Self {
            terminal,
            events,
            state,
            zone,
            client,
            updates,
            calls,
            pace,
            speaker: Speaker::start()?,
            last_click: None,
            leaving: None,
        })
    }

    fn run(mut self) -> Result<()> {
        while self.until_leaving()? == Effect::Suspend {
            // A stopped process must not hold the engine: another console takes it over meanwhile.
            self.client.without_hosting(|| self.terminal.suspend())?;
        }
        Ok(())
    }

    fn until_leaving(&mut self) -> Result<Effect> {
        let (mut next_tick, mut news) = (Instant::now(), false);
        loop {
            if let Some(leaving) = self.leaving.take() {
                self.finish_acts(leaving == Effect::Quit)?;
                return Ok(leaving);
            }
            let Ok(bytes) = self.terminal.paint(view(&self.state, self.terminal.area())) else {
                // The terminal is gone.
                self.leaving = Some(Effect::Quit);
                continue;
            };
            self.pace.sent(bytes, news, Instant::now());
            news = self.wait(&mut next_tick)?;
        }
    }

    /// Takes in the next thing that happens and others of its kind, and says whether that was the engine's news.
    /// News waits in its channel while the line is busy, so a frame that answers a key carries none of it.
    fn wait(&mut self, next_tick: &mut Instant) -> Result<bool> {
        loop {
            let is_paced = self.pace.next() > Instant::now();
            let (updates, line_free) =
                if is_paced { (never(), at(self.pace.next())) } else { (self.updates.clone(), never()) };
            select_biased! {
                recv(self.events) -> event => {
                    self.on_terminal(event?)?;
                    while self.leaving.is_none() && let Ok(event) = self.events.try_recv() {
                        self.on_terminal(event)?;
                    }
                }
                recv(self.calls.answers) -> answer => self.on_answer(answer?)?,
                recv(self.speaker.failures) -> error => self.step(Message::SpeechFailed(error?))?,
                recv(at(*next_tick)) -> _ => {
                    *next_tick = Instant::now() + TICK;
                    self.step(Message::Tick(self.zone.now()))?;
                }
                recv(updates) -> first => {
                    let Ok(first) = first else { bail!("the link to the engine has ended") };
                    let start = Instant::now();
                    let more = std::iter::from_fn(|| (start.elapsed() < NEWS_SLICE).then(|| updates.try_recv().ok())?);
                    [first].into_iter().chain(more).try_for_each(|update| self.on_update(update))?;
                    return Ok(true);
                }
                recv(line_free) -> _ => continue,
            }
            return Ok(false);
        }
    }

    fn on_terminal(&mut self, event: TerminalEvent) -> Result<()> {
        let message = match event {
            TerminalEvent::Key(key) => Message::Key(key),
            TerminalEvent::Paste(text) => Message::Paste(text),
            TerminalEvent::Click(at) => {
                let last = self.last_click.replace((at, Instant::now()));
                let double = last.is_some_and(|(place, time)| place == at && time.elapsed() < DOUBLE_CLICK);
                let Some((pane, spot)) = self.terminal.shown().spot_at(at) else { return Ok(()) };
                Message::Click { pane, spot, double }
            }
            TerminalEvent::Wheel { at, up } => {
                let Some((pane, Spot::List(list, _))) = self.terminal.shown().spot_at(at) else { return Ok(()) };
                Message::Wheel { pane, list, up }
            }
            TerminalEvent::DrawsWide => {
                self.terminal.forget();
                Message::DrawsWide
            }
            TerminalEvent::Panicked(what) => Message::Panicked(what),
            TerminalEvent::Resized => return self.carry_out(Effect::Redraw),
            TerminalEvent::Suspend => return self.carry_out(Effect::Suspend),
            TerminalEvent::Quit => return self.carry_out(Effect::Quit),
            TerminalEvent::Continued => return Ok(self.terminal.take()?),
        };
        self.step(message)
    }

    fn on_update(&mut self, update: Update) -> Result<()> {
        if let Update::Alarms { rows, skipped } = &update {
            self.pace.heard(rows.len() as u64 + skipped, Instant::now());
        }
        self.step(Message::Update(update))
    }

    fn on_answer(&mut self, (call, reply): Answer) -> Result<()> {
        self.calls.answered(&call, &self.client)?;
        self.step(Message::Reply(call, reply))
    }

    fn step(&mut self, message: Message) -> Result<()> {
        update(&mut self.state, message).into_iter().try_for_each(|effect| self.carry_out(effect))
    }

    fn carry_out(&mut self, effect: Effect) -> Result<()> {
        match effect {
            Effect::Call(call) => self.calls.make(call, &self.client)?,
            Effect::Ring => self.terminal.ring(),
            Effect::Copy(text) => self.terminal.copy(&text),
            Effect::Speak { command, text } => self.speaker.say(command, text),
            Effect::Mouse(on) => self.terminal.set_mouse(on),
            Effect::Operator(name) => self.client.set_operator(name),
            Effect::Redraw => self.terminal.forget(),
            Effect::Suspend | Effect::Quit => self.leaving = Some(effect),
        }
        Ok(())
    }

    /// A verdict verified just before quitting is saved, or else the exit says that it was not.
    fn finish_acts(&mut self, quitting: bool) -> Result<()> {
        let (deadline, mut refusal) = (Instant::now() + ACT_PATIENCE, None);
        while self.calls.is_acting()
            && let Ok(answer) = self.calls.answers.recv_deadline(deadline)
        {
            if let (Order::Act(_), Err(error)) = (&answer.0.order, &answer.1) {
                refusal = Some(error.clone());
            }
            self.on_answer(answer)?;
        }
        match refusal {
            Some(error) if quitting => bail!("a change was not saved: {error}"),
            _ if quitting && self.calls.is_acting() => bail!("the engine has not confirmed the last change"),
            _ => Ok(()),
        }
    }
}
