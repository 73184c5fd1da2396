//! Finds the words of a text without a dictionary: runs of characters that are frequent, that stick together
//! (cohesion), and that appear in many surroundings (boundary entropy).

use jieba_rs::Jieba;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::is_han;

/// What a run of characters must reach to count as a word.
#[derive(Clone, Debug)]
pub struct Discovery {
    pub min_count: u32,
    pub min_cohesion: f32,
    pub min_entropy: f32,
    pub max_length: usize,
}

impl Default for Discovery {
    fn default() -> Self {
        Self { min_count: 5, min_cohesion: 2.5, min_entropy: 1.0, max_length: 8 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewWord {
    pub word: String,
    pub count: u32,
    /// Pointwise mutual information across its weakest joint, in nats.
    pub cohesion: f32,
    /// Of the characters beside it, on the less varied side, in nats.
    pub entropy: f32,
}

/// Stands for anything but a Chinese character, and for the ends of a line.
const BREAK: char = '\0';

/// Particles, prepositions and light verbs, which make a phrase of a run that has them anywhere, first or last.
const NOWHERE: [&str; 11] = ["的", "了", "或", "与", "及", "是", "且", "进行", "采用", "符合", "满足"];
const NOT_FIRST: &str = "和在将应为等于其";
const NOT_LAST: &str = "和在将为等于其无不由对有按时后内中";

fn is_phrase(word: &str) -> bool {
    let rest = word.trim_start_matches(['无', '不']).replace("感应", "").replace("不平衡", "");
    NOWHERE.iter().any(|part| word.contains(part))
        || word.starts_with(|c| NOT_FIRST.contains(c))
        || word.ends_with(|c| NOT_LAST.contains(c))
        || rest.contains(['无', '不', '应'])
}

/// The words in `lines` that are not `known`, best first. A line that repeats counts once, or else every run
/// in a log's stock phrases would be frequent.
pub fn discover<'a>(
    lines: impl Iterator<Item = &'a str>,
    limits: &Discovery,
    known: impl Fn(&str) -> bool,
) -> Vec<NewWord> {
    let mut lines: Vec<&str> = lines.collect();
    lines.sort_unstable();
    lines.dedup();
    let mut text = vec![BREAK];
    for line in lines {
        text.extend(line.chars().map(|c| if is_han(c) { c } else { BREAK }));
        text.push(BREAK);
    }
    // A run is frequent only if its beginning is, so each length looks only where the last one survived.
    let mut starts: Vec<usize> = (0..text.len()).filter(|&at| text[at] != BREAK).collect();
    let total = starts.len() as f32;
    let mut counts = FxHashMap::<&[char], u32>::default();
    let mut words = Vec::new();
    for length in 1..=limits.max_length {
        let run = |at: usize| &text[at..at + length];
        starts.retain(|&at| text[at + length - 1] != BREAK);
        starts.sort_by_key(|&at| run(at));
        let frequent = starts.chunk_by(|&a, &b| run(a) == run(b)).filter(|at| at.len() >= limits.min_count as usize);
        let frequent: Vec<&[usize]> = frequent.collect();
        for places in &frequent {
            let (run, count) = (run(places[0]), places.len() as u32);
            counts.insert(run, count);
            if length == 1 {
                continue;
            }
            let by_chance = (1..length).map(|cut| counts[&run[..cut]] as f32 * counts[&run[cut..]] as f32 / total);
            let cohesion = (count as f32 / by_chance.fold(0.0, f32::max)).ln();
            if cohesion >= limits.min_cohesion {
                let before = entropy(places.iter().map(|at| text[at - 1]).collect());
                let entropy = before.min(entropy(places.iter().map(|at| text[at + length]).collect()));
                let word = String::from_iter(run);
                if entropy >= limits.min_entropy && !is_phrase(&word) {
                    words.push((NewWord { word, count, cohesion, entropy }, places.to_vec()));
                }
            }
        }
        starts = frequent.concat();
    }
    // 式安全带 passes those tests, but wherever it stands its 式 belongs to the word before.
    let is_cut = cuts(&text, &counts, words.iter().map(|(new, _)| new));
    let is_whole = |(new, places): &(NewWord, Vec<usize>)| {
        let length = new.word.chars().count();
        2 * places.iter().filter(|&&at| is_cut[at] && is_cut[at + length]).count() >= places.len()
    };
    let mut words: Vec<_> =
        words.into_iter().filter(is_whole).map(|(new, _)| new).filter(|new| !known(&new.word)).collect();
    let score = |word: &NewWord| (word.count as f32).ln() * word.entropy * word.cohesion;
    words.sort_by(|a, b| score(b).total_cmp(&score(a)));
    words
}

/// Whether a word starts at each character, when the text is cut into the shortest of the words that were found.
fn cuts<'a>(text: &[char], counts: &FxHashMap<&[char], u32>, words: impl Iterator<Item = &'a NewWord>) -> Vec<bool> {
    let mut jieba = Jieba::empty();
    let singles = counts.iter().filter(|(run, _)| run.len() == 1).map(|(run, &count)| (String::from_iter(*run), count));
    let short = words.filter(|new| new.word.chars().count() <= 3).map(|new| (new.word.clone(), new.count));
    singles.chain(short).for_each(|(word, count)| _ = jieba.add_word(&word, Some(count as usize), None));
    let mut is_cut = Vec::with_capacity(text.len() + 1);
    for run in text.split(|&c| c == BREAK).map(String::from_iter) {
        is_cut.extend(jieba.cut(&run, false).iter().flat_map(|token| token.word.char_indices().map(|(at, _)| at == 0)));
        is_cut.push(true);
    }
    is_cut
}

/// Each break counts as a neighbour never seen before, since it is a boundary for certain.
fn entropy(mut neighbours: Vec<char>) -> f32 {
    neighbours.sort_unstable();
    let total = neighbours.len() as f32;
    let shares = neighbours.chunk_by(|a, b| a == b && *a != BREAK).map(|same| same.len() as f32 / total);
    shares.map(|share| -share * share.ln()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_of_several_words_with_what_follows_them_is_a_fragment() {
        let other = |n: u32| (0..12).filter_map(|i| char::from_u32(0x5000 + n * 12 + i)).collect::<String>();
        let line = |n: u32| {
            let kind = ["干式", "箱式", "柱式", "卧式", "立式"][n as usize % 5];
            format!("{}{kind}{}{}", other(n), if n < 10 { "变压" } else { "" }, other(n + 100))
        };
        let lines: Vec<String> = (0..100).map(line).chain((200..230).map(|n| format!("{}变压", other(n)))).collect();
        let found = discover(lines.iter().map(String::as_str), &Discovery::default(), |_| false);
        assert!(
            found.iter().any(|new| new.word == "变压") && !found.iter().any(|new| new.word == "式变压"),
            "{found:?}"
        );
    }

    #[test]
    fn a_recurring_name_is_found_whole_unless_it_is_known() {
        let other = |n: u32| (0..12).filter_map(|i| char::from_u32(0x5000 + n * 12 + i)).collect::<String>();
        let lines: Vec<String> = (0..8).map(|n| format!("{}锦绣花园{}", other(n), other(n + 8))).collect();
        let found = |known: &str| discover(lines.iter().map(String::as_str), &Discovery::default(), |w| w == known);
        assert_eq!(found("").iter().map(|new| (new.word.as_str(), new.count)).collect::<Vec<_>>(), [("锦绣花园", 8)]);
        assert_eq!(found("锦绣花园"), []);
    }
}
