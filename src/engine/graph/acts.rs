//! What people do to the graph: import a model, tick a plan's step, close a case.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::engine::api::{Reply, Stamp, Update};
use crate::engine::{Act, Call, Engine};
use crate::event::EventId;
use crate::graph::model::{Applied, Model};
use crate::graph::{Case, Closing, Ontology, Subject, Tick};
use crate::store::{Batch, Table};
use crate::text::table::MAX_EXPANDED;

/// In characters: a step, a cause or a handling.
const LONGEST_TEXT: usize = 2000;
/// The latest model's fingerprint, and what importing it did.
const IMPORTED: Table<(u64, Applied)> = Table::new("graph-imported");

/// `before` is what undoing it puts back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GraphAct {
    Import(Model),
    Tick { case: Subject, step: String, done: bool, before: Option<Tick> },
    Close { case: Subject, cause: String, handling: String, before: Option<Closing> },
}

fn fingerprint(model: &Model) -> Result<u64> {
    Ok(xxhash_rust::xxh3::xxh3_64(&postcard::to_vec(model)?))
}

impl GraphAct {
    pub fn phrase(&self) -> Option<&'static str> {
        match self {
            Self::Import(_) => None,
            Self::Tick { done, .. } => Some(if *done { "deed.ticked" } else { "deed.unticked" }),
            Self::Close { cause, handling, .. } if cause.is_empty() && handling.is_empty() => Some("deed.reopened"),
            Self::Close { .. } => Some("deed.closed"),
        }
    }

    pub fn apply(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        self.enter(engine, Some(stamp), batch)
    }

    pub fn revert(&self, engine: &Engine, batch: &mut Batch) -> Result<()> {
        self.enter(engine, None, batch)
    }

    /// With no stamp, it is taken back.
    fn enter(&self, engine: &Engine, stamp: Option<&Stamp>, batch: &mut Batch) -> Result<()> {
        engine.announce(Update::Graph);
        let signed = stamp.map(|stamp| (stamp.who.to_string(), stamp.when));
        match self {
            Self::Import(model) => {
                let applied = engine.edit_graph(batch, |graph| graph.import(model))?;
                engine.relink(batch)?;
                batch.put(&IMPORTED, [], &(fingerprint(model)?, applied))
            }
            Self::Tick { case, step, done, before } => engine.edit_graph(batch, |graph| {
                let tick = signed.map_or(before.clone(), |(by, at)| done.then(|| Tick { step: step.clone(), by, at }));
                let id = graph.case_of(case);
                graph.tick(id, step, tick);
            }),
            Self::Close { case, cause, handling, before } => engine.edit_graph(batch, |graph| {
                let closing =
                    signed.map(|(by, at)| Closing { cause: cause.clone(), handling: handling.clone(), by, at });
                let closing = closing
                    .map_or(before.clone(), |closing| (!cause.is_empty() || !handling.is_empty()).then_some(closing));
                let id = graph.case_of(case);
                graph.close_case(id, closing);
            }),
        }
    }
}

impl Engine {
    pub(super) fn import_grid(&self, call: &mut Call) -> Result<Applied> {
        let model = Model::read(call.files(MAX_EXPANDED)?, &Ontology::load(&self.assets)?)?;
        let (new, latest) = (fingerprint(&model)?, || self.store.get(&IMPORTED, []));
        if let Some((_, applied)) = latest()?.filter(|(known, _)| *known == new) {
            return Ok(Applied { added: 0, changed: 0, removed: 0, linked: 0, ..applied });
        }
        self.commit(call, Act::Graph(GraphAct::Import(model)))?;
        let (_, applied) =
            latest()?.context("the model is saved, and will be in the graph once the store can be written")?;
        if applied.added + applied.changed + applied.removed > 0 {
            self.regroup_history(call)?;
        }
        Ok(applied)
    }

    pub(super) fn tick(&self, call: &mut Call, event: EventId, step: String, done: bool) -> Result<Reply> {
        check_length(&step)?;
        self.act_on(call, event, |subject, case| {
            let before = case.ticks.iter().find(|tick| tick.step == step).cloned();
            GraphAct::Tick { case: subject, step, done, before }
        })
    }

    pub(super) fn close_case(&self, call: &mut Call, event: EventId, cause: String, handling: String) -> Result<Reply> {
        check_length(&cause).and(check_length(&handling))?;
        self.act_on(call, event, |subject, case| GraphAct::Close {
            case: subject,
            cause,
            handling,
            before: case.closing.clone(),
        })
    }

    fn act_on(&self, call: &mut Call, event: EventId, act: impl FnOnce(Subject, &Case) -> GraphAct) -> Result<Reply> {
        let id = self.event_row(event)?.map_or(event, |row| row.id);
        let act = {
            let graph = self.graph()?;
            let (subject, case) =
                graph.subject(id).zip(graph.case(id)).with_context(|| format!("there is no event {event}"))?;
            act(subject, case)
        };
        Ok(Reply::Saved { act: self.commit(call, Act::Graph(act))?.act, events: Vec::new() })
    }
}

fn check_length(text: &str) -> Result<()> {
    ensure!(text.chars().count() <= LONGEST_TEXT, "the text is longer than {LONGEST_TEXT} characters");
    Ok(())
}
