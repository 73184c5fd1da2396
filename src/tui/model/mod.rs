//! The Model screen: the versions, how the selected one scores, and how it was trained.

mod render;

use ratatui::layout::Rect;

use super::draw::{Canvas, Cursor};
use super::keys::{Action, Scope};
use super::pane::{Context, Input, Pane};
use crate::engine::api::{
    JobState, Learn, Learned, LibraryScore, Reply, Request, TRAINING, Update, Version, VersionState,
};
use crate::learn::Outcome;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Scores,
    Confusion,
    Training,
}

const PAGES: [Page; 3] = [Page::Scores, Page::Confusion, Page::Training];

#[derive(Default)]
pub struct ModelScreen {
    /// The newest first.
    versions: Vec<Version>,
    cursor: Cursor,
    score: Option<LibraryScore>,
    /// What a narrow screen shows under the versions.
    page: Page,
    scroll: Cursor,
}

impl ModelScreen {
    fn version(&self) -> Option<&Version> {
        self.versions.get(self.cursor.index)
    }

    /// That of the selected version.
    fn score(&self) -> Option<&LibraryScore> {
        self.score.as_ref().filter(|score| self.version().is_some_and(|one| one.version == score.evaluation.model))
    }

    fn ask_for_score(&self, cx: &mut Context) {
        if let Some(one) =
            self.version().filter(|one| !matches!(one.state, VersionState::Refused | VersionState::Damaged))
        {
            cx.ask("score", Request::Learn(Learn::Evaluate(Some(one.version.clone()))));
        }
    }

    fn act(&mut self, action: Action, cx: &mut Context) {
        let running = cx.watch.jobs.iter().find(|job| job.name == TRAINING).map(|job| job.id);
        let waiting = self.versions.iter().find(|one| one.state == VersionState::Waiting);
        match (action, running) {
            (Action::PageUp | Action::PageDown, _) => _ = self.scroll.scroll(action),
            _ if self.cursor.step(action, self.versions.len()) => self.ask_for_score(cx),
            (Action::NextPane | Action::Right, _) => self.turn(1),
            (Action::PreviousPane | Action::Left, _) => self.turn(PAGES.len() - 1),
            (Action::Train, None) => cx.send("train", Request::Learn(Learn::Train)),
            (Action::Train, Some(_)) => cx.say("model.already-training"),
            (Action::Cancel, Some(job)) => cx.ask("cancel", Request::Cancel(job)),
            (Action::Approve, _) if waiting.is_none() => cx.say("model.none-waiting"),
            (Action::Approve, _) => activate(waiting, cx),
            (Action::Use, _) => activate(self.version(), cx),
            _ => {}
        }
    }

    fn turn(&mut self, pages: usize) {
        (self.page, self.scroll) = (PAGES[(self.page as usize + pages) % PAGES.len()], Cursor::default());
    }
}

fn activate(version: Option<&Version>, cx: &mut Context) {
    if let Some(Version { version, .. }) = version {
        cx.act(
            Request::Learn(Learn::Use(version.clone())),
            cx.phrases.fill("model.now-active", &[("version", version)]),
        );
    }
}

impl Pane for ModelScreen {
    fn update(&mut self, input: Input, cx: &mut Context) {
        let refresh = |cx: &mut Context| cx.ask("versions", Request::Learn(Learn::Versions));
        match input {
            Input::Shown | Input::Reply { slot: "act", .. } => refresh(cx),
            // Only once it has been looked at: scoring is too much work for a screen that nobody uses.
            Input::Update(Update::Job(job))
                if job.name == TRAINING && job.state != JobState::Running && !self.versions.is_empty() =>
            {
                refresh(cx);
            }
            Input::Action(action) => self.act(action, cx),
            Input::Click("versions", Some(row)) => {
                self.cursor.index = row;
                self.ask_for_score(cx);
            }
            Input::Reply { reply: Reply::Learned(learned), .. } => match &**learned {
                Learned::Versions(versions) => {
                    if versions.len() != self.versions.len() {
                        self.cursor.index = 0;
                    }
                    self.versions = versions.iter().rev().cloned().collect();
                    self.ask_for_score(cx);
                }
                Learned::Evaluation(score) => self.score = Some(score.clone()),
                Learned::Trained(Outcome { report, .. }) if !report.trial.objections().is_empty() => {
                    cx.complain(
                        cx.phrases.fill("model.refused", &[("version", &report.version), ("parent", &report.parent)]),
                    );
                    self.page = Page::Training;
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn view(&self, area: Rect, canvas: &mut Canvas) {
        render::screen(self, area, canvas);
    }

    fn scopes(&self) -> &'static [Scope] {
        &[Scope::Model]
    }

    fn hints(&self) -> Vec<Action> {
        let approve = self.versions.iter().any(|one| one.state == VersionState::Waiting).then_some(Action::Approve);
        approve
            .into_iter()
            .chain([Action::Train, Action::Use, Action::Cancel, Action::NextPane, Action::Undo])
            .collect()
    }
}
