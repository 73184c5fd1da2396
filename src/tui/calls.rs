//! Makes requests off the console's thread, so that no key waits for the engine.

use std::collections::VecDeque;
use std::thread;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxHashMap;

use super::pane::PaneId;
use super::state::{Call, Order};
use crate::engine::Client;
use crate::engine::api::Reply;

pub type Answer = (Box<Call>, Result<Reply, String>);
/// One request at a time is under way in each.
type Lane = (PaneId, &'static str);

const ACTS: Lane = (PaneId::Frame, "act");

pub struct Calls {
    pub answers: Receiver<Answer>,
    answer: Sender<Answer>,
    /// The busy lanes, and what waits in each.
    lanes: FxHashMap<Lane, VecDeque<Box<Call>>>,
}

impl Calls {
    pub fn new() -> Self {
        let (answer, answers) = bounded(64);
        Self { answers, answer, lanes: FxHashMap::default() }
    }

    pub fn make(&mut self, call: Box<Call>, client: &Client) -> Result<()> {
        match self.lanes.get_mut(&lane(&call)) {
            Some(waiting) if call.order == Order::Latest => *waiting = [call].into(),
            Some(waiting) => waiting.push_back(call),
            None => {
                self.lanes.insert(lane(&call), VecDeque::new());
                self.start(call, client)?;
            }
        }
        Ok(())
    }

    /// Starts whatever waited behind an answered call.
    pub fn answered(&mut self, call: &Call, client: &Client) -> Result<()> {
        match self.lanes.get_mut(&lane(call)).and_then(VecDeque::pop_front) {
            Some(next) => self.start(next, client)?,
            None => _ = self.lanes.remove(&lane(call)),
        }
        Ok(())
    }

    pub fn is_acting(&self) -> bool {
        self.lanes.contains_key(&ACTS)
    }

    fn start(&self, call: Box<Call>, client: &Client) -> Result<()> {
        let (client, answer) = (client.clone(), self.answer.clone());
        thread::Builder::new().name("request".into()).spawn(move || {
            let reply = client.call(call.request.clone()).map_err(|error| format!("{error:#}"));
            let _ = answer.send((call, reply));
        })?;
        Ok(())
    }
}

fn lane(call: &Call) -> Lane {
    if matches!(call.order, Order::Act(_)) { ACTS } else { (call.pane, call.slot) }
}
