//! A dialect's TOML file, as it is written. `docs/simulator.md` describes each key.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::sim::signal::Signal;
use crate::text::Lang;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub about: String,
    pub lang: Lang,
    #[serde(default)]
    pub held_out: bool,
    #[serde(default)]
    pub never_train: bool,
    pub format: Format,
    pub names: Names,
    pub text: Texts,
    pub status: Statuses,
    #[serde(default)]
    pub words: BTreeMap<String, String>,
    pub signals: BTreeMap<Signal, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Format {
    pub line: String,
    pub date: String,
    #[serde(default)]
    pub header: String,
    #[serde(default)]
    pub footer: String,
    #[serde(default)]
    pub levels: [String; 5],
    #[serde(default)]
    pub soe_share: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Names {
    pub kv: [String; 4],
    pub numbers: [String; 4],
    pub sections: [String; 2],
    pub sides: [String; 3],
    pub phases: [String; 3],
    pub sets: [String; 2],
    pub station: String,
    pub breaker: String,
    pub line: String,
    pub winding: String,
    pub tie: String,
    pub capacitor: String,
    pub reactor: String,
    pub station_transformer: String,
    pub earthing_transformer: String,
    pub transformer: String,
    pub bus: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texts {
    pub bay: String,
    pub winding: Option<String>,
    pub transformer: String,
    pub bus: String,
    pub station: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Statuses {
    pub on: String,
    pub off: String,
    pub open: String,
    pub closed: String,
    pub pole_open: Option<String>,
    pub pole_closed: Option<String>,
    pub high: Option<String>,
    pub normal: Option<String>,
    pub test: String,
    #[serde(default)]
    pub dead: String,
    #[serde(default)]
    pub remark: String,
    #[serde(default)]
    pub soe: String,
}
