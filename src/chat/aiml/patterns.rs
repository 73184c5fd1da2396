//! The tree of all patterns, and the search for the one that an input matches.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::words;

type Node = u32;
/// An interned word, or one of the marks below.
pub type Symbol = u32;

pub const HASH: Symbol = 0;
pub const UNDERSCORE: Symbol = 1;
pub const CARET: Symbol = 2;
pub const STAR: Symbol = 3;
/// Comes before the `that` part of a path, and again before the topic.
pub const DIVIDER: Symbol = 4;
const UNKNOWN_WORD: Symbol = 5;
const FIRST_WORD: Symbol = 6;
/// Added to a word's symbol for `$word`.
pub const PRIORITY: Symbol = 1 << 31;
/// Added to a set's number.
const SET: Symbol = 1 << 30;

#[derive(Default)]
pub struct Patterns {
    symbols: FxHashMap<Box<str>, Symbol>,
    edges: FxHashMap<(Node, Symbol), Node>,
    /// The sets that lead out of a node, in the order that they were learnt.
    set_edges: FxHashMap<Node, Vec<(usize, Node)>>,
    categories: FxHashMap<Node, usize>,
    sets: Vec<Set>,
    set_numbers: FxHashMap<String, usize>,
}

#[derive(Default)]
struct Set {
    members: FxHashSet<Vec<Symbol>>,
    longest: usize,
    /// AIML's built-in set `number`.
    numbers: bool,
}

pub struct Match<'a> {
    pub category: usize,
    /// What the wildcards and sets took from the input, from `that` and from the topic.
    pub stars: [Vec<&'a str>; 3],
}

impl Patterns {
    pub fn len(&self) -> usize {
        self.categories.len()
    }

    pub fn symbol(&mut self, word: &str, scratch: &mut String) -> Symbol {
        scratch.clear();
        words::fold_onto(word, scratch);
        self.symbols.get(scratch.as_str()).copied().unwrap_or_else(|| {
            let symbol = FIRST_WORD + self.symbols.len() as Symbol;
            self.symbols.insert(scratch.as_str().into(), symbol);
            symbol
        })
    }

    fn set_number(&mut self, name: &str) -> usize {
        *self.set_numbers.entry(name.to_lowercase()).or_insert_with_key(|name| {
            self.sets.push(Set { numbers: name == "number", longest: 1, ..Set::default() });
            self.sets.len() - 1
        })
    }

    /// A set that has no file has no members.
    pub fn set(&mut self, name: &str) -> Symbol {
        SET + self.set_number(name) as Symbol
    }

    pub fn add_set<'a>(&mut self, name: &str, members: impl Iterator<Item = &'a str>) {
        let number = self.set_number(name);
        let mut scratch = String::new();
        for member in members {
            let symbols: Vec<_> = words::spans(member).map(|span| self.symbol(&member[span], &mut scratch)).collect();
            let set = &mut self.sets[number];
            set.longest = set.longest.max(symbols.len());
            set.members.insert(symbols);
        }
    }

    /// A later category replaces one with the same path.
    pub fn insert(&mut self, path: &[Symbol], category: usize) {
        let mut node = 0;
        for &symbol in path {
            let fresh = self.edges.len() as Node + 1;
            let next = *self.edges.entry((node, symbol)).or_insert(fresh);
            if next == fresh && symbol & SET != 0 {
                self.set_edges.entry(node).or_default().push(((symbol - SET) as usize, next));
            }
            node = next;
        }
        self.categories.insert(node, category);
    }

    /// `parts` are the input, `that` and the topic. Every step of the search is taken from `budget`.
    pub fn find<'a>(&self, parts: [&'a str; 3], budget: &mut usize) -> Option<Match<'a>> {
        let (mut symbols, mut places, mut scratch) = (Vec::new(), Vec::new(), String::new());
        for (part, text) in parts.into_iter().enumerate() {
            if part > 0 {
                symbols.push(DIVIDER);
                places.push((part - 1, 0..0));
            }
            let first = symbols.len();
            for span in words::spans(text) {
                scratch.clear();
                words::fold_onto(&text[span.clone()], &mut scratch);
                symbols.push(self.symbols.get(scratch.as_str()).copied().unwrap_or(UNKNOWN_WORD));
                places.push((part, span));
            }
            // An unset `that` or topic still has to match `*`.
            if part > 0 && symbols.len() == first {
                symbols.push(UNKNOWN_WORD);
                places.push((part, 0..0));
            }
        }
        let word = |at: usize| &parts[places[at].0][places[at].1.clone()];
        let is_number = |at| !word(at).is_empty() && word(at).bytes().all(|byte| byte.is_ascii_digit());
        let mut search = Search {
            patterns: self,
            symbols: &symbols,
            is_number: &is_number,
            tried: FxHashSet::default(),
            taken: Vec::new(),
            budget,
        };
        let category = search.visit(0, 0)?;
        let mut stars: [Vec<&str>; 3] = Default::default();
        for taken in search.taken.into_iter().rev() {
            let (part, first) = places.get(taken.start).cloned().unwrap_or((2, 0..0));
            let text = if taken.is_empty() { "" } else { &parts[part][first.start..places[taken.end - 1].1.end] };
            // `#1主变` and `success %` keep their marks.
            let (before, after) = (&parts[part][..first.start], &parts[part][first.start + text.len()..]);
            let start = first.start - usize::from(before.ends_with('#'));
            let sign = after.trim_start().strip_prefix('%').map_or(0, |rest| after.len() - rest.len());
            stars[part].push(if text.is_empty() { text } else { &parts[part][start..first.start + text.len() + sign] });
        }
        Some(Match { category, stars })
    }
}

