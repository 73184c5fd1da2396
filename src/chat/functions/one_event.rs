//! Settles which one event a question is about: by its id, from the conversation, or as the latest that fits.

use anyhow::Result;

use super::Turn;
use super::selection::Selection;
use crate::chat::Answer;
use crate::chat::reading::Problem;
use crate::event::EventType;
use crate::graph::{Case, Kind};

impl<'a> Turn<'a> {
    /// Whether the question says which events it is about, and does not leave that to the conversation.
    pub(super) fn has_filters(&self) -> bool {
        let (reading, meaning) = (&self.reading, &self.reading.meaning);
        !reading.names.is_empty()
            || reading.period.is_some()
            || reading.kv.is_some()
            || !(meaning.types.is_empty() && meaning.signs.is_empty() && meaning.causes.is_empty())
            || meaning.kinds.iter().any(|kind| !matches!(kind, Kind::Station | Kind::Load) && !kind.is_switch())
    }

    /// 上个月故障的详情 is about all of them, and the latest alone would be half an answer.
    pub(super) fn is_about_several(&self, types: Vec<EventType>) -> Result<bool> {
        let is_one = self.reading.has_any("THIS LATEST FIRST PRIOR") || self.reading.event.is_some();
        let is_plural = ["FAULT", "EVENT", "RECLOSE"].iter().any(|word| self.reading.written(word).ends_with('s'));
        let is_many = self.reading.period.is_some()
            || self.reading.has("LIST") && self.reading.has_any("FAULT EVENT RECLOSE TRANSFER")
            || is_plural;
        Ok(!is_one && is_many && self.select_types(types)?.cases.len() > 1)
    }

    /// The one event that the question is about, or else the answer that there is none.
    fn one_case(&mut self, types: Vec<EventType>) -> Result<Result<&'a Case, Answer>> {
        let graph = self.graph;
        // An id that regrouping replaced still finds its event.
        let stored = |id| {
            Ok::<_, anyhow::Error>(
                graph.case(id).or(self.sources.logs.event(id)?.and_then(|it| graph.case(it.event.id))),
            )
        };
        if let Some(id) = self.reading.event {
            let case = stored(id)?.ok_or(Problem::UnknownName { written: id.to_string(), near: Vec::new() })?;
            self.shown = Some(case.id);
            return Ok(Ok(case));
        }
        let is_ordinal = self.reading.has_any("LATEST FIRST RECENT PRIOR");
        let dwells = !is_ordinal && (self.conversation.dwells_on_event() || self.reading.has("THIS"));
        let current = self.conversation.event().filter(|_| dwells).map(stored).transpose()?.flatten();
        if let Some(case) = current.filter(|_| !self.has_filters()) {
            self.shown = Some(case.id);
            return Ok(Ok(case));
        }
        if !self.has_filters() && !self.reading.has_any("FAULT EVENT") {
            self.reading.names = self.conversation.focus(graph);
        }
        let selection = self.select_types(types)?;
        let current =
            current.filter(|case| self.reading.has("THIS") && selection.cases.iter().any(|it| it.id == case.id));
        let is_first = self.reading.has("FIRST");
        let shown = selection.cases.iter().position(|case| Some(case.id) == self.conversation.event());
        let back = if self.reading.has("PRIOR") { shown.unwrap_or(0) + 1 } else { 0 };
        let taken = if is_first { selection.cases.last() } else { selection.cases.get(back) };
        let Some(case) = current.or(taken.copied()) else {
            if !selection.cases.is_empty() {
                return Ok(Err(Answer::plain(self.say("none-earlier", &[("scope", &selection.scope)]))));
            }
            self.disclose(&selection)?;
            return Ok(Err(Answer::plain(self.say("none", &[("scope", &selection.scope)]))));
        };
        if current.is_none() {
            let values: [(&str, &dyn std::fmt::Display); 3] =
                [("scope", &selection.scope), ("count", &selection.cases.len()), ("place", &(back + 1))];
            self.note(
                if is_first {
                    "took-first"
                } else if back > 0 {
                    "took-earlier"
                } else {
                    "took-latest"
                },
                &values,
            );
            self.disclose(&Selection { cases: vec![case], ..selection })?;
        }
        self.shown = Some(case.id);
        Ok(Ok(case))
    }

    /// Answers about one event, beginning with which event that is.
    pub(super) fn about_event(
        &mut self,
        types: Vec<EventType>,
        answer: impl FnOnce(&mut Self, &'a Case) -> Result<Answer>,
    ) -> Result<Answer> {
        let case = match self.one_case(types)? {
            Ok(case) => case,
            Err(none) => return Ok(none),
        };
        let answer = answer(self, case)?;
        if !case.reviewed && case.logged {
            self.note("one-unreviewed", &[]);
        }
        Ok(Answer { text: format!("{}\n{}", self.case_text(case), answer.text).trim().to_owned(), ..answer })
    }
}
