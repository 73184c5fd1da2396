//! Everything that the console knows, the messages that change it, and the effects that it asks for.

use anyhow::Result;

use super::alarms::Around;
use super::draw::{Cursor, Spot};
use super::event::EventPane;
use super::grid::Grid;
use super::health::HealthScreen;
use super::history::History;
use super::keys::{Key, Keymap, Scope, Screen};
use super::model::ModelScreen;
use super::monitor::Monitor;
use super::pane::{Pane, PaneId};
use super::popup::Popup;
use super::push::PushPane;
use super::review::ReviewScreen;
use super::still_out::StillOut;
use super::watch::Watch;
use crate::alarm::Time;
use crate::assets::Assets;
use crate::config::{Config, Console};
use crate::engine::api::{ActId, EventRow, Reply, Request, Update};
use crate::text::{Lang, Phrases};

/// Every pane. The header lists the screens in this order.
fn panes(config: &Config) -> Vec<(PaneId, Box<dyn Pane>)> {
    vec![
        (PaneId::Screen(Screen::Monitor), Box::new(Monitor::new(config))),
        (PaneId::Screen(Screen::Review), Box::new(ReviewScreen::default())),
        (PaneId::Screen(Screen::History), Box::new(History::default())),
        (PaneId::Screen(Screen::Grid), Box::new(Grid::default())),
        (PaneId::Screen(Screen::Model), Box::new(ModelScreen::default())),
        (PaneId::Screen(Screen::Health), Box::new(HealthScreen::default())),
        (PaneId::Screen(Screen::StillOut), Box::new(StillOut::default())),
        (PaneId::Event, Box::new(EventPane::default())),
        (PaneId::Push, Box::new(PushPane::default())),
        (PaneId::Around, Box::new(Around::default())),
        (PaneId::Chat, Box::new(super::chat::Chat::new(config))),
    ]
}

#[derive(Debug)]
pub enum Message {
    Key(Key),
    Paste(String),
    Click { pane: PaneId, spot: Spot, double: bool },
    Wheel { pane: PaneId, list: &'static str, up: bool },
    Tick(Time),
    Update(Update),
    Reply(Box<Call>, Result<Reply, String>),
    DrawsWide,
    Panicked(String),
    SpeechFailed(String),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Call(Box<Call>),
    Ring,
    Copy(String),
    Speak { command: String, text: String },
    Mouse(bool),
    Operator(Option<String>),
    Redraw,
    Suspend,
    Quit,
}

#[derive(Debug, PartialEq)]
pub struct Call {
    pub pane: PaneId,
    pub slot: &'static str,
    pub order: Order,
    pub request: Request,
}

#[derive(Debug, PartialEq)]
pub enum Order {
    Latest,
    Each,
    /// With what to say once it is saved.
    Act(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Note,
    Saved,
    Error,
}

/// What the footer says in place of the keys.
pub struct Remark {
    pub tone: Tone,
    pub text: String,
    pub since: Time,
}

pub struct State {
    pub settings: Console,
    pub phrases: Phrases,
    pub other_phrases: Phrases,
    pub keys: Keymap,
    pub watch: Watch,
    pub panes: Vec<(PaneId, Box<dyn Pane>)>,
    pub screen: Screen,
    /// The pane that is open over the screen.
    pub opened: Option<PaneId>,
    /// What was open before the lines around a line were.
    pub beneath: Option<PaneId>,
    pub chat_open: bool,
    pub chat_focused: bool,
    pub popup: Option<Popup>,
    pub help: Option<Cursor>,
    pub remark: Option<Remark>,
    /// As the panes were last told.
    pub selected: Option<EventRow>,
    /// This console's acts, for undoing, oldest first.
    pub acts: Vec<ActId>,
    /// Acts that the engine has not answered yet, and undos waiting behind them.
    pub unanswered: usize,
    pub undos_waiting: usize,
    /// When health and the Still out board were last asked for, unless there has been news since.
    pub polled: Option<Time>,
    /// What another thread said as it panicked.
    pub panic: Option<String>,
}

impl State {
    pub fn new(config: &Config, assets: &Assets, lang: Lang, now: Time) -> Result<Self> {
        Ok(Self {
            settings: config.console.clone(),
            phrases: Phrases::load(assets, lang)?,
            other_phrases: Phrases::load(assets, lang.pick(Lang::En, Lang::Zh))?,
            keys: Keymap::new(&config.console.keys)?,
            watch: Watch::new(now, config.console.stations.clone()),
            panes: panes(config),
            screen: Screen::Monitor,
            opened: None,
            beneath: None,
            chat_open: false,
            chat_focused: false,
            popup: None,
            help: None,
            remark: None,
            selected: None,
            acts: Vec::new(),
            unanswered: 0,
            undos_waiting: 0,
            polled: None,
            panic: None,
        })
    }

    pub fn pane(&self, id: PaneId) -> Option<&dyn Pane> {
        self.panes.iter().find(|(known, _)| *known == id).map(|(_, pane)| &**pane)
    }

    /// The pane that fills the body.
    pub fn front(&self) -> PaneId {
        self.opened.unwrap_or(PaneId::Screen(self.screen))
    }

    /// The pane that has the keyboard, pop-ups aside.
    pub fn focus(&self) -> PaneId {
        if self.chat_focused { PaneId::Chat } else { self.front() }
    }

    pub fn is_typing(&self) -> bool {
        match &self.popup {
            Some(popup) => popup.is_typing(),
            None => self.help.is_none() && self.pane(self.focus()).is_some_and(Pane::is_typing),
        }
    }

    /// Where a key is looked up, in order.
    pub fn scopes(&self) -> Vec<Scope> {
        let own = self.pane(self.focus()).map_or(&[][..], Pane::scopes).iter().copied();
        let event =
            (self.selected.is_some() && !matches!(self.focus(), PaneId::Chat | PaneId::Around)).then_some(Scope::Event);
        own.chain(event).chain([Scope::Global, Scope::Move]).collect()
    }

    pub fn say(&mut self, tone: Tone, text: String) {
        // An error stays until a key shows that someone has seen it.
        if tone == Tone::Error || self.remark.as_ref().is_none_or(|remark| remark.tone != Tone::Error) {
            self.remark = Some(Remark { tone, text, since: self.watch.now });
        }
    }
}
