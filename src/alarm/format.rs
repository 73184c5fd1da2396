//! What the config file can say about a source's lines.

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Zone;
use super::columns::{Fields, PARTS};

const GROUPS: [&str; PARTS.len()] =
    ["time", "date", "millis", "station", "voltage", "bay", "device", "text", "status", "mark"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Format {
    /// The zone of times that name none.
    pub zone: Zone,
    /// For a log of one station whose lines do not name it.
    pub station: Option<String>,
    pub layout: Option<Layout>,
    /// Whether 05/03/2024 is in March.
    pub day_first: Option<bool>,
}

/// An arrangement that is not recognised by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    /// A regular expression with groups named `time` and `text`, and perhaps `station`, `status` and others.
    pub pattern: String,
    /// In strftime's notation, for a time that is not recognised by itself.
    pub time_format: Option<String>,
}

/// A [`Layout`], ready to use.
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(layout: &Layout) -> Result<Self> {
        let regex = Regex::new(&layout.pattern).context("the layout's pattern is not a regular expression")?;
        let names: Vec<&str> = regex.capture_names().flatten().collect();
        if let Some(name) = names.iter().find(|name| !GROUPS.contains(name)) {
            bail!("the layout's pattern has a group named {name}; the names are {}", GROUPS.join(", "));
        }
        for needed in ["time", "text"] {
            ensure!(names.contains(&needed), "the layout's pattern needs a group (?<{needed}>…)");
        }
        Ok(Self(regex))
    }

    pub fn fields<'a>(&self, line: &'a str) -> Option<Fields<'a>> {
        let found = self.0.captures(line)?;
        Some(GROUPS.map(|name| found.name(name).map_or("", |group| group.as_str().trim())))
    }
}
