//! How often reclosing, or auto-transfer, works.

use anyhow::Result;

use super::Turn;
use super::ranking::{Group, Tally, percent, worked};
use crate::chat::reading::Problem;
use crate::chat::{Answer, Shape};
use crate::event::EventType::*;

/// Of the recloses that were tried, or of the auto-transfers.
pub fn success_rate(turn: &mut Turn) -> Result<Answer> {
    let is_transfer = turn.reading.has("TRANSFER");
    let types = if is_transfer { [AutoTransfer, AutoTransferFailed] } else { [LineReclosed, LineRecloseFailed] };
    if let Some(kind) = turn.reading.meaning.types.iter().find(|kind| !types.contains(kind)) {
        anyhow::bail!(Problem::Unclear(kind.name(turn.phrases).to_owned()));
    }
    let selection = turn.select_types(types.to_vec())?;
    turn.disclose(&selection)?;
    let (tried, good) = (selection.cases.len(), selection.cases.iter().filter(|case| worked(case)).count());
    let untried = if is_transfer { 0 } else { turn.select_types(vec![LineNoReclose])?.cases.len() };
    if untried > 0 {
        turn.note("untried", &[("count", &untried)]);
    }
    if tried == 0 {
        return Ok(Answer::plain(turn.say("none", &[("scope", &selection.scope)])));
    }
    let what = turn.say(if is_transfer { "transfer" } else { "reclose" }, &[]);
    let (rate, failed) = (percent(good, tried), tried - good);
    let values: [(&str, &dyn std::fmt::Display); 6] = [
        ("scope", &selection.scope),
        ("what", &what),
        ("percent", &rate),
        ("tried", &tried),
        ("good", &good),
        ("failed", &failed),
    ];
    let mut text = turn.say("rate", &values);
    let counts_failures = turn.reading.has("FAIL") || turn.reading.written("RATE").contains(['失', '不', 'f']);
    text.extend(
        counts_failures.then(|| format!("\n{}", turn.say("failure-rate", &[("percent", &percent(failed, tried))]))),
    );
    let is_ranked = turn.reading.has_any("MOST LEAST");
    let is_grouped = is_ranked || turn.reading.has("EACH") || turn.reading.names.len() > 1;
    let Some(group) = is_grouped.then(|| turn.group().unwrap_or(Group::Equipment)) else {
        let tallies = turn.tally(&selection.cases, Group::Type);
        let rows = tallies.iter().map(|tally| turn.tally_row(tally).field("percent", percent(tally.count, tried)));
        return Ok(Answer::new(text, Shape::Bars, rows.collect()));
    };
    let mut tallies = turn.tally(&selection.cases, group);
    let rate = |tally: &Tally| percent(tally.worked, tally.count);
    let is_poor =
        ["差", "糟", "不", "wors", "poor", "least"].iter().any(|word| turn.reading.written("MOST").contains(word));
    let is_worst = is_poor || turn.reading.has("LEAST") != counts_failures;
    if is_ranked {
        tallies.sort_by(|a, b| if is_worst { rate(a).total_cmp(&rate(b)) } else { rate(b).total_cmp(&rate(a)) });
    } else {
        tallies.sort_by(|a, b| a.key.cmp(&b.key));
    }
    turn.cut(&mut tallies);
    let parts = tallies.iter().map(|tally| format!("{} {}%", turn.group_label(&tally.key), rate(tally)));
    text += &format!("\n{}", turn.say("of-which", &[("parts", &turn.list(parts, tallies.len()))]));
    let row =
        |tally: &Tally| turn.tally_row(tally).field("percent", rate(tally)).shown("rate", format!("{}%", rate(tally)));
    Ok(Answer::new(text, Shape::Table, tallies.iter().map(row).collect()))
}
