//! When the site's model is retrained.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learning {
    /// New labels. 0 is never.
    pub retrain_after: u64,
    /// Whether the model from an automatic run waits for someone to approve it.
    pub approve: bool,
}

impl Default for Learning {
    fn default() -> Self {
        Self { retrain_after: 100, approve: true }
    }
}
