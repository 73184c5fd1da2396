//! Keeps the knowledge graph in step with the store, and answers requests about it.

mod acts;
mod held;

use std::io::{BufWriter, Write};

use anyhow::Result;

pub use acts::GraphAct;
pub use held::SharedGraph;

use super::api::{Explanation, GraphReply, GraphRequest, Reply};
use super::{Call, Change, Engine};
use crate::alarm::Alarm;
use crate::event::EventId;
use crate::graph::push::Push;
use crate::graph::{Judged, Ontology};
use crate::store::Batch;
use crate::text::{Lang, Phrases};

impl Engine {
    pub(super) fn serve_graph(&self, call: &mut Call, request: GraphRequest) -> Result<Reply> {
        Ok(Reply::Graph(match request {
            GraphRequest::Page(place, lang) => {
                GraphReply::Page(self.graph()?.page(&place, &Phrases::load(&self.assets, lang)?))
            }
            GraphRequest::Push(event, lang) => GraphReply::Push(self.push(event, lang)?),
            GraphRequest::Import => GraphReply::Imported(self.import_grid(call)?),
            GraphRequest::Tick { event, step, done } => return self.tick(call, event, step, done),
            GraphRequest::Close { event, cause, handling } => return self.close_case(call, event, cause, handling),
            GraphRequest::Export(format, lang) => {
                let (plans, phrases) = (self.plans()?, Phrases::load(&self.assets, lang)?);
                let export = self.graph()?.export(&plans, &phrases);
                let mut out = BufWriter::with_capacity(1 << 18, call);
                export.write(format, &Ontology::load(&self.assets)?, &mut out)?;
                return Ok(out.flush().map(|()| Reply::Done)?);
            }
        }))
    }

    /// What is shown with a fault. `None` if there is no such event.
    pub fn push(&self, event: EventId, lang: Lang) -> Result<Option<Push>> {
        let Some(row) = self.event_row(event)? else { return Ok(None) };
        let phrases = Phrases::load(&self.assets, lang)?;
        let plan = self.plans()?.plan(&row.verdict.kind, &row.station, &row.equipment, &phrases);
        let explained = self.explanation(&row)?.map(|Explanation { kind, text, source }| {
            phrases.fill(&format!("explained.{kind}"), &[("text", &text), ("source", &source)])
        });
        let push = self.graph()?.push(row.id, &plan, &phrases);
        Ok(push.map(|push| Push { summary: explained.into_iter().chain(push.summary).collect(), ..push }))
    }

    pub(super) fn graph_alarms(&self, alarms: &[Alarm], batch: &mut Batch) -> Result<()> {
        self.edit_graph(batch, |graph| {
            for alarm in alarms {
                graph.observe(alarm);
            }
        })
    }

    pub(super) fn graph_events(&self, changes: &[Change], batch: &mut Batch) -> Result<()> {
        self.edit_graph(batch, |graph| {
            let gone = changes.iter().filter(|change| change.after.is_none());
            gone.filter_map(|change| change.before.as_ref()).for_each(|row| graph.forget(row.id));
            for (row, event) in changes.iter().filter_map(|change| change.after.as_ref()) {
                let (kind, reviewed) = (&row.verdict.kind, row.handling.label().is_some());
                graph.record(event, &Judged { kind, alerts: row.is_fault(), reviewed, equipment: &row.equipment });
            }
        })
    }
}