struct Search<'a> {
    patterns: &'a Patterns,
    symbols: &'a [Symbol],
    is_number: &'a dyn Fn(usize) -> bool,
    /// No node is tried twice at one position, which keeps backtracking polynomial.
    tried: FxHashSet<(Node, usize)>,
    /// Filled as a successful search unwinds, so last first.
    taken: Vec<Range<usize>>,
    budget: &'a mut usize,
}

impl Search<'_> {
    /// Tries the ways on in AIML's order: `$word`, `#`, `_`, the word, sets, `^`, `*`.
    fn visit(&mut self, node: Node, at: usize) -> Option<usize> {
        *self.budget = self.budget.checked_sub(1)?;
        let symbol = self.symbols.get(at).copied();
        symbol
            .and_then(|symbol| self.word(node, symbol | PRIORITY, at))
            .or_else(|| self.wildcard(node, HASH, at))
            .or_else(|| self.wildcard(node, UNDERSCORE, at))
            .or_else(|| match symbol {
                Some(symbol) => self.word(node, symbol, at),
                None => self.patterns.categories.get(&node).copied(),
            })
            .or_else(|| self.sets(node, at))
            .or_else(|| self.wildcard(node, CARET, at))
            .or_else(|| self.wildcard(node, STAR, at))
    }

    fn word(&mut self, node: Node, symbol: Symbol, at: usize) -> Option<usize> {
        self.visit(*self.patterns.edges.get(&(node, symbol))?, at + 1)
    }

    fn wildcard(&mut self, node: Node, wildcard: Symbol, at: usize) -> Option<usize> {
        let next = *self.patterns.edges.get(&(node, wildcard))?;
        let least = usize::from(matches!(wildcard, UNDERSCORE | STAR));
        (at + least..=self.end_of_part(at)).find_map(|end| self.take(next, at..end))
    }

    fn sets(&mut self, node: Node, at: usize) -> Option<usize> {
        let patterns = self.patterns;
        patterns.set_edges.get(&node)?.iter().find_map(|&(number, next)| {
            let set = &patterns.sets[number];
            (at + 1..=self.end_of_part(at).min(at + set.longest)).rev().find_map(|end| {
                let is_number = set.numbers && end == at + 1 && (self.is_number)(at);
                (is_number || set.members.contains(&self.symbols[at..end])).then(|| self.take(next, at..end))?
            })
        })
    }

    fn take(&mut self, next: Node, words: Range<usize>) -> Option<usize> {
        *self.budget = self.budget.checked_sub(1)?;
        let category = self.tried.insert((next, words.end)).then(|| self.visit(next, words.end))??;
        self.taken.push(words);
        Some(category)
    }

    fn end_of_part(&self, at: usize) -> usize {
        at + self.symbols[at..].iter().take_while(|&&symbol| symbol != DIVIDER).count()
    }
}
