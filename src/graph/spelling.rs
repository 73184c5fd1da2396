//! The parts of an equipment name that stay the same however it is spelt.

use std::ops::Range;

use crate::text::{fold, fold_name};

/// Longer spellings come before those that they contain.
const SYNONYMS: [(&str, &str); 14] = [
    ("隔离开关", "刀闸"),
    ("隔离刀闸", "刀闸"),
    ("闸刀", "刀闸"),
    ("接地刀闸", "地刀"),
    ("接地开关", "地刀"),
    ("主变压器", "主变"),
    ("所用变", "站用变"),
    ("电容器组", "电容器"),
    ("母线", "母"),
    ("段母", "母"),
    ("#母", "母"),
    ("m母", "母"),
    ("回线", "线"),
    ("线路", "线"),
];

/// Whole words.
const ENGLISH: [(&[&str], &str); 5] = [
    (&["breaker", "cb", "bkr", "switch"], "开关"),
    (&["disconnector", "isolator"], "刀闸"),
    (&["line", "feeder", "fdr", "circuit", "cct"], "线"),
    (&["busbar"], "bus"),
    (&["xfmr", "trafo"], "transformer"),
];

/// The name folded, without its voltage, and with one word for each kind of equipment.
pub fn key(name: &str) -> String {
    let mut folded = fold(name);
    if let Some((span, _)) = voltage_in(&folded).filter(|(span, _)| span.len() < folded.len()) {
        folded.replace_range(span, " ");
    }
    let english = |word| ENGLISH.iter().find(|(words, _)| words.contains(&word)).map_or(word, |(_, chinese)| chinese);
    let words = folded.replace("circuit breaker", "cb").replace("earth switch", "地刀");
    let mut key = fold_name(&words.split(' ').filter(|word| *word != "kv").map(english).collect::<Vec<_>>().join(" "));
    for (spelling, word) in SYNONYMS {
        if key.contains(spelling) {
            key = key.replace(spelling, word);
        }
    }
    unit_key(&key).unwrap_or(key)
}

/// One key for `1号主变`, `主变#1`, `No.1 transformer` and `T1`, and so for other numbered units.
fn unit_key(key: &str) -> Option<String> {
    const UNITS: [(&str, &[&str]); 4] = [
        ("#主变", &["主变", "变", "变压器", "transformer", "maintransformer", "transformert", "tx", "t"]),
        ("母", &["母", "m", "bus", "bussection", "sectionbus"]),
        ("#电容器", &["电容器", "电容", "并联电容器", "capacitor", "capacitorbank", "capbank"]),
        ("#电抗器", &["电抗器", "电抗", "并联电抗器", "reactor"]),
    ];
    let (before, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = format!("{}{}", before.trim_end_matches("no"), after.trim_start_matches('#'));
    let (unit, _) = UNITS.into_iter().find(|(_, words)| words.contains(&word.as_str()))?;
    Some(format!("{}{unit}", &rest[..rest.len() - after.len()]))
}

/// Whether a name says only what kind of equipment it is.
pub fn is_generic(name: &str) -> bool {
    let key = key(name);
    let is_unit = !key.contains(|c: char| c.is_ascii_digit()) && unit_key(&format!("1{key}")).is_some();
    is_unit || ["线", "发电机", "站用变", "接地变", "generator"].contains(&key.as_str())
}

/// Whether one name can be an alias of the other: one that drops the unit's number would fit its neighbours too.
pub fn may_stand_for(alias: &str, name: &str) -> bool {
    let unit = |name| key(name).matches(|c: char| c.is_ascii_digit()).collect::<String>();
    !is_generic(alias) && unit(alias).starts_with(&unit(name))
}

/// The kilovolts that a name states.
pub fn voltage(name: &str) -> Option<f32> {
    voltage_in(&fold(name)).map(|(_, kv)| kv)
}

fn voltage_in(folded: &str) -> Option<(Range<usize>, f32)> {
    let (at, unit) = ["kv", "千伏"].into_iter().find_map(|unit| Some((folded.find(unit)?, unit)))?;
    let number = folded[..at].trim_end();
    let start = number.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
    Some((start..at + unit.len(), number[start..].parse().ok()?))
}

/// 10 and 10.5 kV are one level, and an unknown voltage may be any.
pub fn same_level(a: Option<f32>, b: Option<f32>) -> bool {
    a.zip(b).is_none_or(|(a, b)| (a - b).abs() <= 0.06 * a.max(b))
}

/// What stands before a switch's number in its key, and the number: `滨河线` and `124`.
pub fn numbered(key: &str) -> Option<(&str, &str)> {
    const WORDS: [&str; 6] = ["负荷开关", "开关", "刀闸", "地刀", "cb", "ds"];
    let bare = |text| WORDS.into_iter().find_map(|word| str::strip_suffix(text, word)).unwrap_or(text);
    let name = bare(key).trim_end_matches('#');
    let start = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (before, number) = (bare(&name[..start]), &name[start..]);
    (number.len() >= 2 || before.is_empty() && !number.is_empty()).then_some((before, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_piece_of_equipment_share_a_key() {
        for spellings in [
            &["10kVⅠ段母线", "Ⅰ母", "10千伏I母线", "1号母线", "10KV 一段母线", "Busbar 1", "1M", "1M母线"][..],
            &["#1主变", "110kV1号主变压器", "1号变", "No.1 transformer", "Transformer 1", "T1"],
            &["1241刀闸", "124-1隔离开关", "1241闸刀"],
            &["11kV River feeder", "River Line"],
        ] {
            assert!(spellings.iter().all(|spelling| key(spelling) == key(spellings[0])), "{spellings:?}");
        }
        assert_ne!(key("Ⅰ母"), key("Ⅱ母"));
        assert_eq!(voltage("城东10.5 kV Ⅰ母"), Some(10.5));
    }

    #[test]
    fn a_switch_number_is_found_in_any_arrangement() {
        for name in ["124", "124开关", "10kV滨河线124断路器", "CB124", "Breaker 124", "#124开关", "#1主变124开关"]
        {
            assert_eq!(numbered(&key(name)).map(|(_, number)| number), Some("124"), "{name}");
        }
        assert_eq!(numbered(&key("滨河线开关")), None);
    }
}
