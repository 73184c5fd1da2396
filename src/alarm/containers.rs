//! Logs that are read whole, and not line by line: workbooks and JSON documents.

use anyhow::Result;
use serde_json::Value;

use super::station::is_chinese_name;
use crate::text::table::{self, Sheet};

/// Each row, with tabs between its cells. A sheet that is named after a station gives its rows that station.
pub fn workbook(bytes: &[u8], mut take: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    for Sheet { name, rows } in table::sheets(bytes)? {
        for (number, cells) in rows {
            let is_alarm = cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
            let cells = Some(&name).filter(|name| is_alarm && is_chinese_name(name)).into_iter().chain(&cells);
            let cells: Vec<_> = cells.map(|cell| cell.replace(['\t', '\r', '\n', '"'], " ")).collect();
            take(number, &cells.join("\t"))?;
        }
    }
    Ok(())
}

/// Whether the start of a file is JSON that does not have one record on each line.
pub fn is_json_document(head: &str) -> bool {
    let head = head.trim_start_matches('\u{feff}').trim_start();
    let first_line = head.lines().next().unwrap_or_default().trim_end();
    let opens_records = |after: &str| after.trim_start().starts_with('{');
    let is_one_line = first_line.len() == head.trim_end().len();
    head.strip_prefix('[').is_some_and(opens_records)
        || first_line == "{"
        || is_one_line && head.starts_with('{') && head.split('[').skip(1).any(opens_records)
}

/// Each record as one line, numbered from 1.
pub fn json_document(text: &str, mut take: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    let mut numbers = 1..;
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let value = value?;
        let records = records(&value).unwrap_or(std::slice::from_ref(&value));
        records.iter().zip(&mut numbers).try_for_each(|(record, number)| take(number, &record.to_string()))?;
    }
    Ok(())
}

/// The list that a reply such as `{"code": 0, "data": {"rows": […]}}` wraps. An alarm's own list of tags has fewer fields.
fn records(value: &Value) -> Option<&[Value]> {
    match value {
        Value::Array(items) => Some(items),
        Value::Object(members) => {
            let is_alarms =
                |items: &&[Value]| items.first().and_then(Value::as_object).is_some_and(|first| first.len() > 2);
            members.values().filter_map(records).filter(is_alarms).max_by_key(|items| items.len())
        }
        _ => None,
    }
}
