//! The Review screen: the queue of like events, the unknown wordings, and the sample library.

mod choose;
mod render;

use ratatui::layout::Rect;

use super::draw::{Canvas, Cursor};
use super::keys::{Action, Scope, Screen};
use super::pane::{Context, Input, Pane, PaneId};
use crate::engine::api::{EventDetail, Group, Learn, Learned, Reply, Request, Review, Update, Wording};
use crate::event::{EventId, EventType};
use crate::learn::Sample;

const ME: PaneId = PaneId::Screen(Screen::Review);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Queue,
    Wordings,
    Library,
}

const TABS: [(Tab, &str); 3] =
    [(Tab::Queue, "review.queue"), (Tab::Wordings, "review.wordings"), (Tab::Library, "review.library")];

#[derive(Default)]
pub struct ReviewScreen {
    tab: Tab,
    /// One for each tab.
    cursors: [Cursor; 3],
    review: Option<Review>,
    library: Vec<(EventId, Sample)>,
    library_size: usize,
    /// The lines of the selected group's example, and of the selected sample.
    example: Option<EventDetail>,
    sample: Option<Sample>,
    /// Patterns that go to the back of the queue, in this order.
    skipped: Vec<u64>,
    /// The examples of groups whose decision is not saved yet. They are out of the list, so the next key is for the next.
    deciding: Vec<EventId>,
    decisions: usize,
    /// How many labels the engine had when it was last asked. None once an event has changed since.
    asked_at: Option<u64>,
}

impl ReviewScreen {
    fn groups(&self) -> &[Group] {
        self.review.as_ref().map_or(&[], |review| &review.groups)
    }

    fn wordings(&self) -> &[Wording] {
        self.review.as_ref().map_or(&[], |review| &review.wordings)
    }

    fn len(&self) -> usize {
        [self.groups().len(), self.wordings().len(), self.library.len()][self.tab as usize]
    }

    fn at<'a, T>(&self, tab: Tab, rows: &'a [T]) -> Option<&'a T> {
        rows.get(self.cursors[tab as usize].index).or(rows.last())
    }

    fn group(&self) -> Option<&Group> {
        self.at(Tab::Queue, self.groups())
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.asked_at = Some(cx.watch.status.labels);
        cx.ask("review", Request::Learn(Learn::Review));
        if self.tab == Tab::Library {
            cx.ask("library", Request::Learn(Learn::Library));
        }
    }

    /// Asks for the lines of what is selected, unless they are here.
    fn look_closer(&self, cx: &mut Context) {
        let shown = self.example.as_ref().map(|detail| &detail.row);
        match (self.tab, self.group(), self.at(Tab::Library, &self.library)) {
            (Tab::Queue, Some(group), _) if shown != Some(&group.example) => {
                cx.ask("lines", Request::Event(group.example.id))
            }
            (Tab::Library, _, Some((id, _))) => cx.ask("lines", Request::Learn(Learn::Sample(*id))),
            _ => {}
        }
    }

    fn take(&mut self, learned: &Learned) {
        // The selection stays on its row, so that a key never lands on one that has just moved under it.
        fn keep<T, K: PartialEq>(cursor: &mut Cursor, was: Option<K>, rows: &[T], key: impl Fn(&T) -> K) {
            rows.iter().position(|row| Some(key(row)) == was).into_iter().for_each(|index| cursor.follow(index));
        }
        match learned {
            Learned::Review(review) => {
                let (place, pattern) =
                    (self.cursors[Tab::Queue as usize].index, self.group().map(|group| group.example.pattern));
                let wording = self.at(Tab::Wordings, self.wordings()).map(|known| known.wording.clone());
                self.review = Some(review.clone());
                self.arrange();
                let Some(review) = &mut self.review else { return };
                // Every decision reorders the queue. The selected group keeps its place, or the cursor would drift down.
                if let Some(now) = review.groups.iter().position(|group| Some(group.example.pattern) == pattern) {
                    let selected = review.groups.remove(now);
                    review.groups.insert(place.min(review.groups.len()), selected);
                }
                keep(&mut self.cursors[Tab::Wordings as usize], wording, &review.wordings, |known| {
                    known.wording.clone()
                });
            }
            Learned::Library { total, latest } => {
                let id = self.at(Tab::Library, &self.library).map(|(id, _)| *id);
                (self.library_size, self.library) = (*total, latest.clone());
                keep(&mut self.cursors[Tab::Library as usize], id, latest, |(id, _)| *id);
            }
            Learned::Sample(sample) => self.sample = Some(sample.clone()),
            _ => {}
        }
    }

    fn arrange(&mut self) {
        if let Some(Review { groups, .. }) = &mut self.review {
            groups.retain(|group| !self.deciding.contains(&group.example.id));
            groups.sort_by_key(|group| self.skipped.iter().rposition(|&pattern| pattern == group.example.pattern));
        }
    }

    fn turn_to(&mut self, tab: usize, cx: &mut Context) {
        self.tab = TABS[tab % TABS.len()].0;
        self.refresh(cx);
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let len = self.len();
        match (action, self.tab) {
            _ if self.cursors[self.tab as usize].step(action, len) => {}
            (Action::NextPane | Action::Right, tab) => self.turn_to(tab as usize + 1, cx),
            (Action::PreviousPane | Action::Left, tab) => self.turn_to(tab as usize + TABS.len() - 1, cx),
            (Action::Skip, Tab::Queue) => {
                self.skipped.extend(self.group().map(|group| group.example.pattern));
                self.arrange();
            }
            (_, Tab::Queue) => self.group().into_iter().for_each(|group| act_on_group(action, group, cx)),
            (Action::Teach | Action::Enter, Tab::Wordings) => {
                self.at(Tab::Wordings, self.wordings())
                    .into_iter()
                    .for_each(|known| choose::role(&known.wording, known.role, cx));
            }
            (_, Tab::Library) => {
                self.at(Tab::Library, &self.library)
                    .into_iter()
                    .for_each(|(id, sample)| act_on_sample(action, *id, sample, cx));
            }
            _ => {}
        }
    }
}

