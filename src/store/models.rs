//! A site's models, taught wordings and corrections as plain files, which `classify` reads without the lock.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::{MODELS, write_atomically};
use crate::alarm::{Glossary, Lexicon, Role};
use crate::classify::Memory;
use crate::classify::network::Description;

const IN_FORCE: &str = "in-force.json";
const CORRECTIONS: &str = "corrections.json";

pub struct Models(PathBuf);

/// What the journal's acts have put in force.
#[derive(Default, Serialize, Deserialize)]
pub struct InForce {
    /// The chosen model, and then those that were active before it, back to the shipped one.
    pub versions: Vec<String>,
    pub wordings: BTreeMap<String, Role>,
}

impl Models {
    /// Names the shipped model whatever its version, which changes with gridtail's.
    pub const SHIPPED: &str = "shipped";

    pub fn new(data_dir: &Path) -> Self {
        Self(data_dir.join(MODELS))
    }

    pub fn path(&self, version: &str) -> Result<PathBuf> {
        ensure!(version.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'), "there is no model {version:?}");
        Ok(self.0.join(format!("{version}.onnx")))
    }

    /// The last good model, or none for the shipped one: live trips must get verdicts whatever happens to a file.
    /// `refuse` is told of each one before it that is damaged, or is for another task or version.
    pub fn active(&self, mut refuse: impl FnMut(anyhow::Error)) -> Result<Option<(PathBuf, Glossary)>> {
        for version in self.in_force()?.versions {
            match self.glossary(&version) {
                Ok(glossary) => return Ok(Some((self.path(&version)?, glossary))),
                Err(error) => refuse(error),
            }
        }
        Ok(None)
    }

    pub fn glossary(&self, version: &str) -> Result<Glossary> {
        let path = self.path(version)?;
        let open = || Description::glossary_in(&std::fs::read(&path)?);
        open().with_context(|| format!("cannot use the model {}", path.display()))
    }

    /// Gives it the taught wordings and the active model's glossary.
    pub fn teach(&self, lexicon: &mut Lexicon) -> Result<()> {
        self.in_force()?.wordings.iter().for_each(|(wording, &role)| lexicon.teach(wording, role));
        if let Some((_, glossary)) = self.active(drop)? {
            *lexicon = lexicon.with_glossary(glossary);
        }
        Ok(())
    }

    pub fn memory(&self) -> Result<Memory> {
        self.read(CORRECTIONS)
    }

    pub fn put_memory(&self, memory: &Memory) -> Result<()> {
        write_atomically(&self.0.join(CORRECTIONS), &serde_json::to_vec_pretty(memory)?)
    }

    fn in_force(&self) -> Result<InForce> {
        self.read(IN_FORCE)
    }

    fn read<T: Default + DeserializeOwned>(&self, name: &str) -> Result<T> {
        let path = self.0.join(name);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            bytes => {
                let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
                serde_json::from_slice(&bytes)
                    .with_context(|| format!("{} is damaged; delete it and run `gridtail rebuild`", path.display()))
            }
        }
    }

    pub fn put_in_force(&self, in_force: &InForce) -> Result<()> {
        write_atomically(&self.0.join(IN_FORCE), &serde_json::to_vec_pretty(in_force)?)
    }
}
