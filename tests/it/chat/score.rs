//! Scores a file of questions. `fixtures/questions/README.md` gives the layout.

use std::collections::BTreeSet;

use chrono::Datelike;
use serde_json::Value;

use super::world::{Fault, World};

#[derive(Default)]
pub struct Score {
    pub right: usize,
    pub declined: Vec<String>,
    pub wrong: Vec<String>,
}

pub fn score(world: &World, file: &str) -> Score {
    let text = std::fs::read_to_string(format!("{}/fixtures/questions/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut score = Score::default();
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    let rows: Vec<(&str, &str)> = rows.map(|line| line.split_once('\t').unwrap()).collect();
    let asked: String =
        rows.iter().map(|(turns, _)| format!("{}\nstart over\n", turns.replace(" >> ", "\n"))).collect();
    let asked = asked.replace("{last-year}", &(world.now.year() - 1).to_string());
    let mut answers = world.json(&["ask", "-"], &asked).into_iter();
    for (turns, checks) in rows {
        let answer = answers.nth(turns.matches(" >> ").count()).unwrap();
        assert_eq!(answers.next().unwrap()["intent"], "reset");
        let outcome = format!("{turns}\t{checks}\n    {} {}", answer["intent"], answer["answer"]);
        if checks.split("; ").all(|check| holds(check, &answer, world)) {
            score.right += 1;
        } else if answer["intent"].is_null() {
            score.declined.push(outcome);
        } else {
            score.wrong.push(outcome);
        }
    }
    score
}

fn holds(check: &str, answer: &Value, world: &World) -> bool {
    let (text, rows) = (answer["answer"].as_str().unwrap(), answer["rows"].as_array().unwrap());
    let column = |key: &str| rows.iter().map(|row| row[key].as_str().unwrap_or("").to_owned()).collect::<Vec<_>>();
    let (verb, rest) = check.split_once(' ').unwrap_or((check, ""));
    let stamp = |fault: &Fault, format| fault.time.format(format).to_string();
    match verb {
        "declined" => answer["intent"].is_null() && rows.is_empty(),
        "intent" => rest.split(',').any(|intent| answer["intent"] == intent),
        "says" => rest.split('|').any(|words| text.contains(words)),
        "rows" => BTreeSet::from_iter(column("name")) == rest.split_terminator(',').map(String::from).collect(),
        "first" => column("name").first().is_some_and(|name| name == rest),
        "includes" => rest.split(',').all(|name| column("name").iter().any(|row| row == name)),
        "events" => {
            let expected = faults(world, rest).into_iter().map(|fault| stamp(fault, "%FT%T"));
            let found = column("time").into_iter().map(|time| time.chars().take(19).collect::<String>());
            !answer["intent"].is_null() && BTreeSet::from_iter(expected) == found.collect()
        }
        "event" => faults(world, rest).first().is_some_and(|fault| text.starts_with(&stamp(fault, "%F %T"))),
        "total" => {
            let counted: u64 = rows.iter().filter_map(|row| row["count"].as_u64()).sum();
            !answer["intent"].is_null() && counted == faults(world, rest).len() as u64
        }
        "rate" => {
            let count = |kind| faults(world, rest).iter().filter(|fault| fault.kind == kind).count() as f64;
            let (worked, tried) = (count("line-reclosed"), count("line-reclosed") + count("line-reclose-failed"));
            let said = tried == 0.0 && rows.is_empty()
                || text.contains(&format!(" {}%", (1000.0 * worked / tried).round() / 10.0));
            answer["intent"] == "success-rate" && said
        }
        _ => panic!("unknown check {check}"),
    }
}

/// The planted faults that pass every `key=value`, newest first.
fn faults<'a>(world: &'a World, filters: &str) -> Vec<&'a Fault> {
    let mut faults: Vec<&Fault> = world.faults.iter().collect();
    for (key, values) in filters.split_whitespace().map(|filter| filter.split_once('=').unwrap()) {
        let any = |text: &str| values.split(',').any(|value| text.starts_with(value));
        match key {
            "at" => faults.retain(|fault| any(fault.bay.station)),
            "on" => faults.retain(|fault| any(fault.bay.name)),
            "type" => faults.retain(|fault| any(fault.kind)),
            "kv" => faults.retain(|fault| fault.bay.kv.to_string() == values),
            "in" => faults.retain(|fault| world.period(values).contains(&fault.time)),
            "latest" => faults.truncate(values.parse().unwrap()),
            _ => panic!("unknown filter {key}"),
        }
    }
    faults
}
