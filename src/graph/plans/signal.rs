//! How well a signal's name in a guide fits an alarm line or a question.

use crate::text::{fold, fold_name};

const SYNONYMS: [(&str, &str); 13] = [
    ("主变压器", "变压器"),
    ("主变", "变压器"),
    ("所用变", "站用变"),
    ("线保护", "线路保护"),
    ("母线路", "母线"),
    ("隔离开关", "刀闸"),
    ("通讯", "通信"),
    ("压力低", "气压低"),
    ("报警", "告警"),
    ("动作", "出口"),
    ("跳闸", "出口"),
    ("出口出口", "出口"),
    ("差动保护", "差动"),
];
/// A name may begin with one of these and end with a status, and people leave both out.
const EQUIPMENT: [&str; 11] =
    ["变压器", "开关", "线路", "母线", "电容器", "电抗器", "高抗", "低抗", "小电抗", "站用变", "刀闸"];
const STATUSES: [&str; 2] = ["出口", "告警"];
/// Words that are in so many names that they say little.
const FAINT: [&str; 4] = ["保护", "装置", "出口", "告警"];
/// What a guide writes where a name or number goes.
const BLANKS: [char; 4] = ['×', '*', '某', '□'];
/// In characters. What is left of a name must be this long to stand for it.
const SHORTEST_CORE: usize = 3;

fn normal(text: &str) -> String {
    SYNONYMS.iter().fold(fold_name(text), |text, (spelling, word)| text.replace(spelling, word))
}

fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}

pub struct Asked {
    normal: String,
    unspaced: String,
}

impl Asked {
    pub fn new(text: &str) -> Self {
        Self { normal: normal(text), unspaced: unspaced(text) }
    }
}

pub struct Name {
    unspaced: String,
    equipment: Option<&'static str>,
    /// The rest of the name, cut at each blank and bracket. All must be there, in order.
    pieces: Vec<String>,
    status: Option<&'static str>,
}

/// The weight of the words matched, then whether the status and the equipment agree (1), differ (-1) or go unsaid.
type Fit = (usize, i8, i8);

impl Name {
    pub fn new(name: &str) -> Self {
        let folded = fold(name).replace("xx", "×");
        let outside_brackets = folded.split(['(', ')']).step_by(2).flat_map(|part| part.split(BLANKS));
        let mut pieces: Vec<String> = outside_brackets.map(normal).filter(|piece| !piece.is_empty()).collect();
        let can_lose =
            |pieces: &[String], word: &str| pieces.concat().chars().count() >= word.chars().count() + SHORTEST_CORE;
        let equipment = EQUIPMENT.into_iter().find(|word| can_lose(&pieces, word) && pieces[0].starts_with(word));
        if let Some(word) = equipment {
            pieces[0].replace_range(..word.len(), "");
        }
        let status =
            STATUSES.into_iter().find(|word| can_lose(&pieces, word) && pieces[pieces.len() - 1].ends_with(word));
        if let Some((word, last)) = status.zip(pieces.last_mut()) {
            last.truncate(last.len() - word.len());
        }
        Self { unspaced: unspaced(name.trim_start_matches(BLANKS)), equipment, pieces, status }
    }

    pub fn fit(&self, asked: &Asked) -> Option<Fit> {
        let after =
            self.pieces.iter().try_fold(asked.normal.as_str(), |rest, piece| Some(rest.split_once(piece)?.1))?;
        let core = self.pieces.concat();
        let faint: usize = FAINT.iter().map(|word| core.matches(word).count() * word.chars().count()).sum();
        let agreement = |ours: Option<&str>, theirs: Vec<&str>| match ours {
            Some(ours) if theirs.contains(&ours) => 1,
            Some(_) if !theirs.is_empty() => -1,
            _ => 0,
        };
        let statuses = STATUSES.into_iter().filter(|word| after.trim_start_matches("保护").starts_with(word));
        let equipment = EQUIPMENT.into_iter().filter(|word| asked.normal.contains(word));
        let weight = 4 * core.chars().count() - 3 * faint;
        (weight > 0).then(|| {
            (weight, agreement(self.status, statuses.collect()), agreement(self.equipment, equipment.collect()))
        })
    }

    /// Whether it is there letter for letter, which tells apart names that differ only in their blanks.
    pub fn is_quoted(&self, asked: &Asked) -> bool {
        asked.unspaced.contains(&self.unspaced)
    }
}
