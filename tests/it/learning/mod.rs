//! A site teaching gridtail: its library, its dispatch log, its reviews and its own model.

mod library;
mod review;
mod training;

use serde_json::Value;

use crate::engine::{at, text};
use crate::support::Site;

/// A feeder's relay acts in words that no lexicon has, and its breaker opens.
fn strange_trip(second: i64, station: &str, feeder: &str) -> String {
    let lines = [(0, "甲卫出手 动作"), (60, "开关 分闸")];
    lines.map(|(millis, what)| format!("{} {station} 10kV{feeder}{what}\n", at(second * 1000 + millis))).concat()
}

fn column(rows: &[Value], field: &str) -> Vec<String> {
    rows.iter().map(|row| text(row, field).to_owned()).collect()
}

fn labels(site: &Site) -> Vec<Value> {
    site.json(&["export", "labels"])
}
