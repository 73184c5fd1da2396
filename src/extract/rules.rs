//! The dictionary and the patterns: hints for a network, or a tagger on their own.

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::{KINDS, Span, plain};
use crate::assets::{Asset, Assets};

pub struct Rules {
    terms: AhoCorasick,
    term_kinds: Vec<&'static str>,
    patterns: Vec<(&'static str, Regex)>,
}

/// What a name ends with, longest first, and how many characters before that a guess may take.
const ENDINGS: [(&str, &str, usize); 3] = [
    ("station", "开闭所 环网柜 环网箱 配电室 配电房 分支箱 箱变", 8),
    ("station", "变电站 变电所 开关站 电厂 站 变", 3),
    ("line", "支线 回线 线", 3),
];

/// Words of an order that a guessed name does not reach back over.
const BETWEEN_NAMES: &str = "将在由至到对经与和及于为的即并后时称该从令因是带供";

impl Rules {
    pub fn load(assets: &Assets) -> Result<Self> {
        let (term_kinds, words): (Vec<_>, Vec<_>) = Self::terms(assets)?.into_iter().unzip();
        let words = words.iter().map(|word| String::from_iter(plain(&word.chars().collect::<Vec<_>>())));
        let terms = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(words)?;
        let asset = assets.read("extract/patterns.tsv")?;
        let mut patterns = Vec::new();
        for (line, cells) in asset.rows() {
            let (kind, pattern) = kind_and_cell(&asset, line, &cells)?;
            patterns.push((kind, Regex::new(pattern).with_context(|| format!("{}:{line}", asset.origin))?));
        }
        Ok(Self { terms, term_kinds, patterns })
    }

    /// Every word of the dictionary, after its kind.
    pub fn terms(assets: &Assets) -> Result<Vec<(&'static str, String)>> {
        let mut terms = Vec::new();
        for name in assets.list("extract/terms")? {
            let asset = assets.read(&name)?;
            for (line, cells) in asset.rows() {
                let (kind, words) = kind_and_cell(&asset, line, &cells)?;
                terms.extend(words.split_whitespace().map(|word| (kind, word.to_owned())));
            }
        }
        Ok(terms)
    }

    /// What the dictionary and patterns match in plain text. Where matches overlap, the longer stands.
    pub fn hints(&self, text: &[char]) -> Vec<Span> {
        let string = String::from_iter(text);
        let offsets: Vec<usize> = string.char_indices().map(|(offset, _)| offset).collect();
        let at = |byte| offsets.partition_point(|&offset| offset < byte);
        let terms = self.terms.find_iter(&string).map(|found| (self.term_kinds[found.pattern()], found.range()));
        let matches = self.patterns.iter().flat_map(|(kind, pattern)| {
            pattern.find_iter(&string).filter(|found| !found.is_empty()).map(|found| (*kind, found.range()))
        });
        let mut found: Vec<_> =
            terms.chain(matches).map(|(kind, bytes)| (kind, at(bytes.start)..at(bytes.end))).collect();
        found.sort_by_key(|(_, range)| std::cmp::Reverse(range.len()));
        let mut taken = vec![false; text.len()];
        let mut spans = Vec::new();
        for (kind, range) in found {
            if !taken[range.clone()].contains(&true) {
                taken[range.clone()].fill(true);
                spans.push(Span { kind: kind.to_owned(), start: range.start, end: range.end });
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }

    /// The hints, and names that are on no list, guessed from their endings.
    pub fn guess(&self, text: &[char]) -> Vec<Span> {
        let mut spans = self.hints(text);
        let fits_name = |&c: &char| (c.is_alphanumeric() || c == '#') && !BETWEEN_NAMES.contains(c);
        let mut free: Vec<bool> = text.iter().map(fits_name).collect();
        spans.iter().for_each(|span| free[span.start..span.end].fill(false));
        for at in 0..text.len() {
            let name = ENDINGS.iter().find_map(|&(kind, endings, reach)| {
                let is_here = |ending: &&str| ending.chars().zip(at..).all(|(c, i)| text.get(i) == Some(&c) && free[i]);
                let end = at + endings.split(' ').find(is_here)?.chars().count();
                let length = free[..at].iter().rev().take(reach).take_while(|&&free| free).count();
                (length >= 2).then(|| Span { kind: kind.to_owned(), start: at - length, end })
            });
            if let Some(name) = name {
                free[name.start..name.end].fill(false);
                spans.push(name);
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }
}

fn kind_and_cell<'a>(asset: &Asset, line: usize, cells: &[&'a str]) -> Result<(&'static str, &'a str)> {
    ensure!(cells.len() == 2, "{}:{line}: expected a kind, a tab and what it matches", asset.origin);
    match KINDS.into_iter().find(|kind| kind.eq_ignore_ascii_case(cells[0])) {
        Some(kind) => Ok((kind, cells[1])),
        None => bail!("{}:{line}: {:?} is not one of {}", asset.origin, cells[0], KINDS.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::Sentence;

    #[test]
    fn rules_alone_tag_a_plain_order() {
        let marked = "[operation:拉开][station:城东变][voltage:220kV][line:东山线][device:2051刀闸]，\
                      [device:#2主变][protection:过流Ⅱ段保护]动作[phenomenon:跳闸]";
        let sentence = Sentence::from_marked(marked).unwrap();
        assert_eq!(Rules::load(&Assets::default()).unwrap().guess(&plain(&sentence.text)), sentence.spans);
    }
}
