//! BMES tags, and the best sequence of them for a sentence's scores.

use super::Span;

/// The tags of some kinds of entity. Tag 0 is outside, and each kind has begin, middle, end and single after it.
#[derive(Clone, Copy)]
pub struct Tags<'a, S>(pub &'a [S]);

const BEGIN: usize = 0;
const MIDDLE: usize = 1;
const END: usize = 2;
const SINGLE: usize = 3;

/// A tag's kind and its place in the entity.
fn parts(tag: usize) -> Option<(usize, usize)> {
    tag.checked_sub(1).map(|tag| (tag / 4, tag % 4))
}

impl<S: AsRef<str>> Tags<'_, S> {
    pub fn count(&self) -> usize {
        1 + 4 * self.0.len()
    }

    /// Whether `to` may come straight after `from`. A sentence begins and ends as if beside tag 0.
    pub fn may_follow(&self, from: usize, to: usize) -> bool {
        let open = parts(from).filter(|&(_, place)| place <= MIDDLE).map(|(kind, _)| kind);
        let continued = parts(to).filter(|&(_, place)| matches!(place, MIDDLE | END)).map(|(kind, _)| kind);
        open == continued
    }

    /// Spans of other kinds are left outside.
    pub fn encode(&self, spans: &[Span], length: usize) -> Vec<usize> {
        let mut tags = vec![0; length];
        for span in spans {
            let Some(kind) = self.0.iter().position(|kind| kind.as_ref() == span.kind) else { continue };
            for (at, tag) in tags.iter_mut().enumerate().take(span.end).skip(span.start) {
                let place = match (at == span.start, at + 1 == span.end) {
                    (true, true) => SINGLE,
                    (true, false) => BEGIN,
                    (false, true) => END,
                    (false, false) => MIDDLE,
                };
                *tag = 1 + 4 * kind + place;
            }
        }
        tags
    }

    pub fn decode(&self, tags: &[usize]) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut start = 0;
        for (at, (kind, place)) in tags.iter().enumerate().filter_map(|(at, &tag)| Some((at, parts(tag)?))) {
            if matches!(place, BEGIN | SINGLE) {
                start = at;
            }
            if matches!(place, END | SINGLE) {
                spans.push(Span { kind: self.0[kind].as_ref().to_owned(), start, end: at + 1 });
            }
        }
        spans
    }

    pub fn name(&self, tag: usize) -> String {
        let name = |(kind, place): (usize, usize)| format!("{}-{}", ["B", "M", "E", "S"][place], self.0[kind].as_ref());
        parts(tag).map_or("O".to_owned(), name)
    }

    /// `transitions`, with minus infinity for each step that may not be taken.
    pub fn constrain(&self, transitions: &[f32]) -> Vec<f32> {
        let count = self.count();
        let allowed = |(i, &score)| if self.may_follow(i / count, i % count) { score } else { f32::NEG_INFINITY };
        transitions.iter().enumerate().map(allowed).collect()
    }
}

/// The tags with the highest total. `scores` has a row of `count` for each character, and `transitions` a row for
/// each tag that is left.
pub fn viterbi(scores: &[f32], transitions: &[f32], count: usize) -> Vec<usize> {
    // Only totals are kept on the way forward, which lets the inner loop use vector instructions.
    let mut totals = Vec::with_capacity(scores.len());
    let mut reach = transitions[..count].to_vec();
    for row in scores.chunks_exact(count) {
        let at = totals.len();
        totals.extend(reach.iter().zip(row).map(|(reach, score)| reach + score));
        reach.fill(f32::NEG_INFINITY);
        for (total, steps) in totals[at..].iter().zip(transitions.chunks_exact(count)) {
            for (best, step) in reach.iter_mut().zip(steps) {
                *best = if total + step > *best { total + step } else { *best };
            }
        }
    }
    let mut next = 0;
    let back = |row: &[f32]| {
        let total = |tag: usize| row[tag] + transitions[tag * count + next];
        next = (0..count).max_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
        next
    };
    let mut tags: Vec<usize> = totals.chunks_exact(count).rev().map(back).collect();
    tags.reverse();
    tags
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn viterbi_finds_the_best_of_all_paths_and_its_spans_round_trip() {
        let tags = Tags(&["a", "b"]);
        let (count, length) = (tags.count(), 4);
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..10 {
            let mut random = |n| (0..n).map(|_| rng.random_range(-2.0..2.0)).collect::<Vec<f32>>();
            let (scores, transitions) = (random(count * length), tags.constrain(&random(count * count)));
            let total = |path: &[usize]| {
                let steps: Vec<usize> = [&[0], path, &[0]].concat();
                steps.windows(2).map(|step| transitions[step[0] * count + step[1]]).sum::<f32>()
                    + path.iter().enumerate().map(|(at, tag)| scores[at * count + tag]).sum::<f32>()
            };
            let path = |n: usize| (0..length as u32).map(|at| n / count.pow(at) % count).collect::<Vec<_>>();
            let best = (0..count.pow(length as u32)).map(path).max_by(|a, b| total(a).total_cmp(&total(b))).unwrap();
            assert_eq!(viterbi(&scores, &transitions, count), best);
            assert_eq!(tags.encode(&tags.decode(&best), length), best);
        }
    }
}
