//! Interface text in Chinese and English, from `assets/phrases/`.

use std::fmt::Display;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::assets::Assets;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    Zh,
    #[default]
    En,
}

impl Lang {
    pub fn from_locale() -> Self {
        let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        match ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set) {
            Some(locale) if locale.starts_with("zh") => Self::Zh,
            _ => Self::En,
        }
    }

    pub fn pick<T>(self, zh: T, en: T) -> T {
        match self {
            Self::Zh => zh,
            Self::En => en,
        }
    }
}

/// Every phrase in one language. Each file has rows of key, Chinese and English.
#[derive(Clone, Debug)]
pub struct Phrases {
    pub lang: Lang,
    by_key: FxHashMap<String, String>,
}

impl Phrases {
    pub fn load(assets: &Assets, lang: Lang) -> Result<Self> {
        let mut by_key = FxHashMap::default();
        for name in assets.list("phrases")? {
            let asset = assets.read(&name)?;
            for (line, cells) in asset.rows() {
                let [key, zh, en] = cells[..] else {
                    bail!("{}:{line}: expected a key, Chinese and English, separated by tabs", asset.origin);
                };
                by_key.insert(key.to_owned(), lang.pick(zh, en).replace("\\n", "\n"));
            }
        }
        Ok(Self { lang, by_key })
    }

    /// The key itself stands in for a phrase that a site's file left out.
    pub fn get<'a>(&'a self, key: &'a str) -> &'a str {
        self.find(key).unwrap_or(key)
    }

    pub fn find(&self, key: &str) -> Option<&str> {
        self.by_key.get(key).map(String::as_str)
    }

    /// The phrase with each `{name}` filled in. Braces inside a value stay as they are.
    pub fn fill(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let mut pieces = self.get(key).split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let value = piece.split_once('}').and_then(|(name, rest)| {
                values.iter().find(|(known, _)| *known == name).map(|(_, value)| format!("{value}{rest}"))
            });
            filled += &value.unwrap_or_else(|| format!("{{{piece}"));
        }
        filled
    }
}
