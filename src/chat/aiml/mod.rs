//! An interpreter for AIML 1.0.1 and the core of 2.0. No tag runs a command, opens a file or reaches a network.

mod load;
mod patterns;
mod respond;
mod session;
mod substitutions;
mod template;
mod words;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

pub use respond::{Functions, NoFunctions, Runaway};
pub use session::Session;

use crate::assets::{Asset, Assets};
use patterns::Patterns;
use substitutions::Substitutions;
use template::Template;

/// Categories, with the sets, maps, substitutions and properties that they use.
#[derive(Default)]
pub struct Bot {
    patterns: Patterns,
    templates: Vec<Template>,
    maps: FxHashMap<String, FxHashMap<String, String>>,
    substitutions: FxHashMap<String, Substitutions>,
    properties: FxHashMap<String, String>,
    /// The names that `<graph>` may call.
    functions: Vec<&'static str>,
}

impl Bot {
    /// Everything under `aiml/`. A site's files come last, so its category replaces one with the same pattern.
    pub fn load(assets: &Assets, functions: Vec<&'static str>) -> Result<Self> {
        let mut bot = Self { functions, ..Self::default() };
        bot.add_properties(&assets.read("aiml/properties.tsv")?)?;
        for file in files(assets, "aiml/sets", ".txt")? {
            let (name, asset) = file?;
            bot.add_set(&name, &asset);
        }
        for file in files(assets, "aiml/maps", ".tsv")? {
            let (name, asset) = file?;
            bot.add_map(&name, &asset)?;
        }
        for file in files(assets, "aiml/substitutions", ".tsv")? {
            let (name, asset) = file?;
            bot.add_substitutions(&name, &asset)?;
        }
        for file in files(assets, "aiml", ".aiml")? {
            let (_, asset) = file?;
            bot.learn(&asset)?;
        }
        Ok(bot)
    }

    /// One member a line.
    pub fn add_set(&mut self, name: &str, asset: &Asset) {
        self.patterns.add_set(name, asset.rows().map(|(_, cells)| cells[0]));
    }

    pub fn add_map(&mut self, name: &str, asset: &Asset) -> Result<()> {
        let entries = pairs(asset)?.into_iter().map(|(key, value)| (words::key(key), value.to_owned()));
        self.maps.insert(name.to_lowercase(), entries.collect());
        Ok(())
    }

    /// `name` is the tag that applies them, or `input` for those applied to everything that is asked.
    pub fn add_substitutions(&mut self, name: &str, asset: &Asset) -> Result<()> {
        self.substitutions.insert(name.to_lowercase(), Substitutions::new(pairs(asset)?));
        Ok(())
    }

    pub fn add_properties(&mut self, asset: &Asset) -> Result<()> {
        self.properties.extend(pairs(asset)?.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())));
        Ok(())
    }

    /// How many categories it holds.
    pub fn size(&self) -> usize {
        self.patterns.len()
    }
}

/// The files of one kind in a folder, each with its name less the ending: the built-in ones, then the site's.
pub(super) fn files(
    assets: &Assets,
    folder: &str,
    ending: &str,
) -> Result<impl Iterator<Item = Result<(String, Asset)>>> {
    let mut paths = assets.list(folder)?;
    paths.sort_by_cached_key(|path| assets.site_file(path).is_some());
    Ok(paths.into_iter().filter_map(move |path| {
        let name = path[folder.len() + 1..].to_lowercase().strip_suffix(ending)?.to_owned();
        Some(assets.read(&path).map(|asset| (name, asset)))
    }))
}

fn pairs(asset: &Asset) -> Result<Vec<(&str, &str)>> {
    let pair = |(line, cells): (usize, Vec<_>)| match cells[..] {
        [key, value, ref rest @ ..] if rest.iter().all(|cell: &&str| cell.is_empty()) => Ok((key, value)),
        _ => bail!("{}:{line}: expected two cells, separated by a tab", asset.origin),
    };
    asset.rows().map(pair).collect()
}
