//! Past faults: the list, the count, the latest and their share.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::Turn;
use super::event::outline;
use super::ranking::{Group, percent};
use super::selection::Selection;
use crate::alarm::DAY_MS;
use crate::chat::Answer;
use crate::chat::reading::{Problem, Reading};
use crate::graph::Kind;

/// What 最近的故障 lists.
const RECENT: usize = 10;

impl<'a> Turn<'a> {
    /// Which loads were off in the past is known for one event at a time, and not for a period.
    pub(super) fn select_faults(&mut self) -> Result<Selection<'a>> {
        if self.reading.meaning.kinds.contains(&Kind::Load) {
            bail!(Problem::Unclear(Kind::Load.name(self.phrases)));
        }
        let selection = self.select()?;
        self.disclose(&selection)?;
        if let [only] = selection.cases[..] {
            self.shown = Some(only.id);
        }
        Ok(selection)
    }

    /// How many there are of each type, and at each place that was named.
    fn breakdown(&self, selection: &Selection) -> Vec<String> {
        let groups = [Some(Group::Type), (self.reading.names.len() > 1).then_some(Group::Named)];
        let line = |group| {
            let tallies = self.tally(&selection.cases, group);
            let parts = tallies.iter().map(|tally| format!("{} {}", self.group_label(&tally.key), tally.count));
            (tallies.len() > 1).then(|| self.say("of-which", &[("parts", &self.list(parts, tallies.len()))]))
        };
        let stations: FxHashSet<_> = selection.cases.iter().map(|case| case.station).collect();
        let items: FxHashSet<_> = selection.cases.iter().map(|case| case.equipment).collect();
        let spread = self.say("spread", &[("stations", &stations.len()), ("items", &items.len())]);
        let asks_spread = !self.reading.meaning.kinds.is_empty() || self.reading.has("EQUIPMENT");
        groups
            .into_iter()
            .flatten()
            .filter_map(line)
            .chain((asks_spread && items.len() > 1).then_some(spread))
            .collect()
    }

    fn total(&self, selection: &Selection) -> String {
        let key = if selection.cases.is_empty() { "none" } else { "total" };
        self.say(key, &[("scope", &selection.scope), ("count", &selection.cases.len())])
    }
}

pub fn list(turn: &mut Turn) -> Result<Answer> {
    let selection = turn.select_faults()?;
    let reading = &turn.reading;
    let recent = (reading.has_any("RECENT LATEST") && reading.period.is_none()).then_some(RECENT);
    let limit = reading.number.map(|number| number as usize).or(recent).filter(|&limit| limit < selection.cases.len());
    let mut cases = selection.cases.clone();
    let (is_first, mut lines) = (reading.has("FIRST"), vec![turn.total(&selection)]);
    if is_first {
        cases.reverse();
    }
    if let Some(limit) = limit {
        cases.truncate(limit);
        lines.push(turn.say(if is_first { "the-first" } else { "the-latest" }, &[("count", &limit)]));
    }
    let key = if is_first { "earliest" } else { "newest" };
    lines.extend(cases.first().map(|case| turn.say(key, &[("case", &turn.case_text(case))])));
    if let [only] = cases[..] {
        lines.extend(outline(turn, only)?);
    }
    Ok(Answer { intent: Some("list".into()), ..turn.case_table(lines.join("\n"), &cases) })
}

pub fn count(turn: &mut Turn) -> Result<Answer> {
    // 锦绣花园负荷多少 asks how large it is.
    let is_bare = turn.reading.telling().count() == 1
        && turn.reading.period.is_none()
        && !turn.reading.written("COUNT").ends_with(['次', '回', 's']);
    if is_bare && turn.named().first().is_some_and(|&id| turn.graph[id].kind == Kind::Load) {
        return super::item::details(turn);
    }
    let selection = turn.select_faults()?;
    let lines: Vec<String> = [turn.total(&selection)].into_iter().chain(turn.breakdown(&selection)).collect();
    Ok(turn.case_table(lines.join("\n"), &selection.cases))
}

pub fn latest(turn: &mut Turn) -> Result<Answer> {
    if !turn.has_filters() && !turn.reading.has_any("FAULT EVENT HAPPEN RECLOSE TRANSFER OUT") {
        turn.reading.names = turn.conversation.focus(turn.graph);
    }
    turn.reading.meaning.add_word("LATEST");
    turn.about_event(turn.types(true), |turn, case| {
        let days = (turn.sources.now.millis - case.time.millis) / DAY_MS;
        let ago = (days > 0 && case.time.is_known()).then(|| turn.say("days-ago", &[("days", &days)]));
        let lines: Vec<String> = ago.into_iter().chain(outline(turn, case)?).collect();
        Ok(turn.case_table(lines.join("\n"), &[case]))
    })
}

/// Of all the faults in the same place and period.
pub fn share(turn: &mut Turn) -> Result<Answer> {
    let part = turn.select_faults()?;
    let mut whole =
        Reading { names: turn.reading.names.clone(), period: turn.reading.period.clone(), ..Reading::default() };
    let is_place_alone =
        turn.types(true).is_empty() && turn.reading.meaning.kinds.is_empty() && turn.reading.kv.is_none();
    let meaning = &turn.reading.meaning;
    if is_place_alone && meaning.signs.is_empty() && meaning.causes.is_empty() && meaning.reviewed.is_none() {
        whole.names.clear();
    }
    whole
        .meaning
        .words
        .extend(["RECENT", "SHARE", "TRIP"].into_iter().filter(|word| turn.reading.has(word)).map(Into::into));
    let asked = std::mem::replace(&mut turn.reading, whole);
    let whole = turn.select();
    turn.reading = asked;
    let whole = whole?;
    let share = percent(part.cases.len(), whole.cases.len());
    let of = turn.say("share", &[("scope", &whole.scope), ("count", &whole.cases.len()), ("percent", &share)]);
    Ok(turn.case_table(format!("{}\n{of}", turn.total(&part)), &part.cases))
}
