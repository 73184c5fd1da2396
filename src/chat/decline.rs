//! Says why a question gets no answer, and offers the nearest ones that would.

use anyhow::{Result, bail};

use super::Answer;
use super::functions::Turn;
use super::reading::Problem;
use crate::assets::Assets;
use crate::graph::{Id, Kind};

const SUGGESTED: usize = 3;
const MOST_CHOICES: usize = 20;

pub struct Examples(Vec<Example>);

struct Example {
    /// The standard words and filters that it is near to.
    words: Vec<String>,
    zh: String,
    en: String,
}

impl Examples {
    pub fn load(assets: &Assets) -> Result<Self> {
        let asset = assets.read("aiml/examples.tsv")?;
        let example = |(line, cells): (usize, Vec<&str>)| match cells[..] {
            [words, zh, en] => {
                Ok(Example { words: words.split(' ').map(Into::into).collect(), zh: zh.into(), en: en.into() })
            }
            _ => bail!("{}:{line}: expected standard words, Chinese and English, separated by tabs", asset.origin),
        };
        Ok(Self(asset.rows().map(example).collect::<Result<_>>()?))
    }
}

/// The examples, those nearest to the question first, with names that this grid has.
pub fn examples(turn: &Turn, near: &[Id]) -> Vec<String> {
    let (graph, reading) = (turn.graph, &turn.reading);
    let known: Vec<Id> = reading.names.iter().map(|name| name.id).chain(near.iter().copied()).collect();
    let station =
        known.first().map(|&id| graph[id].station.unwrap_or(id)).filter(|&id| graph[id].kind == Kind::Station);
    let first = |kind| {
        let members = station.map_or(&[][..], |station| graph.members(station));
        members.iter().copied().find(|&id| graph[id].kind == kind).or_else(|| graph.all(kind).next())
    };
    let item = known.iter().copied().find(|&id| graph[id].kind.is_equipment()).or_else(|| first(Kind::Line));
    let station = station.or_else(|| graph[item?].station).or_else(|| graph.all(Kind::Station).next());
    let filters = reading.filters(turn.sources);
    let mut examples: Vec<&Example> = turn.chat.examples.0.iter().collect();
    examples.sort_by_key(|example| {
        let weight = |word: &String| 3 * usize::from(reading.has(word)) + usize::from(filters.contains(&word.as_str()));
        std::cmp::Reverse(example.words.iter().map(weight).sum::<usize>())
    });
    let filled = |example: &Example| {
        let text = turn.phrases.lang.pick(&example.zh, &example.en).clone();
        [("{station}", station), ("{item}", item)].into_iter().try_fold(text, |text, (blank, id)| {
            if text.contains(blank) { Some(text.replace(blank, &graph.label(id?))) } else { Some(text) }
        })
    };
    examples.into_iter().filter_map(filled).collect()
}

pub fn answer(turn: &Turn, problem: &Problem) -> Answer {
    let labels = |ids: &[Id], most| ids.iter().take(most).map(|&id| turn.graph.label(id)).collect::<Vec<_>>();
    let nearest = |near| examples(turn, near).into_iter().take(SUGGESTED).collect();
    let (text, suggestions) = match problem {
        Problem::Unclear(words) if words.is_empty() => (turn.say("unclear", &[]), nearest(&[])),
        Problem::Unclear(words) => (turn.say("unclear-words", &[("words", words)]), nearest(&[])),
        Problem::Runaway(why) => (why.clone(), Vec::new()),
        Problem::Needs(key) => (turn.phrases.get(key).to_owned(), nearest(&[])),
        Problem::UnknownName { written, near } => (turn.say("unknown-name", &[("name", written)]), nearest(near)),
        Problem::Ambiguous { written, ids } => {
            let choices = labels(ids, MOST_CHOICES);
            let names = turn.list(choices.clone(), ids.len());
            (turn.say("ambiguous", &[("name", written), ("count", &ids.len()), ("names", &names)]), choices)
        }
    };
    Answer { suggestions, ..Answer::plain(text) }
}
