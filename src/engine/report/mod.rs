//! Writes the shift handover and a fault's report.

mod fault;
mod shift;

use anyhow::Result;

use super::Engine;
use super::api::{Deed, EventRow, Flag, Note, Report, Section, Topic};
use crate::alarm::Time;
use crate::text::{Lang, Phrases};

impl Engine {
    pub(super) fn report(&self, topic: Topic, lang: Lang) -> Result<Report> {
        let phrases = Phrases::load(&self.assets, lang)?;
        match topic {
            Topic::Shift { since, until, stations } => shift::report(self, since, until, stations, &phrases),
            Topic::Fault(id) => fault::report(self, id, &phrases),
        }
    }
}

/// The phrase `report.<name>` is its heading, and `report.<name>.columns` has its columns, parted by `|`.
fn table(name: &str, rows: impl IntoIterator<Item = Vec<String>>, phrases: &Phrases) -> Section {
    let heading = phrases.get(&format!("report.{name}")).to_owned();
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() {
        return Section::list(&heading, [phrases.get("report.none").to_owned()]);
    }
    let columns = phrases.get(&format!("report.{name}.columns")).split('|').map(str::to_owned).collect();
    Section { heading, columns, rows }
}

fn when(time: Time) -> String {
    time.local().format("%Y-%m-%d %H:%M:%S").to_string()
}

/// Where an event stands, in a few words.
fn standing(row: &EventRow, phrases: &Phrases) -> String {
    let handling = &row.handling;
    let label = handling.label().map(|label| if label.kind == label.was { "deed.verified" } else { "deed.corrected" });
    let keys = [
        row.is_new().then_some("report.unacknowledged"),
        handling.acknowledged.as_ref().map(|_| "deed.acknowledged"),
        label.or(Some("report.unverified")),
        handling.in_conflict().then_some("report.conflict"),
        handling.flag.map(|flag: Flag| Deed::Flagged(Some(flag)).phrase()),
        row.provisional.then_some("report.provisional"),
    ];
    keys.into_iter().flatten().map(|key| phrases.get(key)).collect::<Vec<_>>().join(phrases.lang.pick("，", ", "))
}

fn deed(note: &Note, phrases: &Phrases) -> String {
    let name = phrases.get(note.deed.phrase());
    match &note.deed {
        Deed::Verified(kind) | Deed::Corrected(kind) => format!("{name}: {}", kind.name(phrases)),
        Deed::Equipment(equipment) => format!("{name}: {equipment}"),
        _ => name.to_owned(),
    }
}
