//! `[console]`

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    pub theme: Theme,
    pub ascii: bool,
    pub bell: bool,
    pub mouse: bool,
    /// The stations to watch; all of them when empty.
    pub stations: Vec<String>,
    pub operator: Option<String>,
    /// A shell command that reads the chat's answers aloud.
    pub speak: Option<String>,
    /// The keys for an action, by its id.
    pub keys: BTreeMap<String, Vec<String>>,
}

impl Default for Console {
    fn default() -> Self {
        Self {
            theme: Theme::Auto,
            ascii: false,
            bell: true,
            mouse: true,
            stations: Vec::new(),
            operator: None,
            speak: None,
            keys: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Auto,
    Dark,
    Light,
    None,
}
