//! A site's models and taught wordings as plain files, which `classify` reads without the lock.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::folder::{MODELS, write_atomically};
use crate::alarm::{Lexicon, Role};

pub struct Models(PathBuf);

/// What the journal's acts have put in force.
#[derive(Default, Serialize, Deserialize)]
pub struct InForce {
    /// None is the shipped model.
    pub version: Option<String>,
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

    /// None while the shipped model is active.
    pub fn active(&self) -> Result<Option<PathBuf>> {
        self.in_force()?.version.map(|version| self.path(&version)).transpose()
    }

    pub fn teach(&self, lexicon: &mut Lexicon) -> Result<()> {
        self.in_force()?.wordings.iter().for_each(|(wording, &role)| lexicon.teach(wording, role));
        Ok(())
    }

    pub fn in_force(&self) -> Result<InForce> {
        let path = self.0.join("in-force.json");
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(InForce::default()),
            bytes => {
                let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
                serde_json::from_slice(&bytes)
                    .with_context(|| format!("{} is damaged; delete it and run `gridtail rebuild`", path.display()))
            }
        }
    }

    pub fn put_in_force(&self, in_force: &InForce) -> Result<()> {
        write_atomically(&self.0.join("in-force.json"), &serde_json::to_vec_pretty(in_force)?)
    }
}
