//! A grammar of weighted choices, read from text. `assets/sim/dispatch-words.txt` describes the notation.

use std::iter::Peekable;
use std::str::Chars;

use anyhow::{Context, Result, bail, ensure};
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Split;
use crate::assets::Asset;

/// Deeper than any grammar that ends.
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
enum Node {
    Text(String),
    Rule(String),
    All(Vec<Node>),
    Any(Vec<Node>),
}

#[derive(Default)]
struct Rule {
    lines: Vec<Node>,
    /// Whether each result belongs to one side of the split.
    divided: bool,
}

pub struct Grammar {
    rules: FxHashMap<String, Rule>,
    split: Split,
}

impl Grammar {
    pub fn new(split: Split) -> Self {
        Self { rules: FxHashMap::default(), split }
    }

    pub fn add_word(&mut self, rule: &str, word: String) {
        self.rules.entry(rule.to_owned()).or_default().lines.push(Node::Text(word));
    }

    pub fn read(&mut self, asset: &Asset) -> Result<()> {
        for (number, cells) in asset.rows() {
            self.add_line(cells[0]).with_context(|| format!("{}:{number}", asset.origin))?;
        }
        Ok(())
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let (name, pattern) = line.split_once(" =").context("expected name = choices")?;
        let (name, weight) = name.split_once('*').unwrap_or((name, "1"));
        let mut chars = pattern.trim_start().chars().peekable();
        let node = choices(&mut chars)?;
        ensure!(chars.next().is_none(), "a ) closes nothing");
        if name != "shape" || self.owns(pattern) {
            let rule = self.rules.entry(name.trim_start_matches('!').to_owned()).or_default();
            rule.divided |= name.starts_with('!');
            rule.lines.extend(std::iter::repeat_n(node, weight.parse::<u8>()?.into()));
        }
        Ok(())
    }

    fn owns(&self, text: &str) -> bool {
        xxh3_64(text.as_bytes()).is_multiple_of(6) == (self.split == Split::KeptOut)
    }

    pub fn expand(&self, rule: &str, rng: &mut ChaCha8Rng) -> Result<String> {
        let mut text = String::new();
        self.write(&Node::Rule(rule.to_owned()), 0, rng, &mut text)?;
        Ok(text)
    }

    fn write(&self, node: &Node, depth: usize, rng: &mut ChaCha8Rng, out: &mut String) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "a rule of the dispatch grammar never ends");
        match node {
            Node::Text(text) => out.push_str(text),
            Node::All(nodes) => nodes.iter().try_for_each(|node| self.write(node, depth, rng, out))?,
            Node::Any(nodes) => self.write(&nodes[rng.random_range(..nodes.len())], depth, rng, out)?,
            Node::Rule(name) => {
                let rule = self.rules.get(name).with_context(|| format!("the dispatch grammar has no {{{name}}}"))?;
                let start = out.len();
                for _ in 0..1000 {
                    let line = rule.lines.choose(rng).with_context(|| format!("{{{name}}} has no choices"))?;
                    self.write(line, depth + 1, rng, out)?;
                    if !rule.divided || self.owns(&out[start..]) {
                        return Ok(());
                    }
                    out.truncate(start);
                }
                bail!("{{{name}}} has too few choices to keep some out of training");
            }
        }
        Ok(())
    }
}

/// Reads `a|b|c` up to a closing bracket or the end.
fn choices(chars: &mut Peekable<Chars>) -> Result<Node> {
    let (mut any, mut all) = (Vec::new(), Vec::new());
    while let Some(c) = chars.next_if(|&c| c != ')') {
        match (c, all.last_mut()) {
            ('|', _) => any.push(Node::All(std::mem::take(&mut all))),
            ('{', _) => all.push(Node::Rule(chars.by_ref().take_while(|&c| c != '}').collect())),
            ('(', _) => {
                all.push(choices(chars)?);
                ensure!(chars.next().is_some(), "a ( is never closed");
            }
            (_, Some(Node::Text(text))) => text.push(c),
            _ => all.push(Node::Text(c.to_string())),
        }
    }
    any.push(Node::All(all));
    Ok(Node::Any(any))
}
