//! Drives the real `update` and `view` with a scripted engine and a fixed clock.

mod behaviour;
mod city;
mod grid;
mod learning;
mod screens;

use ratatui::layout::Rect;

use self::city::City;
use super::draw::{Frame, Spot};
use super::frame::view;
use super::state::{Effect, Message, Order, State};
use super::update::update;
use crate::assets::Assets;
use crate::config::Config;
use crate::engine::api::{Access, Link, Request, Update};
use crate::text::Lang;

struct Rig {
    state: State,
    city: City,
    /// The changes that were asked of the engine, and every effect that was not a request.
    acts: Vec<Request>,
    effects: Vec<Effect>,
}

impl Rig {
    fn new(lang: Lang, city: City) -> Self {
        let state = State::new(&Config::default(), &Assets::default(), lang, city::at(city::NOW)).unwrap();
        let mut rig = Self { state, city, acts: Vec::new(), effects: Vec::new() };
        rig.news(Update::Link(Link::Up { hosting: true, access: Access::Own }));
        rig
    }

    fn stormy() -> Self {
        Self::new(Lang::En, City::stormy())
    }

    fn send(&mut self, message: Message) {
        for effect in update(&mut self.state, message) {
            let Effect::Call(call) = effect else {
                self.effects.push(effect);
                continue;
            };
            if matches!(call.order, Order::Act(_)) {
                self.acts.push(call.request.clone());
            }
            if let Some(reply) = self.city.answer(&call.request, self.acts.len() as u64) {
                self.send(Message::Reply(call, Ok(reply)));
            }
        }
    }

    fn news(&mut self, update: Update) {
        self.send(Message::Update(update));
    }

    /// Key names, separated by spaces.
    fn press(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().for_each(|name| self.send(Message::Key(name.parse().unwrap())));
        self
    }

    fn frame(&self, width: u16, height: u16) -> Frame {
        view(&self.state, Rect::new(0, 0, width, height))
    }

    fn text(&self, width: u16, height: u16) -> String {
        self.frame(width, height).rows().map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// Clicks on the first place where `words` show at 80x24.
    fn click(&mut self, words: &str, double: bool) -> Spot {
        let frame = self.frame(80, 24);
        let place = |(row, y): (String, u16)| Some((super::draw::text::width(&row[..row.find(words)?]) as u16, y));
        let (pane, spot) = frame.spot_at(frame.rows().zip(0..).find_map(place).unwrap().into()).unwrap();
        self.send(Message::Click { pane, spot, double });
        spot
    }

    fn selected(&self) -> &str {
        self.state.selected.as_ref().map_or("", |event| &event.equipment)
    }
}
