//! The data files built into the binary, and a site's own versions of them.

mod language;

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use crate::text::read_text;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// Where assets come from. The default has the built-in ones only.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    site: Option<PathBuf>,
}

/// One asset's text, and the name to give in an error about it.
pub struct Asset {
    pub origin: String,
    pub text: Cow<'static, str>,
}

impl Assets {
    /// A file in `folder` replaces the built-in asset with the same relative path.
    pub fn with_site(folder: impl Into<PathBuf>) -> Self {
        Self { site: Some(folder.into()) }
    }

    pub fn site_file(&self, name: &str) -> Option<PathBuf> {
        self.site.as_ref().map(|site| site.join(name)).filter(|path| path.exists())
    }

    pub fn read(&self, name: &str) -> Result<Asset> {
        if let Some(path) = self.site_file(name) {
            return Ok(Asset { origin: path.display().to_string(), text: read_text(&path)?.into() });
        }
        let text = BUILT_IN.get_file(name).and_then(|file| file.contents_utf8());
        let text = text.with_context(|| format!("there is no asset named {name}"))?;
        Ok(Asset { origin: format!("assets/{name}"), text: text.into() })
    }

    /// The names of the files directly in `folder`, built-in and the site's, in order.
    pub fn list(&self, folder: &str) -> Result<Vec<String>> {
        let built_in = BUILT_IN.get_dir(folder).into_iter().flat_map(Dir::files);
        let mut names: Vec<String> = built_in.map(|file| file.path().display().to_string()).collect();
        if let Some(path) = self.site.as_ref().map(|site| site.join(folder)).filter(|path| path.is_dir()) {
            for entry in path.read_dir().with_context(|| format!("cannot list {}", path.display()))? {
                let entry = entry?;
                if entry.path().is_file() {
                    names.push(format!("{folder}/{}", entry.file_name().display()));
                }
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}

impl Asset {
    /// The tab-separated cells of each line, with its number. Empty lines and `#` comments are left out.
    pub fn rows(&self) -> impl Iterator<Item = (usize, Vec<&str>)> {
        let lines = self.text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
        lines.map(|(line, number)| (number, line.split('\t').map(str::trim).collect()))
    }

    pub fn toml<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).with_context(|| format!("cannot read {}", self.origin))
    }
}
