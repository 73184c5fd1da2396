//! What feeds what, and the shortest way between two places.

use anyhow::{Result, bail};

use super::Turn;
use crate::chat::reading::Problem;
use crate::chat::{Answer, Shape};
use crate::graph::push::rounded;
use crate::graph::{By, Id, Kind, Path};

impl Turn<'_> {
    pub(super) fn unmodelled(&self, ids: &[Id]) -> Answer {
        let key = if self.graph.has_model() { "unmodelled" } else { "no-model" };
        Answer::plain(self.say(key, &[("name", &self.labels(ids))]))
    }

    /// The sentence names the buses, lines and transformers, and the rows have the switches too.
    fn drawn(&mut self, key: &str, from: Id, to: Id, path: &Path) -> Answer {
        let graph = self.graph;
        let is_named = |&&id: &&Id| !graph[id].kind.is_switch() || id == from || id == to;
        let mut station = None;
        let step = |&id: &Id| {
            if std::mem::replace(&mut station, graph[id].station) == graph[id].station {
                graph[id].title()
            } else {
                graph.label(id)
            }
        };
        let route: Vec<String> = path.steps.iter().filter(is_named).map(step).collect();
        let (start, end, km) = (graph.label(from), graph.label(to), rounded(path.km));
        let values: [(&str, &dyn std::fmt::Display); 5] =
            [("from", &start), ("to", &end), ("route", &route.join(" → ")), ("steps", &path.steps.len()), ("km", &km)];
        let text = self.say(key, &values);
        let lacks_length = |&id: &Id| {
            graph[id].kind == Kind::Line && graph[id].wiring.as_ref().is_some_and(|it| it.length_km.is_none())
        };
        if path.steps.iter().any(lacks_length) {
            self.note("no-length", &[]);
        }
        Answer { shape: Shape::Path, ..self.entity_table(text, &path.steps) }
    }

    /// The loads among `ids`, with their power where the model has it.
    pub(super) fn loads_text(&self, ids: &[Id]) -> String {
        self.graph.loads_text(ids, self.phrases)
    }
}

pub fn fed_by(turn: &mut Turn) -> Result<Answer> {
    let id = turn.parts()?[0];
    let Some(path) = turn.graph.supply_path(id) else { return Ok(turn.unmodelled(&[id])) };
    let answer = match path.steps.first() {
        Some(&source) => turn.drawn("fed-by", source, id, &path),
        None => Answer::plain(turn.say("no-supply", &[("name", &turn.graph.label(id))])),
    };
    Ok(Answer { intent: Some("fed-by".into()), ..answer })
}

pub fn feeds(turn: &mut Turn) -> Result<Answer> {
    // In 城东变供哪些线路 the kind is what is asked for.
    if !turn.reading.meaning.kinds.contains(&Kind::Load)
        && turn.reading.meaning.kinds.len() < 2
        && !turn.reading.has("WHICH")
    {
        turn.reading.part.clear();
    }
    let (graph, id) = (turn.graph, turn.parts()?[0]);
    if graph[id].kind == Kind::Load && (turn.reading.has_any("RATING COUNT") || !turn.reading.has_any("FEED FED BELOW"))
    {
        return super::item::details(turn);
    } else if graph[id].kind == Kind::Load {
        return fed_by(turn);
    }
    let Some(mut ids) = graph.feeds(id) else { return Ok(turn.unmodelled(&[id])) };
    let mut kinds = turn.reading.meaning.kinds.clone();
    if kinds.contains(&Kind::Station) {
        let buses = ids.iter().filter(|&&fed| graph[fed].kind == Kind::Bus);
        let stations: Vec<Id> = buses.filter_map(|&bus| graph[bus].station).collect();
        ids.extend(stations.into_iter().filter(|&station| station != graph[id].station.unwrap_or(id)));
    } else if kinds.is_empty() && !turn.reading.has("EQUIPMENT") && ids.iter().any(|&fed| graph[fed].kind == Kind::Load)
    {
        kinds.push(Kind::Load);
    } else if kinds.is_empty() {
        ids.retain(|&fed| !graph[fed].kind.is_switch());
    }
    ids.sort_unstable();
    ids.dedup();
    let scope: Vec<String> = [graph.label(id)].into_iter().chain(turn.sift(&mut ids, &kinds)).collect();
    let key = if ids.is_empty() { "feeds-nothing" } else { "feeds" };
    let text =
        turn.say(key, &[("scope", &scope.join(" · ")), ("count", &ids.len()), ("names", &turn.loads_text(&ids))]);
    Ok(turn.entity_table(text, &ids))
}

/// From the source, if only one place is named.
pub fn path(turn: &mut Turn) -> Result<Answer> {
    let said: Vec<&str> = turn.reading.said.iter().map(|(word, _)| word.as_str()).collect();
    // `to B from A`, and B由A供电.
    let mut after_first = said.iter().skip_while(|&&word| word != "NAME").skip(1).take_while(|&&word| word != "NAME");
    let is_reversed = after_first.any(|word| matches!(*word, "FROM" | "BY"));
    // A和B由谁供电 is two questions, and neither is about the way between them.
    let is_pair = said.windows(3).any(|three| three == ["NAME", "AND", "NAME"])
        && said.iter().filter(|&&word| word == "AND").count() == 1;
    if is_pair && !turn.reading.has_any("PATH HOPS LENGTH CONNECT") {
        bail!(Problem::Needs("chat.needs.one"));
    }
    let (from, to) = match turn.subjects()?[..] {
        [to, from] if is_reversed => (from, to),
        [from, to] => (from, to),
        [_] => return fed_by(turn),
        _ => bail!(Problem::Needs("chat.needs.two")),
    };
    let by_length = turn.reading.has("LENGTH") && !turn.reading.has("HOPS");
    let Some(path) = turn.graph.path(from, to, if by_length { By::Length } else { By::Hops }) else {
        let missing: Vec<Id> = [from, to].into_iter().filter(|&id| turn.graph.is_live(id).is_none()).collect();
        return Ok(turn.unmodelled(&missing));
    };
    if path.steps.is_empty() {
        return Ok(Answer::plain(
            turn.say("no-path", &[("from", &turn.graph.label(from)), ("to", &turn.graph.label(to))]),
        ));
    }
    Ok(turn.drawn(if by_length { "path-by-length" } else { "path-by-hops" }, from, to, &path))
}