fn act_on_group(action: Action, group: &Group, cx: &mut Context) {
    let (like, count, verdict) = (group.example.id, group.events, &group.example.verdict.kind);
    let settle = move |kind: EventType, cx: &mut Context| {
        let done = cx.phrases.fill("done.settled", &[("count", &count), ("type", &kind.name(cx.phrases))]);
        cx.act(Request::Learn(Learn::Settle { like, kind }), done);
        cx.tell(ME, "deciding", like.to_string());
    };
    match action {
        Action::Verify if *verdict != EventType::Unknown => settle(verdict.clone(), cx),
        Action::Verify | Action::Correct => {
            choose::kind(cx.phrases.fill("ask.settle", &[("count", &count)]), choose::likeliest(group), cx, settle);
        }
        Action::Teach => choose::wording(&group.unknown_wordings, cx),
        Action::Enter => cx.open_event(like),
        _ => {}
    }
}

fn act_on_sample(action: Action, id: EventId, sample: &Sample, cx: &mut Context) {
    let relabel = move |kind: EventType, cx: &mut Context| {
        let done = cx.phrases.fill("done.relabelled", &[("type", &kind.name(cx.phrases))]);
        cx.act(Request::Learn(Learn::Relabel(id, Some(kind))), done);
    };
    match action {
        Action::Verify => relabel(sample.kind.clone(), cx),
        Action::Correct | Action::Enter => choose::kind(cx.phrase("ask.relabel"), &sample.kind, cx, relabel),
        Action::Remove => cx.act(Request::Learn(Learn::Relabel(id, None)), cx.phrase("deed.sample-removed")),
        _ => {}
    }
}

impl Pane for ReviewScreen {
    fn update(&mut self, input: Input, cx: &mut Context) {
        match input {
            Input::Shown => return self.refresh(cx),
            Input::Tick if self.asked_at != Some(cx.watch.status.labels) => {
                return self.refresh(cx);
            }
            Input::Update(Update::Events { .. }) => return self.asked_at = None,
            Input::Action(action) => self.act(action, cx),
            Input::Click("tabs", Some(tab)) => self.turn_to(tab, cx),
            Input::Click("rows", Some(row)) => self.cursors[self.tab as usize].index = row,
            Input::Told { slot: "deciding", value } => {
                self.deciding.extend(value.parse::<EventId>());
                self.arrange();
            }
            Input::Reply { reply: Reply::Event(detail), .. } => return self.example = Some((**detail).clone()),
            Input::Reply { slot: "lines", reply: Reply::Learned(learned), .. } => return self.take(learned),
            Input::Reply { reply: Reply::Learned(learned), .. } => self.take(learned),
            Input::Reply { slot: "act", request, .. } => {
                match request {
                    Request::Learn(Learn::Settle { like, .. }) => self.deciding.retain(|id| id != like),
                    Request::Learn(Learn::AddType(_)) => return cx.ask("types", Request::Types),
                    _ => {}
                }
                self.decisions += 1;
                return self.refresh(cx);
            }
            Input::Failed { slot: "act", .. } => {
                self.deciding.clear();
                return self.refresh(cx);
            }
            _ => return,
        }
        self.look_closer(cx);
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::screen(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Review]
    }

    fn hints(&self) -> Vec<Action> {
        let own: &[Action] = match self.tab {
            Tab::Queue => &[Action::Verify, Action::Correct, Action::Skip, Action::Teach],
            Tab::Wordings => &[Action::Teach],
            Tab::Library => &[Action::Correct, Action::Remove],
        };
        [own, &[Action::Undo, Action::NextPane]].concat()
    }
}
