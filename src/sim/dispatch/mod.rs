//! Varied switching orders, outage plans, work tickets and fault records, with their entities known.

mod grammar;
mod typos;

use std::collections::BTreeSet;

use anyhow::Result;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;

use self::grammar::Grammar;
use self::typos::Typist;
use crate::assets::Assets;
use crate::extract::{Rules, Sentence};
use crate::text::is_han;

/// The two sides share no sentence shape, place name or person's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Training,
    KeptOut,
}

pub fn sentences(assets: &Assets, split: Split, count: usize, seed: u64) -> Result<Vec<Sentence>> {
    let characters = common_characters();
    let mut grammar = Grammar::new(split);
    characters.iter().for_each(|c| grammar.add_word("han", c.to_string()));
    for (kind, word) in Rules::terms(assets)? {
        grammar.add_word(&format!("term-{kind}"), word);
    }
    prose(assets)?.into_iter().for_each(|clause| grammar.add_word("prose", clause));
    grammar.read(&assets.read("sim/dispatch-words.txt")?)?;
    grammar.read(&assets.read("sim/dispatch-shapes.txt")?)?;
    let typist = Typist::new(&characters);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let sentence = |_| {
        let mut sentence = Sentence::from_marked(&grammar.expand("sentence", &mut rng)?)?;
        typist.retype(&mut sentence, &mut rng);
        Ok(sentence)
    };
    (0..count).map(sentence).collect()
}

/// Natural clauses with no entity in them, so that a model does not take every unfamiliar word for one.
fn prose(assets: &Assets) -> Result<Vec<String>> {
    let (rules, plans, signals) =
        (Rules::load(assets)?, assets.read("plans/types.toml")?, assets.read("plans/signals.tsv")?);
    let steps = signals.rows().filter_map(|(_, cells)| cells.last().copied());
    let clauses = steps.chain([&*plans.text]).flat_map(|text| text.split(|c| !is_han(c)));
    let is_plain = |clause: &&str| {
        let text: Vec<char> = clause.chars().collect();
        text.len() > 3 && rules.hints(&text).is_empty()
    };
    Ok(clauses.filter(is_plain).map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect())
}

/// The first level of GB 2312: the 3,755 characters in everyday use.
fn common_characters() -> Vec<char> {
    let codes = (0xb0..=0xd7).flat_map(|row| (0xa1..=0xfe).flat_map(move |cell| [row, cell]));
    encoding_rs::GBK.decode(&codes.collect::<Vec<u8>>()).0.chars().take(3755).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::extract::KINDS;

    #[test]
    fn a_seed_gives_the_same_well_formed_sentences_of_every_kind() {
        for split in [Split::Training, Split::KeptOut] {
            let made = sentences(&Assets::default(), split, 3000, 1).unwrap();
            assert_eq!(made[..50], sentences(&Assets::default(), split, 50, 1).unwrap());
            let kinds: HashSet<&str> = made.iter().flat_map(|s| &s.spans).map(|span| span.kind.as_str()).collect();
            assert_eq!(kinds, HashSet::from(KINDS));
            for Sentence { text, spans } in &made {
                assert!(spans.iter().all(|span| span.start < span.end && span.end <= text.len()));
                assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
            }
        }
    }

    #[test]
    fn kept_out_names_are_never_trained_on() {
        let names = |split| {
            let mut grammar = Grammar::new(split);
            grammar.add_word("han", "甲".to_owned());
            grammar.read(&Assets::default().read("sim/dispatch-words.txt").unwrap()).unwrap();
            let mut rng = ChaCha8Rng::seed_from_u64(1);
            (0..3000).map(|_| grammar.expand("place", &mut rng).unwrap()).collect::<HashSet<_>>()
        };
        assert!(names(Split::Training).is_disjoint(&names(Split::KeptOut)));
    }
}
