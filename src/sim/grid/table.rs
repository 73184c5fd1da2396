//! The city as the grid table that `import grid` reads.

use std::io::Write;

use anyhow::Result;

use super::{Bay, Grid, Kind, Level};
use crate::sim::chance::stable;
use crate::sim::site::{Name, Site};

#[derive(Default, serde::Serialize)]
struct Row {
    station: String,
    name: String,
    kind: &'static str,
    kv: String,
    nodes: String,
    state: &'static str,
    length_km: Option<f64>,
    load_mw: Option<f64>,
    rating_mw: Option<f64>,
}

pub fn write_table(site: &Site, out: impl Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for bay in 0..site.grid.bays.len() {
        rows(site, bay).into_iter().try_for_each(|row| table.serialize(row))?;
    }
    Ok(table.flush()?)
}

fn rows(site: &Site, index: usize) -> Vec<Row> {
    let (grid, bay) = (&site.grid, &site.grid.bays[index]);
    let row = |name, kind, nodes: &[String]| Row {
        station: site.name(Name::Station, index),
        name: site.name(name, index),
        kind,
        kv: site.kv(bay.level).to_owned(),
        nodes: nodes.join("|"),
        ..Row::default()
    };
    let bus = |section| format!("b{}-{}-{section}", bay.station, bay.level as usize);
    let amount = |salt, least: f64, most: f64| {
        let share = (stable(grid.seed + salt, index as u64) % 1000) as f64 / 1000.0;
        Some(((least + share * (most - least)) * 10.0).round() / 10.0)
    };
    let mut rows = Vec::new();
    if bay.kind.has_breaker() {
        let beyond = if bay.kind == Kind::Tie { bus(1) } else { terminal(index) };
        let state = if bay.normally_open { "open" } else { "closed" };
        rows.push(Row { state, ..row(Name::Breaker, "breaker", &[bus(bay.section), beyond]) });
    }
    let (line_mw, transformer_mw, km) = match bay.level {
        Level::Kv220 => (600.0, 180.0, 40.0),
        Level::Kv110 => (120.0, 50.0, 18.0),
        Level::Kv35 => (30.0, 25.0, 12.0),
        Level::Kv10 => (7.0, 0.0, 7.0),
    };
    match bay.kind {
        Kind::Bus => {
            rows.push(row(Name::Equipment, "bus", &[bus(bay.section)]));
            if bay.level == Level::Kv220 && bay.section == 0 && bay.station.is_multiple_of(3) {
                rows.push(row(Name::Source, "source", &[bus(0)]));
            }
        }
        Kind::Transformer => {
            let sides = grid.find(bay.station, |side| side.kind == Kind::Winding && side.section == bay.section);
            let nodes: Vec<String> = sides.into_iter().map(terminal).collect();
            rows.push(Row { rating_mw: Some(transformer_mw), ..row(Name::Equipment, "transformer", &nodes) });
        }
        Kind::Line if bay.far.is_none_or(|far| far > index) => {
            let middle = format!("m{index}");
            let line = row(Name::Equipment, "line", &[terminal(index), bay.far.map_or(middle.clone(), terminal)]);
            rows.push(Row { length_km: amount(1, km / 5.0, km), rating_mw: Some(line_mw), ..line });
            // The customers beyond a feeder's section switch can be fed from its tie while the line is out.
            if bay.is_feeder() {
                let most = if bay.level == Level::Kv10 { 1.8 } else { 3.0 };
                let load =
                    |name, salt, node| Row { load_mw: amount(salt, most / 5.0, most), ..row(name, "load", &[node]) };
                rows.push(Row {
                    state: "closed",
                    ..row(Name::Sectionaliser, "breaker", &[middle.clone(), end(index)])
                });
                rows.extend([load(Name::NearLoad, 2, middle), load(Name::FarLoad, 3, end(index))]);
            }
            if let Some(other) = tied_feeder(grid, index) {
                rows.push(Row { state: "open", ..row(Name::FeederTie, "breaker", &[end(index), end(other)]) });
            }
        }
        Kind::Capacitor => rows.push(row(Name::Equipment, "capacitor", &[terminal(index)])),
        Kind::Reactor => rows.push(row(Name::Equipment, "reactor", &[terminal(index)])),
        Kind::StationTransformer | Kind::EarthingTransformer => {
            rows.push(Row { load_mw: Some(0.1), ..row(Name::Equipment, "load", &[terminal(index)]) });
        }
        Kind::Line | Kind::Winding | Kind::Tie | Kind::Station => {}
    }
    rows
}

/// The node beyond a bay's breaker.
fn terminal(bay: usize) -> String {
    format!("n{bay}")
}

/// The node at a feeder's far end.
fn end(bay: usize) -> String {
    format!("e{bay}")
}

/// A 10 kV feeder of the first section has an open tie to its twin on the next station's second, if there is one.
fn tied_feeder(grid: &Grid, index: usize) -> Option<usize> {
    let bay = &grid.bays[index];
    if bay.level != Level::Kv10 || bay.section != 0 {
        return None;
    }
    let next = (bay.station + 1) % grid.stations.len();
    let is_twin = |twin: &Bay| twin.is_feeder() && twin.level == bay.level && twin.number == bay.number + 1;
    grid.find(next, is_twin).pop()
}
