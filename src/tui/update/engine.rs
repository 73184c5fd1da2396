//! What the engine's updates and replies change.

use super::Step;
use crate::engine::api::{Job, JobState, Link, Reply, Request, Update};
use crate::tui::handling;
use crate::tui::keys::Screen;
use crate::tui::pane::{Input, PaneId};
use crate::tui::shift;
use crate::tui::state::{Call, Effect, Order, Tone};

/// For faults that arrive together. A terminal runs more bells than this into one anyway.
const MOST_RINGS: usize = 5;

const QUIET_POLL_MS: u64 = 3500;

impl Step<'_> {
    pub(super) fn news(&mut self, update: &Update) {
        self.state.polled = None;
        self.state.watch.apply(update);
        self.tell_all(Input::Update(update));
        match update {
            Update::Events { .. } => self.ring(MOST_RINGS),
            Update::Stale | Update::Link(Link::Up { .. }) => self.reload(),
            Update::Job(job) => self.announce(job),
            _ => {}
        }
    }

    pub(super) fn reload(&mut self) {
        self.state.polled = None;
        self.state.watch.await_snapshot();
        self.with_context(PaneId::Frame, |cx| {
            cx.ask("monitor", Request::Monitor { stations: cx.watch.area.clone() });
            cx.ask("types", Request::Types);
            cx.ask("stations", Request::Stations);
        });
        self.poll();
        self.tell_visible(Input::Shown);
    }

    /// Restoration and silence make no event, so nothing announces them.
    pub(super) fn poll(&mut self) {
        let now = self.state.watch.now;
        let is_due = self.state.polled.is_none_or(|polled| polled.millis.abs_diff(now.millis) > QUIET_POLL_MS);
        if is_due && matches!(self.state.watch.link, Some(Link::Up { .. })) {
            self.state.polled = Some(now);
            self.with_context(PaneId::Frame, |cx| {
                cx.ask("health", Request::Health);
                cx.ask("still-out", Request::StillOut);
            });
        }
    }

    pub(super) fn reply(&mut self, call: Call, reply: Result<Reply, String>) {
        let Call { pane, slot, order, request } = call;
        match &reply {
            Ok(reply) => {
                self.take_in(slot, &request, reply);
                self.tell(pane, Input::Reply { slot, request: &request, reply });
            }
            Err(error) => {
                if matches!(request, Request::Monitor { .. }) {
                    self.state.watch.load(None);
                }
                // The banner already says that there is no engine, and reads are made again when it is back.
                let is_down = matches!(self.state.watch.link, Some(Link::Down(_)));
                match order {
                    Order::Act(_) => self.say(Tone::Error, "remark.not-saved", error),
                    Order::Latest if is_down => {}
                    _ => self.state.say(Tone::Error, error.clone()),
                }
                self.tell(pane, Input::Failed { slot, error });
            }
        }
        if let Order::Act(done) = order {
            self.settle(done, reply.ok());
        }
    }

    fn take_in(&mut self, slot: &'static str, request: &Request, reply: &Reply) {
        match reply {
            Reply::Monitor(snapshot) => {
                self.state.watch.load(Some(snapshot));
                self.tell(PaneId::Screen(Screen::Monitor), Input::Reply { slot, request, reply });
                self.ring(1);
            }
            Reply::Health(health) => self.state.watch.health = (**health).clone(),
            Reply::StillOut(board) => {
                let watch = &mut self.state.watch;
                watch.still_out = board.iter().filter(|out| watch.covers(&out.station_key)).cloned().collect();
                self.tell(PaneId::Screen(Screen::StillOut), Input::Reply { slot, request, reply });
            }
            Reply::Types(types) => self.state.watch.types = types.clone(),
            Reply::Stations(stations) => {
                self.state.watch.set_stations(stations.clone());
                if slot == shift::AREA {
                    self.with_context(PaneId::Frame, shift::choose_area);
                }
            }
            _ => {}
        }
    }

    /// An act has been answered. Undos that were pressed meanwhile can now know what they take back.
    fn settle(&mut self, done: String, reply: Option<Reply>) {
        match reply {
            Some(Reply::Saved { act, .. }) => {
                self.state.acts.push(act);
                self.state.say(Tone::Saved, done);
            }
            Some(Reply::Undone { act, what }) => {
                self.state.acts.retain(|&known| known != act);
                let what = self.state.phrases.get(&what).to_owned();
                self.say(Tone::Note, "done.undone", &what);
            }
            Some(_) => self.state.say(Tone::Note, done),
            None => self.state.undos_waiting = 0,
        }
        self.state.unanswered = self.state.unanswered.saturating_sub(1);
        if self.state.unanswered == 0 && self.state.undos_waiting > 0 {
            self.state.undos_waiting -= 1;
            self.undo();
        }
    }

    pub(super) fn undo(&mut self) {
        if self.state.unanswered > 0 {
            self.state.undos_waiting += 1;
        } else if let Some(act) = self.state.acts.pop() {
            self.with_context(PaneId::Frame, |cx| cx.act(Request::Undo(Some(act)), ""));
        } else {
            self.state.undos_waiting = 0;
            let selected = self.state.selected.clone();
            self.with_context(PaneId::Frame, |cx| handling::undo_earlier(selected.as_ref(), cx));
        }
    }

    fn ring(&mut self, most: usize) {
        let rings = self.state.watch.ring().min(most);
        if self.state.settings.bell {
            self.effects.extend((0..rings).map(|_| Effect::Ring));
        }
    }

    fn announce(&mut self, job: &Job) {
        let name = self.state.phrases.get(&job.name).to_owned();
        match &job.state {
            JobState::Running => {}
            JobState::Finished => self.say(Tone::Note, "remark.job-finished", &name),
            JobState::Failed(why) => self.state.say(Tone::Error, format!("{name}: {why}")),
        }
    }

    fn say(&mut self, tone: Tone, key: &str, what: &str) {
        self.state.say(tone, self.state.phrases.fill(key, &[("what", &what)]));
    }
}
