//! The slips of someone typing in a hurry with a pinyin input method.

use pinyin::ToPinyin;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use rustc_hash::FxHashMap;

use crate::extract::Sentence;

/// The share of sentences with a slip, and with spaces around their entities.
const SLIPS: f64 = 0.2;
const SPACED: f64 = 0.05;

pub struct Typist {
    by_sound: FxHashMap<&'static str, Vec<char>>,
}

fn sound(c: char) -> Option<&'static str> {
    c.to_pinyin().map(|pinyin| pinyin.plain())
}

impl Typist {
    pub fn new(characters: &[char]) -> Self {
        let mut by_sound = FxHashMap::<_, Vec<char>>::default();
        for (sound, c) in characters.iter().filter_map(|&c| Some((sound(c)?, c))) {
            by_sound.entry(sound).or_default().push(c);
        }
        Self { by_sound }
    }

    pub fn retype(&self, sentence: &mut Sentence, rng: &mut ChaCha8Rng) {
        if !sentence.text.is_empty() && rng.random_bool(SLIPS) {
            self.slip(sentence, rng);
        }
        if rng.random_bool(SPACED) {
            for index in 0..sentence.spans.len() {
                if rng.random_bool(0.7) {
                    let end = sentence.spans[index].end;
                    sentence.text.insert(end, ' ');
                    sentence.spans[index + 1..].iter_mut().for_each(|span| *span = span.clone().moved(1));
                }
            }
        }
    }

    /// A character of the same sound, or one typed twice, or one left out.
    fn slip(&self, Sentence { text, spans }: &mut Sentence, rng: &mut ChaCha8Rng) {
        let at = rng.random_range(..text.len());
        let Some(alike) = sound(text[at]).and_then(|sound| self.by_sound.get(sound)) else { return };
        let shift = match rng.random_range(0..10) {
            0 => {
                text.insert(at, text[at]);
                1
            }
            1 if spans.iter().any(|span| (span.start..span.end).contains(&at) && span.end - span.start > 3) => {
                text.remove(at);
                -1
            }
            _ => {
                text[at] = alike[rng.random_range(..alike.len())];
                0
            }
        };
        for edge in spans.iter_mut().flat_map(|span| [&mut span.start, &mut span.end]).filter(|edge| **edge > at) {
            *edge = edge.saturating_add_signed(shift);
        }
    }
}
