//! Interface text in Chinese and English, from `assets/phrases/`.

use std::fmt::Display;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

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

/// Every phrase in one language.
#[derive(Clone, Debug)]
pub struct Phrases {
    pub lang: Lang,
    by_key: FxHashMap<String, String>,
}

impl Phrases {
    /// From each phrase's key and text.
    pub fn new(lang: Lang, phrases: Vec<(String, String)>) -> Self {
        Self { lang, by_key: phrases.into_iter().collect() }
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
