//! The one TOML file. `assets/config.toml` is its sample and its reference.

mod console;
mod health;
mod learn;
mod mistake;

use std::env;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Deserialize;

pub use console::{Console, Theme};
pub use health::HealthLimits;
pub use learn::Learning;

use crate::alarm::Zone;
use crate::event::Grouping;
use crate::hook::HookSettings;
use crate::tail::Source;
use crate::text::{Lang, read_text};

/// Every key, commented out. `#key = value` is a default, and an indented one is an example.
pub const SAMPLE: &str = include_str!("../../assets/config.toml");

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub data_dir: Option<PathBuf>,
    pub lang: Option<Lang>,
    pub assets: Option<PathBuf>,
    /// Unix groups, by name or number.
    pub operators: Option<String>,
    pub viewers: Option<String>,
    pub retention_days: Option<NonZeroU32>,
    #[serde(rename = "source")]
    pub sources: Vec<Source>,
    pub grouping: Grouping,
    pub hook: HookSettings,
    pub health: HealthLimits,
    pub learn: Learning,
    pub console: Console,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|error| anyhow!(mistake::explain(path, &text, &error)))?;
        let file = std::path::absolute(path)?;
        for path in config.paths() {
            *path = match (path.strip_prefix("~"), env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => file.with_file_name("").join(&path),
            };
        }
        Ok(config)
    }

    /// The zone of times that are typed, and of files that are under no source.
    pub fn zone(&self) -> Zone {
        self.sources.first().map(|source| source.zone).unwrap_or_default()
    }

    /// How to read a file that is named on the command line: as the configured source that it is under.
    pub fn source_for(&self, path: &Path) -> Source {
        let path = std::path::absolute(path).unwrap_or_default();
        let holds = |source: &&Source| {
            let glob = glob::Pattern::new(&source.path.to_string_lossy());
            path.starts_with(&source.path) || glob.is_ok_and(|glob| glob.matches_path(&path))
        };
        self.sources.iter().find(holds).cloned().unwrap_or_else(|| Source { zone: self.zone(), ..Source::new(&path) })
    }

    /// Those that are written relative to the config file.
    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.data_dir.iter_mut().chain(&mut self.assets).chain(self.sources.iter_mut().map(|source| &mut source.path))
    }
}

/// The user's config file, or else the machine's.
pub fn usual_path() -> Option<PathBuf> {
    let own = user_folder("XDG_CONFIG_HOME", ".config").join("config.toml");
    [own, "/etc/gridtail/config.toml".into()].into_iter().find(|path| path.exists())
}

pub fn usual_data_dir() -> PathBuf {
    user_folder("XDG_DATA_HOME", ".local/share")
}

fn user_folder(variable: &str, under_home: &str) -> PathBuf {
    let named = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(under_home)).join("gridtail")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uncommented(marks: &[&str]) -> String {
        let uncomment = |line: &'static str| {
            let bare = marks.iter().filter_map(|mark| line.strip_prefix(mark)).find(|rest| !rest.starts_with(' '));
            bare.unwrap_or(line)
        };
        SAMPLE.lines().map(uncomment).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn the_sample_states_the_defaults() {
        assert_eq!(toml::from_str::<Config>(SAMPLE).unwrap(), Config::default());
        assert_eq!(toml::from_str::<Config>(&uncommented(&["#"])).unwrap(), Config::default());
    }

    #[test]
    fn the_samples_examples_are_valid() {
        let config: Config = toml::from_str(&uncommented(&["#", "#   "])).unwrap();
        assert!(config.data_dir.is_some() && config.hook.on_event.is_some());
        assert_eq!(config.sources[0].silent_after_s, Source::new("").silent_after_s);
    }

    #[test]
    fn paths_are_relative_to_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        std::fs::write(&path, "\u{feff}data_dir = 'data'\r\nassets = '/srv/assets'\r\n").unwrap();
        let config = Config::load(&path).unwrap();
        assert_eq!(config.data_dir, Some(folder.path().join("data")));
        assert_eq!(config.assets, Some("/srv/assets".into()));
    }
}
