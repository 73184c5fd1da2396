//! One cell's text: numbers as people write them, and text that a spreadsheet must not run.

use std::borrow::Cow;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// `None` for an empty cell or a dash. Takes a decimal comma and grouped thousands, and refuses `1,234`, which may be either.
pub fn number(cell: &str) -> Result<Option<f64>> {
    let plain: String = cell.nfkc().filter(|c| !c.is_whitespace() && !matches!(c, '\'' | '’')).collect();
    let plain = plain.replace('−', "-").to_lowercase();
    if matches!(
        plain.as_str(),
        "" | "-" | "--" | "—" | "–" | "/" | "n/a" | "#n/a" | "na" | "nan" | "null" | "none" | "无"
    ) {
        return Ok(None);
    }
    let digits = match (plain.rfind(','), plain.rfind('.')) {
        (Some(comma), Some(point)) if comma > point => plain.replace('.', "").replace(',', "."),
        (Some(_), Some(_)) => plain.replace(',', ""),
        (Some(comma), None) if plain.find(',') != Some(comma) => plain.replace(',', ""),
        (Some(comma), None) => {
            let whole = plain[..comma].trim_start_matches(['-', '+']);
            if plain.len() - comma == 4 && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
                bail!("{cell:?} is ambiguous; write {} or {}", plain.replace(',', ""), plain.replace(',', "."));
            }
            plain.replace(',', ".")
        }
        (None, _) => plain,
    };
    match digits.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(Some(number)),
        _ => bail!("{cell:?} is not a number"),
    }
}

/// The text as a cell that no spreadsheet takes for a formula. Reading the table gives the text back.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.trim_start_matches('\'').starts_with(FORMULA_STARTS) { format!("'{text}").into() } else { text.into() }
}

/// Without padding, the mark that `inert` adds, or the `="007"` that keeps a spreadsheet from dropping zeros.
pub(super) fn plain(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\0' | '\x1a'));
    let marked = cell.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS));
    let text = marked.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell);
    text.replace("\r\n", "\n")
}
