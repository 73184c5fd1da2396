//! A confidence, as people are shown it.

/// Rounded down, so that only certainty reads 100%.
pub fn percent(share: f32) -> String {
    format!("{}%", (share * 100.0 + 1e-3).floor())
}
