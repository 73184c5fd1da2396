//! Whether something may be closed or tried again: what stands against it, and never a yes.

use anyhow::Result;

use super::Turn;
use super::rows::second;
use crate::chat::Answer;
use crate::event::EventType::{TapChangerGas, TransformerElectrical, TransformerGas};
use crate::graph::{Case, Id, Kind, Refused};

/// The most faults, and refusals, that are spelt out.
const SPELT: usize = 5;
const CLOSING: &str = "ENERGISE RESTORE OPERATE";

impl Turn<'_> {
    /// Any reply, even a refusal, that touches equipment which must not be tried again begins by saying so.
    pub fn with_cautions(&self, text: String) -> String {
        let (graph, reading, meaning) = (self.graph, &self.reading, &self.reading.meaning);
        let would_close = reading.has_any(CLOSING);
        let named = self.named().into_iter().filter(|&id| would_close || graph[id].kind != Kind::Station);
        let mut barred: Vec<&Case> = named.flat_map(|id| graph.standing_faults(id)).collect();
        barred.extend(self.shown.and_then(|id| graph.case(id)));
        barred.retain(|case| graph.bars_retry(case));
        barred.sort_by_key(|case| case.equipment);
        barred.dedup_by_key(|case| case.equipment);
        // The log may not have the trip, or the transformer, that the question is about.
        let kinds = self.named().into_iter().map(|id| graph[id].kind).chain(meaning.kinds.iter().copied());
        let may_be_wound = kinds
            .collect::<Vec<_>>()
            .iter()
            .any(|kind| matches!(kind, Kind::Transformer | Kind::Reactor))
            || meaning.types.iter().any(|kind| matches!(kind, TransformerElectrical | TransformerGas | TapChangerGas))
            || reading.has("ENERGISE") && reading.names.is_empty() && self.shown.is_none() && meaning.kinds.is_empty();
        let rule = (would_close && may_be_wound && barred.is_empty()).then(|| self.say("retry-rule", &[]));
        let bars = barred.into_iter().take(SPELT).map(|case| graph.bar_text(case, self.phrases));
        bars.chain(rule).chain([text]).collect::<Vec<_>>().join("\n")
    }

    /// The earths, tags, planned work and ratings that forbid it.
    fn obstacles(&self, id: Id) -> Vec<String> {
        let (graph, now) = (self.graph, self.sources.now.millis);
        let mut refused: Vec<_> =
            graph.earths_and_tags(id).into_iter().map(|why| Refused { switch: id, why }).collect();
        let as_tie = graph.restore(id).into_iter().flat_map(|outage| outage.refused);
        refused.extend(as_tie.filter(|it| it.switch == id && !refused.contains(it)).collect::<Vec<_>>());
        let zone: Vec<Id> = [id].into_iter().chain(graph.equipment_of(id)).chain(graph.would_energise(id)).collect();
        let works = self.planned(&zone, now..now + 1).into_iter().map(|planned| {
            self.say(
                "in-outage",
                &[("name", &planned.written), ("to", &planned.record.to.map(second).unwrap_or_default())],
            )
        });
        refused.iter().take(SPELT).map(|refused| graph.refusal_text(refused, self.phrases)).chain(works).collect()
    }
}

pub fn energise(turn: &mut Turn) -> Result<Answer> {
    let (graph, meaning) = (turn.graph, &turn.reading.meaning);
    let is_general = turn.reading.names.is_empty()
        && !(meaning.types.is_empty() && meaning.kinds.is_empty() && meaning.signs.is_empty());
    if is_general {
        return Ok(Answer::plain(turn.say("no-clearance-at-all", &[])));
    }
    let ids = turn.parts()?;
    if ids.iter().all(|&id| graph[id].kind == Kind::Load) {
        return Ok(Answer { intent: Some("restore".into()), ..super::outage::restore(turn)? });
    }
    let mut standing: Vec<&Case> = ids.iter().flat_map(|&id| graph.standing_faults(id)).take(SPELT).collect();
    standing.dedup_by_key(|case| case.id);
    let mut lines = vec![turn.say("no-clearance", &[("name", &turn.labels(&ids))])];
    lines.extend(standing.iter().map(|case| turn.say("still-standing", &[("case", &turn.case_text(case))])));
    for &id in &ids {
        lines.extend(turn.obstacles(id));
        lines.push(turn.say("fact", &[("key", &graph.label(id)), ("text", &turn.state_text(id, graph.is_live(id)))]));
        if graph.is_live(id).is_none() {
            lines.push(turn.say("earths-unknown", &[("name", &graph.label(id))]));
        }
    }
    Ok(turn.case_table(lines.join("\n"), &standing))
}
