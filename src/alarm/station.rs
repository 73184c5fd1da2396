//! One name for a station, however a line dresses it.

use crate::text::{fold, fold_name, is_han};

/// Names that differ only in these are one station. "Change" is how machine translation renders 变.
const ENDINGS: [&str; 4] = ["变电站", "变电所", "变", "站"];
const ENGLISH_ENDINGS: [&str; 7] = ["substation", "station", "s/s", "ss", "sub", "primary", "change"];
/// These end a name too, and are part of it.
const OTHER_ENDINGS: [&str; 9] = ["总降", "开闭所", "配电室", "配电房", "环网柜", "风电场", "电厂", "厂", "所"];
const OTHER_ENGLISH_ENDINGS: [&str; 4] = ["plant", "switchyard", "gsp", "bsp"];

/// Without the region or the voltage in front: `东川电网.110kV城东变` is `城东变`.
pub fn plain_name(station: &str) -> &str {
    if station.chars().all(is_han) {
        return station;
    }
    let mut name = station.trim().trim_matches(['[', ']', '【', '】', ':', '：', '/']);
    if !name.is_ascii() {
        name = name.rsplit(['.', '/', '．', '·']).next().unwrap_or(name);
    }
    let after_digits = name.trim_start_matches(char::is_numeric).trim_start();
    let unit_end = after_digits.char_indices().nth(2).map(|(at, _)| at).filter(|_| after_digits.len() < name.len());
    match unit_end {
        Some(end) if matches!(fold(&after_digits[..end]).as_str(), "kv" | "千伏") => after_digits[end..].trim_start(),
        _ => name,
    }
}

/// The same for every spelling of a station: 城东变, 城东站 and 110kV城东变电站.
pub fn station_key(station: &str) -> String {
    let name = plain_name(station);
    let is_ending = |word: &str| ENGLISH_ENDINGS.iter().any(|ending| word.eq_ignore_ascii_case(ending));
    let stem = match name.rsplit_once([' ', '_']) {
        Some((stem, last)) if is_ending(last) => stem,
        _ => {
            ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).filter(|stem| !stem.is_empty()).unwrap_or(name)
        }
    };
    let key = fold_name(stem);
    key.strip_suffix("电厂").map(|stem| format!("{stem}厂")).unwrap_or(key)
}

pub fn is_english_ending(word: &str) -> bool {
    ENGLISH_ENDINGS.iter().chain(&OTHER_ENGLISH_ENDINGS).any(|ending| word.eq_ignore_ascii_case(ending))
}

pub fn is_chinese_name(text: &str) -> bool {
    chinese_name_end(text) == Some(text.len()) && !text.ends_with("全站")
}

/// Where the Chinese name of a station ends, if `text` starts with one.
pub fn chinese_name_end(text: &str) -> Option<usize> {
    let starts = text.char_indices().skip(1).take(24).map(|(at, _)| at);
    let mut ends = starts.filter_map(|at| {
        let rest = &text.as_bytes()[at..];
        let is_here = |ending: &&&str| rest.get(2) == ending.as_bytes().get(2) && rest.starts_with(ending.as_bytes());
        let ending = ENDINGS.iter().chain(&OTHER_ENDINGS).filter(is_here);
        Some(at + ending.map(|ending| ending.len()).max()?)
    });
    let mut end = ends.next()?;
    // 钢厂变 ends at its 变, but 城东变站用变 at its first.
    while let Some(next) = ENDINGS.iter().find(|ending| text[end..].starts_with(**ending))
        && !text[end + next.len()..].starts_with(['用', '压', '变'])
    {
        end += next.len();
    }
    Some(end)
}
